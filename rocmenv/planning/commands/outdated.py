"""Finds what `rocmenv outdated` lists. Each command that it gives has been planned, so none would be refused."""

import shlex
from collections.abc import Iterator
from typing import Literal

import msgspec

from rocmenv.catalog.gpus import Target
from rocmenv.catalog.releases import Release, release_version
from rocmenv.errors import RocmenvError
from rocmenv.formats.record import Environment
from rocmenv.planning.commands.install import plan_install
from rocmenv.planning.commands.preflight import require_known_system
from rocmenv.planning.commands.uninstall import require_ours
from rocmenv.planning.commands.upgrade import plan_refresh, plan_upgrade
from rocmenv.planning.kinds.base import unknown_release
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.plan import Note, first_few
from rocmenv.planning.request import Context
from rocmenv.planning.routes.choice import DEFAULT_USECASE, describe
from rocmenv.planning.routes.fallbacks import contents_label, install_command
from rocmenv.planning.routes.ranking import (
    Route,
    best_route,
    continuing_route,
    recorded_route,
    release_label,
    requested_routes,
)
from rocmenv.planning.rules.support import joint_support, matching_releases
from rocmenv.planning.rules.updates import SecurityUpdates
from rocmenv.planning.workloads.specs import read_specs, version_of, with_recorded_workloads

Topic = Literal["release", "route", "workload", "security"]
HOST_UPGRADE = "sudo apt upgrade"
PACKAGES_SHOWN = 4


class Update(msgspec.Struct, frozen=True, kw_only=True):
    """Something newer or better that an environment can have."""

    topic: Topic
    summary: str
    command: str
    # The release that the command leads to. None where it leaves that alone.
    release: str | None = None
    on_request: bool = False
    # Whether the command adds an environment, and leaves this one as it is.
    beside: bool = False
    # Those with a security update.
    packages: tuple[str, ...] = ()


class Review(msgspec.Struct, frozen=True, kw_only=True):
    updates: tuple[Update, ...] = ()
    # What holds the environment back. A warning tells of what was not looked at.
    notes: tuple[Note, ...] = ()


Findings = Iterator[Update | Note]


def review(
    environment: Environment, context: Context, security: SecurityUpdates, *, now: str, pin: str | None = None
) -> Review:
    """What the environment could have. `pin` is the `rocm` of its project's file, and `now` the time of a refresh."""
    found: list[Update | Note] = []
    try:
        _require_reviewable(environment, context)
        found += _routes(environment, with_recorded_workloads(environment, context))
        found += _builds(environment, context.with_request(refresh=now))
    except RocmenvError as error:
        found.append(Note("not-looked-at", "warning", f"not looked at: {error.message}; {error.hint}"))
    if not (environment.external or _is_hidden(environment, context)):
        found += _security(environment, security, context.with_request(refresh=now))
    updates = tuple(each for each in found if isinstance(each, Update))
    notes = [each for each in found if isinstance(each, Note)] + list(_holds(environment, updates, pin, context))
    return Review(updates=updates, notes=tuple(dict.fromkeys(notes)))


def _require_reviewable(environment: Environment, context: Context) -> None:
    require_ours(environment)
    if _is_hidden(environment, context):
        raise RocmenvError("name-taken", "your own environment of this name hides it", "sudo rocmenv outdated")
    require_known_system(context)
    if recorded_route(environment, (), context) is None:
        raise unknown_release(environment, context)


def _is_hidden(environment: Environment, context: Context) -> bool:
    """Whether a command that names the machine's environment would get the user's."""
    names = (each.name for each in context.machine.environments if each.scope == "user")
    return environment.scope == "machine" and environment.name in names


def _routes(environment: Environment, context: Context) -> Findings:
    """The newer releases, oldest first, and then a route that is better without being newer."""
    usual = requested_routes(_targets(environment, context), context)
    best = next((route for route in usual if not route.obstacle), None)
    own = context.catalog.releases.get(environment.release) if environment.rocm else None
    if own:
        # What ranks below the present route is no upgrade, however new it is.
        rank = next((index for index, route in enumerate(usual) if route.release.name == own.name), None)
        ahead = [route.release for route in usual[:rank] if route in (usual[0], best)]
        newer = {each.name: each for each in (*ahead, *_newest_of_lines(environment, own, context))}
        for release in sorted(newer.values(), key=release_version):
            if release_version(release) > release_version(own):
                is_other_route = release in ahead and release.channel != own.channel
                yield _move(environment, release, "route" if is_other_route else "release", context)
        # A release that is on request was named, and so was forced by nothing.
        if (
            best
            and best.release in ahead
            and own.standing != "on-request"
            and release_version(best.release) <= release_version(own)
        ):
            yield _beside(environment, best, "route", f"{contents_label(best)} suits its cards better", context)
    if better := _better_back_end(environment, best, context) or _better_source(environment, best):
        yield _beside(environment, better, "route", f"{contents_label(better)} suits its cards better", context)


