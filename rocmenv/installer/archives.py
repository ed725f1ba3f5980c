"""Downloads an archive, and unpacks it only if it has the right SHA-256."""

from __future__ import annotations

import hashlib
import http.client
import posixpath
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from .running import NETWORK_HINT, InstallError, login_apart, run

SECONDS = 30
ATTEMPTS = 3


def unpack(archive: dict[str, Any], home: Path, scratch: Path) -> None:
    name = posixpath.basename(archive["url"])
    expected = archive["sha256"] or _published(archive["checksums"], name, scratch)
    file = scratch / name
    found = _download(archive["url"], file)
    if found != expected:
        message = f"{archive['url']} has the SHA-256 {found}, where {expected} is expected, so it was not unpacked"
        raise InstallError("checksum", message, "try again; if it stays so, the file was changed at its source")
    run(["tar", "-xf", file, "-C", home, "--no-same-owner", f"--strip-components={archive['strip_components']}"])
    file.unlink()


def _published(url: str, name: str, scratch: Path) -> str:
    """The SHA-256 that the publisher's list at `url` gives for the file `name`."""
    _download(url, scratch / "checksums")
    for words in map(str.split, (scratch / "checksums").read_text(errors="replace").splitlines()):
        if len(words) == 2 and posixpath.basename(words[1].lstrip("*")) == name:
            return words[0].lower()
    raise InstallError("checksum", f"{url} has no SHA-256 for {name}, so it cannot be verified", NETWORK_HINT)


def _download(url: str, file: Path) -> str:
    """Downloads to `file` and returns its SHA-256. A failure that may pass is tried again."""
    for _ in range(ATTEMPTS):
        try:
            return _copy(url, file)
        except urllib.error.HTTPError as error:
            reason = f"the server answered {error.code}"
            if error.code < 500:
                break
        except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as error:
            reason = str(getattr(error, "reason", error))
    raise InstallError("unreachable", f"cannot download {url}: {reason}", NETWORK_HINT, unavailable=url)


def _copy(url: str, file: Path) -> str:
    digest = hashlib.sha256()
    with urllib.request.urlopen(_request(url), timeout=SECONDS) as response, file.open("wb") as output:
        if response.length:
            print(f"Downloading {file.name} ({response.length / 1e6:.0f} MB)", flush=True)
        while chunk := response.read(1 << 20):
            digest.update(chunk)
            output.write(chunk)
        if response.length:
            raise ConnectionError("the download was cut off")
    return digest.hexdigest()


def _request(url: str) -> urllib.request.Request:
    """The request for an address, with any login moved into a header.

    urllib does not understand a password in an address, as a mirror's may have.
    """
    address, authorization = login_apart(url)
    request = urllib.request.Request(address, headers={"User-Agent": "rocmenv"})
    if authorization:
        request.add_unredirected_header("Authorization", authorization)
    return request
