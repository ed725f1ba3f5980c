"""Where records live, and how to read them with no root and no lock: they are only ever replaced whole.

This package is on the path of `current`, `env` and `run`, which must start about as fast as Python itself. Importing
`json`, `re`, `typing` or `pathlib` would each cost more than all their work, so records stay plain dictionaries here.
"""

from __future__ import annotations

import os

from rocmenv.environments import quickjson
from rocmenv.errors import RefusedError, RocmenvError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Record = dict[str, "Any"]

FORMAT = 1
MACHINE_STORE = "/var/lib/rocmenv"
MEND_STORE = "rocmenv doctor --fix --only store-damaged"
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-")
_TEXT_FIELDS = ("name", "scope", "kind", "channel", "release", "rocm", "usecase", "evidence", "prefix")
_LIST_FIELDS = ("targets", "build_targets", "packages")


def store_directory(scope: str) -> str:
    home = os.environ.get("ROCMENV_HOME")
    if home:
        return os.path.join(os.path.abspath(home), scope)
    return MACHINE_STORE if scope == "machine" else _xdg_directory("XDG_DATA_HOME", ".local/share")


def scopes() -> tuple[str, ...]:
    """The stores that this user reads, their own first. Root never trusts a home, which under sudo is another's."""
    return ("machine",) if os.geteuid() == 0 else ("user", "machine")


def own_directory() -> str:
    """The store that this user writes to."""
    return store_directory(scopes()[0])


def cache_directory() -> str:
    """The directory for files that are made again when they are missing."""
    if os.geteuid() == 0 or os.environ.get("ROCMENV_HOME"):
        return os.path.join(own_directory(), "cache")
    return _xdg_directory("XDG_CACHE_HOME", ".cache")


def records_directory(scope: str) -> str:
    return os.path.join(store_directory(scope), "environments")


def record_file(scope: str, name: str) -> str:
    return os.path.join(records_directory(scope), f"{name}.json")


def default_file(scope: str) -> str:
    """The file that names a scope's default. Root's personal choice is kept apart from the one for everybody."""
    if scope not in scopes():
        return os.path.join(store_directory("machine"), "default-for-root")
    return os.path.join(store_directory(scope), "default")


def tuning_directory() -> str:
    """Where `rocmenv tune` keeps its choices. Each user has their own."""
    return os.path.join(own_directory(), "tuning")


def tuning_file(name: str) -> str:
    """The file that lists what `rocmenv tune` chose for an environment."""
    return os.path.join(tuning_directory(), name, "choices.json")


def is_name(text: str) -> bool:
    return 0 < len(text) <= 128 and text[0].isalnum() and _NAME_CHARACTERS.issuperset(text)


def is_within(path: str, directory: str) -> bool:
    return bool(directory) and f"{path}/".startswith(f"{directory.rstrip('/')}/")


def read_records() -> list[Record]:
    """Every sound record, the user's own first."""
    return scan()[0]


def scan() -> tuple[list[Record], list[RocmenvError]]:
    """The sound records, and what is wrong with each of the others."""
    records, problems = [], []
    for scope in scopes():
        try:
            files = sorted(os.listdir(records_directory(scope)))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            problems.append(_unreadable(error))
            continue
        for file in files:
            try:
                record = read_record(scope, file.removesuffix(".json")) if file.endswith(".json") else None
            except RocmenvError as problem:
                problems.append(problem)
            else:
                if record:
                    records.append(record)
    return records, problems


def read_record(scope: str, name: str) -> Record | None:
    """A store's record of this name, or None. A record that cannot be trusted raises, and is left as it is."""
    if not is_name(name):
        return None
    path = record_file(scope, name)
    try:
        with open(path, "rb") as file:
            data = file.read()
        if not data.strip():
            raise ValueError("it is empty")
        record = quickjson.loads(data)
        return checked_record(record, name, path) | {"scope": scope}
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise _unreadable(error) from None
    except (ValueError, RecursionError) as error:
        raise RocmenvError("damaged-record", f"{path} is damaged: {error}", MEND_STORE) from None


def replace_file(path: str, content: bytes, mode: int = 0o666, *, owner: tuple[int, int] | None = None) -> None:
    """Writes a file atomically, so that readers see the old content or the new.

    A link at `path` is replaced, never followed.
    """
    directory, name = os.path.split(path)
    make_directory(directory)
    temporary = os.path.join(directory, f".{name}.{os.urandom(6).hex()}")
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            if owner:
                os.fchown(descriptor, *owner)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise


def make_directory(directory: str) -> None:
    """Makes a directory and its parents. Those that root makes are open to all, whatever its umask.

    Root may be the first to make the machine's store, which everybody must be able to read.
    """
    umask = os.umask(0o022)
    try:
        os.umask(0o022 if os.geteuid() == 0 else umask)
        os.makedirs(directory, exist_ok=True)
    finally:
        os.umask(umask)


def checked_record(content: object, name: str, path: str) -> Record:
    """Returns a record's JSON with defaults filled in. Raises ValueError for one that cannot be activated."""
    if not isinstance(content, dict):
        raise ValueError("it is not a JSON object")
    record: Record = {"format": FORMAT, "variables": {}, "details": {}, "external": False, **content}
    if not isinstance(record["format"], int):
        raise ValueError("`format` is not a number")
    refuse_newer_format(path, record["format"], FORMAT)
    wrong = [field for field in _TEXT_FIELDS if not _is_text(record.get(field))]
    wrong += [f for f in _LIST_FIELDS if not (isinstance(record.get(f), list) and all(map(_is_text, record[f])))]
    wrong += [field for field in ("variables", "details") if not isinstance(record[field], dict)]
    if wrong:
        raise ValueError(f"`{wrong[0]}` is missing or of the wrong type")
    if record["name"] != name:
        raise ValueError("`name` is not the file's name")
    # Names of variables are written into shell code unquoted.
    if not all(key.isascii() and key.isidentifier() and _is_text(value) for key, value in record["variables"].items()):
        raise ValueError("`variables` holds something that is not a variable")
    return record


def refuse_newer_format(path: str, found: int, newest: int) -> None:
    if found > newest:
        message = f"{path} has format {found}, written by a newer rocmenv than this one"
        raise RefusedError("newer-format", message, "upgrade rocmenv")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _unreadable(error: OSError) -> RocmenvError:
    message = f"cannot read {error.filename}: {error.strerror}"
    return RocmenvError("unreadable-store", message, MEND_STORE)


def _xdg_directory(variable: str, below_home: str) -> str:
    base = os.environ.get(variable, "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser(f"~/{below_home}"), "rocmenv")
