"""Finds a project, and reads and writes the two files in its directory."""

import os

from rocmenv.environments import store
from rocmenv.environments.project import Project, project_around
from rocmenv.environments.select import VARIABLE, named, working_directory
from rocmenv.environments.selection_file import PROJECT_FILE, nearest_file
from rocmenv.errors import InputError, RocmenvError
from rocmenv.formats.checksum import UPDATE_HINT
from rocmenv.formats.lock import Lock, read_lock
from rocmenv.planning.commands.sync import Sync
from rocmenv.planning.request import Context
from rocmenv.project.file import parse_spec

MISNAMED = ("rocmenv.yml", ".rocmenv.yaml", "rocmenv.yaml.txt", "Rocmenv.yaml", "rocmenv.YAML")


def nearest_project() -> Project:
    """The project of the nearest rocmenv.yaml, whatever selects an environment below it."""
    directory = working_directory(os.environ)
    if path := nearest_file(directory, (PROJECT_FILE,)):
        return Project(os.path.dirname(path))
    message = f"no project's {PROJECT_FILE} is in {directory} or above it"
    if misnamed := nearest_file(directory, MISNAMED):
        raise InputError("no-project", message, f"rename {misnamed} to {PROJECT_FILE}")
    raise InputError("no-project", message, f"start one with: echo 'usecase: math' >>{PROJECT_FILE}")


def project_meant(name: str | None) -> Project | None:
    """The project that a command acts on: the one around here, unless another environment than its own is named."""
    project = project_around(working_directory(os.environ))
    name = name if name is not None else os.environ.get(VARIABLE) or None
    return project if project and (name is None or project.owns(named(name))) else None


def read_sync(project: Project, data: bytes, context: Context) -> Sync:
    """What the project asks for, with `data` as the content of its file."""
    others = {each.project for each in context.machine.environments if each.project}
    return Sync(
        directory=project.key,
        spec=parse_spec(data, project.file, context),
        lock=_read_lock(project),
        vanished=frozenset(filter(_has_vanished, others)),
    )


def write_file(path: str, content: bytes) -> None:
    """Replaces one of the project's files. Under sudo it stays the project's owner's, and a link is never followed."""
    try:
        is_there = os.path.isfile(path) and not os.path.islink(path)
        model = os.stat(path if is_there else os.path.dirname(path))
        owner = (model.st_uid, model.st_gid) if os.geteuid() == 0 else None
        store.replace_file(path, content, model.st_mode & 0o666 if is_there else 0o666, owner=owner)
    except OSError as error:
        raise RocmenvError("cannot-write", f"cannot write {path}: {error.strerror}", "check its permissions") from None


def _read_lock(project: Project) -> Lock | None:
    path = project.lock_file
    if not os.path.lexists(path):
        return None
    hint = "restore it from git, or delete it and sync again"
    if not os.path.isfile(path):
        raise InputError("bad-lock", f"{path} is not a regular file", hint)
    try:
        return read_lock(path)
    except InputError as error:
        raise InputError(error.code, error.message, error.hint if error.hint == UPDATE_HINT else hint) from None


def _has_vanished(directory: str) -> bool:
    """Whether a project's file is known to be gone. Another user's directory may only be closed to this one."""
    try:
        os.stat(os.path.join(directory, PROJECT_FILE))
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        pass
    return False
