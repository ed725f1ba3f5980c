"""Plans `rocmenv rollback`: takes back a run, by default the latest that has not been taken back."""

import re
from posixpath import basename

import msgspec

from rocmenv.errors import RefusedError
from rocmenv.formats.journal import Run
from rocmenv.formats.record import Environment
from rocmenv.machine.bootloader import GRUB_FILE
from rocmenv.machine.model import AptSource, Machine
from rocmenv.planning.apt.ownership import (
    edited_notes,
    is_edited,
    leave_groups,
    machine_journal,
    rejoin_groups,
    removal_step,
    staying_notes,
    with_edited_notes,
)
from rocmenv.planning.apt.stale_sources import stale_files
from rocmenv.planning.commands.damaged_store import require_journals
from rocmenv.planning.commands.preflight import assemble
from rocmenv.planning.commands.service_effects import undo_services
from rocmenv.planning.host.boot_rollback import (
    is_running,
    kernels_brought,
    leave_running_kernel,
    lost_updates,
    prepare_boot,
    reverse_changes,
)
from rocmenv.planning.host.driver_removal import FAILED_DRIVER
from rocmenv.planning.host.kernel import OWNER as KERNEL_OWNER
from rocmenv.planning.host.layer import BOOT_OWNERS
from rocmenv.planning.kinds.activation import restore_default
from rocmenv.planning.kinds.lifecycle import after_replacing, drop_environment, put_environment
from rocmenv.planning.kinds.outdated import relocated, why_unpackaged
from rocmenv.planning.kinds.workload_steps import USERS_WORKLOAD
from rocmenv.planning.plan import Contribution, Note, Plan
from rocmenv.planning.request import Context
from rocmenv.planning.rules.history import history, last_undoable, numbered_run
from rocmenv.planning.steps import ConfigFiles, PutBack, RemovePackages, owner_of

_OWN_SOURCE = re.compile(r"^URIs: (\S+)\nSuites: (\S+)", re.MULTILINE)


def plan_rollback(context: Context, number: int | None = None) -> Plan:
    machine = context.machine
    require_journals(machine)
    run = last_undoable(machine) if number is None else numbered_run(number, machine)
    if run is None:
        raise RefusedError("nothing-to-undo", "rocmenv has changed nothing here that it could undo", "rocmenv history")
    run, outdated = _for_this_system(_not_superseded(run, machine), context)
    going = kernels_brought(run.packages, machine)
    if is_running(going, machine):
        parts = leave_running_kernel(going, f"rocmenv rollback {number or ''}".strip(), context)
        return assemble("rollback", f"undo {run.title}, stage 1 of 2", parts, machine)

    run, services_gone, services_back = undo_services(run, machine)
    sources_back, others_back = _undo_repairs(run)
    parts = services_gone + sources_back + _undo_records(run, context)
    handled = {step.owner for step in parts.steps if isinstance(step, (RemovePackages, ConfigFiles))}
    owners = [*(change.owner for change in run.files.values()), *(change.owner for change in run.packages.values())]
    reinstalled = {owner_of(change.before) for change in run.records.values() if change.before}
    for owner in reversed(dict.fromkeys(owners)):
        if owner not in (*handled, FAILED_DRIVER):
            packages = _undo_packages(run, owner, machine, restore=owner not in reinstalled)
            files = _undo_files(run, owner, machine) if owner not in reinstalled else Contribution()
            # A source goes after its packages, and comes back before them.
            parts += packages + files if owner in run.new_owners else files + packages
    owners += [item.owner for item in run.set_aside.values()]
    parts += others_back + leave_groups(run.memberships) + rejoin_groups(run.left_groups)
    parts += restore_default(run, parts, machine)
    parts += prepare_boot(owners, run.packages, machine, was_prepared=run.boot_prepared)
    parts += services_back
    written = [path for path, change in run.files.items() if change.before is None]
    parts += outdated + _what_stays(run) + Contribution(notes=lost_updates(run.packages, written, context))
    parts = with_edited_notes(parts, machine)
    parts += _unseen_users(run, parts) + _mark_in_idle_stores(run, parts, machine)
    return assemble("rollback", f"undo {run.title}", parts, machine, undoes=run.id)


