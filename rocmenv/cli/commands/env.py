"""`rocmenv env`"""

from typing import Annotated

import typer

from rocmenv.cli.fast import show
from rocmenv.cli.options import Json


def command(
    name: Annotated[str | None, typer.Argument(metavar="[ENV]", show_default=False)] = None,
    form: Annotated[str, typer.Option("--format", metavar="FORMAT", help=f"{', '.join(show.FORMATS)}.")] = "sh",
    unset: Annotated[bool, typer.Option("--unset", help="Print what takes an activation back.")] = False,
    as_json: Json = False,
    hook: Annotated[bool, typer.Option("--hook", hidden=True)] = False,
) -> None:
    """Print an environment's variables.

    To activate it in this shell: `eval "$(rocmenv env)"`. The format `bin` is the directory of its tools.
    """
    form = "json" if as_json else form
    if hook:
        show.show_hook_changes(form)
    else:
        show.show_env(name, form, unset=unset)
