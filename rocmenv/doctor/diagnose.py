"""Turns what the checks observe and what a log says into findings, the likeliest first."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from rocmenv.catalog.diagnosis import Cause, Knowledge, Need, Trait
from rocmenv.catalog.model import Catalog
from rocmenv.doctor.alternatives import with_alternatives
from rocmenv.doctor.checks import (
    access,
    compilers,
    driver,
    hardware,
    health,
    libraries,
    opencl,
    packages,
    programs,
    python,
    releases,
    stores,
    targets,
    variables,
)
from rocmenv.doctor.failures import is_aftermath, is_grave
from rocmenv.doctor.findings import SEVERITIES, Diagnosis, Evidence, Finding, Observation, log_evidence
from rocmenv.doctor.log import UNKNOWN_FAILURE, LogMatch
from rocmenv.doctor.pip import for_environment
from rocmenv.doctor.readings import Reading, counting, read_messages
from rocmenv.doctor.remedies import for_cards, is_futile
from rocmenv.doctor.traits import traits_of
from rocmenv.machine.inspection.model import InspectedMachine
from rocmenv.machine.pci import DEVICES
from rocmenv.planning.plan import Severity

NEEDS: tuple[Need, ...] = ("root", "login", "reboot")
UNEXPLAINED, UNCONFIRMED = "unexplained", "unconfirmed"
READ_KERNEL_LOG = "sudo dmesg | rocmenv doctor --log -"
# How much a cause of a logged message gains from what the machine shows of it.
CONFIRMATION: dict[Severity, float] = {"error": 4, "warning": 3, "info": 0.5}
FITTING_TRAIT = 0.15
# A failure's report runs over several lines, so those this close to a known message belong to it.
SAME_REPORT = 12
# Any of these explains a card that the compute driver has not taken.
DRIVER_STOPPERS = {
    *("driver-load-blocked", "secure-boot", "kernel-too-old", "firmware-missing", "firmware-bad", "platform-config"),
    *("pcie-atomics", "container-device-access", "kernel-lacks-driver", "video-bios-missing"),
}

Signs = dict[str, list[Observation]]


def diagnose(
    machine: InspectedMachine, catalog: Catalog, knowledge: Knowledge, log: Sequence[LogMatch] | None = None
) -> tuple[Finding, ...]:
    """Returns the findings, likeliest first. With a `log`, its causes lead, and mere remarks are left out."""
    messages = counting(log or (), knowledge)
    suspected = {cause for each in messages for cause in knowledge.messages[each.message].causes}
    diagnosis = Diagnosis(machine, catalog, knowledge, log=messages, suspected=suspected)
    readings = list(read_messages(diagnosis, knowledge))
    decided = {reading.causes[0] for reading in readings if reading.is_decisive}
    signs = _by_cause([*filter(None, (reading.sign for reading in readings)), *examine(diagnosis, decided)])
    traits = traits_of(diagnosis)
    scores = _weigh(readings, signs, traits, diagnosis, knowledge)
    signs |= _by_cause(_not_understood(log or (), readings, {cause: signs[cause] for cause in scores}))
    findings = [_finding(knowledge.causes[cause], observations, diagnosis) for cause, observations in signs.items()]
    order = list(knowledge.causes)

    def rank(finding: Finding) -> tuple[float, ...]:
        is_logged, severity = finding.id in scores, SEVERITIES.index(finding.severity)
        # An error that the machine shows comes before a guess at the log, and that before other warnings.
        group = 4 if severity == 2 else 3 if finding.id in (UNEXPLAINED, UNCONFIRMED) else severity
        return group, not is_logged, not finding.confirmed, -scores.get(finding.id, 0), order.index(finding.id)

    wanted = (each for each in findings if log is None or each.id in (*scores, UNEXPLAINED) or each.severity != "info")
    return tuple(with_alternatives(each, diagnosis, knowledge, traits) for each in sorted(wanted, key=rank))


def examine(diagnosis: Diagnosis, decided: Collection[str] = ()) -> list[Observation]:
    """Runs every check on the machine. `decided` are the causes that a log has settled."""
    areas = (
        driver,
        health,
        hardware,
        access,
        packages,
        targets,
        variables,
        libraries,
        python,
        programs,
        releases,
        opencl,
        compilers,
        stores,
    )
    observations = list(dict.fromkeys(observation for area in areas for observation in area.observe(diagnosis)))
    if DRIVER_STOPPERS.isdisjoint([*decided, *(each.id for each in observations if each.severity == "error")]):
        observations += _idle_cards(diagnosis)
    return observations


def looked_at(machine: InspectedMachine) -> list[str]:
    """What a diagnosis of this machine rests on, in words."""

    def count(things: Collection[object], name: str) -> str:
        return f"{len(things) or 'no'} {name}{'' if len(things) == 1 else 's'}"

    inspection = machine.inspection
    return [
        count(machine.gpus, "AMD GPU"),
        "the kernel" if machine.system.is_guest else "the kernel, its driver and the firmware",
        *(["access to the devices"] if machine.probed.devices else []),
        "apt's sources and packages",
        count(inspection.trees, "ROCm installation"),
        count(inspection.pythons or inspection.torches, "Python environment"),
        *(each.path for each in inspection.programs),
        *(each.unit for each in inspection.services),
        *(["OpenCL's drivers"] if inspection.opencl is not None else []),
        "ROCm's variables",
    ]


def _idle_cards(diagnosis: Diagnosis) -> Iterator[Observation]:
    """Reports cards with no compute node, for when no check found a reason.

    In a container one working card is enough, since it is often given only some of its host's.
    """
    gpus = [card.gpu for card in diagnosis.cards if card.gpu]
    for gpu in (gpu for gpu in gpus if not gpu.kfd_nodes):
        evidence = Evidence(
            f"{gpu.name} has driver {gpu.driver or 'none'}, and no compute node", f"{DEVICES}/{gpu.pci_address}"
        )
        if not diagnosis.machine.system.in_container or gpu.driver is None:
            cure = "rocmenv install --host-only" if gpu.driver else "sudo modprobe amdgpu"
            for remedy in (cure, READ_KERNEL_LOG) if diagnosis.is_host else (None,):
                yield Observation("driver-not-loaded", "error", evidence, remedy)
        elif not any(each.kfd_nodes for each in gpus):
            yield Observation("container-device-access", "error", evidence)


def _weigh(
    readings: list[Reading], signs: Signs, traits: dict[Trait, bool | None], diagnosis: Diagnosis, knowledge: Knowledge
) -> dict[str, float]:
    """Adds the log's messages to the signs of their causes, and returns how likely each of those is."""
    origins = {each.origin for each in diagnosis.log}
    facts = {cause: [each for each in observations if not each.is_guess] for cause, observations in signs.items()}
    shown = {cause: _worst(observations) for cause, observations in facts.items() if observations}
    # Some checks read the log themselves.
    scores: dict[str, float] = defaultdict(float)
    scores |= {cause: 1.0 for cause in signs if any(each.evidence.file in origins for each in signs[cause])}
    settled = {cause for cause, severity in shown.items() if severity != "info"}
    settled |= {reading.causes[0] for reading in readings if reading.is_decisive}
    explained = {each.evidence for cause in settled for each in facts.get(cause, ())}
    aimed = {cause for cause in signs if any(each.is_guess and each.remedy for each in signs[cause])}

    def fits(cause: str) -> bool | None:
        trait = knowledge.causes[cause].only_with
        return traits.get(trait) if trait else None

    for reading in readings:
        causes = [cause for cause in reading.causes if cause in settled or fits(cause) is not False]
        # Its other causes matter little once one is settled.
        doubt: Severity = "info" if settled.intersection(causes) or reading.evidence in explained else "warning"
        for index, cause in enumerate(causes):
            scores[cause] += (2 if reading.is_decisive else 1 - index / 20) / len(causes)
            severity: Severity = "error" if cause in settled else doubt
            remedy = reading.remedy if cause == reading.causes[0] else None
            signs[cause].append(Observation(cause, severity, reading.evidence, remedy, is_guess=cause not in settled))
    for cause in scores:
        trait = knowledge.causes[cause].likelier_with
        is_likelier = fits(cause) or cause in aimed or (trait and traits.get(trait))
        scores[cause] += CONFIRMATION[shown[cause]] if cause in shown else FITTING_TRAIT if is_likelier else 0
    return dict(scores)


