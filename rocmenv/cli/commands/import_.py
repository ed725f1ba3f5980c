"""`rocmenv import`"""

import os
from typing import Annotated

import typer

from rocmenv.cli.changes import carry_out, read_context
from rocmenv.cli.options import DryRun, Json, KeepKernel, Yes
from rocmenv.cli.post_install import conclude_with_checks
from rocmenv.cli.render.output import console
from rocmenv.errors import InputError
from rocmenv.formats.host_layer import read_verified
from rocmenv.planning.commands.import_ import plan_import


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A bundle from `rocmenv export`.")],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="What to call the environment.")] = None,
    no_host: Annotated[bool, typer.Option("--no-host", help="Leave the host layer as it is.")] = False,
    keep_kernel: KeepKernel = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Verify a bundle, and install its environment and host layer. It needs no network."""
    with console(stderr=True).status(f"Verifying {file}", spinner="line"):
        bundle = read_verified(file)
    if bundle.manifest is None and (name or no_host):
        option = "--name" if name else "--no-host"
        raise InputError("usage", f"{file} holds only a host layer, so {option} means nothing", f"leave out {option}")
    context = read_context().with_request(name=name, host=not no_host, keep_kernel=keep_kernel)
    plan = plan_import(bundle.manifest, os.path.abspath(file), context, bundle.host)
    plan, applied = carry_out(plan, dry_run=dry_run, yes=yes, as_json=as_json)
    conclude_with_checks(plan, context, applied=applied, as_json=as_json, check_mode=dry_run)
