"""AMD's DKMS driver, and whatever keeps either driver from loading."""

import re
import shlex
from collections.abc import Iterator

import msgspec

from rocmenv.catalog.releases import Driver
from rocmenv.doctor.findings import FIX, Diagnosis, Evidence, Observation
from rocmenv.machine.boot import SECURE_BOOT
from rocmenv.machine.modules import DKMS_TREE, DRIVER_MODULE
from rocmenv.planning.host.driver import plan_driver
from rocmenv.planning.host.driver_removal import installed_driver
from rocmenv.planning.plan import Severity
from rocmenv.planning.request import Request
from rocmenv.planning.rules.cards import PASSTHROUGH_DRIVER
from rocmenv.planning.rules.coexistence import first_installed
from rocmenv.planning.rules.suitability import kernel_notes, rejects

_BLOCKING_PARAMETER = re.compile(
    rf"nomodeset(=1)?|{DRIVER_MODULE}\.modeset=0|(modprobe\.|module_|rd\.driver\.|rd)?blacklist=(.*,)?{DRIVER_MODULE}(,.*)?"
)


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    for tree in diagnosis.inspection.stale_dkms_trees:
        yield Observation("dkms-stale-tree", "error", Evidence("it has no source/dkms.conf", tree), fixable=True)
    if driver := installed_driver(diagnosis.context):
        yield from _builds(driver, diagnosis)
    if not diagnosis.machine.system.wsl:
        yield from _blocks(diagnosis)
    if diagnosis.is_host:
        yield from _suitability(driver, diagnosis) if driver else _leftover_firmware(diagnosis)
        yield from _loading(diagnosis)


def built_for(diagnosis: Diagnosis) -> set[str]:
    """The releases of the kernels that AMD's driver is built for."""
    modules = diagnosis.machine.boot.dkms_modules
    stale = {tree.rpartition("/")[2] for tree in diagnosis.inspection.stale_dkms_trees}
    return {
        release
        for each in modules
        if each.name == DRIVER_MODULE and each.version not in stale
        for release in each.built_for
    }


def runs_on_dkms(diagnosis: Diagnosis) -> bool:
    """Whether AMD's driver runs the cards, so that the kernel's own need not suit them."""
    running, loaded = diagnosis.machine.boot.running, diagnosis.inspection.loaded_driver
    return loaded == "dkms" or (loaded is None and running is not None and running.release in built_for(diagnosis))


def orphaned_firmware(diagnosis: Diagnosis) -> list[str]:
    """AMD's firmware package, where its driver is gone."""
    names = {name for driver in diagnosis.catalog.drivers.values() for name in driver.companions if "firmware" in name}
    return [] if installed_driver(diagnosis.context) else sorted(names & diagnosis.machine.apt.packages.keys())


def _builds(driver: Driver, diagnosis: Diagnosis) -> Iterator[Observation]:
    machine, built = diagnosis.machine, built_for(diagnosis)
    boot = machine.boot
    in_use = {kernel.release for kernel in (boot.running, boot.next) if kernel}
    has_tree = any(module.name == DRIVER_MODULE for module in boot.dkms_modules)
    lacking = [kernel.release for kernel in boot.installed if kernel.release not in built and has_tree]
    is_unfinished = not machine.apt.installed(driver.package)
    failed = is_unfinished or bool(in_use.intersection(lacking)) or bool(lacking and machine.apt.unfinished)
    # Taking away a driver that works now must not leave the card with none that can.
    indispensable = runs_on_dkms(diagnosis) and any(
        rejects(kernel_notes(card.target, boot.next or boot.running, machine)) for card in diagnosis.cards
    )
    fixable = failed and not indispensable
    severity: Severity = "error" if failed else "warning"
    evidence = [diagnosis.package(driver.package)] if is_unfinished else []
    evidence += [Evidence(f"no module is built for {release}", f"{DKMS_TREE}/{DRIVER_MODULE}") for release in lacking]
    if evidence:
        evidence += [Evidence(line.text, line.path, line.number) for line in diagnosis.inspection.build_errors]
    remedy = FIX if fixable else None
    if lacking and not failed:
        remedy = " && ".join(f"sudo dkms autoinstall -k {shlex.quote(release)}" for release in lacking)
    yield from (Observation("dkms-build-failed", severity, each, remedy, fixable=fixable) for each in evidence)


