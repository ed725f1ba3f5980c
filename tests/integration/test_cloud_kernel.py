"""Debian's real cloud kernel, which has no amdgpu and which GRUB sorts before the full one."""

import pytest

from tests.lab import journey
from tests.lab.bootable import DEBIAN_12_BOOTABLE, DEBIAN_13_BOOTABLE, kernels, pretend_booted
from tests.lab.virtual import VirtualMachine

INSTALL = ["install", "--gpu", "gfx1030", "--host-only", "--yes"]

pytestmark = pytest.mark.exhaustive


def _swap_for_cloud_kernel(host):
    (full,) = kernels(host)
    pretend_booted(host, full)
    host.install("linux-image-cloud-amd64")
    (cloud,) = set(kernels(host)) - {full}
    pretend_booted(host, cloud)
    host.run(["apt-get", "purge", "--yes", "--autoremove", "linux-image-amd64", f"linux-image-{full}"])
    host.run("update-grub")


@pytest.mark.parametrize("layer", [DEBIAN_12_BOOTABLE, DEBIAN_13_BOOTABLE], ids=["bookworm", "trixie"])
def test_the_full_kernel_is_added_boots_by_default_and_is_taken_back(lab, layer):
    host = lab(layer.derive("cloud", setup=_swap_for_cloud_kernel))
    (cloud,) = kernels(host)
    pretend_booted(host, cloud)
    before = host.packages()
    assert journey.ask(host, "detect")["kernel"]["has_amdgpu"] is False

    plan = journey.ask(host, *INSTALL)
    assert "linux-image-amd64" in plan["host"]["install"]
    assert plan["host"]["reboot"]
    (full,) = set(kernels(host)) - {cloud}
    for user in ("root", "tester"):
        coming = journey.ask(host, "detect", user=user)["next_kernel"]
        assert (coming["release"], coming["has_amdgpu"], coming["added_modules"]) == (full, True, [])
    assert not journey.ask(host, *INSTALL)["changed"]

    with VirtualMachine(host) as machine:
        assert machine.run(["uname", "-r"]).stdout.strip() == full
        machine.run("modprobe amdgpu")

    # The default follows the flavour's updates, and not the cloud kernel's.
    host.run("cd /boot; touch vmlinuz-9.1.0-1-amd64 vmlinuz-9.2.0-1-cloud-amd64; update-grub")
    assert journey.ask(host, "detect")["next_kernel"]["release"] == "9.1.0-1-amd64"
    host.run("rm /boot/vmlinuz-9.*; update-grub")

    journey.ask(host, "rollback", "--yes")
    assert host.packages() == before
    assert journey.ask(host, "detect")["next_kernel"]["release"] == cloud
    assert host.run("find /etc -name '*rocmenv*'").stdout == ""
