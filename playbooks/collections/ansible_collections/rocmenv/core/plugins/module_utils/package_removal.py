"""Removes packages, and spares those that somebody has put on hold, marked or come to need."""

from __future__ import annotations

import shutil
from collections.abc import Collection, Sequence

from . import apt
from .apt_lock import wait_for_locks
from .conffiles import edited_conffiles
from .dpkg import DpkgPackage, needed_by, present_among, read_packages, with_dependencies
from .journal import JournalFile, journal_time
from .step import run

ON_HOLD = "on hold"
MARKED = "marked as manually installed"
# Neither modprobe nor udev reads a file with this ending.
SAVED_ENDING = ".rocmenv-saved"


def removable(
    names: Collection[str], restore: Sequence[str], journal: JournalFile, packages: dict[str, DpkgPackage]
) -> set[str]:
    """Those of `names` that are installed and may be removed."""
    return set(present_among(names, packages)) - spared(names, restore, journal, packages).keys()


def spared(
    names: Collection[str], restore: Sequence[str], journal: JournalFile, packages: dict[str, DpkgPackage]
) -> dict[str, str]:
    """Those of `names` that are installed and must stay, each with the reason."""
    held = journal.data["packages"]
    automatic = apt.automatic_packages()
    present = set(present_among(names, packages))
    reasons = {}
    for name in present:
        if packages[name].on_hold:
            reasons[name] = ON_HOLD
        # We left it marked as a mere dependency, so somebody wants it for themselves.
        elif name in held and held[name].get("automatic") and name not in automatic and not packages[name].unfinished:
            reasons[name] = MARKED
    candidates = present - reasons.keys()
    # What a package needs today says nothing about the version that is about to come back.
    restored = {_package_name(item, packages) for item in restore}
    graph = {name: package._replace(depends=[]) if name in restored else package for name, package in packages.items()}
    recommended = _recommended_since(candidates, journal, packages, in_use(packages, automatic | candidates))
    needed = needed_by((packages.keys() - candidates) | recommended.keys(), graph)
    for name in candidates & needed.keys():
        root = needed[name]
        reasons[name] = f"recommended by {recommended[root]}" if root in recommended else f"needed by {root}"
    return reasons


def in_use(packages: dict[str, DpkgPackage], automatic: Collection[str]) -> set[str]:
    """The packages that somebody has asked for or put on hold, with all that they depend on or recommend."""
    graph = {name: package._replace(depends=package.depends + package.recommends) for name, package in packages.items()}
    return with_dependencies((name for name in packages if name not in automatic or packages[name].on_hold), graph)


def describe_spared(reasons: dict[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name in sorted(reasons):
        by_reason.setdefault(reasons[name], []).append(name)
    return [f"kept {', '.join(names)}: {reason}" for reason, names in by_reason.items()]


def remove_packages(journal: JournalFile, names: Collection[str], restore: Sequence[str]) -> None:
    """Removes and restores packages in one transaction, so that a kernel's metapackage never lacks its image."""
    if not names and not restore:
        return
    arguments = ["--allow-downgrades", *restore, *(f"{name}-" for name in sorted(names))]
    apt.simulate(arguments, may_remove=names)
    automatic = apt.automatic_packages()
    apt.commit(journal, arguments, may_remove=names)
    apt.mark("auto", automatic.intersection(_package_name(item, automatic) for item in restore))


def purge_configuration(journal: JournalFile, names: Collection[str], *, disable_edits: bool = False) -> list[str]:
    """Purges removed packages, but for those whose configuration was there before or has been edited. Returns notes.

    With `disable_edits` those are purged too, and each edited file is saved under a name that nothing reads.
    """
    packages = read_packages()
    held = journal.data["packages"]
    purged, notes = [], []
    for name in names:
        had_configuration = name in held and held[name].get("had_configuration")
        if name not in packages or packages[name].status[1] != "c" or had_configuration:
            continue
        edited = edited_conffiles(packages[name].dpkg_name)
        if edited and not disable_edits:
            notes.append(f"kept the configuration of {name}, as you edited {', '.join(edited)}")
            continue
        for path in edited:
            shutil.move(path, path + SAVED_ENDING)
            notes.append(f"{path}, which you edited, is now {path}{SAVED_ENDING}")
        purged.append(packages[name].dpkg_name)
    if purged:
        wait_for_locks()
        run(["dpkg", "--purge", *purged])
    return notes


def disown(journal: JournalFile, owners: list[str], names: list[str], *, keep: Collection[str] = ()) -> None:
    """Gives up the owners' claims on these packages. Those in `keep` have become the administrator's, mark and all."""
    held = journal.data["packages"]
    packages = read_packages()
    released = []
    for name in [name for name in dict.fromkeys(names) if set(owners) & set(owners_of(journal, name))]:
        held[name]["owners"] = [owner for owner in held[name]["owners"] if owner not in owners]
        if not held[name]["owners"] and not held.pop(name)["automatic"] and name not in keep:
            released.append(name)
    # We had marked these as manually installed. From now on apt may clear them away when nothing needs them.
    apt.mark("auto", (name for name in present_among(released, packages) if not packages[name].on_hold))
    journal.save()


def owners_of(journal: JournalFile, package: str) -> list[str]:
    held = journal.data["packages"]
    return held[package].get("owners", []) if package in held else []


def _recommended_since(
    candidates: set[str], journal: JournalFile, packages: dict[str, DpkgPackage], wanted: set[str]
) -> dict[str, str]:
    """Maps each candidate that a package installed later recommends to that package, if it is among `wanted`.

    Software that was there before did without them, and so does all that rocmenv installs.
    """
    held = journal.data["packages"]
    added_at: dict[str, str] = {}
    own_versions = set()
    for entry in journal.data["runs"]:
        for name, change in entry.get("packages", {}).items():
            own_versions.add((name, change["after"]))
            if change["before"] is None:
                added_at[name] = entry["time"]
    providers = {name: name for name, package in packages.items() if package.present}
    for name in sorted(providers, key=lambda name: name in candidates):
        for virtual in packages[name].provides:
            providers.setdefault(virtual, name)
    found: dict[str, str] = {}
    for name, package in sorted(packages.items()):
        was_added = name in held and held[name]["added"]
        is_ours = name in candidates or was_added or (name, package.version) in own_versions
        for group in package.recommends if name in wanted and not is_ours else ():
            choices = [providers[each] for each in group if each in providers]
            only_ours = choices and candidates.issuperset(choices) and choices[0] in held
            if only_ours and journal_time(package.unpacked_at) >= added_at.get(choices[0], ""):
                found.setdefault(choices[0], name)
    return found


def _package_name(item: str, known: Collection[str]) -> str:
    """The package's name in "name/suite", or in a path to name_version_architecture.deb. A foreign one is name:i386."""
    if not item.endswith(".deb"):
        return item.partition("/")[0]
    name, *rest = item.rpartition("/")[2].removesuffix(".deb").split("_")
    return next((f"{name}:{word}" for word in rest if f"{name}:{word}" in known), name)
