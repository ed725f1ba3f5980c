"""AMD display devices and accelerators on the PCI bus, which show without any driver."""

import re
from typing import NamedTuple

from rocmenv.machine.root import Root
from rocmenv.machine.text import assignments, only_lines

DEVICES = "/sys/bus/pci/devices"
AMD_VENDOR = 0x1002
DISPLAY_CLASS, OTHER_DISPLAY, ACCELERATOR = 0x03, 0x0380, 0x1200
ADDRESS = re.compile(r"[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")

# From the kernel's linux/pci_regs.h.
CAPABILITY_LIST, EXPRESS_CAPABILITY, DEVICE_CAPABILITIES_2, DEVICE_CONTROL_2 = 0x34, 0x10, 0x24, 0x28
ROOT_PORT, UPSTREAM_PORT = 4, 5
ROUTES_ATOMICS, COMPLETES_ATOMICS, BLOCKS_EGRESS = 0x40, 0x180, 0x80
# A device's serial number lies beyond this.
BASIC_CONFIG_SIZE = 256


class Function(NamedTuple):
    device_id: str | None = None
    revision: str | None = None
    driver: str | None = None
    gc_version: str | None = None


def read_functions(root: Root, known_ids: set[str]) -> dict[str, Function]:
    """The PCI functions that are AMD GPUs, by address.

    Audio functions, bridges, virtual functions and a card's second display function are left out.
    """
    found: dict[str, Function] = {}
    for address in filter(ADDRESS.fullmatch, root.names(DEVICES)):
        path = f"{DEVICES}/{address}"
        if root.number(f"{path}/vendor", 16) != AMD_VENDOR:
            continue
        code, device, revision = (root.number(f"{path}/{name}", 16) for name in ("class", "device", "revision"))
        device_id = None if device is None else f"{device:04x}"
        kind = code >> 8 if code else None
        is_gpu = device_id in known_ids if kind is None else kind >> 8 == DISPLAY_CLASS or kind == ACCELERATOR
        if not is_gpu or root.link(f"{path}/physfn"):
            continue
        driver = _driver(root, path)
        if kind == OTHER_DISPLAY and driver is None and first_function(address) in found:
            continue
        found[address] = Function(
            device_id=device_id,
            revision=None if revision is None else f"{revision:02x}",
            driver=driver,
            gc_version=_gc_version(root, path),
        )
    return found


def first_function(address: str) -> str:
    return address[:-1] + "0"


def path_carries_atomics(root: Root, address: str) -> bool | None:
    """Whether the bridges above a card carry PCIe atomics, by the kernel's own test.

    None if unknown: only root may read that much of their configuration.
    """
    bridges = ADDRESS.findall(root.link(f"{DEVICES}/{address}"))[:-1]
    verdicts = [
        _bridge_carries_atomics(root.data(f"{DEVICES}/{bridge}/config", lambda data: data[:BASIC_CONFIG_SIZE]) or b"")
        for bridge in bridges
    ]
    if False in verdicts:
        return False
    return True if verdicts and None not in verdicts else None


def _bridge_carries_atomics(config: bytes) -> bool | None:
    if len(config) < BASIC_CONFIG_SIZE:
        return None
    offset, seen = config[CAPABILITY_LIST] & ~3, set()
    while offset and offset not in seen and config[offset] != EXPRESS_CAPABILITY:
        seen.add(offset)
        offset = config[offset + 1] & ~3
    if not offset or offset in seen or offset + DEVICE_CONTROL_2 >= len(config):
        return None
    port = config[offset + 2] >> 4
    capabilities = int.from_bytes(config[offset + DEVICE_CAPABILITIES_2 :][:4], "little")
    if port == ROOT_PORT:
        return capabilities & COMPLETES_ATOMICS == COMPLETES_ATOMICS
    blocked = port == UPSTREAM_PORT and config[offset + DEVICE_CONTROL_2] & BLOCKS_EGRESS
    return bool(capabilities & ROUTES_ATOMICS) and not blocked


def _driver(root: Root, path: str) -> str | None:
    linked = root.link(f"{path}/driver").rstrip("/").rpartition("/")[2]
    return linked or assignments(root.text(f"{path}/uevent", only_lines("DRIVER="))).get("DRIVER") or None


def _gc_version(root: Root, path: str) -> str | None:
    # GC is a link to the block's number, and a copy may have lost the link.
    for block in ("GC", "11"):
        parts = [root.number(f"{path}/ip_discovery/die/0/{block}/0/{part}") for part in ("major", "minor", "revision")]
        if None not in parts:
            return ".".join(map(str, parts))
    return None
