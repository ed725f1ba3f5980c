"""Loads the image of a bundle."""

from __future__ import annotations

import os
import re
import shutil
from typing import Any

from ..module_utils.bundle import CHUNK, payload
from ..module_utils.engine import Engine, error_line
from ..module_utils.image_tree import unpack_if_vfs
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepError, StepResult, attempt, run_step

DOCUMENTATION = r"""
module: load_image
short_description: Load a container image from a bundle
description:
  - Checks the bundle's SHA-256, loads its image into Podman or Docker, and keeps it if a container starts. An image of
    that name is left as it is.
  - A user whose Podman would copy the image for each run also gets it unpacked in the store.
  - In check mode it reports a change, and does not start the engine.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    if check_mode:
        return {"changed": True}
    engine = Engine(step, journal.store)
    notes = engine.start(journal)
    if step["image"] in engine.own_images():
        return {"changed": unpack_if_vfs(engine, step, journal)}
    notes = engine.with_vfs_fallback(lambda: _make_image(engine, step, journal), notes, journal)
    unpack_if_vfs(engine, step, journal)
    return {"changed": True, "notes": notes}


def _make_image(engine: Engine, step: dict[str, Any], journal: JournalFile) -> list[str]:
    with engine.building(step["image"].rpartition("/")[0]) as (_, scratch):
        with journal.unlocked():
            _load(engine, step, scratch)
        return _test_run(engine, step["image"], scratch)


def _load(engine: Engine, step: dict[str, Any], scratch: str) -> None:
    with payload(step["bundle"]) as source, open(f"{scratch}/image.tar", "wb") as copy:
        shutil.copyfileobj(source, copy, CHUNK)
    done = attempt(["env", f"TMPDIR={scratch}", *engine.command, "load", f"--input={scratch}/image.tar"])
    os.unlink(f"{scratch}/image.tar")
    loaded = re.search(r"^Loaded image.*\b([0-9a-f]{64})$", done.stdout, re.M)
    if done.returncode or not loaded:
        raise StepError(
            "load-failed", f"{engine.name} cannot load the image: {error_line(done.stdout)}", "rocmenv prune"
        )
    engine.call("tag", f"sha256:{loaded[1]}", step["image"])


def _test_run(engine: Engine, image: str, scratch: str) -> list[str]:
    try:
        return engine.test_run(image, scratch)
    except StepError:
        engine.succeeds("rmi", image)
        raise


if __name__ == "__main__":
    run_step(apply, "load_image")
