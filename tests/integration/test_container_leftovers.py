"""What stays behind a container environment for a reason, and goes once that reason has."""

import contextlib
import json
import subprocess

import pytest

from tests.lab import images
from tests.lab.images import DEBIAN_12_IMAGE, RX_580, inside, install
from tests.lab.layers import DEBIAN_13, DEBIAN_13_PODMAN
from tests.lab.shell import USER

SETTING = f"/home/{USER}/.config/containers/containers.conf.d/rocmenv-overlay.conf"
JOURNAL = f"/home/{USER}/.local/share/rocmenv/journal.json"


def held_files(host):
    return json.loads(host.read(JOURNAL))["files"]


@contextlib.contextmanager
def job(host):
    """A user's program that runs throughout the block, and must still find its files afterwards."""
    command = ["rocmenv", "run", "--", "sh", "-c", "echo up; cat; cat /etc/debian_version"]
    with host.start(command, user=USER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as running:
        assert running.stdout.readline() == "up\n"
        yield
        assert running.communicate("")[0].startswith("13.")


@pytest.fixture
def host(lab):
    """With Podman 4.3."""
    return lab(DEBIAN_12_IMAGE, cgroups="hybrid")


def test_podmans_setting_goes_with_the_last_image_and_podman_starts_afresh(host):
    host.run("rocmenv uninstall gfx803 --yes", user=USER)
    assert not host.infra.file(SETTING).exists
    assert held_files(host) == {}
    assert host.run("podman images --quiet", user=USER).stderr == ""


def test_the_setting_of_an_earlier_release_is_adopted_and_stays_for_the_users_own_volume(host):
    host.write(JOURNAL, json.dumps(json.loads(host.read(JOURNAL)) | {"files": {}}), user=USER)
    host.run("podman volume create mine", user=USER)
    assert f"keeping {SETTING}" in host.run("rocmenv uninstall gfx803 --yes", user=USER).stderr
    assert list(held_files(host)) == [SETTING]
    listed = host.run("podman volume ls --quiet", user=USER)
    assert (listed.stdout, listed.stderr) == ("mine\n", "")


@pytest.mark.exhaustive
@pytest.mark.parametrize("installer", [USER, "root"])
def test_an_old_image_that_still_runs_is_a_note_and_is_left_to_prune(lab, installer):
    host = lab(DEBIAN_13_PODMAN)
    site = images.small_release(host)
    install(host, *RX_580, user=installer, env=site)
    old = images.environments(host)["gfx803"]["details"]["image"]
    with job(host):
        changed = install(host, *RX_580, "--package", "hello", user=installer, env=site)
        assert f"{old} is still in use" in changed.stderr
        assert inside(host, "hello").stdout == "Hello, world!\n"
        assert f"{old} is still in use" in host.run("rocmenv prune --yes", user=installer).stderr
    host.run("rocmenv prune --yes", user=installer)
    assert old not in images.image_names(host, user=installer)
    assert old.rpartition(":")[2] not in host.run("ls /var/lib/rocmenv/trees || :").stdout
    assert not host.infra.file(SETTING).exists


@pytest.mark.exhaustive
def test_where_bubblewrap_is_denied_users_enter_what_root_installed_on_a_bare_machine(lab):
    """Ubuntu 24.04 does that with AppArmor."""
    host = lab(DEBIAN_13)
    # In a container rocmenv leaves kernel and firmware alone.
    host.write("/run/.containerenv", "")
    host.run(
        ["rocmenv", "install", *RX_580, "--rocm", "trixie", "--container", "--yes"], env=images.small_release(host)
    )
    host.run("mount --bind /bin/false /usr/bin/bwrap")
    assert f"{USER}:" in host.read("/etc/subuid")
    assert inside(host, "id -un").stdout == f"{USER}\n"
    host.run("rm /usr/bin/newuidmap")
    assert "uidmap" in inside(host, "true", check=False).stderr.partition("hint:")[2]
