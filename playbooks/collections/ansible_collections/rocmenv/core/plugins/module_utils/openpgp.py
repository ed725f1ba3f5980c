"""Just enough of OpenPGP (RFC 9580) to lift one public key out of a file. apt verifies every signature.

A minimal host has no gpg, and the libraries for this are unmaintained or need a compiler on each new Python.
The rocmenv command imports this too, so it must not load Ansible.
"""

from __future__ import annotations

import base64
import datetime
import hashlib
import re
from collections.abc import Iterator

PUBLIC_KEY = 6
SIGNATURE = 2
# Signatures, user ids, subkeys and user attributes, which belong to the key before them.
ATTACHED = (SIGNATURE, 13, 14, 17)
SECRET_KEY = 5
# The kinds of signature in which a key describes itself, and two of their fields.
CERTIFICATIONS = (0x10, 0x11, 0x12, 0x13, 0x1F)
MADE_AT, KEY_LIFETIME = 2, 9
BEGIN = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
END = "-----END PGP PUBLIC KEY BLOCK-----"


def split_keys(data: bytes) -> dict[str, bytes]:
    """The packets of each public key by fingerprint, from armor or binary. Raises ValueError for anything else."""
    keys: dict[str, bytes] = {}
    current = None
    for tag, body, packet in packets(_dearmored(data)):
        if tag == PUBLIC_KEY and body[:1] == b"\x04" and len(body) < 2**16:
            current = hashlib.sha1(b"\x99" + len(body).to_bytes(2, "big") + body).hexdigest().upper()
            keys.setdefault(current, packet)
        elif tag in (PUBLIC_KEY, SECRET_KEY):
            current = None
        elif tag in ATTACHED and current:
            keys[current] += packet
    return keys


def expired_on(fingerprint: str, key: bytes) -> str | None:
    """The day on which a key expired, if it has. Its newest signature on itself tells how long it lives."""
    created, lifetimes = 0, [(0, 0)]
    for tag, body, _ in packets(key):
        is_certification = tag == SIGNATURE and len(body) > 6 and body[0] == 4 and body[1] in CERTIFICATIONS
        if tag == PUBLIC_KEY:
            created = int.from_bytes(body[1:5], "big")
        elif is_certification and bytes.fromhex(fingerprint)[-8:] in body:
            fields = _subpackets(body[6 : 6 + int.from_bytes(body[4:6], "big")])
            made, lifetime = (int.from_bytes(fields.get(each, b"")[:4], "big") for each in (MADE_AT, KEY_LIFETIME))
            lifetimes.append((made, lifetime))
    lifetime = max(lifetimes)[1]
    end = datetime.datetime.fromtimestamp(created + lifetime, datetime.timezone.utc)
    return end.date().isoformat() if lifetime and end < datetime.datetime.now(datetime.timezone.utc) else None


def armored(key: bytes) -> str:
    """Returns a key in ASCII armor, with the checksum line that older apt insists on."""
    checksum = base64.b64encode(_crc24(key).to_bytes(3, "big")).decode()
    lines = re.findall(".{1,64}", base64.b64encode(key).decode())
    return "\n".join([BEGIN, "", *lines, f"={checksum}", END, ""])


def packets(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each packet's tag, its body, and the whole of it."""
    start = 0
    while start < len(data):
        tag, header, length = _header(data[start : start + 6].ljust(6, b"\0"))
        end = start + header + length
        if end > len(data):
            raise ValueError("it ends in the middle of a packet")
        yield tag, data[start + header : end], data[start:end]
        start = end


def _dearmored(data: bytes) -> bytes:
    blocks = data.decode("latin-1").split(BEGIN)[1:]
    if not blocks:
        return data
    decoded = b""
    for block in blocks:
        text, end, _ = block.partition(END)
        if not end:
            raise ValueError("its armor is cut off")
        lines = (line.strip() for line in text.splitlines())
        decoded += base64.b64decode("".join(line for line in lines if ":" not in line and not _is_checksum(line)))
    return decoded


def _is_checksum(line: str) -> bool:
    return len(line) == 5 and line.startswith("=")


def _header(octets: bytes) -> tuple[int, int, int]:
    """A packet's tag, and the lengths of its header and its body. No key is sent in parts or without a length."""
    first, second = octets[:2]
    if first & 0xC0 == 0x80 and first & 3 != 3:
        size = 1 << (first & 3)
        return (first >> 2) & 0x0F, 1 + size, int.from_bytes(octets[1 : 1 + size], "big")
    if first & 0xC0 == 0xC0 and second < 192:
        return first & 0x3F, 2, second
    if first & 0xC0 == 0xC0 and second < 224:
        return first & 0x3F, 3, ((second - 192) << 8) + octets[2] + 192
    if first & 0xC0 == 0xC0 and second == 255:
        return first & 0x3F, 6, int.from_bytes(octets[2:6], "big")
    raise ValueError("it is not in OpenPGP's format")


def _subpackets(data: bytes) -> dict[int, bytes]:
    """The fields of a signature by type, up to the first damaged one."""
    fields = {}
    while len(data) > 1:
        header, length = 1, data[0]
        if length == 255:
            header, length = 5, int.from_bytes(data[1:5], "big")
        elif length >= 192:
            header, length = 2, ((length - 192) << 8) + data[1] + 192
        if not 0 < length <= len(data) - header:
            break
        fields[data[header] & 0x7F] = data[header + 1 : header + length]
        data = data[header + length :]
    return fields


def _crc24(data: bytes) -> int:
    remainder = 0xB704CE
    for octet in data:
        remainder ^= octet << 16
        for _ in range(8):
            remainder <<= 1
            if remainder & 0x1000000:
                remainder ^= 0x1864CFB
    return remainder
