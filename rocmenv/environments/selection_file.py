"""Files that select an environment: a directory's `.rocmenv` or `rocmenv.yaml`, and the defaults.

A `.rocmenv` comes with any cloned repository. So it holds a name and nothing else, and is never quoted back.
"""

from __future__ import annotations

import os
import stat

from rocmenv.environments.store import is_name
from rocmenv.errors import InputError
from rocmenv.textfile import decode

NAME_FILE = ".rocmenv"
PROJECT_FILE = "rocmenv.yaml"
MAX_SELECTION_BYTES = 16384


def nearest_file(directory: str, names: tuple[str, ...] = (PROJECT_FILE, NAME_FILE)) -> str | None:
    """The path of the first of these files in this directory, or in the nearest above it that has one.

    Only a regular file counts: a directory of that name is something else, and a pipe would block for ever.
    """
    while True:
        for name in names:
            path = os.path.join(directory, name)
            if os.path.isfile(path) and not _is_planted(path, directory) and not _is_ansibles(path):
                return path
        directory, below = os.path.split(directory)
        if not below:
            return None


def _is_ansibles(path: str) -> bool:
    """Whether this is a playbook, an inventory or a file of variables, for which rocmenv.yaml is a natural name."""
    if not path.endswith(PROJECT_FILE):
        return False
    try:
        with open(path, "rb") as file:
            lines = file.read(MAX_SELECTION_BYTES).splitlines()
    except OSError:
        return False
    return any(line.lstrip(b" -").startswith((b"hosts:", b"children:", b"rocmenv_", b"ansible.")) for line in lines)


def _is_planted(path: str, directory: str) -> bool:
    """Whether another user left the file in a sticky directory, such as /tmp, that is not their own project."""
    try:
        place, owner = os.stat(directory), os.lstat(path).st_uid
    except OSError:
        return True
    is_their_project = owner == place.st_uid and not place.st_mode & stat.S_IWOTH
    return bool(place.st_mode & stat.S_ISVTX) and owner != os.geteuid() and not is_their_project


def read_selection(path: str, hint: str) -> str | None:
    """The name in the file, or None if there is no file."""
    try:
        names = [name for line in read_lines(path) if (name := name_on(line))]
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError("bad-pin", f"cannot read {path}: {error.strerror}", hint) from None
    except InputError as error:
        raise InputError(error.code, error.message, hint) from None
    if len(names) == 1 and is_name(names[0]):
        return names[0]
    found = "no name" if not names else "something else" if len(names) == 1 else f"{len(names)} lines"
    raise InputError("bad-pin", f"{path} must hold the name of one environment, but holds {found}", hint)


def selected_name(path: str) -> str | None:
    """The name in a selection file. None if it is missing, and also if it is malformed, so that `use` can mend it."""
    try:
        return read_selection(path, "")
    except InputError:
        return None


def read_lines(path: str) -> list[str]:
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        data = file.read(MAX_SELECTION_BYTES + 1) or b""
    if len(data) > MAX_SELECTION_BYTES:
        raise InputError("bad-pin", f"{path} is over {MAX_SELECTION_BYTES // 1024} KiB, far too large for one name")
    return decode(data, path).split("\n")


def name_on(line: str) -> str:
    """A line without its comment."""
    return line.partition("#")[0].strip()
