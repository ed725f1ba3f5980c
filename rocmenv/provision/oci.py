"""Rewrites a Docker archive as an OCI archive. Docker before 25 cannot write one, and neither engine adds variables."""

import hashlib
import io
import json
import tarfile
from collections.abc import Mapping
from typing import IO, Any

from rocmenv.formats.bundle import CHUNK

MEDIA = "application/vnd.oci.image"
COMPRESSIONS = {b"\x1f\x8b": "+gzip", b"\x28\xb5": "+zstd"}


def write_oci_archive(file: IO[bytes], docker_archive: IO[bytes], tag: str, variables: Mapping[str, str]) -> None:
    """Writes the OCI archive. `variables` go into the image, since no rocmenv will be there to set them."""
    with tarfile.open(fileobj=docker_archive) as source, tarfile.open(fileobj=file, mode="w") as target:
        listed = json.load(_member(source, "manifest.json"))[0]
        config = json.load(_member(source, listed["Config"]))
        config["config"]["Env"] = [f"{name}={value}" for name, value in variables.items()]
        manifest = {
            "schemaVersion": 2,
            "mediaType": f"{MEDIA}.manifest.v1+json",
            "config": _add_blob(target, _encoded(config), "config.v1+json"),
            "layers": [_add_blob(target, _member(source, layer), "layer.v1.tar") for layer in listed["Layers"]],
        }
        entry = _add_blob(target, _encoded(manifest), "manifest.v1+json")
        entry["annotations"] = {"org.opencontainers.image.ref.name": tag}
        _add(target, "index.json", _encoded({"schemaVersion": 2, "manifests": [entry]}))
        _add(target, "oci-layout", _encoded({"imageLayoutVersion": "1.0.0"}))


def _add_blob(target: tarfile.TarFile, content: IO[bytes], media: str) -> dict[str, Any]:
    start = content.read(2)
    digest = hashlib.sha256(start)
    while chunk := content.read(CHUNK):
        digest.update(chunk)
    size = _add(target, f"blobs/sha256/{digest.hexdigest()}", content)
    media_type = f"{MEDIA}.{media}{COMPRESSIONS.get(start, '')}"
    return {"mediaType": media_type, "digest": f"sha256:{digest.hexdigest()}", "size": size}


def _add(target: tarfile.TarFile, name: str, content: IO[bytes]) -> int:
    entry = tarfile.TarInfo(name)
    entry.size = content.seek(0, io.SEEK_END)
    content.seek(0)
    target.addfile(entry, content)
    return entry.size


def _member(source: tarfile.TarFile, name: str) -> IO[bytes]:
    content = source.extractfile(name)
    assert content
    return content


def _encoded(value: object) -> IO[bytes]:
    return io.BytesIO(json.dumps(value).encode())
