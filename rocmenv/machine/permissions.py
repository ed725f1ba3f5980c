"""Which of apt's sources and of the machine's store are closed to ordinary users. A fleet's hosts run this too."""

import glob
import os
import stat
from pathlib import Path


def private_files(store: str) -> tuple[str, ...]:
    parts = "/etc/apt/sources.list.d"
    sources = ["/etc/apt/sources.list", parts, *glob.glob(f"{parts}/*.list"), *glob.glob(f"{parts}/*.sources")]
    closed = [path for path in (store, f"{store}/environments") if os.path.exists(path) and not _may_list(path)]
    return (*sorted(filter(_is_private, sources)), *closed)


def _is_private(path: str) -> bool:
    """Whether ordinary users cannot read a file, by its own mode or that of a directory on the way to it."""
    try:
        real = Path(os.path.realpath(path, strict=True))
        is_reached = all(parent.stat().st_mode & stat.S_IXOTH for parent in real.parents)
        return not (is_reached and real.stat().st_mode & stat.S_IROTH)
    except OSError as error:
        return isinstance(error, PermissionError)


def _may_list(directory: str) -> bool:
    return os.access(directory, os.R_OK | os.X_OK)
