"""Chooses the environments for a request: which cards share one, by which route, and under what name."""

import msgspec

from rocmenv.catalog.base import Usecase
from rocmenv.catalog.gpus import Target
from rocmenv.environments.activate import OVERRIDE
from rocmenv.environments.store import is_name
from rocmenv.errors import InputError, RefusedError
from rocmenv.formats.record import Environment
from rocmenv.planning.apt.packages import USECASES
from rocmenv.planning.kinds.base import store_of
from rocmenv.planning.kinds.locks import with_locked_wheels
from rocmenv.planning.kinds.registry import kind_of, layout_of
from rocmenv.planning.plan import Note
from rocmenv.planning.request import Context
from rocmenv.planning.routes.fallbacks import PASSED_OVER, lesser_route_notes, substitute_refusal
from rocmenv.planning.routes.libraries import library_notes
from rocmenv.planning.routes.python import interpreter_for, python_notes
from rocmenv.planning.routes.ranking import (
    Route,
    best_of_each_source,
    best_route,
    continuing_route,
    kernel_faults,
    release_label,
    requested_releases,
    requested_routes,
)
from rocmenv.planning.routes.refusal import workload_refusal
from rocmenv.planning.routes.variants import build_of, lacking_notes
from rocmenv.planning.rules.coexistence import wsl_notes
from rocmenv.planning.rules.programs import with_fault_variables
from rocmenv.planning.rules.support import newest, target_support
from rocmenv.planning.rules.updates import is_refresh_due
from rocmenv.planning.workloads.placement import has_wheels, with_workload_variables
from rocmenv.planning.workloads.specs import still_wanted
from rocmenv.versions import parse_version

DEFAULT_USECASE: Usecase = "math"
RUNNERS_UP = 3


class Choice(msgspec.Struct, frozen=True, kw_only=True):
    """An environment to install, with its route and what to tell of it."""

    environment: Environment
    route: Route
    # The record that this one repeats or replaces.
    earlier: Environment | None = None
    notes: tuple[Note, ...] = ()
    alternatives: tuple[str, ...] = ()


def choose_environments(targets: tuple[Target, ...], context: Context) -> tuple[Choice, ...]:
    if context.request.name is not None:
        require_name(context.request.name)
    groups = [targets] if _recorded(targets, context) else _group(targets, context)
    return tuple(_choose(group, context, alone=len(groups) == 1) for group in groups)


def require_name(name: str) -> None:
    """Refuses a name that a store would not take."""
    if not is_name(name):
        hint = "use up to 128 letters, digits and . _ + -, starting with a letter or digit"
        raise InputError("bad-name", f"{name!r} cannot name an environment", hint)


def require_free_name(successor: Environment, earlier: Environment, hint: str, context: Context) -> None:
    """Refuses if the successor's store has another environment of its name. An interrupted run may have left itself."""
    others = (each for each in context.machine.environments if each not in (earlier, successor))
    if any((each.name, each.scope) == (successor.name, successor.scope) for each in others):
        message = f"{successor.name} would move to the {successor.scope}'s store, which has another of that name"
        raise RefusedError("name-taken", message, hint)


def require_route(targets: tuple[Target, ...], context: Context) -> Route:
    route = best_route(targets, context)
    if route is None:
        raise _refusal(targets, context)
    return route


