"""Checks the cards against the kernel, the firmware and the board, by the planner's own rules."""

import contextlib
import shlex
from collections.abc import Iterator

import msgspec

from rocmenv.doctor.checks.driver import runs_on_dkms
from rocmenv.doctor.checks.installations import installations
from rocmenv.doctor.findings import Diagnosis, Evidence, Observation
from rocmenv.errors import RefusedError
from rocmenv.machine.model import Gpu, Kernel
from rocmenv.machine.pci import DEVICES
from rocmenv.planning.host.firmware import plan_firmware
from rocmenv.planning.host.layer import reboot_pending
from rocmenv.planning.host.module_options import PAGES_PER_GIB
from rocmenv.planning.plan import Note, Severity
from rocmenv.planning.rules.cards import PASSTHROUGH_DRIVER, Card, is_withheld, present_cards, why_no_rocm
from rocmenv.planning.rules.health import lost_firmware
from rocmenv.planning.rules.suitability import (
    FIRMWARE_MISSING,
    KERNEL_OLD,
    NO_DRIVER,
    FirmwareSet,
    firmware_notes,
    has_math_libraries,
    installed_firmware,
    kernel_notes,
    library_faults,
    rejects,
    standing_notes,
)

RUNNING_KERNEL = "/proc/sys/kernel/osrelease"
OUT_OF_MEMORY = "out-of-memory"
# The least that the system keeps of the memory that it shares with a GPU.
KEPT_GIB = 4
# The bit is PP_OVERDRIVE_MASK in the kernel's amd_shared.h.
FEATURE_MASK, OVERDRIVE = "amdgpu.ppfeaturemask", 0x4000


class _LoadedFirmware(msgspec.Struct, frozen=True):
    """The microcode that the card runs, which came from the initramfs and may be older than the files."""

    card: Card
    package_version: None = None

    def holds(self, name: str) -> bool:
        return True

    def microcode(self, name: str) -> int | None:
        is_scheduler = any(chip.firmware.mes_file == name for chip in self.card.chips)
        return self.card.gpu.loaded_mes if self.card.gpu and is_scheduler else None


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    machine = diagnosis.machine
    yield from _unusable_gpus(diagnosis)
    for card in diagnosis.cards:
        assert card.gpu
        yield from _standing_faults(card, diagnosis)
        if not runs_on_dkms(diagnosis):
            yield from _kernel(card, diagnosis)
        if diagnosis.is_host:
            yield from _firmware(card, card.gpu, diagnosis)
            yield from _slot(card.gpu, diagnosis)
    if diagnosis.is_host:
        yield from _iommu(diagnosis)
        yield from _shared_memory(diagnosis)
        yield from _overdrive(diagnosis)
    if reboot_pending(machine):
        yield Observation(
            "reboot-due", "info", Evidence("rocmenv changed what boots, and the machine has not rebooted")
        )


def fault_severity(note: Note) -> Severity:
    """The doctor's severity for a known fault. One that the planner lets pass is only a remark."""
    return "error" if note.severity == "error" else "info"


def _standing_faults(card: Card, diagnosis: Diagnosis) -> Iterator[Observation]:
    """The faults that no version cures. One with a workaround that is not in use explains a log that fits it."""
    in_use = {f"{key}={value}" for key, value in diagnosis.machine.boot.module_options.items()}
    has_math = any(
        has_math_libraries(each.record) if each.record else each.tree and each.tree.kernels
        for each in installations(diagnosis)
    )
    unmet = set() if has_math else library_faults([card.target])
    for note in (note for note in standing_notes(card.target) if note.id not in unmet):
        options = next(fault.workaround for fault in card.target.faults if fault.id == note.id)
        if set(options) <= in_use:
            yield Observation("known-fault", "info", Evidence(note.message), f"rocmenv profiles {card.target.name}")
        else:
            severity: Severity = "error" if "known-fault" in diagnosis.suspected else "info"
            evidence = Evidence(f"{note.message} The workaround is {' '.join(options)}.")
            remedy = "rocmenv install --host-only --workarounds"
            yield Observation("known-fault", severity, evidence, remedy, ("root", "reboot"))


