"""The route on which a recorded environment goes on, once its release has no packages for this system."""

import msgspec

from rocmenv.formats.record import Environment
from rocmenv.planning.kinds.outdated import is_for_hosts, lost_packages, why_unpackaged
from rocmenv.planning.request import Context
from rocmenv.planning.routes.ranking import Route, recorded_route, requested_releases
from rocmenv.planning.workloads.specs import keeping_workloads, read_wishes, unmet_wishes


def continuing_route(record: Environment, context: Context) -> Route | None:
    """The recorded route, unless a distribution upgrade has closed it and another is open."""
    recorded = recorded_route(record, unmet_wishes(record, context), context)
    if recorded is None or not why_unpackaged(record, context):
        return recorded
    asked = read_wishes(context.request.workloads, context.catalog)
    kept = read_wishes(keeping_workloads(record, context).request.workloads, context.catalog)
    wishes = tuple({wish.workload.name: wish for wish in (*kept, *asked)}.values())
    routes = (recorded_route(each, wishes, context) for each in _successors(record, context))
    return next((route for route in routes if route and not route.obstacle), recorded)


def _successors(record: Environment, context: Context) -> list[Environment]:
    """The distribution's ROCm follows the system, whose packages have replaced it. AMD's keeps its version."""
    request = context.request
    if record.channel == "distro":
        releases = requested_releases(context) if request.release else context.catalog.releases.values()
        own = (
            each
            for each in releases
            if each.channel == "distro" and is_for_hosts(each, context.machine.system.base or "")
        )
        return [msgspec.structs.replace(record, release=each.name) for each in own]
    release = context.catalog.releases[record.release]
    if lost_packages(record, context) and release.container_base and request.kind is None:
        return [msgspec.structs.replace(record, kind="container")]
    return []
