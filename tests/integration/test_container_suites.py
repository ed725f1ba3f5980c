"""Real images of each Debian suite, and the less usual ways to one."""

import pytest

from tests.lab import images, journey
from tests.lab.images import RX_580, inside, install
from tests.lab.layers import DEBIAN_12_PODMAN, DEBIAN_13_PODMAN
from tests.lab.shell import USER
from tests.lab.simulated.cards import plug

pytestmark = pytest.mark.exhaustive


def with_cards(host, *targets):
    cards = plug(host, *targets)
    host.run(["usermod", "--append", "--groups", "render,video", USER])
    return cards


def test_rocblas_finds_its_kernels_with_the_other_targets_left_out(lab):
    host = lab(DEBIAN_13_PODMAN)
    cards = with_cards(host, "gfx803")
    install(host, timeout=3000)
    host.run(f"cp {journey.PROGRAMS}/scale.hip . && rocmenv run -- hipcc scale.hip -lrocblas -o scale", user=USER)
    host.run("rocmenv run -- ./scale", user=USER)
    assert set(cards.activity().dispatches) == {"gfx803"}
    kernels = inside(host, "ls /usr/lib/*/rocblas/*/library | grep -o 'gfx[0-9a-f]*' | sort -u").stdout
    assert kernels.split() == ["gfx803"]


def test_a_polaris_card_is_kept_from_the_rocm_7_of_the_card_beside_it(lab):
    host = lab(DEBIAN_13_PODMAN)
    with_cards(host, "gfx803", "gfx1201")
    install(host, "--gpu", "gfx1201", "--rocm", "experimental", "--usecase", "runtime", "--container")
    assert images.lock(host, "experimental-gfx1201")["base"]["suite"] == "sid"
    assert images.gpus_listed(host) == ["gfx1201"]


def test_on_forky_an_rx_6700_xt_borrows_and_the_integrated_gpu_is_hidden(lab):
    host = lab(DEBIAN_13_PODMAN)
    with_cards(host, "gfx90c", "gfx1031")
    install(host, "--rocm", "forky", "--usecase", "runtime")
    assert images.gpus_listed(host) == ["gfx1030"]
    assert inside(host, "ls /dev/dri").stdout.split() == ["renderD129"]


def test_a_user_on_ubuntu_with_no_keyring_no_mmdebstrap_and_vfs_storage(lab):
    """The host only claims to be Ubuntu, which takes its mirror out of play."""
    host = lab(DEBIAN_12_PODMAN)
    host.run("mv /usr/share/keyrings/debian-archive-keyring.gpg /srv; rm /usr/bin/mmdebstrap")
    host.write("/usr/lib/os-release", "ID=ubuntu\nVERSION_ID=24.04\nVERSION_CODENAME=noble\nPRETTY_NAME=Ubuntu\n")
    # An engine's overlays cannot lie on the host's own overlay.
    host.run("mkdir -p /var/tmp/store .local/share/rocmenv", user=USER)
    host.run(["mount", "--bind", "/var/tmp/store", f"/home/{USER}/.local/share/rocmenv"])
    assert host.run("podman info --format {{.Store.GraphDriverName}}", user=USER).stdout == "vfs\n"
    assert "keeps its own in" in install(host, *RX_580, "--rocm", "trixie").stderr
    assert inside(host, "grep -c trixie /etc/os-release; id -un").stdout.split()[1] == USER
    assert images.image_names(host) == set()
    host.run("rocmenv uninstall trixie-gfx803 --yes", user=USER)
    listing = "podman --root ~/.local/share/rocmenv/images --storage-driver=overlay images --quiet"
    assert host.run(listing, user=USER).stdout == ""
