"""Tiny Debian packages and the repositories that hold them, in memory."""

import gzip
import hashlib
import io
import tarfile
from dataclasses import dataclass, field
from email.utils import formatdate
from pathlib import PurePosixPath


@dataclass
class Deb:
    """A file whose text starts with #! is executable. `scripts` are the bodies of maintainer scripts, by name."""

    name: str
    version: str
    depends: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    scripts: dict = field(default_factory=dict)

    @property
    def control(self):
        fields = {"Package": self.name, "Version": self.version, "Architecture": "amd64", "Maintainer": "Stand-in"}
        fields |= {"Depends": ", ".join(self.depends), "Description": "a stand-in"}
        return "".join(f"{name}: {value}\n" for name, value in fields.items() if value)

    def build(self):
        scripts = {name: f"#!/bin/sh\nset -e\n{body}\n" for name, body in self.scripts.items()}
        conffiles = "".join(f"{path}\n" for path in self.files if path.startswith("/etc/"))
        control = tar({"control": self.control, "conffiles": conffiles, **scripts})
        members = {"debian-binary": b"2.0\n", "control.tar.gz": control, "data.tar.gz": tar(self.files)}
        return b"!<arch>\n" + b"".join(
            f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2)
            for name, data in members.items()
        )


def repository(debs, *, suite, origin, key):
    """The files of a signed repository, by path."""
    files, stanzas = {}, []
    for deb in debs:
        path = f"pool/main/{deb.name}_{deb.version.rpartition(':')[2]}_amd64.deb"
        files[path] = data = deb.build()
        stanzas.append(f"{deb.control}Filename: {path}\nSize: {len(data)}\nSHA256: {_sha256(data)}\n")
    packages = "\n".join(stanzas).encode()
    indexes = {
        "main/binary-amd64/Packages": packages,
        "main/binary-amd64/Packages.gz": gzip.compress(packages, mtime=0),
    }
    release = (
        f"Origin: {origin}\nSuite: {suite}\nCodename: {suite}\nDate: {formatdate(1.7e9, usegmt=True)}\n"
        "Architectures: amd64\nComponents: main\nSHA256:\n"
    ) + "".join(f" {_sha256(data)} {len(data)} {path}\n" for path, data in indexes.items())
    indexes["InRelease"] = key.clearsign(release)
    return files | {f"dists/{suite}/{path}": data for path, data in indexes.items()}


def tar(files, top="."):
    """Compressed, with the directories that lead to each file."""
    paths = {path.lstrip("/"): content for path, content in files.items()}
    directories = {str(parent) for path in paths for parent in PurePosixPath(path).parents} - {"."}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for path in sorted(directories | paths.keys()):
            content = paths.get(path, b"")
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(f"{top}/{path}".lstrip("/"))
            member.type = tarfile.DIRTYPE if path in directories else tarfile.REGTYPE
            member.mode = 0o755 if path in directories or data.startswith(b"#!") else 0o644
            member.size, member.mtime = len(data), 1_700_000_000
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(buffer.getvalue(), 1, mtime=0)


def _sha256(data):
    return hashlib.sha256(data).hexdigest()
