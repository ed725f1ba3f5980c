"""Which cards a machine is expected to have, and which of those are gone."""

from collections import Counter

import msgspec

from rocmenv.catalog.model import Catalog
from rocmenv.formats.cards import KnownCard, KnownCards
from rocmenv.machine.model import Gpu, Machine
from rocmenv.planning.request import Context, Request
from rocmenv.planning.rules.cards import PASSTHROUGH_DRIVER, working_cards
from rocmenv.planning.rules.suitability import firmware_files


def owns_its_cards(machine: Machine) -> bool:
    """False for a container and WSL, whose cards are another system's to give and take."""
    return not machine.system.is_guest


def present_now(machine: Machine, catalog: Catalog, *, with_firmware: bool = False) -> KnownCards:
    """The cards that can compute. `with_firmware` counts the firmware that they lack too, as it is being installed."""
    needs = {card.gpu: firmware_files(card) for card in working_cards(Context(machine, catalog, Request()))}
    cards = (
        KnownCard(
            name=gpu.name,
            device_id=gpu.device_id,
            pci_address=gpu.pci_address,
            firmware=tuple(sorted(name for name in needs.get(gpu, ()) if with_firmware or name in machine.firmware)),
        )
        for gpu in _answering(machine)
        if gpu in needs or (gpu.target is None and gpu.kfd_nodes)
    )
    return KnownCards(cards=tuple(cards))


def lost_cards(machine: Machine) -> tuple[KnownCard, ...]:
    """The remembered cards that are gone. One that has only moved, or was swapped for the same model, is not."""
    known = machine.known_cards.cards if machine.known_cards and owns_its_cards(machine) else ()
    present = _answering(machine)
    places = {(gpu.device_id, gpu.pci_address) for gpu in present}
    short = Counter(card.device_id for card in known) - Counter(gpu.device_id for gpu in present)
    lost = []
    for card in known:
        if short[card.device_id] > 0 and (card.device_id, card.pci_address) not in places:
            short[card.device_id] -= 1
            lost.append(card)
    return tuple(lost)


def may_have_lost_cards(machine: Machine, catalog: Catalog) -> bool:
    """Whether it has ROCm and no card, and was installed before cards were remembered.

    Nothing then tells a node that has lost its cards from a machine that only compiles.
    """
    installed = any(each.scope == "machine" and each.rocm and not each.external for each in machine.environments)
    is_unknown = machine.known_cards is None and owns_its_cards(machine)
    return installed and is_unknown and not present_now(machine, catalog).cards


def cards_to_remember(machine: Machine, catalog: Catalog, *, with_firmware: bool = False) -> KnownCards | None:
    """The remembered cards with those that are new, or None if there is nothing to write.

    Nothing is ever forgotten here, and nothing is written while a card is gone: only an administrator accepts that.
    """
    if not owns_its_cards(machine) or machine.cards_damage or lost_cards(machine):
        return None
    if may_have_lost_cards(machine, catalog):
        return None
    now = present_now(machine, catalog, with_firmware=with_firmware)
    cards = [
        msgspec.structs.replace(card, firmware=tuple(sorted({*card.firmware, *firmware_once_there(card, machine)})))
        for card in now.cards
    ]
    # An integrated GPU is no longer used once a discrete card is fitted, and is still there.
    models = {card.device_id for card in cards}
    cards += [card for card in (machine.known_cards or now).cards if card.device_id not in models]
    merged = KnownCards(cards=tuple(cards))
    return None if merged == machine.known_cards else merged


def firmware_once_there(card: Gpu | KnownCard, machine: Machine) -> set[str]:
    """The firmware files that cards of this model are remembered to have had."""
    known = machine.known_cards.cards if machine.known_cards else ()
    return {name for each in known if each.device_id == card.device_id for name in each.firmware}


def _answering(machine: Machine) -> list[Gpu]:
    silent = machine.probed.silent_cards
    return [gpu for gpu in machine.gpus if gpu.driver != PASSTHROUGH_DRIVER and gpu.pci_address not in silent]
