"""Hides a library's faulty GPU kernels, by pointing it at a folder of links in which sound ones stand for them.

profiles/kernel-folders.json says where that is needed. It is read at each activation and not kept in the record, so an
environment that was installed before a fault was known is mended too. One script makes the folder wherever the files
are: on the host, in a container, or in an exported image.
"""

from __future__ import annotations

import os

from rocmenv.environments import quickjson, store
from rocmenv.environments.quoting import quote_sh
from rocmenv.environments.store import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_HERE = os.path.dirname(os.path.realpath(__file__))
# In a wheel, and in a checkout. resources.py would import typing.
_PROFILES = (f"{_HERE}/../data/profiles", f"{_HERE}/../../profiles")
IN_CONTAINER = "/run/rocmenv/kernels"
_entries: dict[str, Any] = {}


class KernelFolder:
    """One entry of the profile, for the ROCm under `prefix`."""

    def __init__(self, fault: str, entry: dict[str, Any], prefix: str) -> None:
        self.fault = fault
        self.variable: str = entry["variable"]
        self.warning = f"the faulty kernels for {entry['target']} cannot be hidden, so results may be wrong"
        links = (f"{name}={sound}" for name, sound in entry["links"].items())
        self._arguments = [prefix, entry["folders"], entry["faulty"], *links]

    def command(self, parent: str = "") -> list[str]:
        """The command that makes the folder under `parent`, by default in the user's cache, and prints its path."""
        with open(f"{_HERE}/shells/kernel-folder.sh", encoding="utf-8") as script:
            code = "".join(line for line in script if not line.startswith("#"))
        return ["/bin/sh", "-c", code, "kernel-folder", parent, *self._arguments]

    def shell_code(self, parent: str, setter: str) -> str:
        """Shell code that makes the folder, and runs `setter` with its path in $rocmenv_folder."""
        return (
            f"rocmenv_folder=$({' '.join(map(quote_sh, self.command(parent)))}) ||"
            f" echo {quote_sh(f'warning: {self.warning}')} >&2\n"
            f'[ -z "$rocmenv_folder" ] || {setter}\nunset rocmenv_folder\n'
        )

    def make(self) -> str | None:
        """Makes the folder on this machine. Returns its path, nothing if no kernel is faulty, or None if it fails."""
        command = self.command(os.path.join(store.cache_directory(), "kernels"))
        reading, writing = os.pipe()
        # subprocess would cost more to import than the script takes.
        output = [(os.POSIX_SPAWN_DUP2, writing, 1)]
        process = os.posix_spawn(command[0], command, {"PATH": os.defpath}, file_actions=output)
        os.close(writing)
        with open(reading, "rb") as printed:
            path = os.fsdecode(printed.read().removesuffix(b"\n"))
        return None if os.waitpid(process, 0)[1] else path


def read_entries() -> dict[str, Any]:
    """The profile's entries, by the id of the fault that each avoids. The file is read once."""
    if not _entries:
        with open(f"{next(filter(os.path.isdir, _PROFILES))}/kernel-folders.json", "rb") as file:
            entries = quickjson.loads(file.read())
        assert isinstance(entries, dict)
        _entries.update(entries)
    return _entries


def is_own_folder(path: str) -> bool:
    """Whether a path has the form of those that the script makes."""
    parent, name = os.path.split(path)
    return name.isdecimal() and os.path.basename(parent) == "kernels"


def kernel_folders(record: Record, present: Iterable[str | None] = ()) -> list[KernelFolder]:
    """The folders that an environment needs, for its own targets or for the `present` ones of this machine."""
    major = record["rocm"].partition(".")[0]
    # Somebody's own build may have the fault mended. The distribution's packages are known.
    if not major.isdecimal() or not record["prefix"] or (record["external"] and record["channel"] != "distro"):
        return []
    targets = record["build_targets"] or tuple(present)
    # A distribution upgrade replaces the host's packages under their record, so there the folders' names decide.
    follows_system = record["channel"] == "distro" and record["kind"] != "container"
    return [
        KernelFolder(fault, entry, record["prefix"])
        for fault, entry in read_entries().items()
        if entry["target"] in targets and (follows_system or int(major) >= entry["since_rocm"])
    ]
