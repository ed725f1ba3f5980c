"""Tells a mirror's password or token from other text, and takes it out of messages and addresses.

The rocmenv command imports this too, so it must not load Ansible.
"""

from __future__ import annotations

import contextlib
import functools
import glob
import os
import re
import stat
from pathlib import Path

# The first line of a file that is written with mode 0600.
PRIVATE = "# Only root may read this file, since it holds a mirror's password or token.\n"
# An address with no room for a token.
PLAIN = re.compile(r"[\w+.-]+://[^/]+(/(debian|ubuntu)(-security)?)?/?|(mirror\+)?file:.*")
ADDRESS_FILES = ("/etc/apt/sources.list", "/etc/apt/sources.list.d/*.list", "/etc/apt/sources.list.d/*.sources")


def is_secret(text: str | None) -> bool:
    """Whether a file's text holds a password or a token. The journal's never does, as no line of JSON starts so."""
    return bool(text and (text.startswith(PRIVATE) or re.search(r"\nURIs: \S*//[^/\s]*@", f"\n{text[:4096]}")))


def is_public(path: str) -> bool:
    """Whether every user may read a file that is there."""
    real = Path(os.path.realpath(path))
    return bool(real.stat().st_mode & stat.S_IROTH) and all(each.stat().st_mode & stat.S_IXOTH for each in real.parents)


def without_passwords(text: str) -> str:
    """Returns the text without the login and password of any address in it."""
    return re.sub(r"//[^/\s]*@", "//", text)


def without_secrets(text: str) -> str:
    """Returns a message or a log without passwords, and without the paths of addresses that only root may read.

    apt names its lists after the address, with underscores, so those names are cut too.
    """
    text = without_passwords(text)
    for host, path in _private_addresses():
        text = text.replace(host + path, f"{host}/...").replace(host + path.replace("/", "_"), f"{host}_...")
    return text


def public_address(address: str) -> str:
    """The address that an image may name as its source: with no login, and only the host if the path is private."""
    address = without_passwords(address)
    return address if without_secrets(address) == address else host_of(address)


def host_of(address: str) -> str:
    return re.sub(r"(//[^/]+).*", r"\1/", without_passwords(address))


@functools.cache
def _private_addresses() -> list[tuple[str, str]]:
    """The host and path of each address that is only in files which ordinary users cannot read, the longest first."""
    found: dict[bool, set[str]] = {True: set(), False: set()}
    for path in (path for pattern in (*ADDRESS_FILES, "/etc/apt/mirrors/*") for path in glob.glob(pattern)):
        with contextlib.suppress(OSError):
            text = without_passwords(Path(path).read_text(encoding="utf-8", errors="replace"))
            # A file of ours may be the one that gives a secret away, so it proves nothing.
            if not (is_public(path) and "rocmenv-" in path):
                found[is_public(path)].update(each.rstrip("/") for each in re.findall(r"https?://[^\s\"]+", text))
    private = sorted((each for each in found[False] - found[True] if not PLAIN.fullmatch(each)), key=len, reverse=True)
    return [(host, f"/{path}") for _, _, host, path in (each.split("/", 3) for each in private)]
