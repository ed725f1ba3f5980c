"""Reads the targets in a run of Clang's offload bundles, from their tables alone.

The format is described in LLVM's clang/docs/ClangOffloadBundler.rst.
"""

import io
import re
import struct
import zlib
from collections.abc import Callable

import zstandard

from rocmenv.verify.byte_range import Budget, ByteRange, DamagedError

PLAIN = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED = b"CCOB"

MAX_BUNDLES = 20_000
MAX_ENTRIES = 400_000
MAX_TABLE_BYTES = 64 << 10
MAX_PADDING_BYTES = 128 << 20
MAX_EXPANDED_BYTES = 1 << 30

_ENTRY = struct.Struct("<QQQ")
# After the magic, version and method: the total size (which version 1 lacks), the expanded size, and a hash.
_HEADERS = {1: struct.Struct("<8xI8x"), 2: struct.Struct("<8xII8x"), 3: struct.Struct("<8xQQ8x")}
_ZLIB, _ZSTD = 0, 1
# A block of zstd has at most 128 KiB, so this holds the whole table.
_COMPRESSED_HEAD_BYTES = 192 << 10
_PAGE = 4096
_TARGET = re.compile(rb"-amdhsa-\w*-([a-z0-9-]+(?::[a-z]+[+-])*)\Z")


def target_in(bundle_id: bytes) -> str | None:
    """The target in a bundle entry's id: gfx90a:xnack- for hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-.

    None for the host's entry and other vendors'.
    """
    found = _TARGET.search(bundle_id[-200:])
    return found[1].decode() if found else None


class BundleReader:
    """Reads offload bundles.

    One reader serves one file, so that the limits hold for all its sections and members together.
    """

    def __init__(self) -> None:
        self._bundles = Budget(MAX_BUNDLES, "offload bundles")
        self._entries = Budget(MAX_ENTRIES, "code objects")
        self._padding = Budget(MAX_PADDING_BYTES, "bytes of padding between bundles")
        self._expanded = Budget(MAX_EXPANDED_BYTES, "bytes in compressed bundles of version 1")

    def read(self, span: ByteRange) -> list[frozenset[str]]:
        """The targets of each bundle that has any.

        It steps from one bundle to the next and does not search, since compressed bytes may look like a magic number.
        """
        found: list[frozenset[str]] = []
        shared: dict[frozenset[str], frozenset[str]] = {}
        while span.size:
            page = span.head(_PAGE)
            length = len(page) - len(page.lstrip(b"\0"))
            if length:
                self._padding.spend(length)
            else:
                self._bundles.spend()
                targets, length = self._compressed(span) if page.startswith(COMPRESSED) else self._plain(span)
                found += [shared.setdefault(targets, targets)] if targets else []
            span = span.rest(length)
        return found

    def _plain(self, span: ByteRange) -> tuple[frozenset[str], int]:
        return self._table(span.head(MAX_TABLE_BYTES), span.size)

    def _table(self, head: bytes, size: int) -> tuple[frozenset[str], int]:
        """The targets that have code, and where the bundle ends."""
        if not head.startswith(PLAIN):
            raise DamagedError("it is corrupt: its GPU code is not an offload bundle")
        position = end = len(PLAIN) + 8
        targets = set()
        _require_table(head, position)
        for _ in range(int.from_bytes(head[len(PLAIN) : position], "little")):
            self._entries.spend()
            _require_table(head, position + _ENTRY.size)
            offset, length, id_length = _ENTRY.unpack_from(head, position)
            position += _ENTRY.size + id_length
            _require_table(head, position)
            end = max(end, position, offset + length)
            if length and (target := target_in(head[position - id_length : position])):
                targets.add(target)
        if end > size:
            raise DamagedError("it is cut short or corrupt: a code object runs past the end")
        return frozenset(targets), end

    def _compressed(self, span: ByteRange) -> tuple[frozenset[str], int]:
        version, method = struct.unpack("<4xHH", span.read(0, 8, "a compressed bundle"))
        if version not in _HEADERS or method not in (_ZLIB, _ZSTD):
            raise DamagedError(f"it is corrupt or too new: a compressed bundle has version {version}, method {method}")
        header = _HEADERS[version]
        *stated, expanded = header.unpack(span.read(0, header.size, "a compressed bundle"))
        try:
            total = stated[0] if stated else header.size + self._stream_length(span.rest(header.size), method)
            data = span.part(0, total, "a compressed bundle").rest(header.size).head(_COMPRESSED_HEAD_BYTES)
            if method == _ZLIB:
                head = zlib.decompressobj().decompress(data, MAX_TABLE_BYTES)
            else:
                head = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data)).read(MAX_TABLE_BYTES)
        except (zlib.error, zstandard.ZstdError) as error:
            raise DamagedError(f"it is corrupt: a compressed bundle does not expand ({error})") from None
        return self._table(head, expanded)[0], total

    def _stream_length(self, span: ByteRange, method: int) -> int:
        """The length of a compressed stream, which only expanding it tells.

        It is fed in small chunks, which bounds the memory that each can take.
        """
        stream = zlib.decompressobj() if method == _ZLIB else zstandard.ZstdDecompressor().decompressobj()
        expand: Callable[[bytes], bytes] = stream.decompress
        position = 0
        while not stream.eof:
            chunk = span.rest(position).head(512)
            if not chunk:
                raise DamagedError("it is cut short or corrupt: a compressed bundle runs past the end")
            self._expanded.spend(max(len(expand(chunk)), len(chunk)))
            position += len(chunk)
        return position - len(stream.unused_data)


def _require_table(head: bytes, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise DamagedError(f"it is corrupt, or a bundle's table is past the limit of {MAX_TABLE_BYTES:,} bytes")
    if size > len(head):
        raise DamagedError("it is cut short or corrupt: a bundle's table runs past the end")
