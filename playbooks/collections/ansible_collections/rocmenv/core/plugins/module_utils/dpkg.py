"""Reads dpkg's database."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from .step import run

FIELDS = (
    "${binary:Package}\t${Architecture}\t${db:Status-Abbrev}\t${Version}\t${db-fsys:Last-Modified}"
    "\t${Pre-Depends},${Depends}\t${Recommends}\t${Provides}\n"
)


class DpkgPackage(NamedTuple):
    # dpkg's three letters: what is wanted, the state, and R where it must be reinstalled.
    status: str
    version: str
    # Each entry lists alternatives.
    depends: list[list[str]]
    provides: list[str]
    architecture: str
    # dpkg refuses the bare name of a library that is there for two architectures, as with Steam or Wine.
    dpkg_name: str
    recommends: list[list[str]]
    # When it was installed or last updated, in seconds since the epoch.
    unpacked_at: int

    @property
    def on_hold(self) -> bool:
        return self.status[0] == "h"

    @property
    def present(self) -> bool:
        return self.status[1] not in "nc"

    @property
    def unfinished(self) -> bool:
        return self.status[1] in "HUF" or self.status[2:] == "R"


def read_packages() -> dict[str, DpkgPackage]:
    """Returns every package that dpkg knows, by its name in apt: name:architecture for a foreign one, else bare."""
    native = (run(["dpkg", "--print-architecture"], log=False).strip(), "all")
    packages = {}
    for line in run(["dpkg-query", "--show", "--showformat", FIELDS], log=False).splitlines():
        if line.count("\t") != FIELDS.count("\t"):
            continue
        dpkg_name, architecture, status, version, unpacked_at, depends, recommends, provides = line.split("\t")
        suffix = "" if architecture in native else f":{architecture}"
        packages[dpkg_name.partition(":")[0] + suffix] = DpkgPackage(
            status=status,
            version=version,
            depends=_groups(depends, suffix),
            provides=_names(provides.split(",")),
            architecture=architecture,
            dpkg_name=dpkg_name,
            recommends=_groups(recommends, suffix),
            unpacked_at=int(unpacked_at or 0),
        )
    return packages


def present_among(names: Iterable[str], packages: dict[str, DpkgPackage]) -> list[str]:
    """Those of the names that are installed, in their order."""
    return [name for name in names if name in packages and packages[name].present]


def with_dependencies(roots: Iterable[str], packages: dict[str, DpkgPackage]) -> set[str]:
    """Those of the roots that are installed, and all that they depend on."""
    return set(needed_by(roots, packages))


def needed_by(roots: Iterable[str], packages: dict[str, DpkgPackage]) -> dict[str, str]:
    """Maps each installed root, and all that it depends on, to a root that needs it.

    Among a dependency's alternatives, one that is needed already is preferred.
    """
    providers: dict[str, list[str]] = {}
    for name, package in packages.items():
        if package.present:
            providers.setdefault(name, []).insert(0, name)
            for virtual in package.provides:
                providers.setdefault(virtual, []).append(name)
    needed = {name: name for name in present_among(roots, packages)}
    waiting = sorted(needed)
    while waiting:
        current = waiting.pop()
        for group in packages[current].depends:
            choices = [provider for name in group for provider in providers.get(name, [])]
            if choices and needed.keys().isdisjoint(choices):
                needed[choices[0]] = needed[current]
                waiting.append(choices[0])
    return needed


def was_interrupted(packages: dict[str, DpkgPackage]) -> bool:
    pending_updates = any(name.isdigit() for name in os.listdir("/var/lib/dpkg/updates"))
    return pending_updates or any(package.unfinished for package in packages.values())


def _groups(relations: str, suffix: str) -> list[list[str]]:
    """Parses a field such as Depends into the alternatives of each dependency."""
    groups = [_names(group.split("|")) for group in relations.split(",") if group.strip()]
    # A foreign package may depend on its own architecture's copy, or on a native tool.
    return [[each + suffix for each in group] + group if suffix else group for group in groups]


def _names(relations: list[str]) -> list[str]:
    return [re.split(r"[\s(:]", relation.strip())[0] for relation in relations if relation.strip()]
