"""Writes or removes configuration files of our own."""

from __future__ import annotations

from typing import Any

from ..module_utils.files import differing, put_files
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepResult, run_step


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    changed = bool(differing(step["files"]))
    if not check_mode:
        put_files(journal, step["owner"], step["files"])
    return {"changed": changed}


if __name__ == "__main__":
    run_step(apply, "config_files")
