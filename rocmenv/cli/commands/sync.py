"""`rocmenv sync`"""

import os
from typing import Annotated

import typer

from rocmenv.catalog.names import find_target
from rocmenv.cli.changes import read_context
from rocmenv.cli.options import DryRun, IfUnused, Json, KeepKernel, Root, Yes, require_dry_run
from rocmenv.cli.post_install import Strict
from rocmenv.cli.render.output import say
from rocmenv.cli.syncing import How, sync_project
from rocmenv.environments.project import Project
from rocmenv.environments.select import select
from rocmenv.errors import RocmenvError
from rocmenv.project.tree import nearest_project


def command(
    gpus: Annotated[
        list[str] | None, typer.Option("--gpu", metavar="GPU", help="For this card. By default those here.")
    ] = None,
    locked: Annotated[
        bool, typer.Option("--locked", help="Refuse a missing or outdated lock, and write none.")
    ] = False,
    no_host: Annotated[bool, typer.Option("--no-host", help="Leave kernel, firmware and driver as they are.")] = False,
    keep_kernel: KeepKernel = False,
    strict: Strict = False,
    if_unused: IfUnused = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Install what the nearest rocmenv.yaml and its lock ask for, and select it for that project."""
    require_dry_run(root, dry_run=dry_run)
    project = nearest_project()
    context = read_context(root)
    targets = tuple(find_target(text, context.catalog).name for text in gpus or ())
    context = context.with_request(targets=targets, host=not no_host, keep_kernel=keep_kernel, strict=strict)
    how = How(dry_run=dry_run, yes=yes, as_json=as_json, if_unused=if_unused, local=root is None, locked=locked)
    sync_project(project, context, how)
    if not dry_run:
        _say_what_wins(project)


def _say_what_wins(project: Project) -> None:
    try:
        selection = select(None, os.environ)
    except RocmenvError as error:
        say(error.message, "warning")
        return
    if not project.owns(selection.record):
        say(f"here {selection.record['name']} is still selected, by {selection.origin}", "warning")
