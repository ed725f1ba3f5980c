"""`rocmenv health`"""

from typing import Annotated

import typer

from rocmenv.cli.fast.health import show_health
from rocmenv.cli.options import DryRun, Json, Root, Yes, refuse_together
from rocmenv.errors import InputError

Prometheus = Annotated[bool, typer.Option("--prometheus", help="Print a textfile for the node exporter.")]
Drain = Annotated[bool, typer.Option("--drain", help="If it is unhealthy, drain this node in Slurm.")]
Accept = Annotated[bool, typer.Option("--accept", help="Expect the cards that are here now, and no others.")]


def command(
    prometheus: Prometheus = False,
    drain: Drain = False,
    accept: Accept = False,
    root: Root = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Check quickly that the cards, libraries, firmware and next kernel are in order. Exits with 1 if not.

    It needs no root and opens no card.
    """
    refuse_together("--json", as_json, "--prometheus", prometheus)
    if accept and (prometheus or drain):
        raise InputError("usage", "--accept changes what is expected, and checks nothing", "give it alone")
    if (dry_run or yes) and not accept:
        raise InputError("usage", "--dry-run and --yes belong to --accept", "leave them out, or add --accept")
    if root is not None and (drain or (accept and not dry_run)):
        raise InputError("usage", "a machine given with --root cannot be changed from here", "run this on that machine")
    if not accept:
        raise typer.Exit(show_health(root, "prometheus" if prometheus else "json" if as_json else "text", drain=drain))
    # Imported here because applying a plan needs much that a check does not.
    from rocmenv.cli.changes import confirm_and_apply, read_context
    from rocmenv.planning.commands.accept_cards import plan_accept

    context = read_context(root)
    confirm_and_apply(plan_accept(context.machine, context.catalog), dry_run=dry_run, yes=yes, as_json=as_json)
