"""Plans the change of one environment into exactly what a request says. A fleet and `rocmenv sync` both use it.

Workloads and extra packages are lists, and what a list leaves out goes. A release, channel, kind, use case, Python or
lock that the request leaves open stays as it is, for as long as the rest allows.
"""

import msgspec

from rocmenv.catalog.gpus import Target
from rocmenv.errors import RefusedError
from rocmenv.formats.record import Environment
from rocmenv.planning.commands.install import Installation, plan_install, prepare_install
from rocmenv.planning.commands.locked import with_locked_cards
from rocmenv.planning.commands.preflight import assemble
from rocmenv.planning.commands.uninstall import require_ours
from rocmenv.planning.kinds.lifecycle import drop_environment
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.kinds.shedding import keep_for_wheels, shed_packages
from rocmenv.planning.plan import Contribution, Plan
from rocmenv.planning.request import Context
from rocmenv.planning.routes.choice import (
    DEFAULT_USECASE,
    Choice,
    describe,
    require_free_name,
    require_route,
    route_notes,
)
from rocmenv.planning.routes.fallbacks import lesser_route_notes
from rocmenv.planning.routes.ranking import Route, continuing_route, requested_releases, requested_routes
from rocmenv.planning.rules.history import CONVERGE, predecessor_in_other_store, unfinished_predecessor
from rocmenv.planning.workloads.placement import has_wheels
from rocmenv.planning.workloads.specs import still_wanted


def plan_converge(context: Context) -> Plan:
    """Like `plan_install`, but an environment that has the request's name is changed to suit the request."""
    # A lock that is named after other cards lends this machine's environment another name.
    context = with_locked_cards(context)
    record = _named(context)
    if record is None:
        return _plan_parts(context) or plan_install(context)
    return _plan_change(record, context)


def _named(context: Context) -> Environment | None:
    """The environment of the request's name. The caller's own store comes first."""
    namesakes = (each for each in context.machine.environments if each.name == context.request.name)
    return min(namesakes, key=lambda each: each.scope != context.own_scope, default=None)


def _plan_change(record: Environment, context: Context) -> Plan:
    require_ours(record)
    return _assemble(prepare_install(context, lambda targets, booted: (_choose(record, targets, booted),)))


def _plan_parts(context: Context) -> Plan | None:
    """Plans for cards that could not share an environment, and so have one each, named after the request and them."""
    name = context.request.name
    records = [each for each in context.machine.environments if each.name == "-".join((name or "", *each.targets))]
    if not records:
        return None

    def choose(targets: tuple[Target, ...], booted: Context) -> tuple[Choice, ...]:
        choices = []
        for record in records:
            if own := tuple(target for target in targets if target.name in record.targets):
                choices.append(_choose(record, own, booted))
        for target in (target for target in targets if all(target.name not in each.targets for each in records)):
            route = require_route((target,), booted)
            environment = describe(route, f"{name}-{target.name}", None, booted)
            choices.append(Choice(environment=environment, route=route, notes=route_notes(route, booted)))
        return tuple(choices)

    return _assemble(prepare_install(context, choose))


def _assemble(installation: Installation) -> Plan:
    """Adds the removal of what the earlier environments leave, also where an interrupted run recorded a successor."""
    parts, context, titles = installation.parts, installation.context, []
    machine = context.machine
    for choice in installation.choices:
        environment, earlier = choice.environment, choice.earlier
        if earlier == environment:
            earlier = predecessor_in_other_store(environment, machine)
            parts += drop_environment(earlier, context) if earlier else Contribution()
            earlier = earlier or unfinished_predecessor(environment, machine)
        if earlier:
            parts = keep_for_wheels(earlier, environment, context) + parts
            parts += shed_packages(earlier, environment, machine)
            # Under the same title the journal carries on with an interrupted run.
            titles.append(f"change {environment.name} to {_contents(environment)}")
    return assemble(
        CONVERGE if titles else "install",
        " and ".join(titles) or installation.title,
        parts,
        machine,
        driver=installation.driver,
        environments=installation.environments,
    )