def _not_understood(log: Sequence[LogMatch], readings: list[Reading], signs: Signs) -> Iterator[Observation]:
    """Reports the failures in the log that have no confirmed cause. `signs` are those of the log's causes."""
    observations = [each for cause in signs for each in signs[cause]]
    confirmed = {each.evidence for each in observations if each.severity == "error"}
    doubtful = {reading.evidence for reading in readings if reading.is_doubtful}
    # One line may hold a doubtful message and a sure one.
    doubtful -= {reading.evidence for reading in readings if not reading.is_doubtful}
    logged = {log_evidence(each) for each in log}
    guessed = ({each.evidence for each in observations if each.is_guess} & logged) - confirmed - doubtful
    for evidence in () if confirmed else sorted(guessed, key=str):
        yield Observation(UNCONFIRMED, "error", evidence)
    cited = confirmed | guessed
    # The machine has ruled out every cause of these.
    lines = [each.evidence for each in readings if each.evidence not in cited | doubtful]
    for evidence in dict.fromkeys(lines + [log_evidence(each) for each in log if each.message == UNKNOWN_FAILURE]):
        gaps = [abs((each.line or 0) - (evidence.line or 0)) for each in cited if each.file == evidence.file]
        if not cited:
            yield Observation(UNEXPLAINED, "error", evidence)
        elif is_aftermath(evidence.text) or 0 in gaps:
            continue
        elif not gaps or min(gaps) > SAME_REPORT:
            yield Observation(UNEXPLAINED, "warning", evidence)
        elif is_grave(evidence.text):
            yield Observation(UNEXPLAINED, "info", evidence)


