"""Holds an environment on the host to a lock. An image has its lock in its recipe instead."""

import msgspec

from rocmenv.formats.lock import Lock, as_recorded, card_in, for_cards
from rocmenv.formats.record import Environment
from rocmenv.planning.apt.ownership import machine_journal, why_adopted
from rocmenv.planning.kinds.base import require_release, store_of
from rocmenv.planning.kinds.registry import kind_of, layout_of
from rocmenv.planning.kinds.venv import wheels_step
from rocmenv.planning.kinds.workload_steps import restore_workloads
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context
from rocmenv.planning.rules.updates import is_refresh_due
from rocmenv.planning.steps import InstallPackages, InstallWheels, LockedPackages, PackageSet, SetWorkloads, owner_of
from rocmenv.planning.workloads.placement import has_wheels


def with_locked_wheels(environment: Environment, earlier: Environment | None, context: Context) -> Environment:
    """The record with the Python packages of its lock, which it keeps for as long as nothing else is asked of it.

    It leaves out the apt packages, so that only a command that names the lock takes back an update of the host's.
    """
    if not kind_of(environment).workloads_on_host:
        return environment
    lock = context.request.lock
    may_keep = context.request.meets_lock if lock else not is_refresh_due(earlier, context.request)
    if earlier and may_keep and _inputs(earlier) == _inputs(environment):
        return msgspec.structs.replace(environment, details=earlier.details)
    if lock and lock.python_packages:
        own = for_cards(lock, environment.targets, environment.build_targets)
        wheels = msgspec.structs.replace(own, system=None, packages={}, dependencies={})
        return msgspec.structs.replace(environment, details={"lock": as_recorded(wheels)})
    return environment


def with_locked_packages(parts: Contribution, environment: Environment, context: Context) -> Contribution:
    """The steps with the lock's versions for all that they take from apt, and for what is there at another."""
    lock = context.request.lock
    if lock is None or not kind_of(environment).workloads_on_host or lock.system != context.system.name:
        return parts
    lock = for_cards(lock, environment.targets, environment.build_targets)
    cards = {name: pin for name, pin in lock.dependencies.items() if card_in(name)}
    others = {name: pin for name, pin in lock.dependencies.items() if name not in cards}
    locked = LockedPackages(exact=lock.packages | cards, preferred=others)
    steps = [
        msgspec.structs.replace(step, locked=locked) if isinstance(step, InstallPackages) else step
        for step in parts.steps
    ]
    if moving := _differing(lock, context):
        installed = context.machine.apt.packages
        changes = ", ".join(f"{name} {installed[name].version} with {lock.packages[name].version}" for name in moving)
        first = steps.pop(0) if steps and isinstance(steps[0], InstallPackages) else None
        assert first is None or isinstance(first, InstallPackages)
        step = InstallPackages(
            summary=f"{first.summary}, and replace {changes}" if first else f"Replace {changes}",
            reason=f"as the lock of {environment.name} has them",
            size=first.size if first else None,
            lands_in=first.lands_in if first else "usr",
            owner=first.owner if first else owner_of(environment),
            package_set=first.package_set if first else PackageSet(packages=()),
            keep_replaced=True,
            locked=msgspec.structs.replace(locked, replace=tuple(moving)),
        )
        steps.insert(0, step)
    return msgspec.structs.replace(parts, steps=tuple(steps))


def with_wheels_brought_to_lock(
    parts: Contribution, environment: Environment, earlier: Environment | None, context: Context
) -> Contribution:
    """The steps, and those that take the Python packages that are there already to the versions of a new lock."""
    request = context.request
    if not (request.lock and earlier and kind_of(environment).workloads_on_host and "lock" in environment.details):
        return parts
    if environment.details == earlier.details and request.meets_lock is not False:
        return parts
    planned = {type(step) for step in parts.steps}
    reason = f"as the lock of {environment.name} has them"
    if layout_of(environment, store_of(environment, context)).shares_venv and InstallWheels not in planned:
        rocm = wheels_step(environment, require_release(environment, context), context)
        step = msgspec.structs.replace(rocm, summary="Bring ROCm's wheels to the locked versions", reason=reason)
        parts = Contribution(steps=(step,)) + parts
    if has_wheels(environment) and SetWorkloads not in planned:
        summary = f"Bring the Python packages of {', '.join(environment.workloads)} to the locked versions"
        parts += restore_workloads(environment, context, summary=summary, reason=reason)
    return parts


def foreign_packages(lock: Lock, context: Context) -> list[str]:
    """The locked packages that are here at another version, and that the requested environment may not replace."""
    held, own = machine_journal(context.machine).packages, f"environment:{context.request.name}@"

    def is_own(name: str) -> bool:
        is_added = name in held and held[name].added and not why_adopted(name, context.machine)
        return is_added and bool(held[name].owners) and all(owner.startswith(own) for owner in held[name].owners)

    return [name for name in _differing(lock, context) if not is_own(name)]


def _differing(lock: Lock, context: Context) -> list[str]:
    installed = context.machine.apt.packages
    return [name for name, pin in lock.packages.items() if name in installed and installed[name].version != pin.version]


def _inputs(environment: Environment) -> tuple[object, ...]:
    """What settles an environment's Python packages."""
    fields = ("kind", "release", "packages", "builds", "interpreter")
    return tuple(getattr(environment, field) for field in fields)
