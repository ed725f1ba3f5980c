"""Repairs a damaged part of a store."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
from typing import Any

from ..module_utils.config_files import hide_earlier_texts
from ..module_utils.filesystem import read_text, remove_file, write_atomically
from ..module_utils.journal import COPY, JournalFile
from ..module_utils.journal_recovery import latest_runs, read_damaged, recover_from_machine
from ..module_utils.secrets import PLAIN
from ..module_utils.step import StepError, StepResult, run_step

DOCUMENTATION = r"""
module: mend_store
short_description: Repair a damaged journal, record, default or directory of a store
description:
  - Restores the journal from its copy, from the sound part of its file or from apt's history, and a record from the
    journal. A file or directory that users cannot read is made readable.
  - The damaged file is kept under damaged/ in the store.
  - In check mode it reports a change without looking, since a plan has this step only where it is needed.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""

PATHS = {
    "directory": r"(environments)?",
    "journal": r"journal\.json",
    "record": r"environments/\w[\w.+-]*\.json",
    "default": r"default(-for-root)?",
}


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    if not re.fullmatch(PATHS[step["part"]], step["path"]):
        raise StepError("foreign-file", f"{step['path']!r} is no {step['part']} of a store", refused=True)
    path = os.path.join(journal.store, step["path"])
    if check_mode:
        return {"changed": True}
    mend = {"directory": _directory, "journal": _journal, "record": _record, "default": _default}[step["part"]]
    return {"changed": True, "notes": mend(step, journal, path)}


def _directory(step: dict[str, Any], journal: JournalFile, path: str) -> list[str]:
    """Lets everybody read a directory of the store, after hiding any secrets in the journal that is in it."""
    journal.reload()
    if hide_earlier_texts(journal, _may_hold_secret):
        journal.save()
    os.chmod(path, os.stat(path).st_mode | 0o055)
    return []


def _journal(step: dict[str, Any], journal: JournalFile, path: str) -> list[str]:
    copy = os.path.join(journal.store, COPY)
    versions = [read_damaged(copy)] + ([] if step["has_copy"] else [read_damaged(path, step["bad_runs"] or ())])
    data, is_whole = max(reversed(versions), key=lambda each: (each[1], len(each[0]["packages"]), len(each[0]["runs"])))
    notes = []
    runs = latest_runs(data["runs"])
    if left_out := len(data["runs"]) - len(runs) + len(step["bad_runs"] or ()):
        notes.append(f"{left_out} runs are left out of the history")
    journal.data = data | {"runs": runs}
    if not is_whole:
        notes.append(
            f"the history is restored only as far as its first {len(runs)} runs" if runs else "the history is lost"
        )
        if step["needs"] is not None and (unknown := recover_from_machine(journal.data, step["needs"])):
            notes.append(f"nothing tells who installed {', '.join(unknown)}, so rocmenv will never remove them")
    # The file may have been made unreadable because it holds secrets, and it is saved readable.
    hide_earlier_texts(journal, _may_hold_secret)
    notes += _keep(journal, path)
    journal.save(mode=0o644)
    return notes


def _record(step: dict[str, Any], journal: JournalFile, path: str) -> list[str]:
    name = os.path.basename(path).removesuffix(".json")
    if _mend_mode(path):
        return []
    journal.reload()
    changes = (run["records"][name] for run in reversed(journal.data["runs"]) if name in run.get("records", ()))
    change = next(changes, None)
    notes = _keep(journal, path)
    if change and (record := change.get("after") or change.get("before")):
        write_atomically(path, json.dumps(record, indent=1) + "\n", mode=0o644)
        return notes
    remove_file(path)
    return [*notes, f"the journal does not know {name}; to take over its files: rocmenv install --name {name}"]


def _default(step: dict[str, Any], journal: JournalFile, path: str) -> list[str]:
    if _mend_mode(path):
        return []
    notes = _keep(journal, path)
    directory = os.path.join(journal.store, "environments")
    files = [name for name in os.listdir(directory) if name.endswith(".json")] if os.path.isdir(directory) else []
    if len(files) == 1 and step["path"] == "default":
        write_atomically(path, files[0].removesuffix(".json") + "\n", mode=0o644)
        return notes
    remove_file(path)
    return [*notes, "choose a default again with: rocmenv use ENV --global, or --system for everybody"]


def _mend_mode(path: str) -> bool:
    """Lets everybody read a file that only its owner could, and returns whether that seems to be its only fault.

    If it is damaged too, the doctor says so next.
    """
    with contextlib.suppress(OSError):
        if (
            os.path.isfile(path)
            and not os.stat(path).st_mode & 0o004
            and (os.geteuid() == 0 or not os.access(path, os.R_OK))
        ):
            os.chmod(path, 0o644)
            text = read_text(path) or ""
            return bool(text.strip()) and (not path.endswith(".json") or text.rstrip().endswith("}"))
    return False


def _keep(journal: JournalFile, path: str) -> list[str]:
    """Copies a damaged file to damaged/, and returns a note.

    A readable one stays in its place until its successor replaces it, so that an interruption loses nothing.
    """
    if not os.path.lexists(path):
        return []
    kept = os.path.join(journal.store, "damaged", f"{journal.run_id[:8]}-{os.path.basename(path)}")
    os.makedirs(os.path.dirname(kept), mode=0o700, exist_ok=True)
    if os.path.isfile(path) and os.access(path, os.R_OK):
        shutil.copy2(path, kept)
    else:
        os.rename(path, kept)
    return [f"the damaged file is kept as {kept}"]


def _may_hold_secret(address: str) -> bool:
    return "@" in address or not PLAIN.fullmatch(address)


if __name__ == "__main__":
    run_step(apply, "mend_store", reads_journal=False)