def _by_cause(observations: Iterable[Observation]) -> Signs:
    grouped: Signs = defaultdict(list)
    for observation in observations:
        grouped[observation.id].append(observation)
    return grouped


def _worst(observations: Iterable[Observation]) -> Severity:
    return min((each.severity for each in observations), key=SEVERITIES.index)


def _finding(cause: Cause, observations: list[Observation], diagnosis: Diagnosis) -> Finding:
    severity = _worst(observations)
    pressing = [each for each in observations if each.severity != "info"] or observations
    # A message's own remedy knows nothing of this machine, so it yields to one that a check has aimed.
    general = {log_evidence(each) for each in diagnosis.log}
    aimed = [each for each in pressing if each.evidence not in general]
    groups = ([each for each in some if each.remedy] for some in (aimed, pressing, observations))
    exact = next((group for group in groups if group), [])
    needs = {need for each in exact or pressing for need in (cause.needs if each.needs is None else each.needs)}
    fixable = any(each.fixable for each in observations)
    commands = list(dict.fromkeys(each.remedy or "" for each in exact)) or [cause.remedy]
    commands = [for_environment(for_cards(command, diagnosis), diagnosis) for command in commands]
    commands = [command for command in commands if not is_futile(command, diagnosis, fixable=fixable)]
    is_guess = any(each.is_guess for each in observations) and all(
        each.is_guess or each.severity == "info" for each in observations
    )
    return Finding(
        id=cause.name,
        severity=severity,
        title=cause.title,
        evidence=tuple(dict.fromkeys(each.evidence for each in observations)),
        advice=cause.advice,
        remedy="\n".join(commands) or cause.otherwise,
        needs=tuple(need for need in NEEDS if need in needs and commands),
        fixable=fixable,
        confirmed=not is_guess,
    )
