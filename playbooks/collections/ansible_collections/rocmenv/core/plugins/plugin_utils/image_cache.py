"""The controller's copies of the images that its hosts have built."""

import contextlib
import fcntl
import os
import re
from collections.abc import Iterator
from pathlib import Path


class ImageCache:
    """The copy of one image, filed by release and recipe. Those are the same on every host, unlike its repository."""

    def __init__(self, directory: str, image: str) -> None:
        os.makedirs(directory, exist_ok=True)
        name = re.sub(r"[^\w.]", "-", image.rpartition("/")[2])
        self.file, self.draft, self._hash, self._lock = (
            Path(directory, f"{name}.{ending}") for ending in ("zip", "draft", "sha256", "lock")
        )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Makes the other hosts' processes wait while the first one builds."""
        with self._lock.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def holds_image(self) -> bool:
        return self.file.exists() and self._hash.exists()

    def sha256(self) -> str:
        return self._hash.read_text()

    def keep_draft(self, sha256: str) -> None:
        self._hash.write_text(sha256)
        os.replace(self.draft, self.file)

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)
