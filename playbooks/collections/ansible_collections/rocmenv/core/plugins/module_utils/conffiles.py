"""Finds the configuration files of a package that somebody has edited, which a purge would delete."""

from __future__ import annotations

import hashlib
import os
import re

from .filesystem import read_text
from .step import run

UCF = "/var/lib/ucf"
# Where an upgrade puts the edited file when it is told to take the maintainer's. A purge deletes these too.
BACKUP_ENDINGS = (".dpkg-old", ".dpkg-bak", ".ucf-old")


def edited_conffiles(dpkg_name: str) -> list[str]:
    listed = run(["dpkg-query", "--show", "--showformat=${Conffiles}\n", dpkg_name], log=False)
    shipped = dict(re.findall(r"^ (/.*) ([0-9a-f]{32})(?: obsolete| remove-on-upgrade)*$", listed, re.MULTILINE))
    shipped.update(_under_ucf(dpkg_name.partition(":")[0]))
    backups = [path + ending for path in shipped for ending in BACKUP_ENDINGS if os.path.lexists(path + ending)]
    return [path for path, checksum in shipped.items() if _differs(path, checksum)] + backups


def _under_ucf(package: str) -> dict[str, str]:
    """The checksum, by path, of each file that the package leaves to ucf. dpkg knows nothing of those."""
    registry, checksums = (
        re.findall(r"^(\S+)\s+(/.*)", read_text(f"{UCF}/{name}") or "", re.MULTILINE)
        for name in ("registry", "hashfile")
    )
    return {path: checksum for checksum, path in checksums if (package, path) in registry}


def _differs(path: str, checksum: str) -> bool:
    if not os.path.isfile(path):
        return os.path.lexists(path)
    with open(path, "rb") as file:
        return hashlib.md5(file.read(), usedforsecurity=False).hexdigest() != checksum
