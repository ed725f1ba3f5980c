"""Keeps the machine's other compilers and headers out of an environment's builds: CUDA's, Conda's and another ROCm's.

What a start-up file or an activation script set gives way. What the user chose is kept, with a warning if it cannot
work. Modulefiles follow the same rules, in sitewide.py.
"""

from __future__ import annotations

import os

from rocmenv.environments.store import is_within
from rocmenv.environments.undo import AFTER, BEFORE, Changes
from rocmenv.environments.variables import ACTIVE, PLATFORM, SYSTEM_PREFIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# hipcc's choice of back end, with the value that builds for AMD. Unless told, it may take any nvcc that it finds.
BACK_END = {PLATFORM: "amd", "HIP_COMPILER": "clang", "HIP_RUNTIME": "rocclr"}
# Each would send the environment's compiler to the files of another ROCm.
POINTERS = (
    *("HIPCXX", "HIP_CLANG_PATH", "HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH"),
    *("HSA_PATH", "HIP_LIB_PATH", "HIP_ROCCLR_HOME"),
)
# Lists that are searched before the system's directories, and the files by which an entry would hide ROCm's own.
# CUDA has a Thrust too.
_HEADERS = ("hip/hip_runtime.h", "thrust/version.h")
SHADOWING = {
    "CPATH": _HEADERS,
    "C_INCLUDE_PATH": _HEADERS,
    "CPLUS_INCLUDE_PATH": _HEADERS,
    "LIBRARY_PATH": ("libamdhip64.so",),
}
# The same for lists that any ROCm but the distribution's heads anyway.
SHADOWING_SYSTEM = {"LD_LIBRARY_PATH": ("libamdhip64.so",), "CMAKE_PREFIX_PATH": ("lib/cmake/hip",)}

CONDA = "CONDA_PREFIX"
# Conda's compilers see only their own sysroot, and so no header or library of the system's.
CONDA_TRIPLET = "-conda-linux-"
CONDA_BACKUP = "CONDA_BACKUP_"
CONDA_VARIABLES = (
    *("CC", "CXX", "CPP", "FC", "GCC", "GXX", "AR", "AS", "LD", "NM", "RANLIB", "STRIP", "OBJCOPY", "OBJDUMP"),
    *("CFLAGS", "CXXFLAGS", "CPPFLAGS", "FFLAGS", "LDFLAGS", "CMAKE_ARGS", "build_alias", "host_alias"),
)
COMPILERS = {"CC": "cc", "CXX": "c++"}


def conda_changes(environ: Mapping[str, str]) -> Changes:
    """The changes that take back the activation of Conda's compilers. Its Python and its other programs stay."""
    conda = environ.get(CONDA, "")
    if not conda or any(
        is_within(environ.get(name, ""), conda) and not _is_condas(name, environ) for name in COMPILERS
    ):
        return {}
    changes: Changes = {name: _before_conda(name, environ) for name in CONDA_VARIABLES if _is_condas(name, environ)}
    for name, program in COMPILERS.items():
        # Conda also puts a plain cc and c++ first on PATH.
        if not changes.get(name, environ.get(name)) and os.path.exists(f"{conda}/bin/{program}"):
            changes[name] = f"{SYSTEM_PREFIX}/bin/{program}"
    prefixes = environ.get("CMAKE_PREFIX_PATH", "")
    if CONDA_TRIPLET in prefixes:
        changes["CMAKE_PREFIX_PATH"] = (
            ":".join(each for each in prefixes.split(":") if CONDA_TRIPLET not in each) or None
        )
    # Noted, so that leaving can tell whether these are still the active Conda's values to give back.
    return changes | {CONDA: conda} if changes else {}


def without_condas_compilers(environ: Mapping[str, str]) -> dict[str, str]:
    """The variables with `conda_changes` applied for good, as for a container or a build."""
    return {name: value for name, value in {**environ, **conda_changes(environ)}.items() if value is not None}


def without_stale_conda(restored: dict[str, str], environ: Mapping[str, str]) -> dict[str, str]:
    """Drops restored values that belong to a Conda environment which the user has left since."""
    earlier = environ.get(AFTER + CONDA)
    if earlier is None or earlier == environ.get(CONDA):
        return restored
    stale = {name for name in (*CONDA_VARIABLES, "CMAKE_PREFIX_PATH") if restored.get(name) != environ.get(name)}
    stale = {name for name in stale if restored.get(name) == environ.get(BEFORE + name)}
    return {name: value for name, value in restored.items() if name not in stale}


