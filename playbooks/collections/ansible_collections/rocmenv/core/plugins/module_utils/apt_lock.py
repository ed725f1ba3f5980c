"""Waits for the locks of apt and dpkg, and says who holds them."""

from __future__ import annotations

import fcntl
import math
import os
import re
import struct
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .activity import report_progress
from .filesystem import read_text
from .step import StepError, attempt, run

LOCKS = (
    "/var/lib/dpkg/lock-frontend",
    "/var/lib/dpkg/lock",
    "/var/lib/apt/lists/lock",
    "/var/cache/apt/archives/lock",
    # unattended-upgrades takes its own lock before apt's, and keeps it until it ends.
    "/run/unattended-upgrades.lock",
)
FLOCK = "hhqqi"
# The kernel cuts a program's name to 15 characters.
FULL_NAMES = {"unattended-upgr": "unattended-upgrades"}
# These are busy and will end. Any other holder may be an open window, or a question that nobody answers.
BUSY_PROGRAMS = ("unattended-upgrades", "dpkg")
IDLE_SECONDS = 600
TRIES = 5
_LOCKED = re.compile(r"^(E: Could not get lock|dpkg: error: .* locked by another process)", re.MULTILINE)

Completed = subprocess.CompletedProcess[str]


class Holder(NamedTuple):
    """A process that holds one of the locks."""

    program: str
    pid: int
    path: str

    def __str__(self) -> str:
        return f"{self.program} (process {self.pid})" if self.pid > 0 else self.program


def wait_for_locks() -> bool:
    """Returns once all the locks are free, and says whether it had to wait."""
    holders = _holders()
    if not holders:
        return False
    timeout, idle_since, named = _lock_timeout(), time.monotonic(), None
    while holders:
        first = holders[0]
        if _is_ancestor(first.pid):
            raise _refusal(first, "rocmenv was started by that program; run it once that has ended")
        if any(holder.program in BUSY_PROGRAMS for holder in holders):
            idle_since = time.monotonic()
        elif time.monotonic() - idle_since > timeout:
            raise _refusal(first, "wait for it to finish, or close it, then run the same command again")
        if first.pid != named:
            report_progress(f"Waiting for {first}, which holds the package manager's lock.")
            named = first.pid
        time.sleep(0.25)
        holders = _holders()
    return True


def attempt_when_unlocked(command: Sequence[str]) -> Completed:
    """Runs apt or dpkg as `attempt` does, once the locks are free."""
    return when_unlocked(lambda: attempt(command))


def when_unlocked(start: Callable[[], Completed], after_waiting: Callable[[], object] | None = None) -> Completed:
    """Calls `start` once the locks are free, and again if another program took them first.

    apt's timers can take them between any two of our commands.
    """
    for tries in range(TRIES):
        if (wait_for_locks() or tries) and after_waiting:
            after_waiting()
        done = start()
        if not lost_race(done):
            break
    return done


def lost_race(done: Completed) -> bool:
    """Whether apt or dpkg found its lock taken, and so changed nothing."""
    return bool(done.returncode and _LOCKED.search(done.stdout)) and "Sub-process" not in done.stdout


def _holders() -> list[Holder]:
    question = struct.pack(FLOCK, fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0)
    holders = []
    for path in LOCKS:
        try:
            with open(path, "rb") as file:
                kind, _, _, _, pid = struct.unpack(FLOCK, fcntl.fcntl(file, fcntl.F_GETLK, question))
        except FileNotFoundError:
            continue
        if kind != fcntl.F_UNLCK:
            program = (_read_proc(pid, "comm") or "another program").strip()
            holders.append(Holder(FULL_NAMES.get(program, program), pid, path))
    return holders


def _lock_timeout() -> float:
    """How many seconds to wait for an idle holder: the machine's DPkg::Lock::Timeout, if it sets one.

    To apt, a negative timeout means for ever.
    """
    setting = re.search(r"'(-?\d+)'", run(["apt-config", "shell", "SECONDS", "DPkg::Lock::Timeout"], log=False))
    seconds = int(setting[1]) if setting else IDLE_SECONDS
    return math.inf if seconds < 0 else seconds


def _is_ancestor(pid: int) -> bool:
    """Whether that process started this one. An apt hook or a maintainer script would wait for its own caller."""
    process = os.getppid()
    while process and process != pid:
        parent = re.search(r"^PPid:\s*(\d+)", _read_proc(process, "status"), re.MULTILINE)
        process = int(parent[1]) if parent else 0
    return process > 0


def _read_proc(pid: int, name: str) -> str:
    try:
        return read_text(f"/proc/{pid}/{name}") or ""
    except ProcessLookupError:
        return ""


def _refusal(holder: Holder, hint: str) -> StepError:
    return StepError("dpkg-locked", f"{holder} holds the package manager's lock, {holder.path}", hint, refused=True)
