"""The setting that makes an old Podman store a user's images with overlay, from writing it to taking it away.

The journal holds it under an owner of its own and in no run, because only `remove_setting` can tell when it may go.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil

from .filesystem import read_text, remove_file, write_atomically
from .journal import JournalFile
from .step import attempt

OWNER = "engine:storage"
SETTING = '# Written by rocmenv.\n[engine]\nenv = ["STORAGE_DRIVER=overlay"]\n'
# The commands that list what is in Podman's storage, each with its output for an empty one.
CONTENTS = {
    "images --all --quiet": [],
    "ps --all --external --quiet": [],
    "pod ps --quiet": [],
    "volume ls --quiet": [],
    "secret ls --noheading": [],
    "network ls --quiet": ["podman"],
}


def prefer_overlay(journal: JournalFile) -> list[str]:
    """Writes the setting, unless there is storage or a choice already. Returns notes."""
    path = _setting_path()
    if read_text(path) == SETTING:
        # An earlier release wrote it without telling the journal.
        _record(journal, path)
        return []
    chosen = {"STORAGE_DRIVER", "CONTAINERS_STORAGE_CONF"} & set(os.environ)
    files = (path, _storage(), f"{_settings()}/storage.conf", "/etc/containers/storage.conf")
    if not os.geteuid() or chosen or any(map(os.path.exists, files)) or not _defaults_to_vfs():
        return []
    _record(journal, path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, SETTING)
    if attempt(["podman", "images"]).returncode == 0:
        return [f"{path} makes Podman store your images with overlay, since its default here copies them for each run"]
    shutil.rmtree(_storage(), ignore_errors=True)
    _remove(journal, path)
    return []


def remove_setting(journal: JournalFile) -> tuple[bool, list[str]]:
    """Removes the setting unless somebody's storage depends on it. Returns whether it did, and notes."""
    path = _setting_path()
    text = read_text(path)
    if not os.geteuid() or (text is None and path not in journal.data["files"]):
        return False, []
    if text not in (None, SETTING):
        journal.data["files"].pop(path, None)
        journal.save()
        return False, [f"keeping {path}: it was changed after rocmenv wrote it"]
    if text and os.path.exists(_storage()) and not (shutil.which("podman") and not _defaults_to_vfs()):
        if not _storage_is_empty():
            _record(journal, path)
            return False, [f"keeping {path}: Podman needs it for what else is in {_storage()}"]
        # Its database says overlay, and without the setting every command would complain of that.
        shutil.rmtree(_storage(), ignore_errors=True)
    _remove(journal, path)
    return True, []


def _defaults_to_vfs() -> bool:
    """Whether this version of Podman gives a user vfs by default.

    Podman 3 takes overlay where fuse-overlayfs is installed, and from 4.6 it finds out by itself.
    """
    return bool(re.search(r"version 4\.[0-5]\.", attempt(["podman", "--version"]).stdout))


def _storage_is_empty() -> bool:
    if not shutil.which("podman"):
        return False
    answers = {question: attempt(["podman", "--log-level=error", *question.split()]) for question in CONTENTS}
    return all(not done.returncode and done.stdout.split() == CONTENTS[question] for question, done in answers.items())


def _record(journal: JournalFile, path: str) -> None:
    if path not in journal.data["files"]:
        journal.data["files"][path] = [OWNER]
        journal.save()


def _remove(journal: JournalFile, path: str) -> None:
    remove_file(path)
    with contextlib.suppress(OSError):
        os.rmdir(os.path.dirname(path))
        os.rmdir(_settings())
    journal.data["files"].pop(path, None)
    journal.save()


def _setting_path() -> str:
    return f"{_settings()}/containers.conf.d/rocmenv-overlay.conf"


def _settings() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "containers")


def _storage() -> str:
    return os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "containers/storage")
