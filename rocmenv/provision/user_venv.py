"""Reads and fills a virtual environment that is the user's own, wholly or not at all."""

import contextlib
import fcntl
import fnmatch
import io
import json
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgspec
import uv

from rocmenv.catalog.recipes import Recipe, WheelSet
from rocmenv.environments import store
from rocmenv.environments.activate import deactivated
from rocmenv.environments.user_venv import CONSTRAINTS, VARIABLES_FILE, python_series, venv_settings
from rocmenv.errors import InputError, RefusedError, RocmenvError
from rocmenv.installer.converge import restored_on_failure
from rocmenv.installer.running import InstallError, attempt, delete, run
from rocmenv.installer.wheels import Venv, project_of, trust_system
from rocmenv.planning.commands.add_into import Filling, UserVenv, has_build, pins_of
from rocmenv.planning.workloads.project_files import PYPROJECT, REQUIREMENTS, ROCM_REQUIREMENTS
from rocmenv.textfile import decode

_OTHER_MANAGERS = (REQUIREMENTS, "poetry.lock", "pdm.lock")


def read_user_venv(label: str, python: str | None) -> UserVenv:
    """Looks at the virtual environment that --into names. One that is missing gets `python`, or the project's."""
    if not label:
        raise InputError("bad-venv", "--into names no directory", "rocmenv add pytorch --into .venv")
    given = Path(os.path.abspath(os.path.expanduser(label)))
    path = Path(os.path.realpath(given))
    if any(path.is_relative_to(os.path.realpath(store.store_directory(scope))) for scope in ("user", "machine")):
        raise InputError("bad-venv", f"{label} belongs to one of rocmenv's own environments", "leave out --into")
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
    if nearest != path and not nearest.is_dir():
        raise InputError("bad-venv", f"{nearest} is no directory", "rocmenv add pytorch --into .venv")
    # Its Python would run as the caller, and leave files that its owner cannot change.
    is_anothers = nearest.stat().st_uid not in (os.geteuid(), *(() if nearest == path else (0,)))
    if is_anothers or not os.access(nearest, os.W_OK):
        raise RefusedError("not-your-venv", f"{nearest} is not yours to change", "run this as its owner, without sudo")
    names = (PYPROJECT, ROCM_REQUIREMENTS, REQUIREMENTS)
    project = given.parent if any(os.path.isfile(given.parent / name) for name in names) else Path.cwd()
    files = {name: decode((project / name).read_bytes(), name) for name in names if (project / name).is_file()}
    has_other = any((project / name).exists() for name in _OTHER_MANAGERS)
    uses_uv = PYPROJECT in files and ((project / "uv.lock").exists() or not has_other)
    found = UserVenv(path=str(path), label=label, python="", project_files=files, uses_uv=uses_uv)
    if nearest != path or (path.is_dir() and not any(path.iterdir())):
        interpreter, series = _find_python(python, project, label)
        return msgspec.structs.replace(found, python=series, make_with=interpreter)
    venv = Venv(path, CONSTRAINTS, (), path)
    settings = venv_settings(str(path))
    series = python_series(settings)
    if not series:
        message = f"{label} is not a virtual environment, since it has no pyvenv.cfg"
        raise InputError("bad-venv", message, "name one, or a directory that does not exist yet")
    anew = f"make it anew: uv venv --clear --python {python or series} {shlex.quote(label)}"
    if not (path / "bin/python").exists() or venv.site is None:
        raise RefusedError("bad-venv", f"the Python {series} of {label} is gone", anew)
    if python not in (None, series):
        raise InputError("usage", f"{label} has Python {series}, and --python asks for {python}", anew)
    return msgspec.structs.replace(
        found,
        python=series,
        installed=venv.versions(),
        guarded=tuple(_lines(venv.constraints)),
        variables=_read_variables(venv.site / VARIABLES_FILE),
    )


def fill(found: UserVenv, filling: Filling, tell: Callable[[str], None]) -> list[str]:
    """Carries the plan out, and returns warnings. `tell` gets uv's lines as they come, since a download is long."""
    path = Path(found.path)
    trust_system(os.environ)
    try:
        with contextlib.redirect_stdout(_Lines(tell)), _alone(path), restored_on_failure(path):
            if found.make_with:
                run([uv.find_uv_bin(), "venv", "--quiet", "--no-project", f"--python={found.make_with}", path])
            # On the same file system, so that the gigabytes are linked into place and not copied.
            with tempfile.TemporaryDirectory(prefix=".rocmenv-", dir=path) as scratch:
                venv = Venv(path, CONSTRAINTS, [uv.find_uv_bin()], Path(scratch))
                warnings = _add_pip(venv) if found.make_with and not found.uses_uv else []
                _install(venv, list(filling.recipes.values()))
                _write_variables(venv, filling.variables)
    except InstallError as error:
        raise RocmenvError(f"workload-{error.code}", f"{error}; {found.label} is as it was", error.hint) from None
    except OSError as error:
        raise RocmenvError("workload-failed", f"{found.label} could not be changed: {error}") from None
    return warnings + _clashes(path, filling.recipes.values())


