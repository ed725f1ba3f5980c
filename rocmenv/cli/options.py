"""Options that several commands share, and the checks of how they combine."""

from typing import Annotated

import typer

from rocmenv.errors import InputError

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the plan and change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
Root = Annotated[
    str | None,
    typer.Option("--root", metavar="PATH", help="Look at a directory laid out like /, a report or a sample machine."),
]
Reboot = Annotated[bool, typer.Option("--reboot", help="Reboot at the end if that is due.")]
IfUnused = Annotated[bool, typer.Option("--if-unused", help="Refuse if a running program uses what would be removed.")]
Env = Annotated[str | None, typer.Option("--env", metavar="ENV", help="By default the selected one.")]
KeepKernel = Annotated[bool, typer.Option("--keep-kernel", help="Never install a kernel.")]


def refuse_together(first: str, first_given: bool, second: str, second_given: bool) -> None:
    if first_given and second_given:
        raise InputError("usage", f"{first} and {second} contradict each other", "leave one of them out")


def require_dry_run(root: str | None, *, dry_run: bool) -> None:
    """Refuses --root without --dry-run."""
    if root is not None and not dry_run:
        raise InputError("usage", "--root only shows a plan for another machine", "add --dry-run")
