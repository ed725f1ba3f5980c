"""The variables by which people steer the runtime to a card, or make it pass for another."""

import re
from collections.abc import Iterator

from rocmenv.catalog.gpus import Target
from rocmenv.doctor.checks.installations import installations
from rocmenv.doctor.findings import (
    SEVERITIES,
    Diagnosis,
    Observation,
    drop_in_command,
    setting_evidence,
    setting_observation,
)
from rocmenv.environments.activate import OVERRIDE as OVERRIDE
from rocmenv.environments.gpus import VISIBLE
from rocmenv.machine.inspection.model import Setting
from rocmenv.planning.plan import Severity
from rocmenv.planning.rules.support import TargetSupport
from rocmenv.verify.coverage import overridden

VISIBILITY = (VISIBLE, "HIP_VISIBLE_DEVICES")


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    overrides = override_settings(diagnosis)
    for setting in overrides:
        if verdict := _judge(setting, diagnosis):
            yield setting_observation("gfx-override-wrong", verdict[0], setting, verdict[1])
    yield from _unseen_by_services(overrides, diagnosis)
    count = sum(len(gpu.kfd_nodes) for gpu in diagnosis.machine.gpus)
    for setting in diagnosis.settings(*VISIBILITY) if count else ():
        first = setting.value.partition(",")[0].strip()
        if re.fullmatch(r"-?\d{1,9}", first) and not 0 <= int(first) < count:
            yield setting_observation("gpus-hidden", "warning", setting, f"and the last GPU's number is {count - 1}")


def override_settings(diagnosis: Diagnosis) -> list[Setting]:
    """The settings of the override, but for those that only a shell could work out or an environment has made."""
    own = {each.variables.get(OVERRIDE) for each in diagnosis.machine.environments}
    return [
        setting
        for setting in diagnosis.inspection.settings
        if setting.name.startswith(OVERRIDE) and not (setting.scope == "process" and setting.value in own)
        if setting.scope == "process" or not {"$", "`"} & set(setting.value)
    ]


def overridden_as(value: str, target: Target) -> str | None:
    """The target whose code the card runs under an override, unless that is of another family."""
    other = overridden(value)
    return other if other and other[:-1] == target.name[:-1] else None


def _judge(setting: Setting, diagnosis: Diagnosis) -> tuple[Severity, str] | None:
    other = overridden(setting.value)
    if other is None:
        flaw = (
            "holds quotes"
            if {"'", '"'} & set(setting.value)
            else "is not three numbers"
            if setting.value
            else "is empty"
        )
        return "error", f"which {flaw}, so the runtime does not start"
    cards = diagnosis.cards
    if node := setting.name.removeprefix(OVERRIDE).lstrip("_"):
        nodes = [number for gpu in diagnosis.machine.gpus for number in gpu.kfd_nodes]
        if nodes and int(node) not in nodes:
            return "warning", f"but the GPUs are nodes {', '.join(map(str, nodes))}, as processors count too"
        cards = tuple(card for card in cards if card.gpu and int(node) in card.gpu.kfd_nodes)
    verdicts = [verdict for card in cards if (verdict := _judge_for(card.target, other, setting, diagnosis))]
    # With several cards it is usually meant for one, and a second variable hides the others.
    if len(verdicts) < len(cards) and diagnosis.settings(*VISIBILITY):
        return None
    return min(verdicts, key=lambda verdict: SEVERITIES.index(verdict[0]), default=None)


def _judge_for(target: Target, other: str, setting: Setting, diagnosis: Diagnosis) -> tuple[Severity, str] | None:
    if other == target.name:
        return "info", f"which {target.name} is anyway"
    # The minor number tells apart instruction sets that are close, and the major those that are not.
    if other[:-1] != target.name[:-1] and not (target.borrows and target.borrows.target == other):
        return "error", f"which makes {target.name} run the code of {other}, another instruction set"
    unmanaged = [each.support(target) for each in installations(diagnosis) if not each.record]
    # A service's program may bring a ROCm of its own, and then uses no other.
    if own := [each.rocm for each in diagnosis.inspection.programs if each.rocm and each.name in (setting.unit or "")]:
        unmanaged = [TargetSupport(target.name, target.name) if target.name in own[0].targets else None]
    if unmanaged and all(support and not support.borrowed for support in unmanaged):
        return "warning", f"although what is installed has {target.name}'s own code"
    if not target.borrows or target.borrows.target != other:
        better = f"; {target.borrows.override} is the one that is known to suit it" if target.borrows else ""
        return "warning", f"which makes {target.name} run the code of {other}{better}"
    return None


def _unseen_by_services(overrides: list[Setting], diagnosis: Diagnosis) -> Iterator[Observation]:
    needed = [each for each in overrides if each.scope != "service" and diagnosis.cards and not _judge(each, diagnosis)]
    for service in diagnosis.inspection.services if needed else ():
        if all(setting.unit != service.unit for setting in overrides):
            remedy = drop_in_command(service.unit, {needed[0].name: needed[0].value}, "gfx")
            evidence = setting_evidence(needed[0], f"which {service.unit} does not see")
            yield Observation("gfx-override-wrong", "warning", evidence, remedy, ("root",))
