"""Which variant of a workload a route can hold."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec

from rocmenv.catalog.base import KindName
from rocmenv.catalog.recipes import Recipe
from rocmenv.catalog.releases import Release
from rocmenv.catalog.workloads import Variant, Workload
from rocmenv.formats.record import Build
from rocmenv.planning.apt import vendor
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.plan import Note
from rocmenv.planning.request import SUDO, Context
from rocmenv.planning.rules.restrictions import why_no_apt
from rocmenv.planning.rules.support import TargetSupport
from rocmenv.planning.workloads.placeholders import filled
from rocmenv.planning.workloads.specs import WorkloadSpec, version_of
from rocmenv.versions import parse_version


class Candidate(msgspec.Struct, frozen=True, kw_only=True):
    """A release in one kind, where workloads could go. In a `bare` one the release's own packages are left out."""

    release: Release
    kind: KindName
    support: tuple[TargetSupport, ...]
    bare: bool = False
    # The series of its virtual environment's Python. Empty for a system whose own is not known.
    python: str = ""


class ChosenVariant(msgspec.Struct, frozen=True):
    workload: Workload
    variant: Variant
    # 0 for the back end that suits the cards best.
    rank: int
    # Why this machine cannot have it now.
    obstacle: str | None
    # The version that was asked for.
    held_at: str = ""


def choose_variants(
    specs: tuple[WorkloadSpec, ...], candidate: Candidate, staying: Mapping[str, Variant], context: Context
) -> tuple[ChosenVariant, ...] | None:
    """The best variant of each workload that goes with the others and with those `staying`, or None if one has none."""
    if not all(_takes_python(variant, candidate) for variant in staying.values()):
        return None
    for chosen in itertools.product(*(_suiting(spec, candidate, context) for spec in specs)):
        if _agree({**staying, **{each.workload.name: each.variant for each in chosen}}):
            return chosen
    return None


def system_python(candidate: Candidate, context: Context) -> str:
    """The series of the Python of the system that holds the candidate's files. Empty if that is not known."""
    system = context.catalog.systems.get(_system_name(candidate, context) or "")
    return (system and system.python) or ""


def _suiting(spec: WorkloadSpec, candidate: Candidate, context: Context) -> list[ChosenVariant]:
    """The workload's variants that suit the candidate, best first. Those without an obstacle come first."""
    workload = spec.workload
    targets = [served.target for served in candidate.support]
    if any(map(spec.refusal, targets)):
        return []
    preferred = [workload.prefers[target] for target in targets if target in workload.prefers]
    backends = list(dict.fromkeys(preferred + [variant.backend for variant in workload.variants]))
    suiting = (
        ChosenVariant(
            workload,
            variant,
            backends.index(variant.backend),
            _obstacle(workload, variant, candidate, context),
            spec.version,
        )
        for variant in spec.variants
        if _suits(variant, candidate) and _suits_system(variant, candidate, context)
    )
    return sorted(suiting, key=lambda each: (bool(each.obstacle), each.rank))


def _agree(variants: Mapping[str, Variant]) -> bool:
    """Whether each variant has the versions of the others that it requires."""
    return all(
        versions.holds(parse_version(version_of(variants[name])))
        for variant in variants.values()
        for name, versions in variant.requires.items()
        if name in variants and version_of(variants[name])
    )


def build_of(chosen: ChosenVariant, candidate: Candidate, context: Context) -> Build:
    """The variant as a record holds it, with the placeholders that the route decides filled in."""
    variant = chosen.variant
    lacking = _lacking(variant, candidate, context)
    recipe = variant.install
    build = Build(
        variant=variant.name,
        backend=variant.backend,
        held_at=chosen.held_at,
        packages=variant.packages
        + tuple(each for each in _recommended(variant, candidate, context) if each not in lacking),
        recipe=msgspec.structs.replace(recipe, pins=context.catalog.pins(variant.pins)) if variant.pins else recipe,
        variables=variant.variables | (variant.recommends.variables_without if lacking else {}),
        machine_files=variant.machine_files,
        download_mb=variant.size.download_mb,
        disk_mb=variant.size.disk_mb,
    )
    return _filled(build, chosen.workload, variant, candidate)


def lacking_notes(chosen: Iterable[ChosenVariant], candidate: Candidate, context: Context) -> tuple[Note, ...]:
    """A warning for each workload that does without packages that it recommends."""
    return tuple(lacking_note(each, names) for each in chosen if (names := _lacking(each.variant, candidate, context)))


