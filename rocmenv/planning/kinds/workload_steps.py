"""The steps that put workloads on a host, and take them away. In a container they are part of the image."""

import re

import msgspec

from rocmenv.catalog.base import Size
from rocmenv.catalog.recipes import Recipe
from rocmenv.errors import RefusedError
from rocmenv.formats.record import Build, Environment
from rocmenv.planning.apt.archive import archive_files
from rocmenv.planning.apt.ownership import disown_step, machine_journal
from rocmenv.planning.kinds.base import store_of
from rocmenv.planning.kinds.registry import kind_of, layout_of
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context
from rocmenv.planning.steps import ConfigFiles, InstallPackages, PackageSet, SetWorkloads, owner_of
from rocmenv.planning.workloads.payload import installer_files, installer_plan
from rocmenv.planning.workloads.placement import Layout, has_recipes, has_wheels, paths_of, placed_builds

# The owner of the packages of a workload in a user's own environment, as `_owner` spells it.
USERS_WORKLOAD = re.compile(r"environment:(?P<name>.+?)@[^/]+/(?P<user>[^/]+)/[^/]+")


def add_workloads(environment: Environment, earlier: Environment | None, context: Context) -> Contribution:
    """Plans the packages and files of new or changed workloads, which must be there before the record changes."""
    if not kind_of(environment).workloads_on_host:
        return Contribution()
    before = earlier.builds if earlier and _same_root(environment, earlier, context) else {}
    new = {name: build for name, build in environment.builds.items() if before.get(name) != build}
    parts = Contribution()
    for name, build in environment.builds.items():
        parts += _install_packages(name, build, environment, context, is_new=name in new)
    fetched = {name: build for name, build in new.items() if build.recipe != Recipe()}
    gone = [
        name for name, build in before.items() if build.recipe != Recipe() and environment.builds.get(name) != build
    ]
    if fetched or gone:
        actions = [_describe_change(name, build) for name, build in fetched.items()]
        actions += [f"remove the earlier {name}" if name in new else f"remove {name}" for name in gone]
        if (
            earlier
            and has_wheels(earlier)
            and not has_wheels(environment)
            and not _layout(earlier, context).shares_venv
        ):
            actions.append("delete the virtual environment, with any package that you added to it")
        summary = "; ".join(actions)
        size = Size(sum(each.download_mb for each in fetched.values()), sum(each.disk_mb for each in fetched.values()))
        step = _set_step(environment, summary[0].upper() + summary[1:], f"for {environment.name}", context)
        deletes = _directories(gone, earlier, context) if earlier else ()
        step = msgspec.structs.replace(step, size=size, deletes=deletes, discard_on_failure=earlier is None)
        parts += Contribution(steps=(step,))
    elif earlier and earlier.prefix in context.machine.probed.missing_prefixes:
        parts += restore_workloads(environment, context)
    # These come last, so that no program is pointed at files that are not there yet.
    for name in environment.builds:
        parts += _write_machine_files(name, environment, context)
    return parts


def drop_workloads(earlier: Environment, successor: Environment | None, context: Context) -> Contribution:
    """Plans the removal of those of the earlier environment's workloads that the successor, if any, does not keep."""
    if not kind_of(earlier).workloads_on_host:
        return Contribution()
    parts = Contribution()
    if has_recipes(earlier) and not (successor and _same_root(successor, earlier, context)):
        # ROCm's virtual environment goes whole, so nothing need be taken out of it.
        emptied = msgspec.structs.replace(earlier, builds={}, bare=True)
        summary = f"Delete {', '.join(earlier.workloads)}"
        step = _set_step(emptied, summary, f"only {earlier.name} needed that", context)
        parts += Contribution(steps=(msgspec.structs.replace(step, deletes=(step.plan["root"],)),))
    kept = {_owner(name, successor, context) for name in successor.builds} if successor else set()
    for name in earlier.builds:
        owner = _owner(name, earlier, context)
        if owner not in kept and context.machine.probed.privilege != "none":
            parts += disown_step(owner, f"only {name} in {earlier.name} needed them", context.machine)
    return parts


def restore_workloads(
    environment: Environment, context: Context, *, summary: str = "", reason: str = ""
) -> Contribution:
    """Puts back guarded wheels that something has replaced, and any workload whose files are gone."""
    if not kind_of(environment).workloads_on_host or not has_recipes(environment):
        return Contribution()
    summary = summary or f"Restore the ROCm builds of {', '.join(environment.workloads)}"
    reason = reason or f"as {environment.name} was installed"
    return Contribution(steps=(_set_step(environment, summary, reason, context),))


