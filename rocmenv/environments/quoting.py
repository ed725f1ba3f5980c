"""Variables as text for shells and other programs. Every value stays text, whatever it holds."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:,+-")
_SPECIAL_IN_QUOTES = '\\"$`'


def as_sh(changes: Mapping[str, str | None]) -> str:
    return "".join(
        f"unset {name}\n" if value is None else f"export {name}={quote_sh(value)}\n" for name, value in changes.items()
    )


def as_fish(changes: Mapping[str, str | None]) -> str:
    """The changes as fish code.

    fish itself splits a variable whose name ends in PATH at the colons, and joins it again for programs.
    """
    return "".join(
        f"set -eg {name}; or true\n" if value is None else f"set -gx {name} {quote_fish(value)}\n"
        for name, value in changes.items()
    )


def as_dotenv(changes: Mapping[str, str | None]) -> str:
    """The changes as NAME=value lines, quoted so that sh and systemd's EnvironmentFile read them alike.

    The format cannot unset a variable, so that becomes a comment.
    """
    lines = []
    for name, value in changes.items():
        if value is None:
            lines.append(f"# {name} must not be set")
        elif "'" in value or "\\" in value:
            lines.append(f'{name}="{_escaped(value, _SPECIAL_IN_QUOTES)}"')
        else:
            lines.append(f"{name}={quote_sh(value)}")
    return "".join(f"{line}\n" for line in lines)


def quote_sh(text: str) -> str:
    return text if text and _PLAIN.issuperset(text) else "'" + text.replace("'", "'\\''") + "'"


def quote_fish(text: str) -> str:
    return text if text and _PLAIN.issuperset(text) else "'" + _escaped(text, "\\'") + "'"


def quote_tcl(text: str) -> str:
    """The text as one Tcl word.

    It is written in ASCII, because Lmod's built-in Tcl reads a file as Latin-1 and answers in UTF-8.
    """
    if text and _PLAIN.issuperset(text):
        return text
    escaped = _escaped(text, '\\"$[]{}')
    return '"' + "".join(f"\\u{ord(each):04x}" if "\x7f" < each <= "\uffff" else each for each in escaped) + '"'


def _escaped(text: str, special: str) -> str:
    return "".join(f"\\{character}" if character in special else character for character in text)
