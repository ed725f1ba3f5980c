"""Reading a part of a file whose every offset and size may be a lie."""

from typing import IO


class DamagedError(Exception):
    """The bytes are not what their format says, or are past a limit."""


class ByteRange:
    """A range of a stream's bytes. Reading past its end raises DamagedError, which names `what` was read."""

    def __init__(self, stream: IO[bytes], start: int, size: int) -> None:
        self._stream = stream
        self._start = start
        self.size = size

    def part(self, offset: int, size: int, what: str) -> "ByteRange":
        if offset + size > self.size:
            raise DamagedError(f"it is cut short or corrupt: {what} runs past the end")
        return ByteRange(self._stream, self._start + offset, size)

    def rest(self, offset: int) -> "ByteRange":
        return ByteRange(self._stream, self._start + offset, max(0, self.size - offset))

    def read(self, offset: int, size: int, what: str) -> bytes:
        return self.part(offset, size, what).head(size)

    def head(self, size: int) -> bytes:
        """The first `size` bytes, or all if there are fewer."""
        wanted = min(size, self.size)
        self._stream.seek(self._start)
        data = self._stream.read(wanted)
        if len(data) < wanted:
            raise DamagedError("it became shorter while it was read")
        return data


class Budget:
    """Bounds the work for one file, however it is divided among its parts."""

    def __init__(self, limit: int, what: str) -> None:
        self._left = limit
        self._refusal = f"it has more than the limit of {limit:,} {what}"

    def spend(self, amount: int = 1) -> None:
        self._left -= amount
        if self._left < 0:
            raise DamagedError(self._refusal)
