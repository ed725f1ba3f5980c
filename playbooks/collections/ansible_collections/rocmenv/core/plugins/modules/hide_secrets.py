"""Hides a mirror's password or token from ordinary users."""

from __future__ import annotations

import glob
import os
from typing import Any

from ..module_utils.config_files import addresses_in, hide_earlier_texts
from ..module_utils.edited_files import is_edited
from ..module_utils.filesystem import read_text, write_atomically
from ..module_utils.journal import JournalFile
from ..module_utils.secrets import PRIVATE, host_of, is_public, without_secrets
from ..module_utils.step import StepResult, run_step

DOCUMENTATION = r"""
module: hide_secrets
short_description: Make a mirror's password or token unreadable to ordinary users
description:
  - Gives mode 0600 to rocmenv's apt sources that hold one of the addresses, and takes the addresses out of the journal,
    the logs and the unpacked images. A rollback does not undo this.
  - In check mode it reports a change without looking, since a plan has this step only where it is needed.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""

IMAGE_SOURCE = "trees/*/etc/apt/sources.list.d/archive.sources"


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    secret = set(step["addresses"])

    def shows_one(path: str) -> bool:
        return os.path.isfile(path) and is_public(path) and not secret.isdisjoint(addresses_in(read_text(path)))

    files = list(filter(shows_one, journal.data["files"]))
    store = os.path.realpath(journal.store)
    # An image's links must not lead the change out of its tree.
    sources = [path for path in glob.glob(f"{glob.escape(store)}/{IMAGE_SOURCE}") if os.path.realpath(path) == path]
    sources = list(filter(shows_one, sources))
    if check_mode:
        return {"changed": True}

    # No run records this, so no rollback brings the secret back into sight.
    has_hidden = hide_earlier_texts(journal, secret.__contains__)
    for path in files:
        if not is_edited(journal, path):
            journal.data.get("digests", {}).pop(path, None)
    journal.save()
    for path in files:
        write_atomically(path, PRIVATE + (read_text(path) or "").removeprefix(PRIVATE))
    for path in sources:
        text = read_text(path) or ""
        for address in secret.intersection(addresses_in(text)):
            text = text.replace(address, host_of(address))
        write_atomically(path, text)
    # Only root reads these, but they get attached to bug reports.
    for path in glob.glob(f"{glob.escape(store)}/logs/*.log"):
        text = read_text(path) or ""
        if without_secrets(text) != text:
            write_atomically(path, without_secrets(text), mode=0o600)
    notes = ["every user could read a mirror's password or token until now, so have it changed"]
    if sources:
        notes.append("the engine's own images still hold it, and so would a bundle; build those again before an export")
    changed = bool(has_hidden or files or sources)
    return {"changed": changed, "notes": notes if changed else []}


if __name__ == "__main__":
    run_step(apply, "hide_secrets")
