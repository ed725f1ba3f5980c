"""`rocmenv run`"""

from typing import Annotated

import typer

from rocmenv.cli.fast import run

# Whatever follows the command's name is the command's, options too.
CONTEXT_SETTINGS = {"allow_interspersed_args": False, "ignore_unknown_options": True}

Gpus = Annotated[
    list[str] | None,
    typer.Option("--gpu", metavar="GPU", help="Only this card: a number, target, PCI address, UUID or name."),
]
Volumes = Annotated[
    list[str] | None,
    typer.Option("--volume", metavar="PATH[:INSIDE][:ro]", help="Another directory for a container to see."),
]


def command(
    argv: Annotated[list[str] | None, typer.Argument(metavar="-- COMMAND...", show_default=False)] = None,
    name: Annotated[str | None, typer.Option("--env", metavar="ENV", help="Not the selected one.")] = None,
    gpus: Gpus = None,
    volumes: Volumes = None,
) -> None:
    """Run a command in an environment.

    The exit status is the command's, or 125 if rocmenv failed, 126 if the command cannot run, 127 if it is not found.
    """
    run.run(argv or [], name, gpus or [], volumes or [])
