"""Stores an environment's choices, beside the override file that rocBLAS reads. environments/tuning.py finds them."""

import contextlib
import fcntl
import json
import os
import shutil
from collections.abc import Iterator

from rocmenv.environments import store, tuning
from rocmenv.errors import RocmenvError
from rocmenv.tune.library import Library
from rocmenv.tune.products import override_text


class Choices:
    """The kernels chosen for one setting, by product's key. Those for another rocBLAS count as none."""

    def __init__(self, name: str, setting: str, library: Library) -> None:
        self._name = name
        self._setting = setting
        self._library = library
        self.path = tuning.override_path(name, setting)

    def read(self) -> dict[str, int]:
        stored = tuning.read_settings(self._name).get(self._setting)
        if stored and Library(stored["kernel_folder"], stored["stamps"]) == self._library:
            return dict(stored["indexes"])
        return {}

    def put(self, key: str, index: int | None) -> bool:
        """Stores one product's kernel, or with None leaves the product to rocBLAS. Returns whether that is a change."""
        if index is None and not os.path.exists(self.path):
            return False
        with _locked(self._name):
            before = self.read()
            indexes = {each: old for each, old in before.items() if each != key}
            if index is not None:
                indexes[key] = index
            if indexes and indexes == before and os.path.exists(self.path):
                return False
            self._write(indexes)
            return True

    def _write(self, indexes: dict[str, int]) -> None:
        """The override file goes first, so that the stamps never vouch for indexes of another rocBLAS."""
        settings = tuning.read_settings(self._name)
        settings.pop(self._setting, None)
        if indexes:
            store.replace_file(self.path, override_text(indexes).encode())
            own = {"kernel_folder": self._library.kernel_folder, "stamps": self._library.stamps, "indexes": indexes}
            # The shell's hook reads only the start of the file, so the latest change stands there.
            settings = {self._setting: own} | settings
        else:
            os.unlink(self.path)
        content = json.dumps({"format": tuning.FORMAT, "settings": settings}, indent=1)
        store.replace_file(store.tuning_file(self._name), f"{content}\n".encode())


def directory_of(name: str) -> str:
    return os.path.dirname(store.tuning_file(name))


def require_writable(name: str) -> None:
    """Raises now what storing a choice would raise after the measuring."""
    with _locked(name):
        tuning.read_settings(name)


def remove_choices(name: str) -> None:
    with _locked(name):
        shutil.rmtree(directory_of(name))


@contextlib.contextmanager
def _locked(name: str) -> Iterator[None]:
    """Holds the one lock on all of a user's choices, and explains a failure to write them."""
    lock = os.path.join(store.tuning_directory(), ".lock")
    try:
        store.make_directory(os.path.dirname(lock))
        with open(lock, "ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
    except OSError as error:
        message = f"cannot write {error.filename or directory_of(name)}: {error.strerror}"
        raise RocmenvError("unwritable-store", message, "make room there, or make it yours") from None
