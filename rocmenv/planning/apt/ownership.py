"""What rocmenv holds on a machine, according to its journal, and the steps that give it up."""

import hashlib
from collections.abc import Iterable, Mapping
from posixpath import basename

import msgspec

from rocmenv.formats.journal import Journal
from rocmenv.machine.model import Machine
from rocmenv.passwords import PRIVATE
from rocmenv.planning.apt.secrets import seems_written
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.steps import ConfigFiles, DeviceGroups, PackageSet, RemovePackages

FEW = 4
NOTHING_GOES = "Give up its share in packages that stay"
ON_HOLD = "on hold (apt-mark hold)"


class Reversal(msgspec.Struct, frozen=True, kw_only=True):
    """What undoing does with packages."""

    remove: tuple[str, ...] = ()
    # By name: a kept file's path, or the name again.
    restore: dict[str, str] = {}
    # Those that have become somebody else's, each with the reason.
    staying: dict[str, str] = {}
    # The versions that must not have changed by the time that the step runs.
    versions: dict[str, str] = {}


def machine_journal(machine: Machine) -> Journal:
    return machine.journals.get("machine") or Journal()


def holds_anything(owner: str, machine: Machine) -> bool:
    journal = machine_journal(machine)
    holders = (*(package.owners for package in journal.packages.values()), *journal.files.values())
    return any(owner in owners for owners in holders)


def added_only_for(owner: str, machine: Machine) -> list[str]:
    """The packages that rocmenv installed, and that no other owner shares."""
    return [name for name, held in machine_journal(machine).packages.items() if held.added and held.owners == (owner,)]


def is_satisfied(wanted: PackageSet, machine: Machine) -> bool:
    """Whether the packages are installed, and their sources, pins and keys are in place."""
    return (
        all(map(machine.apt.installed, wanted.names))
        and all(seems_written(path, text, machine) for path, text in wanted.files.items())
        and all(path in machine.own_files for path in wanted.keys)
    )


def write_step(owner: str, files: dict[str, str], machine: Machine, *, summary: str, reason: str) -> Contribution:
    """Plans the writing of those of the files that differ."""
    changed: dict[str, str | None] = {path: text for path, text in files.items() if machine.own_files.get(path) != text}
    step = ConfigFiles(summary=summary, reason=reason, owner=owner, files=changed)
    return Contribution(steps=(step,) if changed else ())


def disown_step(owner: str, reason: str, machine: Machine, *, other_owners: tuple[str, ...] = ()) -> Contribution:
    """Plans the removal of what was installed for these owners and that no other owner shares."""
    owners = {owner, *other_owners}
    if not any(holds_anything(each, machine) for each in owners):
        return Contribution()
    held = machine_journal(machine).packages
    names = (name for name, package in held.items() if package.added and owners.issuperset(package.owners))
    return removal_step(owner, Reversal(remove=tuple(names)), reason, machine, other_owners=other_owners)


def removal_step(
    owner: str,
    reversal: Reversal,
    reason: str,
    machine: Machine,
    *,
    release: bool = True,
    other_owners: tuple[str, ...] = (),
) -> Contribution:
    """Plans a reversal. The step names all that it removes, and notes name what somebody has made theirs."""
    touched = (*reversal.remove, *reversal.restore)
    staying = reversal.staying | {name: why for name in touched if (why := why_adopted(name, machine))}
    remove = tuple(sorted(name for name in reversal.remove if name not in staying))
    restore = {name: source for name, source in reversal.restore.items() if name not in staying}
    actions = []
    if named := tuple(name for name in remove if name in machine.apt.packages):
        actions.append(f"remove {list_packages(named)}")
    if restore:
        actions.append(f"bring back the earlier {', '.join(restore)}")
    owners = {owner, *other_owners} if release else set()
    going = [path for path, holders in machine_journal(machine).files.items() if owners.issuperset(holders)]
    if files := [basename(path) for path in going if not is_edited(path, machine)]:
        actions.append(f"delete {', '.join(files)}")
    summary = ", and ".join(actions) or NOTHING_GOES
    step = RemovePackages(
        summary=summary[0].upper() + summary[1:],
        reason=reason,
        owner=owner,
        other_owners=other_owners,
        remove=remove,
        restore=tuple(restore.values()),
        release=release,
        keep=tuple(sorted(staying)),
        versions={name: version for name, version in reversal.versions.items() if name not in staying},
    )
    return Contribution(steps=(step,), notes=staying_notes(staying) + edited_notes(going, machine))


