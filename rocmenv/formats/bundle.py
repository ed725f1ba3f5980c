"""The bundle: a ZIP file of `payload.tar` and a sealed `manifest.json`. Its index comes last, so a cut shows.

A container's payload is its image. Any other holds `packages/` for apt, and `store/` with its directories.
host_layer.py has the two members that carry a kernel and firmware.
"""

import contextlib
import hashlib
import shlex
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

import msgspec

from rocmenv.catalog.base import AbsolutePath, Data, Name, PackageName, VariableName
from rocmenv.catalog.recipes import Sha256
from rocmenv.errors import InputError
from rocmenv.formats.checksum import LARGEST_BYTES, Sealed, seal, unseal
from rocmenv.formats.lock import Lock, read_lock
from rocmenv.formats.record import Environment

PAYLOAD = "payload.tar"
MANIFEST = "manifest.json"
CHUNK = 1 << 20
HINT = "copy the file again, or write it again with: rocmenv export ENV FILE"


class Origin(Data, frozen=True, kw_only=True):
    """Where an environment that is no container was installed."""

    system: Name
    store: str


class Manifest(Data, frozen=True, kw_only=True):
    environment: Environment
    lock: Lock | None = None
    origin: Origin | None = None
    payload_sha256: Sha256
    payload_bytes: int

    def __post_init__(self) -> None:
        # These parts of the record reach image names, apt and shell code.
        record = self.environment
        msgspec.convert([record.release, *record.targets, *record.build_targets], list[Name])
        msgspec.convert(record.variables, dict[VariableName, str])
        if record.kind != "venv" and record.prefix:
            msgspec.convert(record.prefix, AbsolutePath)
        packages = [name for build in record.builds.values() for name in build.packages]
        packages += [*record.extra_packages, *(record.packages if record.kind == "system" else ())]
        msgspec.convert(packages, list[PackageName])
        if not record.targets or not (self.lock if record.kind == "container" else self.origin):
            raise ValueError("it describes no environment that can be imported")


def write_bundle(file: IO[bytes], environment: Environment, source: Lock | Origin, payload: IO[bytes]) -> None:
    # Higher levels take several times as long for little more.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        sha256, size = add_member(bundle, PAYLOAD, payload)
        manifest = Manifest(
            environment=msgspec.structs.replace(environment, details={}),
            lock=source if isinstance(source, Lock) else None,
            origin=source if isinstance(source, Origin) else None,
            payload_sha256=sha256,
            payload_bytes=size,
        )
        bundle.writestr(MANIFEST, seal(manifest))


def add_member(bundle: zipfile.ZipFile, name: str, content: IO[bytes]) -> tuple[str, int]:
    """Writes a large member, and returns its SHA-256 and size."""
    digest, size = hashlib.sha256(), 0
    with bundle.open(name, "w", force_zip64=True) as member:
        while chunk := content.read(CHUNK):
            digest.update(chunk)
            size += member.write(chunk)
    return digest.hexdigest(), size


def read_manifest(path: str) -> Manifest:
    return read_sealed(path, MANIFEST, Manifest)


def read_sealed(path: str, name: str, kind: type[Sealed]) -> Sealed:
    """Reads a member that `seal` wrote."""
    with opened(path) as bundle, bundle.open(name) as member:
        return unseal(member.read(LARGEST_BYTES + 1), kind, path, code="bad-bundle", hint=HINT)


def verify_bundle(path: str) -> Manifest:
    """Reads the whole file, and returns its manifest only if every byte of the payload is as it was written."""
    manifest = read_manifest(path)
    verify_member(path, PAYLOAD, manifest.payload_sha256, manifest.payload_bytes)
    return manifest


def verify_member(path: str, name: str, sha256: str, size: int) -> None:
    digest = hashlib.sha256()
    with opened(path) as bundle:
        if bundle.getinfo(name).file_size == size:
            with bundle.open(name) as member:
                while chunk := member.read(CHUNK):
                    digest.update(chunk)
    if digest.hexdigest() != sha256:
        raise InputError("bad-bundle", f"the contents of {path} were altered: their SHA-256 does not match", HINT)


@contextlib.contextmanager
def opened(path: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as bundle:
            yield bundle
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        message = f"cannot read {path}: {error.strerror}"
        raise InputError("bad-bundle", message, "give a file from rocmenv export") from None
    # zipfile reports damage to its headers in many ways.
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, OSError, ValueError, RuntimeError) as error:
        if _is_lock(path):
            hint = f"rocmenv install --locked {shlex.quote(path)}"
            raise InputError("bad-bundle", f"{path} is a lock, not a bundle", hint) from None
        raise InputError("bad-bundle", f"{path} is cut short, damaged or not a bundle: {error}", HINT) from None


def _is_lock(path: str) -> bool:
    try:
        return bool(read_lock(path))
    except InputError:
        return False