def _set_step(environment: Environment, summary: str, reason: str, context: Context) -> SetWorkloads:
    return SetWorkloads(
        summary=summary,
        reason=reason,
        scope=environment.scope,
        lands_in="store",
        plan=installer_plan(environment, _layout(environment, context), context.request.mirror),
        installer=installer_files(),
    )


def _directories(names: list[str], environment: Environment, context: Context) -> tuple[str, ...]:
    """Where these workloads have their files."""
    found = []
    for name in names:
        paths = paths_of(name, environment, _layout(environment, context))
        found.append(paths.home)
        if environment.builds[name].recipe.wheels:
            found.append(paths.venv)
    return tuple(found)


def _install_packages(
    name: str, build: Build, environment: Environment, context: Context, *, is_new: bool
) -> Contribution:
    machine = context.machine
    missing = not all(map(machine.apt.installed, build.packages))
    # Those that rocmenv brought for another owner must be shared, or they would go with it.
    shared = is_new and any(each in machine_journal(machine).packages for each in build.packages)
    if not (missing or (shared and machine.probed.privilege != "none")):
        return Contribution()
    files: dict[str, str] = {}
    for component in context.system.components[1:] if machine.apt.archive and context.system.archive_url else ():
        files |= archive_files(context, suite=None, component=component, wanted=build.packages)
    step = InstallPackages(
        summary=f"Install {', '.join(build.packages)}",
        reason=f"for {name} in {environment.name}",
        size=Size(build.download_mb, build.disk_mb) if missing and build.recipe == Recipe() else None,
        owner=_owner(name, environment, context),
        package_set=PackageSet(packages=build.packages, files=files),
    )
    return Contribution(steps=(step,))


def _write_machine_files(name: str, environment: Environment, context: Context) -> Contribution:
    """Plans a workload's files under /etc. They have the owner of its packages, and so go when those do."""
    files = _machine_files(name, environment, context)
    if not files:
        return Contribution()
    machine, owner = context.machine, _owner(name, environment, context)
    holders = machine_journal(machine).files
    if all(machine.own_files.get(path) == text and owner in holders.get(path, ()) for path, text in files.items()):
        return Contribution()
    for other in (each for each in machine.environments if each.name != environment.name and name in each.builds):
        for path, text in _machine_files(name, other, context).items():
            if files.get(path, text) != text:
                message = f"the machine has one {path}, and that is {other.name}'s"
                raise RefusedError(
                    "workloads-conflict", message, f"first run: rocmenv remove {name} --env {other.name}"
                )
    step = ConfigFiles(
        summary=f"Write {', '.join(files)}",
        reason=f"for {name} in {environment.name}: every program on the machine will see it",
        owner=owner,
        files=dict(files),
    )
    return Contribution(steps=(step,))


def _machine_files(name: str, environment: Environment, context: Context) -> dict[str, str]:
    if not environment.builds[name].machine_files:
        return {}
    texts = placed_builds(environment, _layout(environment, context))[name].machine_files
    # A profile's texts are read without their last line's end.
    return {path: f"{text}\n" for path, text in texts.items()}


def _owner(name: str, environment: Environment, context: Context) -> str:
    """The owner of a workload's apt packages, and of its files under /etc.

    It names the user, since the packages are the machine's and two users' environments may have the same name.
    """
    account = context.machine.probed.account
    user = f"/{account.name}" if account and environment.scope == "user" else ""
    return f"{owner_of(environment)}{user}/{name}:{environment.builds[name].variant}"


def _same_root(environment: Environment, other: Environment, context: Context) -> bool:
    return _layout(environment, context).root == _layout(other, context).root


def _layout(environment: Environment, context: Context) -> Layout:
    return layout_of(environment, store_of(environment, context))


def _describe_change(name: str, build: Build) -> str:
    """What installing a workload fetches and builds, in words for a plan."""
    recipe = build.recipe
    parts = [f"unpack {archive.url}" for archive in recipe.archives]
    if source := recipe.source:
        parts.append(f"{'build' if source.cmake else 'fetch'} {source.url} at {source.commit[:7]}")
    for wheels in recipe.wheels:
        where = wheels.index or wheels.extra_index or wheels.find_links
        named = ", ".join(filter(None, (wheels.file, *wheels.requirements)))
        parts.append(f"install {named}" + (f" from {where}" if where else ""))
    return f"add {name}: {', '.join(parts)}" if parts else f"add {name}'s commands"
