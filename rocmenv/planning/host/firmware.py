"""Chooses the least change of firmware that suits the cards, by file and microcode version."""

from debian.debian_support import version_compare

from rocmenv.catalog.systems import FirmwareOffer
from rocmenv.errors import RefusedError
from rocmenv.planning.apt.archive import archive_files, local_suite_name
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.request import Context
from rocmenv.planning.rules.cards import Card
from rocmenv.planning.rules.restrictions import derivative_of, why_hands_off, why_no_offers
from rocmenv.planning.rules.suitability import (
    FIRMWARE_MISSING,
    FirmwareSet,
    OfferedFirmware,
    atomics_notes,
    firmware_notes,
    installed_firmware,
    rejects,
)
from rocmenv.planning.steps import InstallPackages, PackageSet

OWNER = "host:firmware"


def plan_firmware(cards: tuple[Card, ...], context: Context) -> Contribution:
    machine = context.machine
    # The host loads the firmware, and its files cannot be seen from here.
    if machine.system.is_guest:
        return Contribution()
    _require_atomics(cards, context)
    installed = installed_firmware(machine, context.catalog)
    notes = _judge(cards, installed)
    if not _falls_short(notes):
        return Contribution(notes=notes)
    derivative = derivative_of(context)
    if reason := (derivative and derivative.own_firmware) or why_hands_off(context) or why_no_offers(context):
        return Contribution(notes=(*notes, Note("firmware-kept", "warning", f"the firmware stays as it is: {reason}")))

    why = next(note.message for note in notes if _falls_short((note,)))
    _require_no_override(cards, why, context)
    suiting = [offer for offer in context.system.firmware if not _falls_short(_judge(cards, OfferedFirmware(offer)))]
    for offer in suiting:
        if _is_newer(offer, context):
            return _install(offer, why, cards, context) + Contribution(notes=_judge(cards, OfferedFirmware(offer)))
    if not rejects(notes):
        return Contribution(notes=notes)
    if suiting and all(note.id == FIRMWARE_MISSING for note in notes if note.severity == "error"):
        message = f"{suiting[0].package} should hold it: sudo apt-get install --reinstall {suiting[0].package}"
        return Contribution(notes=(*notes, Note("firmware-kept", "warning", message)))
    message = f"{why}. No firmware on offer for {machine.system.name} is better"
    raise RefusedError("no-suitable-firmware", message, "upgrade the system, or add --no-host to go on without it")


def _judge(cards: tuple[Card, ...], firmware: FirmwareSet) -> tuple[Note, ...]:
    return tuple(note for card in cards for note in firmware_notes(card, firmware))


def _falls_short(notes: tuple[Note, ...]) -> bool:
    return rejects(notes) or any(note.id == FIRMWARE_MISSING for note in notes)


def _is_newer(offer: FirmwareOffer, context: Context) -> bool:
    apt = context.machine.apt
    if not apt.installed(offer.package):
        return True
    package = apt.packages[offer.package]
    return not package.held and version_compare(offer.version, package.version) > 0


def _require_no_override(cards: tuple[Card, ...], why: str, context: Context) -> None:
    """Refuses if a rejected copy in updates/ hides the package's file, since no package would help then."""
    for card in cards if context.request.driver != "in-tree" else ():
        rejected = {
            version for fault in card.target.faults if fault.effect == "reject" for version in fault.mes_versions
        }
        for chip in card.chips:
            file = context.machine.firmware.get(chip.firmware.mes_file or "")
            if file and file.overriding and file.microcode in rejected:
                hint = "if it came with amdgpu-dkms, add --driver in-tree; otherwise move the file away"
                raise RefusedError("firmware-bad", f"{why} It is {file.path}, which hides the distribution's", hint)


def _install(offer: FirmwareOffer, why: str, cards: tuple[Card, ...], context: Context) -> Contribution:
    names, suite = (offer.package,), local_suite_name(offer.suite, context)
    step = InstallPackages(
        summary=f"Install {offer.package} from {suite or context.system.name}",
        reason=why,
        size=offer.size,
        owner=OWNER,
        package_set=PackageSet(
            packages=(f"{offer.package}/{suite}",) if suite else names,
            files=archive_files(context, suite=suite, component=offer.component, wanted=names),
            upgrade=names,
        ),
        keep_replaced=True,
    )
    # Fitting a card takes a reboot anyway.
    return Contribution(steps=(step,), reboot=any(card.gpu for card in cards))


def _require_atomics(cards: tuple[Card, ...], context: Context) -> None:
    """Refuses a slot that even the newest firmware on offer cannot make up for."""
    offers = context.system.firmware[-1:] if context.request.host else ()
    for note in (note for offer in offers for card in cards for note in atomics_notes(card, OfferedFirmware(offer))):
        hint = "use a slot that is wired to the CPU; in a virtual machine, pass the card through as a PCIe device"
        raise RefusedError(note.id, note.message, f"{hint}. --no-host installs ROCm all the same")
