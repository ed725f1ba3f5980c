"""Tells whether somebody has edited a file that rocmenv wrote, which makes it theirs."""

from __future__ import annotations

import hashlib
import os
import shutil
import stat
from collections.abc import Collection

from .filesystem import read_text
from .journal import JournalFile, journal_time


def add_missing_digests(journal: JournalFile) -> None:
    """Gives digests to the files of a journal that an earlier release wrote. It must come before the first save.

    Only the time tells of an edit there: a run had ended when the next began, or when the journal was last saved.
    """
    if "digests" in journal.data or not journal.data["files"] or not os.path.exists(journal.path):
        return
    runs = journal.data["runs"]
    ends = [run["time"] for run in runs[1:]] + [journal_time(os.stat(journal.path).st_mtime)]
    spans = {path: (run["time"], end) for run, end in zip(runs, ends, strict=False) for path in run.get("files", ())}
    digests = journal.data.setdefault("digests", {})
    for path in filter(os.path.isfile, journal.data["files"].keys() & spans.keys()):
        status, (start, end) = os.stat(path), spans[path]
        if start <= end < journal_time(status.st_mtime):
            digests[path] = []
        elif status.st_mode & stat.S_IROTH:
            digests[path] = [_digest(read_text(path) or "")]


def is_edited(journal: JournalFile, path: str) -> bool:
    digests = journal.data.get("digests", {}).get(path)
    if digests is None or not os.path.lexists(path):
        return False
    return not stat.S_ISREG(os.lstat(path).st_mode) or _digest(read_text(path) or "") not in digests


def before_writing(journal: JournalFile, path: str, content: str, *, private: bool = False) -> None:
    """Notes what the file is about to hold, and keeps a copy of an edit that this overwrites."""
    present, edited = read_text(path), is_edited(journal, path)
    if edited and present not in (None, content):
        copy = os.path.join(journal.store, "edited", journal.run_id + path.replace("/", "_"))
        os.makedirs(os.path.dirname(copy), mode=0o700, exist_ok=True)
        shutil.copy2(path, copy)
        journal.notes.append(f"{path} had been edited, and was written anew; the edited one is {copy}")
    digests = journal.data.setdefault("digests", {})
    if private:
        # Everybody reads the journal, and could try passwords against a digest.
        digests.pop(path, None)
    elif present != content:
        # The earlier text is ours too, in case the write is interrupted.
        digests[path] = [_digest(text) for text in (content, None if edited else present) if text is not None]
    elif edited or path not in digests:
        digests[path] = [_digest(content)]


def give_up_edited(journal: JournalFile, going: Collection[str]) -> set[str]:
    """Returns those of the files to be removed that must stay for an edit, and drops them from the journal.

    An edited source keeps its key and its pin, without which it would break apt or outrank the distribution.
    """
    staying = set()
    for path in [path for path in going if is_edited(journal, path)]:
        text = (read_text(path) or "") if os.path.isfile(path) else ""
        is_source = path.endswith(".sources")
        needed = [each for each in going if is_source and each != path and (each in text or _stem(each) == _stem(path))]
        companions = f", with {' and '.join(needed)}" if needed else ""
        journal.notes.append(f"kept {path}{companions}: it was changed after rocmenv wrote it")
        staying.update([path, *needed])
    for path in staying:
        journal.data["files"].pop(path, None)
    return staying


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
