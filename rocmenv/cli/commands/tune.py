"""`rocmenv tune`"""

import os
import shlex
from collections.abc import Mapping, Sequence
from typing import Annotated

import msgspec
import typer

from rocmenv.cli.changes import ask
from rocmenv.cli.commands import run
from rocmenv.cli.fast.run import callers_variables, identities
from rocmenv.cli.options import DryRun, Json, Yes
from rocmenv.cli.render.output import print_json, say
from rocmenv.cli.render.plans import print_plan
from rocmenv.cli.render.tuning import print_results, say_findings
from rocmenv.environments import gpus, store, tuning
from rocmenv.environments.activate import Activation
from rocmenv.environments.launch import activate
from rocmenv.environments.select import select
from rocmenv.errors import InputError, RefusedError, RocmenvError
from rocmenv.planning.plan import Plan, Step
from rocmenv.tune.choices import Choices, directory_of, remove_choices, require_writable
from rocmenv.tune.library import identify, require_same
from rocmenv.tune.products import Demand, file_index, read_log
from rocmenv.tune.recording import record_command
from rocmenv.tune.search import Result, search
from rocmenv.tune.tuner import VULKAN_HINT, Tuner, build_tuner
from rocmenv.verify.session import enter

CONTEXT_SETTINGS = run.CONTEXT_SETTINGS
# One process tries many kernels and watches each by itself. This ends one that is stuck in the driver.
PROCESS_SECONDS = 1800


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """The fields of --json."""

    environment: str
    steps: tuple[str, ...]
    applied: bool = False
    changed: bool = False
    file: str | None = None
    products: tuple[Result, ...] = ()
    over_limit: int = 0
    untunable: dict[str, int] = {}


