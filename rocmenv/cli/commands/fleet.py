"""`rocmenv fleet`"""

import shlex
import sys
from collections.abc import Callable, Mapping
from typing import Annotated

import typer

from rocmenv.cli.changes import ask
from rocmenv.cli.options import DryRun, Json, Yes, refuse_together
from rocmenv.cli.render.fleet import FleetProgress, host_fields, print_plans, print_summary
from rocmenv.cli.render.fleet_status import print_csv, print_status, with_verdict
from rocmenv.cli.render.output import print_json, say
from rocmenv.errors import InputError
from rocmenv.fleet.inventory import with_places
from rocmenv.fleet.run import Hosts, Outcomes, PlaybookRun, run_playbook
from rocmenv.fleet.runs import LATEST, is_fleet_run
from rocmenv.fleet.undoing import choose_run
from rocmenv.resources import collection_directory, shipped_directory
from rocmenv.verify.results import listed

app = typer.Typer(help="Provision many machines from an Ansible inventory.", rich_markup_mode="markdown")

Inventory = Annotated[
    list[str] | None,
    typer.Option("--inventory", "-i", metavar="PATH", help="A file, directory or script. By default ansible.cfg's."),
]
Limit = Annotated[str | None, typer.Option("--limit", "-l", metavar="PATTERN", help="Only these hosts or groups.")]
Forks = Annotated[int | None, typer.Option("--forks", "-f", metavar="N", min=1, help="Hosts to talk to at once.")]
PassedOn = Annotated[list[str] | None, typer.Argument(metavar="[-- ANSIBLE OPTIONS]", help="For ansible-playbook.")]
Batch = Annotated[int | None, typer.Option(metavar="N", min=1, help="Hosts in each batch after the canary.")]
MaxFailures = Annotated[
    int | None, typer.Option(metavar="PERCENT", min=0, max=100, help="Stop when more of the hosts have failed.")
]
Reboot = Annotated[bool, typer.Option("--reboot", help="Reboot where that is due, wait, and verify.")]
SOUND = ("planned", "changed", "unchanged", "skipped", "ok")


@app.command()
def plan(
    inventory: Inventory = None,
    limit: Limit = None,
    forks: Forks = None,
    as_json: Json = False,
    passed_on: PassedOn = None,
) -> None:
    """Show what each host would get, and change nothing."""
    _show_plans(Hosts(inventory or (), limit, forks, passed_on or ()), {}, as_json)


@app.command()
def apply(
    inventory: Inventory = None,
    limit: Limit = None,
    forks: Forks = None,
    batch: Batch = None,
    max_failures: MaxFailures = None,
    reboot: Reboot = False,
    accept_cards: Annotated[bool, typer.Option("--accept-cards", help="Forget the cards that are gone.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
    passed_on: PassedOn = None,
) -> None:
    """Give each host what its own cards need: one host first, then batch by batch.

    Example: `rocmenv fleet apply -i inventory.yaml --reboot -- --ask-become-pass`.
    """
    hosts = Hosts(inventory or (), limit, forks, passed_on or ())
    given = {
        "batch": batch,
        "max_failures": max_failures,
        "reboot": reboot or None,
        "accept_cards": accept_cards or None,
    }
    if dry_run:
        _show_plans(hosts, _variables(given), as_json)
        return
    run = _roll_out("site.yml", hosts, _variables(given), lambda outcomes: None, yes=yes, as_json=as_json)
    run_id = next((outcome.run for outcome in run.outcomes.values() if outcome.begun and not outcome.check_mode), None)
    closing = run_id and f"To take this run back: {shlex.join([*_words('rollback', hosts), run_id])}"
    _conclude(run, _retry_command("apply", _options(given), hosts, run), as_json, {"run": run_id}, closing)


@app.command()
def rollback(
    inventory: Inventory = None,
    limit: Limit = None,
    forks: Forks = None,
    batch: Batch = None,
    max_failures: MaxFailures = None,
    reboot: Reboot = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RUN] [-- ANSIBLE OPTIONS]", help="The id that `apply` printed. By default the latest."
        ),
    ] = None,
) -> None:
    """Take one run of `apply` back, on the hosts that had it: one host first, then batch by batch."""
    passed_on = list(arguments or ())
    named = passed_on.pop(0) if passed_on and not passed_on[0].startswith("-") else None
    if named is not None and not is_fleet_run(named):
        hint = "give the id that `fleet apply` printed, such as 20260314-091500-3fa2, or none for the latest"
        raise InputError("usage", f"{named[:80]!r} is not the id of a fleet's run", hint)
    hosts = Hosts(inventory or (), limit, forks, passed_on)
    given = {"batch": batch, "max_failures": max_failures, "reboot": reboot or None}
    variables = _variables(given | {"undo": named or LATEST})
    chosen: list[str] = []

    def choose(outcomes: Outcomes) -> None:
        chosen.append(choose_run(named, outcomes))
        say(f"Taking back run {chosen[0]}.")

    if dry_run:
        run = _survey(hosts, variables)
    else:
        run = _roll_out("rollback.yml", hosts, variables, choose, yes=yes, as_json=as_json)
    # Where every host fails its survey, Ansible stops before it asks.
    if not chosen:
        choose(run.outcomes)
    if dry_run and not as_json:
        print_plans(run.outcomes)
    retry = _retry_command("rollback", [*_options(given), *(["--dry-run"] if dry_run else []), *chosen], hosts, run)
    is_changed = any(outcome.status == "changed" for outcome in run.outcomes.values())
    closing = "Change the inventory back too, or the next apply makes the change again." if is_changed else None
    _conclude(run, retry, as_json, {"undoes": chosen[0]}, closing)