def installed_pins(path: str, recipes: Iterable[Recipe]) -> list[str]:
    """name==version for each of the recipes' guarded builds in a virtual environment."""
    venv = Venv(Path(path), CONSTRAINTS, (), Path(path))
    versions = venv.versions()
    return [f"{name}=={versions[name]}" for name in sorted(_builds(venv, recipes))]


@contextlib.contextmanager
def _alone(venv: Path) -> Iterator[None]:
    """Waits for another rocmenv that fills the same virtual environment, and clears away what a killed one left."""
    venv.parent.mkdir(parents=True, exist_ok=True)
    directory = os.open(venv.parent, os.O_RDONLY)
    try:
        # NFS locks no directory.
        with contextlib.suppress(OSError):
            fcntl.flock(directory, fcntl.LOCK_EX)
        # The user may have worked in it since, so that run's backup must not come back.
        for path in (venv.with_name(f".{venv.name}.before"), *venv.glob(".rocmenv-*")):
            delete(path)
        yield
    finally:
        os.close(directory)


def _install(venv: Venv, recipes: list[Recipe]) -> None:
    staying = [recipe for recipe in recipes if has_build(recipe, venv.versions())]
    # CUDA's triton and ROCm's have different names and own the same files, so one must go before the other comes.
    venv.uninstall(_builds(venv, recipes) - _builds(venv, staying))
    for recipe in recipes:
        if recipe not in staying or not set(recipe.expects) <= venv.versions().keys():
            for wheels in recipe.wheels:
                venv.install(msgspec.to_builtins(wheels), venv.path, ())
    venv.require(name for recipe in recipes for name in recipe.expects)
    venv.guard(installed_pins(str(venv.path), recipes))


def _builds(venv: Venv, recipes: Iterable[Recipe]) -> set[str]:
    """The installed distributions that the recipes need, and that are guarded or named for ROCm.

    The patterns alone would take in the user's tritonclient.
    """
    return {
        name
        for recipe in recipes
        for name in venv.needed_by([*pins_of(recipe), *recipe.expects])
        if "rocm" in name or any(fnmatch.fnmatch(name, pattern) for pattern in recipe.guard)
    }


def _add_pip(venv: Venv) -> list[str]:
    """Without its own, `pip install` would reach another Python."""
    try:
        venv.install(msgspec.to_builtins(WheelSet(requirements=("pip",))), venv.path, ())
    except InstallError:
        return [f"pip could not be fetched, so {venv.path.name} has none of its own"]
    return []


def _clashes(path: Path, recipes: Iterable[Recipe]) -> list[str]:
    """What uv says of the user's packages that want another version of these."""
    with contextlib.redirect_stdout(io.StringIO()):
        said = attempt([uv.find_uv_bin(), "pip", "check", "--no-config", "--color=never", f"--python={path}"]).stdout
    ours = {name for recipe in recipes for name in pins_of(recipe)}
    lines = ((line, re.search(r"requires `([^`]+)`", line)) for line in said.splitlines())
    return [line for line, found in lines if found and project_of(found[1]) in ours]


def _find_python(series: str | None, project: Path, label: str) -> tuple[str, str]:
    """The path and series of the Python that `uv venv` would take in the project, which .python-version may name."""
    wanted = series or os.environ.get("UV_PYTHON")
    find = [uv.find_uv_bin(), "python", "find", "--system", "--no-python-downloads", *([wanted] if wanted else [])]
    answers = [
        subprocess.run([*find, *more], cwd=project, env=deactivated(os.environ), capture_output=True, text=True)
        for more in ([], ["--show-version"])
    ]
    if any(answer.returncode for answer in answers):
        message = f"{label} is not there, and uv finds no Python to make it with: {' '.join(answers[0].stderr.split())}"
        hint = f"make it first: uv venv {f'--python {series} ' if series else ''}{shlex.quote(label)}"
        raise RefusedError("no-python", message, hint)
    return answers[0].stdout.strip(), ".".join(answers[1].stdout.strip().split(".")[:2])


def _write_variables(venv: Venv, variables: dict[str, str]) -> None:
    assert venv.site
    path = venv.site / VARIABLES_FILE
    # The backup holds the old file by a hard link.
    path.unlink(missing_ok=True)
    if variables:
        lines = (f"import os; os.environ.setdefault(*{json.dumps(pair)})\n" for pair in variables.items())
        path.write_text("".join(lines))


def _read_variables(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(line.partition("*")[2].removesuffix(")")) for line in _lines(path))
    except (ValueError, TypeError):
        return {"": ""}


def _lines(path: Path) -> list[str]:
    text = path.read_text(errors="replace") if path.is_file() else ""
    return [line for line in text.splitlines() if line and not line.startswith("#")]


class _Lines(io.StringIO):
    """Passes on what the installer's programs print, without their command lines."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        super().__init__()
        self._tell = tell

    def write(self, text: str) -> int:
        if text.strip() and not text.startswith(("$ ", "Using Python")):
            self._tell(text.rstrip())
        return len(text)
