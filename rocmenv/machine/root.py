"""A machine's files, wherever they are kept. Every reader goes through `Root`, so that a report can note what is read.

Links are followed here and not by the operating system, which would follow them out of the root.
"""

import abc
import itertools
import os
import stat
from collections.abc import Callable
from typing import Literal, NamedTuple

from rocmenv.errors import InputError
from rocmenv.textfile import decode

MAX_FILE_MB = 2
MAX_ENTRIES = 20_000
# Links can show one file or directory under many names, so the sums have limits too.
MAX_SMALL_FILES_MB = 16
MAX_LISTED = 50_000
MAX_LINKS = 40
CAPTURE_HINT = "make a fresh capture on that machine: rocmenv report"


class Node(NamedTuple):
    kind: Literal["file", "directory", "link", "pipe", "device"]
    # A link's target, or a file's content where the root is held in memory. None there means unreadable.
    content: bytes | None = None


class Root(abc.ABC):
    """Read access to a machine's files.

    Paths are absolute, as on the machine itself. What is missing or unreadable gives None or nothing.
    """

    def __init__(self, label: str, *, live: bool = False) -> None:
        self.label = label
        self.live = live
        self._resolved: dict[str, str | None] = {"": ""}
        self._small_bytes = self._listed = 0

    def text(self, path: str, keep: Callable[[str], str] | None = None, limit_mb: int = MAX_FILE_MB) -> str:
        """The file's text, or "". `keep` cuts it down to what the caller needs, which is all that a report then holds.

        `keep` must leave its own result unchanged.
        """

        def reduce(data: bytes) -> bytes:
            text = _decode(data, path)
            return (keep(text) if keep else text).encode()

        return (self.data(path, reduce, limit_mb) or b"").decode()

    def data(
        self, path: str, keep: Callable[[bytes], bytes] | None = None, limit_mb: int = MAX_FILE_MB
    ) -> bytes | None:
        """The file's bytes, or None. `keep` is as for `text`."""
        real = self.resolve(path)
        node = self.node(real) if real else None
        if node and node.kind == "pipe":
            self.refuse(f"{path} is a pipe or a socket, not a file")
        if not real or not node or node.kind != "file":
            return None
        data = self.read(real, limit_mb << 20)
        if data is None:
            return None
        if len(data) > limit_mb << 20:
            self.refuse(f"{path} is larger than the limit of {limit_mb} MB")
            return None
        self._small_bytes += len(data) if limit_mb <= MAX_FILE_MB else 0
        if self._small_bytes > MAX_SMALL_FILES_MB << 20:
            self.refuse(f"its settings come to more than the limit of {MAX_SMALL_FILES_MB} MB")
        data = keep(data) if keep else data
        self.note(real, data)
        return data

    def number(self, path: str, base: int = 10) -> int | None:
        try:
            return int(self.text(path).strip()[:20], base)
        except ValueError:
            return None

    def names(self, path: str) -> list[str]:
        """A directory's entries, sorted."""
        real = self.resolve(path)
        names = [] if real is None else self.entries(real)
        if len(names) > MAX_ENTRIES:
            self.refuse(f"{path} holds more than the limit of {MAX_ENTRIES} entries")
        self._listed += len(names)
        if self._listed > MAX_LISTED:
            self.refuse(f"its directories come to more than the limit of {MAX_LISTED} entries")
        return sorted(name for name in names if name.isprintable())

    def exists(self, path: str) -> bool:
        return self.resolve(path) is not None

    def link(self, path: str) -> str:
        """Where a link points, whether or not anything is there, or ""."""
        directory, _, name = path.rpartition("/")
        real = self.resolve(directory)
        node = None if real is None else self.node(f"{real}/{name}")
        return (node.content or b"").decode(errors="replace") if node and node.kind == "link" else ""

    def resolve(self, path: str) -> str | None:
        """The same place without links in its path, or None if nothing is there."""
        if path not in self._resolved:
            directory, _, name = path.rpartition("/")
            # Starting from the resolved directory spares most look-ups.
            start = self.resolve(directory) if path.count("/") < MAX_LINKS else None
            self._resolved[path] = None if start is None else self._walk(start, name)
        return self._resolved[path]

    def refuse(self, reason: str) -> None:
        """Raises for an odd file in a capture, which no true capture holds.

        On this computer it does nothing, and the file counts as unknown.
        """
        if not self.live:
            raise InputError("bad-root", f"cannot use {self.label}: {reason}", CAPTURE_HINT)

    # What a kind of root provides. These paths hold no links, and the top directory is "".

    @abc.abstractmethod
    def node(self, real: str) -> Node | None: ...

    @abc.abstractmethod
    def read(self, real: str, limit: int) -> bytes | None:
        """A file's bytes, and at most one more than `limit`."""

    @abc.abstractmethod
    def entries(self, real: str) -> list[str]: ...

    def note(self, real: str, kept: bytes) -> None:  # noqa: B027
        """Called with what was kept of each file that was read, so that a subclass can record it."""

    def _walk(self, real: str, name: str) -> str | None:
        pending, links = [name], 0
        while pending:
            part = pending.pop()
            if part == "..":
                real = real.rpartition("/")[0]
            elif part not in ("", "."):
                node = self.node(f"{real}/{part}")
                if node is None or links > MAX_LINKS:
                    return None
                if node.kind == "link":
                    target = os.fsdecode(node.content or b"")
                    real, links = "" if target.startswith("/") else real, links + 1
                    pending += reversed(target.split("/"))
                else:
                    real = f"{real}/{part}"
        return real


