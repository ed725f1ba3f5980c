"""Sets aside somebody else's file, or lines of it."""

from __future__ import annotations

import os
from typing import Any

from ..module_utils.config_files import SET_ASIDE_MARK, copy_atomically, read_lines, rewrite_lines
from ..module_utils.filesystem import delete_tree
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepError, StepResult, run_step

DOCUMENTATION = r"""
module: set_aside
short_description: Move somebody else's file into the store, or comment out lines of it
description:
  - Keeps a copy in the store, and then deletes the file or directory, or comments out the step's lines.
    M(rocmenv.core.put_back) undoes it.
  - It touches only paths under /etc/apt, /etc/modprobe.d and /var/lib/dkms.
  - In check mode it checks the lines, and reports a change if the path exists.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""

PLACES = ("/etc/apt/", "/etc/modprobe.d/", "/var/lib/dkms/")


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    path, numbers = step["path"], step["lines"]
    if not path.startswith(PLACES) or os.path.normpath(path) != path:
        raise StepError("foreign-file", f"refusing to set aside {path}", refused=True)
    if not os.path.lexists(path):
        return {"changed": False}
    lines = read_lines(path) if numbers else []
    if not all(step["expected"].encode() in b"".join(lines[number - 1 : number]) for number in numbers):
        raise StepError("file-changed", f"{path} has changed since the plan was made", "rocmenv doctor --fix")
    if check_mode:
        return {"changed": True}

    # After an interruption the first copy is the whole one.
    if path not in journal.run["set_aside"]:
        kept = os.path.join(journal.store, "set-aside", journal.run_id + path)
        # A source's address may hold a password.
        os.makedirs(os.path.join(journal.store, "set-aside"), mode=0o700, exist_ok=True)
        copy_atomically(os.path.realpath(path) if numbers else path, kept)
        journal.run["set_aside"][path] = {"kept": kept, "owner": step["owner"]}
        journal.save()
    if numbers:
        rewrite_lines(
            path, [SET_ASIDE_MARK + line if number in numbers else line for number, line in enumerate(lines, 1)]
        )
    else:
        delete_tree(path)
    return {"changed": True}


if __name__ == "__main__":
    run_step(apply, "set_aside")
