"""The rung at which the runtime lists each card."""

import re
from collections.abc import Sequence

import msgspec

from rocmenv.environments.activate import ALLOCATIONS
from rocmenv.environments.gpus import VISIBLE, VisibleCard
from rocmenv.machine.model import Gpu
from rocmenv.verify.profile import load_profile
from rocmenv.verify.results import Rung, Status, listed
from rocmenv.verify.session import CommandResult, Session
from rocmenv.verify.subject import HIP_FILTERS, Subject

DOCTOR = "rocmenv doctor"


class Agent(msgspec.Struct, frozen=True):
    # Such as ("gfx90a", "sramecc+", "xnack-").
    isa: tuple[str, ...]
    # The PCI bus and device, as in "03:00".
    place: str


class Unit(msgspec.Struct, frozen=True):
    """A card, or a partition of one, and how far the runtime got with it."""

    rung: Rung
    isa: tuple[str, ...] = ()
    # How a probe finds it among HIP's devices.
    slot: str = ""
    nth: int = 0


def parse_agents(lines: Sequence[str]) -> list[Agent]:
    """rocminfo exits 0 after many a failure, so only the agents that it prints count."""
    agents = []
    for block in re.split(r"^Agent \d+$", "\n".join(lines), flags=re.MULTILINE)[1:]:
        name = re.search(r"^Name: +(\S+)", block, re.MULTILINE)
        if name and re.search(r"^Device Type: +GPU", block, re.MULTILINE):
            isa = re.search(rf"amdhsa--({re.escape(name[1])}(?::\S+)?)$", block, re.MULTILINE) or name
            number = int(found[1]) if (found := re.search(r"^BDFID: +(\d{1,10})", block, re.MULTILINE)) else 0
            agents.append(Agent(tuple(isa[1].split(":")), f"{number >> 8 & 255:02x}:{number >> 3 & 31:02x}"))
    return agents


def list_cards(subject: Subject, session: Session, *, reboot: bool, relogin: bool) -> list[Unit]:
    """One for every card in the machine, or one that says why there is none to try."""
    if subject.machine.system.wsl:
        return _through_windows(subject, session)
    units = _ask_runtime(subject, session, reboot=reboot, relogin=relogin) if subject.visible else []
    units += [_hidden(subject, card) for card in subject.cards if card not in subject.visible]
    offered = {card.slot for card in subject.cards}
    units += [_unoffered(subject, gpu, reboot) for gpu in subject.machine.gpus if gpu.pci_address[:-2] not in offered]
    if not units:
        return [Unit(Rung("runtime", "not-run", "there is no AMD card here"))]
    if subject.cards and all(unit.rung.status == "not-run" for unit in units):
        # There are cards, and programs would get none of them.
        return [Unit(msgspec.structs.replace(unit.rung, status="failed")) for unit in units]
    return units


def _ask_runtime(subject: Subject, session: Session, *, reboot: bool, relogin: bool) -> list[Unit]:
    if reboot:
        # The kernel or firmware that is about to be replaced may be one that hangs the card.
        return [Unit(_about(card, "pending", "waits for the reboot")) for card in subject.visible]
    lister = load_profile().lister
    listing = session.run([f"{subject.environment.prefix}/bin/{lister}"])
    agents = parse_agents(listing.lines)
    units: list[Unit] = []
    for card in subject.given:
        agent = next((each for each in agents if card.slot.endswith(each.place)), None)
        if agent:
            agents.remove(agent)
        if card not in subject.visible:
            continue
        if agent and not listing.timed_out:
            rung = _about(card, "passed", f"{lister} lists it as {':'.join(agent.isa)}")
            rung = msgspec.structs.replace(rung, target=card.target or agent.isa[0])
            units.append(Unit(rung, agent.isa, card.slot, sum(unit.slot == card.slot for unit in units)))
        elif closed := subject.closed_devices(card):
            problem = "waits for a new login" if relogin else f"you may not open {' or '.join(closed)}"
            units.append(Unit(_about(card, "pending" if relogin else "failed", problem, "" if relogin else DOCTOR)))
        else:
            units.append(Unit(_about(card, "failed", _why_unlisted(listing), DOCTOR, _said(listing))))
    return units


def _through_windows(subject: Subject, session: Session) -> list[Unit]:
    """WSL has no PCI bus and no KFD, so the runtime's word is all there is."""
    listing = session.run([f"{subject.environment.prefix}/bin/{load_profile().lister}"])
    units = [
        Unit(Rung("runtime", "passed", f"Windows offers a {agent.isa[0]}", target=agent.isa[0]), agent.isa, "", nth)
        for nth, agent in enumerate(parse_agents(listing.lines))
    ]
    return units or [Unit(Rung("runtime", "failed", _why_unlisted(listing), DOCTOR, evidence=_said(listing)))]


def _why_unlisted(listing: CommandResult) -> str:
    lister, said = load_profile().lister, _said(listing)
    if listing.status:
        return f"{lister} {listing.trouble(said)}"
    return f"{lister} does not list it" + "".join(f": {line}" for line in said[-1:])


def _said(listing: CommandResult) -> tuple[str, ...]:
    """What it printed, short of its tables."""
    if "HSA System Attributes" in listing.lines:
        return tuple(listing.complaints[-10:])
    return tuple((listing.lines + listing.complaints)[-10:])


def _hidden(subject: Subject, card: VisibleCard) -> Unit:
    if not subject.is_for(card):
        return Unit(_about(card, "not-run", _not_for(subject), f"rocmenv install --gpu {card.target}"))
    names = [name for name in (HIP_FILTERS if card in subject.given else (VISIBLE,)) if name in subject.variables]
    return Unit(_about(card, "not-run", f"hidden by {listed(names)}", f"unset {' '.join(names)}"))


def _unoffered(subject: Subject, gpu: Gpu, reboot: bool) -> Unit:
    """A card on the bus that the kernel's compute driver does not give to this process."""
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
    return Unit(Rung("runtime", status, message, DOCTOR if status == "failed" else "", gpu.target, gpu.pci_address))


def _not_for(subject: Subject) -> str:
    return f"hidden, because {subject.environment.name} is made for {listed(subject.environment.targets)}"


def _about(card: VisibleCard, status: Status, message: str, hint: str = "", evidence: tuple[str, ...] = ()) -> Rung:
    return Rung("runtime", status, message, hint, card.target, f"{card.slot}.0", evidence)
