"""Whether a kernel, firmware or release suits a card. Planning and diagnosis share these rules.

A note of severity "error" means that the profile rejects the combination.
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatch
from typing import Protocol

import msgspec

from rocmenv.catalog.gpus import Backport, Fault, Target
from rocmenv.catalog.model import Catalog
from rocmenv.catalog.systems import FirmwareOffer
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Gpu, Kernel, Machine
from rocmenv.planning.plan import Note, Severity
from rocmenv.planning.rules.cards import PASSTHROUGH_DRIVER, Card, device_nodes, unknown_gpu_verdict, why_no_rocm
from rocmenv.versions import Version, format_version, parse_version

SEVERITIES: dict[str, Severity] = {"reject": "error", "warn": "warning", "note": "info"}
# Said of a kernel that works, where a newer one would work better.
KERNEL_OLD = "kernel-old"
NO_DRIVER = "kernel-lacks-driver"
FIRMWARE_MISSING = "firmware-missing"


class FirmwareSet(Protocol):
    """The firmware of a machine, or of a package that could be installed."""

    def holds(self, name: str) -> bool: ...

    def microcode(self, name: str) -> int | None: ...

    @property
    def package_version(self) -> str | None: ...


class InstalledFirmware(msgspec.Struct, frozen=True):
    machine: Machine
    package_version: str | None

    def holds(self, name: str) -> bool:
        return name in self.machine.firmware

    def microcode(self, name: str) -> int | None:
        return self.machine.firmware[name].microcode if self.holds(name) else None


class OfferedFirmware(msgspec.Struct, frozen=True):
    offer: FirmwareOffer

    def holds(self, name: str) -> bool:
        return not any(fnmatch(name, pattern) for pattern in self.offer.lacks)

    def microcode(self, name: str) -> int | None:
        return self.offer.microcode.get(name)

    @property
    def package_version(self) -> str:
        return self.offer.version


def rejects(notes: Iterable[Note]) -> bool:
    return any(note.severity == "error" for note in notes)


def readiness(gpu: Gpu, machine: Machine, catalog: Catalog) -> tuple[Note, ...]:
    """What stands between a card and computing, apart from ROCm itself."""
    if gpu.driver == PASSTHROUGH_DRIVER:
        return (Note("gpu-passed-through", "warning", "kept for a virtual machine"),)
    if gpu.target not in catalog.targets:
        return (Note("gpu-unknown", "warning", unknown_gpu_verdict(gpu, catalog)),)
    card = Card(catalog.targets[gpu.target], gpu)
    if reason := why_no_rocm(card, catalog):
        return (Note("no-rocm", "error", reason),)
    notes = kernel_notes(card.target, machine.boot.running, machine)
    if not machine.system.is_guest:
        notes += firmware_notes(card, installed_firmware(machine, catalog))
    if gpu.missing_devices:
        message = f"this container was not given {' and '.join(gpu.missing_devices)}, which {gpu.name} needs"
        notes += (Note("container-device-access", "error", message),)
    if not gpu.kfd_nodes and not rejects(notes):
        notes += (Note("driver-not-ready", "error", "the kernel's compute driver has not taken this card"),)
    for path in device_nodes(gpu.render_minors):
        device = machine.probed.devices.get(path)
        if device and not device.accessible:
            notes += (Note("device-permissions", "error", f"you may not open {path}, of group {device.group}"),)
    return notes


def is_ready(gpu: Gpu, notes: tuple[Note, ...]) -> bool:
    """Whether a card can compute, given its `readiness`. A warning does not stop one that the driver has taken."""
    return gpu.target is not None and bool(gpu.kfd_nodes) and not rejects(notes)


def gpu_fields(gpu: Gpu, notes: tuple[Note, ...]) -> dict[str, object]:
    """A card and its `readiness`, as `detect --json` and Ansible's facts give them."""
    return {**msgspec.structs.asdict(gpu), "ready": is_ready(gpu, notes), "notes": notes}


def running_kernel_notes(environment: Environment, machine: Machine, catalog: Catalog) -> tuple[Note, ...]:
    """Why the running kernel does not suit an environment, for those of its cards that are in the machine."""
    present = {gpu.target for gpu in machine.gpus}
    targets = [catalog.targets[name] for name in environment.targets if name in present & catalog.targets.keys()]
    kernel = machine.boot.running
    notes = (
        note
        for target in targets
        for note in kernel_notes(target, kernel, machine) + release_notes(target, environment.rocm, kernel, machine)
    )
    return tuple(note for note in notes if note.severity == "error")


def kernel_notes(target: Target, kernel: Kernel | None, machine: Machine) -> tuple[Note, ...]:
    # Under WSL the driver is on the Windows side.
    if kernel is None or machine.system.wsl:
        return ()
    version = effective_version(target, kernel, machine)
    notes = tuple(
        _fault_note(fault, f"{target.name} on kernel {kernel.release}")
        for fault in target.faults
        if fault.kernel and not fault.rocm and any(span.holds(version) for span in fault.kernel)
    )
    if kernel.has_amdgpu is False:
        notes = (Note(NO_DRIVER, "error", f"kernel {kernel.release} has no amdgpu driver"), *notes)
    needs = target.kernel
    real = format_version(kernel.version)
    # A name such as 6.1.0-50-amd64 hides which 6.1 it is.
    this_one = f"this is {kernel.release}" if kernel.release.startswith(real) else f"{kernel.release} is {real}"
    if needs and version < parse_version(needs.minimum):
        return (Note("kernel-too-old", "error", f"{target.name} needs kernel {needs.minimum}, and {this_one}"), *notes)
    if needs and needs.recommended and version < parse_version(needs.recommended):
        old = Note(KERNEL_OLD, "info", f"{target.name} does better from kernel {needs.recommended}")
        return (*notes, old) if rejects(notes) else (old, *notes)
    return notes