def describe(route: Route, name: str, earlier: Environment | None, context: Context) -> Environment:
    """The record of an environment on this route. What the request leaves open stays as `earlier` has it."""
    request, release = context.request, route.release
    variables = {key: value.replace("{prefix}", release.prefix) for key, value in release.variables.items()}
    usecase = request.usecase or (earlier.usecase if earlier else "runtime" if route.bare else DEFAULT_USECASE)
    usecase = max([usecase, *(each.variant.usecase for each in route.chosen_variants)], key=USECASES.index)
    stays = earlier and (earlier.release, earlier.kind, earlier.bare) == (release.name, route.kind, route.bare)
    builds = earlier.builds if earlier and stays else {}
    builds = builds | {each.workload.name: build_of(each, route, context) for each in route.chosen_variants}
    size = release.sizes.get(usecase)
    is_refreshed = is_refresh_due(earlier, request)
    refreshed = request.refresh if is_refreshed else earlier and earlier.details.get("refreshed")
    draft = Environment(
        name=name,
        scope=earlier.scope if earlier and earlier.kind == route.kind else context.own_scope,
        kind=route.kind,
        channel=release.channel,
        release=release.name,
        rocm=release.rocm,
        usecase=usecase,
        targets=tuple(served.target for served in route.support),
        build_targets=tuple(dict.fromkeys(served.code for served in route.support)),
        evidence=route.evidence,
        prefix=release.prefix,
        packages=(),
        extra_packages=tuple(dict.fromkeys((earlier.extra_packages if earlier else ()) + request.extra_packages)),
        variables=variables | ({OVERRIDE: route.override} if route.override else {}),
        disk_mb=size.disk_mb if size else None,
        workloads=tuple(builds),
        builds=builds,
        bare=route.bare,
        project=request.project or (earlier.project if earlier else ""),
        details={"refreshed": refreshed} if refreshed else {},
    )
    if has_wheels(draft) or (kind_of(route).suits_wheels and not route.bare):
        # A build that the environment has stays, whichever the profiles name today, until it is refreshed.
        kept = earlier and earlier.interpreter if stays else None
        kept = context.catalog.pythons.get(kept.series, kept) if kept and is_refreshed else kept
        python = earlier.python if earlier and (request.meets_lock or not request.python) else request.python or ""
        draft = msgspec.structs.replace(draft, python=python, interpreter=kept or interpreter_for(route, context))
    environment = with_fault_variables(kind_of(route).describe(draft, release, context), context.catalog)
    environment = with_locked_wheels(environment, earlier, context)
    return with_workload_variables(environment, layout_of(environment, store_of(environment, context)))


def route_notes(route: Route, context: Context) -> tuple[Note, ...]:
    """What the user should know of a route before anything is downloaded."""
    release = route.release
    targets = tuple(context.catalog.targets[served.target] for served in route.support)
    notes = [*kernel_faults(release, targets, context), *(wsl_notes(release, context) if release.rocm else ())]
    if release.lacks:
        notes.append(Note("libraries-missing", "warning", f"{release_label(release)} has no {release.lacks}"))
    if release.caveat and not route.bare:
        notes.append(Note("release-caveat", "warning", f"{release_label(release)}: {release.caveat}"))
    for target, served in zip(targets, route.support, strict=True):
        if served.borrowed:
            how = f"with {OVERRIDE}={served.override}" if served.override else "by this release's own fallback"
            caveat = f". {target.borrows.caveat}" if target.borrows and target.borrows.caveat else ""
            message = f"{target.name} runs code built for {served.code}, {how}{caveat}"
            notes.append(Note("code-borrowed", "warning" if caveat else "info", message))
        if target.advice and release.rocm:
            notes.append(Note("advice", "info", f"{target.name}: {target.advice}"))
    notes += route.program_faults(context)
    notes += [Note("workload", "info", each.variant.note) for each in route.chosen_variants if each.variant.note]
    notes += library_notes(route, context)
    notes += lacking_notes(route.chosen_variants, route, context)
    notes += python_notes(route, context) if route.chosen_variants or context.request.python else ()
    return tuple(notes)


def _group(targets: tuple[Target, ...], context: Context) -> list[tuple[Target, ...]]:
    """Groups the cards by environment.

    They share one unless one of them would lose its own code or libraries by that.
    """
    if len(targets) == 1:
        return [targets]
    alone = {target.name: require_route((target,), context) for target in targets}

    def can_share(group: tuple[Target, ...]) -> bool:
        route = best_route(group, context)
        return route is not None and all(
            served.borrowed <= alone[served.target].support[0].borrowed
            and bool(route.release.lacks) <= bool(alone[served.target].release.lacks)
            for served in route.support
        )

    groups: list[tuple[Target, ...]] = []
    for target in targets:
        index = next((index for index, group in enumerate(groups) if can_share((*group, target))), None)
        if index is None:
            groups.append((target,))
        else:
            groups[index] += (target,)
    return groups


