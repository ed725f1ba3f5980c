"""A capture's .tar.gz, read into memory and never unpacked."""

import gzip
import io
import os
import posixpath
import tarfile
import zlib

from rocmenv.errors import InputError
from rocmenv.machine.root import CAPTURE_HINT, MAX_ENTRIES, Node

MAX_ARCHIVE_MB = 64
MAX_PATH_LENGTH = 1024
GZIP_MAGIC = b"\x1f\x8b"
TOP_DIRECTORIES = {"boot", "etc", "lib", "proc", "sys", "usr", "var"}


def read_archive(path: str) -> dict[str, Node]:
    try:
        with tarfile.open(fileobj=io.BytesIO(_expand(path)), mode="r:") as archive:
            return _without_wrapper(_read_members(archive))
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile, RecursionError):
        reason = "it is not a .tar.gz archive, or it is cut short or damaged"
    except OSError as error:
        reason = error.strerror or str(error)
    except ValueError as error:
        reason = str(error)
    raise InputError("bad-root", f"cannot use {path}: {reason}", CAPTURE_HINT)


def pack_archive(nodes: dict[str, Node]) -> bytes:
    """Packs a capture as a .tar.gz. Owners and times are left out. A file that is there but was not read has mode 0."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for path, node in sorted(nodes.items()):
            member = tarfile.TarInfo(path.lstrip("/"))
            content = node.content or b""
            if node.kind == "directory":
                member.type, member.mode = tarfile.DIRTYPE, 0o755
            elif node.kind == "link":
                member.type, member.linkname = tarfile.SYMTYPE, _inward_target(path, os.fsdecode(content))
            else:
                member.size, member.mode = len(content), 0 if node.content is None else 0o644
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), mtime=0)


def _expand(path: str) -> bytes:
    """The bytes of the tar file, within the size limit. Browsers unpack downloads, so a plain tar is accepted too."""
    limit = MAX_ARCHIVE_MB << 20
    with open(path, "rb") as file:
        data = file.read(limit + 1)
    if data.startswith(GZIP_MAGIC) and len(data) <= limit:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"it expands to more than the limit of {MAX_ARCHIVE_MB} MB")
    return data


def _read_members(archive: tarfile.TarFile) -> dict[str, Node]:
    nodes: dict[str, Node] = {}
    for count, member in enumerate(archive, 1):
        if count > MAX_ENTRIES:
            raise ValueError(f"it holds more than the limit of {MAX_ENTRIES} entries")
        if max(len(member.name), len(member.linkname)) > MAX_PATH_LENGTH:
            raise ValueError(f"it holds a path longer than the limit of {MAX_PATH_LENGTH} characters")
        path = _inside(member.name)
        if member.isdir():
            nodes[path] = Node("directory")
        elif member.issym():
            if _climbs_out(path, member.linkname):
                raise ValueError(f"the link {member.name!r} leaves the root")
            nodes[path] = Node("link", os.fsencode(member.linkname))
        elif member.islnk():
            nodes[path] = nodes.get(_inside(member.linkname), Node("file"))
        elif member.isreg() and not member.issparse() and member.size >= 0:
            file = archive.extractfile(member)
            nodes[path] = Node("file", file.read() if file and (member.mode or member.size) else None)
        else:
            raise ValueError(f"{member.name!r} is a pipe, a device or a sparse file, which no capture holds")
    nodes.pop("", None)
    if not nodes:
        raise ValueError("it is empty")
    return nodes


def _inside(name: str) -> str:
    """A member's name as an absolute path in the capture. Raises if it leads outside."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or ".." in parts:
        raise ValueError(f"the path {name!r} leaves the root")
    return "".join(f"/{part}" for part in parts)


def _climbs_out(path: str, target: str) -> bool:
    reached = posixpath.normpath(posixpath.join(posixpath.dirname(path).lstrip("/"), target))
    return reached.split("/")[0] == ".."


def _inward_target(path: str, target: str) -> str:
    """The same link, written so that it stays inside the capture when someone unpacks it."""
    if not target.startswith("/") and not _climbs_out(path, target):
        return target
    directory = posixpath.dirname(path)
    return posixpath.relpath(posixpath.join(directory, target), directory)


def _without_wrapper(nodes: dict[str, Node]) -> dict[str, Node]:
    """The nodes without a single top directory that wraps them all.

    People pack a directory by its name, which puts every path one level down.
    """
    tops = {path.split("/")[1] for path in nodes}
    if len(tops) > 1 or tops <= TOP_DIRECTORIES:
        return nodes
    wrapper = f"/{tops.pop()}"
    return {path.removeprefix(wrapper): node for path, node in nodes.items() if path != wrapper}
