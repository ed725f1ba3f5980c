"""Turns what the checks observe and what a log says into findings, the likeliest first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rocmenv.catalog.diagnosis import Cause, Knowledge, Need, Trait
from rocmenv.catalog.model import Catalog
from rocmenv.doctor.checks import access, compilers, driver, hardware, libraries, packages, stores, targets, variables
from rocmenv.doctor.findings import Diagnosis, Evidence, Finding, Observation
from rocmenv.doctor.log import LogMatch
from rocmenv.machine.inspection.model import InspectedMachine
from rocmenv.machine.pci import DEVICES
from rocmenv.planning.host.driver_removal import installed_driver
from rocmenv.planning.plan import Severity
from rocmenv.planning.rules.support import matching_releases

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
NEEDS: tuple[Need, ...] = ("root", "login", "reboot")
# How much a cause of a logged message gains from what the machine shows of it.
CONFIRMATION: dict[Severity, float] = {"error": 4, "warning": 3, "info": 0.5}
FITTING_TRAIT, LACKING_TRAIT = 0.15, -0.9
# Any of these explains a card that the compute driver has not taken.
DRIVER_STOPPERS = {
    *("driver-load-blocked", "secure-boot", "kernel-too-old", "firmware-missing", "firmware-bad", "platform-config"),
    *("pcie-atomics", "container-device-access", "kernel-lacks-driver"),
}


class _Reading(NamedTuple):
    """What one message says. Only a decisive one settles its cause without the machine's help."""

    evidence: Evidence
    causes: tuple[str, ...]
    is_decisive: bool
    remedy: str | None = None


def diagnose(
    machine: InspectedMachine, catalog: Catalog, knowledge: Knowledge, log: Sequence[LogMatch] | None = None
) -> tuple[Finding, ...]:
    """Returns the findings, likeliest first. With a `log`, its causes lead, and mere remarks are left out."""
    diagnosis = Diagnosis(machine, catalog, knowledge.landmarks)
    signs = _by_cause(examine(diagnosis))
    readings = list(_read(log or (), knowledge, catalog))
    shown = {cause: _worst(observations) for cause, observations in signs.items()}
    scores: dict[str, float] = defaultdict(float)
    settled = {cause for cause, severity in shown.items() if severity != "info"}
    settled |= {reading.causes[0] for reading in readings if reading.is_decisive}
    for evidence, causes, is_decisive, remedy in readings:
        for index, cause in enumerate(causes):
            # A message with several causes does not decide alone, and its others matter little once one is settled.
            severity: Severity = "error" if cause in settled else "info" if settled.intersection(causes) else "warning"
            scores[cause] += (2 if is_decisive else 1 - index / 20) / len(causes)
            signs[cause].append(Observation(cause, severity, evidence, remedy))
    for cause in scores:
        scores[cause] += (
            CONFIRMATION[shown[cause]] if cause in shown else _plausibility(knowledge.causes[cause], diagnosis)
        )
    findings = [_finding(knowledge.causes[cause], observations) for cause, observations in signs.items()]
    findings = [each for each in findings if log is None or each.id in scores or each.severity != "info"]
    order = list(knowledge.causes)
    return tuple(
        sorted(
            findings,
            key=lambda each: (
                each.id not in scores or each.severity == "info",
                SEVERITIES.index(each.severity),
                -scores.get(each.id, -1),
                order.index(each.id),
            ),
        )
    )


def examine(diagnosis: Diagnosis) -> list[Observation]:
    """Runs every check on the machine."""
    areas = (driver, hardware, access, packages, targets, variables, libraries, compilers, stores)
    observations = list(dict.fromkeys(observation for area in areas for observation in area.observe(diagnosis)))
    if not any(each.id in DRIVER_STOPPERS and each.severity == "error" for each in observations):
        observations += _unexplained(diagnosis)
    return observations


def _unexplained(diagnosis: Diagnosis) -> Iterator[Observation]:
    """Reports cards with no compute node, for when no check found a reason.

    In a container one working card is enough, since it is often given only some of its host's.
    """
    gpus = [card.gpu for card in diagnosis.cards if card.gpu]
    for gpu in (gpu for gpu in gpus if not gpu.kfd_nodes):
        evidence = Evidence(
            f"{gpu.name} has driver {gpu.driver or 'none'}, and no compute node", f"{DEVICES}/{gpu.pci_address}"
        )
        if not diagnosis.machine.system.in_container or gpu.driver is None:
            yield Observation("driver-not-loaded", "error", evidence)
        elif not any(each.kfd_nodes for each in gpus):
            yield Observation("container-device-access", "error", evidence)


def _read(log: Sequence[LogMatch], knowledge: Knowledge, catalog: Catalog) -> Iterator[_Reading]:
    seen = {log_match.message for log_match in log}
    for log_match in log:
        message = knowledge.messages[log_match.message]
        if seen.intersection(message.unless) or (message.together_with and seen.isdisjoint(message.together_with)):
            continue
        evidence = Evidence(log_match.text, log_match.origin, log_match.line)
        name = log_match.target or ""
        if target := catalog.targets.get(name) or catalog.targets.get(name[:-1]):
            cause = targets.why_unserved(target, matching_releases("latest", catalog)[0], catalog)
            yield _Reading(evidence, (cause,), True, f"rocmenv install --gpu {target.name}")
        else:
            yield _Reading(evidence, message.causes, len(message.causes) == 1 and not message.doubtful)


def _plausibility(cause: Cause, diagnosis: Diagnosis) -> float:
    """How much the machine's traits speak for or against a cause from a log.

    A machine without a card is not the one that the log came from, and says nothing about it.
    """
    machine = diagnosis.machine
    if not (machine.gpus or machine.system.wsl):
        return 0
    if cause.name == "no-gpu":
        return LACKING_TRAIT
    if cause.only_with is None:
        return 0
    traits: dict[Trait, object] = {
        "wsl": machine.system.wsl,
        "container": machine.system.in_container,
        "dkms": installed_driver(diagnosis.context) or driver.built_for(diagnosis),
        "secure-boot": machine.boot.secure_boot,
        "integrated-beside-discrete": len({gpu.integrated for gpu in machine.gpus}) > 1,
        "override": variables.override_settings(diagnosis),
    }
    return FITTING_TRAIT if traits[cause.only_with] else LACKING_TRAIT


def _by_cause(observations: Iterable[Observation]) -> dict[str, list[Observation]]:
    grouped: dict[str, list[Observation]] = defaultdict(list)
    for observation in observations:
        grouped[observation.id].append(observation)
    return grouped


def _worst(observations: Iterable[Observation]) -> Severity:
    return min((each.severity for each in observations), key=SEVERITIES.index)


def _finding(cause: Cause, observations: list[Observation]) -> Finding:
    severity = _worst(observations)
    pressing = [each for each in observations if each.severity != "info"] or observations
    exact = [each for each in pressing if each.remedy] or [each for each in observations if each.remedy]
    needs = {need for each in exact or pressing for need in (cause.needs if each.needs is None else each.needs)}
    return Finding(
        id=cause.name,
        severity=severity,
        title=cause.title,
        evidence=tuple(dict.fromkeys(each.evidence for each in observations)),
        advice=cause.advice,
        remedy="\n".join(dict.fromkeys(each.remedy or "" for each in exact)) or cause.remedy,
        needs=tuple(need for need in NEEDS if need in needs),
        fixable=any(each.fixable for each in observations),
    )
