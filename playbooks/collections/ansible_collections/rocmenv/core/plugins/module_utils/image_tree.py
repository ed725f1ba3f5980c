"""Unpacks an image as a tree that users enter. rocmenv/environments/container/tree.py is the other side."""

from __future__ import annotations

import contextlib
import os
import stat
import subprocess
import tarfile
import tempfile
from typing import IO, Any

from .engine import Engine, error_line
from .filesystem import remove_file
from .journal import JournalFile
from .step import StepError, attempt, store_subdirectory
from .tar import safe_mode, unpack

# The host's own are mounted over these.
MOUNT_POINTS = ("etc/hosts", "etc/hostname", "etc/resolv.conf", "etc/ssl/certs/ca-certificates.crt")
# Each run writes its own copy, with the caller in it.
ACCOUNT_FILES = ("passwd", "group")


def unpack_image(engine: Engine, image: str, tree: str, journal: JournalFile) -> None:
    os.umask(0o022)
    with engine.building(image.rpartition("/")[0]) as (container, scratch):
        draft = os.path.join(scratch, "tree")
        os.mkdir(draft)
        engine.call("create", "--pull=never", "--network=none", f"--name={container}", image, "true")
        with journal.unlocked():
            _export(engine, container, draft, _layers(engine, image))
        _prepare(os.path.realpath(draft))
        os.makedirs(os.path.dirname(tree), exist_ok=True)
        os.sync()
        os.rename(draft, tree)


def unpack_if_vfs(engine: Engine, step: dict[str, Any], journal: JournalFile) -> bool:
    """Unpacks a user's image where Podman would copy it for each run. Returns whether it did."""
    if not os.geteuid() or engine.name != "podman" or not step["tree"] or not engine.uses_vfs():
        return False
    tree = store_subdirectory(journal, "trees", step["tree"])
    if os.path.isdir(tree):
        return False
    unpack_image(engine, step["image"], tree, journal)
    return True


def _export(engine: Engine, container: str, draft: str, layers: list[str]) -> None:
    def link(member: tarfile.TarInfo, _: IO[bytes], path: str) -> bool:
        """Hard-links a file that the engine's storage holds with the same size and mode, so that it takes no room."""
        originals = (os.path.join(layer, member.name) for layer in layers)
        original = next(filter(os.path.lexists, originals), None)
        if original is None:
            return False
        found = os.lstat(original)
        if (found.st_mode, found.st_uid, found.st_size) == (stat.S_IFREG | safe_mode(member), 0, member.size):
            with contextlib.suppress(OSError):
                if "security.capability" not in os.listxattr(original):
                    os.link(original, path)
                    return True
        return False

    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen([*engine.command, "export", container], stdout=subprocess.PIPE, stderr=errors) as export:
            assert export.stdout
            unpack(export.stdout, draft, write=link)
            export.stdout.read()
        if export.returncode:
            errors.seek(0)
            raise StepError("unpack-failed", f"{engine.name} cannot export the image: {error_line(errors.read())}")


def _layers(engine: Engine, image: str) -> list[str]:
    """The directories of the image's layers from the top down, where its storage is overlay."""
    template = "--format={{.GraphDriver.Data.UpperDir}}:{{.GraphDriver.Data.LowerDir}}"
    named = attempt([*engine.command, "image", "inspect", template, image]).stdout.strip().rpartition("\n")[2]
    return [path for path in named.split(":") if os.path.isabs(path)]


def _prepare(draft: str) -> None:
    """Makes the mount points and the links that a run needs in the tree."""
    for name in (*MOUNT_POINTS, "etc/image/passwd"):
        directory = os.path.dirname(os.path.join(draft, name))
        if os.path.realpath(directory) != directory:
            raise StepError("unpack-failed", f"the image has a link in place of /{os.path.dirname(name)}")
        os.makedirs(directory, exist_ok=True)
    for name in MOUNT_POINTS:
        path = os.path.join(draft, name)
        if os.path.islink(path) or not os.path.exists(path):
            remove_file(path)
            open(path, "x").close()
    for name in ACCOUNT_FILES:
        os.rename(f"{draft}/etc/{name}", f"{draft}/etc/image/{name}")
        os.symlink(f"/run/{name}", f"{draft}/etc/{name}")
