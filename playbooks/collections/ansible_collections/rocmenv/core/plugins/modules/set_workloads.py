"""Installs and removes an environment's workloads."""

from __future__ import annotations

from typing import Any

from ..module_utils.filesystem import delete_tree
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepError, StepResult, require_in_store, run_step
from ..module_utils.venvs import run_installer

DOCUMENTATION = r"""
module: set_workloads
short_description: Install and remove an environment's workloads
description:
  - Runs the workload installer, which installs those of the plan that are missing and removes all others. The step has
    the interpreter that runs it as C(python).
  - In check mode it reports a change without looking, since a plan has this step only where it is needed.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    plan = step["plan"]
    for path in (plan["root"], plan["venv"]):
        require_in_store(path, journal)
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
