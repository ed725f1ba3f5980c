"""Plans `rocmenv import`, and says what an export must gather for it."""

import shlex

import msgspec

from rocmenv.catalog.base import Size
from rocmenv.environments.container.command import engine_command
from rocmenv.environments.container.tree import tree_name
from rocmenv.environments.store import is_name
from rocmenv.environments.venvs import LOST
from rocmenv.errors import InputError, RefusedError
from rocmenv.formats.bundle import Manifest
from rocmenv.formats.record import Environment
from rocmenv.planning.apt.ownership import is_satisfied
from rocmenv.planning.commands.checks import assemble, require_known_system
from rocmenv.planning.host.access import plan_access
from rocmenv.planning.host.engines import choose_engine, plan_engine
from rocmenv.planning.kinds import container, venv
from rocmenv.planning.kinds.activation import activation_steps
from rocmenv.planning.kinds.lifecycle import put_environment, record_step, unknown_release
from rocmenv.planning.kinds.outdated import venv_fault
from rocmenv.planning.kinds.registry import KINDS
from rocmenv.planning.plan import MB, Contribution, Note, Plan
from rocmenv.planning.request import Context
from rocmenv.planning.routes.ranking import kernel_faults
from rocmenv.planning.rules.cards import working_cards
from rocmenv.planning.steps import (
    InstallPackages,
    InstallWheels,
    LoadImage,
    PackageSet,
    Payload,
    RebuildVenv,
    SetWorkloads,
    UnpackFiles,
)
from rocmenv.planning.workloads.changes import store_of
from rocmenv.planning.workloads.placement import has_recipes, root_of


def plan_import(manifest: Manifest, path: str, context: Context) -> Plan:
    """It must need no network, so kernel and firmware are only checked."""
    require_known_system(context)
    name = context.request.name or manifest.environment.name
    if not is_name(name):
        raise InputError("bad-name", f"{name!r} cannot name an environment", "give --name letters, digits and . _ + -")
    scope = "machine" if manifest.environment.kind == "system" and manifest.environment.scope == "machine" else None
    draft = msgspec.structs.replace(manifest.environment, name=name, scope=scope or context.own_scope, external=False)
    earlier = next((each for each in context.machine.environments if each.name == name), None)
    plan_kind = _plan_image if draft.kind == "container" else _plan_on_host
    environment, steps = plan_kind(draft, earlier, manifest, Payload(path, manifest.payload_sha256), context)
    cards = tuple(card for card in working_cards(context) if card.target.name in environment.targets)
    parts = Contribution(notes=_host_notes(environment, context)) + plan_access(cards, context) + steps
    return assemble("import", f"import {name}", parts, context.machine, environments=(environment,))


def directories_of(environment: Environment, store: str) -> list[str]:
    """What an environment that is no container keeps in its store."""
    own = [venv.path_of(environment, store)] if environment.kind == "venv" and not environment.bare else []
    return own + [root_of(environment, store)] * has_recipes(environment)


def packages_of(environment: Environment, context: Context) -> list[str]:
    """What an environment that is no container takes from apt."""
    names = [name for build in environment.builds.values() for name in build.packages]
    release = context.catalog.releases.get(environment.release)
    if environment.kind == "system":
        names += environment.packages + environment.extra_packages
    elif release and not environment.bare:
        names += venv.packages_from_host(release, context)
    return list(dict.fromkeys(names))