def chosen_inside(environ: Mapping[str, str]) -> dict[str, str]:
    """The back end and HIP compiler that the user set while an environment was active, and so on purpose."""
    if ACTIVE not in environ:
        return {}
    chosen = {
        name: environ[name]
        for name in (*BACK_END, "HIPCXX")
        if environ.get(name) and environ[name] not in (BACK_END.get(name), environ.get(AFTER + name))
    }
    # A modulefile leaves no note of what it set.
    compiler = chosen.get("HIPCXX", "")
    if compiler.startswith(f"{SYSTEM_PREFIX}/bin/") or is_in_another_rocm(compiler, SYSTEM_PREFIX):
        chosen = {name: value for name, value in chosen.items() if name != "HIPCXX" or AFTER + name in environ}
    return chosen


def shadowing_lists(prefix: str) -> Mapping[str, tuple[str, ...]]:
    """The search paths that could hide the ROCm under `prefix`, each with the files by which an entry would."""
    return {**SHADOWING, **SHADOWING_SYSTEM} if prefix == SYSTEM_PREFIX else SHADOWING


def shadowing_changes(environ: Mapping[str, str], prefix: str) -> Changes:
    """The changes that keep another ROCm from hiding this one's files.

    They unset the variables that point into it, and take its directories off the search paths.
    """
    conda = environ.get(CONDA, "")
    changes: Changes = {
        name: None
        for name in POINTERS
        if name in environ and (is_in_another_rocm(environ[name], prefix) or is_within(environ[name], conda))
        if not is_within(environ[name], prefix) or prefix == SYSTEM_PREFIX
    }
    for name, marker_files in shadowing_lists(prefix).items():
        entries = environ[name].split(":") if environ.get(name) else []
        kept = [entry for entry in entries if not _shadows(entry, marker_files, prefix)]
        if kept != entries:
            changes[name] = ":".join(kept) or None
    return changes


def why_unusable(name: str, environ: Mapping[str, str], own_clang: str) -> str | None:
    """Why the user's value of a variable cannot build for AMD. `own_clang` is the environment's, if it has one."""
    value = environ.get(name, "")
    if not value or value in (BACK_END.get(name), own_clang):
        return None
    if name in BACK_END:
        return "it does not build for AMD cards"
    if name == "HIP_CLANG_PATH":
        program = os.path.basename(own_clang)
        return f"hipcc finds no {program} there" if program and not os.path.exists(f"{value}/{program}") else None
    # It may hold a launcher before the compiler, and options after it.
    words = value.split() or [value]
    found = _located(value, environ) or _located(words[0], environ)
    if found is None:
        return "there is no such program"
    if any(os.path.basename(word) == "nvcc" for word in words):
        return "it builds for NVIDIA cards only"
    if CONDA_TRIPLET in os.path.realpath(found):
        return "Conda's compilers do not see the system's headers and libraries"
    return None


def is_in_another_rocm(path: str, prefix: str) -> bool:
    """Whether the path lies in a ROCm tree other than `prefix`.

    Every tree of AMD's has a file .info/version at its top.
    """
    while os.path.isabs(path) and path.strip("/"):
        if os.path.isfile(f"{path}/.info/version"):
            return os.path.realpath(path) not in (os.path.realpath(prefix), SYSTEM_PREFIX)
        path = os.path.dirname(path)
    return False


def _is_condas(name: str, environ: Mapping[str, str]) -> bool:
    value = environ.get(name, "")
    return CONDA_TRIPLET in value or (name.endswith("FLAGS") and f"{environ[CONDA]}/" in value)


def _before_conda(name: str, environ: Mapping[str, str]) -> str | None:
    earlier = environ.get(CONDA_BACKUP + name)
    return earlier if earlier and CONDA_TRIPLET not in earlier and f"{environ[CONDA]}/" not in earlier else None


def _shadows(entry: str, marker_files: tuple[str, ...], prefix: str) -> bool:
    """Whether an entry of a search path holds one of the files in `marker_files`, and is not the prefix's own."""
    if not os.path.isabs(entry) or not any(os.path.exists(f"{entry}/{each}") for each in marker_files):
        return False
    real, top = os.path.realpath(entry), os.path.realpath(prefix)
    if prefix == SYSTEM_PREFIX:
        return real not in (top, f"{top}/include", f"{top}/lib", f"{top}/lib/x86_64-linux-gnu")
    return not is_within(real, top)


def _located(program: str, environ: Mapping[str, str]) -> str | None:
    """The path of a program, as shutil.which finds it. Importing shutil would slow every `run`."""
    directories = [""] if "/" in program else environ.get("PATH", os.defpath).split(":")
    paths = (os.path.join(directory, program) for directory in directories)
    return next((path for path in paths if os.path.isfile(path)), None)
