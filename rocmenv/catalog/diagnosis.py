"""The types behind profiles/diagnosis, and their loader: what can be wrong, and which messages tell of it."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from rocmenv.catalog.base import Data, Name, PackageName, Range, name_of, text_like
from rocmenv.catalog.convert import convert, mapping_of
from rocmenv.catalog.document import YamlNode, overlay, read_document
from rocmenv.catalog.layers import DIAGNOSIS, profile_paths, site_directory
from rocmenv.catalog.releases import PackagePattern
from rocmenv.resources import shipped_directory

Need = Literal["root", "login", "reboot"]
Trait = Literal["wsl", "container", "dkms", "secure-boot", "integrated-beside-discrete", "override"]
CauseName = Annotated[str, name_of("cause")]
MessageName = Annotated[str, name_of("message")]
Wording = Annotated[str, text_like(r"(?=.*[A-Za-z]{3}).{4,300}", "a message with some words of its own")]
Pattern = Annotated[str, text_like(r"\S{1,200}", "a regular expression without spaces")]


class Cause(Data, frozen=True, kw_only=True):
    """One thing that can be wrong with a machine.

    `remedy` is a command to paste, used where a check knows no more exact one.
    """

    name: Name
    title: str
    advice: str
    remedy: str
    needs: tuple[Need, ...] = ()
    # What the machine's files are searched for, and what `doctor --fix` does about it.
    looks_at: str = ""
    repair: str = ""
    # Only a machine with this trait can have the cause.
    only_with: Trait | None = None


class Message(Data, frozen=True, kw_only=True):
    """A kind of message, with its causes from the likeliest on. docs/troubleshooting.md has the notation."""

    name: Name
    says: tuple[Wording, ...]
    causes: tuple[CauseName, ...] = ()
    # Working machines print it now and then, so it is a warning even with one cause.
    doubtful: bool = False
    # Words of which one must stand close by, and of which none may.
    near: tuple[str, ...] = ()
    not_near: tuple[str, ...] = ()
    # It counts only where the log also holds one of these, and none of those.
    together_with: tuple[MessageName, ...] = ()
    unless: tuple[MessageName, ...] = ()


class DeadSource(Data, frozen=True, kw_only=True):
    """Addresses that guides and installers have written, and that the vendor never served."""

    name: Name
    address: Pattern
    reason: str

    def __post_init__(self) -> None:
        try:
            re.compile(self.address)
        except re.error as error:
            raise ValueError(f"expected a regular expression as `address`: {error}") from None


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
    # Words in the version of a package from a personal archive.
    private_builds: tuple[str, ...]
    gpu_services: tuple[PackagePattern, ...]
    # The ROCm versions that find no kernels if their path holds a space.
    spaces_break: Range
    dead_sources: tuple[DeadSource, ...]


class Knowledge(Data, frozen=True, kw_only=True):
    causes: dict[Name, Cause]
    messages: dict[Name, Message]
    landmarks: Landmarks


def load_knowledge() -> Knowledge:
    """Loads the shipped diagnosis files, with those in ROCMENV_PROFILES' folder of the same name laid over them."""
    site = site_directory()
    return _load(site / DIAGNOSIS) if site and (site / DIAGNOSIS).is_dir() else _shipped()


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
    known = {
        name: mapping_of(sections[f"{name}s"], f"{name}s") for name in ("cause", "message") if f"{name}s" in sections
    }
    return convert(document, Knowledge, known)