def _plan_image(
    draft: Environment, earlier: Environment | None, manifest: Manifest, bundle: Payload, context: Context
) -> tuple[Environment, Contribution]:
    """This needs no profile of the release."""
    draft = msgspec.structs.replace(draft, details={"lock": container.as_stored(manifest.lock)})
    environment = container.with_image(draft, choose_engine(context), context)
    if earlier and not container.same_image(environment, earlier):
        raise _name_taken(draft.name)
    container.require_engine(environment, context)
    parts = plan_engine(environment, context, bootstrap=False)
    if not container.has_image(environment, context):
        load = LoadImage(
            summary=f"Load the image of {environment.release} from {bundle.path}",
            reason=f"for {environment.name}",
            scope=environment.scope,
            size=Size(0, manifest.payload_bytes // MB),
            scratch_mb=container.PASSING_COPIES * manifest.payload_bytes // MB,
            lands_in="images",
            engine=engine_command(environment.details),
            image=environment.details["image"],
            bundle=bundle,
            tree=tree_name(environment.details["engine"], environment.details["image"]),
        )
        parts += Contribution(steps=(load,)) + container.share(environment, context)
    parts += activation_steps(environment, context)
    return environment, parts if earlier else parts + record_step(environment)


def _plan_on_host(
    draft: Environment, earlier: Environment | None, manifest: Manifest, bundle: Payload, context: Context
) -> tuple[Environment, Contribution]:
    """The steps of an install, with the bundle in place of every download."""
    assert manifest.origin
    _require_fit(draft, manifest.origin.system, context)
    olds = directories_of(manifest.environment, manifest.origin.store)
    moves = dict(zip(olds, directories_of(draft, store_of(draft, context)), strict=True))
    environment = _moved(draft, moves)
    # Unpacking over a broken virtual environment would lose what was added to it.
    is_broken = earlier and venv_fault(earlier, context.machine) not in (None, LOST)
    if earlier and (earlier != environment or is_broken):
        raise _name_taken(draft.name)
    size_mb = manifest.payload_bytes // MB
    unpack = UnpackFiles(
        summary=f"Unpack {', '.join(moves.values())} from {bundle.path}",
        reason=f"for {environment.name}",
        scope=environment.scope,
        size=Size(0, size_mb),
        lands_in="store",
        bundle=bundle,
        moves=moves,
    )
    online = put_environment(environment, earlier, context)
    parts = Contribution(notes=online.notes)
    for step in online.steps:
        if isinstance(step, (InstallWheels, SetWorkloads, RebuildVenv)):
            step = unpack
        elif isinstance(step, InstallPackages):
            # A source that cannot be reached would only break `apt update`.
            names = PackageSet(packages=step.package_set.names)
            if earlier and is_satisfied(names, context.machine):
                continue
            summary, size = f"{step.summary} from {bundle.path}", step.size and Size(0, step.size.disk_mb)
            step = msgspec.structs.replace(
                step, summary=summary, size=size, scratch_mb=size_mb, package_set=names, bundle=bundle
            )
        parts += Contribution(steps=(step,))
    return environment, parts


def _require_fit(environment: Environment, system: str, context: Context) -> None:
    if system != context.system.name:
        message = f"the bundle holds files for {system}, and this system is {context.system.name}"
        raise RefusedError("wrong-system", message, "export it from the same system, or as a container")
    if environment.bare:
        return
    release = context.catalog.releases.get(environment.release)
    if release is None:
        raise unknown_release(environment)
    if reason := KINDS[environment.kind].obstacle(release, context):
        message = f"{environment.name} cannot be imported here: {reason}"
        raise RefusedError("no-route", message, "export it as a container, which any machine can hold")


def _moved(environment: Environment, moves: dict[str, str]) -> Environment:
    for old, new in moves.items():
        if old != new and any(shlex.quote(path) != path for path in (old, new)):
            message = f"its scripts cannot move from {old} to {new}, because a shell would misread one of those paths"
            raise RefusedError("bad-path", message, "set ROCMENV_HOME to a directory with a plain name")
        variables = {name: value.replace(old, new) for name, value in environment.variables.items()}
        prefix = environment.prefix.replace(old, new)
        environment = msgspec.structs.replace(environment, prefix=prefix, variables=variables)
    return environment


def _name_taken(name: str) -> RefusedError:
    hint = f"choose another --name, or first run: rocmenv uninstall {name}"
    return RefusedError("name-taken", f"an environment called {name} exists already", hint)


def _host_notes(environment: Environment, context: Context) -> tuple[Note, ...]:
    catalog = context.catalog
    release = catalog.releases.get(environment.release)
    targets = tuple(catalog.targets[name] for name in environment.targets if name in catalog.targets)
    message = "import leaves kernel and firmware as they are; check them with: rocmenv install --host-only --dry-run"
    return (*(kernel_faults(release, targets, context) if release else ()), Note("host-unchanged", "info", message))
