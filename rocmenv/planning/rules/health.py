"""Whether a machine is fit for GPU jobs. `health`, `fleet status`, the check after a reboot and the doctor ask here."""

import shlex
from collections.abc import Iterator
from typing import Literal

import msgspec

from rocmenv.catalog.model import Catalog
from rocmenv.environments.venvs import rebuild_command
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Gpu, Kernel, Machine, MissingLibraries
from rocmenv.machine.modules import DRIVER_MODULE
from rocmenv.planning.request import Context, Request
from rocmenv.planning.rules.cards import Card, device_nodes, working_cards
from rocmenv.planning.rules.known_cards import firmware_once_there, lost_cards, may_have_lost_cards, owns_its_cards
from rocmenv.planning.rules.suitability import (
    FIRMWARE_MISSING,
    firmware_files,
    firmware_notes,
    installed_firmware,
    kernel_notes,
)

Check = Literal["cards", "driver", "firmware", "kernel", "next_kernel", "libraries"]

ACCEPT = "rocmenv health --accept"
DOCTOR = "rocmenv doctor"
CARD_LOST, CARDS_UNKNOWN, LIBRARY_MISSING = "card-lost", "cards-unknown", "library-missing"
# What a reboot that is due may yet cure.
UNTIL_REBOOT: tuple[Check, ...] = ("driver", "kernel")


class Problem(msgspec.Struct, frozen=True):
    """A reason why the machine should get no GPU job."""

    check: Check
    id: str
    message: str
    remedy: str = DOCTOR


def health_problems(machine: Machine, catalog: Catalog) -> tuple[Problem, ...]:
    """All that is wrong, the gravest first. It does not depend on who asks: access to the devices is left out."""
    problems = [*card_problems(machine, catalog), *library_problems(machine), *_environment_problems(machine)]
    for card in working_cards(Context(machine, catalog, Request())):
        assert card.gpu
        if owns_its_cards(machine):
            problems += _firmware_problems(card, machine, catalog)
            problems += _kernel_problems(card, machine)
        problems += _driver_problems(card.gpu, machine)
    return tuple(dict.fromkeys(problems))


def card_problems(machine: Machine, catalog: Catalog) -> Iterator[Problem]:
    if machine.cards_damage:
        yield Problem("cards", CARD_LOST, f"the cards cannot be counted: {machine.cards_damage}", ACCEPT)
    elif may_have_lost_cards(machine, catalog):
        yield Problem("cards", CARDS_UNKNOWN, "ROCm is installed, and no card is here or remembered", ACCEPT)
    lost = lost_cards(machine)
    for card in lost:
        yield Problem("cards", CARD_LOST, f"{card.name} at {card.pci_address} is gone", ACCEPT)
    for address in machine.probed.silent_cards:
        if all(card.pci_address != address for card in lost):
            yield Problem("cards", CARD_LOST, f"the card at {address} no longer answers on the bus", "sudo reboot")


def library_problems(machine: Machine) -> Iterator[Problem]:
    """What dpkg installed for an environment, and is no longer on the disk."""
    for environment in machine.environments:
        for lost in machine.probed.missing_libraries:
            if lost.environment == environment.name and not environment.external:
                more = " and more" if lost.paths[1:] else ""
                what = f"{lost.paths[0]}{more}, of {lost.package}" if lost.paths else f"the package {lost.package}"
                message = f"{environment.name} lacks {what}"
                yield Problem("libraries", LIBRARY_MISSING, message, _bring_back(lost, environment))


def lost_firmware(card: Card, machine: Machine) -> list[str]:
    """The files that a card needs and once had. It computes until the driver next loads, so only the memory tells."""
    had = firmware_once_there(card.gpu, machine) if card.gpu else set()
    return [name for name in firmware_files(card) if name in had and name not in machine.firmware]


def _bring_back(lost: MissingLibraries, environment: Environment) -> str:
    if tree := environment.details.get("tree"):
        return f"sudo rm -r {shlex.quote(tree)} && sudo {_rebuild(environment)}"
    return f"sudo apt-get install --reinstall {shlex.quote(lost.package)}"


def _rebuild(environment: Environment) -> str:
    return rebuild_command({"name": environment.name, "targets": environment.targets})


def _environment_problems(machine: Machine) -> Iterator[Problem]:
    probed = machine.probed
    for damage in machine.damage:
        if damage.part in ("directory", "record"):
            yield Problem("libraries", "store-damaged", damage.message)
    for each in machine.own_environments:
        fault = probed.venv_faults.get(f"{each.scope}/{each.name}")
        if each.details.get("image") in probed.missing_images:
            fault = "has lost its image"
        elif not fault and each.prefix in probed.missing_prefixes:
            fault = f"lacks {each.prefix}"
        if fault:
            yield Problem("libraries", "environment-broken", f"{each.name} {fault}", _rebuild(each))


def _firmware_problems(card: Card, machine: Machine, catalog: Catalog) -> Iterator[Problem]:
    # A card that runs may do without a file, by one of an older name. None does without them all.
    is_needed = bool(lost_firmware(card, machine)) or machine.firmware.keys().isdisjoint(firmware_files(card))
    for note in firmware_notes(card, installed_firmware(machine, catalog)):
        if note.severity == "error" or (note.id == FIRMWARE_MISSING and is_needed):
            yield Problem("firmware", note.id, note.message)


def _kernel_problems(card: Card, machine: Machine) -> Iterator[Problem]:
    running, coming = machine.boot.running, machine.boot.next
    now = _rejections(card, running, machine)
    yield from (Problem("kernel", name, message) for name, message in now)
    for name, message in _rejections(card, coming, machine):
        yield Problem("next_kernel", name, f"at the next boot, {message}")


def _rejections(card: Card, kernel: Kernel | None, machine: Machine) -> list[tuple[str, str]]:
    """Why a kernel will not do. With AMD's driver built for it, its own need not suit the card."""
    built = {name for each in machine.boot.dkms_modules if each.name == DRIVER_MODULE for name in each.built_for}
    notes = kernel_notes(card.target, kernel, machine) if kernel and kernel.release not in built else ()
    return [(note.id, note.message) for note in notes if note.severity == "error"]


def _driver_problems(gpu: Gpu, machine: Machine) -> Iterator[Problem]:
    probed, place = machine.probed, f"{gpu.name} at {gpu.pci_address}"
    if not gpu.kfd_nodes and not (probed.hidden_nodes and gpu.driver == DRIVER_MODULE):
        yield Problem("driver", "driver-not-ready", f"{place}: the kernel's compute driver has not taken this card")
    elif gpu.missing_devices or (gpu.kfd_nodes and probed.devices and owns_its_cards(machine)):
        nodes = device_nodes(gpu.render_minors)
        if missing := gpu.missing_devices or [path for path in nodes if path not in probed.devices]:
            yield Problem("driver", "device-missing", f"{place} lacks {' and '.join(missing)}")
