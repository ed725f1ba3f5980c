"""This machine's way to its package sources, for apt in a bootstrap or an image: settings, passwords, trust."""

from __future__ import annotations

import contextlib
import glob
import os
import re
import shlex
import tempfile
from urllib.parse import unquote

from .engine import PROXY_VARIABLES
from .secrets import public_address
from .step import run

TRUST_STORE = "/etc/ssl/certs/ca-certificates.crt"
MOUNT = "/run/rocmenv/machine"
# Settings that name this machine's files or programs, that only slow a build, or that would accept unsigned sources.
LEFT_BEHIND = re.compile(
    r'IndexTargets|cdrom|GzipIndexes|Languages|Allow\w+Repositories|CaInfo|CaPath|Ssl(Cert|Key)|Auto-?Detect| "";', re.I
)


def apt_settings(authorities: str) -> str:
    """The Acquire settings that differ from apt's own defaults. `authorities` is where the trust store will be."""
    with tempfile.NamedTemporaryFile("w") as bare:
        bare.write('Dir::Etc::Parts "/dev/null"; Dir::Etc::Main "/dev/null";\n')
        bare.flush()
        defaults = _apt_config("dump", "Acquire", variables=(f"APT_CONFIG={bare.name}",)).splitlines()
    lines = _apt_config("dump", "Acquire").splitlines()
    own = [
        line for line in lines if line.startswith("Acquire") and line not in defaults and not LEFT_BEHIND.search(line)
    ]
    trust = [f'Acquire::https::CaInfo "{authorities}";'] if trust_store() else []
    return "\n".join(['Acquire::Languages "none";', *own, *trust, ""])


def trust_store() -> str:
    named = shlex.split(_apt_config("shell", "FILE", "Acquire::https::CaInfo"))
    paths = [TRUST_STORE, os.environ.get("SSL_CERT_FILE", ""), *(word.partition("=")[2] for word in named)]
    return _joined(list(dict.fromkeys(paths)))


def _apt_config(*arguments: str, variables: tuple[str, ...] = ()) -> str:
    """An appliance that has disabled apt has no settings to carry into a build."""
    if not os.access("/usr/bin/apt-config", os.X_OK):
        return ""
    return run(["env", *variables, "apt-config", *arguments], log=False)


def passwords() -> str:
    """In the form of apt's auth.conf, with those in the addresses of the machine's sources and of ROCMENV_MIRROR."""
    sources = _joined(["/etc/apt/sources.list", *glob.glob("/etc/apt/sources.list.d/*")])
    inline = re.findall(r"(https?)://([^\s:/@]+):([^\s/]*)@(\S+)", f"{sources}\n{os.environ.get('ROCMENV_MIRROR', '')}")
    entries = [
        f"machine {way}://{place} login {unquote(name)} password {unquote(word)}\n" for way, name, word, place in inline
    ]
    return _joined(["/etc/apt/auth.conf", *sorted(glob.glob("/etc/apt/auth.conf.d/*.conf"))]) + "".join(entries)


def machine_files(archive: str | None) -> dict[str, str]:
    """The directory that build.sh looks for at MOUNT."""
    exported = {name: os.environ[name] for name in PROXY_VARIABLES if name in os.environ}
    exported |= {"APT_CONFIG": f"{MOUNT}/apt.conf", "archive": archive or ""}
    exported["public_archive"] = public_address(archive) if archive else ""
    return {
        "settings": "".join(f"export {name}={shlex.quote(value)}\n" for name, value in exported.items()),
        "apt.conf": apt_settings(f"{MOUNT}/authorities.crt") + f'Dir::Etc::netrc "{MOUNT}/auth.conf";\n',
        "auth.conf": passwords(),
        "authorities.crt": trust_store(),
    }


def archive_address(uri: str | None) -> str | None:
    """An address that works inside an image. Cloud images keep theirs in a file; a disc or a directory has none."""
    if uri and uri.startswith("mirror+file:"):
        uri = next(iter(re.findall(r"^https?://\S+", _joined([uri.removeprefix("mirror+file:")]), re.M)), None)
    return uri if uri and uri.startswith(("http://", "https://")) else None


def _joined(paths: list[str]) -> str:
    """The text of those that this user can read."""
    texts = []
    for path in paths:
        with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            texts.append(file.read() + "\n")
    return "".join(texts)
