"""Puts back a file that was set aside."""

from __future__ import annotations

import os
from typing import Any

from ..module_utils import apt
from ..module_utils.config_files import SET_ASIDE_MARK, copy_atomically, read_lines, rewrite_lines
from ..module_utils.filesystem import delete_tree
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepResult, run_step

DOCUMENTATION = r"""
module: put_back
short_description: Put back a file that was set aside
description:
  - Undoes M(rocmenv.core.set_aside). It copies the file back from the store, or enables the lines that were commented
    out. A file that has been written anew since stays as it is.
  - In check mode it reports a change if the store still has the copy.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    path, kept = step["path"], step["kept"]
    if check_mode or not os.path.lexists(kept):
        return {"changed": os.path.lexists(kept)}
    if not os.path.lexists(path):
        copy_atomically(kept, path)
    elif not _enable_lines(path, kept):
        return {"changed": False, "notes": [f"{path} was written anew and stays; the earlier one is {kept}"]}
    if step["refresh"]:
        apt.refresh_lists()
    delete_tree(kept)
    return {"changed": True}


def _enable_lines(path: str, kept: str) -> bool:
    """Only the lines that were in force then. Others may have been disabled by an earlier repair."""
    if not (os.path.isfile(path) and os.path.isfile(kept)):
        return False
    now, then = read_lines(path), read_lines(kept)
    enabled = [line.removeprefix(SET_ASIDE_MARK) if line.removeprefix(SET_ASIDE_MARK) in then else line for line in now]
    if enabled != now:
        rewrite_lines(path, enabled)
    return enabled != now or now == then


if __name__ == "__main__":
    run_step(apply, "put_back")
