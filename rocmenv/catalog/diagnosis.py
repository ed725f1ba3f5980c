"""The types behind profiles/diagnosis, and their loader: what can be wrong, and which messages tell of it."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from rocmenv.catalog.base import (
    AbsolutePath,
    Data,
    Name,
    PackageName,
    Range,
    VariableName,
    VersionText,
    name_of,
    text_like,
)
from rocmenv.catalog.convert import convert, mapping_of
from rocmenv.catalog.document import YamlNode, overlay, read_document
from rocmenv.catalog.gpus import GfxName
from rocmenv.catalog.layers import DIAGNOSIS, profile_paths
from rocmenv.catalog.load import site_directory
from rocmenv.catalog.releases import PackagePattern
from rocmenv.resources import shipped_directory

Need = Literal["root", "login", "reboot"]
Trait = Literal[
    "wsl",
    "container",
    "virtual-machine",
    "dkms",
    "secure-boot",
    "integrated-beside-discrete",
    "override",
    "no-override",
    "visibility",
    "idle-card",
    "no-card",
    "older-kernel",
    "card-fault",
    "shut-out",
    "no-rocm",
    "no-opencl",
    "dropped-card",
    "no-atomics",
    "no-cxx-headers",
    "noexec-devices",
    "mesa-opencl",
    "borrowing",
    "discrete",
    "foreign-rocm",
    "integrated",
    "several-cards",
    "torch",
    "vendor-tree",
]
CauseName = Annotated[str, name_of("cause")]
MessageName = Annotated[str, name_of("message")]
ProgramName = Annotated[str, name_of("program")]
Value = Annotated[str, text_like(r"[\w./,:+-]{1,200}", "a value of letters, digits and . / , : + -")]
Wording = Annotated[str, text_like(r"(?=.*[A-Za-z]{3}).{4,300}", "a message with some words of its own")]
Pattern = Annotated[str, text_like(r"\S{1,200}", "a regular expression without spaces")]


class Cause(Data, frozen=True, kw_only=True):
    """One thing that can be wrong with a machine.

    `remedy` is a command to paste, used where a check knows no more exact one. `otherwise` takes its place where it
    would change nothing on this machine, or has just been run.
    """

    name: Name
    title: str
    advice: str
    remedy: str
    otherwise: str = "rocmenv report"
    needs: tuple[Need, ...] = ()
    # What the machine's files are searched for, and what `doctor --fix` does about it.
    looks_at: str = ""
    repair: str = ""
    # Only a machine with this trait can have the cause.
    only_with: Trait | None = None
    # Any machine can, and among guesses it leads on one with this trait.
    likelier_with: Trait | None = None


class Alternative(Data, frozen=True, kw_only=True):
    """A cure to try when the remedy of one of its causes does not help."""

    name: Name
    causes: tuple[CauseName, ...]
    text: str
    command: str | None = None
    # The machine must show each of these traits, and have one of these cards.
    only_with: tuple[Trait, ...] = ()
    targets: tuple[GfxName, ...] = ()
    # The log must hold one message of each list: one that tells of the failure, and one that tells the program.
    messages: tuple[MessageName, ...] = ()
    log_from: tuple[MessageName, ...] = ()
    sources: tuple[str, ...]


class Message(Data, frozen=True, kw_only=True):
    """A kind of message, with its causes from the likeliest on. docs/troubleshooting.md has the notation."""

    name: Name
    says: tuple[Wording, ...] = ()
    # In place of wordings: a line that reads like a failure, is no known message, and holds a word of each list.
    about: tuple[tuple[str, ...], ...] = ()
    causes: tuple[CauseName, ...] = ()
    # Working machines print it now and then, so it is a warning even with one cause.
    doubtful: bool = False
    # It reads like a failure, and is none.
    harmless: bool = False
    # It names a library that did not load, so where this machine has that library tells the cause.
    names_library: bool = False
    # A more exact remedy for its first cause.
    remedy: str | None = None
    # Its group finds what stands for WORD in that remedy.
    takes: Pattern | None = None
    # Words of which one must stand close by, and of which none may.
    near: tuple[str, ...] = ()
    not_near: tuple[str, ...] = ()
    # It counts only where the log also holds one of these, and none of those.
    together_with: tuple[MessageName, ...] = ()
    unless: tuple[MessageName, ...] = ()

    def __post_init__(self) -> None:
        if bool(self.says) == bool(self.about):
            raise ValueError("expected one of `says` and `about`")
        if self.takes and not _require_pattern(self.takes, "takes").groups:
            raise ValueError("expected a group in `takes`")

    @property
    def only_suggests(self) -> bool:
        """Whether it leaves a failure unexplained, unless the machine shows one of its causes."""
        return self.doubtful or bool(self.about)


class DeadSource(Data, frozen=True, kw_only=True):
    """Addresses that guides and installers have written, and that the vendor never served."""

    name: Name
    address: Pattern
    reason: str

    def __post_init__(self) -> None:
        _require_pattern(self.address, "address")


class WheelSource(Data, frozen=True, kw_only=True):
    """Where the wheels whose version matches `version` come from. `{0}` in the options is its first group."""

    name: Name
    version: Pattern
    options: str

    def __post_init__(self) -> None:
        _require_pattern(self.version, "version")


class Program(Data, frozen=True, kw_only=True):
    """A program that computes on the GPU, and the signs of it on a machine or in a log."""

    name: Name
    title: str
    paths: tuple[AbsolutePath, ...] = ()
    # Python distributions, and systemd units.
    packages: tuple[Name, ...] = ()
    units: tuple[PackagePattern, ...] = ()
    messages: tuple[MessageName, ...] = ()
    # Without one of these beside them, its `packages` compute on no AMD card.
    rocm_packages: tuple[PackagePattern, ...] = ()
    # Directories in which it keeps a ROCm of its own, and the workload that installs it for the card.
    own_rocm: tuple[AbsolutePath, ...] = ()
    workload: Name | None = None


class ProgramFault(Data, frozen=True, kw_only=True):
    """A known fault of a program: with a release, a Python or a variable, or one that a `remedy` gets around.

    docs/troubleshooting.md has the keys.
    """

    name: Name
    text: str
    cause: CauseName
    program: ProgramName | None = None
    # The workloads whose installs avoid it.
    workloads: tuple[Name, ...] = ()
    # The messages that tell of it. With `doubtful` they only suggest it.
    messages: tuple[MessageName, ...] = ()
    doubtful: bool = False
    # The cards on which it is expected. A message counts on others too, unless `integrated` rules them out.
    targets: tuple[GfxName, ...] = ()
    spared: tuple[GfxName, ...] = ()
    integrated: bool = False
    # A message counts only on the `targets`.
    nowhere_else: bool = False

    rocm: tuple[Range, ...] = ()
    # The releases are those that PyTorch was built for, and not the machine's.
    in_torch: bool = False
    needs_python: VersionText | None = None
    needs: dict[VariableName, Value] = {}
    harmed_by: dict[VariableName, Value] = {}
    # What an environment sets against `harmed_by`.
    safe: dict[VariableName, Value] = {}
    remedy: str | None = None
    sources: tuple[str, ...]

    def __post_init__(self) -> None:
        kinds = sum(map(bool, (self.rocm, self.needs_python, self.needs, self.harmed_by)))
        if kinds > 1 or not (kinds or (self.remedy and self.messages)):
            raise ValueError("expected one of `rocm`, `needs_python`, `needs` and `harmed_by`, or a message's `remedy`")


class Landmarks(Data, frozen=True, kw_only=True):
    """The names by which the doctor recognises what other installers left on a machine."""

    installer: PackageName
    # The derivatives that it runs on, besides Debian and Ubuntu themselves.
    installer_accepts: tuple[Name, ...]
    distribution_runtime: tuple[PackagePattern, ...]
    distribution_headers: tuple[PackagePattern, ...]
    # Names that the vendor and the distributions both use.
    shared_names: tuple[PackageName, ...]
    graphics_address: str
    display_managers: tuple[PackageName, ...]
    mesa: tuple[PackagePattern, ...]
    mesa_opencl: tuple[PackagePattern, ...]
    # Words in the version of a package from a personal archive.
    private_builds: tuple[str, ...]
    gpu_services: tuple[PackagePattern, ...]
    # The ROCm versions that find no kernels if their path holds a space.
    spaces_break: Range
    dead_sources: tuple[DeadSource, ...]
    container_engines: tuple[PackagePattern, ...]
    # The messages that show a log to be the kernel's, or a container's.
    kernel_messages: tuple[MessageName, ...]
    container_messages: tuple[MessageName, ...]
    # Those that show it to be PyTorch's.
    torch_messages: tuple[MessageName, ...]
    # How the names of ROCm's libraries start after "lib", and the ROCm series that each number in a name belongs to.
    libraries: tuple[str, ...]
    series_of: dict[str, VersionText]
    # The package of AMD's older line that holds each library, by its name without "lib" and in lower case.
    library_packages: dict[str, PackageName]
    headers_alone: tuple[str, ...]
    # The system's libraries that ROCm and its programs load, each with its package.
    system_libraries: dict[str, PackageName]
    # A line of the kernel's log, or a service's, concerns the GPU if it holds one of these.
    gpu_words: tuple[str, ...]
    # The Python distributions that are looked for, and the series of torch's companions for each series of torch.
    python_packages: tuple[str, ...]
    companions: dict[Name, dict[VersionText, VersionText]]
    # A distribution is built for CUDA alone if it has files that match the first pattern, and none for the second.
    gpu_builds: dict[Name, tuple[str, ...]]
    # pip's arguments for what takes the place of such a build.
    rocm_builds: dict[Name, tuple[str, ...]]
    wheel_sources: tuple[WheelSource, ...]


class Knowledge(Data, frozen=True, kw_only=True):
    causes: dict[Name, Cause]
    alternatives: dict[Name, Alternative]
    messages: dict[Name, Message]
    landmarks: Landmarks
    programs: dict[Name, Program]
    program_faults: dict[Name, ProgramFault]


def load_knowledge() -> Knowledge:
    """Loads the shipped diagnosis files, with those in ROCMENV_PROFILES' folder of the same name laid over them."""
    return _with_site(site_directory())


@cache
def knowledge_for(site: str | None) -> Knowledge:
    """The diagnosis files that go with a catalog whose site profiles are in `site`, read once."""
    return _with_site(site)


def _with_site(site: str | Path | None) -> Knowledge:
    return _load(Path(site, DIAGNOSIS)) if site and Path(site, DIAGNOSIS).is_dir() else _shipped()


@cache
def _shipped() -> Knowledge:
    return _load()


def _load(*site: Path) -> Knowledge:
    document = YamlNode({}, "", 0)
    for directory in (shipped_directory("profiles") / DIAGNOSIS, *site):
        for path in profile_paths(directory):
            file = read_document(path)
            mapping_of(file, "")
            document = overlay(document, file)
    sections = mapping_of(document, "")
    kinds = (name for name in ("cause", "message", "program") if f"{name}s" in sections)
    return convert(document, Knowledge, {name: mapping_of(sections[f"{name}s"], f"{name}s") for name in kinds})


def _require_pattern(pattern: str, key: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise ValueError(f"expected a regular expression as `{key}`: {error}") from None
