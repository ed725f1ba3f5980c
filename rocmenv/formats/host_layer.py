"""The host layer in a bundle: `host.tar`, a part of the distribution's signed archive, and a sealed `host.json`.

A bundle may hold it beside an environment, or alone.
"""

import zipfile
from pathlib import Path
from typing import IO, Annotated

import msgspec

from rocmenv.catalog.base import Data, Name, text_like
from rocmenv.catalog.recipes import Sha256
from rocmenv.formats.bundle import (
    Manifest,
    add_member,
    opened,
    read_manifest,
    read_sealed,
    verify_bundle,
    verify_member,
)
from rocmenv.formats.checksum import seal

ARCHIVE = "host.tar"
DESCRIPTION = "host.json"

Wanted = Annotated[
    str, text_like(r"[a-z0-9][a-z0-9.+-]*[a-z0-9+](/[a-z0-9][a-z0-9.-]*)?", "a package, or PACKAGE/SUITE")
]


class Selection(Data, frozen=True, kw_only=True):
    """A part of one system's archive."""

    system: Name
    suites: tuple[Name, ...] = ()
    components: tuple[Name, ...] = ()
    # As a plan names them. What they depend on is there too.
    packages: tuple[Wanted, ...] = ()


class HostLayer(Selection, frozen=True, kw_only=True):
    archive_sha256: Sha256
    archive_bytes: int


class Bundle(msgspec.Struct, frozen=True):
    """What a bundle says of itself. It has at least one of the two."""

    manifest: Manifest | None
    host: HostLayer | None = None

    @property
    def sha256(self) -> str:
        """The hash of the environment's payload, or else of the host layer's archive."""
        return self.manifest.payload_sha256 if self.manifest else self.host.archive_sha256 if self.host else ""


def add_host_layer(path: Path, selection: Selection, archive: IO[bytes]) -> None:
    """Adds a host layer to a bundle, or makes one of it if there is no such file."""
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        sha256, size = add_member(bundle, ARCHIVE, archive)
        layer = HostLayer(**msgspec.structs.asdict(selection), archive_sha256=sha256, archive_bytes=size)
        bundle.writestr(DESCRIPTION, seal(layer))


def read_bundle(path: str) -> Bundle:
    with opened(path) as bundle:
        names = set(bundle.namelist())
    host = read_sealed(path, DESCRIPTION, HostLayer) if names & {ARCHIVE, DESCRIPTION} else None
    is_alone = names == {ARCHIVE, DESCRIPTION}
    return Bundle(None if is_alone else read_manifest(path), host)


def read_verified(path: str) -> Bundle:
    """Reads the whole file, and returns what it holds only if every byte is as it was written."""
    bundle = read_bundle(path)
    if bundle.manifest:
        verify_bundle(path)
    if bundle.host:
        verify_member(path, ARCHIVE, bundle.host.archive_sha256, bundle.host.archive_bytes)
    return bundle
