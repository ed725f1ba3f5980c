"""Plans `rocmenv rollback`: takes back a run, by default the latest that has not been taken back."""

import re
from posixpath import basename

import msgspec

from rocmenv.errors import RefusedError
from rocmenv.machine.journal import Run
from rocmenv.machine.model import Kernel, Machine
from rocmenv.planning.checks import assemble
from rocmenv.planning.history import history, last_undoable, numbered_run
from rocmenv.planning.holdings import count_packages, machine_journal
from rocmenv.planning.host import BOOT_OWNERS, reboot_pending
from rocmenv.planning.kernel import GRUB_FILE, boot_by_default, kernel_order
from rocmenv.planning.kernel import OWNER as KERNEL_OWNER
from rocmenv.planning.lifecycle import drop_environment, put_environment
from rocmenv.planning.plan import Contribution, Note, Plan, Step
from rocmenv.planning.repairs import FAILED_DRIVER, undo_repairs
from rocmenv.planning.request import Context
from rocmenv.planning.steps import PrepareBoot, RemovePackages, SetGroups, WriteFiles, owner_of

_USERS_WORKLOAD = re.compile(r"environment:(.+?)@[^/]+/([^/]+)/[^/]+")


def plan_rollback(context: Context, number: int | None = None) -> Plan:
    machine = context.machine
    run = last_undoable(machine) if number is None else numbered_run(number, machine)
    if run is None:
        raise RefusedError("nothing-to-undo", "rocmenv has changed nothing here that it could undo", "rocmenv history")
    run = _not_superseded(run, machine)
    new_kernels = _kernels_brought_by(run, machine)
    running = machine.boot.running
    if running and any(kernel.release == running.release for kernel in new_kernels):
        parts = _return_to_old_kernel(running, new_kernels, f"rocmenv rollback {number or ''}".strip(), context)
        return assemble("rollback", f"undo {run.title}, stage 1 of 2", parts, machine)

    sources_back, others_back = undo_repairs(run)
    parts = sources_back + _undo_records(run, context)
    handled = {step.owner for step in parts.steps if isinstance(step, (RemovePackages, WriteFiles))}
    owners = [*(change.owner for change in run.files.values()), *(change.owner for change in run.packages.values())]
    reinstalled = {owner_of(change.before) for change in run.records.values() if change.before}
    for owner in reversed(dict.fromkeys(owners)):
        if owner not in (*handled, FAILED_DRIVER):
            packages = _undo_packages(run, owner, new_kernels, machine, restore=owner not in reinstalled)
            files = _undo_files(run, owner, machine) if owner not in reinstalled else Contribution()
            # A source goes after its packages, and comes back before them.
            parts += packages + files if owner in run.new_owners else files + packages
    owners += [item.owner for item in run.set_aside.values()]
    parts += others_back + _undo_memberships(run) + _prepare_boot(run, set(owners), machine) + _what_stays(run)
    parts += _unseen_users(run, parts) + _mark_in_idle_stores(run, parts, machine)
    return assemble("rollback", f"undo {run.title}", parts, machine, undoes=run.id)


def _not_superseded(run: Run, machine: Machine) -> Run:
    """Without what a later `uninstall` or `use` has settled, since those stay in force."""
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
    runs = history(machine)
    return runs[[each.id for each in runs].index(run.id) :]


def _kernels_brought_by(run: Run, machine: Machine) -> list[Kernel]:
    """The kernel that the run installed, and those that its metapackage has brought since."""
    own = [
        kernel
        for kernel in machine.boot.installed
        if (change := run.packages.get(kernel.package or "")) and change.before is None
    ]
    return [
        kernel
        for kernel in machine.boot.installed
        if any(
            (kernel.origin, kernel.flavour) == (first.origin, first.flavour)
            and kernel_order(kernel) >= kernel_order(first)
            for first in own
        )
    ]


def _return_to_old_kernel(running: Kernel, new_kernels: list[Kernel], again: str, context: Context) -> Contribution:
    """The running kernel is never removed. `again` is the command for the second stage."""
    boot = context.machine.boot
    others = [kernel for kernel in boot.installed if kernel not in new_kernels]
    if not others:
        message = f"{running.release} is the only kernel left, so it cannot be removed"
        raise RefusedError("running-kernel", message, f"install and boot another kernel, then: {again}")
    protected = machine_journal(context.machine).packages
    old = max(others, key=lambda kernel: (kernel.package in protected, kernel_order(kernel)))
    if old.release not in boot.grub_entries:
        message = f"{running.release} is running, so it cannot be removed yet"
        hint = f"reboot, choose {old.release} in the boot menu, then run: {again}"
        if boot.loader == "grub" and context.machine.manifest.privilege == "sudo":
            hint = f"only root may read the boot menu, so run this with sudo; or {hint}"
        raise RefusedError("running-kernel", message, hint)
    steps: tuple[Step, ...] = ()
    if boot.next is None or boot.next.release != old.release:
        steps = boot_by_default(old, f"{running.release} cannot be removed while it runs", context).steps
        steps += (PrepareBoot(summary="Write the boot menu", reason="it holds the default", update_grub=True),)
    note = Note("rollback-unfinished", "warning", f"reboot into {old.release}, then run `{again}` again")
    return Contribution(steps=steps, notes=(note,), reboot=True)


