"""The GPUs that the kernel's compute driver has accepted."""

import re
from typing import NamedTuple

from rocmenv.machine.root import Root
from rocmenv.machine.text import numbers_among, only_lines

TOPOLOGIES = ("/sys/class/kfd/kfd/topology/nodes", "/sys/devices/virtual/kfd/kfd/topology/nodes")
NO_ATOMICS_FLAGS = 0b1100
_without_serial_numbers = only_lines(r"(?![ \t]*(?:unique_id|hive_id))(?!\Z)")


class KfdNode(NamedTuple):
    """A GPU, or one partition of it."""

    number: int
    address: str
    properties: dict[str, int]
    atomics: bool | None


def read_nodes(root: Root) -> list[KfdNode]:
    """The GPUs in KFD's topology. A node that the device cgroup hides cannot be read, and is left out."""
    top = next(filter(root.exists, TOPOLOGIES), TOPOLOGIES[0])
    nodes = {number: _properties(root, f"{top}/{number}") for number in numbers_among(root.names(top))}
    processors = {number for number, properties in nodes.items() if properties.get("cpu_cores_count")}
    return [
        KfdNode(number, _address(properties), properties, _atomics(root, f"{top}/{number}/io_links", processors))
        for number, properties in nodes.items()
        if properties.get("simd_count")
    ]


def target_name(version: int) -> str:
    return f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}"


def _properties(root: Root, directory: str) -> dict[str, int]:
    text = root.text(f"{directory}/properties", _without_serial_numbers)
    return {key: int(value) for key, value in re.findall(r"^[ \t]*(\w+)[ \t]+(\d{1,20})[ \t]*$", text, re.MULTILINE)}


def _address(properties: dict[str, int]) -> str:
    location = properties.get("location_id", 0)
    return f"{properties.get('domain', 0):04x}:{location >> 8 & 0xFF:02x}:{location >> 3 & 0x1F:02x}.{location & 7}"


def _atomics(root: Root, links: str, processors: set[int]) -> bool | None:
    """Whether a node's link to the CPU carries PCIe atomics, if KFD tells."""
    for number in numbers_among(root.names(links)):
        link = _properties(root, f"{links}/{number}")
        if link.get("node_to") in (processors or {0}) and "flags" in link:
            return not link["flags"] & NO_ATOMICS_FLAGS
    return None
