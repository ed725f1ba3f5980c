"""`rocmenv verify`, and the checks with which an install ends."""

import contextlib
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import msgspec
import typer

from rocmenv.catalog.load import load_catalog
from rocmenv.catalog.model import Catalog
from rocmenv.catalog.names import find_target
from rocmenv.cli.changes import selected_environment
from rocmenv.cli.options import Json
from rocmenv.cli.post_install import explain_failures
from rocmenv.cli.render.output import console, print_json, print_table, say
from rocmenv.environments.select import select_if_any
from rocmenv.errors import InputError, RocmenvError
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Machine
from rocmenv.machine.read import read_machine
from rocmenv.textfile import printable
from rocmenv.verify.coverage import Need, code_rung, need_of, targets_held
from rocmenv.verify.files import read_file
from rocmenv.verify.ladder import DEFAULT_SECONDS, climb
from rocmenv.verify.results import DOCTOR, Rung, listed, overall, reached, unproved
from rocmenv.verify.subject import Subject, xnack_mode
from rocmenv.verify.workloads import SECONDS as WORKLOAD_SECONDS
from rocmenv.verify.workloads import check_workloads


def command(
    env: Annotated[str | None, typer.Argument(metavar="[ENV]", help="By default the selected environment.")] = None,
    file: Annotated[
        str | None, typer.Option("--file", metavar="FILE", help="Only look for code in a program, library or wheel.")
    ] = None,
    gpu: Annotated[
        list[str] | None, typer.Option("--gpu", metavar="GPU", help="With --file: a card other than those here.")
    ] = None,
    timeout: Annotated[
        int | None, typer.Option(metavar="SECONDS", min=1, max=86400, help="How long each program may take.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 unless every check passed.")] = False,
    as_json: Json = False,
) -> None:
    """Prove that an environment works: libraries, code for the card, compiler, runtime, and right results.

    Examples: `rocmenv verify`, `rocmenv verify --file torch.whl --gpu "RX 6800"`.
    """
    if gpu and file is None:
        raise InputError("usage", "--gpu goes with --file; an environment is tried on every card", "rocmenv verify")
    if file is None:
        rungs = _verify_environment(env, timeout, as_json=as_json)
    else:
        rungs = _verify_file(file, env, gpu or [], as_json=as_json)
    failed = [rung for rung in rungs if rung.status == "failed"]
    for hint in dict.fromkeys(rung.hint for rung in failed if rung.hint not in ("", DOCTOR)):
        say(hint, "hint")
    # The doctor by itself starts no program, so it would not see what failed here.
    if puzzling := [rung for rung in failed if rung.hint == DOCTOR]:
        explain_failures(puzzling)
    if failed:
        raise typer.Exit(1)
    if strict and (doubts := unproved(rungs)):
        say(f"--strict needs every check to pass, and these did not: {listed(doubts)}", "error")
        raise typer.Exit(1)


def after_install(environment: Environment, machine: Machine, *, reboot: bool, relogin: bool) -> tuple[Rung, ...]:
    """Runs the post-install checks of ROCm on an environment that has just been made."""
    with _spinner(environment):
        return climb(environment, machine, load_catalog(), os.environ, reboot=reboot, relogin=relogin)


def _verify_environment(name: str | None, seconds: int | None, *, as_json: bool) -> Sequence[Rung]:
    environment = selected_environment(name)
    catalog = load_catalog()
    with _spinner(environment):
        machine = read_machine(catalog)
        rungs = climb(
            environment,
            machine,
            catalog,
            os.environ,
            seconds=seconds or DEFAULT_SECONDS,
            warn=lambda text: say(text, "warning"),
        )
        checks = _check_workloads(environment, machine, catalog, rungs, seconds or WORKLOAD_SECONDS)
    highest = reached(rungs or checks)
    rungs += checks
    status = overall(rungs)
    if as_json:
        print_json({"environment": environment.name, "status": status, "reached": highest, "rungs": rungs})
        return rungs
    _print_rungs(rungs)
    if status == "passed":
        say(f"{environment.name} passed every check.")
    elif status == "incomplete":
        say(
            f"Nothing failed, but {environment.name} is not proved " + (f"beyond: {highest}." if highest else "at all.")
        )
    else:
        how_far = f"got as far as: {highest}" if highest else "passed no check"
        say(
            f"{environment.name} {how_far}; it failed at: {listed(r.id for r in rungs if r.status == 'failed')}",
            "error",
        )
    return rungs


