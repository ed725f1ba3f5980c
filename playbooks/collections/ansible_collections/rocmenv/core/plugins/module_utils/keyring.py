"""The keys of another suite's archive. Wherever they are found, only the fingerprints in the profile are trusted."""

from __future__ import annotations

import contextlib
import hashlib
import lzma
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from .step import StepError, run

PUBLIC_KEY = 6


def archive_keyring(base: dict[str, Any], scratch: str, download: Callable[[str, str], None]) -> bytes:
    """From this machine if it has them all, else from the suite's keyring package. `download` takes a path there."""
    wanted = set(base["keys"])
    keys = _keys_in(base["keyring"], wanted)
    if set(keys) != wanted:
        index, package, unpacked = (os.path.join(scratch, name) for name in ("Packages.xz", "keyring.deb", "keyring"))
        download(f"dists/{base['suite']}/main/binary-amd64/Packages.xz", index)
        download(_filename(index, base["keyring_package"]), package)
        run(["dpkg-deb", "--extract", package, unpacked])
        keys |= _keys_in(unpacked + base["keyring"], wanted)
    if not keys:
        message = f"the archive's {base['keyring_package']} holds none of the keys that the profile names"
        raise StepError("key-mismatch", message, "check the mirror, or update rocmenv", refused=True)
    return b"".join(keys.values())


def _filename(index: str, package: str) -> str:
    with (
        contextlib.suppress(lzma.LZMAError, EOFError),
        lzma.open(index, "rt", encoding="utf-8", errors="replace") as file,
    ):
        found = re.search(rf"^Package: {re.escape(package)}\n(?:.+\n)*?Filename: (\S+)", file.read(), re.M)
        if found:
            return found[1]
    raise StepError("key-mismatch", f"the archive does not list {package}", "check the mirror", refused=True)


def _keys_in(path: str, wanted: set[str]) -> dict[str, bytes]:
    """Each wanted key with the packets that follow it. apt's verifier checks that its subkeys are really its own."""
    keys: dict[str, bytes] = {}
    current = ""
    with contextlib.suppress(OSError, IndexError, ValueError), open(path, "rb") as file:
        for tag, whole, body in _packets(file.read()):
            if tag == PUBLIC_KEY:
                current = hashlib.sha1(b"\x99" + len(body).to_bytes(2, "big") + body).hexdigest().upper()
            if current in wanted:
                keys[current] = keys.get(current, b"") + whole
    return keys


def _packets(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """OpenPGP's framing (RFC 4880, section 4.2). gpg is not on every machine, and a module has no other library."""
    at = 0
    while at < len(data):
        first, second = data[at], data[at + 1]
        if not first & 0x80:
            raise ValueError("not a binary keyring")
        if not first & 0x40:
            tag, header = first >> 2 & 0x0F, 1 + (1 << (first & 3))
            length = int.from_bytes(data[at + 1 : at + header], "big")
        elif second < 192:
            tag, header, length = first & 0x3F, 2, second
        elif second < 224:
            tag, header, length = first & 0x3F, 3, (second - 192 << 8) + data[at + 2] + 192
        else:
            tag, header, length = first & 0x3F, 6, int.from_bytes(data[at + 2 : at + 6], "big")
        yield tag, data[at : at + header + length], data[at + header : at + header + length]
        at += header + length
