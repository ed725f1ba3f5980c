import pytest

from rocmenv.machine.bootloader import EFI_VARIABLES, SYSTEMD_BOOT_VENDOR
from rocmenv.machine.model import DkmsModule
from tests.machines import MachineFiles

OLD, MIDDLE, NEW = "6.1.0-9-amd64", "6.1.0-37-amd64", "6.12.95+deb12-amd64"
SUBMENU = "gnulinux-advanced-disk"
TITLES = f"Advanced options for Debian GNU/Linux>Debian GNU/Linux, with Linux {MIDDLE}"


@pytest.fixture
def files(tmp_path):
    return MachineFiles(tmp_path, "bookworm", kernel=None, firmware=None).kernel(OLD).kernel(NEW).kernel(MIDDLE)


def entry(title, identifier, release):
    return (
        f"menuentry '{title}' --class os $menuentry_id_option '{identifier}' {{\n"
        f"\tif [ x$grub_platform = xxen ]; then insmod xzio; fi\n\tlinux\t/boot/vmlinuz-{release} root=/dev/a ro\n}}\n"
    )


def write_menu(files, default="0"):
    """As update-grub lays it out."""
    advanced = "".join(
        entry(f"Debian GNU/Linux, with Linux {release}{note}", f"gnulinux-{release}-{mode}-disk", release)
        for release in (NEW, MIDDLE, OLD)
        for note, mode in (("", "advanced"), (" (recovery mode)", "recovery"))
    )
    default = "${saved_entry}" if default == "saved" else default
    files.write(
        "boot/grub/grub.cfg",
        f'if [ "${{next_entry}}" ] ; then\n   set default="${{next_entry}}"\nelse\n   set default="{default}"\nfi\n'
        "function load_video {\n  insmod all_video\n}\n"
        + entry("Debian GNU/Linux", "gnulinux-simple-disk", NEW)
        + f"submenu 'Advanced options for Debian GNU/Linux' $menuentry_id_option '{SUBMENU}' {{\n{advanced}}}\n"
        + "menuentry 'Windows' $menuentry_id_option 'osprober-efi-12AB-34CD' {\n\tchainloader /efi/x.efi\n}\n",
    )


@pytest.mark.parametrize(
    ("system", "release", "clue", "expected"),
    [
        ("bookworm", MIDDLE, "#1 SMP Debian 6.1.140-1 (2025-05-22)", ((6, 1, 140), 37, "amd64", "distribution")),
        ("bookworm", "6.1.0-37-cloud-amd64", "", ((6, 1, 0), 37, "cloud-amd64", "distribution")),
        ("bookworm", NEW, "", ((6, 12, 95), None, "amd64", "distribution")),
        ("bookworm", "6.12.9+bpo-rt-amd64", "", ((6, 12, 9), None, "rt-amd64", "distribution")),
        ("bookworm", "6.5.0-0.deb12.4-amd64", "#1 Debian 6.5.10-1~bpo12+1", ((6, 5, 10), 4, "amd64", "distribution")),
        ("trixie", "6.12.43+deb13+1-amd64", "", ((6, 12, 43), None, "amd64", "distribution")),
        ("forky", "7.3-rc7-amd64", "", ((7, 3, 0), None, "amd64", "distribution")),
        ("bookworm", "6.8.12-4-pve", "", ((6, 8, 12), 4, "pve", "custom")),
        ("trixie", "6.14.0-rc3", "", ((6, 14, 0), None, "", "custom")),
        ("trixie", "6.15.9-x64v3-xanmod1", "", ((6, 15, 9), None, "x64v3-xanmod1", "custom")),
        ("trixie", "6.15.9-1-liquorix-amd64", "", ((6, 15, 9), 1, "liquorix-amd64", "custom")),
        ("noble", "6.8.0-45-generic", "Ubuntu 6.8.0-45.45-generic 6.8.12", ((6, 8, 12), 45, "generic", "distribution")),
        ("noble", "6.14.0-1018-oem", "", ((6, 14, 0), 1018, "oem", "distribution")),
        ("noble", "6.12.0-061200-generic", "", ((6, 12, 0), None, "generic", "custom")),
        ("jammy", "6.9.3-76060903-generic", "", ((6, 9, 3), None, "generic", "custom")),
        ("noble", "6.6.87.2-microsoft-standard-WSL2", "", ((6, 6, 87), None, "microsoft-standard-WSL2", "custom")),
    ],
)
def test_the_running_kernel(tmp_path, system, release, clue, expected):
    files = MachineFiles(tmp_path, system, kernel=None, firmware=None)
    banner, signature = ("#1", clue) if clue.startswith("Ubuntu") else (clue, "")
    files.write("proc/version", f"Linux version {release} (a@b) (gcc (Debian 6.1.999-1) 12.2.0) {banner}\n")
    kernel = files.write("proc/version_signature", signature).read().boot.running
    assert (kernel.release, kernel.version, kernel.abi, kernel.flavour, kernel.origin) == (release, *expected)


@pytest.mark.parametrize(
    ("package", "source", "release", "origin"),
    [
        (f"linux-image-{MIDDLE}", "linux-signed-amd64 (6.1.140+1)", MIDDLE, "distribution"),
        (f"linux-image-{MIDDLE}-unsigned", "linux", MIDDLE, "distribution"),
        ("linux-image-6.1.140-amd64", "linux-upstream", "6.1.140-amd64", "custom"),
        ("proxmox-kernel-6.1.140-4-pve-signed", None, "6.1.140-4-pve", "custom"),
    ],
)
def test_a_kernel_that_only_dpkg_tells_of(tmp_path, package, source, release, origin):
    files = MachineFiles(tmp_path, "bookworm", kernel=None, firmware=None).package(package, "6.1.140-1", source=source)
    for other in ("linux-image-amd64", f"linux-image-{NEW}-dbg", "proxmox-kernel-6.8", "pve-kernel-6.2-libc-dev"):
        files.package(other)
    (kernel,) = files.read().boot.installed
    assert (kernel.release, kernel.version, kernel.package, kernel.origin) == (release, (6, 1, 140), package, origin)


