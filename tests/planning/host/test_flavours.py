"""Which kernel GRUB starts: flavours, and the menu of Ubuntu on ZFS."""

import subprocess

import pytest

from rocmenv.machine.bootloader import GRUB_FILE, flavour_rank
from rocmenv.planning.steps import PrepareBoot
from tests.machines import MachineFiles
from tests.planning.plans import install, notes, packages, steps_of, written

CLOUD, FULL = "6.12.117+deb13-cloud-amd64", "6.12.117+deb13-amd64"
OEM, LOW_LATENCY, GENERIC = "5.17.0-1035-oem", "5.15.0-90-lowlatency", "6.8.0-90-generic"
DATASET = "rpool/ROOT/ubuntu_k3x9"


def host_plan(files):
    return install(files, environments=False)


def jammy(tmp_path, release, *settings):
    files = MachineFiles(tmp_path, "jammy", kernel=None).kernel(release).card("gfx1030")
    for number, setting in enumerate(settings):
        files.write(f"etc/default/grub.d/{number}.cfg", f"GRUB_FLAVOUR_ORDER={setting}\n")
    return files


def cloud(tmp_path):
    files = MachineFiles(tmp_path, kernel=None).kernel(CLOUD, "6.12.117").modules(CLOUD, amdgpu=False)
    return files.card("gfx1030", driver=None)


@pytest.mark.parametrize(
    ("settings", "first"),
    [
        ((), GENERIC),
        (("oem",), OEM),
        (("aws",), GENERIC),
        (("oem", '"lowlatency $GRUB_FLAVOUR_ORDER"'), LOW_LATENCY),
        (("oem", '"${GRUB_FLAVOUR_ORDER} lowlatency"'), OEM),
        (("oem", "generic"), GENERIC),
        (("oem", '""'), GENERIC),
    ],
)
def test_the_flavour_order_decides_where_the_menu_cannot_be_read(settings, first, tmp_path):
    files = jammy(tmp_path, OEM, *settings).kernel(LOW_LATENCY, running=False).kernel(GENERIC, running=False)
    assert files.read().boot.next.release == first


@pytest.mark.parametrize(
    ("release", "flavour"),
    [
        (FULL, "amd64"),
        (CLOUD, "cloud-amd64"),
        ("6.12.12+bpo-amd64", "amd64"),
        ("6.1.0-0.deb11.7-rt-amd64", "rt-amd64"),
        ("6.13-rc7-amd64", "amd64"),
        ("6.8.0-59-generic-64k", "generic-64k"),
    ],
)
def test_a_kernel_ranks_by_its_whole_flavour(release, flavour):
    order = ("generic", "amd64", "cloud-amd64", "rt-amd64", "generic-64k")
    assert flavour_rank(release, order) == order.index(flavour)


def test_debians_grub_does_not_know_the_setting(tmp_path):
    files = cloud(tmp_path).kernel("stock", running=False).write("etc/default/grub", "GRUB_FLAVOUR_ORDER=amd64\n")
    assert files.read().boot.next.release == CLOUD


def test_the_owners_flavour_stays_first_and_the_plan_says_so_before_and_after(tmp_path):
    files = jammy(tmp_path, OEM, "oem")
    plan = host_plan(files)
    assert packages(plan, "host:kernel") == ["linux-generic-hwe-22.04"]
    assert GRUB_FILE not in written(plan)
    assert "echo GRUB_FLAVOUR_ORDER=generic" in notes(plan)["kernel-not-default"].message

    again = host_plan(files.kernel("hwe", running=False))
    assert (again.steps, again.host.reboot) == ((), False)
    assert "GRUB_FLAVOUR_ORDER has GRUB start the oem kernel" in notes(again)["kernel-not-default"].message


def test_an_order_that_names_no_installed_flavour_is_no_obstacle(tmp_path):
    assert "kernel-not-default" not in notes(host_plan(jammy(tmp_path, "5.15.0-90-generic", "lowlatency")))


