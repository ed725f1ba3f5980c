"""Which cards a request is about."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from rocmenv.catalog.gpus import Chip, Target
from rocmenv.catalog.model import FOR_NEWER_CARD, Catalog
from rocmenv.errors import RefusedError
from rocmenv.machine.model import Gpu, Machine
from rocmenv.planning.plan import Note

if TYPE_CHECKING:
    # `detect` uses these rules, and should not pay for the types of requests and locks.
    from rocmenv.planning.request import Context

PASSTHROUGH_DRIVER = "vfio-pci"


class Card(msgspec.Struct, frozen=True):
    """A target, and the GPU in this machine where there is one."""

    target: Target
    gpu: Gpu | None = None

    @property
    def label(self) -> str:
        return f"{self.gpu.name} ({self.target.name})" if self.gpu else f"{self.target.name} ({self.target.generation})"

    @property
    def chips(self) -> tuple[Chip, ...]:
        """The card's own chip, or all that it might have."""
        own = tuple(chip for chip in self.target.chips if self.gpu and chip.name == self.gpu.chip)
        return own or tuple(chip for chip in self.target.chips if chip.compute)


class CardSelection(msgspec.Struct, frozen=True):
    # What the environments must serve.
    targets: tuple[Target, ...]
    # What the host layer must suit.
    cards: tuple[Card, ...]
    notes: tuple[Note, ...] = ()


def select_cards(context: "Context") -> CardSelection:
    machine, catalog = context.machine, context.catalog
    present = present_cards(machine, catalog)
    if not context.request.targets:
        return _select_present(present, context)
    targets = tuple(catalog.targets[name] for name in dict.fromkeys(context.request.targets))
    for target in targets:
        if reason := _why_unusable(Card(target), context):
            raise RefusedError("no-rocm", reason, target.advice)
    if not any(gpu.driver != PASSTHROUGH_DRIVER for gpu in machine.gpus):
        return CardSelection(targets, tuple(Card(target) for target in targets))
    cards = tuple(card for card in present if card.target in targets)
    notes = tuple(
        Note("compile-only", "info", f"no {target.name} card is in this machine, so it is only a target to compile for")
        for target in targets
        if all(card.target != target for card in cards)
    )
    return CardSelection(targets, cards, notes)


def present_cards(machine: Machine, catalog: Catalog) -> tuple[Card, ...]:
    return tuple(
        Card(catalog.targets[gpu.target], gpu)
        for gpu in machine.gpus
        if gpu.target in catalog.targets and gpu.driver != PASSTHROUGH_DRIVER and not is_withheld(gpu, machine)
    )


def targets_of(cards: Iterable[Card]) -> tuple[Target, ...]:
    """The cards' targets, each once."""
    return tuple({card.target.name: card.target for card in cards}.values())


def device_nodes(render_minors: Iterable[int]) -> tuple[str, ...]:
    """The devices that computing takes on the cards with these render nodes."""
    return ("/dev/kfd", *(f"/dev/dri/renderD{minor}" for minor in render_minors))


def is_withheld(gpu: Gpu, machine: Machine) -> bool:
    """Whether a container was given other cards and not this one. One that was given none may be meant for any."""
    return _lacks_render_node(gpu) and any(each.render_minors and not _lacks_render_node(each) for each in machine.gpus)


def working_cards(context: "Context") -> tuple[Card, ...]:
    """The machine's cards that ROCm can use, without an integrated GPU that sits beside a discrete card."""
    cards = present_cards(context.machine, context.catalog)
    usable = tuple(card for card in cards if not _why_unusable(card, context))
    return tuple(card for card in usable if card.gpu and not card.gpu.integrated) or usable


def why_no_rocm(card: Card, catalog: Catalog) -> str | None:
    target = card.target
    if reason := _why_no_compute(card):
        return reason
    codes = {target.name, target.borrows.target} if target.borrows else {target.name}
    releases = (release for release in catalog.releases.values() if not release.lacks)
    if not any(codes & {*release.targets, *release.fallbacks} for release in releases):
        return f"{card.label} cannot run ROCm: no release has libraries built for it"
    return None


def unknown_gpu_verdict(gpu: Gpu, catalog: Catalog) -> str:
    """The profiles list every chip since GCN, and only the radeon driver takes those before."""
    if gpu.driver == "radeon":
        return "older than any card that ROCm runs on"
    return f"newer than these profiles; {catalog.age}; {FOR_NEWER_CARD}"


def _lacks_render_node(gpu: Gpu) -> bool:
    return any(path.startswith("/dev/dri/") for path in gpu.missing_devices)


def _why_no_compute(card: Card) -> str | None:
    if card.target.kfd_versions and (not card.chips or any(chip.compute for chip in card.chips)):
        return None
    return f"{card.label} cannot run ROCm: the kernel's compute driver does not support it"


def _why_unusable(card: Card, context: "Context") -> str | None:
    """The host layer needs no libraries, so it can be prepared for a card that will run Vulkan or OpenCL."""
    return why_no_rocm(card, context.catalog) if context.request.environments else _why_no_compute(card)


def _select_present(present: tuple[Card, ...], context: "Context") -> CardSelection:
    cards = working_cards(context)
    notes = tuple(
        _left_out(gpu, present, context) for gpu in context.machine.gpus if all(card.gpu != gpu for card in cards)
    )
    if cards:
        return CardSelection(targets_of(cards), cards, notes)
    hint = next((card.target.advice for card in present if card.target.advice), "")
    reasons = "; ".join(note.message for note in notes) or "no AMD GPU was found in this machine"
    raise RefusedError(
        "no-rocm" if present else "no-gpu", reasons, hint or 'name the card yourself: rocmenv install --gpu "RX 6800"'
    )


def _left_out(gpu: Gpu, present: tuple[Card, ...], context: "Context") -> Note:
    if gpu.driver == PASSTHROUGH_DRIVER:
        return Note("gpu-passed-through", "info", f"{gpu.name} is kept for a virtual machine, and is left alone")
    if is_withheld(gpu, context.machine):
        return Note("gpu-withheld", "info", f"the host's {gpu.name} was not given to this container, and is left out")
    card = next((card for card in present if card.gpu == gpu), None)
    if card is None:
        verdict = unknown_gpu_verdict(gpu, context.catalog)
        return Note("gpu-unknown", "warning", f"the GPU at {gpu.pci_address} is {verdict}")
    if reason := why_no_rocm(card, context.catalog):
        return Note("no-rocm", "warning", reason)
    message = f"the integrated {gpu.name} is left out and hidden; add --gpu {gpu.target} to use it"
    return Note("igpu-left-out", "info", message)
