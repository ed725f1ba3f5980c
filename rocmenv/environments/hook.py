"""The code that makes a shell follow the selection. It runs rocmenv only when a file that it watches has changed."""

from __future__ import annotations

import os
import sys

from rocmenv.environments import store
from rocmenv.environments.quoting import quote_fish, quote_sh
from rocmenv.environments.select import VARIABLE, working_directory
from rocmenv.environments.selection_file import NAME_FILE, PROJECT_FILE, nearest_file, selected_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

SHELLS = ("bash", "zsh", "fish")
SHELL_FILES = os.path.join(os.path.dirname(os.path.abspath(__file__)), "shells")


def hook_code(shell: str) -> str:
    if shell == "fish":
        head = f"function _rocmenv\n    {' '.join(map(quote_fish, own_command()))} $argv\nend\n"
    else:
        head = f'_rocmenv() {{ {" ".join(map(quote_sh, own_command()))} "$@"; }}\n'
    return f"{head}\n{shell_file(f'complete.{shell}')}\n{shell_file(f'hook.{shell}')}"


def shell_file(name: str) -> str:
    with open(os.path.join(SHELL_FILES, name), encoding="utf-8") as file:
        return file.read()


def watch_code(environ: Mapping[str, str], active: str | None, *, fish: bool) -> str:
    """Returns the shell code that tells the hook which files to watch.

    They are the project's files, the defaults, and the record of each name in them, whether or not it exists yet,
    and what the active environment's tuning depends on.
    """
    defaults = [store.default_file(scope) for scope in ("user", "machine")]
    # The shell finds the nearest file by itself, but rocmenv may have passed that one over.
    nearest = nearest_file(working_directory(environ))
    files = [nearest] if nearest else []
    if nearest and nearest.endswith(PROJECT_FILE):
        from rocmenv.environments.project import Project

        # A project never falls back on the defaults.
        files, defaults = Project(os.path.dirname(nearest)).watched_files(), []
    name_files = [path for path in files if path.endswith(NAME_FILE)] + defaults
    names = [active, environ.get(VARIABLE), *map(selected_name, name_files)]
    files += defaults + [
        store.record_file(scope, name)
        for name in dict.fromkeys(names)
        if name and store.is_name(name)
        for scope in store.scopes()
    ]
    if active:
        files += _tuning_files(active)
    if fish:
        return f"set -g _rocmenv_watched {' '.join(map(quote_fish, files))}\n"
    return f"_rocmenv_watched=({' '.join(map(quote_sh, files))})\n"


def own_command() -> list[str]:
    """The command that starts this very rocmenv, whatever PATH becomes.

    -I keeps a cloned repository's modules off the import path.
    """
    program = "import sys; sys.path.append(sys.argv.pop(1)); from rocmenv.__main__ import main; main()"
    return [sys.executable, "-I", "-c", program, os.path.normpath(f"{SHELL_FILES}/../../..")]


def _tuning_files(name: str) -> list[str]:
    """The environment's tuned choices and the rocBLAS that they hold for, whose first bytes differ in every build."""
    path = store.tuning_file(name)
    if not os.path.exists(path):
        return [path]
    from rocmenv.environments.tuning import libraries

    return [path, *libraries(name)]
