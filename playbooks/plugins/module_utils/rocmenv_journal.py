"""A store's journal: what rocmenv holds on this machine, and what each run changed. docs/formats.md has the format.

Callers write their intent, save, and only then act, so that an interruption never leaves a change unrecorded.
"""

from __future__ import annotations

import fcntl
import json
import os
import time
from typing import Any

FORMAT = 1
CHANGES = ("packages", "files", "memberships", "records", "set_aside", "finished", "left_groups", "cleared")


class JournalError(Exception):
    pass


class Journal:
    """A context manager that holds the store's lock."""

    def __init__(self, run: dict[str, Any], *, read_only: bool) -> None:
        self.store: str = run["store"]
        self.run_id: str = run["id"]
        self.data: dict[str, Any] = {"format": FORMAT, "packages": {}, "files": {}, "runs": []}
        # What the step has to tell the user, beside the notes that it returns.
        self.notes: list[str] = []
        self._identity = {key: run[key] for key in ("id", "action", "title")}
        self._path = os.path.join(self.store, "journal.json")
        self._read_only = read_only
        self._lock: int | None = None

    def __enter__(self) -> Journal:
        # What is installed is for every user to read, whatever the administrator's own umask is.
        os.umask(0o022)
        if not self._read_only:
            os.makedirs(self.store, exist_ok=True)
            self._lock = os.open(os.path.join(self.store, "lock"), os.O_CREAT | os.O_RDWR, 0o600)
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        self.reload()
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock is not None:
            os.close(self._lock)

    def reload(self) -> None:
        text = read_text(self._path)
        try:
            self.data.update(json.loads(text or "{}"))
        except ValueError as error:
            raise JournalError(f"{self._path} is damaged: {error}") from error
        if self.data["format"] > FORMAT:
            raise JournalError(f"{self._path} was written by a newer rocmenv")

    @property
    def run(self) -> dict[str, Any]:
        """This command's entry. Repeating an interrupted command carries on with the entry that it left."""
        runs: list[dict[str, Any]] = self.data["runs"]
        for entry in reversed(runs):
            if entry["id"] == self.run_id:
                return entry
        if runs and runs[-1]["state"] == "started" and runs[-1]["title"] == self._identity["title"]:
            runs[-1]["id"] = self.run_id
        else:
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            empty: dict[str, Any] = {change: {} for change in CHANGES}
            runs.append({**self._identity, "time": now, "state": "started", "new_owners": [], **empty})
        return runs[-1]

    def introduce(self, owner: str) -> None:
        """Notes an owner's first appearance, so that undoing the run releases all that it holds."""
        holders = [held["owners"] for held in self.data["packages"].values()] + list(self.data["files"].values())
        if not any(owner in owners for owners in holders) and owner not in self.run["new_owners"]:
            self.run["new_owners"].append(owner)

    def save(self) -> None:
        if self._read_only:
            return
        runs = [entry for entry in self.data["runs"] if any(entry.get(change) for change in CHANGES)]
        write_atomically(self._path, json.dumps({**self.data, "runs": runs}, indent=1) + "\n")


def read_text(path: str) -> str | None:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except FileNotFoundError:
        return None


def write_atomically(path: str, text: str) -> None:
    # apt, udev and modprobe all pass over a name that ends in a tilde.
    draft = path + "~"
    try:
        with open(draft, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError:
        remove_file(draft)
        raise


def remove_file(path: str) -> None:
    if os.path.lexists(path):
        os.remove(path)
