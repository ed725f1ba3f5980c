"""Installs those of an environment's workloads that are missing, and removes all others."""

from __future__ import annotations

from typing import Any

from ..module_utils.directories import delete_tree
from ..module_utils.installer import require_ours, run_installer
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepError, StepResult, run_step


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    plan = step["plan"]
    for path in (plan["root"], plan["venv"]):
        require_ours(path, journal)
    if check_mode:
        return {"changed": True}
    try:
        return {"changed": True, "notes": run_installer(step, plan)}
    except StepError:
        if step["discard_on_failure"]:
            delete_tree(plan["venv"])
        raise


if __name__ == "__main__":
    run_step(apply, "set_workloads")
