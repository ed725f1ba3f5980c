"""The routes that could serve some cards here, best first."""

import msgspec

from rocmenv.catalog.base import KindName
from rocmenv.catalog.gpus import Target
from rocmenv.catalog.releases import Release
from rocmenv.catalog.workloads import Variant
from rocmenv.formats.record import Environment, Evidence
from rocmenv.planning.apt.vendor import server_obstacle
from rocmenv.planning.kinds.outdated import is_for_hosts, lost_packages, venv_fault, why_unpackaged
from rocmenv.planning.kinds.registry import IMAGE_KIND, KINDS, bare_candidates, kind_of
from rocmenv.planning.plan import Note
from rocmenv.planning.request import Context
from rocmenv.planning.routes.locked import lock_obstacle, locked_candidates, may_hold
from rocmenv.planning.routes.python import can_have_python, first_python, interpreter_for, other_pythons
from rocmenv.planning.routes.variants import Candidate, ChosenVariant, choose_variants
from rocmenv.planning.rules.cards import present_cards
from rocmenv.planning.rules.programs import fault_notes
from rocmenv.planning.rules.restrictions import is_served, why_no_apt, why_no_offers
from rocmenv.planning.rules.suitability import release_notes
from rocmenv.planning.rules.support import TargetSupport, joint_support, matching_releases
from rocmenv.planning.rules.updates import is_refresh_due
from rocmenv.planning.workloads.specs import WorkloadSpec, read_specs, unmet_specs, with_recorded_workloads
from rocmenv.versions import parse_version


class Route(Candidate, frozen=True, kw_only=True):
    """A candidate that can serve the cards, judged for this machine."""

    evidence: Evidence
    # Why this machine cannot take the route.
    obstacle: str | None
    # The build of each workload that is asked for.
    chosen_variants: tuple[ChosenVariant, ...] = ()

    @property
    def label(self) -> str:
        if not self.release.rocm and self.chosen_variants:
            builds = ", ".join(f"{each.workload.name}:{each.variant.backend}" for each in self.chosen_variants)
            return f"{builds} on {release_label(self.release)} ({self.kind})"
        return f"{release_label(self.release)} ({self.kind})"

    @property
    def override(self) -> str | None:
        return next((served.override for served in self.support if served.override), None)

    def program_faults(self, context: Context) -> tuple[Note, ...]:
        """The known faults of its workloads with its release."""
        names = [each.workload.name for each in self.chosen_variants if each.variant.rocm != "independent"]
        return fault_notes(names, self.release.rocm, [served.target for served in self.support], context.catalog)


def release_label(release: Release) -> str:
    if not release.rocm:
        return f"{release.name} without ROCm"
    return f"AMD's ROCm {release.name}" if release.channel == "amd" else f"{release.name}'s ROCm {release.rocm}"


def routes_for(target: Target, context: Context) -> tuple[Route, ...]:
    """Every route for one card, those with an obstacle and those that must be named included."""
    return rank_routes((target,), tuple(context.catalog.releases.values()), context)


def best_route(targets: tuple[Target, ...], context: Context) -> Route | None:
    return next((route for route in requested_routes(targets, context) if not route.obstacle), None)


def best_of_each_source(routes: tuple[Route, ...]) -> list[Route]:
    """The first open route of each distribution's suite, and of each of AMD's lines."""
    firsts: dict[str, Route] = {}
    for route in (route for route in routes if not route.obstacle):
        firsts.setdefault(route.release.name if route.release.channel == "distro" else route.release.line, route)
    return list(firsts.values())


def requested_routes(targets: tuple[Target, ...], context: Context) -> tuple[Route, ...]:
    """The routes that the request allows, best first, those with an obstacle included."""
    specs = read_specs(context.request.workloads, context.catalog)
    routes = rank_routes(targets, requested_releases(context), context, specs)
    return tuple(route for route in routes if context.request.kind in (None, route.kind))


def requested_releases(context: Context) -> tuple[Release, ...]:
    request = context.request
    if request.release:
        return matching_releases(request.release, context.catalog, request.channel)
    specs = read_specs(request.workloads, context.catalog)
    named = {name for spec in specs if spec.named_variant for name in spec.named_variant.releases}
    releases = (
        each for each in context.catalog.releases.values() if each.standing != "on-request" or each.name in named
    )
    return tuple(release for release in releases if request.channel in (None, release.channel))