def _choose(targets: tuple[Target, ...], context: Context, *, alone: bool) -> Choice:
    if recorded := _recorded(targets, context):
        earlier, route = recorded
        environment = describe(route, earlier.name, still_wanted(earlier, context), context)
        return Choice(environment=environment, route=route, earlier=earlier, notes=route_notes(route, context))
    routes = requested_routes(targets, context)
    route = next((route for route in routes if not route.obstacle), None) or require_route(targets, context)
    name = _name(route, context, alone=alone)
    notes = _why_not_better(route, routes, targets) + route_notes(route, context) + _beside_selected(name, context)
    return Choice(
        environment=describe(route, name, None, context),
        route=route,
        notes=notes + lesser_route_notes(name, route, routes, context),
        alternatives=_runners_up(route, routes),
    )


def _beside_selected(name: str, context: Context) -> tuple[Note, ...]:
    """A warning if extra packages make a new environment that nobody named, and the selected one does not get them."""
    request = context.request
    if not (request.extra_packages and request.selected) or request.name:
        return ()
    message = f"{request.selected} does not get {', '.join(request.extra_packages)}: that goes into the new {name}"
    return (Note("package-elsewhere", "warning", f"{message}. To select it: rocmenv use {name}"),)


def _recorded(targets: tuple[Target, ...], context: Context) -> tuple[Environment, Route] | None:
    """The recorded environment that the request repeats, with its route, whatever would rank first today."""
    request = context.request
    allowed = {release.name for release in requested_releases(context)} if request.release else None
    plain = "-".join(target.name for target in targets)
    records = sorted(
        context.machine.environments,
        key=lambda each: (each.name != request.selected, each.name != plain, each.scope != context.own_scope),
    )
    for record in records:
        names = (None, record.name, record.name.removesuffix(f"-{'-'.join(record.targets)}"))
        if (
            not record.external
            and {target.name for target in targets} <= set(record.targets)
            and request.name in names
            and (request.name or not record.project or record.name == request.selected)
            and request.kind in (None, record.kind)
            and request.channel in (None, record.channel)
            and (allowed is None or record.release in allowed)
            and (not record.bare or _may_stay_bare(record, context))
            and (route := continuing_route(still_wanted(record, context), context))
            and _takes_workloads(record, route, context)
        ):
            return record, route
    return None


def _may_stay_bare(record: Environment, context: Context) -> bool:
    """Whether the request can mean an environment that holds none of a release's packages."""
    request = context.request
    if request.lock:
        return request.lock.bare
    is_meant = bool(request.workloads or (request.name and not request.exact))
    return is_meant and not request.usecase and bool(record.rocm or not request.release)


def _takes_workloads(record: Environment, route: Route, context: Context) -> bool:
    """Whether the new workloads should go into this environment.

    They do not if another would give them a better back end, unless this one was named.
    """
    if not route.chosen_variants:
        return True
    if any(each.obstacle for each in route.chosen_variants):
        return False
    if record.scope == "machine" and context.machine.probed.privilege == "none":
        return False
    best = best_route(tuple(context.catalog.targets[name] for name in record.targets), context)
    ranks = (
        {each.workload.name: each.rank for each in best.chosen_variants} if best and not context.request.name else {}
    )
    return all(each.rank <= ranks.get(each.workload.name, each.rank) for each in route.chosen_variants)


def _name(route: Route, context: Context, *, alone: bool) -> str:
    """Names a new environment.

    A name without the release stays true after an upgrade, so the release is added only to tell two apart.
    """
    taken = {environment.name for environment in context.machine.environments}
    cards = "-".join(served.target for served in route.support)
    if context.request.name:
        name = context.request.name if alone else f"{context.request.name}-{cards}"
        require_name(name)
        if name in taken:
            hint = f"choose another --name, or first run: rocmenv uninstall {name}"
            raise RefusedError("name-taken", f"an environment called {name} exists, with other contents", hint)
        return name
    specific = f"{route.release.name}-{cards}"
    names = [] if context.request.release else [cards]
    names += [f"{cards}-{each.workload.name}" for each in route.chosen_variants[-1:] if not context.request.release]
    names += [specific, f"{specific}-{route.kind}"]
    names += [f"{specific}-{number}" for number in range(2, len(taken) + 2)]
    return next(name for name in names if name not in taken)


