"""Plans `rocmenv add --into`: a workload's wheels in a virtual environment that is the user's own."""

import shlex
from collections.abc import Iterator

import msgspec

from rocmenv.catalog.recipes import Recipe, WheelSet
from rocmenv.catalog.releases import Release
from rocmenv.catalog.workloads import Variant
from rocmenv.environments.activate import OVERRIDE
from rocmenv.environments.variables import SEARCH_PATHS
from rocmenv.errors import InputError, RefusedError
from rocmenv.formats.record import Environment
from rocmenv.installer.wheels import project_of
from rocmenv.passwords import without_passwords
from rocmenv.planning.apt.packages import USECASES, mirrored, wheels_requirement
from rocmenv.planning.kinds.registry import WHEELS_KIND, kind_of
from rocmenv.planning.plan import Note, Plan, Step
from rocmenv.planning.request import Context
from rocmenv.planning.routes.ranking import kernel_faults, rank_routes, requested_releases
from rocmenv.planning.routes.variants import Candidate, ChosenVariant, build_of, choose_variants, lacking_note
from rocmenv.planning.rules.cards import present_cards, select_cards
from rocmenv.planning.rules.support import joint_support, target_support
from rocmenv.planning.workloads.project_files import recorded_words
from rocmenv.planning.workloads.specs import WorkloadSpec, read_specs
from rocmenv.versions import parse_version


class UserVenv(msgspec.Struct, frozen=True, kw_only=True):
    """The user's virtual environment as it is now, with the project around it."""

    path: str
    # As the user wrote it.
    label: str
    python: str
    # The interpreter to make it with, if it is not there yet.
    make_with: str | None = None
    # The version of each installed distribution, and the pins of the guard.
    installed: dict[str, str] = {}
    guarded: tuple[str, ...] = ()
    variables: dict[str, str] = {}
    # The text of the project's files that name its dependencies, by name.
    project_files: dict[str, str] = {}
    uses_uv: bool = False


class FillVenv(Step, frozen=True, kw_only=True, tag="fill_venv"):
    """Install and guard wheels in the user's virtual environment. No role applies it: it is no part of the machine."""


class Filling(msgspec.Struct, frozen=True, kw_only=True):
    """What the virtual environment must hold."""

    plan: Plan
    # The recipe of each workload, with its addresses behind the mirror, and the variant that it is from.
    recipes: dict[str, Recipe]
    variants: dict[str, Variant]
    variables: dict[str, str]
    # Every card that the wheels are for, and the code that those of this machine run.
    targets: tuple[str, ...]
    own_code: tuple[str, ...]


def plan_add_into(venv: UserVenv, current: Environment | None, context: Context) -> Filling:
    """Chooses one build for the user's cards and for those that the project's pins already serve."""
    specs = _specs(venv, context)
    own, others = _cards(venv, current, context)
    notes: list[Note] = []
    found = _best(specs, own, others, venv, current, context)
    if (
        found is None
        and others
        and not context.request.targets
        and (found := _best(specs, own, (), venv, current, context))
    ):
        message = (
            f"no one build serves {', '.join(own + others)}, so this one is yours alone. Leave the project's pins"
            " as they are, and keep uv from putting them back: export UV_NO_SYNC=1"
        )
        notes.append(Note("build-not-shared", "warning", message))
    if found is None:
        raise _refusal(specs, own, others, venv, current, context)
    candidate, chosen = found
    recipes = {each.workload.name: _recipe(each, candidate, context) for each in chosen}
    mine = [served for served in candidate.support if served.target in own]
    override = next((served.override for served in mine if served.override), None)
    variables = {OVERRIDE: override} if override else {}
    for each in chosen:
        lacking = [name for name in each.variant.recommends.packages if not context.machine.apt.installed(name)]
        variables |= each.variant.variables | (each.variant.recommends.variables_without if lacking else {})
        if lacking:
            notes.append(lacking_note(each, lacking))
    notes += _notes(candidate, chosen, own, current, context)
    steps = tuple(_steps(recipes, variables, venv))
    title = f"add {', '.join(spec.text for spec in specs)} to {venv.label}"
    return Filling(
        plan=Plan(action="add", title=title, steps=steps, notes=tuple(notes)),
        recipes=recipes,
        variants={each.workload.name: each.variant for each in chosen},
        variables=variables,
        targets=tuple(served.target for served in candidate.support),
        own_code=tuple(dict.fromkeys(served.code for served in mine or candidate.support)),
    )


def pins_of(recipe: Recipe) -> dict[str, str]:
    """The version of each project that the recipe names, or nothing where it leaves that open."""
    return {project_of(each): each.partition("==")[2] for wheels in recipe.wheels for each in wheels.requirements}


def has_build(recipe: Recipe, installed: dict[str, str]) -> bool:
    """Whether the recipe's own projects are installed at its versions, for whichever card."""
    return all(name in installed and version in ("", installed[name]) for name, version in pins_of(recipe).items())