def _missing_firmware(note: Note, diagnosis: Diagnosis) -> Observation:
    """Files that were deleted come back only with their package, which an install finds in place."""
    evidence = Evidence(note.message, "/lib/firmware/amdgpu")
    try:
        is_planned = diagnosis.has_profile and bool(plan_firmware(diagnosis.cards, diagnosis.context).steps)
    except RefusedError:
        is_planned = False
    offers = diagnosis.context.system.firmware if diagnosis.has_profile else ()
    package = next((offer.package for offer in offers if diagnosis.machine.apt.installed(offer.package)), None)
    if is_planned or package is None:
        return Observation(note.id, note.severity, evidence, fixable=is_planned)
    return Observation(
        note.id, note.severity, evidence, f"sudo apt-get install --reinstall {package} && sudo update-initramfs -u"
    )


def _unusable_gpus(diagnosis: Diagnosis) -> Iterator[Observation]:
    machine = diagnosis.machine
    # Beside a card that works, one that cannot is only a display adapter.
    severity: Severity = "info" if diagnosis.cards else "error"
    for card in present_cards(machine, diagnosis.catalog):
        if reason := why_no_rocm(card, diagnosis.catalog):
            yield Observation("no-rocm", severity, Evidence(reason), f"rocmenv profiles {card.target.name}")
    for gpu in machine.gpus:
        if gpu.driver == PASSTHROUGH_DRIVER and not diagnosis.cards:
            yield Observation("no-gpu", "info", Evidence(f"{gpu.name} is kept for a virtual machine", _path(gpu)))
        elif is_withheld(gpu, machine) and "/dev/kfd" not in gpu.missing_devices:
            evidence = Evidence(f"the host's {gpu.name} was not given to this container", gpu.missing_devices[-1])
            yield Observation("container-device-access", "info", evidence)
        elif gpu.target is None and gpu.driver != PASSTHROUGH_DRIVER:
            evidence = Evidence(f"{gpu.name} has driver {gpu.driver or 'none'}; {diagnosis.catalog.age}", _path(gpu))
            yield Observation("gpu-unknown", "info" if diagnosis.cards else "warning", evidence)
    if not machine.gpus and not machine.system.wsl:
        yield Observation("no-gpu", "info", Evidence("no display adapter or accelerator is AMD's", DEVICES))


def _kernel(card: Card, diagnosis: Diagnosis) -> Iterator[Observation]:
    machine = diagnosis.machine
    running, coming = machine.boot.running, machine.boot.next
    now = kernel_notes(card.target, running, machine)
    later = kernel_notes(card.target, coming, machine) if _differs(coming, running) else now
    for note in now:
        evidence = Evidence(note.message, RUNNING_KERNEL)
        cause = note.id if note.id in ("kernel-too-old", KERNEL_OLD, NO_DRIVER) else "kernel-regression"
        if coming and note.severity == "error" and not rejects(later):
            evidence = Evidence(f"{note.message}; {coming.release} is installed and starts next", RUNNING_KERNEL)
            yield Observation(cause, "error", evidence, "sudo reboot")
        else:
            yield Observation(cause, fault_severity(note), evidence)
    for note in later if coming and not rejects(now) else ():
        if note.severity == "error":
            cause = note.id if note.id in ("kernel-too-old", NO_DRIVER) else "kernel-regression"
            yield Observation(cause, "error", Evidence(f"at the next boot, {note.message}", "/boot"))


def _differs(coming: Kernel | None, running: Kernel | None) -> bool:
    return bool(coming and running and coming.release != running.release)


def _firmware(card: Card, gpu: Gpu, diagnosis: Diagnosis) -> Iterator[Observation]:
    machine = diagnosis.machine
    files = [machine.firmware[name] for chip in card.chips if (name := chip.firmware.mes_file) in machine.firmware]
    on_disk = firmware_notes(card, installed_firmware(machine, diagnosis.catalog))
    for note in on_disk:
        if note.id == FIRMWARE_MISSING:
            severity = "error" if lost_firmware(card, machine) else note.severity
            yield _missing_firmware(msgspec.structs.replace(note, severity=severity), diagnosis)
        elif note.id == "pcie-atomics":
            yield Observation(note.id, "error", Evidence(note.message, _path(gpu)))
            if card.target.atomics.lifted_from_mec:
                yield Observation("firmware-bad", "error", Evidence(note.message, "/lib/firmware/amdgpu"), fixable=True)
        else:
            hiding = next((file.path for file in files if file.overriding), None)
            evidence = Evidence(note.message, files[0].path if files else None)
            remedy = hiding and f"sudo mv {shlex.quote(hiding)} /root/ && sudo update-initramfs -u"
            yield Observation(
                "firmware-bad", fault_severity(note), evidence, remedy, fixable=rejects([note]) and not hiding
            )
    loaded: FirmwareSet = _LoadedFirmware(card)
    for note in firmware_notes(card, loaded):
        if note not in on_disk and note.id != "pcie-atomics":
            evidence = Evidence(f"the card runs it: {note.message}", f"{_path(gpu)}/fw_version/mes_fw_version")
            remedy = "sudo update-initramfs -u" if any(file.microcode for file in files) else None
            yield Observation("firmware-bad", fault_severity(note), evidence, remedy)


