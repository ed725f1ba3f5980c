"""Options that several commands share."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the plan and change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
Root = Annotated[
    str | None,
    typer.Option("--root", metavar="PATH", help="Look at a directory laid out like /, a report or a sample machine."),
]
Reboot = Annotated[bool, typer.Option("--reboot", help="Reboot at the end if that is due.")]
IfUnused = Annotated[bool, typer.Option("--if-unused", help="Refuse if a running program uses what would be removed.")]