def _runners_up(chosen: Route, routes: tuple[Route, ...]) -> tuple[str, ...]:
    """The best route of each other source. A list of AMD's releases in every kind would say little."""
    return tuple(route.label for route in best_of_each_source(routes) if route != chosen)[:RUNNERS_UP]


def _why_not_better(chosen: Route, routes: tuple[Route, ...], targets: tuple[Target, ...]) -> tuple[Note, ...]:
    """Notes on the best route of each channel that ranks higher and had to be passed over."""
    passed: dict[tuple[str, bool], Route] = {}
    for route in routes[: routes.index(chosen)]:
        # That another system's packages do not install on this host is no news.
        if not kind_of(route).uses_host_apt or route.release.channel == "amd" or route.release == chosen.release:
            passed.setdefault((route.release.channel, route.release == chosen.release), route)
    notes = [Note(PASSED_OVER, "info", f"not {route.label}: {route.obstacle}") for route in passed.values()]
    notes += [
        Note("route-preferred", "info", f"{target.name}: {target.prefer.reason}")
        for target in targets
        if target.prefer and not chosen.bare
    ]
    return tuple(notes)


def _is_out_of_reach(route: Route, context: Context) -> bool:
    """Whether a server that did not answer is what stands in the route's way."""
    return any("://" in key and reason == route.obstacle for key, reason in context.request.unavailable.items())


def _refusal(targets: tuple[Target, ...], context: Context) -> RefusedError:
    """The error that says why no route serves these targets."""
    names = " and ".join(target.name for target in targets)
    hint = f"see every route with: rocmenv profiles {targets[0].name}"
    if blocked := requested_routes(targets, context):
        if refusal := substitute_refusal(blocked[0], targets, context):
            return refusal
        reasons = {route.obstacle: route for route in reversed(blocked)}
        told = [f"{route.label}: {route.obstacle}" for route in blocked if route in reasons.values()]
        if context.request.keep_kernel and kernel_faults(blocked[0].release, targets, context):
            told, hint = told[:1], "leave out --keep-kernel, so that a kernel that suits can be installed"
        elif _is_out_of_reach(blocked[0], context):
            hint = f"check the network and proxy, or set ROCMENV_MIRROR; {hint}"
        return RefusedError("no-route", f"nothing can serve {names} here.\n  " + "\n  ".join(told[:4]), hint)
    if context.request.workloads:
        return workload_refusal(targets, context)
    if (python := context.request.python) and best_route(targets, context.with_request(python=None)):
        message = (
            f"no environment that you asked for has a Python of its own for {names}, so --python {python} means nothing"
        )
        return RefusedError("no-route", message, "add a Python workload, as with --with pytorch, or leave out --python")
    asked = requested_releases(context)
    serving = [each for each in context.catalog.releases.values() if all(target_support(each, one) for one in targets)]
    if any(release in serving for release in asked):
        message = f"no release that you asked for comes as a {context.request.kind} environment for {names}"
        return RefusedError("no-route", message, hint)
    what = release_label(newest(asked)) if context.request.release else "no release that installs by default"
    message = f"{what} {'does not serve' if context.request.release else 'serves'} {names}"
    why = next(
        (release.rejects[each.name] for release in asked for each in targets if each.name in release.rejects), ""
    )
    same_channel = [release for release in serving if release.channel == asked[0].channel and not release.lacks]
    if last := same_channel or serving:
        known = [release for release in last if release.standing != "on-request"] or last
        first = min(known, key=lambda release: parse_version(release.rocm))
        too_old = context.request.release and parse_version(newest(asked).rocm) < parse_version(first.rocm)
        which, named = ("first", first.name) if too_old else ("last", newest(known).name)
        hint = f"the {which} release that does is {named}: add --rocm {named}"
    return RefusedError("release-does-not-serve", f"{message}: {why}" if why else message, hint)
