"""Fetches a vendor's signing key. Only the profile's fingerprint is trusted, never the address or the file."""

import os
import time

from rocmenv.catalog.releases import Key
from rocmenv.errors import RefusedError
from rocmenv.installer.running import NETWORK_HINT
from rocmenv.openpgp import armored, expired_on, split_keys
from rocmenv.passwords import without_passwords
from rocmenv.planning.apt.packages import mirrored
from rocmenv.provision.download import DownloadError, download

ATTEMPTS = 3
SECONDS = 10.0
PAUSE_SECONDS = 0.5
LONGEST_KEY = 256 * 1024


def fetch_key(key: Key, *, attempts: int = ATTEMPTS, seconds: float = SECONDS) -> str:
    """Fetches the key and returns it armored, without any other in its file. Only a passing failure is tried again."""
    urls = [mirrored(url, os.environ.get("ROCMENV_MIRROR")) for url in key.urls]
    failures: dict[str, RefusedError] = {}
    for attempt in range(attempts):
        time.sleep(PAUSE_SECONDS * attempt)
        for url in tuple(urls):
            try:
                return _extract_key(key, url, download(url, seconds=seconds, limit=LONGEST_KEY))
            except RefusedError as error:
                failures[url] = error
                urls.remove(url)
            except DownloadError as error:
                failures[url] = RefusedError("key-unreachable", f"cannot fetch the signing key {error}", NETWORK_HINT)
                if error.lasting:
                    urls.remove(url)
        if not urls:
            break
    # A wrong answer at any address says more than no answer at the first.
    raise min(failures.values(), key=lambda error: error.code == "key-unreachable")


def _extract_key(key: Key, url: str, data: bytes) -> str:
    shown = without_passwords(url)
    try:
        keys = split_keys(data)
    except ValueError as error:
        if b"<html" in data[:4096].lower() or data.lstrip().startswith(b"<"):
            message = f"{shown} answered with a web page in place of the signing key"
            raise RefusedError("key-invalid", message, "sign in to this network in a browser, then try again") from None
        raise RefusedError("key-invalid", f"{shown} is no signing key: {error}", "try again later") from None
    if key.fingerprint not in keys:
        message = f"{shown} holds {' and '.join(list(keys)[:2]) or 'no key'}, not the signing key {key.fingerprint}"
        hint = "update rocmenv if the vendor has announced a new key; otherwise do not trust this network or mirror"
        raise RefusedError("key-mismatch", message, hint)
    # apt 3 would take it for an index signed before that day, and then fail at the vendor's next update.
    if day := expired_on(key.fingerprint, keys[key.fingerprint]):
        hint = "check this machine's clock; if it is right, only the vendor or your mirror can publish a renewed key"
        raise RefusedError("key-expired", f"the signing key at {shown} expired on {day}", hint)
    return armored(keys[key.fingerprint])
