"""The site's list of what every container gets from the host. docs/slurm.md describes the files."""

from __future__ import annotations

import os
import stat

from rocmenv.environments.container.view import ELSEWHERE, IMAGE_TREES, Shares
from rocmenv.environments.store import is_within
from rocmenv.errors import InputError
from rocmenv.textfile import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

DIRECTORY = "/etc/rocmenv/mounts.d"
MAX_FILE_BYTES = 1 << 16
FORM = "write it as /PATH[:/PATH/INSIDE][:ro]"
# The engines provide these themselves.
OWN_DEVICES = ("/dev/shm", "/dev/pts", "/dev/mqueue")


def site_mounts(prefix: str, warn: Callable[[str], None]) -> tuple[Shares, list[str]]:
    """Returns what to mount, and the device nodes to pass in.

    One list serves unlike hosts, so what this one lacks is passed over. A wrong line must not stop every user's job.
    """
    shared: Shares = {}
    devices: list[str] = []
    for place, line in _lines(warn):
        try:
            source, target, read_only = parse_mount(line)
            if is_within(prefix, target):
                raise InputError("bad-mount", "it would hide the container's ROCm", FORM)
        except InputError as error:
            warn(f"{place} is passed over: {error.message}")
            continue
        if _is_device(source):
            devices += _device_nodes(source)
        elif os.path.exists(source):
            shared[target] = (source, read_only)
    return shared, list(dict.fromkeys(devices))


def parse_mount(line: str) -> tuple[str, str, bool]:
    """The path on the host, the path inside, and whether it is read-only."""
    parts = line.split(":")
    read_only = len(parts) > 1 and parts[-1].lower() in ("ro", "rw") and parts.pop().lower() == "ro"
    if len(parts) > 2 or not line.isprintable() or not all(part.startswith("/") for part in parts):
        raise InputError("bad-mount", "it is not an absolute path, or two with a colon between them", FORM)
    source, target = (os.path.normpath("/" + part.lstrip("/")) for part in (parts[0], parts[-1]))
    # In an image that is a link, and bubblewrap makes no mount point through one.
    target = target.removeprefix("/var") if is_within(target, "/var/run") else target
    if any(is_within(tree, target) for tree in (*IMAGE_TREES, *OWN_DEVICES, ELSEWHERE)):
        raise InputError("bad-mount", f"it would hide the container's own {target}", "name a directory inside it")
    if is_within(source, "/dev/dri") or source == "/dev/kfd":
        raise InputError("bad-mount", "a container gets the cards that its caller was given", "leave them out")
    if _is_device(source) and (target != source or read_only):
        raise InputError("bad-mount", "a device keeps its path, and cannot be read-only", "give its path alone")
    return source, target, read_only


def _lines(warn: Callable[[str], None]) -> Iterator[tuple[str, str]]:
    """Each entry of the list, after its file and line."""
    try:
        names = sorted(name for name in os.listdir(DIRECTORY) if name.endswith(".conf") and name[0] != ".")
    except FileNotFoundError:
        return
    except OSError as error:
        warn(f"{DIRECTORY} is passed over: {error.strerror}")
        return
    for path in (f"{DIRECTORY}/{name}" for name in names):
        try:
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1) or b""
            if len(data) > MAX_FILE_BYTES:
                raise InputError("bad-mount", f"it is over {MAX_FILE_BYTES // 1024} KiB", "")
            text = decode(data, path)
        except (OSError, InputError) as error:
            warn(f"{path} is passed over: {error.strerror if isinstance(error, OSError) else error.message}")
            continue
        for number, line in enumerate(text.split("\n"), 1):
            if entry := f" {line}".replace("\t#", " #").partition(" #")[0].strip():
                yield f"{path}:{number}", entry


def _is_device(path: str) -> bool:
    return is_within(path, "/dev") and not any(is_within(path, tree) for tree in (*OWN_DEVICES, "/dev/hugepages"))


def _device_nodes(path: str) -> list[str]:
    """The character devices at or below a path that the caller may open. Docker's daemon would hand over any."""
    paths = [path, *(f"{directory}/{name}" for directory, _, names in os.walk(path) for name in sorted(names))]
    return [each for each in paths if os.access(each, os.R_OK | os.W_OK) and stat.S_ISCHR(os.stat(each).st_mode)]