def _for_this_system(run: Run, context: Context) -> tuple[Run, Contribution]:
    """The run without what would bring back the system as it was before a distribution upgrade, and notes on that."""
    sources = _stale_if_restored(run, context)
    records = {name: change for name, change in run.records.items() if not _can_return(change.before, context)}
    owners = {owner_of(each) for change in records.values() for each in (change.before, change.after) if each}
    owners |= {f"modulefile:{name}" for name in records}
    system = context.machine.system.name
    messages = [f"{name} does not go back to what it was, since {system} has no packages for that" for name in records]
    if sources:
        messages.append(f"these are not for {system}, and do not come back: {', '.join(map(basename, sources))}")
    rest = msgspec.structs.replace(
        run,
        records={name: change for name, change in run.records.items() if name not in records},
        packages={
            name: change for name, change in run.packages.items() if change.owner.partition("/")[0] not in owners
        },
        files={
            path: change
            for path, change in run.files.items()
            if path not in sources and change.owner.partition("/")[0] not in owners
        },
    )
    return rest, Contribution(notes=tuple(Note("cannot-restore", "warning", message) for message in messages))


def _stale_if_restored(run: Run, context: Context) -> list[str]:
    """Our sources and pins whose earlier text is for another release of the distribution."""
    texts = {path: change.before for path, change in run.files.items() if change.before}
    sources = tuple(
        AptSource(path=path, uri=found[1], suite=found[2], components=())
        for path, text in texts.items()
        if (found := _OWN_SOURCE.search(text))
    )
    apt = msgspec.structs.replace(context.machine.apt, sources=sources)
    return [each.path for each in stale_files(context.with_machine(own_files=texts, apt=apt))]


def _can_return(environment: Environment | None, context: Context) -> bool:
    return environment is None or why_unpackaged(environment, context) is None


def _not_superseded(run: Run, machine: Machine) -> Run:
    """The run without what a later `uninstall` or `use` has changed, since those stay in force."""
    later = [each for each in _since(run, machine)[1:] if each.action in ("uninstall", "use") and each.state == "done"]
    settled = {path for each in later for path in each.files}
    listed = {(each.name, each.scope) for each in machine.environments}
    gone = {
        name: change
        for name, change in run.records.items()
        if change.after and (name, change.after.scope) not in listed and any(name in each.records for each in later)
    }
    owners = {owner_of(change.before) for change in gone.values() if change.before}
    return msgspec.structs.replace(
        run,
        default_before=None if any(each.action == "use" for each in later) else run.default_before,
        records={name: change for name, change in run.records.items() if name not in gone},
        files={
            path: change
            for path, change in run.files.items()
            if path not in settled and not (change.before and change.owner.partition("/")[0] in owners)
        },
        packages={
            name: change
            for name, change in run.packages.items()
            if change.after or change.owner.partition("/")[0] not in owners
        },
    )


def _since(run: Run, machine: Machine) -> tuple[Run, ...]:
    """The history from this run on."""
    runs = history(machine)
    return runs[[each.id for each in runs].index(run.id) :]


def _undo_repairs(run: Run) -> tuple[Contribution, Contribution]:
    """Plans the return of the files that `doctor --fix` set aside: those before the packages, and those after.

    A source comes first only if packages must be fetched, since a bad one or a stale DKMS tree would stop them.
    """
    gone = {name: change for name, change in run.packages.items() if change.after is None}
    failed = [name for name, change in gone.items() if change.owner == FAILED_DRIVER]
    must_fetch = any(not change.kept for name, change in gone.items() if name not in failed)
    steps = [
        PutBack(
            summary=f"Put back {path}",
            reason="set aside by rocmenv",
            path=path,
            kept=item.kept,
            refresh=must_fetch and path.startswith("/etc/apt/"),
        )
        for path, item in run.set_aside.items()
    ]
    stays = [f"{', '.join(failed)} will not come back, as the driver's build would fail again"] if failed else []
    if run.finished:
        stays.append("the installation that was finished stays finished")
    notes = tuple(Note("cannot-restore", "info", message) for message in stays)
    first, last = (tuple(step for step in steps if step.refresh is early) for early in (True, False))
    return Contribution(steps=first), Contribution(steps=last, notes=notes)


