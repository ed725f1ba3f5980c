"""Makes the plays of one store take turns, and says whom a command waits for.

The collection's module_utils/locks.py has the locks of a single step, whose files have the same form.
"""

import contextlib
import fcntl
import os
import pwd
import sys
from pathlib import Path
from typing import Any

# From the first of these steps on, a play lets others go ahead that touch no image.
SLOW_ROLES = ("build_image", "load_image", "unpack_image")
# These could take away what a build stands on.
REMOVING_ROLES = ("remove_images", "remove_packages", "mend_store")


class PlayLocks:
    """One play's locks. They end with the process, or when it is closed."""

    def __init__(self, play_input: dict[str, Any]) -> None:
        self._run = play_input["run"]
        self._roles = [step["role"] for step in play_input["steps"]]
        self._held: dict[str, int] = {}

    def wait(self) -> None:
        Path(self._run["store"]).mkdir(parents=True, exist_ok=True)
        if self._run["action"] == "rollback" or not set(self._roles).isdisjoint(SLOW_ROLES + REMOVING_ROLES):
            self._take("images.lock")
        self._take("play.lock")

    def on_step(self, number: int) -> None:
        if "play.lock" in self._held and self._roles[number] in SLOW_ROLES:
            self._release("play.lock")

    def close(self) -> None:
        for name in list(self._held):
            self._release(name)

    def _release(self, name: str) -> None:
        lock = self._held.pop(name)
        with contextlib.suppress(OSError):
            os.ftruncate(lock, 0)
        os.close(lock)

    def _take(self, name: str) -> None:
        lock = os.open(Path(self._run["store"], name), os.O_CREAT | os.O_RDWR, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"Waiting for another rocmenv command{_holder(lock)}.", file=sys.stderr, flush=True)
            fcntl.flock(lock, fcntl.LOCK_EX)
        # A full disk costs only the name.
        with contextlib.suppress(OSError):
            os.ftruncate(lock, 0)
            os.pwrite(lock, f"{os.getpid()}\n{self._run['caller']}: {self._run['title']}".encode(), 0)
        self._held[name] = lock


def caller() -> str:
    """Who runs this command, as another that waits for it is told."""
    user = os.environ.get("SUDO_USER") if os.geteuid() == 0 else None
    with contextlib.suppress(KeyError):
        user = user or pwd.getpwuid(os.geteuid()).pw_name
    return f"{user or os.geteuid()} (process {os.getpid()})"


def _holder(lock: int) -> str:
    """Who holds the lock, if its file tells: a killed command leaves its words, and the first release writes none."""
    process, _, holder = os.pread(lock, 400, 0).decode(errors="replace").partition("\n")
    is_running = process.isdecimal() and os.path.exists(f"/proc/{process}")
    return f" of {''.join(filter(str.isprintable, holder))}" if is_running else ""
