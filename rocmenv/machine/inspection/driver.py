"""What bears on whether the driver loads: blacklists, DKMS's trees and key, and each card's place on the bus."""

import re
from typing import Literal

from rocmenv.catalog.model import Catalog
from rocmenv.machine.boot import modprobe_files
from rocmenv.machine.bootloader import EFI_VARIABLES
from rocmenv.machine.inspection.model import Line, Slot
from rocmenv.machine.model import Machine
from rocmenv.machine.modules import DKMS_TREE, DRIVER_MODULE
from rocmenv.machine.pci import DEVICES
from rocmenv.machine.root import Root

MAX_LONG_FILE_MB = 32
ENROLLED_KEYS = (
    "/sys/firmware/efi/mok-variables/MokListRT",
    f"{EFI_VARIABLES}/MokListRT-605dab50-e046-4300-abb6-3dd810dd8b23",
)
_BLOCK = re.compile(
    rf"\s*(blacklist\s+{DRIVER_MODULE}|install\s+{DRIVER_MODULE}\s+\S*\b(?:false|true)|alias\s+{DRIVER_MODULE}\s+off"
    rf"|options\s+{DRIVER_MODULE}\s(?:[^#]*\s)?modeset=0)(?![^\s#])"
)
_HYPERVISOR = re.compile(r"QEMU|KVM|VMware|Xen|innotek|Bochs|Parallels|Virtual Machine|OpenStack|BHYVE|Proxmox")
_BUILD_ERROR = re.compile(r"\berror[: ].{0,200}", re.IGNORECASE)


def read_blacklists(root: Root) -> tuple[Line, ...]:
    return tuple(
        Line(path, number, " ".join(match[1].split()))
        for path in modprobe_files(root)
        for number, line in enumerate(root.text(path).split("\n"), 1)
        if (match := _BLOCK.match(line))
    )


def loaded_driver(root: Root) -> Literal["in-tree", "dkms"] | None:
    """Which amdgpu is loaded, if any. Only AMD's build has a version, and a compatibility module beside it."""
    if root.exists(f"/sys/module/{DRIVER_MODULE}/version") or root.exists("/sys/module/amdkcl"):
        return "dkms"
    return "in-tree" if root.exists(f"/sys/module/{DRIVER_MODULE}/initstate") else None


def stale_trees(root: Root, machine: Machine) -> tuple[str, ...]:
    """amdgpu's DKMS trees whose source is gone."""
    return tuple(tree for tree in _trees(machine) if not root.exists(f"{tree}/source/dkms.conf"))


def build_errors(root: Root, machine: Machine) -> tuple[Line, ...]:
    errors = []
    for path in (f"{tree}/build/make.log" for tree in _trees(machine)):
        text = root.text(path, limit_mb=MAX_LONG_FILE_MB)
        if match := _BUILD_ERROR.search(text):
            errors.append(Line(path, text.count("\n", 0, match.start()) + 1, match.group()))
    return tuple(errors)


def key_is_enrolled(root: Root, catalog: Catalog) -> bool | None:
    """Whether Secure Boot trusts DKMS's key, if that can be told. The firmware's list holds each certificate whole."""
    paths = sorted({path for driver in catalog.drivers.values() for path in driver.certificates.values()})
    certificates = list(filter(None, map(root.data, paths)))
    enrolled = next(filter(None, map(root.data, ENROLLED_KEYS)), None)
    return any(each in enrolled for each in certificates) if certificates and enrolled else None


def read_slot(root: Root, address: str) -> Slot:
    first_bar = re.match(r"0x([0-9a-f]{1,16}) ", root.text(f"{DEVICES}/{address}/resource"))
    groups = "/sys/kernel/iommu_groups"
    mode = root.text(f"{DEVICES}/{address}/iommu_group/type").strip()[:20]
    return Slot(
        has_address_space=bool(int(first_bar[1], 16)) if first_bar else None,
        iommu=mode or ("off" if root.exists(groups) and not root.names(groups) else None),
    )


def is_virtual(root: Root) -> bool | None:
    """Whether this is a virtual machine, by its made-up board or by what its processor says."""
    board = "".join(root.text(f"/sys/class/dmi/id/{name}") for name in ("sys_vendor", "product_name"))
    if _HYPERVISOR.search(board):
        return True
    flags = re.search(r"(?m)^flags\s*:.*", root.text("/proc/cpuinfo"))
    return "hypervisor" in flags.group().split() if flags else False if board else None


def has_noexec_devices(root: Root) -> bool:
    """Whether the mount that is on top of /dev forbids execution."""
    options = re.findall(r"(?m)^\S+ /dev \S+ (\S+)", root.text("/proc/mounts", limit_mb=MAX_LONG_FILE_MB))
    return bool(options) and "noexec" in options[-1].split(",")


def _trees(machine: Machine) -> list[str]:
    return [
        f"{DKMS_TREE}/{DRIVER_MODULE}/{each.version}"
        for each in machine.boot.dkms_modules
        if each.name == DRIVER_MODULE
    ]
