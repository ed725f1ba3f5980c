"""`rocmenv init`"""

from typing import Annotated

import typer

from rocmenv.cli.completion import completions
from rocmenv.cli.fast import show
from rocmenv.errors import InputError


def command(
    shell: Annotated[str | None, typer.Argument(metavar="[SHELL]", help="bash, zsh or fish.")] = None,
    complete: Annotated[bool, typer.Option("--complete", hidden=True)] = False,
    words: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
) -> None:
    """Print the hook that makes a shell follow the selection, and completions.

    At the end of ~/.bashrc: `eval "$(rocmenv init bash)"`, and likewise in ~/.zshrc.
    In config.fish: `rocmenv init fish | source`.
    """
    if complete:
        for candidate in completions(words or [""]):
            print(candidate)
    elif words:
        raise InputError("usage", f"unexpected argument {words[0]!r}", "rocmenv init --help")
    else:
        show.show_hook(shell)
