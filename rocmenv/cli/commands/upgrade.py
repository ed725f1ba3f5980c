"""`rocmenv upgrade`"""

import functools
import time
from typing import Annotated

import typer

from rocmenv.cli.changes import carry_out_best, read_context, selected_environment
from rocmenv.cli.options import DryRun, IfUnused, Json, Yes, refuse_together
from rocmenv.cli.post_install import conclude_with_checks
from rocmenv.planning.commands.upgrade import plan_refresh, plan_upgrade
from rocmenv.planning.rules.updates import REFRESH_TIME


def command(
    name: Annotated[str | None, typer.Argument(metavar="[ENV]", help="By default the current environment.")] = None,
    rocm: Annotated[str | None, typer.Option(metavar="RELEASE", help="By default the best for its cards.")] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Keep the release, and update its packages and workloads.")
    ] = False,
    if_unused: IfUnused = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Move an environment to a newer release that still serves its cards, or refresh it within its own."""
    refuse_together("--refresh", refresh, "--rocm", bool(rocm))
    now = time.strftime(REFRESH_TIME, time.gmtime())
    context = read_context().with_request(release=rocm, refresh=now if refresh else "")
    planner = functools.partial(plan_refresh if refresh else plan_upgrade, selected_environment(name))
    plan, applied = carry_out_best(planner, context, dry_run=dry_run, yes=yes, as_json=as_json, if_unused=if_unused)
    conclude_with_checks(plan, context, applied=applied, as_json=as_json, check_mode=dry_run)
