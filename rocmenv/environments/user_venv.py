"""Keeps a virtual environment that the user activated in front, and each guard on torch to its own.

`run` and the hook import this on every call, so it starts no program and reads a few small files.
"""

from __future__ import annotations

import os

from rocmenv.environments import store
from rocmenv.environments.quoting import quote_fish, quote_sh
from rocmenv.textfile import read_regular

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from rocmenv.environments.activate import Activation

VENV, PIP_GUARD, UV_GUARD = "VIRTUAL_ENV", "PIP_CONSTRAINT", "UV_CONSTRAINT"
# In a guarded virtual environment: the versions that pip and uv must keep, a `name==version` a line.
CONSTRAINTS = "rocmenv-constraints.txt"
# In the site-packages of a user's own: sets the variables that its ROCm builds need, whoever starts its Python.
VARIABLES_FILE = "rocmenv-variables.pth"
# In the cache, since a checkout may have lost its files' modes. It is renamed whenever shells/uv.sh changes.
_WRAPPER_DIRECTORY = "uv-1"


def activated_venv(environ: Mapping[str, str]) -> str | None:
    """The virtual environment that the user activated, given the variables without rocmenv's own activation."""
    venv = environ.get(VENV, "").rstrip("/")
    if not venv.startswith("/") or f"{venv}/bin" not in environ.get("PATH", "").split(":"):
        return None
    # A modulefile activates rocmenv's own, and leaves no note to take that back by.
    stores = tuple(f"{store.store_directory(scope)}/" for scope in ("user", "machine"))
    return venv if not venv.startswith(stores) and os.path.isfile(f"{venv}/pyvenv.cfg") else None


def give_way(activation: Activation) -> None:
    """Changes an activation for a user's own commands. rocmenv's checks do without, and so test its own Python."""
    changes, base = activation.changes, activation.base
    if venv := activated_venv(base):
        for name in (VENV, PIP_GUARD, UV_GUARD):
            changes.pop(name, None)
            if base.get(name, "").endswith(CONSTRAINTS):
                changes[name] = None
        if os.path.exists(f"{venv}/{CONSTRAINTS}") and not base.get(UV_GUARD):
            changes[UV_GUARD] = constraints_value(venv)
    elif changes.get(PIP_GUARD) and not base.get(PIP_GUARD) and os.path.exists(f"{changes.get(VENV)}/pip.conf"):
        # That file holds its own pip, and the variable would hold every pip.
        del changes[PIP_GUARD]
    if changes.get(UV_GUARD):
        _wrap_uv(activation)
    if venv and (path := changes.get("PATH")):
        changes["PATH"] = ":".join([f"{venv}/bin", *_without(f"{venv}/bin", path)])


def deactivate_code(environ: Mapping[str, str], *, fish: bool) -> str:
    """Shell code that makes the `deactivate` of the active virtual environment go back to this PATH, less its entry.

    It would otherwise bring back the PATH of the time of `activate`, with an environment that has since been left.
    """
    venv = activated_venv(environ)
    if venv is None:
        return ""
    rest = _without(f"{venv}/bin", environ["PATH"])
    if fish:
        return f"set -q _OLD_VIRTUAL_PATH; and set -g _OLD_VIRTUAL_PATH {' '.join(map(quote_fish, rest))}; or true\n"
    return f'[ -z "${{_OLD_VIRTUAL_PATH+set}}" ] || _OLD_VIRTUAL_PATH={quote_sh(":".join(rest))}\n'


def container_code(argv: Sequence[str], environ: Mapping[str, str]) -> str:
    """Shell code that does the same inside a container, where the user's virtual environment may lack its Python."""
    program = os.path.basename(argv[0]) if argv else ""
    code = f"unset {UV_GUARD}\n" if program == "uvx" or (program == "uv" and "pip" not in argv) else ""
    venv = activated_venv(environ)
    settings = venv_settings(venv) if venv else {}
    if venv is None or "home" not in settings:
        return code
    series = python_series(settings)
    library = f"{os.path.dirname(settings['home'])}/lib/python{series}/os.py"
    guard = f"export {UV_GUARD}={quote_sh(constraints_value(venv))}" if os.path.exists(f"{venv}/{CONSTRAINTS}") else ":"
    warning = f"warning: {venv} is left out, since it or its Python {series} is not in this container"
    return (
        f"if [ -x {quote_sh(venv)}/bin/python ] && [ -e {quote_sh(library)} ]; then\n"
        f'  export {VENV}={quote_sh(venv)} PATH={quote_sh(venv)}/bin:"$PATH"; unset {PIP_GUARD} {UV_GUARD}; {guard}\n'
        + (f"else printf '%s\\n' {quote_sh(warning)} >&2\n" if _has_command(venv, program) else "")
        + f"fi\n{code}"
    )


def venv_settings(venv: str) -> dict[str, str]:
    """What pyvenv.cfg says. Empty if it cannot be read."""
    lines = os.fsdecode(read_regular(f"{venv}/pyvenv.cfg", 8192)).splitlines()
    return {name.strip(): value.strip() for name, _, value in (line.partition("=") for line in lines)}


def python_series(settings: Mapping[str, str]) -> str:
    """The version in pyvenv.cfg, such as 3.11. uv writes `version_info`, and Python's own venv `version`."""
    return ".".join((settings.get("version_info") or settings.get("version", "")).split(".")[:2])


def constraints_value(venv: str) -> str:
    """The constraints' path for a variable. pip and uv split that at spaces, so a path with one becomes a URL."""
    path = f"{venv}/{CONSTRAINTS}"
    if not any(map(str.isspace, path)):
        return path
    from urllib.parse import quote

    return f"file://{quote(os.fsencode(path))}"


def _wrap_uv(activation: Activation) -> None:
    """Puts shells/uv.sh on PATH, if there is a uv for it to run and a cache to keep it in."""
    path = activation.changes.get("PATH") or activation.base.get("PATH", "")
    if not any(os.path.exists(f"{entry}/uv") for entry in path.split(":")):
        return
    directory = os.path.join(store.cache_directory(), _WRAPPER_DIRECTORY)
    if ":" in directory:
        return
    try:
        if not os.path.exists(f"{directory}/uv"):
            with open(os.path.join(os.path.dirname(__file__), "shells", "uv.sh"), "rb") as file:
                script = file.read()
            store.replace_file(f"{directory}/.rocmenv-uv", b"")
            for name in ("uvx", "uv"):
                store.replace_file(f"{directory}/{name}", script, 0o755)
    except OSError:
        return
    activation.put_first("PATH", directory)


def _has_command(venv: str, program: str) -> bool:
    return program == "bash" or (bool(program) and os.path.lexists(f"{venv}/bin/{program}"))


def _without(entry: str, path: str) -> list[str]:
    return [each for each in path.split(":") if each != entry]