def _suitability(driver: Driver, diagnosis: Diagnosis) -> Iterator[Observation]:
    if not diagnosis.has_profile or not diagnosis.machine.apt.installed(driver.package):
        return
    context = msgspec.structs.replace(diagnosis.context, request=Request(host=False))
    targets = tuple(card.target for card in diagnosis.cards)
    _, parts = plan_driver(context, targets, (), diagnosis.machine.boot.installed)
    is_apu = bool(targets) and all(target.integrated for target in targets)
    for note in parts.notes:
        reason = note.message.partition("although ")[2].partition("; --driver")[0] or note.message
        evidence = diagnosis.package(driver.package, f", although {reason}")
        yield Observation(
            "dkms-driver-unsuitable", "error" if is_apu else "warning", evidence, f"{FIX} --remove driver"
        )


def _leftover_firmware(diagnosis: Diagnosis) -> Iterator[Observation]:
    for name in orphaned_firmware(diagnosis):
        evidence = diagnosis.package(name, " without its driver, and hides the distribution's firmware")
        yield Observation("firmware-bad", "warning", evidence, FIX, fixable=True)
    if first_installed(
        {name for each in diagnosis.catalog.drivers.values() for name in each.companions}, diagnosis.context
    ):
        return
    needed = {name for card in diagnosis.cards for chip in card.chips for name in chip.firmware.files}
    copies = [
        file.path for name, file in sorted(diagnosis.machine.firmware.items()) if file.overriding and name in needed
    ]
    if copies:
        more = f", as do {len(copies) - 1} more" if len(copies) > 1 else ""
        listing = f"ls -l {shlex.quote(copies[0].rpartition('/')[0])}"
        yield Observation(
            "firmware-bad", "info", Evidence(f"it hides the package's file{more}", copies[0]), listing, ()
        )


def _blocks(diagnosis: Diagnosis) -> Iterator[Observation]:
    machine = diagnosis.machine
    severity: Severity = "error" if any(card.gpu and not card.gpu.kfd_nodes for card in diagnosis.cards) else "warning"
    is_meant = any(gpu.driver == PASSTHROUGH_DRIVER for gpu in machine.gpus) and not diagnosis.cards
    severity = "info" if is_meant else severity
    for line in diagnosis.inspection.blacklists:
        fixable = line.path.startswith("/etc/") and not is_meant
        remedy = None if fixable else f"sudo editor +{line.number} {shlex.quote(line.path)} && sudo update-initramfs -u"
        yield Observation(
            "driver-load-blocked", severity, Evidence(line.text, line.path, line.number), remedy, None, fixable
        )
    for parameter in filter(_BLOCKING_PARAMETER.fullmatch, machine.boot.command_line if machine.gpus else ()):
        remedy = "sudo editor /etc/default/grub && sudo update-grub"
        if machine.boot.loader == "systemd-boot":
            remedy = "sudo editor /etc/kernel/cmdline && sudo update-initramfs -u"
        yield Observation("driver-load-blocked", severity, Evidence(parameter, "/proc/cmdline", 1), remedy)


def _loading(diagnosis: Diagnosis) -> Iterator[Observation]:
    boot, inspection = diagnosis.machine.boot, diagnosis.inspection
    if boot.running is None or boot.running.release not in built_for(diagnosis):
        return
    driverless = any(card.gpu and card.gpu.driver is None for card in diagnosis.cards)
    enrolled = inspection.dkms_key_enrolled
    if boot.secure_boot and inspection.loaded_driver != "dkms" and (enrolled is False or (driverless and not enrolled)):
        state = "is not enrolled" if enrolled is False else "may not be enrolled"
        evidence = Evidence(f"Secure Boot is on, and the key that DKMS signs with {state}", SECURE_BOOT)
        yield Observation("secure-boot", "error" if driverless else "warning", evidence)
    elif inspection.loaded_driver == "in-tree":
        text = "the kernel's own driver is loaded, from the initramfs or since before AMD's was built"
        yield Observation(
            "kernel-too-old", "warning", Evidence(text, f"/sys/module/{DRIVER_MODULE}"), "sudo update-initramfs -u"
        )