def _specs(venv: UserVenv, context: Context) -> tuple[WorkloadSpec, ...]:
    """What was asked for, with the workloads that are there already, since they must share one ROCm."""
    workloads = context.catalog.workloads
    movable = [name for name, workload in workloads.items() if any(map(_is_only_wheels, workload.variants))]
    asked = read_specs(context.request.workloads, context.catalog)
    for spec in asked:
        if not any(map(_is_only_wheels, spec.variants)):
            message = f"{spec.text} is more than wheels, so it needs an environment; --into takes {', '.join(movable)}"
            raise InputError("usage", message, f"rocmenv add {spec.text}")
    guarded = set(map(project_of, venv.guarded)) & venv.installed.keys()
    there = (
        name
        for name in movable
        if name in recorded_words(venv.project_files)
        or any(guarded & pins_of(each.install).keys() for each in workloads[name].variants)
    )
    return read_specs([*(spec.text for spec in asked), *there], context.catalog)


def _is_only_wheels(variant: Variant) -> bool:
    recipe = variant.install
    return (
        bool(recipe.wheels and recipe.guard)
        and recipe == Recipe(wheels=recipe.wheels, expects=recipe.expects, guard=recipe.guard)
        and not any(wheels.file or wheels.extra_index or wheels.find_links for wheels in recipe.wheels)
        and not (variant.packages or variant.variables.keys() & SEARCH_PATHS)
    )


def _cards(venv: UserVenv, current: Environment | None, context: Context) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The user's own targets, and the colleagues'."""
    known = context.catalog.targets
    # Under an environment's override the card runs its sibling's code, and elsewhere its own.
    selected = [name for name in (*current.targets, *current.build_targets) if name in known] if current else []
    if asked := context.request.targets:
        here = selected or [card.target.name for card in present_cards(context.machine, context.catalog)]
        own = [name for name in asked if name in here]
        others = list(asked)
    else:
        own = selected or [target.name for target in select_cards(context).targets]
        others = [word for word in recorded_words(venv.project_files) if word in known]
    return tuple(dict.fromkeys(own)), tuple(name for name in dict.fromkeys(others) if name not in own)


def _best(
    specs: tuple[WorkloadSpec, ...],
    own: tuple[str, ...],
    others: tuple[str, ...],
    venv: UserVenv,
    current: Environment | None,
    context: Context,
) -> tuple[Candidate, tuple[ChosenVariant, ...]] | None:
    """The build that the project pins, that is installed, that has the environment's ROCm, or else that ranks first."""
    targets = [context.catalog.targets[name] for name in sorted(own + others)]
    mine = tuple(target for target in targets if target.name in own)
    ranked = rank_routes(mine or tuple(targets[:1]), requested_releases(context), context)
    text = "".join(venv.project_files.values())
    options = []
    for release in {route.release.name: route.release for route in ranked}.values():
        support = tuple(filter(None, (target_support(release, target) for target in targets)))
        if len(support) < len(targets) or joint_support(release, mine) is None:
            continue
        candidate = Candidate(release=release, kind=WHEELS_KIND, support=support, python=venv.python)
        for narrowed in (_as_pinned(specs, text, venv), specs):
            chosen = choose_variants(narrowed, candidate, {}, context)
            if chosen and all(_can_run(each.variant, release, current) for each in chosen):
                unpinned = sum(not _is_pinned(each.variant, text) for each in chosen)
                absent = sum(not has_build(each.variant.install, venv.installed) for each in chosen)
                is_other = not current or current.release != release.name
                options.append(((unpinned, absent, is_other), candidate, chosen))
    return min(options, key=lambda option: option[0])[1:] if options else None


def _as_pinned(specs: tuple[WorkloadSpec, ...], text: str, venv: UserVenv) -> tuple[WorkloadSpec, ...]:
    """The specs, each held to the variant that the project pins or that is installed, if there is one."""
    narrowed = []
    for spec in specs:
        held = [each for each in spec.variants if _is_pinned(each, text)]
        held += [each for each in spec.variants if _is_only_wheels(each) and has_build(each.install, venv.installed)]
        narrowed.append(msgspec.structs.replace(spec, choice=held[0].name) if held else spec)
    return tuple(narrowed)


def _is_pinned(variant: Variant, text: str) -> bool:
    versions = [version for version in pins_of(variant.install).values() if version]
    return bool(versions) and all(f"=={version}" in text for version in versions)


def _can_run(variant: Variant, release: Release, current: Environment | None) -> bool:
    """Whether the variant finds a ROCm: its own, the release's wheels beside it, or the selected environment's."""
    if not _is_only_wheels(variant):
        return False
    if variant.rocm != "needs" or release.wheels:
        return True
    return (
        current is not None
        and (current.release, current.bare) == (release.name, False)
        and kind_of(current).uses_host_apt
        and USECASES.index(current.usecase) >= USECASES.index(variant.usecase)
    )


