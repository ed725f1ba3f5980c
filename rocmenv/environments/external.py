"""Finds ROCm that something else put on the machine. It can be used like any environment, and is never removed.

Switching calls this, so it imports nothing but `os`.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    class Files(Protocol):
        def names(self, path: str) -> list[str]: ...
        def text(self, path: str) -> str: ...
        def exists(self, path: str) -> bool: ...
        def link(self, path: str) -> str: ...
        def resolve(self, path: str) -> str | None: ...


# The directories that AMD's trees are in, and how their names start.
PLACES = (("/opt", "rocm-"), ("/opt/rocm", "core-"))
# A link or a folder of links where packages put ROCm, and a tree of its own where somebody unpacked a tarball.
PLAIN_PREFIX = "/opt/rocm"
PROGRAMS = ("bin/hipcc", "bin/rocminfo")
LIBRARY_DIRECTORIES = ("lib", "lib/x86_64-linux-gnu")
UNKNOWN = "unknown"


def external_records(records: list[dict[str, Any]], files: Files | None = None) -> list[dict[str, Any]]:
    """A record for each ROCm tree that is not the prefix of one of `records`. With no `files`, this computer's."""
    files = files or _OwnFiles()
    taken = {record["prefix"] for record in records if record["kind"] == "system"}
    names = {record["name"] for record in records}
    found = []
    for prefix, version in _trees(files):
        name = f"external-{version}"
        if name in names or prefix in ("/usr", PLAIN_PREFIX):
            name = "external" + prefix.lower().replace("/", "-")
        if prefix not in taken and name not in names:
            names.add(name)
            found.append(_record(name, prefix, version, files))
    return found


class _OwnFiles:
    def names(self, path: str) -> list[str]:
        try:
            return sorted(os.listdir(path))
        except OSError:
            return []

    def text(self, path: str) -> str:
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return ""
        with open(path, encoding="ascii", errors="replace") as file:
            return file.read(8192)

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def link(self, path: str) -> str:
        return os.readlink(path) if os.path.islink(path) else ""

    def resolve(self, path: str) -> str | None:
        return os.path.realpath(path) if os.path.exists(path) else None


def _trees(files: Files) -> list[tuple[str, str]]:
    """The prefix and version of each ROCm tree.

    Removing AMD's packages often leaves directories behind, so a tree must hold a program.
    """
    trees = []
    for directory, stem in PLACES:
        for name in files.names(directory):
            prefix, numbers = f"{directory}/{name}", name.removeprefix(stem)
            if name.startswith(stem) and _is_plain(numbers) and not _is_alias(prefix, files):
                version = _stated_version(prefix, files) or _version(numbers)
                if version and any(files.exists(f"{prefix}/{program}") for program in PROGRAMS):
                    trees.append((prefix, version))
    if _holds_own_program(PLAIN_PREFIX, files):
        trees.append((PLAIN_PREFIX, _stated_version(PLAIN_PREFIX, files) or UNKNOWN))
    if _holds_own_program("/usr", files):
        trees.append(("/usr", _hip_version("/usr", files) or UNKNOWN))
    return trees


def _record(name: str, prefix: str, version: str, files: Files) -> dict[str, Any]:
    has_math = any(files.exists(f"{prefix}/{directory}/librocblas.so") for directory in LIBRARY_DIRECTORIES)
    return {
        "format": 1,
        "name": name,
        "scope": "machine",
        "kind": "system",
        "channel": "distro" if prefix == "/usr" else "amd",
        "release": version,
        "rocm": version,
        "usecase": ("math" if has_math else "hip") if files.exists(f"{prefix}/bin/hipcc") else "runtime",
        # Which cards it was meant for is not known, so none is hidden from it.
        "targets": [],
        "build_targets": [],
        "evidence": "shipped",
        "prefix": prefix,
        "packages": [],
        "extra_packages": [],
        "variables": {},
        "workloads": [],
        "external": True,
        "disk_mb": None,
        "details": {},
    }


def _holds_own_program(prefix: str, files: Files) -> bool:
    """Whether hipcc or rocminfo really lies in this prefix.

    AMD's packages put only links here, which lead out of the prefix or to a tree that has a version in its name.
    """
    places = filter(None, (files.resolve(f"{prefix}/{program}") for program in PROGRAMS))
    return any(place.startswith(f"{prefix}/") and not _is_in_versioned_tree(place) for place in places)


def _is_in_versioned_tree(path: str) -> bool:
    return path.startswith(tuple(f"{directory}/{stem}" for directory, stem in PLACES))


def _is_alias(prefix: str, files: Files) -> bool:
    """Whether the prefix is only a link to another tree, as core-10 is to core-10.1.

    A link that leads to another disk is a tree in its own right.
    """
    return bool(files.link(prefix)) and _is_in_versioned_tree(files.resolve(prefix) or "")


def _stated_version(prefix: str, files: Files) -> str:
    return _version(files.text(f"{prefix}/.info/version").strip())


def _hip_version(prefix: str, files: Files) -> str:
    lines = (line.split() for line in files.text(f"{prefix}/include/hip/hip_version.h").splitlines())
    macros = {words[1]: words[2] for words in lines if len(words) == 3}
    return _version(f"{macros.get('HIP_VERSION_MAJOR')}.{macros.get('HIP_VERSION_MINOR')}")


def _version(text: str) -> str:
    """The leading dotted numbers: 6.4.1 of 6.4.1-83."""
    return text[: len(text) - len(text.lstrip("0123456789."))][:20].strip(".")


def _is_plain(text: str) -> bool:
    return text.isascii() and len(text) < 40 and text.replace(".", "").replace("-", "").isalnum()
