"""Marks a run as done, and the run that it took back as undone."""

from __future__ import annotations

from typing import Any

from ..module_utils.journal import JournalFile
from ..module_utils.step import StepResult, run_step


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    # Only while the run is "started" does a repeat look for what a replaced record has left.
    if not (step["more_follows"] and journal.run["records"]):
        journal.run["state"] = "done"
    for entry in journal.data["runs"]:
        if entry["id"] == step["undoes"]:
            entry["state"] = "undone"
    journal.save()
    return {"changed": False}


if __name__ == "__main__":
    run_step(apply)
