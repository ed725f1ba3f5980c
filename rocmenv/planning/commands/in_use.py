"""What a plan takes away, and which running programs use it."""

import re
from collections.abc import Collection, Iterable
from posixpath import basename

import msgspec

from rocmenv.machine.processes import Process
from rocmenv.planning.plan import Note, Plan, first_few
from rocmenv.planning.steps import EnvironmentRecord, RemoveImages, RemovePackages
from rocmenv.textfile import printable

SHOWN_PROCESSES = 8
UNSEEN = Note(
    "in-use-unknown",
    "warning",
    "other users' processes cannot be fully seen from here, so some may use what this removes; root can see them",
)
_ROCM_OWNER = re.compile(r"environment:([^/]+)@[^/]+")


class Removals(msgspec.Struct, frozen=True, kw_only=True):
    """All that a plan takes away."""

    directories: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    # By engine.
    images: dict[str, tuple[str, ...]] = {}
    # The names of unpacked images.
    trees: tuple[str, ...] = ()
    # The scope of each environment that is forgotten or loses its ROCm, by name.
    environments: dict[str, str] = {}
    # Whether any of it is the machine's, which every user may be using.
    is_shared: bool = False


def removals_of(plan: Plan) -> Removals:
    packages = [step for step in plan.steps if isinstance(step, RemovePackages) and step.remove]
    images = [step for step in plan.steps if isinstance(step, RemoveImages) and step.images]
    forgotten = [step for step in plan.steps if isinstance(step, EnvironmentRecord) and step.record is None]
    deleting = [step for step in plan.steps if step.deletes]
    owners = filter(None, (_ROCM_OWNER.fullmatch(step.owner) for step in packages))
    by_engine: dict[str, tuple[str, ...]] = {}
    for step in images:
        engine = basename(step.engine[0])
        by_engine[engine] = by_engine.get(engine, ()) + step.images
    return Removals(
        directories=tuple(path for step in deleting for path in step.deletes),
        packages=tuple(name for step in packages for name in step.remove),
        images=by_engine,
        trees=tuple(tree for step in images for tree in step.trees),
        environments={step.name: step.scope for step in forgotten} | {owner[1]: "machine" for owner in owners},
        is_shared=any(step.scope == "machine" for step in (*packages, *images, *forgotten, *deleting)),
    )


def uses(process: Process, removals: Removals, package_files: frozenset[str]) -> bool:
    """Whether the process uses anything that is to be removed.

    `package_files` are the files of the packages that go.
    """
    scope = removals.environments.get(process.environment or "")
    images = {image for names in removals.images.values() for image in names}
    return (
        scope == "machine"
        or (scope is not None and process.is_own)
        or not process.files.isdisjoint(package_files)
        or any(_is_within(path, removals.directories) for path in (*process.files, process.directory or ""))
        # An engine's client waits for its container, and anybody may read its command line.
        or not images.isdisjoint(process.arguments)
        or any(f"/trees/{tree}/" in f"{mount}/" for tree in removals.trees for mount in process.mounts)
    )


def describe_users(processes: Iterable[Process]) -> str:
    """Lists processes by user, with name and id. Their command lines are left out, since one may hold a secret."""
    by_user: dict[str, list[str]] = {}
    for process in sorted(processes, key=lambda each: (each.user, each.pid)):
        name = printable(process.name)
        by_user.setdefault(process.user, []).append(f"{name} (pid {process.pid})")
    return "; ".join(f"{user}'s {first_few(names, SHOWN_PROCESSES)}" for user, names in by_user.items())


def _is_within(path: str, directories: Collection[str]) -> bool:
    return any(f"{path}/".startswith(f"{directory}/") for directory in directories)
