"""A Vega 56's container, with AMD's ROCm on an Ubuntu base (both stand-ins), and its lock on another machine."""

import json

import pytest

from tests.lab import images
from tests.lab.images import inside, install
from tests.lab.layers import DEBIAN_12_PODMAN, DEBIAN_13_PODMAN
from tests.lab.shell import USER
from tests.lab.ubuntu import StandInWithUbuntu
from tests.standins.debs import Deb

SECRET = "proxy-password-4711"
LOCKED = ("--locked", "/srv/rocmenv.lock")


@pytest.fixture(scope="module")
def servers():
    with StandInWithUbuntu() as servers:
        yield servers


def _prepared(host, servers):
    """Everything that apt fetches goes through a proxy that is given a password."""
    proxy = servers.url.replace("://", f"://ada:{SECRET}@")
    host.write("/etc/apt/apt.conf.d/99test", f'Acquire::http::Proxy "{proxy}";\n{servers.snapshot_setting()}')
    host.variables = servers.variables(host)
    return host


@pytest.fixture(scope="module")
def first(module_lab, servers):
    host = _prepared(module_lab(DEBIAN_13_PODMAN), servers)
    install(host, "--gpu", "Vega 56", env=host.variables)
    return host


@pytest.fixture(scope="module")
def locked(first):
    return images.lock(first, "gfx900")


@pytest.fixture(scope="module")
def second(module_lab, servers, locked):
    host = _prepared(module_lab(DEBIAN_12_PODMAN), servers)
    host.write(LOCKED[1], json.dumps(locked))
    return host


def test_a_dropped_card_gets_amds_last_release_with_its_own_kernel_files_alone(first):
    assert inside(first, "hipcc").stdout.startswith("hipcc 6.3.3 in /opt/rocm-6.3.3")
    assert inside(first, "ls $ROCM_PATH/lib/rocblas/library").stdout.split() == ["TensileLibrary_lazy_gfx900.dat"]


def test_the_image_has_labels_and_no_password(first):
    image = images.environments(first)["gfx900"]["details"]["image"]
    facts = first.run(["podman", "image", "inspect", image], user=USER).stdout
    assert json.loads(facts)[0]["Labels"]["org.opencontainers.image.version"] == "6.3.3"
    assert SECRET not in facts
    first.run(f"podman save --output /var/tmp/image.tar {image}", user=USER)
    assert first.run(
        ["grep", "-rl", SECRET, "/var/tmp/image.tar", "/etc/apt", f"/home/{USER}/.local/share/rocmenv"]
    ).stdout.split() == ["/etc/apt/apt.conf.d/99test"]


def test_every_package_has_a_hash(locked):
    assert [name for name, pin in locked["packages"].items() if not pin["sha256"]] == []


def test_a_failed_build_leaves_the_old_image_at_work(first):
    before = images.environments(first), images.image_names(first)
    failed = install(first, "--gpu", "Vega 56", "--package", "lib.rm", env=first.variables, check=False)
    assert "no package called: lib.rm" in failed.stderr
    assert (images.environments(first), images.image_names(first)) == before
    assert inside(first, "hipcc").returncode == 0


def test_another_file_under_a_locked_version_is_refused(second, servers):
    servers.offered["make"] = Deb("make", "1", files={"/usr/bin/make": "#!/bin/sh\n"})
    mounts = second.read("/proc/mounts")
    refused = install(second, *LOCKED, user="root", env=second.variables, check=False)
    assert set(mounts.splitlines()) <= set(second.read("/proc/mounts").splitlines())
    assert "differ from the SHA-256 in the lock for: make=1" in refused.stderr
    assert (refused.returncode, images.environments(second, "root")) == (3, {})


def test_a_version_that_is_gone_is_refused(second, servers):
    servers.offered["make"] = Deb("make", "2")
    servers.fail("snapshots/*", 404)
    refused = install(second, *LOCKED, user="root", env=second.variables, check=False)
    servers.mend()
    assert "has these locked versions: make=1" in refused.stderr
    assert (refused.returncode, images.environments(second, "root")) == (3, {})


def test_the_snapshot_brings_it_back_and_every_package_is_as_locked(second, servers, locked):
    install(second, *LOCKED, user="root", env=second.variables)
    listed = inside(second, "dpkg-query --show --showformat '${Package} ${Version}\\n'", user="root").stdout
    assert dict(map(str.split, listed.splitlines())) == {
        name: pin["version"] for name, pin in locked["packages"].items()
    }
    assert f"snapshots/{locked['snapshot']}/pool/made-up/make.deb" in servers.requests


def test_a_user_runs_roots_container_and_only_root_can_export_it(second):
    assert inside(second, "hipcc").stdout.startswith("hipcc 6.3.3")
    assert "run this under sudo" in second.run("rocmenv export gfx900 file", user=USER, check=False).stderr


def test_an_archive_with_another_key_is_refused(lab, servers):
    host = _prepared(lab(DEBIAN_13_PODMAN), servers)
    host.write(
        f"{host.variables['ROCMENV_PROFILES']}/ubuntu-keys.yaml",
        f'systems: {{noble: {{archive_keys: ["{"A" * 40}"]}}}}',
    )
    refused = install(host, "--gpu", "Vega 56", env=host.variables, check=False)
    assert "holds none of the keys that the profile names" in refused.stderr
    assert images.image_names(host) == set()
