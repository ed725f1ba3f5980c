"""Small scripts that stand on the host's PATH for the tools inside a container."""

from __future__ import annotations

import os
import zlib

from rocmenv.environments import store
from rocmenv.environments.hook import own_command
from rocmenv.environments.quoting import quote_sh
from rocmenv.environments.store import Record
from rocmenv.environments.variables import path_entry
from rocmenv.errors import RocmenvError

RUNTIME_TOOLS = ("rocminfo", "rocm_agent_enumerator", "rocm-smi", "amd-smi")
BUILD_TOOLS = ("hipcc", "hipconfig", "cmake", "ctest", "make")

_SCRIPT = """\
#!/bin/sh
# Runs the tool of this name in the rocmenv environment {name}, or, once that is uninstalled, the host's own.
[ -e {record} ] && exec {run} "${{0##*/}}" "$@"
set -f; IFS=:
for directory in $PATH; do
    tool=$directory/${{0##*/}}
    [ -x "$tool" ] && ! [ -e "$directory/{marker}" ] && exec "$tool" "$@"
done
echo "${{0##*/}}: command not found" >&2
exit 127
"""
_MARKER = ".rocmenv-launchers"


def launcher_directory(record: Record) -> str:
    """Returns the directory of an environment's launchers, and writes any that is missing.

    It is named for its content, so that machines that share a home never rewrite it.
    """
    name = record["name"]
    script = _SCRIPT.format(
        name=name,
        record=quote_sh(os.path.join(store.records_directory(record["scope"]), f"{name}.json")),
        run=" ".join(map(quote_sh, [*own_command(), "run", "--env", name, "--"])),
        marker=_MARKER,
    )
    tools = RUNTIME_TOOLS + (() if record["usecase"] == "runtime" else BUILD_TOOLS)
    digest = zlib.crc32(os.fsencode(script + " ".join(tools)))
    directory = path_entry(os.path.join(store.cache_directory(), "launchers", f"{name}-{digest:08x}"))
    try:
        for file in (_MARKER, *tools):
            if not os.path.exists(path := os.path.join(directory, file)):
                content, mode = (b"", 0o644) if file == _MARKER else (os.fsencode(script), 0o755)
                store.replace_file(path, content, mode)
    except OSError as error:
        message = f"cannot write {name}'s launchers in {directory}: {error.strerror}"
        raise RocmenvError("unwritable-cache", message, f"rocmenv run --env {name} -- COMMAND") from None
    return directory