def _check_workloads(
    environment: Environment, machine: Machine, catalog: Catalog, rungs: Sequence[Rung], seconds: int
) -> tuple[Rung, ...]:
    listed_by_runtime = any((rung.id, rung.status) == ("runtime", "passed") for rung in rungs)
    # Without ROCm there is no runtime to ask.
    usable = any(gpu.driver == "amdgpu" for gpu in machine.gpus) if environment.bare else listed_by_runtime
    try:
        return check_workloads(environment, catalog, gpu=usable, seconds=seconds)
    except RocmenvError as error:
        return (Rung("workloads", "failed", error.message, error.hint),)


def _verify_file(path: str, name: str | None, gpus: Sequence[str], *, as_json: bool) -> Sequence[Rung]:
    catalog = load_catalog()
    wanted = [find_target(text, catalog).name for text in gpus]
    code_sets = read_file(path, os.environ)
    environment, needs = _needs(name, wanted, catalog)
    rungs = [code_rung(code_sets, need, f"use a build for {need.processors[0]}") for need in needs]
    held = targets_held(code_sets)
    rungs = rungs or [Rung("code", "not-run", "there is no AMD card here; name one with --gpu")]
    if as_json:
        fields = {"file": printable(path), "environment": environment, "targets": held}
        print_json({**fields, "status": overall(rungs), "rungs": rungs})
        return rungs
    _print_rungs(rungs)
    say(f"It holds code for: {', '.join(held) or 'nothing that can be read'}.")
    if environment:
        say(f"Judged as the runtime of {environment} would.")
    return rungs


def _needs(name: str | None, wanted: list[str], catalog: Catalog) -> tuple[str | None, list[Need]]:
    """The name of the environment to judge a file by, if any, and the GPU code that each card needs.

    A selected environment lends its override and its runtime's fallbacks to the cards that it is for.
    """
    selection = select_if_any(name, os.environ) if name or not wanted else None
    machine = read_machine(catalog) if selection or not wanted else None
    subject, here = None, []
    if machine:
        gpus = [gpu for gpu in machine.gpus if gpu.target and gpu.driver != "vfio-pci"]
        here = [str(gpu.target) for gpu in [gpu for gpu in gpus if not gpu.integrated] or gpus]
    if machine and selection:
        subject = Subject(msgspec.convert(selection.record, Environment), machine, catalog, os.environ)
        here = [card.target for card in subject.visible if card.target] or here or subject.card_targets()
    needs = [
        subject.need(target)
        if subject and target in (subject.environment.targets or (target,))
        else need_of(target, target, [xnack_mode(os.environ)], catalog, None, generic=True)
        for target in dict.fromkeys(wanted or here)
    ]
    return subject.environment.name if subject else None, needs


def _print_rungs(rungs: Sequence[Rung]) -> None:
    rows = []
    for rung in rungs:
        card = " ".join(filter(None, [rung.target, (rung.pci_address or "").removeprefix("0000:")]))
        rows.append((rung.id, card, rung.status.replace("-", " "), rung.message))
        if rung.status == "failed":
            # The message has put the probe's own tallies into words.
            lines = [line for line in rung.evidence[:20] if not line.startswith("compared ")]
            rows += [("", "", "", f"  {line}") for line in lines if line not in rung.message]
    print_table(("Check", "Card", "Result", "What was seen"), rows)


def _spinner(environment: Environment) -> contextlib.AbstractContextManager[object]:
    if not sys.stderr.isatty():
        return contextlib.nullcontext()
    return console(stderr=True).status(f"Verifying {environment.name}")
