"""Installs those of an environment's workloads that are missing, and removes all others."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.rocmenv_directories import delete_tree
from ansible.module_utils.rocmenv_installer import require_ours, run_installer
from ansible.module_utils.rocmenv_journal import Journal
from ansible.module_utils.rocmenv_step import StepError, run_step


def apply(step: dict[str, Any], journal: Journal, check_mode: bool) -> dict[str, Any]:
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
    run_step(apply)
