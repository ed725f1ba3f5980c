"""Moves somebody else's file or directory into the store, or comments out some of its lines after copying it there."""

from __future__ import annotations

import os
from typing import Any

from ..module_utils.aside import MARK, copy, read_lines, rewrite
from ..module_utils.directories import delete_tree
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepError, StepResult, run_step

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
        copy(os.path.realpath(path) if numbers else path, kept)
        journal.run["set_aside"][path] = {"kept": kept, "owner": step["owner"]}
        journal.save()
    if numbers:
        rewrite(path, [MARK + line if number in numbers else line for number, line in enumerate(lines, 1)])
    else:
        delete_tree(path)
    return {"changed": True}


if __name__ == "__main__":
    run_step(apply, "set_aside")
