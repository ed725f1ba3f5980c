"""A stand-in for Ubuntu's archive: a few real packages of Debian 13, signed anew as noble, beside AMD's stand-in.

It shows that a foreign base is bootstrapped, verified and locked. It shows nothing of Ubuntu's own packages.
"""

import functools
import hashlib
import lzma
import re
from email.utils import formatdate
from pathlib import Path

import requests

from tests.lab import outside
from tests.lab.cache import cached
from tests.standins.debs import Deb
from tests.standins.server import StandIn, shared_key

ARCHIVE = "archive.ubuntu.com/ubuntu/"
SNAPSHOTS = "snapshots/"
KEYRING = "/usr/share/keyrings/ubuntu-archive-keyring.gpg"
# Empty, so that builds stay short.
DUMMIES = ("libdrm-amdgpu1", "libstdc++-13-dev", "g++", "cmake", "make", "git", "ca-certificates")


class StandInWithUbuntu(StandIn):
    """`offered` are the made-up packages, which a test may change. Any snapshot has them as they were at the start."""

    def __init__(self, **options):
        super().__init__(**options)
        self.ubuntu_key = shared_key("ubuntu")
        keyring = Deb("ubuntu-keyring", "1", files={KEYRING: shared_key("stranger").binary + self.ubuntu_key.binary})
        self.offered = {deb.name: deb for deb in (keyring, *(Deb(name, "1") for name in DUMMIES))}
        self._at_first = dict(self.offered)

    def profiles(self):
        keys = f'systems:\n  noble:\n    archive_keys: ["{self.ubuntu_key.fingerprint}"]\n'
        return super().profiles() | {"ubuntu-keys.yaml": keys}

    def snapshot_setting(self):
        """For apt.conf, in place of Ubuntu's own service."""
        return f'Acquire::Snapshots::URI::Origin::Ubuntu "{self.url}/{SNAPSHOTS}@SNAPSHOTID@/";\n'

    def file(self, path):
        if path.startswith(ARCHIVE):
            return self._archive_file(path.removeprefix(ARCHIVE), self.offered)
        if path.startswith(SNAPSHOTS):
            return self._archive_file(path.split("/", 2)[2], self._at_first)
        return super().file(path)

    def _archive_file(self, path, offered):
        made = {f"pool/made-up/{deb.name.replace('+', 'x')}.deb": deb for deb in offered.values()}
        if path.startswith("pool/"):
            return made[path].build() if path in made else _real_file(path)
        stanzas = [_stanza(deb, name) for name, deb in made.items()]
        main = "\n".join([*stanzas, *_minimal_system()]).encode()
        _, suite, inside = path.split("/", 2)
        indexes = {}
        for component, text in (("main", main if suite == "noble" else b""), ("universe", b"")):
            indexes[f"{component}/binary-amd64/Packages"] = text
            indexes[f"{component}/binary-amd64/Packages.xz"] = lzma.compress(text, preset=0)
        release = f"Origin: Ubuntu\nSuite: {suite}\nCodename: noble\nDate: {formatdate(1.7e9, usegmt=True)}\n"
        release += "Architectures: amd64\nComponents: main universe\nSHA256:\n"
        release += "".join(
            f" {hashlib.sha256(data).hexdigest()} {len(data)} {name}\n" for name, data in indexes.items()
        )
        return self.ubuntu_key.clearsign(release) if inside == "InRelease" else indexes.get(inside)


def _stanza(deb, path):
    data = deb.build()
    return f"{deb.control}Filename: {path}\nSize: {len(data)}\nSHA256: {hashlib.sha256(data).hexdigest()}\n"


@functools.cache
def _minimal_system():
    """The stanzas of apt, the essential packages and all that they depend on."""
    index = lzma.decompress(_real_file("dists/trixie/main/binary-amd64/Packages.xz")).decode()
    stanzas = {stanza.split(None, 2)[1]: stanza + "\n" for stanza in index.strip().split("\n\n")}
    wanted = ["apt", "mawk", *(name for name, stanza in stanzas.items() if "\nEssential: yes" in stanza)]
    for name in wanted:
        needs = ",".join(re.findall(r"^(?:Pre-)?Depends: (.*)", stanzas[name], re.M))
        first_choices = re.findall(r"(?:^|,)\s*([\w.+-]+)", needs)
        wanted += [each for each in dict.fromkeys(first_choices) if each in stanzas and each not in wanted]
    return [stanzas[name] for name in dict.fromkeys(wanted)]


def _real_file(path):
    def fetch(directory):
        answer = requests.get(f"{outside.mirror('Debian')}/{path}", timeout=120)
        answer.raise_for_status()
        Path(directory, "file").write_bytes(answer.content)

    return (cached("debian-file", path, fetch) / "file").read_bytes()
