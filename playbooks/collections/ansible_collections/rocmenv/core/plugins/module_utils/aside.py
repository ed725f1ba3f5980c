"""Changes to files that are not ours, made so that every other byte, the mode and the owner stay."""

from __future__ import annotations

import os

from .directories import delete_tree
from .step import run

MARK = b"# set aside by rocmenv: "


def read_lines(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return file.read().split(b"\n")


def rewrite(path: str, lines: list[bytes]) -> None:
    path = os.path.realpath(path)
    # apt and modprobe pass over a name that ends in a tilde. The tilde alone would be an editor's backup.
    draft = path + ".rocmenv-new~"
    copy(path, draft)
    with open(draft, "wb") as file:
        file.write(b"\n".join(lines))
        file.flush()
        os.fsync(file.fileno())
    os.replace(draft, path)


def copy(source: str, destination: str) -> None:
    """Whole or not at all, also from one file system to another."""
    draft = destination + ".rocmenv~"
    delete_tree(draft)
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    run(["cp", "--archive", "--no-target-directory", "--", source, draft])
    delete_tree(destination)
    os.replace(draft, destination)
