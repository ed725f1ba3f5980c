"""Keeps a copy of an installed package, so that a rollback can bring it back without a network."""

from __future__ import annotations

import glob
import os
import re
import shutil
import tempfile

from . import apt
from .dpkg import DpkgPackage
from .step import attempt, run


def keep_package(name: str, package: DpkgPackage, directory: str) -> str | None:
    """Puts the package's .deb in the directory and returns its path, or None if none can be had.

    It comes from apt's cache or the archive, or is repacked from the installed files.
    """
    os.makedirs(directory, exist_ok=True)
    stem = f"{name.partition(':')[0]}_{package.version.replace(':', '%3a')}_{package.architecture}"
    for cached in _copies(apt.archive_directory(), stem):
        return str(shutil.copy(cached, directory))
    if not _copies(directory, stem):
        attempt([*apt.apt_get_with_timeout(), "download", f"{name}={package.version}"], cwd=directory)
    # Archives drop a version when they publish the next, which is the usual state of a machine that needs updating.
    if not _copies(directory, stem):
        _repack(package.dpkg_name, os.path.join(directory, f"{stem}_repacked.deb"))
    return next(iter(_copies(directory, stem)), None)


def _copies(directory: str, stem: str) -> list[str]:
    return glob.glob(glob.escape(os.path.join(directory, stem)) + "*.deb")


def _repack(name: str, destination: str) -> None:
    """Builds a .deb from a package's installed files, as dpkg-repack does."""
    with tempfile.TemporaryDirectory(dir=os.path.dirname(destination)) as tree:
        os.chmod(tree, 0o755)
        places = _paths_on_disk(name)
        parents = set(map(os.path.dirname, places))
        for path, place in places.items():
            if not os.path.lexists(place):
                continue
            # /lib is a directory to the package, and a link on the machine.
            if path in parents or (os.path.isdir(place) and not os.path.islink(place)):
                os.makedirs(tree + path, exist_ok=True)
            else:
                shutil.copy2(place, tree + path, follow_symlinks=False)
                status = os.lstat(place)
                os.lchown(tree + path, status.st_uid, status.st_gid)
                if not os.path.islink(place):
                    os.chmod(tree + path, status.st_mode)
        _write_control(name, tree)
        draft = destination + "~"
        if not attempt(["dpkg-deb", "--build", "-Zgzip", "-z1", tree, draft]).returncode:
            os.replace(draft, destination)


def _paths_on_disk(name: str) -> dict[str, str]:
    """Maps each of the package's paths to where its file is on disk. At a diverted path lies somebody else's file."""
    listing = run(["dpkg-query", "--listfiles", name], log=False)
    found = re.findall(r"^(/.*)(?:\n(?:locally diverted|diverted by \S+) to: (.*))?", listing, flags=re.MULTILINE)
    return {path: diverted or path for path, diverted in found}


def _write_control(name: str, tree: str) -> None:
    directory = os.path.join(tree, "DEBIAN")
    os.mkdir(directory)
    for path in run(["dpkg-query", "--control-path", name], log=False).splitlines():
        shutil.copy(path, os.path.join(directory, path.rpartition(".")[2]))
    status = run(["dpkg-query", "--status", name], log=False)
    with open(os.path.join(directory, "control"), "w", encoding="utf-8") as control:
        control.write(re.sub(r"^(Status|Config-Version|Conffiles):.*\n( .*\n)*", "", status, flags=re.MULTILINE))
    conffiles = re.findall(r"^ (/.*) \w{32}$", status, flags=re.MULTILINE)
    with open(os.path.join(directory, "conffiles"), "w", encoding="utf-8") as file:
        file.writelines(f"{path}\n" for path in conffiles if os.path.lexists(tree + path))
