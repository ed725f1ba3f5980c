"""The volumes in which a long compilation outlasts an interruption.

They are the engine's, because Docker's daemon would fill a user's directory with files that only root can delete. An
empty file in the store stands for each, so that planning knows of it without asking the engine.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable
from typing import Any

from .engine import Engine
from .filesystem import remove_file, write_atomically
from .journal import JournalFile
from .step import run, store_subdirectory

MARKERS = "cache/compiling"
# The copy gets its name last, so that a part of the wheels never passes for all.
TAKE_WHEELS = '[ -d "$2/wheels" ] || { rm -rf "$2/copy" && cp -R "$1" "$2/copy" && mv "$2/copy" "$2/wheels"; }'


def open_caches(engine: Engine, step: dict[str, Any], container: str, journal: JournalFile) -> list[str]:
    """Returns the options that mount the step's caches. Wheels that one of the store's images holds are put in."""
    repository = step["image"].rpartition("/")[0]
    mounts = []
    for cache in step.get("caches", ()):
        marker = store_subdirectory(journal, MARKERS, cache["volume"])
        os.makedirs(os.path.dirname(marker), exist_ok=True)
        write_atomically(marker, "")
        mount = f"--volume={cache['volume']}:{cache['mount']}"
        if holders := engine.own_images(cache["label"], repository=repository):
            wheels = engine.label(holders[0], cache["label"])
            copy = ["sh", "-c", TAKE_WHEELS, "sh", wheels, cache["mount"]]
            # The plan promised no compiling, so a failure here ends the step.
            run(engine.run_command("--rm", f"--name={container}", mount, holders[0], *copy))
        mounts.append(mount)
    return mounts


def remove_caches(engine: Engine, volumes: Iterable[str], journal: JournalFile) -> list[str]:
    """Removes the volumes that exist, and returns a note for each that has to stay."""
    notes = []
    for volume in volumes:
        if engine.succeeds("volume", "inspect", volume) and not engine.succeeds("volume", "rm", volume):
            notes.append(f"the volume {volume} is still in use, so it stays; later: rocmenv prune")
            continue
        marker = store_subdirectory(journal, MARKERS, volume)
        remove_file(marker)
        with contextlib.suppress(OSError):
            os.rmdir(os.path.dirname(marker))
    return notes
