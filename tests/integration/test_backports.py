"""Kernel and firmware from the real backports, in hosts that only pretend to boot. test_boot.py boots one."""

import pytest

from tests.lab import journey
from tests.lab.bootable import DEBIAN_12_BOOTABLE, DEBIAN_13_BOOTABLE, kernels, pretend_booted

CASES = [
    # test_boot.py makes this install in every run.
    pytest.param(DEBIAN_12_BOOTABLE, "gfx1100", id="bookworm", marks=pytest.mark.exhaustive),
    pytest.param(DEBIAN_13_BOOTABLE, "gfx1153", id="trixie"),
]
MAY_MOVE = ("linux-", "firmware-amd-graphics")


def install(target):
    return ["install", "--gpu", target, "--host-only", "--yes"]


def upgrades(host):
    """What `apt upgrade` would bring. apt must have no complaint about the sources, such as a duplicate."""
    assert host.run("apt-get update --quiet").stderr == ""
    simulated = host.run("apt-get --simulate full-upgrade").stdout.splitlines()
    return {line for line in simulated if line.startswith(("Inst", "Remv"))}


def sources(host):
    return {path: content for path, content in journey.files(host).items() if path.startswith("/etc/apt/")}


@pytest.mark.parametrize(("layer", "target"), CASES)
def test_only_kernel_and_firmware_move_and_rollback_takes_two_stages(lab, layer, target):
    host = lab(layer)
    (stock,) = kernels(host)
    pretend_booted(host, stock)
    before, their_sources, pending = host.packages(), sources(host), upgrades(host)

    assert journey.ask(host, *install(target))["host"]["reboot"]
    after = host.packages()
    assert "~bpo" in after["linux-image-amd64"]
    assert "~bpo" in after["firmware-amd-graphics"]
    assert after[f"linux-image-{stock}"] == before[f"linux-image-{stock}"]
    assert {name for name, _ in after.items() ^ before.items() if not name.startswith(MAY_MOVE)} == set()
    assert all("rocmenv" in path for path, _ in sources(host).items() ^ their_sources.items())
    assert upgrades(host) <= pending
    assert "~bpo" not in host.run("apt-get --simulate install curl git").stdout

    waiting = journey.ask(host, *install(target))
    assert (waiting["changed"], waiting["host"]["reboot"]) == (False, True)
    new = kernels(host)[-1]
    pretend_booted(host, new)
    assert not journey.ask(host, *install(target))["host"]["reboot"]

    assert journey.ask(host, "rollback", "--yes")["host"]["reboot"]
    assert host.packages() == after
    assert host.infra.file("/boot/grub/grub.cfg").contains(f"set default=.*{stock}")
    pretend_booted(host, stock)
    journey.ask(host, "rollback", "--yes")
    assert host.packages() == before
    assert sources(host) == their_sources
    assert kernels(host) == [stock]
    assert not host.infra.file("/boot/grub/grub.cfg").contains(new)
