"""Plans `rocmenv uninstall --all`: every environment, the host layer, the groups, and what the stores have cached."""

from collections.abc import Sequence

import msgspec

from rocmenv.errors import RefusedError
from rocmenv.formats.journal import PackageChange, Run
from rocmenv.formats.record import Scope
from rocmenv.machine.model import Machine
from rocmenv.planning.apt.ownership import (
    added_only_for,
    disown_step,
    holds_anything,
    leave_groups,
    machine_journal,
    removal_step,
    staying_notes,
    with_edited_notes,
    without_owners,
)
from rocmenv.planning.commands.preflight import assemble
from rocmenv.planning.commands.service_effects import remove_all_services
from rocmenv.planning.host import boot_rollback
from rocmenv.planning.host.driver_removal import FAILED_DRIVER
from rocmenv.planning.host.driver_removal import OWNER as DRIVER_OWNER
from rocmenv.planning.host.engines import remove_setting
from rocmenv.planning.host.layer import BOOT_OWNERS
from rocmenv.planning.host.lingering import give_back_lingering
from rocmenv.planning.kinds.lifecycle import after_replacing, drop_environment
from rocmenv.planning.kinds.workload_steps import USERS_WORKLOAD
from rocmenv.planning.plan import Contribution, Note, Plan, Step
from rocmenv.planning.request import Context
from rocmenv.planning.rules.history import REPAIR, UNINSTALL_ALL, given_memberships, history, runs_in_force
from rocmenv.planning.rules.services import is_for_a_service
from rocmenv.planning.steps import DEFAULT_OWNER, ClearStore, ConfigFiles, MachineDefault, RemovePackages

AGAIN = f"rocmenv {UNINSTALL_ALL}"


def plan_uninstall_all(
    context: Context, leftovers: tuple[Step, ...] = (), user_cache: str | None = None, *, tuned: bool = False
) -> Plan:
    """Plans the removal of all that rocmenv installed. A user without sudo empties only their own store.

    `leftovers` remove the images that no record names, and `user_cache` is the user's cache directory, if there is one.
    `tuned` says that the caller's own store holds tuned kernels, which are in no journal.
    """
    machine = context.machine
    has_root = machine.probed.privilege != "none"
    scopes = [scope for scope in ("user", "machine") if scope in machine.probed.stores]
    scopes = [scope for scope in scopes if scope == "user" or has_root]
    going = tuple(each for each in machine.environments if each.scope in scopes and not each.external)
    parts = remove_all_services(machine) + Contribution(steps=leftovers)
    for environment in going:
        dropped = drop_environment(environment, context)
        # Packages go in one transaction below, since environments share them.
        steps = tuple(step for step in dropped.steps if not isinstance(step, RemovePackages))
        parts += Contribution(
            steps=steps, notes=tuple(note for note in dropped.notes if not note.id.endswith("-stays"))
        )
        context = after_replacing(environment, (), context)
    if "user" in scopes:
        parts += remove_setting(context)
        parts += _clear_store("user", parts, machine, user_cache, tuned=tuned)
    parts += give_back_lingering(machine, of_everybody=True)
    # One play for each store.
    parts = msgspec.structs.replace(parts, steps=tuple(sorted(parts.steps, key=lambda step: step.scope != "user")))
    title = UNINSTALL_ALL
    if has_root:
        boot, is_final = _boot(context)
        parts += _machine_default(parts, machine)
        parts += _software(parts, machine) + boot + leave_groups(given_memberships(machine))
        if is_final:
            parts += _clear_store("machine", parts, machine, tuned=tuned and context.own_scope == "machine")
        else:
            title += ", stage 1 of 2"
    parts = with_edited_notes(parts, machine)
    notes = _what_stays(parts, machine) if has_root else _needs_root(machine)
    return assemble("uninstall", title, parts + Contribution(notes=notes), machine, environments=going)


def _owners(machine: Machine) -> set[str]:
    journal = machine_journal(machine)
    # Services have steps of their own.
    files = (owners for path, owners in journal.files.items() if not is_for_a_service(path))
    holders = (*(package.owners for package in journal.packages.values()), *files)
    return {owner for owners in holders for owner in owners}


