"""Installs ROCm's wheels in a virtual environment with uv. A new one that fails is deleted."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.rocmenv_directories import directory_in
from ansible.module_utils.rocmenv_journal import Journal
from ansible.module_utils.rocmenv_step import run_step
from ansible.module_utils.rocmenv_wheels import install_wheels


def apply(step: dict[str, Any], journal: Journal, check_mode: bool) -> dict[str, Any]:
    venv = directory_in(journal, "venvs", step["directory"])
    if not check_mode:
        install_wheels(venv, step)
    return {"changed": True}


if __name__ == "__main__":
    run_step(apply)
