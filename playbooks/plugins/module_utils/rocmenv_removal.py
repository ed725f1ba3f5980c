"""Takes packages away again, sparing those that something else has come to need."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ansible.module_utils import rocmenv_apt as apt
from ansible.module_utils.rocmenv_apt_lock import wait_for_locks
from ansible.module_utils.rocmenv_dpkg import Package, read_packages, with_dependencies
from ansible.module_utils.rocmenv_journal import Journal
from ansible.module_utils.rocmenv_step import run


def removable(
    names: Collection[str], restore: Sequence[str], journal: Journal, packages: dict[str, Package]
) -> set[str]:
    held = journal.data["packages"]
    automatic = apt.automatic_packages()
    # Somebody who marked one of our dependencies as manually installed wants it for themselves.
    adopted = {name for name in names if held.get(name, {}).get("automatic") and name not in automatic}
    candidates = {name for name in names if name in packages and packages[name].present}
    candidates -= {name for name in adopted if name in packages and not packages[name].unfinished}
    # What a package needs today says nothing about the version that is about to come back.
    restored = {_package_name(item, packages) for item in restore}
    graph = {name: package._replace(depends=[]) if name in restored else package for name, package in packages.items()}
    return candidates - with_dependencies(packages.keys() - candidates, graph)


def remove_packages(journal: Journal, names: Collection[str], restore: Sequence[str]) -> None:
    """One transaction, so that a kernel's metapackage never lacks its image."""
    if not names and not restore:
        return
    arguments = ["--allow-downgrades", *restore, *(f"{name}-" for name in sorted(names))]
    apt.simulate(arguments, may_remove=names)
    automatic = apt.automatic_packages()
    apt.commit(journal, arguments, may_remove=names)
    apt.mark("auto", automatic.intersection(_package_name(item, automatic) for item in restore))


def purge_configuration(journal: Journal, names: Collection[str]) -> None:
    """Configuration that was there before the package was installed is not ours to delete."""
    packages = read_packages()
    held = journal.data["packages"]
    leftovers = [name for name in names if name in packages and packages[name].status[1] == "c"]
    ours = [packages[name].dpkg_name for name in leftovers if not held.get(name, {}).get("had_configuration")]
    if ours:
        wait_for_locks()
        run(["dpkg", "--purge", *ours])


def disown(journal: Journal, owner: str, names: list[str]) -> None:
    held = journal.data["packages"]
    packages = read_packages()
    released = []
    for name in (name for name in names if owner in held.get(name, {}).get("owners", ())):
        held[name]["owners"].remove(owner)
        if not held[name]["owners"] and not held.pop(name)["automatic"]:
            released.append(name)
    # We had marked these as manually installed. From now on apt may clear them away when nothing needs them.
    apt.mark("auto", (name for name in released if name in packages and packages[name].present))
    journal.save()


def _package_name(item: str, known: Collection[str]) -> str:
    """From "name/suite", or from a path that ends in name_version_architecture.deb. A foreign one is name:i386."""
    if not item.endswith(".deb"):
        return item.partition("/")[0]
    name, *rest = item.rpartition("/")[2].removesuffix(".deb").split("_")
    return next((f"{name}:{word}" for word in rest if f"{name}:{word}" in known), name)
