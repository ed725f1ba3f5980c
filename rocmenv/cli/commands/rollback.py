"""`rocmenv rollback`"""

from typing import Annotated

import typer

from rocmenv.cli.changes import confirm_and_apply, read_context
from rocmenv.cli.options import DryRun, IfUnused, Json, Reboot, Yes
from rocmenv.planning.commands.rollback import plan_rollback
from rocmenv.provision.apply import reboot as reboot_machine


def command(
    number: Annotated[int | None, typer.Argument(metavar="[N]", help="An earlier change, past uninstalls.")] = None,
    reboot: Reboot = False,
    if_unused: IfUnused = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Undo the latest change in `rocmenv history`. Run it again to undo the one before.

    A kernel that is running goes in two stages: this makes the old one boot, and after the reboot it removes the new.
    """
    plan = plan_rollback(read_context(), number)
    confirm_and_apply(plan, dry_run=dry_run, yes=yes, as_json=as_json, if_unused=if_unused)
    if plan.host.reboot and reboot and not dry_run:
        reboot_machine()
