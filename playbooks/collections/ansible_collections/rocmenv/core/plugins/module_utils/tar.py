"""Unpacks a tar stream into a directory that other users will run programs from."""

from __future__ import annotations

import os
import shutil
import tarfile
from collections.abc import Callable, Iterator
from typing import IO

from .bundle import CHUNK
from .step import StepError

# Makes the file at the path, or says that it did not.
Writer = Callable[[tarfile.TarInfo, IO[bytes], str], bool]


def safe_mode(member: tarfile.TarInfo) -> int:
    """The member's mode without setuid or setgid, and such that nobody but the owner may write."""
    return member.mode & 0o755 | (0o700 if member.isdir() else 0)


def unpack(stream: IO[bytes], top: str, *, under: str = "", write: Writer | None = None) -> None:
    """Unpacks the members below `under` into `top`. Owners, devices and pipes are left out, and none may escape."""
    top = os.path.realpath(top)
    for member, content in _members(stream):
        if not member.name.startswith(under):
            continue
        path = _inside(top, member.name[len(under) :])
        if member.isdir():
            os.makedirs(path, exist_ok=True)
            os.chmod(path, safe_mode(member))
        elif member.issym():
            os.symlink(member.linkname, path)
        elif member.islnk():
            os.link(_inside(top, member.linkname[len(under) :]), path, follow_symlinks=False)
        elif content and not (write and write(member, content, path)):
            with open(path, "xb") as file:
                shutil.copyfileobj(content, file, CHUNK)
            set_mode_and_time(member, path)


def set_mode_and_time(member: tarfile.TarInfo, path: str) -> None:
    """Gives an unpacked file its mode and its time. Python takes a .pyc for stale if its source has another time."""
    os.chmod(path, safe_mode(member))
    os.utime(path, (member.mtime, member.mtime))


def _members(stream: IO[bytes]) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
    try:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as archive:
            for member in archive:
                yield member, archive.extractfile(member) if member.isfile() else None
    except tarfile.TarError as error:
        raise StepError("bad-archive", f"the archive is damaged: {error}") from None


def _inside(top: str, name: str) -> str:
    """Returns a member's path, whose directory it makes. Refuses one that leaves `top` or passes through a link."""
    path = os.path.normpath(os.path.join(top, name))
    if not f"{path}/".startswith(f"{top}/") or os.path.realpath(path) != path:
        raise StepError("bad-archive", f"the archive holds {name!r}, which leads out of its directory or over a link")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return path
