"""What a damaged store means for a plan: what it stops, and the steps that mend it."""

import contextlib
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from rocmenv.environments.store import MEND_STORE
from rocmenv.errors import RocmenvError
from rocmenv.formats.record import Environment, Scope
from rocmenv.machine.model import Damage, Machine
from rocmenv.planning.apt.secrets import hiding_steps
from rocmenv.planning.kinds.lifecycle import put_environment
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.plan import Contribution, Note, Step
from rocmenv.planning.request import Context
from rocmenv.planning.steps import ConfigFiles, EnvironmentRecord, InstallPackages, MendStore, owner_of

STORE_DAMAGED = "store-damaged"
ALL_SCOPES: tuple[Scope, ...] = ("machine", "user")
# The order of mending: a record is restored from the journal, and nothing is reached through a closed directory.
ORDER = ("directory", "journal", "record", "default")


def require_journals(machine: Machine, scopes: Collection[Scope] = ALL_SCOPES) -> None:
    """Refuses if a journal is damaged, since its store would seem to hold nothing and to have no history."""
    _refuse(each for each in machine.damage if each.part in ("directory", "journal") and each.scope in scopes)


def require_record(name: str, machine: Machine) -> None:
    """Refuses if this record is damaged and has no copy, since it would pass for one that is not installed."""
    _refuse(each for each in machine.damage if each.part == "record" and each.name == name and not each.has_copy)


def with_store_repairs(
    action: str, parts: Contribution, environments: tuple[Environment, ...], machine: Machine
) -> Contribution:
    """Refuses a plan that needs a damaged journal, and adds what the plan can mend on its way."""
    if any(isinstance(step, MendStore) for step in parts.steps):
        return parts
    # What apt brought for a user's workloads is in the machine's journal.
    has_packages = any(
        build.packages for each in environments if kind_of(each).workloads_on_host for build in each.builds.values()
    )
    needs_both = has_packages or action == "rollback" or (action == "uninstall" and len(environments) != 1)
    require_journals(machine, ALL_SCOPES if needs_both else {step.scope for step in parts.steps})
    saved = {(step.scope, step.name) for step in parts.steps if isinstance(step, EnvironmentRecord)}
    needed = {(each.scope, each.name) for each in environments} | saved
    records = (each for each in machine.damage if each.part == "record" and may_mend(each, machine))
    on_the_way = [each for each in records if (each.scope, each.name) in needed]
    left = [each for each in machine.damage if each not in on_the_way]
    notes = tuple(Note(STORE_DAMAGED, "warning", f"{each.message}; mend it with: {MEND_STORE}") for each in left)
    steps = (*(mending_step(each, machine) for each in on_the_way), *parts.steps)
    return Contribution(
        steps=_with_hiding(steps, machine), notes=parts.notes + notes, reboot=parts.reboot, relogin=parts.relogin
    )


def plan_store_repairs(context: Context) -> Contribution:
    """Plans the restoring of every damaged file in the stores, for `rocmenv doctor --fix`."""
    machine = context.machine
    steps = []
    for damage in sorted(machine.damage, key=lambda each: (each.scope, ORDER.index(each.part))):
        if may_mend(damage, machine):
            holds_packages = (damage.scope, damage.part) == ("machine", "journal")
            steps.append(replace(mending_step(damage, machine), needs=_needs(context) if holds_packages else None))
    return Contribution(steps=tuple(steps))


def may_mend(damage: Damage, machine: Machine) -> bool:
    return damage.scope == "user" or machine.probed.privilege != "none"


def mending_step(damage: Damage, machine: Machine) -> MendStore:
    sources = "its copy" if damage.has_copy else "what is left of it, the records and apt's history"
    summaries = {
        "directory": f"Let every user read {damage.path}",
        "journal": f"Restore {damage.path} from {sources}",
        "record": f"Restore {damage.path} from the journal" + ("" if damage.has_copy else ", or else set it aside"),
        "default": f"Set aside {damage.path}, and choose the default again",
    }
    return MendStore(
        summary=summaries[damage.part],
        reason=damage.reason,
        scope=damage.scope,
        part=damage.part,
        path=damage.path.removeprefix(machine.probed.stores[damage.scope]).lstrip("/"),
        has_copy=damage.has_copy,
        bad_runs=damage.bad_runs,
    )


def _needs(context: Context) -> dict[str, list[str]]:
    """Each owner's packages and files: what installing every recorded environment afresh would claim."""
    recorded = context.machine.own_environments
    needs = {owner_of(each): list(each.packages) for each in recorded if kind_of(each).uses_host_apt}
    apt = replace(context.machine.apt, packages={})
    empty = context.with_machine(environments=(), apt=apt).with_request(host=True)
    for environment in recorded if context.machine.system.base in context.catalog.systems else ():
        with contextlib.suppress(RocmenvError):
            for step in put_environment(environment, None, empty).steps:
                if isinstance(step, InstallPackages):
                    wanted = step.package_set
                    needs.setdefault(step.owner, []).extend([*wanted.names, *wanted.files, *wanted.keys])
                elif isinstance(step, ConfigFiles):
                    needs.setdefault(step.owner, []).extend(step.files)
    return needs


def _with_hiding(steps: tuple[Step, ...], machine: Machine) -> tuple[Step, ...]:
    """The steps with one that hides exposed secrets.

    It comes after the last step that needs root, since any of those may bring an old text back.
    """
    end = max((index for index, step in enumerate(steps, 1) if step.scope == "machine"), default=0)
    hiding = [step for step in (hiding_steps(machine) if end else ()) if step not in steps]
    return (*steps[:end], *hiding, *steps[end:])


def _refuse(damage: Iterable[Damage]) -> None:
    if first := next(iter(damage), None):
        raise RocmenvError("damaged-store", first.message, MEND_STORE)
