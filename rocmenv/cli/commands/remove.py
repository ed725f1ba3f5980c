"""`rocmenv remove`"""

from typing import Annotated

import typer

from rocmenv.cli.changes import confirm_and_apply, read_context, selected_environment
from rocmenv.cli.options import DryRun, Env, IfUnused, Json, Yes
from rocmenv.cli.syncing import How, edit_project
from rocmenv.planning.commands.add_remove import plan_remove
from rocmenv.planning.commands.sync import without_parts
from rocmenv.project.tree import project_meant


def command(
    workloads: Annotated[
        list[str], typer.Argument(metavar="WORKLOAD...", help="As `rocmenv add --list` or `--package` names them.")
    ],
    name: Env = None,
    if_unused: IfUnused = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Take workloads, libraries or extra packages out of an environment, or out of a project and its file."""
    context = read_context()
    if project := project_meant(name):
        how = How(dry_run=dry_run, yes=yes, as_json=as_json, if_unused=if_unused)
        edit_project(project, lambda spec: without_parts(spec, workloads, context.catalog), context, how)
        return
    environment = selected_environment(name)
    confirm_and_apply(
        plan_remove(environment, workloads, context), dry_run=dry_run, yes=yes, as_json=as_json, if_unused=if_unused
    )
