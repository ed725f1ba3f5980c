"""What a check found."""

from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

# The hint of a failure that has no remedy of its own. The commands then ask the doctor for the cause.
DOCTOR = "rocmenv doctor"
Status = Literal["passed", "failed", "not-provable", "pending", "not-run"]


class Rung(msgspec.Struct, frozen=True):
    """One rung of the ladder, for the whole environment or for one target or card."""

    id: str
    status: Status
    message: str
    hint: str = ""
    target: str | None = None
    pci_address: str | None = None
    # What was seen: a line for each library, or the end of a program's output.
    evidence: tuple[str, ...] = ()


def overall(rungs: Sequence[Rung]) -> Literal["passed", "failed", "incomplete"]:
    """The result of the whole ladder.

    To pass, every rung must have been tried on some card, and the last must leave no doubt.
    """
    if any(rung.status == "failed" for rung in rungs):
        return "failed"
    tried = {rung.id for rung in rungs if rung.status in ("passed", "not-provable")}
    doubt = any(
        rung.id not in tried or rung.status == "pending" or (rung.status, rung.id) == ("not-provable", rungs[-1].id)
        for rung in rungs
    )
    return "incomplete" if doubt or not rungs else "passed"


def reached(rungs: Sequence[Rung]) -> str | None:
    """The highest rung that passed with no failure at it or below it."""
    highest = None
    for name in dict.fromkeys(rung.id for rung in rungs):
        statuses = {rung.status for rung in rungs if rung.id == name}
        if statuses & {"failed", "pending"}:
            break
        if "passed" in statuses:
            highest = name
    return highest


def unproved(rungs: Sequence[Rung]) -> list[str]:
    """The ids of the rungs that did not pass.

    One that passed on a card still counts as passed if it was not run on another.
    """
    passed = {rung.id for rung in rungs if rung.status == "passed"}
    doubts = [rung.id for rung in rungs if rung.id not in passed or rung.status not in ("passed", "not-run")]
    return list(dict.fromkeys(doubts)) if rungs else ["any"]


def summary(name: str, rungs: Sequence[Rung]) -> list[tuple[str, str]]:
    """Labels and lines that say what was proved of an environment, what is left to prove, and what failed."""
    passed = [rung.id for rung in rungs if rung.status == "passed"]
    unsettled = {rung.id for rung in rungs if rung.status in ("failed", "pending")}
    lines = []
    if proved := [each for each in passed if each not in unsettled]:
        lines.append(("", f"Proved for {name}: {listed(proved, most=len(proved))}."))
    left = []
    for label, status in (("Pending", "pending"), ("Not provable", "not-provable"), ("Not run", "not-run")):
        reasons: dict[str, list[str]] = {}
        for rung in rungs:
            if rung.status == status and rung.id not in passed:
                reasons.setdefault(rung.message, []).append(rung.id)
        left += [f"{label}: {listed(names)} ({reason})." for reason, names in reasons.items()]
    if left:
        lines.append(("", " ".join(left)))
    if failed := [rung for rung in rungs if rung.status == "failed"]:
        message = f"{name} failed verification at {listed(rung.id for rung in failed)}: {failed[0].message}"
        lines.append(("warning", f"{message}. See: rocmenv verify {name}"))
    return lines


def listed(names: Iterable[str], most: int = 6) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if len(distinct) > most else "")
