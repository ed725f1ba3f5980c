"""Plans `rocmenv install`."""

import contextlib
from collections.abc import Callable

import msgspec

from rocmenv.catalog.gpus import Target
from rocmenv.errors import RefusedError
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Kernel
from rocmenv.planning.apt.ownership import disown_step
from rocmenv.planning.commands.accept_cards import remembering_cards
from rocmenv.planning.commands.install_repairs import with_repairs
from rocmenv.planning.commands.locked import with_locked_cards
from rocmenv.planning.commands.preflight import assemble, require_known_system
from rocmenv.planning.host import engines
from rocmenv.planning.host.access import plan_access
from rocmenv.planning.host.bootable import as_booted_elsewhere
from rocmenv.planning.host.driver_removal import without_driver
from rocmenv.planning.host.kernel import choose_kernel
from rocmenv.planning.host.layer import cards_on_own_driver, plan_host
from rocmenv.planning.kinds.lifecycle import put_environment
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.plan import Contribution, DriverInUse, Plan
from rocmenv.planning.request import Context
from rocmenv.planning.routes.choice import Choice, choose_environments
from rocmenv.planning.routes.ranking import best_route
from rocmenv.planning.rules.cards import CardSelection, present_cards, select_cards, targets_of, working_cards
from rocmenv.planning.rules.suitability import has_math_libraries, library_faults
from rocmenv.planning.rules.support import joint_support
from rocmenv.planning.workloads.specs import read_specs


class Installation(msgspec.Struct, frozen=True, kw_only=True):
    """An install's steps, before the checks that make a plan of them."""

    title: str
    parts: Contribution
    choices: tuple[Choice, ...]
    driver: DriverInUse
    # Those that were chosen, and those that are repaired on the way.
    environments: tuple[Environment, ...]
    # The machine as the steps see it, which for an image is not the one that runs.
    context: Context


def plan_install(context: Context) -> Plan:
    found = prepare_install(context, choose_environments)
    plan = assemble(
        "install",
        found.title,
        found.parts,
        found.context.machine,
        driver=found.driver,
        environments=found.environments,
        alternatives=tuple(label for choice in found.choices for label in choice.alternatives),
    )
    return plan if context.request.bootable else remembering_cards(plan, context.machine, context.catalog)


def prepare_install(
    context: Context, choose: Callable[[tuple[Target, ...], Context], tuple[Choice, ...]]
) -> Installation:
    """Plans the host layer, and the environments that `choose` gives for the cards."""
    require_known_system(context)
    if context.request.bootable:
        context = as_booted_elsewhere(context)
    context = with_locked_cards(without_driver(context))
    selection = _select(_with_recorded_targets(context))
    kernel = choose_kernel(cards_on_own_driver(selection.cards, context), context)
    booted = with_next_kernel(kernel.next, context)
    choices: tuple[Choice, ...] = choose(selection.targets, booted) if context.request.environments else ()

    releases = tuple(choice.route.release for choice in choices if choice.environment.rocm)
    driver, parts = plan_host(selection.cards, kernel, releases, context)
    parts = Contribution(notes=selection.notes) + parts
    if not releases and choices:
        # Vulkan needs the render node even of a card that has no compute driver.
        cards = (card for card in present_cards(context.machine, context.catalog) if card.target in selection.targets)
        parts += plan_access(tuple(cards), context)
    for choice in choices:
        parts += Contribution(notes=choice.notes) + put_environment(choice.environment, choice.earlier, context)
    if engines.ANY_ENGINE in context.request.unavailable and not _needs_engine(choices, context):
        for owner in (engines.TREES_OWNER, engines.OWNER):
            parts += disown_step(owner, "no container can run here", context.machine)
    environments = tuple(choice.environment for choice in choices)
    if not any(map(has_math_libraries, environments)):
        unmet = library_faults(selection.targets)
        parts = msgspec.structs.replace(parts, notes=tuple(note for note in parts.notes if note.id not in unmet))
    parts, repaired = with_repairs(parts, environments, context)
    subject = ", ".join(each.name for each in environments + repaired)
    return Installation(
        title=f"install {subject or 'the host layer for ' + ', '.join(target.name for target in selection.targets)}",
        parts=parts,
        choices=choices,
        driver=driver,
        environments=environments + repaired,
        context=context,
    )


def on_planned_kernel(target: Target, context: Context) -> Context:
    """The context with the kernel that an install for this target would leave, for judging its routes."""
    with contextlib.suppress(RefusedError):
        require_known_system(context)
        cards = select_cards(context.with_request(targets=(target.name,))).cards
        return with_next_kernel(choose_kernel(cards_on_own_driver(cards, context), context).next, context)
    return context


def with_next_kernel(kernel: Kernel | None, context: Context) -> Context:
    """The context with this kernel as the next to boot, since some releases suit only some kernels."""
    return context.with_machine(boot=msgspec.structs.replace(context.machine.boot, next=kernel))


def _with_recorded_targets(context: Context) -> Context:
    """The context with the named environment's targets, if no card is in the machine and none was given."""
    named = next((each for each in context.machine.environments if each.name == context.request.name), None)
    if (
        named
        and not (context.request.targets or context.machine.gpus)
        and set(named.targets) <= context.catalog.targets.keys()
    ):
        return context.with_request(targets=named.targets)
    return context


def _select(context: Context) -> CardSelection:
    """Selects the cards to install for.

    A card that ROCm cannot use is kept if workloads are asked for, since one of them may run on it.
    """
    try:
        return _with_own_cards(select_cards(context), context)
    except RefusedError as error:
        # A misspelt workload is told first, since it is wrong on any machine.
        if not read_specs(context.request.workloads, context.catalog) or error.code != "no-rocm":
            raise
    with contextlib.suppress(RefusedError):
        return select_cards(context.with_request(environments=False))
    present = [card.target.name for card in present_cards(context.machine, context.catalog)]
    return CardSelection(
        tuple(context.catalog.targets[name] for name in dict.fromkeys(context.request.targets or present)), ()
    )


def _with_own_cards(selection: CardSelection, context: Context) -> CardSelection:
    """Adds the machine's own cards to targets that are only compiled for, if one route serves them all."""
    own = working_cards(context)
    # A lock has no packages or kernel files for a card that it does not name.
    if selection.cards or not own or context.request.lock:
        return selection
    targets = targets_of(own) + selection.targets
    route = best_route(selection.targets, context)
    if (
        route is None
        or not joint_support(route.release, targets)
        or (route.chosen_variants and not best_route(targets, context))
    ):
        return selection
    return CardSelection(targets, own, selection.notes)


def _needs_engine(choices: tuple[Choice, ...], context: Context) -> bool:
    environments = (*context.machine.environments, *(choice.environment for choice in choices))
    return any(kind_of(environment).needs_engine for environment in environments)
