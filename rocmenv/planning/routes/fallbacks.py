"""Tells what a lesser route loses, and how to get the better one once what stands in its way is gone."""

import shlex

import msgspec

from rocmenv.catalog.gpus import Target
from rocmenv.errors import RefusedError
from rocmenv.planning.plan import Note
from rocmenv.planning.request import Context
from rocmenv.planning.routes.ranking import Route, best_route, release_label, requested_routes
from rocmenv.versions import parse_version

LESSER_ROUTE = "lesser-route"
PASSED_OVER = "route-passed-over"


def lesser_route_notes(name: str, chosen: Route, routes: tuple[Route, ...], context: Context) -> tuple[Note, ...]:
    """A note if an outage or a missing permission costs a release or a build. With --strict that is a refusal.

    Another kind of the same release loses nothing, and what could never suit this machine is no loss.
    """
    targets = tuple(context.catalog.targets[served.target] for served in chosen.support)
    unhindered = _without_obstacles(context)
    if unhindered == context:
        return ()
    possible = [route for route in requested_routes(targets, unhindered) if not route.obstacle]
    if not possible or contents_label(possible[0]) == contents_label(chosen):
        return ()
    best, labels = possible[0], {route.label for route in possible}
    # The first obstacle of each channel: AMD's releases would otherwise repeat theirs a dozen times.
    obstacles = {
        route.release.channel: route.obstacle
        for route in reversed(routes[: routes.index(chosen)])
        if route.obstacle and route.label in labels
    }
    why = "; ".join(dict.fromkeys(reversed(obstacles.values())) or dict.fromkeys(context.request.unavailable.values()))
    if context.request.strict:
        message = f"{contents_label(best)} cannot be had: {why}"
        raise RefusedError(
            LESSER_ROUTE, message, f"put that right, or leave out --strict to get {contents_label(chosen)}"
        )
    lacks = f", and no {chosen.release.lacks}" if chosen.release.lacks and not best.release.lacks else ""
    message = f"{name} gets {contents_label(chosen)} in place of {contents_label(best)}{lacks}. Why: {why}"
    is_upgrade = chosen.release.rocm and parse_version(best.release.rocm) > parse_version(chosen.release.rocm)
    if is_upgrade and not best.chosen_variants:
        return (Note(LESSER_ROUTE, "warning", message, f"rocmenv upgrade {name} --rocm {best.release.name}"),)
    return (Note(LESSER_ROUTE, "warning", message, install_command(best, None, context)),)


def is_told_twice(note: Note, notes: tuple[Note, ...]) -> bool:
    """Whether the note says why a route was passed over, and the warning of a lesser route gives the same reason."""
    obstacle = note.message.partition(": ")[2]
    return note.id == PASSED_OVER and any(each.id == LESSER_ROUTE and obstacle in each.message for each in notes)


def substitute_refusal(blocked: Route, targets: tuple[Target, ...], context: Context) -> RefusedError | None:
    """The refusal for a named release whose server is out of reach. It names the nearest that can be had."""
    if not context.request.release or blocked.obstacle not in context.request.unavailable.values():
        return None
    anywhere = context.with_request(release=None, channel=None)
    series = parse_version(blocked.release.rocm)[:2]
    open_routes = [route for route in requested_routes(targets, anywhere) if not route.obstacle]
    same_series = next((route for route in open_routes if parse_version(route.release.rocm)[:2] == series), None)
    substitute = same_series or best_route(targets, anywhere)
    if substitute is None:
        return None
    message = (
        f"{release_label(blocked.release)} is out of reach: {blocked.obstacle}\n"
        f"  {release_label(substitute.release)} can be had, as a {substitute.kind} environment"
    )
    return RefusedError("no-route", message, install_command(substitute, context.request.name, context))


def _without_obstacles(context: Context) -> Context:
    """The context as if every server answered, and the user had all that an administrator can grant."""
    probed = context.machine.probed
    probed = msgspec.structs.replace(
        probed,
        privilege="sudo" if probed.privilege == "none" else probed.privilege,
        containers_blocked=None,
        account=probed.account and msgspec.structs.replace(probed.account, has_subordinate_ids=True),
    )
    return context.with_machine(probed=probed).with_request(unavailable={})


def contents_label(route: Route) -> str:
    builds = ", ".join(f"{each.workload.name} ({each.variant.name})" for each in route.chosen_variants)
    if not route.release.rocm:
        return builds
    return f"{release_label(route.release)} with {builds}" if builds else release_label(route.release)


def install_command(route: Route, name: str | None, context: Context) -> str:
    request = context.request
    options = [("--gpu", served.target) for served in route.support]
    if route.release.rocm:
        options.append(("--rocm", route.release.name))
    options += [("--with", f"{each.workload.name}:{each.variant.name}") for each in route.chosen_variants]
    options += [("--package", package) for package in request.extra_packages]
    given = {"--kind": request.kind, "--usecase": request.usecase, "--python": request.python, "--name": name}
    options += [(option, value) for option, value in given.items() if value]
    return shlex.join(["rocmenv", "install", *(word for option in options for word in option)])
