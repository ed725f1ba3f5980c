"""The types behind profiles/verify: the libraries to look at, and the programs to build and run."""

import re
from functools import cache
from typing import Literal

from rocmenv.catalog.base import Data, Usecase, VariableName, VersionText
from rocmenv.catalog.convert import convert
from rocmenv.catalog.document import read_document
from rocmenv.resources import shipped_directory

DIRECTORY = shipped_directory("profiles") / "verify"


class KernelFiles(Data, frozen=True, kw_only=True):
    folder: str
    variable: VariableName
    groups: dict[str, tuple[str, ...]]


class Library(Data, frozen=True, kw_only=True):
    needed_from: Usecase | None = None
    code: Literal["needed", "optional"] | None = None
    kernels: KernelFiles | None = None


class Probe(Data, frozen=True, kw_only=True):
    title: str
    source: str
    library: str | None = None
    flags: tuple[str, ...] = ()
    sizes: tuple[int, ...]
    parts: tuple[str, ...] = ()


class Profile(Data, frozen=True, kw_only=True):
    library_directories: tuple[str, ...]
    compiler: str
    lister: str
    generic_since: VersionText
    libraries: dict[str, Library]
    probes: dict[str, Probe]


@cache
def load_profile() -> Profile:
    return convert(read_document(DIRECTORY / "ladder.yaml"), Profile)


def library_name(path: str) -> str:
    """A library's name without its directory and ending: librocblas for /usr/lib/librocblas.so.4.4."""
    return re.sub(r"\.so(\.[\w.+-]*)?\Z", "", path.rpartition("/")[2])
