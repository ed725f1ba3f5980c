"""Writes a choice of environment, and remembers the one before it for `use -`."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Sequence

from rocmenv.environments import store
from rocmenv.environments.selection_file import name_on, read_lines, selected_name
from rocmenv.errors import InputError, RocmenvError

REMEMBERED_FILES = 200


def write_name(path: str, name: str | None) -> None:
    """Puts `name` into a selection file, and keeps the comments around it. None removes the file."""
    earlier = selected_name(path)
    try:
        if name is None:
            with contextlib.suppress(FileNotFoundError):
                os.remove(path)
        elif name != earlier:
            lines = read_lines(path) if earlier and not os.path.islink(path) else [earlier or name, ""]
            lines = [line.replace(name_on(line), name, 1) if name_on(line) else line for line in lines]
            mode = os.stat(path).st_mode & 0o666 if earlier else None
            store.replace_file(path, "\n".join(lines).encode())
            if mode is not None:
                os.chmod(path, mode)
    except OSError as error:
        hint = "choose for this shell alone with `rocmenv shell ENV`, or for all your directories with --global"
        raise RocmenvError("unwritable-pin", f"cannot write {path}: {error.strerror}", hint) from None
    remember(path, earlier, name)


def remember(path: str, earlier: str | None, name: str | None) -> None:
    """Notes what a selection file named before, for `use -`. A home that cannot be written loses only that."""
    if earlier == name:
        return
    history = _history()
    history.pop(path, None)
    history[path] = earlier
    with contextlib.suppress(OSError):
        store.replace_file(_history_file(), json.dumps(dict(list(history.items())[-REMEMBERED_FILES:])).encode(), 0o600)


def previous(paths: Sequence[str]) -> tuple[str, str | None]:
    """Which of these files was written last, and what it named before: None if there was no such file."""
    for path, name in reversed(_history().items()):
        if path in paths:
            return path, name
    raise InputError("no-previous", "there is no earlier choice to go back to here", "rocmenv use ENV")


def _history() -> dict[str, str | None]:
    try:
        with open(_history_file(), "rb") as file:
            history = json.load(file)
    except (OSError, ValueError):
        return {}
    entries = history.items() if isinstance(history, dict) else ()
    return {path: name for path, name in entries if name is None or isinstance(name, str)}


def _history_file() -> str:
    return os.path.join(store.own_directory(), "previous.json")