def _slot(gpu: Gpu, diagnosis: Diagnosis) -> Iterator[Observation]:
    slot = diagnosis.inspection.slots.get(gpu.pci_address)
    if slot and slot.has_address_space is False and not gpu.kfd_nodes:
        evidence = Evidence(f"the memory of {gpu.name} was given no address", f"{_path(gpu)}/resource", 1)
        yield Observation("platform-config", "error", evidence, "sudo systemctl reboot --firmware-setup")
    if gpu.kfd_nodes and gpu.pcie_atomics is False and not gpu.integrated:
        links = f"/sys/class/kfd/kfd/topology/nodes/{gpu.kfd_nodes[0]}/io_links"
        yield Observation(
            "pcie-atomics", "warning", Evidence(f"the link to {gpu.name} is marked as without them", links)
        )


def _iommu(diagnosis: Diagnosis) -> Iterator[Observation]:
    command_line = diagnosis.machine.boot.command_line
    gpus = [card.gpu for card in diagnosis.cards if card.gpu and not card.gpu.integrated]
    modes = {slot.iommu for gpu in gpus if (slot := diagnosis.inspection.slots.get(gpu.pci_address))}
    translates = any(mode and mode.startswith("DMA") for mode in modes)
    settled = {"iommu=pt", "iommu.passthrough=1", "iommu=off", "amd_iommu=off", "intel_iommu=off"} & set(command_line)
    if len(gpus) > 1 and (translates or (command_line and not settled and not any(modes))):
        remedy = (
            """echo 'GRUB_CMDLINE_LINUX="$GRUB_CMDLINE_LINUX iommu=pt"' | sudo tee /etc/default/grub.d/iommu.cfg"""
            " && sudo update-grub"
        )
        evidence = Evidence(f"no iommu=pt, and {len(gpus)} cards, which can hang when they talk", "/proc/cmdline", 1)
        is_grub = diagnosis.machine.boot.loader != "systemd-boot"
        yield Observation("platform-config", "warning" if translates else "info", evidence, remedy if is_grub else None)


def _shared_memory(diagnosis: Diagnosis) -> Iterator[Observation]:
    """Where an integrated GPU has run out of memory, offers it all but an eighth of the RAM."""
    total, gpus = (diagnosis.machine.system.memory_mb or 0) // 1024, [card.gpu for card in diagnosis.cards]
    share = total - max(total // 8, KEPT_GIB)
    if not (diagnosis.logged([OUT_OF_MEMORY]) and gpus and all(gpu and gpu.integrated for gpu in gpus)):
        return
    limits = [value for key, value in diagnosis.machine.boot.module_options.items() if key.endswith(".pages_limit")]
    allowed = max((int(each) // PAGES_PER_GIB for each in limits if each.isdecimal()), default=0) or total // 2
    if share > allowed:
        evidence = Evidence(f"the integrated GPU may take {allowed} of the {total} GiB", "/proc/meminfo")
        remedy = f"rocmenv install --host-only --apu-memory {share}"
        yield Observation("gpu-memory", "error", evidence, remedy, ("root", "reboot"))


def _overdrive(diagnosis: Diagnosis) -> Iterator[Observation]:
    """Reports that the driver allows overclocking, where a log fits that. Many cards bear it."""
    mask = diagnosis.machine.boot.module_options.get(FEATURE_MASK, "")
    with contextlib.suppress(ValueError):
        if "overclocked" in diagnosis.suspected and int(mask, 0) & OVERDRIVE:
            yield Observation("overclocked", "warning", Evidence(f"{FEATURE_MASK}={mask} allows it"))


def _path(gpu: Gpu) -> str:
    return f"{DEVICES}/{gpu.pci_address}"
