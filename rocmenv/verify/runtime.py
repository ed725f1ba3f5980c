"""The rung at which the runtime lists each card."""

import re
from collections.abc import Sequence

import msgspec

from rocmenv.environments.activate import ALLOCATIONS
from rocmenv.environments.gpus import VISIBLE, VisibleCard
from rocmenv.machine.model import Gpu
from rocmenv.verify.profile import load_profile
from rocmenv.verify.results import DOCTOR, Rung, Status, listed
from rocmenv.verify.session import CommandResult, Session
from rocmenv.verify.subject import HIP_FILTERS, Subject


class Agent(msgspec.Struct, frozen=True):
    # Such as ("gfx90a", "sramecc+", "xnack-").
    isa: tuple[str, ...]
    # The PCI bus and device, as in "03:00".
    place: str


class CardResult(msgspec.Struct, frozen=True):
    """A card, or a partition of one, and how far the runtime got with it."""

    rung: Rung
    isa: tuple[str, ...] = ()
    # How a probe finds it among HIP's devices.
    slot: str = ""
    nth: int = 0


def parse_agents(lines: Sequence[str]) -> list[Agent]:
    """The GPUs in rocminfo's output. It exits 0 after many a failure, so only the agents that it prints count."""
    agents = []
    for block in re.split(r"^Agent \d+$", "\n".join(lines), flags=re.MULTILINE)[1:]:
        name = re.search(r"^Name: +(\S+)", block, re.MULTILINE)
        if name and re.search(r"^Device Type: +GPU", block, re.MULTILINE):
            isa = re.search(rf"amdhsa--({re.escape(name[1])}(?::\S+)?)$", block, re.MULTILINE) or name
            number = int(found[1]) if (found := re.search(r"^BDFID: +(\d{1,10})", block, re.MULTILINE)) else 0
            agents.append(Agent(tuple(isa[1].split(":")), f"{number >> 8 & 255:02x}:{number >> 3 & 31:02x}"))
    return agents


def list_cards(subject: Subject, session: Session, *, reboot: bool, relogin: bool) -> list[CardResult]:
    """The `runtime` rung's result for every card in the machine, or one that says why there is none to try."""
    if subject.machine.system.wsl:
        return _list_under_wsl(subject, session)
    units = _ask_runtime(subject, session, reboot=reboot, relogin=relogin) if subject.visible else []
    units += [_hidden(subject, card) for card in subject.cards if card not in subject.visible]
    offered = {card.slot for card in subject.cards}
    units += [_unoffered(subject, gpu, reboot) for gpu in subject.machine.gpus if gpu.pci_address[:-2] not in offered]
    if not units:
        return [CardResult(Rung("runtime", "not-run", "there is no AMD card here"))]
    if subject.cards and all(unit.rung.status == "not-run" for unit in units):
        # There are cards, and programs would get none of them.
        return [CardResult(msgspec.structs.replace(unit.rung, status="failed")) for unit in units]
    return units


def _ask_runtime(subject: Subject, session: Session, *, reboot: bool, relogin: bool) -> list[CardResult]:
    if reboot:
        # The kernel or firmware that is about to be replaced may be one that hangs the card.
        return [CardResult(_about(card, "pending", "waits for the reboot")) for card in subject.visible]
    lister = load_profile().lister
    listing = session.run([f"{subject.environment.prefix}/bin/{lister}"])
    agents = parse_agents(listing.lines)
    units: list[CardResult] = []
    for card in subject.given:
        agent = next((each for each in agents if card.slot.endswith(each.place)), None)
        if agent:
            agents.remove(agent)
        if card not in subject.visible:
            continue
        if agent and not listing.timed_out:
            rung = _about(card, "passed", f"{lister} lists it as {':'.join(agent.isa)}")
            rung = msgspec.structs.replace(rung, target=card.target or agent.isa[0])
            units.append(CardResult(rung, agent.isa, card.slot, sum(unit.slot == card.slot for unit in units)))
        elif closed := subject.closed_devices(card):
            problem = "waits for a new login" if relogin else f"you may not open {' or '.join(closed)}"
            units.append(
                CardResult(_about(card, "pending" if relogin else "failed", problem, "" if relogin else DOCTOR))
            )
        else:
            units.append(CardResult(_about(card, "failed", _why_unlisted(listing), DOCTOR, _last_lines(listing))))
    return units


def _list_under_wsl(subject: Subject, session: Session) -> list[CardResult]:
    """The cards under WSL, which has no PCI bus and no KFD, so that only the runtime can tell of them."""
    listing = session.run([f"{subject.environment.prefix}/bin/{load_profile().lister}"])
    units = [
        CardResult(
            Rung("runtime", "passed", f"Windows offers a {agent.isa[0]}", target=agent.isa[0]), agent.isa, "", nth
        )
        for nth, agent in enumerate(parse_agents(listing.lines))
    ]
    return units or [
        CardResult(Rung("runtime", "failed", _why_unlisted(listing), DOCTOR, evidence=_last_lines(listing)))
    ]


def _why_unlisted(listing: CommandResult) -> str:
    lister, said = load_profile().lister, _last_lines(listing)
    if listing.status:
        return f"{lister} {listing.describe_failure(said)}"
    return f"{lister} does not list it" + "".join(f": {line}" for line in said[-1:])


def _last_lines(listing: CommandResult) -> tuple[str, ...]:
    """The last lines that rocminfo printed, without its tables."""
    if "HSA System Attributes" in listing.lines:
        return tuple(listing.error_lines[-10:])
    return tuple((listing.lines + listing.error_lines)[-10:])


def _hidden(subject: Subject, card: VisibleCard) -> CardResult:
    """The result for a card that the environment, or a variable of the user's, hides."""
    if not subject.is_for(card):
        return CardResult(_about(card, "not-run", _not_for(subject), f"rocmenv install --gpu {card.target}"))
    names = [name for name in (HIP_FILTERS if card in subject.given else (VISIBLE,)) if name in subject.variables]
    return CardResult(_about(card, "not-run", f"hidden by {listed(names)}", f"unset {' '.join(names)}"))


def _unoffered(subject: Subject, gpu: Gpu, reboot: bool) -> CardResult:
    """The result for a card on the bus that the kernel's compute driver does not give to this process."""
    targets = subject.environment.targets
    status: Status = "not-run"
    if gpu.driver == "vfio-pci":
        message = "it is set aside for a virtual machine"
    elif gpu.target not in targets and (targets or not gpu.target):
        message = _not_for(subject) if targets else "the profiles do not know it"
    elif subject.cards and (subject.machine.system.in_container or set(ALLOCATIONS) & set(subject.variables)):
        message = "it is not given to this container or job"
    elif reboot:
        status, message = "pending", "waits for the reboot"
    else:
        status, message = "failed", "the kernel's compute driver does not offer it"
    return CardResult(
        Rung("runtime", status, message, DOCTOR if status == "failed" else "", gpu.target, gpu.pci_address)
    )


def _not_for(subject: Subject) -> str:
    return f"hidden, because {subject.environment.name} is made for {listed(subject.environment.targets)}"


def _about(card: VisibleCard, status: Status, message: str, hint: str = "", evidence: tuple[str, ...] = ()) -> Rung:
    return Rung("runtime", status, message, hint, card.target, f"{card.slot}.0", evidence)