def _machine_default(parts: Contribution, machine: Machine) -> Contribution:
    """Plans the removal of the login scripts, unless a step does that already.

    The machine's default may be an external ROCm that stays, and the alternatives that it took must be given back.
    """
    paths = [path for path, owners in machine_journal(machine).files.items() if DEFAULT_OWNER in owners]
    if not paths or any(isinstance(step, MachineDefault) for step in parts.steps):
        return Contribution()
    step = MachineDefault(
        summary="Stop activating an environment at login",
        reason="rocmenv made it the machine's default",
        name=None,
        prefix=None,
        files=dict.fromkeys(paths),
    )
    return Contribution(steps=(step,))


def _software(earlier: Contribution, machine: Machine) -> Contribution:
    """Plans the removal of all that the machine does not boot on: what environments hold, then the host's tools."""
    journal = machine_journal(machine)
    owners = _owners(machine).difference(BOOT_OWNERS)
    with_packages = owners & {owner for package in journal.packages.values() for owner in package.owners}
    released = {step.owner for step in earlier.steps if isinstance(step, (ConfigFiles, MachineDefault))}
    parts = Contribution()
    # These need no package step, which cannot even start on an appliance.
    for owner in sorted(owners - with_packages - released):
        files: dict[str, str | None] = {path: None for path, holders in journal.files.items() if owner in holders}
        step = ConfigFiles(summary=f"Remove {', '.join(files)}", reason="written by rocmenv", owner=owner, files=files)
        parts += Contribution(steps=(step,))
    machine = without_owners(owners - with_packages, machine)
    of_host = {owner for owner in with_packages if owner.startswith("host:")}
    for group in filter(None, (with_packages - of_host, of_host)):
        first, *others = sorted(group)
        parts += disown_step(first, "installed by rocmenv", machine, other_owners=tuple(others))
        machine = without_owners(group, machine)
    return parts


def _boot(context: Context) -> tuple[Contribution, bool]:
    """Plans the undoing of kernel, firmware, driver and module options, and says whether that is the last stage.

    They wait for a second stage while a kernel that rocmenv installed is running.
    """
    machine = without_owners(_owners(context.machine).difference(BOOT_OWNERS), context.machine)
    runs = runs_in_force(machine_journal(machine))
    changes = _net_changes(runs)
    drivers = (DRIVER_OWNER, FAILED_DRIVER)
    replaced = [name for name, change in changes.items() if change.owner in drivers and change.after is None]
    going = boot_rollback.kernels_brought(changes, machine)
    if boot_rollback.is_running(going, machine) and not replaced:
        try:
            return boot_rollback.leave_running_kernel(going, AGAIN, context), False
        except RefusedError as error:
            message = f"the kernel and its firmware stay for now: {error.message}; {error.hint}"
            return Contribution(notes=(Note("running-kernel", "warning", message),)), False

    parts, owners = Contribution(), _owners(machine)
    for owner in (DRIVER_OWNER, *(each for each in BOOT_OWNERS if each != DRIVER_OWNER)):
        own = {name: change for name, change in changes.items() if change.owner == owner and change.after}
        reversal = boot_rollback.reverse_changes(own, owner, machine)
        # These came for another owner first.
        shared = (name for name in added_only_for(owner, machine) if name not in own and name not in reversal.staying)
        reversal = msgspec.structs.replace(reversal, remove=tuple({*reversal.remove, *shared}))
        if replaced:
            why = f"the card has run on it since {replaced[0]} was removed, and that is not brought back"
            staying = reversal.staying | dict.fromkeys((*reversal.remove, *reversal.restore), why)
            reversal = msgspec.structs.replace(reversal, staying=staying)
        if reversal.remove or reversal.restore or holds_anything(owner, machine):
            parts += removal_step(owner, reversal, f"changed for the {owner.removeprefix('host:')}", machine)
        elif reversal.staying:
            parts += Contribution(notes=staying_notes(reversal.staying))
        machine = without_owners({owner}, machine)
    owners |= {change.owner for change in changes.values() if change.after}
    owners |= {change.owner for run in runs if run.title.startswith(UNINSTALL_ALL) for change in run.files.values()}
    was_prepared = any(run.boot_prepared for run in runs)
    parts += boot_rollback.prepare_boot(owners, changes, machine, was_prepared=was_prepared)
    notes = boot_rollback.lost_updates(changes, machine_journal(context.machine).files, context)
    return parts + Contribution(notes=notes), True