def _newest_of_lines(environment: Environment, own: Release, context: Context) -> Iterator[Release]:
    """The last patch of its own series, and the vendor's newest, if they serve the cards as well as its own release.

    Unlike the ranking, this sees the releases that are on request, and those that lack one of its workloads.
    """
    targets = _targets(environment, context)
    borrowed = sum(each.borrowed for each in joint_support(own, targets) or ())
    vendors = sorted((each for each in context.catalog.releases.values() if each.channel == "amd"), key=release_version)
    serving = [
        release
        for release in vendors
        if (support := joint_support(release, targets)) and sum(each.borrowed for each in support) <= borrowed
    ]
    yield from [
        each for each in serving if each.line == own.line and release_version(each)[:2] == release_version(own)[:2]
    ][-1:]
    usual = [each for each in vendors if each.standing != "on-request"]
    latest = [each for each in serving if usual and release_version(each) >= release_version(usual[-1])]
    yield from latest[-1:]
    # Workloads follow a release by weeks, and the newest must not hide the last one that has them.
    yield from [each for each in latest if requested_routes(targets, context.with_request(release=each.name))][-1:]


def _move(environment: Environment, release: Release, topic: Topic, context: Context) -> Update | Note:
    """The upgrade to a newer release. Where that would be refused or unwelcome, the install of it beside."""
    targets, asked = _targets(environment, context), context.with_request(release=release.name)
    label = release_label(release) + (" (on request)" if release.standing == "on-request" else "")
    if not requested_routes(targets, asked) and environment.builds:
        label += f", for which the profiles lack a build of {' or '.join(environment.builds)}"
        asked = asked.with_request(workloads=(), python=None)
    # `install --rocm` puts the release into a name that nobody chose, and an upgrade would make that name false.
    elif not environment.name.startswith(f"{environment.release}-") or environment.project:
        try:
            (successor,) = plan_upgrade(environment, asked).environments
        except RocmenvError as error:
            return _blocked(release_label(release), error.message)
        if successor.release == release.name:
            builds = ", ".join(_build_label(name, successor, context) for name in successor.builds)
            summary = f"{label} with {builds}" if builds else label
            return Update(
                topic=topic,
                summary=summary + (f", as a {successor.kind} environment" * (successor.kind != environment.kind)),
                command=shlex.join(["rocmenv", "upgrade", environment.name, "--rocm", release.name]),
                release=release.name,
                on_request=release.standing == "on-request",
            )
    routes = requested_routes(targets, asked)
    route = next((each for each in routes if not each.obstacle), None)
    if route is None:
        reason = next((str(each.obstacle) for each in routes), "no kind of environment can hold it")
        return _blocked(release_label(release), reason)
    return _beside(environment, route, topic, label, asked)


def _beside(environment: Environment, route: Route, topic: Topic, summary: str, context: Context) -> Update | Note:
    """The install of the route as another environment, unless there is one already."""
    is_plain = environment.bare or route.bare or environment.usecase == DEFAULT_USECASE
    asked = context.with_request(
        targets=environment.targets,
        release=route.release.name if route.release.rocm else None,
        workloads=tuple(f"{each.workload.name}:{each.variant.name}" for each in route.chosen_variants),
        usecase=None if is_plain else environment.usecase,
        extra_packages=environment.extra_packages,
        kind=environment.kind if environment.extra_packages else None,
    )
    wanted = _variants(route)
    for other in context.machine.environments:
        builds = {(name, build.variant) for name, build in other.builds.items()}
        if other.release == route.release.name and set(other.targets) >= set(environment.targets) and builds >= wanted:
            return Note("installed-beside", "info", f"{contents_label(route)} is installed beside it, as {other.name}")
    try:
        added = plan_install(asked).environments
    except RocmenvError as error:
        return _blocked(contents_label(route), error.message)
    is_beside = all(each.name != environment.name for each in added)
    return Update(
        topic=topic,
        summary=f"{summary}; it goes beside this one" if is_beside else summary,
        command=install_command(route, None, asked),
        release=route.release.name,
        on_request=route.release.standing == "on-request",
        beside=is_beside,
    )


def _better_back_end(environment: Environment, best: Route | None, context: Context) -> Route | None:
    """The route that the workloads would take with no back end named, if that gives one of them a better one."""
    specs = read_specs(context.request.workloads, context.catalog)
    free = tuple((each if each.named_variant else msgspec.structs.replace(each, choice="")).text for each in specs)
    route = best_route(_targets(environment, context), context.with_request(workloads=free)) if specs else None
    ranks = [sum(each.rank for each in one.chosen_variants) for one in (route, best) if one]
    return route if route and best and ranks[0] < ranks[1] else None