def rank_routes(
    targets: tuple[Target, ...], releases: tuple[Release, ...], context: Context, specs: tuple[WorkloadSpec, ...] = ()
) -> tuple[Route, ...]:
    """The routes of these releases that serve the targets and can hold all the workloads, best first."""
    candidates = [
        (release, name, False) for release in releases for name, kind in KINDS.items() if kind.offered(release)
    ]
    if specs:
        candidates += [
            (*each, True) for each in bare_candidates(specs, context) if _may_be_bare(each[0], releases, context)
        ]
    if lock := context.request.lock:
        candidates = [(*each, lock.bare) for each in locked_candidates(lock, specs, context)]
    routes = filter(None, (_route(*candidate, targets, specs, context) for candidate in candidates))
    ranked = sorted(routes, key=lambda route: (*_workload_rank(route), *_rank(route, targets, context)))
    return tuple(sorted(ranked, key=lambda route: route.kind != lock.kind) if lock else ranked)


def recorded_route(record: Environment, specs: tuple[WorkloadSpec, ...], context: Context) -> Route | None:
    """The route that an environment took, if the profiles still have it and it can hold these as well."""
    catalog = context.catalog
    release = kind_of(record).recorded_release(record, context)
    if release is None or not set(record.targets) <= catalog.targets.keys():
        return None
    targets = tuple(catalog.targets[name] for name in record.targets)
    return _route(release, record.kind, record.bare, targets, specs, context, record)


def continuing_route(record: Environment, context: Context) -> Route | None:
    """The recorded route, unless a distribution upgrade has closed it and another is open."""
    recorded = recorded_route(record, unmet_specs(record, context), context)
    if lock := context.request.lock:
        return recorded if recorded and may_hold(lock, recorded, context) else None
    is_refreshed = is_refresh_due(record, context.request) and record.builds.keys() <= context.catalog.workloads.keys()
    if recorded is None or not (is_refreshed or why_unpackaged(record, context)):
        return recorded
    asked = read_specs(context.request.workloads, context.catalog)
    kept = read_specs(with_recorded_workloads(record, context).request.workloads, context.catalog)
    specs = tuple({spec.workload.name: spec for spec in (*kept, *asked)}.values())
    if not why_unpackaged(record, context):
        # Each workload keeps its back end, and takes the best build that the profiles have for it today.
        own = {spec.workload.name: spec for spec in (*asked, *kept, *unmet_specs(record, context))}
        renewed = recorded_route(record, tuple(own.values()), context)
        return renewed if renewed and not any(each.obstacle for each in renewed.chosen_variants) else recorded
    routes = (recorded_route(each, specs, context) for each in _successors(record, context))
    return next((route for route in routes if route and not route.obstacle), recorded)


def kernel_faults(release: Release, targets: tuple[Target, ...], context: Context) -> tuple[Note, ...]:
    """The release's known faults on these targets with the kernel that boots next.

    They hold in a container too. A target that is only compiled for never meets the kernel.
    """
    machine = context.machine
    present = {gpu.target for gpu in machine.gpus}
    kernel = machine.boot.next or machine.boot.running
    return tuple(
        note
        for target in (targets if release.rocm else ())
        for note in release_notes(
            target, release.rocm, kernel if not present or target.name in present else None, machine
        )
    )


def _route(
    release: Release,
    kind: KindName,
    bare: bool,
    targets: tuple[Target, ...],
    specs: tuple[WorkloadSpec, ...],
    context: Context,
    record: Environment | None = None,
) -> Route | None:
    own_code = tuple(TargetSupport(target.name, target.name) for target in targets)
    support = joint_support(release, targets) if release.rocm else own_code
    if not support:
        return None
    candidate = Candidate(release=release, kind=kind, support=support, bare=bare)
    first = first_python(candidate, record, context)
    if first is None:
        return None
    staying = _staying(record, specs, context) if record else {}

    def with_python(series: str) -> Route | None:
        return _with_workloads(msgspec.structs.replace(candidate, python=series), specs, staying, record, context)

    route = with_python(first)
    variants = (*staying.values(), *(variant for spec in specs for variant in spec.variants))
    if (route is None or any(_fit(route))) and any(variant.python for variant in variants):
        others = (with_python(series) for series in other_pythons(record, context) if series != first)
        route = min(filter(None, (route, *others)), key=_fit, default=None)
    obstacle = route and _obstacle(candidate, targets, context)
    return msgspec.structs.replace(route, obstacle=obstacle) if route and obstacle else route


def _with_workloads(
    candidate: Candidate,
    specs: tuple[WorkloadSpec, ...],
    staying: dict[str, Variant],
    record: Environment | None,
    context: Context,
) -> Route | None:
    """The route with this Python, if it can hold the workloads. Its obstacle is only theirs and the Python's."""
    chosen = choose_variants(specs, candidate, staying, context)
    if chosen is None:
        return None
    had_venv = bool(record and "VIRTUAL_ENV" in record.variables)
    holds_rocms = kind_of(candidate).suits_wheels and not candidate.bare
    has_venv = had_venv or holds_rocms or any(each.variant.install.wheels for each in chosen)
    obstacles = [each.obstacle for each in chosen]
    if not (record and record.interpreter):
        if not can_have_python(candidate, context):
            return None
        if interpreter := interpreter_for(candidate, context):
            obstacles.append(server_obstacle([interpreter.url], context))
        if (interpreter or context.request.python) and not has_venv:
            return None
    return Route(
        **msgspec.structs.asdict(candidate),
        chosen_variants=chosen,
        evidence=_evidence(candidate.release, candidate.support, context),
        obstacle=next(filter(None, obstacles), None),
    )


