"""Files that name one environment: a project's `.rocmenv`, and the defaults.

A project's file comes with any cloned repository. So it holds a name and nothing else, and is never quoted back.
"""

from __future__ import annotations

import os
import stat

from rocmenv.environments.store import is_name
from rocmenv.errors import InputError
from rocmenv.textfile import decode

PROJECT_FILE = ".rocmenv"
MAX_SELECTION_BYTES = 16384


def nearest_project_file(directory: str) -> str | None:
    """The path of the `.rocmenv` in this directory or the nearest above it.

    Only a regular file counts: a directory of that name is something else, and a pipe would block for ever.
    """
    while True:
        path = os.path.join(directory, PROJECT_FILE)
        if os.path.isfile(path) and not _is_planted(path, directory):
            return path
        directory, below = os.path.split(directory)
        if not below:
            return None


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


def read_lines(path: str) -> list[str]:
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        data = file.read(MAX_SELECTION_BYTES + 1) or b""
    if len(data) > MAX_SELECTION_BYTES:
        raise InputError("bad-pin", f"{path} is over {MAX_SELECTION_BYTES // 1024} KiB, far too large for one name")
    return decode(data, path).split("\n")


def name_on(line: str) -> str:
    """A line without its comment."""
    return line.partition("#")[0].strip()
