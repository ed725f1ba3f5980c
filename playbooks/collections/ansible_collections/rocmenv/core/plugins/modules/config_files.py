"""Writes or removes configuration files of our own."""

from __future__ import annotations

from typing import Any

from ..module_utils.config_files import differing_files, put_files
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepResult, run_step

DOCUMENTATION = r"""
module: config_files
short_description: Write or remove rocmenv's configuration files
description:
  - Writes each file for the step's owner, and keeps its earlier text for a rollback. Every path must have C(rocmenv) in
    it.
  - A file is removed when its last owner gives it up, unless somebody has edited it. An edit that is overwritten is
    copied into the store.
  - In check mode it reports whether any file differs.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    changed = bool(differing_files(step["files"]))
    if not check_mode:
        put_files(journal, step["owner"], step["files"])
    return {"changed": changed}


if __name__ == "__main__":
    run_step(apply, "config_files")
