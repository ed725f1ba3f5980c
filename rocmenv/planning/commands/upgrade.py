"""Plans `rocmenv upgrade`."""

from rocmenv.errors import RefusedError
from rocmenv.formats.record import Environment
from rocmenv.planning.commands.install_repairs import fault_of, require_not_outdated
from rocmenv.planning.commands.preflight import assemble, require_known_system
from rocmenv.planning.commands.uninstall import require_ours
from rocmenv.planning.kinds.base import unknown_release
from rocmenv.planning.kinds.lifecycle import drop_environment, finish_replacing, put_environment
from rocmenv.planning.plan import Contribution, Note, Plan
from rocmenv.planning.request import Context
from rocmenv.planning.routes.choice import describe, require_free_name, require_route, route_notes
from rocmenv.planning.routes.fallbacks import lesser_route_notes
from rocmenv.planning.routes.ranking import Route, continuing_route, release_label, requested_releases, requested_routes
from rocmenv.planning.rules.history import predecessor_in_other_store
from rocmenv.planning.rules.support import joint_support, newest
from rocmenv.planning.rules.updates import is_refresh_due
from rocmenv.planning.workloads.specs import with_recorded_workloads
from rocmenv.versions import parse_version


def plan_upgrade(environment: Environment, context: Context) -> Plan:
    """Plans the move to a newer release. The name stays, so that whatever selects the environment goes on working."""
    require_known_system(context)
    require_ours(environment)
    if not set(environment.targets) <= context.catalog.targets.keys():
        raise unknown_release(environment, context)
    context = with_recorded_workloads(environment, context)
    title = f"upgrade {environment.name}"
    route = _newer_route(environment, context) if environment.rocm else None
    if route is None:
        moved = predecessor_in_other_store(environment, context.machine)
        parts = drop_environment(moved, context) if moved else finish_replacing(environment, context)
        # Under the same title the journal carries on with the interrupted run.
        if parts.steps:
            title += f" to {environment.release}"
        parts += Contribution(notes=() if parts.steps else _why_it_stays(environment, context))
        if fault := fault_of(environment, context):
            message = f"{environment.name} {fault}; repair it: rocmenv install --name {environment.name}"
            parts += Contribution(notes=(Note("environment-outdated", "warning", message),))
        return assemble("upgrade", title, parts, context.machine, environments=(environment,))
    successor = describe(route, environment.name, environment, context)
    hint = f"add the release beside it: rocmenv install --rocm {successor.release}"
    require_free_name(successor, environment, hint, context)
    routes = requested_routes(tuple(context.catalog.targets[name] for name in environment.targets), context)
    notes = route_notes(route, context) + lesser_route_notes(environment.name, route, routes, context)
    parts = Contribution(notes=notes) + put_environment(successor, environment, context)
    return assemble("upgrade", f"{title} to {route.release.name}", parts, context.machine, environments=(successor,))


def plan_refresh(environment: Environment, context: Context) -> Plan:
    """Plans the newest packages and workloads of the environment's own release, as of `request.refresh`."""
    require_known_system(context)
    require_ours(environment)
    require_not_outdated(environment, context)
    # A clock that was set back must not turn the command into nothing.
    if not is_refresh_due(environment, context.request):
        context = context.with_request(refresh=f"{environment.details['refreshed']}+")
    route = continuing_route(environment, context)
    if route is None:
        raise unknown_release(environment, context)
    successor = describe(route, environment.name, environment, context)
    parts = put_environment(successor, environment, context)
    if "lock" in environment.details:
        message = f"{environment.name} leaves its lock; to keep the new versions: rocmenv lock {environment.name}"
        parts += Contribution(notes=(Note("lock-left", "warning", message),))
    if successor.builds != environment.builds:
        parts = Contribution(notes=route_notes(route, context)) + parts
    return assemble("upgrade", f"refresh {environment.name}", parts, context.machine, environments=(successor,))


def _newer_route(environment: Environment, context: Context) -> Route | None:
    targets = tuple(context.catalog.targets[name] for name in environment.targets)
    current = parse_version(environment.rocm)
    named = context.request.release
    if named and parse_version(require_route(targets, context).release.rocm) < current:
        message = f"{named} is older than {environment.name}'s ROCm {environment.rocm}"
        raise RefusedError("not-newer", message, f"add it beside: rocmenv install --rocm {named}")
    routes = [route for route in requested_routes(targets, context) if not route.obstacle]
    if not named:
        # A route that ranks below the present one is no upgrade, however new it is.
        rank = next((index for index, route in enumerate(routes) if route.release.name == environment.release), None)
        routes = routes[:rank]
    newer = [route for route in routes if parse_version(route.release.rocm) > current]
    best = [route for route in newer if route.release == newer[0].release]
    return next((route for route in best if route.kind == environment.kind), next(iter(best), None))


def _why_it_stays(environment: Environment, context: Context) -> tuple[Note, ...]:
    if not environment.rocm:
        return (Note("up-to-date", "info", f"{environment.name} holds no ROCm"),)
    targets = [context.catalog.targets[name] for name in environment.targets]
    unconstrained = context.with_request(release=None)
    latest = newest(requested_releases(unconstrained))
    message = f"{environment.name} has ROCm {environment.rocm}, and nothing newer serves it better here"
    if environment.workloads:
        message += f" and also holds {', '.join(environment.workloads)}"
    if not joint_support(latest, targets):
        message += f"; {release_label(latest)} does not serve {' and '.join(environment.targets)}"
    return (Note("up-to-date", "info", message),)
