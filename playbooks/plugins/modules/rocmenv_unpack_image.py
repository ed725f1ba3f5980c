"""Unpacks a machine-wide image as the tree that users enter."""

from __future__ import annotations

import os
from typing import Any

from ansible.module_utils.rocmenv_directories import directory_in
from ansible.module_utils.rocmenv_engine import Engine
from ansible.module_utils.rocmenv_journal import Journal
from ansible.module_utils.rocmenv_step import run_step
from ansible.module_utils.rocmenv_tree import unpack_image


def apply(step: dict[str, Any], journal: Journal, check_mode: bool) -> dict[str, Any]:
    tree = directory_in(journal, "trees", step["tree"])
    if check_mode or os.path.isdir(tree):
        return {"changed": not os.path.isdir(tree)}
    unpack_image(Engine(step, journal.store), step["image"], tree, journal)
    return {"changed": True}


if __name__ == "__main__":
    run_step(apply)
