"""One entry per physical GPU, identified by KFD, then by its GC version, then by its PCI id."""

import re

import msgspec

from rocmenv.catalog.gpus import Chip, Target
from rocmenv.catalog.model import Catalog
from rocmenv.machine import kfd, pci
from rocmenv.machine.model import Gpu, ProbeResults
from rocmenv.machine.root import Root
from rocmenv.machine.text import only_lines

PRODUCT_NAMES = "/usr/share/libdrm/amdgpu.ids"
MES_VERSION_MASK = 0xFFF


def read_gpus(root: Root, catalog: Catalog) -> tuple[Gpu, ...]:
    known_ids = {each for target in catalog.targets.values() for chip in target.chips for each in chip.pci_ids}
    functions = pci.read_functions(root, known_ids)
    nodes: dict[str, list[kfd.KfdNode]] = {address: [] for address in functions}
    for node in kfd.read_nodes(root):
        # A partition's number stands where the PCI function would.
        address = node.address if node.address in functions else pci.first_function(node.address)
        nodes.setdefault(address, []).append(node)
    products = _product_names(root, {function.device_id for function in functions.values() if function.device_id})
    return tuple(
        _describe(root, catalog, address, functions.get(address, pci.Function()), nodes[address], products)
        for address in sorted(nodes)
    )


def as_seen_by_guest(root: Root, gpus: tuple[Gpu, ...], probed: ProbeResults) -> tuple[Gpu, ...]:
    """The cards, each with the devices that this container lacks for it.

    A container's /sys shows every card of its host, passed in or not.
    """
    present = {*probed.devices, *(f"/dev/dri/{name}" for name in root.names("/dev/dri"))}
    present |= set(filter(root.exists, ("/dev/kfd", "/dev/null")))
    # Every /dev has something of these, so this one was not captured.
    if not present:
        return gpus
    seen = []
    for gpu in gpus:
        # Where a device cgroup hides KFD's node, the PCI device still tells.
        names = [f"renderD{minor}" for minor in gpu.render_minors] or root.names(f"{pci.DEVICES}/{gpu.pci_address}/drm")
        nodes = [f"/dev/dri/{name}" for name in names if name.startswith("renderD")]
        missing = ["/dev/kfd"] if gpu.driver == "amdgpu" and "/dev/kfd" not in present else []
        # One partition is enough to compute on.
        missing += nodes[:1] if present.isdisjoint(nodes) else []
        seen.append(msgspec.structs.replace(gpu, missing_devices=tuple(missing)))
    return tuple(seen)


def _describe(
    root: Root,
    catalog: Catalog,
    address: str,
    function: pci.Function,
    nodes: list[kfd.KfdNode],
    products: dict[tuple[str | None, str | None], str],
) -> Gpu:
    properties = nodes[0].properties if nodes else {}
    device_id = function.device_id or (f"{properties['device_id']:04x}" if properties.get("device_id") else None)
    kfd_version = properties.get("gfx_target_version")
    target, chip = _identify(catalog, kfd_version, function.gc_version, device_id)
    integrated = chip.integrated if chip and chip.integrated is not None else bool(target and target.integrated)
    atomics = nodes[0].atomics if nodes else None
    if atomics is None and not integrated:
        atomics = pci.path_carries_atomics(root, address)
    versions = f"{pci.DEVICES}/{address}/fw_version"
    return Gpu(
        target=target.name if target else None,
        name=products.get((device_id, function.revision)) or _fallback_name(target, chip, device_id),
        pci_address=address,
        integrated=integrated,
        device_id=device_id,
        revision=function.revision,
        chip=chip.name if chip else None,
        driver="amdgpu" if nodes else function.driver,
        kfd_target=kfd.target_name(kfd_version) if kfd_version else None,
        kfd_nodes=tuple(node.number for node in nodes),
        render_minors=tuple(minor for node in nodes if (minor := node.properties.get("drm_render_minor"))),
        exports_cwsr_size="cwsr_size" in properties if nodes else None,
        pcie_atomics=atomics,
        loaded_mec=properties.get("fw_version") or root.number(f"{versions}/mec_fw_version", 16) or None,
        loaded_mes=(root.number(f"{versions}/mes_fw_version", 16) or 0) & MES_VERSION_MASK or None,
    )


def _identify(
    catalog: Catalog, kfd_version: int | None, gc_version: str | None, device_id: str | None
) -> tuple[Target | None, Chip | None]:
    """The target and chip that fit a card.

    The clues are given best first. Each narrows the choice, unless it contradicts a better one.
    """
    targets = list(catalog.targets.values())
    by_kfd = [target for target in targets if kfd_version in target.kfd_versions]
    chips = [(target, chip) for target in by_kfd or targets for chip in target.chips]
    by_gc = [(target, chip) for target, chip in chips if gc_version in chip.gc_versions]
    by_id = [(target, chip) for target, chip in by_gc or chips if device_id in chip.pci_ids]
    if by_id or by_gc:
        return (by_id or by_gc)[0]
    if by_kfd:
        return by_kfd[0], chips[0][1] if len(chips) == 1 else None
    return None, None


def _product_names(root: Root, device_ids: set[str]) -> dict[tuple[str | None, str | None], str]:
    """Product names by device id and revision, from libdrm's table. The profiles know only the chip."""
    if not device_ids:
        return {}
    rows = root.text(PRODUCT_NAMES, only_lines(f"(?i:{'|'.join(sorted(device_ids))}),"))
    found = re.findall(r"^(\w+),\s*(\w+),[ \t]*(.*\S)", rows, re.MULTILINE)
    return {(device.lower(), revision.lower().zfill(2)): name for device, revision, name in found if name.isprintable()}


def _fallback_name(target: Target | None, chip: Chip | None, device_id: str | None) -> str:
    if chip:
        return f"AMD {chip.name}"
    return f"AMD {target.generation if target else 'GPU'}" + (f" [1002:{device_id}]" if device_id else "")