def _undo_records(run: Run, context: Context) -> Contribution:
    parts = Contribution()
    installed = {(each.name, each.scope): each for each in context.machine.environments}
    for name, change in reversed(run.records.items()):
        # A store that the run left alone may hold another environment of this name.
        touched = (installed.get((name, record.scope)) for record in (change.after, change.before) if record)
        current = next(filter(None, touched), None)
        returning = (relocated(change.before, context.machine),) if change.before else ()
        if returning:
            parts += put_environment(returning[0], current, context)
        elif current:
            parts += drop_environment(current, context)
        # The next one must spare what this one has come back to, such as an image that both had.
        context = after_replacing(current, returning, context)
    return parts


def _undo_packages(run: Run, owner: str, machine: Machine, *, restore: bool) -> Contribution:
    held = {name for name, package in machine_journal(machine).packages.items() if owner in package.owners}
    changes = {
        name: change
        for name, change in run.packages.items()
        if change.owner == owner
        # What the owner has given up since was spared then, has passed to its successor, or is somebody else's now.
        if ((restore or bool(change.kept and change.after)) if change.before else name in held or owner in BOOT_OWNERS)
    }
    reversal = reverse_changes(changes, owner, machine)
    release = owner in run.new_owners
    if not (reversal.remove or reversal.restore or (held and (release or reversal.staying))):
        return Contribution(notes=staying_notes(reversal.staying))
    reason = f"changed for the {owner.partition('@')[0].replace('host:', '').replace(':', ' ')}"
    return removal_step(owner, reversal, reason, machine, release=release)


def _undo_files(run: Run, owner: str, machine: Machine) -> Contribution:
    earlier = {path: change.before for path, change in run.files.items() if change.owner == owner}
    # The first stage fixed the boot loader's default.
    first = next((each for each in _since(run, machine) if GRUB_FILE in each.files), None)
    if owner == KERNEL_OWNER and first:
        earlier[GRUB_FILE] = first.files[GRUB_FILE].before
    differing = {path: text for path, text in earlier.items() if machine.own_files.get(path) != text}
    # The step itself spares an edited file that is to go, and gives up our claim on it.
    files = {path: text for path, text in differing.items() if text is None or not is_edited(path, machine)}
    verb = "Restore" if any(files.values()) else "Remove"
    step = ConfigFiles(
        summary=f"{verb} {', '.join(map(basename, files))}", reason="written by rocmenv", owner=owner, files=files
    )
    return Contribution(steps=(step,) if files else (), notes=edited_notes(differing, machine))


def _mark_in_idle_stores(run: Run, parts: Contribution, machine: Machine) -> Contribution:
    """Plans an empty step for each store that holds the run and has no other step.

    Only a play marks the run as undone, and a store with no step gets no play.
    """
    steps = (
        ConfigFiles(summary="Mark it as undone", reason="nothing of it is left", scope=scope, owner="", files={})
        for scope, journal in machine.journals.items()
        if any(each.id == run.id and each.state != "undone" for each in journal.runs)
        if all(step.scope != scope for step in parts.steps)
    )
    return Contribution(steps=tuple(steps))


def _unseen_users(run: Run, parts: Contribution) -> Contribution:
    """Warns if this removes packages that another user's environment needs.

    Root and other users see only the machine's half of a change to a user's own environment.
    """
    owners = (step.owner for step in parts.steps if isinstance(step, RemovePackages) and step.remove)
    found = filter(None, map(USERS_WORKLOAD.fullmatch, owners)) if not run.records else ()
    messages = (
        f"{user}'s own environment {name} may still need these packages; to undo both, as {user}: rocmenv rollback"
        for name, user in (match.groups() for match in found)
    )
    return Contribution(notes=tuple(Note("half-undone", "warning", message) for message in messages))


def _what_stays(run: Run) -> Contribution:
    updated = [name for name, change in run.packages.items() if change.before and change.after and not change.kept]
    notes = []
    if updated:
        message = f"these were updated on the way, and cannot be taken back: {', '.join(updated)}"
        notes.append(Note("cannot-restore", "info", message))
    if any(change.before for change in run.records.values()):
        message = "an environment comes back with today's packages of its release, and without what was added by hand"
        notes.append(Note("cannot-restore", "info", message))
    if run.packages:
        notes.append(Note("cannot-restore", "info", "system accounts and groups that packages created stay"))
    return Contribution(notes=tuple(notes))