def lacking_note(chosen: ChosenVariant, packages: Sequence[str]) -> Note:
    message = (
        f"{chosen.workload.name} does without {', '.join(packages)}: {chosen.variant.recommends.loss}."
        f" As an administrator: apt-get install {' '.join(packages)}"
    )
    return Note("workload-packages-missing", "warning", message)


def addresses(recipe: Recipe) -> Iterator[str]:
    """The vendors' addresses that a recipe draws on."""
    yield from (archive.url for archive in recipe.archives)
    if recipe.source:
        yield recipe.source.url
    if recipe.compile:
        yield from (project.url for project in recipe.compile.projects)
    for wheels in recipe.wheels:
        yield from filter(None, (wheels.index, wheels.extra_index, wheels.find_links))


def _suits(variant: Variant, candidate: Candidate) -> bool:
    release = candidate.release
    limits = (
        (candidate.kind, variant.kinds),
        (release.name, variant.releases),
        (release.line, variant.lines),
    )
    if any(allowed and value not in allowed for value, allowed in limits):
        return False
    if variant.targets and not all(_code_run(served, variant) in variant.targets for served in candidate.support):
        return False
    if variant.rocm == "independent":
        return True
    if variant.rocm == "brings":
        # Only a Python environment shares its ROCm with the workload. Anywhere else that would be a second copy.
        return bool(release.rocm) and (candidate.bare or kind_of(candidate).suits_wheels)
    return (
        not candidate.bare
        and not (release.lacks and variant.usecase in ("math", "full"))
        and variant.versions.holds(parse_version(release.rocm))
    )


def _code_run(served: TargetSupport, variant: Variant) -> str:
    """The target whose code the variant would run on this card.

    A workload's own runtime obeys an override, and knows nothing of the release's fallbacks.
    """
    return served.target if variant.rocm == "independent" and not served.override else served.code


def _suits_system(variant: Variant, candidate: Candidate, context: Context) -> bool:
    is_listed = not variant.systems or _system_name(candidate, context) in variant.systems
    return is_listed and _takes_python(variant, candidate)


def _system_name(candidate: Candidate, context: Context) -> str | None:
    return kind_of(candidate).base_system(candidate.release, context.machine.system.base)


def _takes_python(variant: Variant, candidate: Candidate) -> bool:
    return not variant.python or bool(candidate.python and variant.python.holds(parse_version(candidate.python)))


def _filled(build: Build, workload: Workload, variant: Variant, candidate: Candidate) -> Build:
    codes = tuple(dict.fromkeys(served.code for served in candidate.support))
    rocm = candidate.release.rocm
    words = {
        "rocm": rocm,
        "series": ".".join(rocm.split(".")[:2]),
        "targets": ";".join(codes),
        "first_target": codes[0],
        "flags": next((variant.flags[code] for code in codes if code in variant.flags), ""),
    }
    if workload.library:
        words["library"] = workload.name
    return filled(build, words, targets=codes)


def _recommended(variant: Variant, candidate: Candidate, context: Context) -> tuple[str, ...]:
    recommends = variant.recommends
    is_systems = candidate.python == system_python(candidate, context)
    return recommends.packages + (recommends.with_system_python if is_systems else ())


def _lacking(variant: Variant, candidate: Candidate, context: Context) -> tuple[str, ...]:
    """The recommended packages that are missing and stay so. Whoever names a rootless kind is not asked for root."""
    request, kind = context.request, kind_of(candidate)
    wants_no_root = context.own_scope == "user" and kind.suits_wheels and request.kind == candidate.kind
    if not (
        _why_no_packages(candidate, context)
        or wants_no_root
        or (kind.workloads_on_host and SUDO in request.unavailable)
    ):
        return ()
    return tuple(name for name in _recommended(variant, candidate, context) if not context.machine.apt.installed(name))


def _why_no_packages(candidate: Candidate, context: Context) -> str | None:
    if not kind_of(candidate).workloads_on_host:
        return None
    return why_no_apt(context) or ("you have no sudo" if context.machine.probed.privilege == "none" else None)


def _obstacle(workload: Workload, variant: Variant, candidate: Candidate, context: Context) -> str | None:
    if reason := _why_no_packages(candidate, context):
        needed = _filled(
            Build(variant="", backend="", packages=variant.packages), workload, variant, candidate
        ).packages
        if missing := [name for name in needed if not context.machine.apt.installed(name)]:
            return f"it needs {', '.join(missing)} on the host, and {reason}"
    return vendor.server_obstacle(addresses(variant.install), context)