class DirectoryRoot(Root):
    def __init__(self, directory: str, *, live: bool = False) -> None:
        super().__init__(directory, live=live)
        self._directory = os.path.realpath(directory).rstrip("/")

    def node(self, real: str) -> Node | None:
        try:
            mode = os.lstat(self._directory + real).st_mode
            if stat.S_ISLNK(mode):
                return Node("link", os.fsencode(os.readlink(self._directory + real)))
        except (OSError, ValueError):
            return None
        if stat.S_ISDIR(mode):
            return Node("directory")
        if stat.S_ISREG(mode):
            return Node("file")
        return Node("device" if stat.S_ISCHR(mode) or stat.S_ISBLK(mode) else "pipe")

    def read(self, real: str, limit: int) -> bytes | None:
        try:
            with open(self._directory + real, "rb") as file:
                # /proc/sys fails a read of megabytes, however short the file.
                start = file.read(min(limit + 1, 1 << 16))
                return start if len(start) < 1 << 16 else start + file.read(limit + 1 - len(start))
        except OSError:
            return None

    def entries(self, real: str) -> list[str]:
        try:
            with os.scandir(self._directory + real + "/") as found:
                return [entry.name for entry in itertools.islice(found, MAX_ENTRIES + 1)]
        except OSError:
            return []


class MemoryRoot(Root):
    """A root held in memory. `nodes` are keyed by path. Directories on the way to one need not be listed."""

    def __init__(self, label: str, nodes: dict[str, Node]) -> None:
        super().__init__(label)
        self._nodes = dict(nodes)
        self._children: dict[str, set[str]] = {}
        for path in nodes:
            while path:
                path, _, name = path.rpartition("/")
                known = path in self._children
                self._children.setdefault(path, set()).add(name)
                if known:
                    break
                self._nodes.setdefault(path, Node("directory"))

    def node(self, real: str) -> Node | None:
        return self._nodes.get(real)

    def read(self, real: str, limit: int) -> bytes | None:
        return self._nodes[real].content

    def entries(self, real: str) -> list[str]:
        return list(self._children.get(real, ()))


def _decode(data: bytes, path: str) -> str:
    try:
        return decode(data, path)
    except InputError:
        # One stray byte in a comment must not hide the rest of a file.
        return data.decode(errors="replace").replace("\r\n", "\n")