def _undo_records(run: Run, context: Context) -> Contribution:
    parts = Contribution()
    installed = {(each.name, each.scope): each for each in context.machine.environments}
    for name, change in reversed(run.records.items()):
        # A store that the run left alone may hold another environment of this name.
        touched = (installed.get((name, record.scope)) for record in (change.after, change.before) if record)
        current = next(filter(None, touched), None)
        if change.before:
            parts += put_environment(change.before, current, context)
        elif current:
            parts += drop_environment(current, context)
    return parts


def _undo_packages(run: Run, owner: str, new_kernels: list[Kernel], machine: Machine, *, restore: bool) -> Contribution:
    changes = {name: change for name, change in run.packages.items() if change.owner == owner}
    added = {name for name, change in changes.items() if change.before is None}
    if owner == KERNEL_OWNER:
        releases = tuple(kernel.release.removesuffix(kernel.flavour) for kernel in new_kernels)
        added |= {
            name
            for name in machine.apt.packages
            if name.startswith("linux-") and any(each in name for each in releases)
        }
    remove = tuple(sorted(added & machine.apt.packages.keys()))
    returning = {
        name: change.kept or name
        for name, change in changes.items()
        if restore and change.before and (change.kept or not change.after) and _version(name, machine) != change.before
    }
    journal = machine_journal(machine)
    release = owner in run.new_owners and any(owner in held.owners for held in journal.packages.values())
    if not (remove or returning or release):
        return Contribution()
    deeds = [f"remove {count_packages(remove)}"] * bool(remove)
    deeds += [f"bring back the earlier {count_packages(tuple(returning))}"] * bool(returning)
    summary = ", and ".join(deeds) or "release the packages that stay"
    step = RemovePackages(
        summary=summary[0].upper() + summary[1:],
        reason=f"changed for the {owner.partition('@')[0].replace('host:', '').replace(':', ' ')}",
        owner=owner,
        remove=remove,
        restore=tuple(returning.values()),
        release=owner in run.new_owners,
    )
    return Contribution(steps=(step,))


def _undo_files(run: Run, owner: str, machine: Machine) -> Contribution:
    earlier = {path: change.before for path, change in run.files.items() if change.owner == owner}
    # The first stage fixed the boot loader's default.
    first = next((each for each in _since(run, machine) if GRUB_FILE in each.files), None)
    if owner == KERNEL_OWNER and first:
        earlier[GRUB_FILE] = first.files[GRUB_FILE].before
    files = {path: text for path, text in earlier.items() if machine.own_files.get(path) != text}
    verb = "Restore" if any(files.values()) else "Remove"
    step = WriteFiles(
        summary=f"{verb} {', '.join(map(basename, files))}", reason="written by rocmenv", owner=owner, files=files
    )
    return Contribution(steps=(step,) if files else ())


def _undo_memberships(run: Run) -> Contribution:
    steps = (
        SetGroups(
            summary=f"Take {user} out of {' and '.join(groups)}", reason="added by rocmenv", user=user, leave=groups
        )
        for user, groups in run.memberships.items()
    )
    return Contribution(steps=tuple(steps), relogin=bool(run.memberships))


def _prepare_boot(run: Run, owners: set[str], machine: Machine) -> Contribution:
    changed = owners.intersection(BOOT_OWNERS)
    if not changed or not (run.boot_prepared or machine.gpus):
        return Contribution()
    # Until the reboot that the run asked for, the machine still runs as it did before.
    due = bool(machine.gpus and changed - {KERNEL_OWNER}) and not reboot_pending(machine)
    step = PrepareBoot(
        summary="Prepare the next boot",
        reason="the boot menu and the initramfs must match what is installed",
        rebuild_initramfs=changed != {KERNEL_OWNER},
        kernel=machine.boot.running.release if machine.boot.running else None,
        update_grub=KERNEL_OWNER in changed,
        reboot_due=due,
    )
    return Contribution(steps=(step,), reboot=due)


def _mark_in_idle_stores(run: Run, parts: Contribution, machine: Machine) -> Contribution:
    """Marking the run as undone takes a play in each store that holds it, and a play takes a step."""
    steps = (
        WriteFiles(summary="Mark it as undone", reason="nothing of it is left", scope=scope, owner="", files={})
        for scope, journal in machine.journals.items()
        if any(each.id == run.id and each.state != "undone" for each in journal.runs)
        if all(step.scope != scope for step in parts.steps)
    )
    return Contribution(steps=tuple(steps))


def _unseen_users(run: Run, parts: Contribution) -> Contribution:
    """Root and other users see only the machine's half of a change to a user's own environment."""
    owners = (step.owner for step in parts.steps if isinstance(step, RemovePackages) and step.remove)
    found = filter(None, map(_USERS_WORKLOAD.fullmatch, owners)) if not run.records else ()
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


def _version(name: str, machine: Machine) -> str | None:
    return machine.apt.packages[name].version if name in machine.apt.packages else None
