"""Which cards a command sees. Numbers change when cards are added or moved, so they are looked up every time."""

from __future__ import annotations

import os

from rocmenv.environments.store import Record
from rocmenv.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

TOPOLOGY = "/sys/class/kfd/kfd/topology/nodes"
VISIBLE = "ROCR_VISIBLE_DEVICES"
# The runtime stops reading the list at an entry that is no card. An empty value would not survive every tool.
NO_CARDS = "-1"


class VisibleCard:
    """One GPU as the runtime counts them, so each partition of an Instinct card is one."""

    def __init__(self, index: int, properties: dict[str, int]) -> None:
        self.index = index
        version, location = properties.get("gfx_target_version", 0), properties.get("location_id", 0)
        # Old kernels do not tell.
        self.target = f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}" if version else None
        # Cards of one model run the same code at about the same speed.
        self.model = f"{self.target}-{properties.get('device_id', 0):04x}-{properties.get('simd_count', 0)}"
        self.render_node = f"/dev/dri/renderD{properties.get('drm_render_minor', 0)}"
        self.uuid = f"gpu-{properties['unique_id']:016x}" if properties.get("unique_id") else None
        # Partitions are numbered in the bits of the PCI function.
        self.slot = f"{properties.get('domain', 0):04x}:{location >> 8:02x}:{location >> 3 & 31:02x}"


def read_cards(root: str = "") -> list[VisibleCard]:
    """The cards that this process can use, numbered as the runtime numbers them.

    The runtime skips a node that a cgroup denies or that has no render device, and numbers the rest from 0.
    """
    try:
        nodes = sorted(int(node) for node in os.listdir(root + TOPOLOGY) if node.isdecimal())
    except OSError:
        return []
    cards: list[VisibleCard] = []
    for node in nodes:
        try:
            with open(f"{root}{TOPOLOGY}/{node}/properties", "rb") as file:
                lines = [line.split() for line in file]
        except OSError:
            continue
        properties = {line[0].decode(): int(line[1]) for line in lines if len(line) == 2 and line[1].isdigit()}
        card = VisibleCard(len(cards), properties)
        if properties.get("simd_count") and os.path.exists(root + card.render_node):
            cards.append(card)
    return cards


def made_for(record: Record, cards: Sequence[VisibleCard]) -> list[VisibleCard]:
    """Those of `cards` that the environment is made for.

    A card or an environment whose target is unknown is given the benefit of the doubt.
    """
    return [card for card in cards if not record["targets"] or card.target in (None, *record["targets"])]


def listed(value: str, cards: Sequence[VisibleCard]) -> list[VisibleCard]:
    """The cards that a value of ROCR_VISIBLE_DEVICES leaves, in its order, read as the runtime reads it."""
    chosen: list[VisibleCard] = []
    for entry in value.lower().replace(" ", "").split(","):
        if entry.startswith("gpu-"):
            matches = [card for card in cards if card.uuid and card.uuid.startswith(entry)]
        else:
            matches = [card for card in cards if entry.isdecimal() and len(entry) < 9 and card.index == int(entry)]
        if len(matches) != 1 or matches[0] in chosen:
            break
        chosen += matches
    return chosen


def as_value(cards: Sequence[VisibleCard]) -> str:
    """The value of ROCR_VISIBLE_DEVICES that leaves just these cards."""
    return ",".join(str(card.index) for card in cards) or NO_CARDS


def pick(wanted: Sequence[str], cards: Sequence[VisibleCard]) -> list[VisibleCard]:
    """The cards meant by positions in `cards`, targets, PCI addresses and UUIDs, in the order asked for."""
    chosen: list[VisibleCard] = []
    for text in wanted:
        matches = [card for position, card in enumerate(cards) if text.strip().lower() in _names(position, card)]
        if not matches:
            raise InputError("unknown-gpu", f"no card here is {text!r}; {describe(cards)}", "rocmenv detect")
        chosen += [card for card in matches if card not in chosen]
    return chosen


def describe(cards: Sequence[VisibleCard]) -> str:
    each = (f"{position} ({card.target or 'unknown'} at {card.slot}.0)" for position, card in enumerate(cards))
    return f"the choice is {', '.join(each)}" if cards else "none is available"


def _names(position: int, card: VisibleCard) -> tuple[str | None, ...]:
    """Every way in which --gpu can name this card."""
    return str(position), card.target, card.uuid, f"{card.slot}.0", f"{card.slot}.0".removeprefix("0000:")
