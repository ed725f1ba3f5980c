"""Small scripts that stand on the host's PATH for the tools inside a container."""

from __future__ import annotations

import os
import zlib

from rocmenv.environments import store
from rocmenv.environments.hook import own_command
from rocmenv.environments.image_commands import image_commands, likely_commands
from rocmenv.environments.quoting import quote_sh
from rocmenv.environments.store import Record
from rocmenv.environments.variables import path_entry
from rocmenv.errors import RocmenvError

_RUN_INSIDE = '[ -e {record} ] && exec {run} "${{0##*/}}" "$@"\n'
_RUN_ON_HOST = """\
set -f; IFS=:
for directory in $PATH; do
    tool=$directory/${{0##*/}}
    [ -x "$tool" ] && ! [ -e "$directory/{marker}" ] && exec "$tool" "$@"
done
"""
_NOT_FOUND = 'echo "${{0##*/}}: command not found" >&2\nexit 127\n'
# By whether the command goes before the host's.
_SCRIPTS = {
    True: "#!/bin/sh\n# Runs the tool of this name in the rocmenv environment {name}, or, once that is uninstalled, "
    f"the host's own.\n{_RUN_INSIDE}{_RUN_ON_HOST}{_NOT_FOUND}",
    False: "#!/bin/sh\n# Runs the host's tool of this name, or else the one in the rocmenv environment {name}.\n"
    f"{_RUN_ON_HOST}{_RUN_INSIDE}{_NOT_FOUND}",
}
_MARKER = ".rocmenv-launchers"


def launcher_directory(record: Record) -> str:
    """Returns the directory of an environment's launchers, and writes any that is missing.

    It is named for its content, so that machines that share a home never rewrite it.
    """
    name = record["name"]
    words = {
        "name": name,
        "record": quote_sh(store.record_file(record["scope"], name)),
        "run": " ".join(map(quote_sh, [*own_command(), "run", "--env", name, "--"])),
        "marker": _MARKER,
    }
    commands = image_commands(record)
    if commands is None:
        commands = likely_commands(record)
    scripts = {command: _SCRIPTS[goes_first].format(**words) for command, goes_first in sorted(commands.items())}
    digest = zlib.crc32(os.fsencode("".join(command + script for command, script in scripts.items())))
    directory = path_entry(os.path.join(store.cache_directory(), "launchers", f"{name}-{digest:08x}"))
    try:
        for file in (_MARKER, *scripts):
            if not os.path.exists(path := os.path.join(directory, file)):
                content, mode = (b"", 0o644) if file == _MARKER else (os.fsencode(scripts[file]), 0o755)
                store.replace_file(path, content, mode)
    except OSError as error:
        message = f"cannot write {name}'s launchers in {directory}: {error.strerror}"
        raise RocmenvError("unwritable-cache", message, f"rocmenv run --env {name} -- COMMAND") from None
    return directory
