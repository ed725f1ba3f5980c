"""Each ROCm and each PyTorch on the machine, with the targets that its kernel files are named for."""

import re
from collections.abc import Iterable

from rocmenv.environments.external import LIBRARY_DIRECTORIES, PLACES, PLAIN_PREFIX, PROGRAMS
from rocmenv.machine.inspection.model import Torch, Tree
from rocmenv.machine.model import Machine
from rocmenv.machine.root import Root

SYSTEM_PREFIX = "/usr"
MAX_PROJECTS = 500
DEFAULT_PATH = "/usr/local/bin:/usr/bin"
DEFAULT_CUDA = "/usr/local/cuda"
_TARGET = re.compile(r"gfx\d+(?:-\d+)?-generic|gfx[0-9a-f]{3,4}(?![0-9a-zX])")
_RUNTIME = re.compile(r"lib(?:hsa-runtime64|amdhip64)\.so(?:\.\d+)?")
_VERSION = re.compile(r"\d{1,3}(?:\.\d{1,5}){1,2}")


def read_trees(root: Root, machine: Machine) -> tuple[Tree, ...]:
    """The ROCm trees on the host.

    They are those of the environments, and libraries that came without the programs by which an environment is known.
    """
    listed = {each.prefix: each.rocm for each in machine.environments if each.kind != "container" and each.prefix}
    versioned = [f"{parent}/{name}" for parent, stem in PLACES for name in root.names(parent) if name.startswith(stem)]
    trees: dict[str, Tree] = {}
    for prefix in (*listed, *versioned, PLAIN_PREFIX, SYSTEM_PREFIX):
        stated = listed.get(prefix) or root.text(f"{prefix}/.info/version") or prefix
        version = _VERSION.search(stated)
        tree = _describe(root, prefix, version and version.group(), LIBRARY_DIRECTORIES)
        # /opt/rocm may only hold links into a tree.
        is_own = (root.resolve(f"{prefix}/lib") or "") not in {root.resolve(f"{each}/lib") for each in trees}
        counts = prefix in listed or (is_own and (tree.kernels or tree.runtimes))
        if counts and (real := root.resolve(prefix)):
            trees.setdefault(real, tree)
    return tuple(trees.values())


def has_programs(root: Root, prefix: str) -> bool:
    return any(root.exists(f"{prefix}/{program}") for program in PROGRAMS)


def drawn_to_nvcc(root: Root, trees: Iterable[Tree], variables: dict[str, str]) -> tuple[str, ...]:
    """The prefixes whose hipcc would build for NVIDIA unless it is told otherwise.

    Follows hipvars.pm: a plain clang++ means AMD, and failing that any nvcc means NVIDIA. Debian's packages name their
    compiler clang++-17 or the like.
    """
    searched = [entry for entry in variables.get("PATH", DEFAULT_PATH).split(":") if entry.startswith("/")]

    def is_in(program: str, *directories: str) -> bool:
        return any(root.exists(f"{directory}/{program}") for directory in (*directories, *searched))

    scripted = [tree.prefix for tree in trees if root.exists(f"{tree.prefix}/bin/hipvars.pm")]
    if not scripted or not is_in("nvcc", f"{variables.get('CUDA_PATH') or DEFAULT_CUDA}/bin"):
        return ()
    return tuple(prefix for prefix in scripted if not is_in("clang++", f"{prefix}/llvm/bin", f"{prefix}/bin"))


def read_torches(root: Root, machine: Machine, variables: dict[str, str], homes: list[str]) -> tuple[Torch, ...]:
    active = [variables[name] for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if variables.get(name, "").startswith("/")]
    own = [path for each in machine.environments if (path := each.variables.get("VIRTUAL_ENV"))]
    projects = [f"{home}/{name}" for home in homes for name in root.names(home)[:MAX_PROJECTS]]
    nested = [f"{project}/{name}" for project in projects for name in ("venv", ".venv")]
    torches: dict[str | None, Torch] = {}
    for prefix in (*active, *own, *projects, *nested, "/usr/local", SYSTEM_PREFIX):
        for python in (name for name in root.names(f"{prefix}/lib") if name.startswith("python3")):
            for directory in (f"{prefix}/lib/{python}/{kind}-packages/torch" for kind in ("site", "dist")):
                if torch := _torch(root, directory, active=prefix in active):
                    torches.setdefault(root.resolve(directory), torch)
    return tuple(torches.values())


def _torch(root: Root, directory: str, *, active: bool) -> Torch | None:
    text = root.text(f"{directory}/version.py")
    fields = {match[1]: match for match in re.finditer(r"""(?m)^(\w+)[^=\n]*= *(?:['"]([\w.+-]{1,80})|None)""", text)}
    version, hip, cuda = (fields[name][2] if name in fields else None for name in ("__version__", "hip", "cuda"))
    if not version:
        return None
    # HIP's third number is a build's, and the wheel's own name has the release.
    rocm = re.search(rf"(?<=rocm){_VERSION.pattern}", version) or re.match(r"\d+\.\d+", hip or "")
    return Torch(
        tree=_describe(root, directory, rocm and rocm.group(), ("lib",)),
        version=version,
        line=text.count("\n", 0, fields.get("hip", fields["__version__"]).start()) + 1,
        build="rocm" if rocm else "cuda" if cuda else "cpu",
        active=active,
    )


def _describe(root: Root, prefix: str, version: str | None, subdirectories: Iterable[str]) -> Tree:
    directories = [f"{prefix}/{each}" for each in subdirectories]
    # Debian puts rocBLAS's version in the path.
    tops = [f"{directory}/rocblas" for directory in directories]
    tops += [f"{top}/{name}" for top in tops for name in root.names(top) if name[0].isdigit()]
    places = [*(f"{top}/library" for top in tops), f"{prefix}/rocblas/lib/library", f"{prefix}/.kpack"]
    targets = {place: _TARGET.findall(" ".join(root.names(place))) for place in places}
    # The system's own directory is large, and what it holds is known from the packages.
    libraries = {name for each in directories if prefix != SYSTEM_PREFIX for name in root.names(each)}
    return Tree(
        prefix=prefix,
        version=version,
        kernels=next((place for place in places if targets[place]), None),
        targets=tuple(sorted({target for found in targets.values() for target in found})),
        runtimes=tuple(sorted(name for name in libraries if _RUNTIME.fullmatch(name))),
    )
