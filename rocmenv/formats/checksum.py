"""Checksums of JSON: the seal of a lock or a bundle's manifest, and the fingerprints that name images and paths."""

import json
from typing import TypeVar

import msgspec

from rocmenv.errors import InputError
from rocmenv.textfile import decode

FORMAT = 1
UPDATE_HINT = "update rocmenv"
LARGEST_BYTES = 4_000_000

Sealed = TypeVar("Sealed", bound=msgspec.Struct)


def seal(value: msgspec.Struct) -> str:
    """JSON with a format version, and a checksum that tells an edit or damage from a change of layout."""
    fields = {"format": _format_of(type(value)), **msgspec.to_builtins(value)}
    # The checksum stands near the start, which is all that the shells' hook reads of a project's lock.
    return json.dumps({"format": fields["format"], "checksum": fingerprint(fields), **fields}, indent=2) + "\n"


def unseal(data: bytes, kind: type[Sealed], origin: str, *, code: str, hint: str) -> Sealed:
    """Reads what `seal` wrote as a `kind`. Anything else raises InputError with `code` and `hint`."""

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
    if fields["format"] > _format_of(kind):
        raise InputError(code, f"{origin} was written by a newer rocmenv (format {fields['format']})", UPDATE_HINT)
    if not intact:
        raise refusal("was edited or damaged after rocmenv wrote it: its checksum does not match")
    del fields["format"]
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise refusal(f"is not valid: {error}") from None


def fingerprint(value: object) -> str:
    """The SHA-256 of plain data, whatever the order of its keys."""
    # Imported here because it loads OpenSSL, which most commands do not need.
    import hashlib

    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _format_of(kind: type) -> int:
    """The newest format of a type: its own FORMAT, once it has left the first."""
    return int(getattr(kind, "FORMAT", FORMAT))
