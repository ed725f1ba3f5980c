"""A store's journal: what rocmenv holds on this machine, and what each run changed. docs/formats.md has the format.

Callers write their intent, save, and only then act, so that an interruption never leaves a change unrecorded.
"""

from __future__ import annotations

import contextlib
import json
import os
import stat
import time
from collections.abc import Iterator
from typing import cast

from .filesystem import read_bytes, remove_file, write_atomically
from .journal_types import JournalData, RunArgument, RunEntry
from .locks import StoreLock

FORMAT = 1
COPY = "journal.copy.json"
CHANGES = ("packages", "files", "memberships", "records", "set_aside", "finished", "left_groups", "cleared")
DEFAULT_BEFORE = "default_before"


class JournalError(Exception):
    pass


class JournalFile:
    """A store's journal, as a context manager that holds the store's lock."""

    def __init__(self, run: RunArgument, *, read_only: bool, reads: bool = True) -> None:
        """Names the journal of the run's store. Without `reads` it is left unread, for a step that mends it."""
        self.store = run["store"]
        self.run_id = run["id"]
        self.data = _empty()
        # What the step has to tell the user, beside the notes that it returns.
        self.notes: list[str] = []
        self._action, self._title = run["action"], run["title"]
        self.path = os.path.join(self.store, "journal.json")
        self._read_only = read_only
        self._reads = reads
        self._lock = StoreLock(run, "lock")
        self._saved: bytes | None = None

    def __enter__(self) -> JournalFile:
        # What is installed is for every user to read, whatever the administrator's own umask is.
        os.umask(0o022)
        if not self._read_only:
            self._lock.acquire()
        if self._reads:
            self.reload()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    @contextlib.contextmanager
    def unlocked(self) -> Iterator[None]:
        """Lets other commands change the store meanwhile. `data` must not be used until this has ended."""
        if os.path.exists(self.path) or self.data["runs"]:
            self.save()
        self._lock.release()
        try:
            yield
        finally:
            self.__enter__()

    def reload(self) -> None:
        text = self._saved = read_bytes(self.path)
        if text is None and not os.path.exists(os.path.join(self.store, COPY)):
            return
        try:
            self.data = cast(JournalData, {**_empty(), **json.loads(text or "")})
        except (ValueError, TypeError) as error:
            reason = "it is missing" if text is None else error if text.strip() else "it is empty"
            raise JournalError(f"{self.path} is damaged: {reason}") from error
        if self.data["format"] > FORMAT:
            raise JournalError(f"{self.path} was written by a newer rocmenv")

    def snapshot(self) -> JournalData:
        """Returns a copy of `data`, to assign back if what follows in this run is undone. Other runs are not copied."""
        runs = [json.loads(json.dumps(each)) if self._is_current(each) else each for each in self.data["runs"]]
        snapshot: JournalData = json.loads(json.dumps({**self.data, "runs": []}))
        snapshot["runs"] = runs
        return snapshot

    @property
    def run(self) -> RunEntry:
        """This command's entry. Repeating an interrupted command carries on with the entry that it left."""
        runs = self.data["runs"]
        for entry in runs[::-1]:
            if entry["id"] == self.run_id:
                return entry
        if runs and runs[-1]["state"] == "started" and runs[-1]["title"] == self._title:
            runs[-1]["id"] = self.run_id
        else:
            runs.append(self._new_entry())
        return runs[-1]

    def note_new_owner(self, owner: str) -> None:
        """Notes an owner's first appearance, so that undoing the run releases all that it holds."""
        holders = [held["owners"] for held in self.data["packages"].values()] + list(self.data["files"].values())
        if not any(owner in owners for owners in holders) and owner not in self.run["new_owners"]:
            self.run["new_owners"].append(owner)

    def note_removal(self, name: str, version: str, owner: str) -> None:
        """Notes that this run removes a package, unless an earlier step of it has changed that already."""
        self.run["packages"].setdefault(name, {"before": version, "after": None, "owner": owner})

    def save(self, mode: int | None = None) -> None:
        """Writes the file and then its copy, with one run on each line."""
        if self._read_only:
            return
        runs = [json.dumps(entry) for entry in self.data["runs"] if any(map(entry.get, (*CHANGES, DEFAULT_BEFORE)))]
        # What rocmenv holds comes first, so that a file that is cut short loses only history.
        rest = json.dumps({key: value for key, value in self.data.items() if key != "runs"}, indent=1)
        text = rest.removesuffix("\n}") + ',\n "runs": [\n' + ",\n".join(runs) + "\n ]\n}\n"
        copy = os.path.join(self.store, COPY)
        if text.encode() == self._saved and os.path.exists(copy):
            return
        write_atomically(self.path, text, mode=mode)
        self._saved = text.encode()
        try:
            write_atomically(copy, text, mode=stat.S_IMODE(os.stat(self.path).st_mode))
        except OSError:
            # A full disk must not stop an uninstall, and a stale copy would be believed.
            remove_file(copy)

    def _new_entry(self) -> RunEntry:
        return {
            "id": self.run_id,
            "action": self._action,
            "title": self._title,
            "time": journal_time(time.time()),
            "state": "started",
            "new_owners": [],
            "packages": {},
            "files": {},
            "memberships": {},
            "records": {},
            "set_aside": {},
            "finished": {},
            "left_groups": {},
            "cleared": {},
        }

    def _is_current(self, entry: RunEntry) -> bool:
        return entry["id"] == self.run_id or entry is self.data["runs"][-1]


def journal_time(seconds: float) -> str:
    """Formats a time as the journal writes it, so that it sorts as text."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _empty() -> JournalData:
    return {"format": FORMAT, "packages": {}, "files": {}, "runs": []}