def _staying(record: Environment, specs: tuple[WorkloadSpec, ...], context: Context) -> dict[str, Variant]:
    """The variants that the environment keeps, which new workloads or a rebuild's new Python must suit."""
    if not (specs or (record.builds and venv_fault(record, context.machine))):
        return {}
    known = context.catalog.workloads
    names = (record.builds.keys() & known.keys()) - {spec.workload.name for spec in specs}
    return {name: each for name in names for each in known[name].variants if each.name == record.builds[name].variant}


def _fit(route: Route) -> tuple[bool, int]:
    """How well a Python serves the workloads. Lower is better."""
    return bool(route.obstacle), sum(each.rank for each in route.chosen_variants)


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
        return [msgspec.structs.replace(record, kind=IMAGE_KIND)]
    return []


def _may_be_bare(release: Release, asked: tuple[Release, ...], context: Context) -> bool:
    """Whether the request allows leaving this release's packages out. Naming a ROCm or a use case asks for them."""
    request = context.request
    if release.rocm:
        return release.name in {each.name for each in asked} and not request.usecase
    return not (request.release or request.usecase or request.channel == "amd")


def _workload_rank(route: Route) -> tuple[int, ...]:
    """The sort key for workloads: no ROCm that nothing uses, the best back end, then pip without root."""
    variants = [each.variant for each in route.chosen_variants]
    needs_none = bool(variants) and all(variant.rocm == "independent" for variant in variants)
    return (
        needs_none and bool(route.release.rocm),
        sum(each.rank for each in route.chosen_variants),
        # With no release to tell routes apart, the profile's order does: packages come before a build.
        sum(each.workload.variants.index(each.variant) for each in route.chosen_variants) if needs_none else 0,
        any(variant.install.wheels for variant in variants) and not kind_of(route).suits_wheels,
    )


def _rank(route: Route, targets: tuple[Target, ...], context: Context) -> tuple[object, ...]:
    """The sort key of a route. Lower is better."""
    release = route.release
    preference = next((target.prefer for target in targets if target.prefer), None)
    preference = preference if release.rocm else None
    preferred = preference.releases if preference else ()
    from_distribution = release.channel == "distro"
    return (
        release.standing == "on-request",
        bool(release.lacks),
        bool(route.program_faults(context)),
        sum(served.borrowed for served in route.support),
        bool(preference and preference.kind and route.kind != preference.kind),
        preferred.index(release.name) if release.name in preferred else len(preferred),
        from_distribution,
        # The host's own packages come before an image of another system's, and a tested image before one that is not.
        from_distribution and not kind_of(route).uses_host_apt,
        from_distribution and release.checked != "installed",
        release.standing == "moving",
        [-number for number in parse_version(release.rocm)],
        list(KINDS).index(route.kind),
    )


def _obstacle(candidate: Candidate, targets: tuple[Target, ...], context: Context) -> str | None:
    release, kind = candidate.release, kind_of(candidate)
    if not is_served(context):
        return f"rocmenv does not know {context.machine.system.name}"
    if kind.uses_host_apt and (reason := why_no_apt(context) or why_no_offers(context)):
        return reason
    if reason := kind.obstacle(release, context) or lock_obstacle(candidate, context):
        return reason
    for note in kernel_faults(release, targets, context):
        if note.severity == "error":
            return note.message
    for card in () if kind.hides_other_cards else present_cards(context.machine, context.catalog):
        if card.target.name in release.poisoned_by:
            return f"the {card.target.name} card in this machine would stop this runtime for every GPU"
    return kind.source_obstacle(release, context)


def _evidence(release: Release, support: tuple[TargetSupport, ...], context: Context) -> Evidence:
    if any(served.borrowed for served in support):
        return "borrowed"
    return "supported" if all(_is_supported(release, each.target, context) for each in support) else "shipped"


def _is_supported(release: Release, target: str, context: Context) -> bool:
    """Whether the vendor supports the card on this system. It lists products, so the same chip is not enough."""
    listing = release.supported.get(target)
    system = context.machine.system
    if listing is None or system.derivative or system.base not in listing.systems:
        return False
    names = [f"{gpu.name.lower()} " for gpu in context.machine.gpus if gpu.target == target]
    listed = (any(f"{product.lower()} " in name for product in listing.products) for name in names)
    return not listing.products or (bool(names) and all(listed))
