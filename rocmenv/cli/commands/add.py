"""`rocmenv add`"""

import functools
import os
from typing import Annotated

import msgspec
import typer

from rocmenv.cli.add_into import Into, IntoGpus, add_into
from rocmenv.cli.changes import carry_out_best, read_context
from rocmenv.cli.options import DryRun, Env, IfUnused, Json, Yes
from rocmenv.cli.post_install import Strict, conclude_with_checks
from rocmenv.cli.render.output import print_json, print_table, say
from rocmenv.cli.syncing import How, edit_project
from rocmenv.environments import store, write_selection
from rocmenv.environments.select import Selection, select_if_any
from rocmenv.errors import InputError, RocmenvError
from rocmenv.formats.record import Environment
from rocmenv.planning.commands.add_remove import plan_add
from rocmenv.planning.commands.offers import offers
from rocmenv.planning.commands.spec import python_series
from rocmenv.planning.commands.sync import with_workloads
from rocmenv.planning.request import Context
from rocmenv.project.tree import project_meant
from rocmenv.provision.workload_servers import with_server_check


def command(
    workloads: Annotated[
        list[str] | None,
        typer.Argument(metavar="WORKLOAD...", help="Such as pytorch, pytorch==2.9 or llama.cpp:vulkan."),
    ] = None,
    name: Env = None,
    python: Annotated[str | None, typer.Option(metavar="VERSION", help="Their Python, such as 3.12.")] = None,
    into: Into = None,
    cards: IntoGpus = None,
    listing: Annotated[bool, typer.Option("--list", help="Show every workload, and the build for your card.")] = False,
    strict: Strict = False,
    if_unused: IfUnused = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Add PyTorch, llama.cpp or another workload to an environment.

    If that cannot hold the build for its card, the workload gets an environment beside it, which is then selected.
    In a project, its rocmenv.yaml and its lock are changed too.
    """
    if listing == bool(workloads):
        raise InputError("usage", "name some workloads, or give --list alone", "rocmenv add --list")
    context = read_context()
    context = context.with_request(
        workloads=tuple(workloads or ()), python=python_series(python, context.catalog), strict=strict
    )
    changes_environment = not (listing or into is not None or cards)
    if changes_environment and (project := project_meant(name)):
        how = How(dry_run=dry_run, yes=yes, as_json=as_json, if_unused=if_unused)
        edit_project(project, lambda spec: with_workloads(spec, context), context, how)
        return
    selection = _selection(name)
    current = msgspec.convert(selection.record, Environment) if selection else None
    if into is not None or cards:
        add_into(into, cards, current, context, dry_run=dry_run, yes=yes, as_json=as_json)
        return
    if listing:
        _print_offers(current, context, as_json=as_json)
        return
    planner = functools.partial(plan_add, current)
    plan, applied = carry_out_best(
        planner if dry_run else with_server_check(planner),
        context,
        dry_run=dry_run,
        yes=yes,
        as_json=as_json,
        if_unused=if_unused,
    )
    chosen = plan.environments[0].name
    if not dry_run and selection and chosen != selection.record["name"]:
        _select(chosen, selection)
    conclude_with_checks(plan, context, applied=applied, as_json=as_json, check_mode=dry_run)


def _selection(name: str | None) -> Selection | None:
    """The selection. A project that was never synced has none, and `--list` and `--into` do without."""
    try:
        return select_if_any(name, os.environ)
    except RocmenvError as error:
        if error.code != "sync-due":
            raise
        return None


def _select(name: str, earlier: Selection) -> None:
    """Selects the new environment in the place where the earlier one was selected, and never for other users."""
    if earlier.source == "argument":
        say(f"to select it: rocmenv use {name}", "hint")
    elif earlier.source == "variable":
        say(f"{earlier.origin} still selects {earlier.record['name']}; set it to {name}", "warning")
    else:
        path = earlier.origin if earlier.source == "project" and earlier.origin else store.default_file("user")
        write_selection.write_name(path, name)
        say(f"Selected {name} in {path}. To go back: rocmenv use -")


def _print_offers(current: Environment | None, context: Context, *, as_json: bool) -> None:
    found = offers(current, context)
    if as_json:
        print_json({"workloads": found})
        return
    if any(each.checked for each in found):
        rows = [
            (each.name, ", ".join(each.backends), each.build or "", each.checked or "", each.status) for each in found
        ]
        print_table(("WORKLOAD", "BACK ENDS", "BUILD", "CHECKED", "HERE"), rows)
        return
    print_table(
        ("WORKLOAD", "BACK ENDS", "WHAT"), [(each.name, ", ".join(each.backends), each.summary) for each in found]
    )
    say("for the build that a card would get: rocmenv install --gpu 'RX 6800' --with WORKLOAD --dry-run", "hint")