def _recipe(chosen: ChosenVariant, candidate: Candidate, context: Context) -> Recipe:
    """The variant's recipe, without the pins of its dependencies, which are the project's to choose."""
    recipe = build_of(chosen, candidate, context).recipe
    sets, expects, rocm = recipe.wheels, recipe.expects, candidate.release.wheels
    if chosen.variant.rocm == "needs" and rocm:
        codes = [served.code for served in candidate.support]
        requirement = wheels_requirement(rocm, candidate.release.rocm, chosen.variant.usecase, codes)
        sets = (WheelSet(index=rocm.index, requirements=(requirement,)), *sets)
        expects += tuple(rocm.device_project.replace("{target}", code) for code in codes)
    mirror = context.request.mirror
    sets = tuple(msgspec.structs.replace(each, index=each.index and mirrored(each.index, mirror)) for each in sets)
    return Recipe(wheels=sets, expects=expects, guard=recipe.guard)


def _steps(recipes: dict[str, Recipe], variables: dict[str, str], venv: UserVenv) -> Iterator[FillVenv]:
    def step(summary: str, reason: str) -> FillVenv:
        return FillVenv(summary=summary, reason=reason, scope="user")

    if venv.make_with:
        yield step(f"Make {venv.label} with Python {venv.python}", f"from {venv.make_with}")
    is_guarded = True
    for name, recipe in recipes.items():
        there = {project: venv.installed.get(project) for project in (*pins_of(recipe), *recipe.expects)}
        is_guarded &= all(f"{project}=={version}" in venv.guarded for project, version in there.items())
        if has_build(recipe, venv.installed) and all(there.values()):
            continue
        pins = pins_of(recipe).items()
        replaced = [f"{each} {there[each]}" for each, pin in pins if there[each] and pin not in ("", there[each])]
        for wheels in recipe.wheels:
            source = f" from {without_passwords(wheels.index)}" if wheels.index else ""
            reason = f"for {name}" + (f", in place of {', '.join(replaced)}" if replaced else "")
            yield step(f"Install {', '.join(wheels.requirements)}{source}", reason)
    if not is_guarded:
        yield step(f"Guard the ROCm builds in {venv.label}", "so that pip and uv fail where they would replace them")
    if variables != venv.variables:
        settings = ", ".join(f"{name}={value}" for name, value in variables.items()) or "no variable"
        yield step(f"Set {settings} for its Python", "wherever that is started, unless you have set another value")


def _notes(
    candidate: Candidate,
    chosen: tuple[ChosenVariant, ...],
    own: tuple[str, ...],
    current: Environment | None,
    context: Context,
) -> Iterator[Note]:
    release = candidate.release
    yield from kernel_faults(release, tuple(context.catalog.targets[name] for name in own), context)
    for served in (each for each in candidate.support if each.override):
        message = f"{served.target} runs code built for {served.code}, with {OVERRIDE}={served.override}"
        yield Note("code-borrowed", "info", message)
    yield from (Note("workload", "info", each.variant.note) for each in chosen if each.variant.note)
    if not release.wheels and any(each.variant.rocm == "needs" for each in chosen):
        yield Note(
            "needs-environment", "info", f"it runs on ROCm {release.rocm}, so use it with the hook or rocmenv run"
        )
    elif current and current.rocm and current.release != release.name:
        message = (
            f"the wheels bring ROCm {release.rocm}, and {current.name} has {current.rocm}:"
            " do not build extensions for them with its compiler"
        )
        yield Note("other-rocm", "info", message)


def _refusal(
    specs: tuple[WorkloadSpec, ...],
    own: tuple[str, ...],
    others: tuple[str, ...],
    venv: UserVenv,
    current: Environment | None,
    context: Context,
) -> RefusedError:
    asked, cards = " with ".join(spec.text for spec in specs), " and ".join(own + others)
    for spec in specs:
        for name in own + others:
            if reason := spec.refusal(name):
                message = f"{spec.workload.name} has no wheels for {name}: {reason}"
                return RefusedError("workload-unserved", message, f"rocmenv add {spec.workload.name}")
    pythons = [
        series
        for series in context.catalog.pythons
        if _best(specs, own, others, msgspec.structs.replace(venv, python=series), current, context)
    ]
    if pythons:
        takes = ", ".join(sorted(pythons, key=parse_version))
        message = f"{asked} for {cards} takes Python {takes}, and {venv.label} has {venv.python}"
        hint = f"make it anew: uv venv --clear --python {pythons[0]} {shlex.quote(venv.label)}"
        return RefusedError("workload-unserved", message, hint)
    message = f"no build of {asked} for {cards} goes into a virtual environment of your own"
    hint = "name fewer cards with --gpu" if len(own + others) > 1 else f"rocmenv add {' '.join(s.text for s in specs)}"
    return RefusedError("workload-unserved", message, hint)
