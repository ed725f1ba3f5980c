"""An RX 7900 on Debian 12, whose stock kernel is too old for it, proved by real boots through GRUB."""

import pytest

from tests.lab import journey
from tests.lab.bootable import DEBIAN_12_BOOTABLE, kernels, pretend_booted
from tests.lab.shell import PASSWORD, USER
from tests.lab.virtual import VirtualMachine

INSTALL = ["install", "--gpu", "gfx1100", "--host-only", "--yes"]
# What Navi 31 cannot start without. The driver also names files that are optional, or for other revisions.
CORE = [f"gc_11_0_0_{part}" for part in ("imu", "me", "mec", "mes1", "mes_2", "pfp", "rlc")]
FIRMWARE = [f"amdgpu/{name}.bin" for name in (*CORE, "psp_13_0_0_sos", "sdma_6_0_0", "smu_13_0_0")]


def running(machine):
    return machine.run(["uname", "-r"]).stdout.strip()


def check_ready(machine, stock):
    assert running(machine) == kernels(machine)[-1] != stock
    machine.run("modprobe amdgpu; udevadm settle")
    assert set(FIRMWARE) <= set(machine.run("modinfo --field=firmware amdgpu").stdout.split())
    machine.run(["ls", *FIRMWARE], cwd="/lib/firmware")
    device = machine.infra.file("/dev/kfd")
    assert (device.group, device.mode) == ("render", 0o660)
    machine.run("test -r /dev/kfd; test -w /dev/kfd", user=USER)
    plan = journey.ask(machine, *INSTALL, user=USER)
    assert (plan["changed"], plan["host"]["reboot"], plan["host"]["relogin"]) == (False, False, False)


def test_the_new_kernel_boots_and_leaves_nothing_to_do(lab):
    """Emulation is slow, so the install runs in a host, and then its files are booted."""
    host = lab(DEBIAN_12_BOOTABLE)
    (stock,) = kernels(host)
    pretend_booted(host, stock)
    assert "A reboot is due" in journey.with_password(host, ["rocmenv", *INSTALL])
    with VirtualMachine(host) as machine:
        check_ready(machine, stock)


@pytest.mark.exhaustive
def test_install_reboot_and_rollback_in_the_virtual_machine(lab):
    def as_user(*arguments):
        command = ["sudo", "--stdin", "rocmenv", *arguments]
        return machine.run(command, user=USER, input=f"{PASSWORD}\n", check="--reboot" not in arguments)

    with VirtualMachine(lab(DEBIAN_12_BOOTABLE)) as machine:
        stock = running(machine)
        assert stock.startswith("6.1.0-")
        before, groups = machine.packages(), machine.infra.user(USER).groups

        assert "A reboot is due" in as_user(*INSTALL).stderr
        assert running(machine) == stock
        as_user(*INSTALL, "--reboot")
        machine.await_boot()
        check_ready(machine, stock)

        assert "stage 1 of 2" in as_user("rollback", "--yes", "--reboot").stdout
        machine.await_boot()
        assert running(machine) == stock
        as_user("rollback", "--yes")
        assert machine.packages() == before
        assert machine.infra.user(USER).groups == groups
        assert machine.run("find /etc -name '*rocmenv*'").stdout == ""

        machine.run(["reboot"], check=False)
        machine.await_boot()
        assert running(machine) == stock
