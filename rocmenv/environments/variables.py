"""The variables that an environment stands for, whatever was set before."""

from __future__ import annotations

import os

from rocmenv.environments import store
from rocmenv.environments.store import Record
from rocmenv.errors import RocmenvError

# These are lists that an environment puts its own directories in front of. Any other variable it replaces.
SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH", "CMAKE_PREFIX_PATH", "PKG_CONFIG_PATH", "PYTHONPATH")
ACTIVE = "ROCMENV_ACTIVE"
TARGET_LIST = "ROCM_TARGET_LST"
PLATFORM = "HIP_PLATFORM"
SYSTEM_PREFIX = "/usr"


def variables_of(record: Record) -> dict[str, str]:
    """The variables to set where the environment's files are: on the host, or inside its container."""
    prefix = record["prefix"]
    variables = portable_variables(record)
    if prefix:
        variables |= {"HIP_PATH": prefix, PLATFORM: "amd"}
    # The distribution's directories are searched anyway, and moving them forward would affect every other program.
    # ROCM_PATH makes its clang miss the device libraries, so a release sets that only along with their place.
    if prefix and prefix != SYSTEM_PREFIX:
        variables |= {
            "ROCM_PATH": prefix,
            "PATH": path_entry(f"{prefix}/bin"),
            "LD_LIBRARY_PATH": f"{prefix}/lib",
            "CMAKE_PREFIX_PATH": prefix,
            "HIPCXX": f"{prefix}/llvm/bin/clang++",
        }
    for name, value in record["variables"].items():
        if name in SEARCH_PATHS and name in variables:
            variables[name] = os.pathsep.join(dict.fromkeys(filter(None, f"{value}:{variables[name]}".split(":"))))
        elif value:
            variables[name] = value
    return variables


def portable_variables(record: Record) -> dict[str, str]:
    """The environment's variables that name no file, and so hold both inside and outside a container."""
    variables = {ACTIVE: record["name"]}
    if targets := record["build_targets"]:
        # CMake's lists are joined by semicolons. The last is what hipcc builds for when it is not told.
        variables |= {"GPU_TARGETS": ";".join(targets), "AMDGPU_TARGETS": ";".join(targets)}
        variables["HCC_AMDGPU_TARGET"] = ",".join(targets)
    return variables


def target_list(record: Record) -> str | None:
    """Writes the file of targets that rocm_agent_enumerator answers from, and returns its path if it can.

    CMake asks that program, which would otherwise name hidden cards, or none.
    """
    targets = record["build_targets"]
    if not targets or not all(map(store.is_name, targets)):
        return None
    path = os.path.join(store.cache_directory(), "targets", "+".join(targets))
    try:
        if not os.path.exists(path):
            store.replace_file(path, "".join(f"{target}\n" for target in targets).encode())
            # The variables may be handed to a service that runs as somebody else.
            os.chmod(path, 0o644)
    except OSError:
        return None
    return path


def path_entry(directory: str) -> str:
    """Returns `directory`, or raises if it cannot stand on PATH."""
    if os.pathsep in directory:
        message = f"{directory} cannot go on PATH, which has no way to quote a colon"
        raise RocmenvError("bad-path", message, "set ROCMENV_HOME to a directory without a colon in its path")
    return directory
