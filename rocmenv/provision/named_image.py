"""Gives other tools a container's image, with its variables, under a name that outlasts its rebuilds."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from rocmenv.environments.container.command import is_on_path
from rocmenv.errors import InputError, RefusedError, RocmenvError
from rocmenv.formats.record import Environment
from rocmenv.provision.export import SOURCE_LABEL, export_oci_archive, source_of
from rocmenv.provision.images import ask_engine, inspect_image

_NAME = re.compile(r"[a-z0-9][a-z0-9._:-]*(/[a-z0-9][a-z0-9._-]*)+:\w[\w.-]{0,127}", re.ASCII)


def load_named(environment: Environment, name: str, engine: str, *, force: bool = False) -> bool:
    """Loads the image into the engine's usual storage, unless it is there already. Returns whether it had to."""
    if not _NAME.fullmatch(name):
        hint = "write it whole, in small letters and with a tag: localhost/NAME:TAG"
        raise InputError("bad-name", f"{name!r} cannot name an image", hint)
    source = source_of(environment)
    if not is_on_path(engine):
        raise RocmenvError("engine-missing", f"{engine} is not installed", "unset ROCMENV_ENGINE")
    earlier_id, earlier_source = _look_up(name, engine)
    if earlier_source == source:
        return False
    if earlier_id and not earlier_source and not force:
        message = f"{engine} has an image called {name} that rocmenv did not export"
        raise RefusedError("image-exists", message, f"rocmenv export {environment.name} {name} --format image --force")
    # /tmp is often in memory.
    with tempfile.TemporaryDirectory(prefix="rocmenv-", dir=os.environ.get("TMPDIR") or "/var/tmp") as scratch:
        export_oci_archive(environment, Path(scratch, "image.tar"), name)
        ask_engine([engine, "load", "--quiet", f"--input={scratch}/image.tar"])
    if _look_up(name, engine)[1] != source:
        raise RocmenvError("engine-failed", f"{engine} loaded the image, but not as {name}", f"{engine} images")
    if earlier_id and earlier_source and not _names(earlier_id, engine):
        # The engine refuses while a container uses it.
        subprocess.run([engine, "rmi", earlier_id], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return True


def _look_up(name: str, engine: str) -> tuple[str | None, str | None]:
    """The id of the image of this name, and what it was exported from."""
    try:
        facts = inspect_image([engine], name)
    except RocmenvError:
        return None, None
    return facts["Id"], (facts["Config"].get("Labels") or {}).get(SOURCE_LABEL)


def _names(image: str, engine: str) -> list[str]:
    try:
        return list(inspect_image([engine], image).get("RepoTags") or ())
    except RocmenvError:
        return []
