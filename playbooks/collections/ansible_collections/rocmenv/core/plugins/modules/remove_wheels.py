"""Deletes a virtual environment."""

from __future__ import annotations

import os
from typing import Any

from ..module_utils.filesystem import delete_tree
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepResult, run_step, store_subdirectory

DOCUMENTATION = r"""
module: remove_wheels
short_description: Delete a virtual environment
description:
  - Deletes it from the store, with any copy that an interrupted rebuild left beside it.
  - In check mode it reports whether the virtual environment exists.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    venv = store_subdirectory(journal, "venvs", step["directory"])
    changed = os.path.lexists(venv)
    if not check_mode:
        # A killed workload installer or rebuild leaves these, and its next run would take them for the new one's.
        for ending in ("before", "unfinished", "rebuilding"):
            delete_tree(os.path.join(os.path.dirname(venv), f".{step['directory']}.{ending}"))
        delete_tree(venv)
    return {"changed": changed}


if __name__ == "__main__":
    run_step(apply, "remove_wheels")