@app.command()
def status(
    inventory: Inventory = None,
    limit: Limit = None,
    forks: Forks = None,
    as_json: Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print a table for a spreadsheet.")] = False,
    passed_on: PassedOn = None,
) -> None:
    """Show each host's card, kernel, firmware, environments, drift and the doctor's findings."""
    refuse_together("--json", as_json, "--csv", as_csv)
    run = _survey(Hosts(inventory or (), limit, forks, passed_on or ()), {"rocmenv_inspect": True})
    outcomes = {name: with_verdict(outcome) for name, outcome in run.outcomes.items()}
    if as_json:
        print_json({"hosts": {name: host_fields(outcome) for name, outcome in outcomes.items()}})
    else:
        (print_csv if as_csv else print_status)(outcomes)
    _exit(run, outcomes)


@app.command()
def playbook() -> None:
    """Print the path of site.yml, for ansible-playbook and import_playbook."""
    print(shipped_directory("playbooks") / "site.yml")


@app.command()
def collection() -> None:
    """Print the directory of the collection rocmenv.core, for `ansible-galaxy collection install`."""
    print(collection_directory())


@app.command(hidden=True)
def task() -> None:
    """Work for an action plugin of rocmenv.core, which sends its request on stdin."""
    from rocmenv.fleet.tasks import serve

    serve(sys.stdin, sys.stdout)


def _variables(given: Mapping[str, object]) -> dict[str, object]:
    return {f"rocmenv_{name}": value for name, value in given.items() if value is not None}


def _options(given: Mapping[str, object]) -> list[str]:
    """The options that a retry repeats. Accepting cards is a decision for each run."""
    flags = {f"--{name.replace('_', '-')}": value for name, value in given.items() if name != "accept_cards"}
    return [flag if value is True else f"{flag}={value}" for flag, value in flags.items() if value is not None]


def _roll_out(
    playbook: str,
    hosts: Hosts,
    variables: dict[str, object],
    choose: Callable[[Outcomes], None],
    *,
    yes: bool,
    as_json: bool,
) -> PlaybookRun:
    """Runs a playbook that changes hosts. `choose` sees the plans before they are shown, and may withdraw some."""
    progress = FleetProgress()

    def approve(outcomes: Outcomes) -> bool:
        progress.stop()
        _refuse_mistakes(outcomes, hosts)
        choose(outcomes)
        asks = not yes and any(outcome.status == "planned" for outcome in outcomes.values())
        if asks or not as_json:
            print_plans(outcomes, stderr=as_json)
        if asks:
            ask()
        return True

    with progress:
        run = run_playbook(playbook, hosts, variables, progress, approve)
    for outcome in run.outcomes.values():
        outcome.settle()
    _refuse_mistakes(run.outcomes, hosts)
    return run


def _survey(hosts: Hosts, variables: dict[str, object]) -> PlaybookRun:
    with FleetProgress() as progress:
        run = run_playbook("survey.yml", hosts, variables, progress)
    for outcome in run.outcomes.values():
        if outcome.status == "running":
            outcome.settle()
    _refuse_mistakes(run.outcomes, hosts)
    return run


def _show_plans(hosts: Hosts, variables: dict[str, object], as_json: bool) -> None:
    run = _survey(hosts, variables)
    if not as_json:
        print_plans(run.outcomes)
    _conclude(run, _retry_command("plan", [], hosts, run), as_json, {})


def _refuse_mistakes(outcomes: Outcomes, hosts: Hosts) -> None:
    """A mistake in the inventory stops every host, since it may mean that the others' variables are incomplete too."""
    problems = {name: each.error for name, each in outcomes.items() if each.status == "invalid" and each.error}
    for first in problems.values():
        names = [name for name, problem in problems.items() if problem == first]
        raise InputError(first.code, f"{listed(names, 3)}: {with_places(first.message, hosts.inventories)}", first.hint)


def _conclude(
    run: PlaybookRun, retry: str | None, as_json: bool, fields: Mapping[str, object], closing: str | None = None
) -> None:
    if as_json:
        hosts = {name: host_fields(outcome) for name, outcome in run.outcomes.items()}
        changed = any(each["changed"] for each in hosts.values())
        print_json({"hosts": hosts, "changed": changed, "retry": retry, **fields})
    print_summary(run.outcomes)
    if closing:
        say(closing)
    if retry:
        say(f"{retry}\nlog: {run.log}", "hint")
    _exit(run, run.outcomes)


def _exit(run: PlaybookRun, outcomes: Outcomes) -> None:
    for warning in run.warnings:
        say(warning, "warning")
    if any(outcome.status not in SOUND for outcome in outcomes.values()):
        raise typer.Exit(1)


def _retry_command(action: str, options: list[str], hosts: Hosts, run: PlaybookRun) -> str | None:
    """Of what was passed on, an assignment may be a password, so it is left for the user to type again."""
    names = [name for name, outcome in run.outcomes.items() if outcome.error]
    words = _words(action, hosts)
    words += ["--limit", ",".join(names), *([f"--forks={hosts.forks}"] if hosts.forks else []), *options]
    passed_on = ["..." if _assigns(word) else word for word in hosts.passed_on]
    return shlex.join([*words, *(["--", *passed_on] if passed_on else [])]) if names else None


def _words(action: str, hosts: Hosts) -> list[str]:
    return ["rocmenv", "fleet", action, *(word for each in hosts.inventories for word in ("-i", each))]


def _assigns(word: str) -> bool:
    return bool(set("=:{") & set(word.partition("=")[2] if word.startswith("--") else word))
