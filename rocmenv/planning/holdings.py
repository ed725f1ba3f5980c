"""What rocmenv holds on a machine, according to its journal."""

from rocmenv.machine.journal import Journal
from rocmenv.machine.model import Machine
from rocmenv.planning.packages import PackageSet
from rocmenv.planning.plan import Contribution
from rocmenv.planning.steps import RemovePackages, WriteFiles


def machine_journal(machine: Machine) -> Journal:
    return machine.journals.get("machine") or Journal()


def holds_anything(owner: str, machine: Machine) -> bool:
    journal = machine_journal(machine)
    holders = (*(package.owners for package in journal.packages.values()), *journal.files.values())
    return any(owner in owners for owners in holders)


def is_satisfied(wanted: PackageSet, machine: Machine) -> bool:
    return (
        all(map(machine.apt.installed, wanted.names))
        and all(machine.own_files.get(path) == text for path, text in wanted.files.items())
        and all(path in machine.own_files for path in wanted.keys)
    )


def write_step(owner: str, files: dict[str, str], machine: Machine, *, summary: str, reason: str) -> Contribution:
    """Writes those of the files that differ."""
    changed: dict[str, str | None] = {path: text for path, text in files.items() if machine.own_files.get(path) != text}
    step = WriteFiles(summary=summary, reason=reason, owner=owner, files=changed)
    return Contribution(steps=(step,) if changed else ())


def release_step(owner: str, reason: str, machine: Machine) -> Contribution:
    """Removes what was installed for an owner and that no other owner shares."""
    if not holds_anything(owner, machine):
        return Contribution()
    held = machine_journal(machine).packages
    names = tuple(sorted(name for name, package in held.items() if package.added and package.owners == (owner,)))
    summary = f"Remove {count_packages(names)}" if names else "Give up its share in packages that stay"
    return Contribution(steps=(RemovePackages(summary=summary, reason=reason, owner=owner, remove=names),))


def count_packages(names: tuple[str, ...]) -> str:
    """A few packages are named, and many are counted."""
    return ", ".join(names) if len(names) <= 4 else f"{len(names)} packages"
