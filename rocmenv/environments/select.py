"""Which environment is meant: the argument, ROCMENV_ENV, the project's file, the user's default, the machine's."""

from __future__ import annotations

import os

from rocmenv.environments import store
from rocmenv.environments.gpus import made_for, read_cards
from rocmenv.environments.selection_file import NAME_FILE, PROJECT_FILE, nearest_file, read_selection
from rocmenv.environments.store import Record
from rocmenv.environments.venvs import MOVED, venv_fault
from rocmenv.errors import InputError, RocmenvError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

VARIABLE = "ROCMENV_ENV"


class Selection:
    """The selected environment, and what selected it.

    `source` is argument, variable, project, user or machine. `origin` is the file or variable that held the name.
    """

    def __init__(self, record: Record, source: str, origin: str | None = None) -> None:
        self.record = record
        self.source = source
        self.origin = origin
        # Why the user's default gave way.
        self.passed_over: str | None = None
        # The warning that the environment is not what the project's files ask for.
        self.sync_due: str | None = None


def select(name: str | None, environ: Mapping[str, str]) -> Selection:
    selection = select_if_any(name, environ)
    if selection:
        return selection
    if records := all_records():
        raise RocmenvError("no-environment", "no environment is selected", f"rocmenv use {records[0]['name']} --global")
    raise RocmenvError("no-environment", "no environment is installed", "rocmenv install")


def select_if_any(name: str | None, environ: Mapping[str, str]) -> Selection | None:
    if name is not None:
        return Selection(named(name), "argument")
    if environ.get(VARIABLE):
        try:
            return Selection(named(environ[VARIABLE]), "variable", VARIABLE)
        except InputError as error:
            raise InputError(error.code, f"{VARIABLE}: {error.message}", f"unset {VARIABLE}") from None
    path = nearest_file(working_directory(environ))
    if path and path.endswith(PROJECT_FILE):
        return _selected_by_project(path)
    return (_selected_by_name_file(path) if path else None) or _default()


def named(name_or_prefix: str) -> Record:
    """The record with this name, or with the only name that starts so.

    A whole name reads one small file. Only a prefix, or a mistake, has every record read.
    """
    return _exactly(name_or_prefix, store.scopes()) or find_record(name_or_prefix, all_records())


def find_record(name_or_prefix: str, records: Sequence[Record]) -> Record:
    """The record of that name, or else the only one whose name starts so. Of two with one name, the first counts."""
    by_name = {record["name"]: record for record in reversed(records)}
    if name_or_prefix in by_name:
        return by_name[name_or_prefix]
    matches = sorted(name for name in by_name if name_or_prefix and name.lower().startswith(name_or_prefix.lower()))
    if len(matches) == 1:
        return by_name[matches[0]]
    if matches:
        raise InputError("ambiguous-environment", f"{name_or_prefix!r} could be {' or '.join(matches)}", "rocmenv list")
    if not by_name:
        raise InputError("unknown-environment", f"{name_or_prefix!r} is not installed, nor is any", "rocmenv install")
    message = f"no environment is called {name_or_prefix!r}; installed are {', '.join(sorted(by_name))}"
    raise InputError("unknown-environment", message, "rocmenv list")


def all_records() -> list[Record]:
    """The records of what rocmenv installed, followed by those of any ROCm that something else did."""
    from rocmenv.environments.external import external_records

    records = store.read_records()
    return records + external_records(records)


def why_unusable_here(record: Record) -> str | None:
    """Why a record, perhaps from a home that other machines share, is of no use on this one."""
    if not is_present(record):
        return venv_fault(record) or "is not installed on this machine"
    if engine := record["details"].get("engine"):
        from rocmenv.environments.container.command import is_on_path

        if not is_on_path(engine):
            return f"runs in {engine}, which this machine does not have"
    cards = read_cards()
    if cards and not made_for(record, cards):
        return f"is for {', '.join(record['targets'])}, which this machine does not have"
    return None


def is_present(record: Record) -> bool:
    """Whether the environment's prefix is on this machine. One with no prefix on the host counts as present."""
    if record["kind"] == "container" or not record["prefix"]:
        return True
    return os.path.isdir(record["prefix"])


def working_directory(environ: Mapping[str, str]) -> str:
    """The path as the shell knows it, links and all, so that the hook and the commands find the same file."""
    logical = environ.get("PWD", "")
    try:
        if os.path.isabs(logical) and os.path.samefile(logical, "."):
            return os.path.normpath(logical)
    except OSError:
        pass
    try:
        return os.getcwd()
    except FileNotFoundError:
        return logical if os.path.isabs(logical) else "/"


def _selected_by_project(path: str) -> Selection:
    """What `sync` or `use` last chose for a project, or else what a `.rocmenv` beside its file names."""
    from rocmenv.environments.project import SYNC, Project, sync_warning

    project = Project(os.path.dirname(path))
    for scope in store.scopes():
        choice = project.choice_file(scope)
        name = read_selection(choice, SYNC)
        if record := _exactly(name, store.scopes()):
            is_own = project.owns(record)
            selection = Selection(record, "project", path if is_own else choice)
            selection.sync_due = project.change_since_sync(record, scope) if is_own else None
            return selection
    due = f"{path} has not been installed here"
    beside = nearest_file(project.directory, (NAME_FILE,))
    name = read_selection(beside, SYNC) if beside == os.path.join(project.directory, NAME_FILE) and beside else None
    if record := _exactly(name, store.scopes()):
        selection = Selection(record, "project", beside)
        selection.sync_due = sync_warning(due)
        return selection
    raise RocmenvError("sync-due", due, SYNC)


def _selected_by_name_file(path: str) -> Selection | None:
    name = read_selection(path, "rocmenv use ENV")
    if name is None:
        return None
    record = _exactly(name, store.scopes())
    if record is None:
        message = f"{path} asks for {name}, which is not installed"
        alike = [each["name"] for each in all_records() if each["name"].lower() == name.lower()]
        hint = f"rocmenv use {alike[0]}" if alike else f"rocmenv install --name {name}"
        raise InputError("unknown-environment", message, hint)
    return Selection(record, "project", path)


def _default() -> Selection | None:
    """The user's default, or the machine's where the user has none that suits this machine."""
    name, users = _default_of("user", store.scopes())
    reason = why_unusable_here(users.record) if users else "is not installed on this machine"
    if users and not reason:
        return users
    _, machines = _default_of("machine", ("machine",))
    if users and is_present(users.record) and (machines is None or why_unusable_here(machines.record)):
        # Nothing suits the cards better, and this one can still compile.
        return users
    if users and reason == MOVED and machines is None:
        # Running it prints how to mend it.
        return users
    if machines and name:
        machines.passed_over = f"your default, {name}, {reason}"
    return machines


def _default_of(scope: str, stores: Sequence[str]) -> tuple[str | None, Selection | None]:
    """The name in a scope's default file, and its selection if one of `stores` has that record."""
    path = store.default_file(scope)
    name = read_selection(path, "rocmenv use ENV " + ("--global" if scope == "user" else "--system"))
    record = _exactly(name, stores)
    return name, Selection(record, scope, path) if record else None


def _exactly(name: str | None, scopes: Sequence[str]) -> Record | None:
    """The record with exactly this name, if there is one.

    The user's own record hides the machine's of that name, unless it was made on and for another machine.
    """
    if name is None:
        return None
    own = None
    for scope in scopes:
        record = store.read_record(scope, name)
        if record and own:
            return record if why_unusable_here(own) else own
        own = own or record
    return own or next((record for record in all_records() if record["name"] == name and record["external"]), None)
