"""How rocmenv speaks: data on stdout, messages on stderr, and colour only on a terminal."""

import functools
import os
import re
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, TextIO

import msgspec

from rocmenv.cli import SCHEMA
from rocmenv.errors import RocmenvError

if TYPE_CHECKING:
    from rich.console import Console

STYLES = {
    "error": "bold red",
    "warning": "bold yellow",
    "hint": "bold cyan",
    "next": "bold cyan",
    "info": "bold",
    "cause": "bold",
}
# A command in a message. One in backticks ends with them. The others take the rest of the line: one of ours or sudo's,
# or a program with options after a colon.
COMMAND = re.compile(
    r"`[^`]*`?|(?:\bsudo [a-z]"
    r"|\brocmenv (?:install|uninstall|upgrade|rollback|prune|doctor|verify|run|use|add|remove|report|sync)\b"
    r"|(?<=: )(?:rocmenv |[a-z][\w.-]* (?:[a-z-]+ )?(?:-|install\b))).*"
)
# What follows these labels is often a bare command of any program, so it is never wrapped.
PASTED = ("hint", "next")


@functools.cache
def console(*, stderr: bool = False) -> "Console":
    """rich's console, imported late because that is slow and JSON needs none.

    Markup is off, so that names from users and machines stay text. It breaks no line, because it would also break an
    address or a command that is to be copied whole; `_wrap` does that.
    """
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else 10_000
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width, soft_wrap=True)


def print_json(fields: Mapping[str, object]) -> None:
    text = msgspec.json.format(msgspec.json.encode({"schema": SCHEMA, **fields})).decode()
    if not text.isascii() and (sys.stdout.encoding or "").lower() != "utf-8":
        import json

        text = json.dumps(json.loads(text), indent=2)
    print(text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [headings, *rows]
    # Wide characters and line breaks need rich's measuring.
    if _is_plain(sys.stdout) and all(cell.isascii() and cell.isprintable() for line in lines for cell in line):
        widths = [max(map(len, column)) for column in zip_longest(*lines, fillvalue="")]
        for line in lines:
            print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=False)))
        return
    from rich.table import Table

    words = [max(map(len, " ".join(column).split()), default=0) for column in zip_longest(*lines, fillvalue="")]
    longest = [max(map(len, column)) for column in zip_longest(*lines, fillvalue="")]
    needed = longest if any(COMMAND.search(cell) for line in lines for cell in line) else words
    if sum(needed) + 2 * (len(needed) - 1) > console().width:
        _print_blocks(headings, lines[1:])
        return
    table = Table(box=None, pad_edge=False)
    for heading, longest_word in zip(headings, words, strict=False):
        table.add_column(heading, overflow="fold", min_width=longest_word)
    for row in lines[1:]:
        table.add_row(*row)
    console().print(table, soft_wrap=False)


def _print_blocks(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints each row as a block of lines, where a table would break words, addresses or commands."""
    indent = max(map(len, headings)) + 1
    for row in rows:
        for heading, cell in zip(headings, row, strict=False):
            if cell.strip("- "):
                print_beside(heading.ljust(indent), "bold", cell)
        console().print()


def print_beside(label: str, style: str, text: str, *, text_style: str = "", stderr: bool = False) -> None:
    """Prints a text that wraps beside its label."""
    from rich.text import Text

    output = console(stderr=stderr)
    indent = " " * (len(label) + 1)
    lines = [line for paragraph in text.split("\n") for line in _wrap(paragraph, output.width - len(indent))]
    output.print(Text.assemble((label, style), " ", (f"\n{indent}".join(lines), text_style)))


def print_paragraph(text: str) -> None:
    print("\n".join(_wrap(text, console().width, hanging="  ")) if sys.stdout.isatty() else text)


def say(message: str, label: str = "") -> None:
    """Prints a message on stderr, with a label such as "warning". What may be pasted stays whole."""
    if _is_plain(sys.stderr) and message.isprintable():
        print(f"{label}: {message}" if label else message, file=sys.stderr)
        return
    from rich.text import Text

    output = console(stderr=True)
    prefix = f"{label}: " if label else ""
    lines = (prefix + message).split("\n")
    if sys.stderr.isatty() and label not in PASTED:
        lines = [part for line in lines for part in _wrap(line, output.width, hanging="  ") or [""]]
    text = Text("\n".join(lines))
    text.stylize(STYLES.get(label, ""), 0, len(prefix))
    output.print(text)


def _wrap(line: str, width: int, hanging: str = "") -> list[str]:
    """Breaks a line between words, but never within a command. Later lines keep its indent, and add `hanging`."""
    # A stand-in character keeps each command together while the rest is wrapped.
    held = COMMAND.sub(lambda command: command[0].replace(" ", "\0"), line)
    indent = " " * (len(line) - len(line.lstrip(" "))) + hanging
    parts = textwrap.wrap(held, max(width, 1), subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return [part.replace("\0", " ") for part in parts]


def print_error(error: RocmenvError, *, as_json: bool) -> None:
    if as_json:
        print_json({"error": {"code": error.code, "message": error.message, "hint": error.hint}})
    say(_without_escapes(error.message), "error")
    if error.hint:
        say(_without_escapes(error.hint), "hint")


def _without_escapes(text: str) -> str:
    """The text with nothing that commands a terminal, since a cloned repository chooses its own paths."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def _is_plain(stream: TextIO) -> bool:
    """Whether there is nothing to colour or to fit to a width, so that rich need not be imported."""
    return not stream.isatty() and not os.environ.get("FORCE_COLOR")


def megabytes(size_mb: int) -> str:
    return f"{size_mb / 1000:.1f} GB" if size_mb >= 1000 else f"{size_mb} MB"


def release_label(release: str, rocm: str) -> str:
    """A release's name, with its version of ROCm where the name does not tell that."""
    return release if rocm.startswith(release) or not rocm else f"{release} ({rocm})"
