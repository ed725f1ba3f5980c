"""Unpacks a machine-wide image as the tree that users enter."""

from __future__ import annotations

import os
from typing import Any

from ..module_utils.engine import Engine
from ..module_utils.image_tree import unpack_image
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepResult, run_step, store_subdirectory

DOCUMENTATION = r"""
module: unpack_image
short_description: Unpack a container image for every user
description:
  - Exports a machine-wide image into the store, as the directory tree that users run programs in. Setuid bits and
    device nodes are left out.
  - In check mode it reports whether the tree is missing.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    tree = store_subdirectory(journal, "trees", step["tree"])
    if check_mode or os.path.isdir(tree):
        return {"changed": not os.path.isdir(tree)}
    unpack_image(Engine(step, journal.store), step["image"], tree, journal)
    return {"changed": True}


if __name__ == "__main__":
    run_step(apply, "unpack_image")
