"""The lock: all that it takes to build the same image again. docs/containers.md describes the file."""

import json
from typing import Annotated, Literal, TypeVar

import msgspec

from rocmenv.catalog.base import Data, Name, PackageName, PackageVersion, Usecase, text_like
from rocmenv.catalog.recipes import Sha256
from rocmenv.errors import InputError
from rocmenv.textfile import decode

FORMAT = 1
LARGEST_BYTES = 4_000_000

Digest = Annotated[str, text_like(r"sha256:[0-9a-f]{64}", "a digest")]
Snapshot = Annotated[str, text_like(r"\d{8}T\d{6}Z", "a time such as 20261030T000000Z")]
Sealed = TypeVar("Sealed", bound=msgspec.Struct)


class Base(Data, frozen=True, kw_only=True):
    """A registry's digest names an image to pull. One bootstrapped from the archive is made again from its packages."""

    suite: Name
    source: Literal["registry", "archive"]
    digest: Digest


class Pin(Data, frozen=True, kw_only=True):
    version: PackageVersion
    # None for a package that came with the base and that the archive does not have: the base's digest covers it.
    sha256: Sha256 | None


class Lock(Data, frozen=True, kw_only=True):
    name: str
    release: Name
    usecase: Usecase
    targets: Annotated[tuple[Name, ...], msgspec.Meta(min_length=1)]
    extra_packages: tuple[PackageName, ...] = ()
    # Each as NAME:VARIANT, and every Python package that came with them, as NAME==VERSION.
    workloads: tuple[Annotated[str, text_like(r"[\w.-]+:[\w.-]+", "a workload and its variant")], ...] = ()
    python_packages: tuple[Annotated[str, text_like(r"[\w.-]+==[\w.+!-]+", "a pinned Python package")], ...] = ()
    # The image holds none of the release's packages.
    bare: bool = False
    base: Base
    # When the packages were resolved, where the image's apt knows a snapshot service for the archive.
    snapshot: Snapshot | None = None
    packages: Annotated[dict[PackageName, Pin], msgspec.Meta(min_length=1)]


def read_lock(path: str) -> Lock:
    try:
        with open(path, "rb") as file:
            data = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise InputError("bad-lock", f"cannot read {path}: {error.strerror}", "rocmenv lock writes a lock") from None
    if data.startswith(b"PK\3\4"):
        raise InputError("bad-lock", f"{path} is a ZIP file such as a bundle, not a lock", "rocmenv import FILE")
    return unseal(data, Lock, path, code="bad-lock", hint="restore the file, or write it again with: rocmenv lock")


def seal(value: msgspec.Struct) -> str:
    """JSON with a format version, and a checksum that tells an edit or damage from a change of layout."""
    fields = {"format": FORMAT, **msgspec.to_builtins(value)}
    return json.dumps({**fields, "checksum": fingerprint(fields)}, indent=2) + "\n"


def unseal(data: bytes, kind: type[Sealed], origin: str, *, code: str, hint: str) -> Sealed:
    def refusal(reason: str) -> InputError:
        return InputError(code, f"{origin} {reason}", hint)

    if len(data) > LARGEST_BYTES:
        raise refusal(f"is larger than {LARGEST_BYTES // 1_000_000} MB, so rocmenv did not write it")
    text = decode(data, origin)
    try:
        fields = json.loads(text)
        checksum = fields.pop("checksum", None) if isinstance(fields, dict) else None
        # Nesting that can just be read may be too deep to write.
        intact = checksum == fingerprint(fields)
    except (ValueError, RecursionError) as error:
        merged = "\n<<<<<<< " in text
        raise refusal(
            "holds an unfinished merge" if merged else f"is not the JSON that rocmenv writes: {error}"
        ) from None
    if not isinstance(fields, dict) or not isinstance(fields.get("format"), int) or checksum is None:
        raise refusal("has no format version or no checksum, so it is not as rocmenv wrote it")
    if fields["format"] > FORMAT:
        raise InputError(code, f"{origin} was written by a newer rocmenv (format {fields['format']})", "update rocmenv")
    if not intact:
        raise refusal("was edited or damaged after rocmenv wrote it: its checksum does not match")
    del fields["format"]
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise refusal(f"is not valid: {error}") from None


def fingerprint(value: object) -> str:
    # Imported here because it loads OpenSSL, and most commands need only the types above.
    import hashlib

    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
