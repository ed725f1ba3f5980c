"""The directories of a store that are made and deleted whole."""

from __future__ import annotations

import os
import shutil

from .journal import JournalFile
from .step import StepError


def directory_in(journal: JournalFile, folder: str, directory: str) -> str:
    """The name comes from a record, which must not be able to point a deletion anywhere else."""
    if "/" in directory or directory.startswith(".") or not directory:
        raise StepError("foreign-file", f"{directory!r} is no name for a directory in {folder}", refused=True)
    return os.path.join(journal.store, folder, directory)


def delete_tree(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.remove(path)
