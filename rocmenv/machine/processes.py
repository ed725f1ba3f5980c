"""The programs that run on this computer now, and the files that each of them uses. No report holds any of it."""

import contextlib
import os
import pwd
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from rocmenv.environments.container.command import engine_here
from rocmenv.environments.select import VARIABLE
from rocmenv.environments.variables import ACTIVE
from rocmenv.machine.modules import PACKAGE_LISTS

PROC = Path("/proc")
ENGINE_SECONDS = 20


class Process(msgspec.Struct, frozen=True, kw_only=True):
    pid: int
    user: str
    name: str
    is_own: bool = True
    # False where only root may look at its files and variables.
    is_readable: bool = True
    # The host's files that it has mapped or was started on.
    files: frozenset[str] = frozenset()
    directory: str | None = None
    arguments: tuple[str, ...] = ()
    # What each of its mounts shows, as a path from the top of that file system.
    mounts: frozenset[str] = frozenset()
    # The environment that `rocmenv run` or `rocmenv shell` started it in.
    environment: str | None = None


class Running(msgspec.Struct, frozen=True, kw_only=True):
    processes: tuple[Process, ...] = ()
    # Whether some processes of other users cannot be looked at.
    is_partial: bool = False


def read_running() -> Running:
    """Reads every process but this one.

    Those that started it, such as `rocmenv shell`, count only by the files that they map.
    """
    callers = _callers()
    found = []
    for pid in (int(name) for name in os.listdir(PROC) if name.isdecimal() and int(name) != os.getpid()):
        # It has ended meanwhile, or hidepid hides it.
        with contextlib.suppress(OSError, KeyError):
            found.append(_read(pid, is_caller=pid in callers))
    is_hidden = os.geteuid() != 0 and not os.access(PROC / "1/status", os.R_OK)
    return Running(
        processes=tuple(found), is_partial=is_hidden or any(not (each.is_own or each.is_readable) for each in found)
    )


def package_files(names: Iterable[str]) -> frozenset[str]:
    """The files of these packages, with links in their directories resolved, as the kernel names them.

    dpkg may say /lib for /usr/lib.
    """
    lists = (
        path
        for name in names
        for pattern in (f"{name}.list", f"{name}:*.list")
        for path in Path(PACKAGE_LISTS).glob(pattern)
    )
    paths = {line for path in lists for line in os.fsdecode(path.read_bytes()).splitlines()}
    return frozenset(_in_real_directory(path) for path in paths if os.path.isfile(path))


def container_pids(engine: str, images: Sequence[str]) -> frozenset[int]:
    """The first process of each running container of these images. An engine that does not answer has none."""
    command = engine_here({"engine": engine})
    containers = [name for image in images for name in _ask([*command, "ps", "--quiet", f"--filter=ancestor={image}"])]
    pids = _ask([*command, "inspect", "--format={{.State.Pid}}", *containers]) if containers else []
    return frozenset(int(pid) for pid in pids if pid.isdecimal())


def _read(pid: int, *, is_caller: bool) -> Process:
    directory = PROC / str(pid)
    status = _status(pid)
    uid = int(status["Uid"].split()[0])
    arguments = tuple(filter(None, _text(directory / "cmdline").split("\0")))
    process = Process(pid=pid, user=_user_name(uid), name=status["Name"], is_own=uid == os.geteuid())
    # The kernel's threads and zombies have no command line, and use nothing.
    if not arguments:
        return process
    arguments = () if is_caller else arguments
    mounts = frozenset(_unescaped(line.split(" ")[3]) for line in _text(directory / "mountinfo").splitlines())
    # An interpreter has its script among its first arguments, and does not map it.
    files = {_in_real_directory(each) for each in arguments[:2] if each.startswith("/")}
    try:
        variables = dict(entry.partition("=")[::2] for entry in _text(directory / "environ").split("\0"))
        files |= set(re.findall(r"^(?:\S+ ){5} *(/.*)$", _text(directory / "maps"), re.MULTILINE))
        is_on_host = os.path.samefile(directory / "root", "/")
        working = os.readlink(directory / "cwd")
    except PermissionError:
        return msgspec.structs.replace(
            process, is_readable=False, files=frozenset(files), arguments=arguments, mounts=mounts
        )
    environment = None if is_caller else _started_in(variables)
    if environment and (venv := variables.get("VIRTUAL_ENV")):
        files.add(os.path.realpath(venv))
    return msgspec.structs.replace(
        process,
        # A container's /usr is not the host's.
        files=frozenset(files if is_on_host else ()),
        directory=working if is_on_host and not is_caller else None,
        arguments=arguments,
        mounts=mounts,
        environment=environment,
    )


def _started_in(variables: Mapping[str, str]) -> str | None:
    """The environment that `rocmenv run` or `rocmenv shell` started a process in.

    Those set both variables. The hook and the login script set only ROCMENV_ACTIVE, and for every program of a session.
    """
    return variables.get(ACTIVE) if variables.get(ACTIVE) == variables.get(VARIABLE) else None


def _callers() -> set[int]:
    callers, pid = set(), os.getppid()
    with contextlib.suppress(OSError, KeyError):
        while pid and pid not in callers:
            callers.add(pid)
            pid = int(_status(pid)["PPid"])
    return callers


def _status(pid: int) -> dict[str, str]:
    lines = (line.partition(":") for line in _text(PROC / str(pid) / "status").split("\n"))
    return {name: value.strip() for name, _, value in lines}


def _user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"uid {uid}"


def _in_real_directory(path: str) -> str:
    directory, name = os.path.split(path)
    return os.path.join(os.path.realpath(directory), name)


def _unescaped(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), field)


def _text(path: Path) -> str:
    return os.fsdecode(path.read_bytes())


def _ask(command: list[str]) -> list[str]:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=ENGINE_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return done.stdout.split()