def _choose(record: Environment, targets: tuple[Target, ...], context: Context) -> Choice:
    kept = _without_unwanted(record, context)
    route = continuing_route(kept, context) if _may_continue(record, targets, context) else None
    if route and _can_hold(route, context):
        environment, notes = describe(route, record.name, kept, context), route_notes(route, context)
    else:
        routes = requested_routes(targets, context)
        route = _nearest(record, routes) or _require_route(record, targets, context)
        usecase = "runtime" if route.bare else DEFAULT_USECASE if record.bare else record.usecase
        afresh = msgspec.structs.replace(kept, usecase=usecase, workloads=(), builds={}, python="", interpreter=None)
        environment = describe(route, record.name, afresh, context)
        notes = route_notes(route, context) + lesser_route_notes(record.name, route, routes, context)
    require_free_name(environment, record, "choose another name", context)
    return Choice(environment=environment, route=route, earlier=record, notes=notes)


def _without_unwanted(record: Environment, context: Context) -> Environment:
    """The record without the workloads and extra packages that the request does not list."""
    kept = still_wanted(record, context.with_request(exact=True))
    if has_wheels(kept) or (kind_of(record).suits_wheels and not record.bare):
        return kept
    # Its virtual environment goes with the last wheels, and binds new ones to no Python.
    variables = {name: value for name, value in record.variables.items() if name != "VIRTUAL_ENV"}
    return msgspec.structs.replace(kept, variables=variables, python="", interpreter=None)


def _may_continue(record: Environment, targets: tuple[Target, ...], context: Context) -> bool:
    """Whether the request allows the record's cards, release and kind."""
    request, cards = context.request, {target.name for target in targets}
    # A card that has left the machine is a fault to report, and no reason to take its code away.
    has_cards = set(record.targets) in (cards, set(request.targets)) or (
        not request.targets and cards <= set(record.targets)
    )
    return (
        has_cards
        and request.kind in (None, record.kind)
        and request.channel in (None, record.channel)
        and (not request.release or record.release in {release.name for release in requested_releases(context)})
        and (request.lock.bare == record.bare if request.lock else not record.bare or _may_stay_bare(record, context))
    )


def _can_hold(route: Route, context: Context) -> bool:
    """Whether a recorded route can take the workloads and the extra packages. Its other obstacles are past."""
    kind = kind_of(route)
    refuses_packages = context.request.extra_packages and kind.obstacle(route.release, context) != kind.obstacle(
        route.release, context.with_request(extra_packages=())
    )
    return not (refuses_packages or any(each.obstacle for each in route.chosen_variants))


def _may_stay_bare(record: Environment, context: Context) -> bool:
    request = context.request
    return bool(request.workloads) and not request.usecase and bool(record.rocm or not request.release)


def _nearest(record: Environment, routes: tuple[Route, ...]) -> Route | None:
    """The open route that changes least: on the record's release, or else the best one, and of the record's kind."""
    usable = [route for route in routes if not route.obstacle]
    same = [route for route in usable if (route.release.name, route.bare) == (record.release, record.bare)]
    best = same or [route for route in usable if route.release == usable[0].release]
    return next((route for route in best if route.kind == record.kind), next(iter(best), None))


def _require_route(record: Environment, targets: tuple[Target, ...], context: Context) -> Route:
    """Refuses, and says so if only the environment itself is in its successor's way."""
    try:
        return require_route(targets, context)
    except RefusedError as refusal:
        if f" {record.name} in {record.prefix}" not in refusal.message and f" {record.name}, " not in refusal.message:
            raise
        message = f"{refusal.message}\n  {record.name} goes only once its successor is whole, and they cannot coexist"
        raise RefusedError(refusal.code, message, f"ask for another kind, or first remove {record.name}") from None


def _contents(environment: Environment) -> str:
    details = [environment.kind, *(() if environment.bare else (environment.usecase,)), *environment.targets]
    return f"{environment.release} ({', '.join((*details, *environment.workloads, *environment.extra_packages))})"
