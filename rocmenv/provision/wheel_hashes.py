"""Asks package indexes, through uv, for the SHA-256 of wheels. An installed package does not remember its file's."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from rocmenv.errors import RocmenvError
from rocmenv.installer.running import NETWORK_HINT
from rocmenv.installer.wheels import INDEX_VARIABLES, UNWANTED, own_index, project_of, trust_system
from rocmenv.passwords import without_passwords

# It accepts the wheels of every older C library too.
PLATFORM = "x86_64-manylinux_2_40"
AT_ONCE = 6


class Index(NamedTuple):
    """Where wheels come from. With no `url` it is the machine's own index."""

    url: str | None = None
    find_links: str | None = None
    # The only projects that it is asked for. None for any.
    projects: Collection[str] | None = None


def wheel_hashes(pins: Sequence[str], indexes: Sequence[Index], python: str) -> dict[str, tuple[str, ...]]:
    """The hashes of each pin's files for this series of Python, from the first index that has it.

    uv fetches a file whose index does not state its hash. A pin that no index has is left out.
    """
    # A wheel may take gigabytes, and /tmp may be memory.
    with tempfile.TemporaryDirectory(prefix="rocmenv-", dir="/var/tmp") as scratch:
        # uv runs here, so that no project's settings choose the index, and this ends its search for any above.
        Path(scratch, "uv.toml").touch()

        def first_found(pin: str) -> tuple[str, ...]:
            asked = (each for each in indexes if each.projects is None or project_of(pin) in each.projects)
            return next(filter(None, (_hashes_at(index, pin, python, scratch) for index in asked)), ())

        with ThreadPoolExecutor(AT_ONCE) as pool:
            found = dict(zip(pins, pool.map(first_found, pins), strict=True))
    return {pin: hashes for pin, hashes in found.items() if hashes}


def _hashes_at(index: Index, pin: str, python: str, scratch: str) -> tuple[str, ...]:
    command = [sys.executable, "-I", "-m", "uv", "--color=never", f"--cache-dir={scratch}/uv", "pip", "compile", "-"]
    command += ["--no-deps", "--generate-hashes", "--format=pylock.toml", f"--python={sys.executable}"]
    command += [f"--python-version={python}", f"--python-platform={PLATFORM}", *(["--no-config"] if index.url else [])]
    done = subprocess.run(command, input=pin, capture_output=True, errors="replace", cwd=scratch, env=_variables(index))
    if done.returncode and "No solution found" not in done.stderr:
        reason = without_passwords(" ".join(done.stderr.split()))[:300]
        raise RocmenvError("source-unreachable", f"the hash of {pin} cannot be fetched: {reason}", NETWORK_HINT)
    # The source distribution comes first, and counts only where there is no wheel.
    source, _, wheels = done.stdout.partition("\nwheels = ")
    return tuple(sorted(set(re.findall(r'sha256 = "([0-9a-f]{64})"', wheels or source))))


def _variables(index: Index) -> Mapping[str, str]:
    """uv's environment. Addresses go by variable, since they may hold a password."""
    dropped = (*UNWANTED, *(INDEX_VARIABLES if index.url else ()))
    variables = {name: value for name, value in os.environ.items() if name not in dropped}
    trust_system(variables)
    variables |= {"UV_DEFAULT_INDEX": index.url} if index.url else own_index()
    return variables | ({"UV_FIND_LINKS": index.find_links} if index.find_links else {})
