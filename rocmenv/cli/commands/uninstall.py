"""`rocmenv uninstall`"""

import os
from typing import Annotated

import typer

from rocmenv.cli.changes import confirm_and_apply, find_environment, read_context
from rocmenv.cli.commands.prune import find_leftovers
from rocmenv.cli.options import DryRun, IfUnused, Json, Yes
from rocmenv.environments.store import cache_directory, store_directory, tuning_directory
from rocmenv.errors import InputError
from rocmenv.planning.commands.prune import plan_prune
from rocmenv.planning.commands.uninstall import plan_uninstall
from rocmenv.planning.commands.uninstall_all import plan_uninstall_all


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[ENV]", help="The environment, as `rocmenv list` names it.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every environment, and the kernel, firmware, sources and groups too.")
    ] = False,
    if_unused: IfUnused = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Remove an environment and what was installed for it alone, or all that rocmenv has installed."""
    if (name is not None) == everything:
        problem = "--all takes no name" if everything else "no environment was named"
        raise InputError("usage", problem, "give either a name from `rocmenv list`, or --all")
    context = read_context()
    if name is None:
        leftovers = plan_prune(find_leftovers(context), 0, context).steps
        plan = plan_uninstall_all(context, leftovers, _user_cache(), tuned=os.path.isdir(tuning_directory()))
    else:
        plan = plan_uninstall(find_environment(name, context.machine), context)
    confirm_and_apply(plan, dry_run=dry_run, yes=yes, as_json=as_json, if_unused=if_unused)


def _user_cache() -> str | None:
    """The user's cache directory, if there is one outside the stores, which are emptied anyway."""
    cache, stores = cache_directory(), (store_directory("user"), store_directory("machine"))
    return cache if os.path.isdir(cache) and {cache, os.path.dirname(cache)}.isdisjoint(stores) else None
