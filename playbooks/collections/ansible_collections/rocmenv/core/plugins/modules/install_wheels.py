"""Installs ROCm's wheels in a virtual environment with uv. A new one that fails is deleted."""

from __future__ import annotations

from typing import Any

from ..module_utils.directories import directory_in
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepResult, run_step
from ..module_utils.wheels import install_wheels


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    venv = directory_in(journal, "venvs", step["directory"])
    if not check_mode:
        install_wheels(venv, step)
    return {"changed": True}


if __name__ == "__main__":
    run_step(apply, "install_wheels")