def release_notes(target: Target, rocm: str, kernel: Kernel | None, machine: Machine) -> tuple[Note, ...]:
    """The faults of a ROCm version on this card, some of them only on certain kernels."""
    version = effective_version(target, kernel, machine) if kernel and not machine.system.wsl else None
    return tuple(
        _fault_note(fault, f"{target.name} with ROCm {rocm}")
        for fault in target.faults
        if any(span.holds(parse_version(rocm)) for span in fault.rocm)
        and (not fault.kernel or (version and any(span.holds(version) for span in fault.kernel)))
    )


def standing_notes(target: Target) -> tuple[Note, ...]:
    """The faults that no kernel, firmware or release is known to cure."""
    return tuple(_fault_note(fault, target.name) for fault in target.faults if is_standing(fault))


def is_standing(fault: Fault) -> bool:
    return not (fault.kernel or fault.rocm or fault.firmware_dates or fault.mes_versions)


def has_math_libraries(environment: Environment) -> bool:
    """Whether it holds them as packages, or inside the wheels of a workload that brings its ROCm along."""
    return bool(environment.rocm) and (environment.bare or environment.usecase in ("math", "full"))


def library_faults(targets: Iterable[Target]) -> set[str]:
    """The ids of the faults that lie in a math library."""
    return {fault.id for target in targets for fault in target.faults if fault.library}


def firmware_notes(card: Card, firmware: FirmwareSet) -> tuple[Note, ...]:
    name = card.target.name
    missing = [file for file in firmware_files(card) if not firmware.holds(file)]
    if missing:
        more = f" and {len(missing) - 1} more files" if len(missing) > 1 else ""
        # A card that the driver took has found a way without them, such as an older file's name.
        severity: Severity = "warning" if card.gpu and card.gpu.kfd_nodes else "error"
        return (Note(FIRMWARE_MISSING, severity, f"{name} lacks the firmware {missing[0]}{more}"),)
    faults = (fault for fault in card.target.faults if _has_fault(fault, card, firmware))
    return tuple(_fault_note(fault, f"{name} with this firmware") for fault in faults) + atomics_notes(card, firmware)


def atomics_notes(card: Card, firmware: FirmwareSet) -> tuple[Note, ...]:
    atomics, gpu = card.target.atomics, card.gpu
    if gpu is None or gpu.pcie_atomics is not False or gpu.kfd_nodes:
        return ()
    message = f"the PCIe path to {gpu.name} at {gpu.pci_address} does not carry atomics"
    if atomics.lifted_from_mec is None:
        return (
            (Note("pcie-atomics", "error", f"{message}, which it cannot compute without"),) if atomics.required else ()
        )
    versions = (firmware.microcode(chip.firmware.mec_file or "") for chip in card.chips)
    too_old = any(version is not None and version < atomics.lifted_from_mec for version in versions)
    return (
        (Note("pcie-atomics", "error", f"{message}, which needs MEC firmware {atomics.lifted_from_mec}"),)
        if too_old
        else ()
    )


def firmware_files(card: Card) -> tuple[str, ...]:
    """The firmware files that the card needs."""
    board = f"{card.gpu.device_id}:{card.gpu.revision}" if card.gpu else ""
    files = (file for chip in card.chips for file in chip.firmware.files + chip.firmware.board_files.get(board, ()))
    return tuple(dict.fromkeys(files))


def installed_firmware(machine: Machine, catalog: Catalog) -> InstalledFirmware:
    system = catalog.systems.get(machine.system.base or "")
    packages = (machine.apt.packages.get(offer.package) for offer in (system.firmware if system else ()))
    return InstalledFirmware(machine, next((package.version for package in packages if package), None))


def effective_version(target: Target, kernel: Kernel, machine: Machine) -> Version:
    """The mainline version that a kernel behaves as for this target, given its distribution's backports."""
    backports = target.kernel.backports if target.kernel and kernel.origin != "custom" else ()
    carried = (backport for backport in backports if _carries(kernel, backport, machine.system.distribution))
    return max([kernel.version, *(parse_version(backport.counts_as) for backport in carried)])


def _carries(kernel: Kernel, backport: Backport, distribution: str | None) -> bool:
    since, _, abi = backport.since.partition("-")
    first = parse_version(since)
    return (
        backport.distribution == distribution
        and backport.flavour in (None, kernel.flavour)
        and kernel.version[:2] == first[:2]
        and ((kernel.abi or 0) >= parse_version(abi)[0] if abi else kernel.version >= first)
    )


def _has_fault(fault: Fault, card: Card, firmware: FirmwareSet) -> bool:
    """Whether the firmware has this fault on the card.

    The microcode decides where the fault names it and it could be read. A package's date is the last resort.
    """
    versions = {firmware.microcode(chip.firmware.mes_file or "") for chip in card.chips} - {None}
    if fault.mes_versions and versions:
        return not versions.isdisjoint(fault.mes_versions)
    date = re.search(r"\d{8}", firmware.package_version or "")
    return date is not None and any(span.holds(parse_version(date.group())) for span in fault.firmware_dates)


def _fault_note(fault: Fault, subject: str) -> Note:
    return Note(fault.id, SEVERITIES[fault.effect], f"{subject}: {fault.text}")
