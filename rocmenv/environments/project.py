"""What a store remembers of a directory with a rocmenv.yaml: its environment, and its files as of the last sync.

Nothing is kept in the directory itself, where it would be committed and reach a colleague.
"""

from __future__ import annotations

import os
from binascii import crc32

from rocmenv.environments import store
from rocmenv.environments.selection_file import NAME_FILE, PROJECT_FILE, nearest_file
from rocmenv.environments.store import Record
from rocmenv.textfile import printable, read_regular

LOCK_FILE = "rocmenv.lock"
SYNC = "rocmenv sync"
STAMP_FILE = ".synced"
# More than a lock may hold.
_LARGEST_BYTES = 1 << 22


class Project:
    """A directory with a rocmenv.yaml."""

    def __init__(self, directory: str) -> None:
        self.directory = directory
        self.file = os.path.join(directory, PROJECT_FILE)
        self.lock_file = os.path.join(directory, LOCK_FILE)
        self._real = os.path.realpath(directory)
        # How a record names it. JSON cannot hold a path that is not UTF-8.
        self.key = os.fsencode(self._real).decode(errors="backslashreplace")

    def owns(self, record: Record) -> bool:
        return record.get("project") == self.key

    def choice_file(self, scope: str | None = None) -> str:
        """The file that names the environment for this tree. By default it is the one in the caller's own store."""
        return self._kept(scope, NAME_FILE)

    def watched_files(self) -> list[str]:
        """The files on which the selection and its warning depend, apart from the record."""
        kept = [self._kept(scope, name) for scope in store.scopes() for name in (NAME_FILE, STAMP_FILE)]
        return [self.file, self.lock_file, os.path.join(self.directory, NAME_FILE), *kept]

    def change_since_sync(self, record: Record, scope: str) -> str | None:
        """The warning for what has changed since the last sync of `scope`'s store, if anything has."""
        then = read_regular(self._kept(scope, STAMP_FILE), _LARGEST_BYTES).split()
        subjects = (self.file, self.lock_file, f"this project's environment, {record['name']},")
        for index, (subject, now) in enumerate(zip(subjects, self._stamps(record), strict=True)):
            if then[index : index + 1] != [now]:
                return sync_warning(f"{subject} has changed since the last sync")
        return None

    def mark_synced(self, record: Record) -> None:
        stamps, path = b"\n".join(self._stamps(record)) + b"\n", self._kept(None, STAMP_FILE)
        if read_regular(path, _LARGEST_BYTES) != stamps:
            store.replace_file(path, stamps)

    def _stamps(self, record: Record) -> list[bytes]:
        """Checksums of the contents. Times would not do, since git renews those at each change of branch."""
        record_file = store.record_file(record["scope"], record["name"])
        return [
            b"%08x" % crc32(read_regular(path, _LARGEST_BYTES)) for path in (self.file, self.lock_file, record_file)
        ]

    def _kept(self, scope: str | None, name: str) -> str:
        top = store.store_directory(scope or store.scopes()[0])
        return os.path.join(top, "projects", self._real.lstrip("/"), name)


def project_around(directory: str) -> Project | None:
    """The project that selects the environment in a directory. A nearer `.rocmenv` takes it out of the project."""
    path = nearest_file(directory)
    return Project(os.path.dirname(path)) if path and path.endswith(PROJECT_FILE) else None


def sync_warning(reason: str) -> str:
    """The warning that a sync is due. Its path is a stranger's to name, so it loses its control codes."""
    return printable(f"{reason}; run: {SYNC}")
