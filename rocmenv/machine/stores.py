"""rocmenv's own state on a machine: the records and journals in its stores, and a capture's manifest."""

import shlex
from collections.abc import Mapping
from typing import TypeVar

import msgspec

from rocmenv.environments.external import external_records
from rocmenv.environments.record import Environment, Scope
from rocmenv.environments.store import FORMAT, MACHINE_STORE, is_name
from rocmenv.errors import InputError, RefusedError, RocmenvError
from rocmenv.machine.journal import Journal
from rocmenv.machine.model import Manifest
from rocmenv.machine.root import CAPTURE_HINT, Root

MANIFEST = "/rocmenv-manifest.json"
MAX_STATE_MB = 32

State = TypeVar("State", bound=msgspec.Struct)


class _Versioned(msgspec.Struct):
    format: int = FORMAT


def read_manifest(root: Root) -> Manifest:
    manifest = load_state(root, MANIFEST, Manifest) or Manifest()
    return manifest if manifest.stores else msgspec.structs.replace(manifest, stores={"machine": MACHINE_STORE})


def read_environments(root: Root, stores: Mapping[Scope, str]) -> tuple[Environment, ...]:
    """In the order in which a name is looked up: the user's, the machine's, and ROCm that something else installed."""
    recorded = tuple(
        msgspec.structs.replace(environment, scope=scope)
        for scope, store in sorted(stores.items(), key=lambda item: item[0] != "user")
        for name in root.names(f"{store}/environments")
        if name.endswith(".json") and is_name(name)
        if (environment := load_state(root, f"{store}/environments/{name}", Environment))
    )
    external = external_records(msgspec.to_builtins(recorded), root)
    return recorded + msgspec.convert(external, tuple[Environment, ...])


def read_journals(root: Root, stores: Mapping[Scope, str]) -> dict[Scope, Journal]:
    journals = {scope: load_state(root, f"{store}/journal.json", Journal) for scope, store in stores.items()}
    return {scope: journal for scope, journal in journals.items() if journal}


def read_own_files(root: Root, journals: Mapping[Scope, Journal]) -> dict[str, str]:
    """Only the machine's journal is believed, and only for files with our name, so that it cannot expose others."""
    paths = journals["machine"].files if "machine" in journals else {}
    ours = [path for path in paths if path.startswith("/etc/") and "rocmenv" in path and ".." not in path.split("/")]
    contents = {path: root.data(path) for path in ours}
    return {path: data.decode(errors="replace") for path, data in contents.items() if data is not None}


def load_state(root: Root, path: str, shape: type[State]) -> State | None:
    """Unlike the machine's other files, a damaged one of these is not "unknown": planning on would overwrite it."""
    text = root.text(path, limit_mb=MAX_STATE_MB)
    if not text:
        return None
    where = path if root.live else f"{path} in {root.label}"
    try:
        version = msgspec.json.decode(text, type=_Versioned).format
        if version > FORMAT:
            raise RefusedError(
                "newer-format",
                f"{where} has format {version}, and this rocmenv knows only format {FORMAT}",
                "upgrade rocmenv; the file was left as it is",
            )
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        if not root.live:
            raise InputError("bad-root", f"{where} is damaged: {error}", CAPTURE_HINT) from None
        hint = f"restore it from a backup, or set it aside: mv {shlex.quote(path)} {shlex.quote(path + '.damaged')}"
        raise RocmenvError("damaged-store", f"{where} is damaged: {error}", hint) from None
