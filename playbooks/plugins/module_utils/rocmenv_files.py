"""Configuration files of our own, each kept for as long as some owner needs it."""

from __future__ import annotations

import os

from ansible.module_utils.rocmenv_edits import before_writing, give_up_edited
from ansible.module_utils.rocmenv_journal import Journal, read_text, remove_file, write_atomically
from ansible.module_utils.rocmenv_step import StepError


def differing(files: dict[str, str | None]) -> list[str]:
    return [path for path, content in files.items() if read_text(path) != content]


def put_files(journal: Journal, owner: str, files: dict[str, str | None]) -> None:
    """A content of None gives up the owner's claim, and the file goes with the last claim."""
    for path in files:
        if "rocmenv" not in path or os.path.normpath(path) != path or not os.path.isabs(path):
            raise StepError("foreign-file", f"refusing to write {path}, which is not rocmenv's", refused=True)
    journal.introduce(owner)
    holders = journal.data["files"]
    going = [path for path, text in files.items() if text is None and set(holders.get(path, ())) <= {owner}]
    theirs = give_up_edited(journal, going)
    for path, content in files.items():
        if path in theirs:
            continue
        others = [each for each in journal.data["files"].get(path, []) if each != owner]
        if content is None and others:
            journal.data["files"][path] = others
        elif content is None:
            _remove(journal, owner, path)
        else:
            before_writing(journal, path, content)
            journal.data["files"][path] = [*others, owner]
            _write(journal, owner, path, content)
    journal.save()


def release_files(journal: Journal, owner: str) -> None:
    put_files(journal, owner, {path: None for path, owners in journal.data["files"].items() if owner in owners})


def _write(journal: Journal, owner: str, path: str, content: str) -> None:
    if read_text(path) == content:
        return
    made = journal.data.setdefault("directories", [])
    directory = os.path.dirname(path)
    while not os.path.isdir(directory):
        made.append(directory)
        directory = os.path.dirname(directory)
    _record(journal, owner, path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, content)


def _remove(journal: Journal, owner: str, path: str) -> None:
    if os.path.lexists(path):
        _record(journal, owner, path)
        remove_file(path)
    journal.data["files"].pop(path, None)
    journal.data.get("digests", {}).pop(path, None)
    made = journal.data.get("directories", [])
    directory = os.path.dirname(path)
    while directory in made and os.path.isdir(directory) and not os.listdir(directory):
        os.rmdir(directory)
        made.remove(directory)
        directory = os.path.dirname(directory)


def _record(journal: Journal, owner: str, path: str) -> None:
    journal.run["files"].setdefault(path, {"before": read_text(path), "owner": owner})
    journal.save()
