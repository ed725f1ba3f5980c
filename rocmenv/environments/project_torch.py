"""Notices that a project's own torch cannot use the card, or that the command is about to install such a one.

`rocmenv run` asks on every call, so this imports no torch and parses no TOML: it looks for words in a few files.
"""

from __future__ import annotations

import os

from rocmenv.environments.quoting import quote_sh
from rocmenv.environments.user_venv import CONSTRAINTS, VARIABLES_FILE, activated_venv, python_series, venv_settings
from rocmenv.textfile import printable, read_regular

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from rocmenv.environments.store import Record

# A build starts these many times over, and they import no torch.
_WITHOUT_PYTHON = ("hipcc", "hipconfig", "cmake", "clangd", "rocminfo", "rocm_agent_enumerator", "rocm-smi", "amd-smi")
_UV_SYNCS = ("sync", "run", "add", "lock")
_TORCH = ("torch", "torchvision", "torchaudio")
_NAME = frozenset("abcdefghijklmnopqrstuvwxyz0123456789-_.")
_MOST_BYTES = 8 << 20


def torch_notice(record: Record, argv: Sequence[str], environ: Mapping[str, str]) -> str | None:
    """The warning for running `argv` in the working directory with these variables, if one is due."""
    program = os.path.basename(argv[0])
    if program in _WITHOUT_PYTHON:
        return None
    active, project = activated_venv(environ), _nearest_project()
    own = project and os.path.join(project, environ.get("UV_PROJECT_ENVIRONMENT") or ".venv")
    syncs = program == "uv" and "pip" not in argv and "tool" not in argv and any(word in argv for word in _UV_SYNCS)
    syncs = syncs and "--no-sync" not in argv and not environ.get("UV_NO_SYNC")
    venv = own if syncs else active or own
    if not venv:
        return None
    site = _site(venv)
    if syncs and project and (fault := _uv_project_fault(project, argv)) is not None:
        # Whatever is installed now is about to be replaced.
        fault = fault or _card_fault(record, venv, site)
    else:
        fault = _installed_fault(venv, site) or _card_fault(record, venv, site) or (active and _pip_fault(active, argv))
    if not fault:
        return None
    text = f"{fault}; for the right one: rocmenv add pytorch --into {quote_sh(_short(venv))}"
    # A cloned repository names these paths and versions.
    return printable(text)


def _nearest_project() -> str | None:
    """The nearest directory, from the working one up, that holds a .venv or a pyproject.toml."""
    try:
        directory = os.getcwd()
    except OSError:
        return None
    while directory:
        if os.path.exists(f"{directory}/.venv") or os.path.exists(f"{directory}/pyproject.toml"):
            return directory
        directory = directory.rpartition("/")[0]
    return None


def _uv_project_fault(project: str, argv: Sequence[str]) -> str | None:
    """Why the project's torch is not for ROCm. Empty if it is, and None if the project has no torch."""
    lines = (line.partition("#")[0] for line in _read(f"{project}/pyproject.toml").lower().splitlines())
    settings = "\n".join(lines)
    locked = [part.partition('"')[0] for part in _read(f"{project}/uv.lock").split('\nname = "torch"\nversion = "')[1:]]
    named = (*settings.replace("'", '"').split('"')[1::2], *(argv if "add" in argv else ()))
    if not locked and not any(map(_is_torch, named)):
        return None
    addresses = (line for line in (*settings.splitlines(), *argv) if "://" in line or "+rocm" in line)
    if any("rocm" in each for each in (*locked, *addresses)):
        return ""
    return f"uv takes a torch for {_short(project + '/pyproject.toml')} that is not a ROCm build"


def _pip_fault(venv: str, argv: Sequence[str]) -> str | None:
    """Why `pip install` would bring the general index's torch."""
    if "install" not in argv or not any(os.path.basename(word).startswith("pip") for word in argv[:3]):
        return None
    files = (argv[index + 1] for index, word in enumerate(argv[:-1]) if word in ("-r", "--requirement"))
    words = [*argv[1:], *(line for name in files for line in _read(name).splitlines())]
    if not any(map(_is_torch, words)) or any("rocm" in word for word in words):
        return None
    if _read(f"{_site(venv)}/torch/version.py") or "\ntorch==" in _read(f"{venv}/{CONSTRAINTS}"):
        return None
    return f"this puts a torch into {_short(venv)} that is not a ROCm build"


def _installed_fault(venv: str, site: str) -> str | None:
    fields = _version_fields(site)
    if not fields or fields.get("hip", "None") != "None":
        return None
    return f"torch {fields.get('__version__', '')[:40]} in {_short(venv)} is not a ROCm build"


def _card_fault(record: Record, venv: str, site: str) -> str | None:
    """Why a ROCm build cannot run on the environment's cards. A colleague may have chosen it for another."""
    # A wheel holds rocBLAS's kernels itself, or has a package for each card.
    kernels = f"{site}/torch/lib/rocblas/library"
    holds_kernels = os.path.isdir(kernels)
    if not holds_kernels and not os.path.isdir(f"{site}/torch"):
        return None
    version = _version_fields(site).get("__version__", "")
    # The usual name spares reading a directory of thousands.
    start = f"{kernels}/TensileLibrary_lazy_" if holds_kernels else f"{site}/amd_torch_device_"
    end = ".dat" if holds_kernels else f"-{version}.dist-info"
    lacking = [target for target in record["build_targets"] if not os.path.exists(start + target + end)]
    if not lacking or "HSA_OVERRIDE" in _read(f"{site}/{VARIABLES_FILE}"):
        return None
    try:
        names = os.listdir(kernels if holds_kernels else site)
    except OSError:
        return None
    if not holds_kernels:
        if not any(name.startswith("rocm_sdk_core-") for name in names):
            return None
        names = [name for name in names if name.startswith("amd_torch_device_")]
    lacking = [target for target in lacking if not any(target in name for name in names)]
    return f"torch {version[:40]} in {_short(venv)} has no code for {', '.join(lacking)}" if lacking else None


def _version_fields(site: str) -> dict[str, str]:
    """The assignments in torch/version.py, such as `hip: Optional[str] = None`."""
    lines = (line.partition("=") for line in _read(f"{site}/torch/version.py").splitlines())
    return {name.partition(":")[0].strip(): value.strip(" '\"") for name, _, value in lines if value}


def _is_torch(requirement: str) -> bool:
    text = requirement.strip().lower()
    return any(text.startswith(name) and text[len(name) : len(name) + 1] not in _NAME for name in _TORCH)


def _site(venv: str) -> str:
    return f"{venv}/lib/python{python_series(venv_settings(venv))}/site-packages"


def _read(path: str) -> str:
    return read_regular(path, _MOST_BYTES).decode(errors="replace").replace("\r", "")


def _short(path: str) -> str:
    try:
        return min(path, os.path.relpath(path), key=len)
    except OSError:
        return path
