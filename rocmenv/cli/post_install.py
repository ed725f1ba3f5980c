"""How a command that makes an environment ends: with what was proved, what was lost, and why a check failed."""

import io
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from rocmenv.cli.changes import conclude, say_what_is_due
from rocmenv.cli.render.output import print_json, say
from rocmenv.cli.render.plans import plan_fields
from rocmenv.errors import RocmenvError
from rocmenv.formats.record import Environment
from rocmenv.planning.plan import Plan
from rocmenv.planning.request import Context
from rocmenv.planning.routes.fallbacks import LESSER_ROUTE
from rocmenv.verify.results import DOCTOR, Rung, listed, summary

if TYPE_CHECKING:
    from rocmenv.doctor.findings import Finding

CHECK_OUTPUT = "the failed check"
Strict = Annotated[bool, typer.Option("--strict", help="Take no lesser route, and exit with 1 if a check fails.")]


def conclude_with_checks(
    plan: Plan,
    context: Context,
    *,
    applied: bool,
    as_json: bool,
    check_mode: bool = False,
    rebooting: bool = False,
    more: Mapping[str, object] | None = None,
) -> None:
    """Runs the post-install checks on each environment, and reports. With --strict, a failed check exits with 1.

    --strict also checks when there was nothing to do, or repeating a failed command would pass. `check_mode` is set for
    --dry-run and --check, which leave nothing to check. `more` holds further fields for the JSON.
    """
    strict = context.request.strict
    checked = plan.environments if applied or (strict and not check_mode) else ()
    verified = {each.name: _check(each, plan, context) for each in checked}
    failed = {name: rungs for name, rungs in verified.items() if any(rung.status == "failed" for rung in rungs)}
    if failed:
        say(f"{listed(failed)} {'are installed, but do' if len(failed) > 1 else 'is installed, but does'} not work.")
        say_what_is_due(plan)
    else:
        conclude(plan, applied=applied, as_json=False)
    for name, rungs in verified.items():
        for label, text in summary(name, rungs):
            say(text, label)
    if not check_mode:
        _say_next(plan, context, works=not failed, rebooting=rebooting)
    for note in (note for note in plan.notes if note.id == LESSER_ROUTE and applied):
        say(note.message, "warning")
        say(f"once that is mended: {note.command}", "hint")
    failures = [rung for rungs in failed.values() for rung in rungs if rung.status == "failed"]
    cause = explain_failures(failures) if failures else None
    if as_json:
        print_json(
            {**plan_fields(plan, applied=applied), "verified": verified, "cause": cause and cause.id, **(more or {})}
        )
    if failed and strict:
        raise typer.Exit(1)


def awaits_enrolment(plan: Plan) -> str | None:
    """The instructions for enrolling DKMS's key, if that is due. A reboot before would leave the card no driver."""
    return next((note.message for note in plan.notes if note.id == "secure-boot"), None)


def _say_next(plan: Plan, context: Context, *, works: bool, rebooting: bool) -> None:
    if unenrolled := awaits_enrolment(plan):
        say(unenrolled, "next")
    elif plan.host.reboot:
        if not rebooting:
            say("sudo reboot", "next")
        _say_how_to_finish(plan, "after the reboot")
    elif works and plan.environments:
        environment = plan.environments[0]
        if plan.host.relogin:
            _say_how_to_finish(plan, "after the new login")
            if not environment.builds:
                return
        newest = context.catalog.workloads.get(environment.workloads[-1]) if plan.steps and environment.builds else None
        command = newest.example if newest else "COMMAND" if environment.bare else "rocminfo"
        selecting = "" if environment.project else f" --env {environment.name}"
        say(f"rocmenv run{selecting} -- {command}", "next")


def _say_how_to_finish(plan: Plan, when: str) -> None:
    """Names the command for the checks that had to wait."""
    for environment in plan.environments:
        say(f"{when}: rocmenv verify {environment.name}", "next")


def _check(environment: Environment, plan: Plan, context: Context) -> tuple[Rung, ...]:
    # These import ELF readers, which an install with nothing to do is spared.
    from rocmenv.cli.commands.verify import after_install
    from rocmenv.verify.workloads import check_workloads

    host = plan.host
    earlier = next((each for each in context.machine.environments if each.name == environment.name), None)
    same_rocm = plan.action == "add" and earlier and earlier.packages == environment.packages
    rungs = (
        ()
        if environment.bare or same_rocm
        else after_install(environment, context.machine, reboot=host.reboot, relogin=host.relogin)
    )
    usable = not (host.reboot or host.relogin) and any(
        gpu.target in environment.targets for gpu in context.machine.gpus
    )
    try:
        return rungs + check_workloads(environment, context.catalog, gpu=usable)
    except RocmenvError as error:
        waits = host.relogin and error.code == "engine-unusable"
        return (*rungs, Rung("workloads", "pending" if waits else "failed", error.message, error.hint))


def explain_failures(failures: Sequence[Rung]) -> "Finding | None":
    """Says the likeliest cause and its remedy, or that the doctor knows none."""
    cause = _diagnose(failures)
    if cause:
        say(f"{'' if cause.confirmed else 'Not confirmed, but likeliest: '}{cause.title}. {cause.advice}", "cause")
        seen = next((each for each in cause.evidence if each.file != CHECK_OUTPUT), None)
        if seen:
            say(f"  {seen}")
        for command in cause.remedy.splitlines():
            say(command, "hint")
    elif advised := next((rung for rung in failures if rung.hint not in ("", DOCTOR)), None):
        say(advised.message, "cause")
        say(advised.hint, "hint")
    else:
        say(f"the doctor knows none for this: {failures[0].message}", "cause")
        say("rocmenv report makes a file to attach to a bug report", "hint")
    return cause


def _diagnose(failures: Sequence[Rung]) -> "Finding | None":
    """The finding that explains the checks' output. A fault of the machine counts only if a card is missed."""
    from rocmenv.catalog.diagnosis import load_knowledge
    from rocmenv.catalog.load import load_catalog
    from rocmenv.doctor.diagnose import UNCONFIRMED, UNEXPLAINED, diagnose
    from rocmenv.doctor.log import scan_log
    from rocmenv.machine.inspection.read import read_inspected
    from rocmenv.machine.locate import open_root

    output = "\n".join(line for rung in failures for line in (rung.message, *rung.evidence))
    try:
        catalog, knowledge = load_catalog(), load_knowledge()
        log_matches = scan_log(io.BytesIO(output.encode(errors="replace")), CHECK_OUTPUT, knowledge)
        findings = diagnose(read_inspected(catalog, open_root(None)), catalog, knowledge, log_matches)
    except RocmenvError as error:
        say(f"the doctor could not look: {error.message}", "warning")
        return None
    findings = tuple(each for each in findings if each.id not in (UNCONFIRMED, UNEXPLAINED))
    cited = (each for each in findings if any(evidence.file == CHECK_OUTPUT for evidence in each.evidence))
    errors = (each for each in findings if each.severity == "error" and failures[0].id == "runtime")
    return next(cited, None) or next(errors, None)