def _better_source(environment: Environment, best: Route | None) -> Route | None:
    """The best route, if workloads that need no ROCm would have other builds on it, from another system's packages."""
    if environment.rocm or best is None or best.release.name == environment.release:
        return None
    held = {(name, build.variant) for name, build in environment.builds.items()}
    return best if not _variants(best) <= held else None


def _variants(route: Route) -> set[tuple[str, str]]:
    return {(each.workload.name, each.variant.name) for each in route.chosen_variants}


def _builds(environment: Environment, context: Context) -> Findings:
    """What a refresh would bring of newer workloads, and of a newer Python for them."""
    if gone := sorted(environment.builds.keys() - context.catalog.workloads.keys()):
        yield Note("not-looked-at", "warning", f"not looked at: the profiles no longer describe {', '.join(gone)}")
    route = continuing_route(environment, context)
    if route is None:
        return
    renewed = describe(route, environment.name, environment, context)
    news = []
    for name, build in renewed.builds.items():
        held = environment.builds.get(name)
        if held and held.variant != build.variant:
            news.append(
                f"{_build_label(name, renewed, context)} in place of {_build_label(name, environment, context)}"
            )
        elif held and held.recipe != build.recipe:
            news.append(f"a newer build of {_build_label(name, renewed, context)}")
    if environment.interpreter and renewed.interpreter and environment.interpreter.url != renewed.interpreter.url:
        news.append(f"a newer build of Python {renewed.interpreter.series}")
    if news:
        yield _refresh(environment, Update(topic="workload", summary="; ".join(news), command=""), context)


def _security(environment: Environment, pending: SecurityUpdates, context: Context) -> Findings:
    in_image = kind_of(environment).needs_engine
    if pending.packages is None:
        why = "apt has no list of the system's security suite; if it has such a suite, run: sudo apt update"
        if in_image:
            why = "its image could not be read, or the host's apt has no security list for the image's system"
        yield Note("security-not-looked-at", "warning", f"security updates were not looked at: {why}")
    elif names := pending.packages:
        summary = f"in {'its image' if in_image else 'the host'}: {first_few(names, PACKAGES_SHOWN)}"
        update = Update(topic="security", summary=summary, command=HOST_UPGRADE, packages=names)
        yield _refresh(environment, update, context) if in_image else update


def _refresh(environment: Environment, update: Update, context: Context) -> Update | Note:
    try:
        plan_refresh(environment, context)
    except RocmenvError as error:
        return _blocked(f"a {update.topic} update ({update.summary})", error.message)
    return msgspec.structs.replace(update, command=shlex.join(["rocmenv", "upgrade", environment.name, "--refresh"]))


def _holds(environment: Environment, updates: tuple[Update, ...], pin: str | None, context: Context) -> Iterator[Note]:
    """What was asked to stay as it is, and what else to do so that an update lasts."""
    for name, build in environment.builds.items():
        if build.held_at:
            yield Note("workload-held", "info", f"{name} is held at {build.held_at}, so no other version is listed")
    changes = [each for each in updates if not each.beside and each.command != HOST_UPGRADE]
    if environment.project and changes:
        allowed = {each.name for each in matching_releases(pin, context.catalog)} if pin else None
        if allowed and (others := [each.release for each in changes if each.release and each.release not in allowed]):
            message = (
                f"{environment.project}/rocmenv.yaml pins `rocm: {pin}`; for {' or '.join(others)}, change that too"
            )
            yield Note("release-pinned", "info", message)
        command = f"cd {shlex.quote(environment.project)} && rocmenv lock"
        yield Note(
            "project-locked", "info", "the next sync goes back to the project's lock, until that is renewed", command
        )
    elif "lock" in environment.details and changes:
        command = shlex.join(["rocmenv", "lock", environment.name])
        yield Note("locked", "info", "it is held to a lock, which an update leaves; afterwards lock it again", command)


def _blocked(what: str, reason: str) -> Note:
    return Note("update-blocked", "info", f"{what} cannot be had here: {' '.join(reason.split())}")


def _build_label(name: str, environment: Environment, context: Context) -> str:
    """The workload with its version, or with its build's name where the profiles give none."""
    built, workload = environment.builds[name].variant, context.catalog.workloads.get(name)
    versions = (version_of(each) for each in (workload.variants if workload else ()) if each.name == built)
    return f"{name} {version}" if (version := next(versions, "")) else f"{name} ({built})"


def _targets(environment: Environment, context: Context) -> tuple[Target, ...]:
    return tuple(context.catalog.targets[name] for name in environment.targets)