@pytest.mark.parametrize("is_installed", [False, True])
def test_the_full_kernel_is_put_before_the_cloud_one(is_installed, tmp_path):
    files = cloud(tmp_path).kernel("stock", running=False, installed=is_installed)
    plan = host_plan(files)
    assert bool(packages(plan, "host:kernel")) != is_installed
    assert steps_of(plan, PrepareBoot)[0].update_grub

    files.kernel("stock", running=False).write(GRUB_FILE, written(plan)[GRUB_FILE])
    again = host_plan(files)
    assert files.read().boot.next.release == FULL
    assert (again.steps, again.host.reboot) == ((), True)


def test_a_fixed_default_is_not_overruled_for_the_full_kernel(tmp_path):
    plan = host_plan(cloud(tmp_path).write("etc/default/grub", f'GRUB_DEFAULT="Advanced>Linux {CLOUD}"\n'))
    assert GRUB_FILE not in written(plan)
    assert "fixed default" in notes(plan)["kernel-not-default"].message


@pytest.mark.parametrize(
    ("theirs", "default"),
    [
        ("GRUB_DEFAULT=0", "gnulinux-advanced-U>gnulinux-6.12.10+bpo-amd64-advanced-U"),
        ("GRUB_DISABLE_SUBMENU=y", "gnulinux-6.12.10+bpo-amd64-advanced-U"),
        ("GRUB_DEFAULT=saved", "saved"),
        ("GRUB_DEFAULT=0 GRUB_TOP_LEVEL=/boot/mine", "0"),
    ],
)
def test_the_file_names_the_flavours_newest_kernel_unless_the_owner_has_chosen(theirs, default, tmp_path):
    files = cloud(tmp_path)
    script = written(host_plan(files))[GRUB_FILE].replace("/boot/", f"{tmp_path}/boot/")
    for release in ("6.12.9-amd64", "6.12.10+bpo-amd64", "6.12.11-rt-amd64"):
        files.write(f"boot/vmlinuz-{release}")
    shown = subprocess.check_output(
        ["sh", "-euc", f"GRUB_DEVICE_UUID=U {theirs}\n{script}echo $GRUB_DEFAULT"], text=True
    )
    assert shown == f"{default}\n"


def zfs_entry(title, release, dataset=DATASET):
    return (
        f"menuentry '{title}' --class ubuntu ${{menuentry_id_option}} 'gnulinux-{dataset}-{release}' {{\n"
        f'\tlinux\t"/BOOT/ubuntu_k3x9@/vmlinuz-{release}" root=ZFS="{dataset}" ro quiet\n}}\n'
    )


def test_the_menu_of_ubuntu_on_zfs_is_read_and_no_snapshot_is_taken_for_a_kernel(tmp_path):
    old = "5.15.0-90-generic"
    menu = (
        'set default="0"\nfunction zsyshistorymenu {\n'
        + zfs_entry("Revert system only", "${kversion}")
        + "}\n"
        + zfs_entry("Ubuntu 22.04", GENERIC)
        + f"submenu 'Advanced options' ${{menuentry_id_option}} 'gnulinux-advanced-{DATASET}' {{\n"
        + zfs_entry(f"* Ubuntu 22.04, with Linux {GENERIC}", GENERIC)
        + zfs_entry(f"Ubuntu 22.04, with Linux {old}", old)
        + f"}}\nsubmenu 'History' ${{menuentry_id_option}} 'gnulinux-history-{DATASET}' {{\n"
        + zfs_entry("Revert system (all intermediate snapshots will be destroyed)", OEM, f"{DATASET}@snapshot")
        + "}\n"
    )
    files = jammy(tmp_path, old).kernel(OEM, running=False).kernel(GENERIC).write("boot/grub/grub.cfg", menu)
    boot = files.read().boot
    assert (boot.next.release, boot.default_is_fixed) == (GENERIC, False)
    assert boot.grub_entries == {
        release: f"gnulinux-advanced-{DATASET}>gnulinux-{DATASET}-{release}" for release in (GENERIC, old)
    }
    files.write("boot/grub/grub.cfg", menu.replace('default="0"', f'default="{boot.grub_entries[old]}"'))
    assert files.read().boot.next.release == old
