"""Keeps the machine's `hipcc` and /opt/rocm where they point while releases come and go.

AMD's packages register alternatives, and in automatic mode the highest version takes over.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from .journal import JournalFile
from .step import attempt, run


@contextmanager
def preserved_alternatives(journal: JournalFile) -> Iterator[None]:
    """Points alternatives back where they were, if the block has moved them to another ROCm release.

    That puts them in manual mode. They go back to automatic as soon as that gives the same answer.
    """
    before = {name: path for name, (_, path) in read_selections().items()}
    try:
        yield
    finally:
        frozen = journal.data.setdefault("frozen_alternatives", [])
        for name in frozen:
            attempt(["update-alternatives", "--auto", name])
        thawed = set(frozen)
        frozen[:] = [
            name
            for name, (_, path) in read_selections().items()
            if (path.startswith("/opt/") or name in thawed)
            and before.get(name, path) != path
            and os.path.exists(before[name])
        ]
        journal.save()
        for name in frozen:
            attempt(["update-alternatives", "--set", name, before[name]])


def read_selections() -> dict[str, list[str]]:
    """The mode and the path of each alternative."""
    rows = (line.split(None, 2) for line in run(["update-alternatives", "--get-selections"], log=False).splitlines())
    return {row[0]: row[1:] for row in rows if len(row) == 3}
