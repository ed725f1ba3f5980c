"""Unpacks a bundle's directories in the store."""

from __future__ import annotations

import os
import re
import tarfile
from typing import IO, Any

from ..module_utils.bundle import payload
from ..module_utils.filesystem import delete_tree
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepError, StepResult, run_step, store_subdirectory
from ..module_utils.tar import set_mode_and_time, unpack

DOCUMENTATION = r"""
module: unpack_files
short_description: Unpack a bundle's virtual environment and workloads
description:
  - Checks the bundle's SHA-256, unpacks its directories in the store, and rewrites the paths of the other machine in
    their scripts and links.
  - In check mode it reports a change without looking, since a plan has this step only where it is needed.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""

# Scripts, launchers and settings are far smaller.
LARGEST_TEXT = 1 << 18


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    if check_mode:
        return {"changed": True}
    moves: dict[str, str] = step["moves"]
    olds = re.compile("|".join(map(re.escape, moves)))

    def moved(text: str) -> str:
        return olds.sub(lambda match: moves[match[0]], text)

    def rewrite(member: tarfile.TarInfo, content: IO[bytes], path: str) -> bool:
        if member.size > LARGEST_TEXT:
            return False
        data = content.read()
        with open(path, "xb") as file:
            file.write(data if b"\0" in data else os.fsencode(moved(os.fsdecode(data))))
        set_mode_and_time(member, path)
        return True

    os.umask(0o022)
    draft = os.path.join(journal.store, "cache", "bundle")
    delete_tree(draft)
    os.makedirs(draft)
    try:
        with payload(step["bundle"]) as source:
            unpack(source, draft, under="store/", write=rewrite)
        for link in _links(draft):
            if (target := moved(os.readlink(link))) != os.readlink(link):
                os.remove(link)
                os.symlink(target, link)
        for new in moves.values():
            _put_in_place(draft, new, journal)
    finally:
        delete_tree(draft)
    return {"changed": True}


def _links(top: str) -> list[str]:
    paths = (os.path.join(parent, name) for parent, folders, files in os.walk(top) for name in folders + files)
    return list(filter(os.path.islink, paths))


def _put_in_place(draft: str, path: str, journal: JournalFile) -> None:
    """Moves an unpacked directory to its path. No record names that yet, so only an interruption leaves one there."""
    folder, name = path.split("/")[-2:]
    source, destination = os.path.join(draft, folder), store_subdirectory(journal, folder, name)
    if os.path.islink(source) or not os.path.isdir(source):
        raise StepError("bad-bundle", f"the bundle lacks its {folder}", "write it again with rocmenv export")
    delete_tree(destination)
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    os.rename(source, destination)


if __name__ == "__main__":
    run_step(apply, "unpack_files")