def command(
    argv: Annotated[list[str] | None, typer.Argument(metavar="-- COMMAND...", show_default=False)] = None,
    name: Annotated[str | None, typer.Option("--env", metavar="ENV", help="Not the selected one.")] = None,
    wanted: run.Gpus = None,
    volumes: run.Volumes = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many products to tune.")] = 20,
    timeout: Annotated[int, typer.Option(metavar="SECONDS", min=1, max=600, help="For each kernel.")] = 60,
    reset: Annotated[bool, typer.Option("--reset", help="Remove the environment's choices.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Choose rocBLAS's fastest right kernels for the matrix products of a command.

    The environment then uses them. Example: `rocmenv tune -- llama-bench -m model.gguf`.
    """
    _check_usage(argv or [], reset=reset, narrowed=bool(wanted))
    environ = callers_variables()
    if not argv:
        # Choices outlive an environment that was uninstalled.
        if not (name and store.is_name(name) and os.path.isdir(directory_of(name))):
            name = select(name, environ).record["name"]
        _conclude(_reset(name, dry_run=dry_run, yes=yes, as_json=as_json), as_json=as_json)
        return
    record = select(name, environ).record
    name = str(record["name"])
    activation = activate(record, environ, identities(wanted or []))
    _require_tunable(record, activation)
    # From here on the cards are fixed, as if the user had named them.
    environ = activation.base | {gpus.VISIBLE: gpus.as_value(activation.visible)}
    with enter(record, environ, PROCESS_SECONDS, lambda text: say(text, "warning")) as session:
        library = build_tuner(session, record)
        choices = Choices(name, tuning.setting_of(record, activation.visible, environ), identify(session, library))
        steps = _tuning_steps(argv, limit, choices.path)
        report = Report(environment=name, steps=tuple(step.summary for step in steps))
        if _confirmed(f"tune {name}", steps, dry_run=dry_run, yes=yes, as_json=as_json):
            require_writable(name)
            recording = record_command(record, argv, environ, volumes or [], session.directory)
            require_same(session, library, recording.libraries)
            report = _tune(report, Tuner(session, timeout), choices, recording.lines, limit)
    _conclude(report, as_json=as_json)
    if report.file:
        _say_where_unused(record, activation)
    if any(result.status in ("wrong", "failed") for result in report.products):
        say(f"rocmenv verify {name}", "hint")
        raise typer.Exit(1)


def _check_usage(argv: Sequence[str], *, reset: bool, narrowed: bool) -> None:
    if reset and (argv or narrowed):
        raise InputError("usage", "--reset takes no command and no --gpu", "rocmenv tune --help")
    if not reset and not argv:
        raise InputError("usage", "no command to tune", "rocmenv tune -- llama-bench -m model.gguf")
    if argv and argv[0].startswith("-"):
        raise InputError("usage", f"no such option: {argv[0]}", "rocmenv tune --help")


def _require_tunable(record: store.Record, activation: Activation) -> None:
    name, cards = record["name"], activation.visible
    if record.get("bare") or not record["prefix"]:
        raise RefusedError("cannot-tune", f"{name} holds no rocBLAS of its own", VULKAN_HINT)
    if not cards:
        raise RefusedError("no-card", f"{name} sees no card, and kernels can be timed only on one", "rocmenv doctor")
    if len({card.model for card in cards}) > 1:
        message = f"{name} sees cards of different models, and choices hold for one; {gpus.describe(cards)}"
        raise InputError("several-gpus", message, "choose one with --gpu")


def _tuning_steps(argv: Sequence[str], limit: int, path: str) -> tuple[Step, ...]:
    return (
        Step(summary=f"Run {shlex.join(argv)}", reason="to record its matrix products; Ctrl-C ends it and goes on"),
        Step(
            summary=f"Check and time every kernel for its most used products, at most {limit}",
            reason="this keeps the card busy, and a faulty kernel can hang it",
        ),
        Step(summary=f"Keep the better kernels in {path}", reason="for your programs in this environment"),
    )


def _confirmed(title: str, steps: tuple[Step, ...], *, dry_run: bool, yes: bool, as_json: bool) -> bool:
    """Shows the plan and asks. Returns whether to carry it out."""
    asks = not (dry_run or yes)
    if asks or not as_json:
        print_plan(Plan(action="tune", title=title, steps=steps), stderr=as_json)
    if asks:
        ask()
    return not dry_run


def _reset(name: str, *, dry_run: bool, yes: bool, as_json: bool) -> Report:
    if not os.path.isdir(directory_of(name)):
        return Report(environment=name, steps=())
    step = Step(summary=f"Delete {directory_of(name)}", reason="rocBLAS then chooses its kernels by itself")
    applied = _confirmed(f"reset the tuning of {name}", (step,), dry_run=dry_run, yes=yes, as_json=as_json)
    if applied:
        remove_choices(name)
    return Report(environment=name, steps=(step.summary,), applied=applied, changed=applied)


def _tune(report: Report, tuner: Tuner, choices: Choices, log: Mapping[str, int], limit: int) -> Report:
    """Tunes the logged products. Each choice is stored once it is proved, so an interruption loses only one."""
    demands, untunable = read_log(log)
    _say_what_was_seen(demands, untunable, limit)
    results, changed = [], False
    for number, demand in enumerate(demands[:limit], 1):
        say(f"Product {number} of {len(demands[:limit])}: {demand.products[0].describe()}")
        result = search(tuner, demand, choices.read())
        if result.status != "failed":
            changed |= choices.put(result.product.key, file_index(result.index) if result.index else None)
        results.append(result)
    return msgspec.structs.replace(
        report,
        applied=True,
        changed=changed,
        file=choices.path if choices.read() else None,
        products=tuple(results),
        over_limit=len(demands[limit:]),
        untunable=untunable,
    )


def _say_what_was_seen(demands: Sequence[Demand], untunable: Mapping[str, int], limit: int) -> None:
    for kind, calls in untunable.items():
        say(f"cannot tune {kind} (calls: {calls})", "warning")
    if not demands:
        message = f"the command asked rocBLAS for no matrix product{' that can be tuned' if untunable else ''}"
        hint = "give one that does; llama.cpp multiplies most quantized weights with kernels of its own"
        raise RocmenvError("no-products", message, hint)
    if demands[limit:]:
        say(f"only the {limit} most used of {len(demands)} products are tuned; --limit raises that", "info")


def _conclude(report: Report, *, as_json: bool) -> None:
    if as_json:
        print_json(msgspec.structs.asdict(report))
    elif report.products:
        print_results(report.products)
    say_findings(report.products)
    kept = sum(result.index is not None for result in report.products)
    if kept:
        say(f"Done: {report.environment} has better kernels for {kept} of {len(report.products)} products.")
    elif report.changed:
        say(f"Done: rocBLAS chooses by itself again{' for these products' if report.products else ''}.")
    else:
        say("Nothing was changed." if report.steps else "Nothing to do.")


def _say_where_unused(record: store.Record, activation: Activation) -> None:
    if tuning.OVERRIDE_FILE in activation.base:
        say(f"your own {tuning.OVERRIDE_FILE} wins over the choices; to use them, unset it", "warning")
    if {card.model for card in activate(record, os.environ).visible} != {activation.visible[0].model}:
        say("the choices are used only by programs that see no other model of card, so give --gpu to `run`", "info")
