"""What every command that changes something does: show the plan, ask, apply it, and say what is left."""

import os
import sys

import msgspec

from rocmenv.catalog.load import load_catalog
from rocmenv.cli.in_use import with_users
from rocmenv.cli.render.output import print_json, say
from rocmenv.cli.render.plans import plan_fields, print_notes, print_plan
from rocmenv.cli.render.progress import StepProgress
from rocmenv.environments.select import find_record, select
from rocmenv.errors import InputError, RefusedError
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Machine
from rocmenv.machine.read import read_machine
from rocmenv.planning.commands.damaged_store import require_record
from rocmenv.planning.plan import Note, Plan
from rocmenv.planning.request import Context, Request
from rocmenv.provision.apply import UnavailableError, apply_plan
from rocmenv.provision.fallback import Planner, may_replace, reachable_plan, with_unavailable

ENGINES = ("podman", "docker")


def read_context(root: str | None = None) -> Context:
    """The catalog and the machine, with a request that holds only the settings from the environment."""
    request = Request(engine=engine_setting(), mirror=mirror_setting())
    catalog = load_catalog()
    return Context(read_machine(catalog, root), catalog, request)


def mirror_setting() -> str | None:
    mirror = os.environ.get("ROCMENV_MIRROR") or None
    if mirror and (not mirror.startswith(("http://", "https://")) or any(map(str.isspace, mirror))):
        raise InputError("bad-setting", "ROCMENV_MIRROR is not a web address", "set it like https://mirror.example/amd")
    return mirror


def engine_setting() -> str | None:
    engine = os.environ.get("ROCMENV_ENGINE") or None
    if engine not in (None, *ENGINES):
        raise InputError("bad-setting", f"ROCMENV_ENGINE is {engine!r}", f"set it to {' or '.join(ENGINES)}")
    return engine


def selected_environment(name: str | None) -> Environment:
    return msgspec.convert(select(name, os.environ).record, Environment)


def find_environment(name: str, machine: Machine) -> Environment:
    require_record(name, machine)
    return msgspec.convert(find_record(name, msgspec.to_builtins(list(machine.environments))), Environment)


def confirm_and_apply(plan: Plan, *, dry_run: bool, yes: bool, as_json: bool, if_unused: bool = False) -> bool:
    """Shows the plan, asks, applies it and reports. Returns whether anything was changed."""
    plan, applied = carry_out(plan, dry_run=dry_run, yes=yes, as_json=as_json, if_unused=if_unused)
    conclude(plan, applied=applied, as_json=as_json)
    return applied


def carry_out(
    plan: Plan,
    *,
    dry_run: bool,
    yes: bool,
    as_json: bool,
    check: bool = False,
    if_unused: bool = False,
    local: bool = True,
) -> tuple[Plan, bool]:
    """Shows the plan, asks and applies it. Returns the plan with its steps' notes, and whether it was applied.

    A plan for another machine is not `local`, so the programs that run here say nothing about it.
    """
    plan = with_users(plan, refuse=if_unused) if local else plan
    asks = bool(plan.steps) and not (dry_run or yes or check)
    if not as_json or asks:
        print_plan(plan, stderr=as_json)
    if dry_run or not plan.steps:
        return plan, False
    if asks:
        ask()
        if if_unused:
            # A job may have started while the question waited.
            with_users(plan, refuse=True)
    progress = StepProgress(plan)
    told = apply_plan(plan, progress, on_activity=progress.show_activity, check=check)
    notes = tuple(Note("applied", "info", text) for text in told)
    print_notes(notes, stderr=True)
    return msgspec.structs.replace(plan, notes=plan.notes + notes), not check


def carry_out_best(
    planner: Planner,
    context: Context,
    *,
    dry_run: bool,
    yes: bool,
    as_json: bool,
    check: bool = False,
    if_unused: bool = False,
    local: bool = True,
) -> tuple[Plan, bool]:
    """Plans and carries out, and takes the next route when a source or the engine is out of order.

    A dry run asks no server.
    """
    plan, context = (planner(context), context) if dry_run else reachable_plan(planner, context)
    while True:
        try:
            return carry_out(
                plan, dry_run=dry_run, yes=yes, as_json=as_json, check=check, if_unused=if_unused, local=local
            )
        except UnavailableError as error:
            if error.key in context.request.unavailable:
                raise
            context = with_unavailable({error.key: error.message}, context)
            context = msgspec.structs.replace(context, machine=read_machine(context.catalog))
            try:
                following, context = reachable_plan(planner, context)
            except RefusedError:
                raise error from None
            if following.environments == plan.environments or not may_replace(plan, following, context):
                raise
            say(f"{error.message}. Taking the next route.", "warning")
            plan = following


def conclude(plan: Plan, *, applied: bool, as_json: bool) -> None:
    if as_json:
        print_json(plan_fields(plan, applied=applied))
    if plan.steps and not applied:
        say("Nothing was changed. The plan ends with a reboot due." if plan.host.reboot else "Nothing was changed.")
        return
    say(f"Done: {plan.title}." if applied else "Nothing to do.")
    say_what_is_due(plan)


def say_what_is_due(plan: Plan) -> None:
    if plan.host.reboot:
        say("A reboot is due before this takes effect.")
    elif plan.host.relogin:
        say("Log out and in again, so that your new groups apply.")


def ask() -> None:
    if not sys.stdin.isatty():
        message = "there is no terminal to ask on, so nothing was changed"
        raise RefusedError("not-confirmed", message, "add --yes to apply this plan")
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise RefusedError("declined", "nothing was changed")
