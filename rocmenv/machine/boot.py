"""How the machine boots: its kernels, Secure Boot, module options and DKMS modules."""

import re

from rocmenv.machine.bootloader import EFI_VARIABLES, read_choice
from rocmenv.machine.kernels import read_kernels
from rocmenv.machine.model import Apt, Boot, DkmsModule, System
from rocmenv.machine.modules import DKMS_TREE
from rocmenv.machine.root import Root
from rocmenv.machine.text import quoted_words, without_comments

# A file in a later directory hides one of the same name in an earlier.
MODPROBE_DIRECTORIES = (
    "/lib/modprobe.d",
    "/usr/lib/modprobe.d",
    "/usr/local/lib/modprobe.d",
    "/run/modprobe.d",
    "/etc/modprobe.d",
)
SECURE_BOOT = f"{EFI_VARIABLES}/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
SHIM_VALIDATION_OFF = f"{EFI_VARIABLES}/MokSBStateRT-605dab50-e046-4300-abb6-3dd810dd8b23"


def read_boot(root: Root, system: System, apt: Apt) -> Boot:
    running, installed = read_kernels(root, system, apt)
    choice = read_choice(root, [kernel.release for kernel in reversed(installed)], system.distribution)
    chosen = next((kernel for kernel in installed if kernel.release == choice.release), None)
    command_line = tuple(quoted_words(root.text("/proc/cmdline")))
    return Boot(
        running=running,
        # A guest runs its host's kernel, whatever it has installed.
        next=running if system.is_guest else chosen,
        default=chosen,
        installed=installed,
        loader=choice.loader,
        grub_entries=choice.grub_entries or {},
        default_is_fixed=choice.fixed,
        flavour_order=choice.flavour_order,
        secure_boot=_secure_boot(root),
        boot_id=root.text("/proc/sys/kernel/random/boot_id").strip() or None,
        command_line=command_line,
        module_options=_module_options(root, command_line),
        dkms_modules=_dkms_modules(root),
    )


def modprobe_files(root: Root) -> list[str]:
    """The paths of the modprobe.d files in effect, in the order in which modprobe reads them."""
    files = {name: f"{directory}/{name}" for directory in MODPROBE_DIRECTORIES for name in root.names(directory)}
    return [files[name] for name in sorted(files) if name.endswith(".conf")]


def _secure_boot(root: Root) -> bool | None:
    state = root.data(SECURE_BOOT)
    if state:
        return state[-1] == 1 and not (root.data(SHIM_VALIDATION_OFF) or b"").endswith(b"\1")
    booted_by_bios = root.exists("/sys/firmware/acpi") and not root.exists("/sys/firmware/efi")
    return False if booted_by_bios else None


def _module_options(root: Root, command_line: tuple[str, ...]) -> dict[str, str]:
    settings = []
    for path in modprobe_files(root):
        for line in root.text(path, without_comments).replace("\\\n", "").splitlines():
            words = quoted_words(line.partition("#")[0])
            if words[:1] == ["options"]:
                settings += [f"{words[1]}.{option}" for option in words[2:]]
    found = (re.fullmatch(r"([\w-]+\.[\w-]+)(?:=(.*))?", setting) for setting in [*settings, *command_line])
    # The kernel takes - for _ in names, and a bare name for "on".
    return {match[1].replace("-", "_"): (match[2] or "1").strip('"') for match in found if match}


def _dkms_modules(root: Root) -> tuple[DkmsModule, ...]:
    modules = []
    for name in root.names(DKMS_TREE):
        for version in root.names(f"{DKMS_TREE}/{name}"):
            if version.startswith("kernel-") or version == "original_module":
                continue
            tree = f"{DKMS_TREE}/{name}/{version}"
            built_for = tuple(
                release
                for release in root.names(tree)
                if release[0].isdigit()
                and any(root.exists(f"{tree}/{release}/{arch}/module") for arch in root.names(f"{tree}/{release}"))
            )
            modules.append(DkmsModule(name=name, version=version, built_for=built_for))
    return tuple(modules)
