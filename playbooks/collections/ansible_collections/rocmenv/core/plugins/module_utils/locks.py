"""The locks that one step holds in a store. rocmenv/provision/locks.py has those of a whole play."""

from __future__ import annotations

import contextlib
import fcntl
import os
import pwd
from collections.abc import Iterator

from .activity import report_progress
from .journal_types import RunArgument


class StoreLock:
    """A lock on a file in a store. The file holds the holder's process id, and what a waiting command is told."""

    def __init__(self, run: RunArgument, name: str) -> None:
        self._run = run
        self._path = os.path.join(run["store"], name)
        self._file: int | None = None

    def acquire(self) -> None:
        os.makedirs(self._run["store"], exist_ok=True)
        self._file = os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            process, _, holder = os.pread(self._file, 400, 0).decode(errors="replace").partition("\n")
            is_known = process.isdecimal() and os.path.exists(f"/proc/{process}")
            report_progress(f"Waiting for another rocmenv command{f' of {holder}' if is_known else ''}.")
            fcntl.flock(self._file, fcntl.LOCK_EX)
        # A full disk costs only the name.
        with contextlib.suppress(OSError):
            os.ftruncate(self._file, 0)
            os.pwrite(self._file, f"{os.getpid()}\n{self._caller()}: {self._run['title']}".encode(), 0)

    def release(self) -> None:
        if self._file is not None:
            with contextlib.suppress(OSError):
                os.ftruncate(self._file, 0)
            os.close(self._file)
            self._file = None

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        self.acquire()
        try:
            yield
        finally:
            self.release()

    def _caller(self) -> str:
        """Who holds the lock. A fleet's steps have no command on this machine, so there it names Ansible."""
        user = os.environ.get("SUDO_USER")
        with contextlib.suppress(KeyError):
            user = user or pwd.getpwuid(os.geteuid()).pw_name
        return self._run.get("caller") or f"{user or os.geteuid()} (Ansible, process {os.getpid()})"