def with_shared_packages(parts: Contribution, machine: Machine) -> Contribution:
    """The steps, with each shared package removed by the last of its owners that the plan releases."""
    before, steps, notes = machine_journal(machine).packages, [], Contribution(notes=parts.notes)
    for step in parts.steps:
        if isinstance(step, RemovePackages) and step.release:
            owners = {step.owner, *step.other_owners}
            shared = [
                name
                for name, held in machine_journal(machine).packages.items()
                if held.added and held.owners != before[name].owners and owners.issuperset(held.owners)
                if name not in (*step.remove, *step.keep)
            ]
            staying = {name: why for name in shared if (why := why_adopted(name, machine))}
            going = tuple(sorted(name for name in shared if name in machine.apt.packages and name not in staying))
            summary = (
                f"Remove {list_packages(going)}"
                if step.summary == NOTHING_GOES
                else f"{step.summary}; also remove {', '.join(going)}"
            )
            step = msgspec.structs.replace(
                step,
                summary=summary if going else step.summary,
                remove=step.remove + going,
                keep=(*step.keep, *staying),
            )
            notes += Contribution(notes=staying_notes(staying))
            machine = without_owners(owners, machine)
        steps.append(step)
    return msgspec.structs.replace(parts, steps=tuple(steps), notes=notes.notes)


def without_owners(owners: set[str], machine: Machine) -> Machine:
    """The machine once these owners have given up their packages and files."""
    journal = machine_journal(machine)

    def rest(holders: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(owner for owner in holders if owner not in owners)

    journal = msgspec.structs.replace(
        journal,
        packages={
            name: msgspec.structs.replace(held, owners=rest(held.owners))
            for name, held in journal.packages.items()
            if rest(held.owners)
        },
        files={path: rest(holders) for path, holders in journal.files.items() if rest(holders)},
    )
    return msgspec.structs.replace(machine, journals=machine.journals | {"machine": journal})


def leave_groups(memberships: Mapping[str, tuple[str, ...]]) -> Contribution:
    steps = (
        DeviceGroups(
            summary=f"Take {user} out of {' and '.join(groups)}", reason="added by rocmenv", user=user, leave=groups
        )
        for user, groups in memberships.items()
    )
    return Contribution(steps=tuple(steps), relogin=bool(memberships))


def rejoin_groups(left: Mapping[str, tuple[str, ...]]) -> Contribution:
    steps = (
        DeviceGroups(
            summary=f"Add {user} to {' and '.join(groups)} again", reason="taken out by rocmenv", user=user, join=groups
        )
        for user, groups in left.items()
    )
    return Contribution(steps=tuple(steps), relogin=bool(left))


def why_adopted(name: str, machine: Machine) -> str | None:
    """Why a package is no longer ours, as far as apt's marks tell. The step itself finds what needs a package."""
    package, journal = machine.apt.packages.get(name), machine_journal(machine)
    if package is None:
        return None
    if package.held:
        return ON_HOLD
    # An interrupted apt has had no chance to mark what it installed.
    left_automatic = name in journal.packages and journal.packages[name].automatic and not journal.dpkg_running
    return "marked as manually installed" if left_automatic and not package.automatic else None


def staying_notes(reasons: Mapping[str, str]) -> tuple[Note, ...]:
    """Notes on the packages that stay, one for each reason."""
    names = {why: sorted(name for name in reasons if reasons[name] == why) for why in reasons.values()}
    return tuple(Note("package-stays", "info", f"keeping {', '.join(each)}: {why}") for why, each in names.items())


def is_edited(path: str, machine: Machine) -> bool:
    """Whether somebody has changed a file of ours. Without a digest only the step can tell, by the file's time."""
    text = machine.own_files.get(path)
    return text != PRIVATE and is_foreign_text(text, path, machine_journal(machine))


def is_foreign_text(text: str | None, path: str, journal: Journal) -> bool:
    """Whether the journal knows the texts that rocmenv may have left at this path, and this is none of them."""
    digests = (journal.digests or {}).get(path)
    return digests is not None and text is not None and hashlib.sha256(text.encode()).hexdigest() not in digests


def edited_notes(paths: Iterable[str], machine: Machine) -> tuple[Note, ...]:
    edited = [path for path in paths if is_edited(path, machine)]
    return tuple(
        Note("file-stays", "info", f"keeping {path}: it was changed after rocmenv wrote it") for path in edited
    )


def with_edited_notes(parts: Contribution, machine: Machine) -> Contribution:
    """Adds a note for each file that the steps are to remove, and will find edited."""
    writes = (step for step in parts.steps if isinstance(step, ConfigFiles))
    going = (path for step in writes for path, text in step.files.items() if text is None)
    return parts + Contribution(notes=edited_notes(going, machine))


def list_packages(names: tuple[str, ...]) -> str:
    """Names every package, after their number if they are many."""
    return ", ".join(names) if len(names) <= FEW else f"{len(names)} packages: {', '.join(names)}"


def count_packages(names: tuple[str, ...]) -> str:
    """Names a few packages, or counts many. What is to be removed needs `list_packages`."""
    return ", ".join(names) if len(names) <= FEW else f"{len(names)} packages"
