"""Tells one build of rocBLAS from another, as the environment's own programs see it."""

import os
import posixpath
from collections.abc import Sequence

import msgspec

from rocmenv.environments.tuning import KERNEL_FOLDER, STAMP_COMMAND
from rocmenv.errors import RefusedError, RocmenvError
from rocmenv.tune.tuner import VULKAN_HINT
from rocmenv.verify.profile import load_profile
from rocmenv.verify.session import Session


class Library(msgspec.Struct, frozen=True):
    """What a kernel's index depends on, apart from the card."""

    # The value of ROCBLAS_TENSILE_LIBPATH, which is empty for the packaged folder.
    kernel_folder: str
    stamps: dict[str, str]


def identify(session: Session, path: str) -> Library:
    """Stamps the rocBLAS at `path` and its lists of kernels, which owners of dropped cards replace by hand."""
    kernels = load_profile().libraries["librocblas"].kernels
    assert kernels
    named = os.fsdecode(session.run(["printenv", "-0", KERNEL_FOLDER]).stdout).removesuffix("\0")
    folder = named or posixpath.join(posixpath.dirname(session.real_path(path)), kernels.folder)
    if not posixpath.isabs(folder):
        message = f"{KERNEL_FOLDER} is {named!r}, which is another folder in each working directory"
        raise RefusedError("cannot-tune", message, "set it to an absolute path")
    names = [word for pattern in kernels.groups["index"] for word in ("-o", "-name", pattern)][1:]
    found = session.run(["find", "-L", folder, "-type", "f", "(", *names, ")", "-print0"])
    files = [path, *sorted(os.fsdecode(found.stdout).split("\0")[:-1])]
    stamped = session.run([*STAMP_COMMAND, *files])
    if stamped.status:
        raise RocmenvError("tuner-failed", f"stat {stamped.describe_failure(stamped.error_lines)}", "rocmenv verify")
    return Library(named, dict(zip(files, stamped.lines, strict=True)))


def require_same(session: Session, own: str, loaded: Sequence[str]) -> None:
    """Refuses if the command loaded a rocBLAS other than the environment's `own`, as some wheels and archives do."""
    for path in loaded:
        if session.run(["test", path, "-ef", own]).status:
            message = f"the command loaded {path}, and kernels chosen for {own} would mean nothing to that"
            raise RefusedError("other-rocblas", message, f"tune a build that uses the environment's; or {VULKAN_HINT}")
