"""Finds the kernels that `rocmenv tune` chose for an environment, and tells whether they still hold.

A kernel's index means something only in one build of rocBLAS, for one target and one folder of kernels. Activation
imports this only for an environment that has been tuned.
"""

from __future__ import annotations

import os
import zlib

from rocmenv.environments import quickjson, store
from rocmenv.environments.gpus import VisibleCard
from rocmenv.environments.quoting import quote_sh
from rocmenv.environments.store import Record
from rocmenv.errors import RocmenvError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

FORMAT = 1
OVERRIDE_FILE = "ROCBLAS_TENSILE_GEMM_OVERRIDE_PATH"
KERNEL_FOLDER = "ROCBLAS_TENSILE_LIBPATH"
# With a list of files, this prints what `Tuning.stamps` holds.
STAMP_COMMAND = ("stat", "-L", "-c", "%s %Y", "--")


class Tuning:
    """The choices for one setting, with the rocBLAS that they were made for."""

    def __init__(self, name: str, setting: str, stored: Mapping[str, Any]) -> None:
        self.path = override_path(name, setting)
        self.kernel_folder: str = stored["kernel_folder"]
        # The size and time of the library, which comes first, and of its lists of kernels.
        self.stamps: dict[str, str] = stored["stamps"]
        self.warning = (
            f"{name}'s tuned kernels are not used, since its rocBLAS has changed; "
            f"tune it again, or run: rocmenv tune --env {name} --reset"
        )

    def holds(self, environ: Mapping[str, str]) -> bool:
        """Whether a program on the host that has these variables would get the same rocBLAS."""
        same_files = all(_stamp(path) == stamp for path, stamp in self.stamps.items())
        return same_files and environ.get(KERNEL_FOLDER, "") == self.kernel_folder

    def shell_code(self) -> str:
        """Shell code that makes the same test inside a container, and sets the variable.

        An image that was lost is built again under the same name, from newer packages.
        """
        stamping = " ".join(map(quote_sh, (*STAMP_COMMAND, *self.stamps)))
        expected = quote_sh("\n".join(self.stamps.values()))
        return (
            f'if [ "${{{KERNEL_FOLDER}-}}" = {quote_sh(self.kernel_folder)} ] &&\n'
            f'  [ "$({stamping} 2>/dev/null)" = {expected} ]; then export {OVERRIDE_FILE}={quote_sh(self.path)}\n'
            f"else echo {quote_sh(f'warning: {self.warning}')} >&2; fi\n"
        )


def find_tuning(record: Record, cards: Sequence[VisibleCard], environ: Mapping[str, str]) -> Tuning | None:
    """The choices for a program that sees `cards`, if there are any. `environ` is the user's own variables."""
    if environ.get(OVERRIDE_FILE) is not None:
        return None
    setting = setting_of(record, cards, environ)
    stored = read_settings(record["name"]).get(setting)
    tuning = Tuning(record["name"], setting, stored) if stored else None
    return tuning if tuning and os.path.isfile(tuning.path) else None


def setting_of(record: Record, cards: Sequence[VisibleCard], environ: Mapping[str, str]) -> str:
    """A name for this installation of the environment, with these models of card and the user's own kernel folder.

    The record's time tells it from a later environment of the same name, and from another machine's in a shared home.
    """
    try:
        written = os.stat(store.record_file(record["scope"], record["name"])).st_mtime_ns
    except OSError:
        written = 0
    installation = (written, record["release"], record["rocm"], record["prefix"], record["details"].get("image"))
    # Only a ROCm from elsewhere keeps the user's overrides, which change the target.
    overrides = sorted(each for each in environ.items() if record["external"] and each[0].startswith("HSA_OVERRIDE_"))
    models = sorted({card.model for card in cards})
    text = ascii((installation, overrides, environ.get(KERNEL_FOLDER, "")))
    return f"{'+'.join(models)}-{zlib.crc32(text.encode()):08x}"


def override_path(name: str, setting: str) -> str:
    return os.path.join(os.path.dirname(store.tuning_file(name)), f"{setting}.csv")


def libraries(name: str) -> list[str]:
    """The rocBLAS of each setting, for the shell's hook to watch."""
    try:
        return list(dict.fromkeys(next(iter(stored["stamps"])) for stored in read_settings(name).values()))
    except RocmenvError:
        return []


def read_settings(name: str) -> dict[str, Any]:
    """What is stored for each setting of an environment. A file that cannot be trusted raises."""
    path = store.tuning_file(name)
    try:
        with open(path, "rb") as file:
            content = quickjson.loads(file.read())
        if not isinstance(content, dict) or not isinstance(content.get("format"), int):
            raise ValueError("it has no format")
        store.refuse_newer_format(path, content["format"], FORMAT)
        settings = content.get("settings")
        if not isinstance(settings, dict) or not all(map(_is_sound, settings.values())):
            raise ValueError("`settings` is missing or of the wrong type")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError) as error:
        hint = f"rocmenv tune --env {name} --reset"
        raise RocmenvError("damaged-tuning", f"{path} is damaged: {error}", hint) from None
    return settings


def _is_sound(stored: object) -> bool:
    if not (isinstance(stored, dict) and all(isinstance(stored.get(each), dict) for each in ("stamps", "indexes"))):
        return False
    texts = (stored.get("kernel_folder"), *stored["stamps"], *stored["stamps"].values())
    are_texts = all(isinstance(text, str) and "\0" not in text for text in texts)
    return are_texts and bool(stored["stamps"]) and all(isinstance(each, int) for each in stored["indexes"].values())


def _stamp(path: str) -> str | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns // 10**9}"
