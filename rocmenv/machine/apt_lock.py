"""Finds who holds dpkg's lock. It is part of the probe, so it needs only the standard library."""

import contextlib
import os
import re
from pathlib import Path

LOCKS = ("/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock")
# The kernel cuts a program's name to 15 characters.
FULL_NAMES = {"unattended-upgr": "unattended-upgrades"}
_WRITE_LOCK = re.compile(r"^\d+: POSIX +ADVISORY +WRITE +(\d+) \w+:\w+:(\d+) 0 EOF", re.MULTILINE)


def apt_lock_holder() -> str | None:
    """The program that holds dpkg's lock, in words, or None.

    Only root may open the lock files, but every user may read the kernel's list of locks.
    """
    for path in LOCKS:
        with contextlib.suppress(OSError):
            # On btrfs and overlayfs the list has another device number than stat gives, so the inode must do.
            inode = str(os.stat(path).st_ino)
            for pid, locked in _WRITE_LOCK.findall(Path("/proc/locks").read_text()):
                if locked == inode:
                    return f"{_program(pid)} (process {pid})"
    return None


def _program(pid: str) -> str:
    try:
        name = Path(f"/proc/{pid}/comm").read_text(errors="replace").strip()
    except OSError:
        return "another program"
    return FULL_NAMES.get(name, name)