def _net_changes(runs: Sequence[Run]) -> dict[str, PackageChange]:
    """Each package's changes as one, from the last time that somebody else had a hand in it."""
    net: dict[str, PackageChange] = {}
    for run in runs:
        # A rollback's changes cancel those of a run that is left out, and `uninstall --all` may have been interrupted.
        if run.state == "undone" or run.action == "rollback" or run.title.startswith(UNINSTALL_ALL):
            continue
        for name, change in run.packages.items():
            first = net.get(name)
            if first and first.after == change.before:
                change = msgspec.structs.replace(first, after=change.after)
            net[name] = change
    return {name: change for name, change in net.items() if change.before != change.after}


def _clear_store(
    scope: Scope, parts: Contribution, machine: Machine, cache: str | None = None, *, tuned: bool
) -> Contribution:
    journal = machine.journals.get(scope)
    if not (cache or tuned or (journal and runs_in_force(journal))) and all(
        step.scope != scope for step in parts.steps
    ):
        return Contribution()
    places = " and ".join(filter(None, (machine.probed.stores[scope], cache)))
    step = ClearStore(
        summary=f"Delete the caches, package copies and defaults in {places}",
        reason="nothing uses them any more; the history and the logs stay there",
        scope=scope,
        cache=cache,
        keep=tuple(change.kept for run in _repairs(machine) for change in run.packages.values() if change.kept),
    )
    return Contribution(steps=(step,))


def _repairs(machine: Machine) -> list[Run]:
    return [run for run in machine_journal(machine).runs if run.action == REPAIR and run.state != "undone"]


def _what_stays(parts: Contribution, machine: Machine) -> tuple[Note, ...]:
    journal, account = machine_journal(machine), machine.probed.account
    messages = [
        f"{each.name} in {each.prefix} stays: rocmenv did not install it"
        for each in machine.environments
        if each.external
    ]
    if repairs := {run.id for run in _repairs(machine) if run.set_aside or run.packages}:
        numbers = (str(number) for number, run in enumerate(history(machine), 1) if run.id in repairs)
        messages.append(
            f"what `doctor --fix` removed or disabled stays so, in change {', '.join(numbers)} of `rocmenv history`; "
            "`rocmenv rollback` brings it back"
        )
    if not parts.steps:
        return tuple(Note("stays", "info", message) for message in messages)
    changes = _net_changes(runs_in_force(journal))
    if updated := sorted(name for name, each in changes.items() if each.before and each.after and not each.kept):
        messages.append(f"these were updated on the way, and stay so: {', '.join(updated)}")
    if changes:
        messages.append("system accounts and groups that packages created stay")
    if any("/udev/" in path for path in journal.files):
        messages.append("the access lists on the GPU's devices last until the next boot")
    messages.append("the rocmenv command stays, with its shell hook and the .rocmenv files of projects")
    users = {found["user"] for owner in _owners(machine) if (found := USERS_WORKLOAD.fullmatch(owner))}
    users.update(given_memberships(machine))
    if account and "user" in machine.probed.stores:
        users.discard(account.name)
    elif account:
        users.add(account.name)
    whose = f"the own environments of {', '.join(sorted(users))} and" if users else "the own environments of"
    unseen = Note(
        "other-stores",
        "warning" if users else "info",
        f"{whose} any other user stay, and may need what this removes; each user removes theirs with `{AGAIN}`",
    )
    return (*(Note("stays", "info", message) for message in messages), unseen)


def _needs_root(machine: Machine) -> tuple[Note, ...]:
    if not runs_in_force(machine_journal(machine)) and not _owners(machine):
        return ()
    message = f"what rocmenv did to the machine stays, since you have no sudo; an administrator can run `{AGAIN}`"
    return (Note("needs-root", "warning", message),)
