"""The keys of another suite's archive. Wherever they are found, only the fingerprints in the profile are trusted."""

from __future__ import annotations

import contextlib
import lzma
import os
import re
from collections.abc import Callable
from typing import Any

from .openpgp import split_keys
from .step import StepError, run


def archive_keyring(base: dict[str, Any], scratch: str, download: Callable[[str, str], None]) -> bytes:
    """Returns the base's archive keys: from this machine if it has them all, else from the suite's keyring package.

    `download` takes a path in the archive, and the file to write.
    """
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
    """The path of a package in the archive, from a Packages.xz."""
    with (
        contextlib.suppress(lzma.LZMAError, EOFError),
        lzma.open(index, "rt", encoding="utf-8", errors="replace") as file,
    ):
        found = re.search(rf"^Package: {re.escape(package)}\n(?:.+\n)*?Filename: (\S+)", file.read(), re.M)
        if found:
            return found[1]
    raise StepError("key-mismatch", f"the archive does not list {package}", "check the mirror", refused=True)


def _keys_in(path: str, wanted: set[str]) -> dict[str, bytes]:
    """The wanted keys of a keyring, or none if it is missing or damaged. apt checks that their subkeys are theirs."""
    with contextlib.suppress(OSError, ValueError), open(path, "rb") as file:
        return {fingerprint: key for fingerprint, key in split_keys(file.read()).items() if fingerprint in wanted}
    return {}
