"""Installs ROCm's wheels in a virtual environment."""

from __future__ import annotations

from typing import Any

from ..module_utils.journal import JournalFile
from ..module_utils.step import StepResult, run_step, store_subdirectory
from ..module_utils.venvs import install_wheels

DOCUMENTATION = r"""
module: install_wheels
short_description: Install ROCm's wheels in a virtual environment
description:
  - Creates the virtual environment in the store if need be, and installs with uv from the step's index alone. The step
    has the interpreter that runs uv as C(python).
  - A new virtual environment that fails is deleted.
  - In check mode it reports a change without looking, since a plan has this step only where it is needed.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    venv = store_subdirectory(journal, "venvs", step["directory"])
    if not check_mode:
        install_wheels(venv, step)
    return {"changed": True}


if __name__ == "__main__":
    run_step(apply, "install_wheels")
