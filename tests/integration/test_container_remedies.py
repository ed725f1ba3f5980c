"""Machines on which Podman starts no container until it is given other options or another runtime."""

import pytest

from tests.lab import images, journey
from tests.lab.images import RX_580, inside, install
from tests.lab.layers import DEBIAN_12_PODMAN, DEBIAN_13_PODMAN
from tests.lab.shell import USER
from tests.lab.simulated.cards import plug

pytestmark = pytest.mark.exhaustive

READ_ONLY_CGROUPS = "findmnt -rno TARGET -t cgroup,cgroup2 | xargs -n 1 mount -o remount,bind,ro"
# crun as it fails on a kernel or under a policy that it cannot work with.
FAILING_CRUN = """#!/bin/sh
case "$*" in *create*) echo "crun: mount proc: Operation not permitted" >&2; exit 1 ;; esac
exec /usr/bin/crun.real "$@"
"""
# It refuses the limits of the caller, as a kernel does where they are above fs.nr_open.
STRICT_CRUN = """#!/bin/sh
for word; do
    [ "$last" != --bundle ] || ! grep -q RLIMIT_MEMLOCK "$word/config.json" ||
        { echo "crun: setrlimit: Operation not permitted" >&2; exit 1; }
    last=$word
done
exec /usr/bin/crun.real "$@"
"""


def replace_crun(host, script):
    host.run("mv /usr/bin/crun /usr/bin/crun.real")
    host.write("/usr/bin/crun", script, mode=0o755)


def check_install_by_root(host, remedy):
    site = images.small_release(host)
    assert remedy in install(host, *RX_580, user="root", env=site).stderr
    assert inside(host, "exit 7", user="root", check=False).returncode == 7
    assert remedy not in install(host, *RX_580, "--package", "hello", user="root", env=site).stderr
    assert inside(host, "hello", user="root").stdout == "Hello, world!\n"
    host.run("rocmenv uninstall gfx803 --yes")
    assert not host.infra.file("/var/lib/rocmenv/podman-options").exists


def test_read_only_cgroups_as_in_a_container_that_may_mount(lab):
    host = lab(DEBIAN_13_PODMAN)
    host.run(READ_ONLY_CGROUPS)
    check_install_by_root(host, "--cgroups=no-conmon")


def test_limits_that_the_runtime_cannot_set(lab):
    host = lab(DEBIAN_13_PODMAN)
    replace_crun(host, STRICT_CRUN)
    check_install_by_root(host, "--ulimit=")


def test_a_user_whose_crun_fails_gets_runc_and_still_reaches_the_card(lab):
    host = lab(DEBIAN_13_PODMAN)
    host.run("apt-get purge --yes runc")
    replace_crun(host, FAILING_CRUN)
    plug(host, "gfx803")
    host.run(["usermod", "--append", "--groups", "render,video", USER])
    # In a container rocmenv leaves kernel and firmware alone.
    host.write("/run/.containerenv", "")
    shown = journey.with_password(host, ["rocmenv", "install", *RX_580, "--yes"])
    assert "Install runc" in shown, shown
    assert images.environments(host)["gfx803"]["details"]["runtime"] == "runc"
    assert images.gpus_listed(host) == ["gfx803"]
    assert journey.ask(host, "install", *RX_580, "--yes", user=USER)["changed"] is False


@pytest.mark.parametrize(
    ("layer", "packages", "note"),
    [
        pytest.param(DEBIAN_12_PODMAN, [], "runs an unpacked copy", id="Podman takes vfs"),
        pytest.param(DEBIAN_12_PODMAN, ["fuse-overlayfs"], "images-vfs", id="no container mounts"),
        pytest.param(DEBIAN_13_PODMAN, [], "images-vfs", id="no storage opens"),
    ],
)
def test_a_user_who_can_mount_no_overlay_gets_an_unpacked_image(lab, layer, packages, note):
    host = lab(layer)
    host.install("podman", *packages)
    share = f"/home/{USER}/.local/share"
    host.run(f"umount {share}/containers; rmdir {share}/containers; chmod 600 /dev/fuse")
    site = images.small_release(host)
    said = install(host, *RX_580, "--package", "hello", env=site).stderr
    assert (note in said, "rocmenv-overlay.conf" in said) == (True, False)
    assert inside(host, "hello; id -un; touch made").stdout.split() == ["Hello,", "world!", USER]
    assert host.infra.file(f"/home/{USER}/made").user == USER
    # A copy made for the run would be writable.
    assert "Read-only" in inside(host, "touch /usr/made", check=False).stderr
    assert "Nothing to do" in install(host, *RX_580, "--package", "hello", env=site).stderr
    assert host.run(f"find /home/{USER} -name rocmenv-overlay.conf").stdout == ""

    host.run("rocmenv export gfx803 /var/tmp/bundle; rocmenv uninstall gfx803 --yes", user=USER)
    assert host.run(f"find {share} -name hello").stdout == ""
    host.run("rocmenv import /var/tmp/bundle --no-host --yes", user=USER)
    assert "Read-only" in inside(host, "hello && touch /usr/made", check=False).stderr
