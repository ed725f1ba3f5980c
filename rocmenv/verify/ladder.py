"""Verifies one environment by a ladder of checks, its rungs. Each is tried whenever what it depends on works."""

from collections.abc import Callable, Mapping, Sequence

from rocmenv.catalog.model import Catalog
from rocmenv.errors import RocmenvError
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Machine
from rocmenv.verify.coverage import Need
from rocmenv.verify.libraries import check_code, resolve_libraries
from rocmenv.verify.probes import ProbeRunner
from rocmenv.verify.profile import Probe, load_profile
from rocmenv.verify.results import Rung, Status
from rocmenv.verify.runtime import CardResult, list_cards
from rocmenv.verify.session import Session, enter
from rocmenv.verify.subject import Subject

# For each program. Old rocBLAS reads the index of every card's kernels, which takes minutes on a very busy machine.
DEFAULT_SECONDS = 300


def climb(
    environment: Environment,
    machine: Machine,
    catalog: Catalog,
    environ: Mapping[str, str],
    *,
    seconds: int = DEFAULT_SECONDS,
    reboot: bool = False,
    relogin: bool = False,
    warn: Callable[[str], None] = lambda message: None,
) -> tuple[Rung, ...]:
    """Runs the checks and returns every rung in order, or none for an environment without ROCm.

    With `reboot` or `relogin`, what waits for that is pending.
    """
    if environment.bare:
        return ()
    try:
        subject = Subject(environment, machine, catalog, environ)
        with enter(subject.record, environ, seconds, warn) as session:
            return _climb(subject, session, reboot=reboot, relogin=relogin)
    except RocmenvError as error:
        first, *others = names = ["libraries", "code", "compiler", "runtime", *load_profile().probes]
        if relogin and error.code == "engine-unusable":
            return tuple(Rung(name, "pending", "waits for a new login") for name in names)
        untried = (Rung(name, "not-run", "nothing runs in the environment") for name in others)
        return Rung(first, "failed", error.message, error.hint), *untried


def _climb(subject: Subject, session: Session, *, reboot: bool, relogin: bool) -> tuple[Rung, ...]:
    libraries = resolve_libraries(subject, session)
    # The runtime is asked out of turn, because it knows best which target and modes it takes each card for.
    units = list_cards(subject, session, reboot=reboot, relogin=relogin)
    listed = [(unit, subject.need(unit.rung.target or unit.isa[0], unit.isa) if unit.isa else None) for unit in units]
    met = dict.fromkeys(need for _, need in listed if need)
    unmet = [target for target in subject.card_targets() if target not in {need.card for need in met}]
    needs = [*met, *map(subject.need, unmet)]

    rungs = [libraries.rung, *check_code(subject, session, libraries.loaded, needs)]
    runner = ProbeRunner(subject, session, needs)
    compiled = _try_compiler(subject, runner, needs)
    rungs += [*compiled, *(unit.rung for unit in units)]
    for name, probe in load_profile().probes.items():
        for unit, need in listed:
            reason = _obstacle(subject, probe, libraries.linkable, unit, compiled)
            if reason or need is None:
                status: Status = "pending" if unit.rung.status == "pending" and not reason else "not-run"
                reason = reason or ("the runtime does not list it" if unit.rung.status == "failed" else "")
                rungs.append(
                    Rung(name, status, reason or unit.rung.message, "", unit.rung.target, unit.rung.pci_address)
                )
            else:
                rungs.append(runner.run(name, probe, unit, need))
    return tuple(rungs)


def _try_compiler(subject: Subject, runner: ProbeRunner, needs: Sequence[Need]) -> list[Rung]:
    if not subject.includes("hip"):
        return [Rung("compiler", "not-run", _no_compiler(subject))]
    return [runner.try_compiler(need) for need in needs] or [
        Rung("compiler", "not-run", "there is no card to build for")
    ]


def _obstacle(subject: Subject, probe: Probe, linkable: frozenset[str], unit: CardResult, compiled: list[Rung]) -> str:
    """Why a probe cannot be built for this card, or ""."""
    if not subject.includes("hip"):
        return _no_compiler(subject)
    if probe.library and probe.library not in linkable:
        return f"{subject.environment.name} has no {probe.library} to build with"
    if any(rung.status == "failed" and rung.target == unit.rung.target for rung in compiled):
        return "the compiler does not build for it"
    return ""


def _no_compiler(subject: Subject) -> str:
    return f"the {subject.environment.usecase} set has no compiler"
