"""Reads, writes and deletes files and directories."""

from __future__ import annotations

import os
import re
import shutil

from .secrets import is_secret


def read_bytes(path: str) -> bytes | None:
    """A file's bytes, or None if it is missing. Given bytes, the JSON parser takes any encoding that an editor uses."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def read_text(path: str) -> str | None:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except FileNotFoundError:
        return None


def write_atomically(path: str, text: str, *, mode: int | None = None) -> None:
    """Replaces a file's text wholly or not at all.

    With no `mode`, a secret is for its owner alone, and any other text is no more readable than the file was.
    """
    earlier = os.stat(path) if os.path.isfile(path) and not os.path.islink(path) else None
    if mode is None:
        mode = 0o600 if is_secret(text) else 0o644
        if earlier and not _holds_secret(path):
            mode &= earlier.st_mode | 0o600
    # apt, udev and modprobe all pass over a name that ends in a tilde.
    draft = path + "~"
    try:
        remove_file(draft)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
            if earlier and os.geteuid() == 0 and not is_secret(text):
                os.fchown(file.fileno(), earlier.st_uid, earlier.st_gid)
            os.fchmod(file.fileno(), mode)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError:
        remove_file(draft)
        raise


def write_tree(directory: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = os.path.join(directory, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)


def set_interpreter(program: str, command: str) -> None:
    """Rewrites the first lines of a script that pip or uv installed. Any other program is left as it is."""
    with open(program, "r+b") as file:
        if file.read(2) == b"#!":
            # For a long path, or one with spaces, they write three lines that start sh.
            body = re.sub(rb"\A.*\n(?:'''exec'.*\n' '''\n)?", b"", file.read())
            file.seek(0)
            file.write(f"#!{command}\n".encode() + body)
            file.truncate()


def remove_file(path: str) -> None:
    if os.path.lexists(path):
        os.remove(path)


def delete_tree(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        remove_file(path)


def _holds_secret(path: str) -> bool:
    with open(path, encoding="utf-8", errors="replace") as file:
        return is_secret(file.read(4096))
