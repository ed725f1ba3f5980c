"""`rocmenv import`"""

import os
from typing import Annotated

import typer

from rocmenv.cli.changes import carry_out, read_context
from rocmenv.cli.options import DryRun, Json, Yes
from rocmenv.cli.post_install import conclude_with_checks
from rocmenv.cli.render.output import console
from rocmenv.formats.bundle import verify_bundle
from rocmenv.planning.commands.import_ import plan_import


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A bundle from `rocmenv export`.")],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="What to call the environment.")] = None,
    no_host: Annotated[bool, typer.Option("--no-host", help="Change no group or package of the host.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Verify a bundle and make an environment of it. It needs no network."""
    with console(stderr=True).status(f"Verifying {file}", spinner="line"):
        manifest = verify_bundle(file)
    context = read_context().with_request(name=name, host=not no_host)
    plan = plan_import(manifest, os.path.abspath(file), context)
    plan, applied = carry_out(plan, dry_run=dry_run, yes=yes, as_json=as_json)
    conclude_with_checks(plan, context, applied=applied, as_json=as_json, check_mode=dry_run)