def test_a_package_upgraded_in_place_is_not_yet_running(files):
    boot = files.kernel(NEW).package(f"linux-image-{NEW}", "6.12.99-1").read().boot
    assert (boot.running.version, boot.next.version) == ((6, 12, 95), (6, 12, 99))


def test_without_a_loader_the_newest_boots(files):
    files.remove("etc/default/grub").kernel("6.13.0", running=False).kernel("6.13.0-rc7", running=False)
    boot = files.write("boot/vmlinuz-6.14.0.old").read().boot
    assert [kernel.release for kernel in boot.installed] == [OLD, MIDDLE, NEW, "6.13.0-rc7", "6.13.0"]
    assert (boot.loader, boot.next.release) == (None, "6.13.0")


@pytest.mark.parametrize("readable", [True, False])
@pytest.mark.parametrize(
    ("default", "state", "expected"),
    [
        ("0", "", (NEW, False)),
        ("1>0", "", (NEW, False)),
        ("1>4", "", (OLD, True)),
        ("2", "", (NEW, False)),
        (TITLES, "", (MIDDLE, True)),
        (f"{SUBMENU}>gnulinux-{NEW}-advanced-disk", "", (NEW, True)),
        (f"{SUBMENU}>gnulinux-5.10.0-1-amd64-advanced-disk", "", (NEW, False)),
        ("saved", "", (NEW, False)),
        ("saved", "saved_entry=gnulinux-simple-disk", (NEW, False)),
        ("saved", f"saved_entry={TITLES}", (MIDDLE, True)),
        ("0", f"saved_entry={TITLES}", (NEW, False)),
        ("0", "next_entry=1>2", (MIDDLE, False)),
    ],
)
def test_what_grub_starts(files, readable, default, state, expected):
    files.write("etc/default/grub.d/own.cfg", f'#GRUB_DEFAULT=7\nGRUB_DEFAULT="{default}" # mine\n')
    files.write("boot/grub/grubenv", f"# GRUB Environment Block\n{state}\n####")
    if readable:
        write_menu(files, default)
    boot = files.read().boot
    assert (boot.next.release, boot.default_is_fixed) == expected


def test_the_menu_decides_until_it_is_written_again(files):
    write_menu(files)
    boot = files.write("etc/default/grub", "GRUB_DEFAULT='1>2'").read().boot
    assert (boot.next.release, boot.default_is_fixed) == (NEW, True)
    assert boot.grub_entries == {each: f"{SUBMENU}>gnulinux-{each}-advanced-disk" for each in (NEW, MIDDLE, OLD)}


def test_a_kernel_put_at_the_top(files):
    boot = files.write("etc/default/grub", f"GRUB_TOP_LEVEL=/boot/vmlinuz-{OLD}").read().boot
    assert (boot.next.release, boot.default_is_fixed) == (OLD, True)


def test_systemd_boot_wins_over_a_leftover_grub(files):
    files.write(f"{EFI_VARIABLES}/LoaderInfo-{SYSTEMD_BOOT_VENDOR}", b"\6\0\0\0" + "systemd-boot".encode("utf-16-le"))
    boot = files.write("boot/efi/loader/loader.conf", f"timeout 3\ndefault 1234-{OLD}.conf\n").read().boot
    assert (boot.loader, boot.next.release, boot.default_is_fixed) == ("systemd-boot", OLD, True)


def test_a_container_keeps_its_hosts_kernel(files):
    assert files.in_container().read().boot.next.release == MIDDLE


def test_secure_boot(files):
    assert files.read().boot.secure_boot is None
    assert files.write("sys/firmware/acpi/tables").read().boot.secure_boot is False
    assert files.secure_boot().read().boot.secure_boot is True
    assert files.secure_boot(False).read().boot.secure_boot is False


def test_module_options(files):
    files.write("usr/lib/modprobe.d/a.conf", "options amdgpu hidden=1\n").write("etc/modprobe.d/a.conf")
    files.write("etc/modprobe.d/b.conf", "# options no x=1\noptions amdgpu cwsr-enable=1 \\\n gttsize=8 # why\r\n")
    files.write("etc/modprobe.d/c.conf.bak", "options ttm pages_limit=1\n")
    boot = files.write("proc/cmdline", 'root=/dev/a.b amdgpu.cwsr_enable=0 acpi_osi="Windows 2020"\n').read().boot
    assert boot.module_options == {"amdgpu.cwsr_enable": "0", "amdgpu.gttsize": "8"}
    assert boot.command_line[-1] == 'acpi_osi="Windows 2020"'


def test_dkms_modules(files):
    files.dkms("zfs", "2.1.11", [OLD]).dkms("amdgpu", "6.8.5").write("var/lib/dkms/mok.pub")
    files.link(f"var/lib/dkms/zfs/kernel-{OLD}-x86_64", f"2.1.11/{OLD}/x86_64")
    assert files.read().boot.dkms_modules == (
        DkmsModule(name="amdgpu", version="6.8.5"),
        DkmsModule(name="zfs", version="2.1.11", built_for=(OLD,)),
    )
