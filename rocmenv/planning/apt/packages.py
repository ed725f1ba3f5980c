"""The one description of packages: sources, keys, pins and names, rendered once for the host, images and locks."""

from collections.abc import Iterable
from typing import get_args

from rocmenv.catalog.base import Usecase
from rocmenv.catalog.releases import Wheels

USECASES: tuple[Usecase, ...] = get_args(Usecase)
CONTENTS: dict[Usecase, str] = {
    "runtime": "the runtime",
    "hip": "the runtime and compiler",
    "math": "the runtime, compiler and math libraries",
    "full": "the runtime, compiler and all libraries",
}
HEADER = "# Written by rocmenv, which removes it when nothing needs it.\n"


def source_file(name: str, *, uri: str, suite: str, components: Iterable[str], signed_by: str | None) -> dict[str, str]:
    """A deb822 source. apt wants all entries for one suite to agree on Signed-By, so it can be left out."""
    fields = {"Types": "deb", "URIs": uri, "Suites": suite, "Components": " ".join(components), "Signed-By": signed_by}
    stanza = "".join(f"{field}: {value}\n" for field, value in fields.items() if value)
    return {f"/etc/apt/sources.list.d/rocmenv-{name}.sources": HEADER + stanza}


def pin_file(name: str, pins: Iterable[tuple[Iterable[str], str, int]]) -> dict[str, str]:
    """apt preferences, from (package patterns, pin, priority)."""
    stanzas = (f"Package: {' '.join(names)}\nPin: {pin}\nPin-Priority: {priority}\n" for names, pin, priority in pins)
    return {f"/etc/apt/preferences.d/rocmenv-{name}.pref": HEADER + "\n".join(stanzas)}


def names_for(by_usecase: dict[Usecase, tuple[str, ...]], usecase: Usecase, targets: Iterable[str]) -> tuple[str, ...]:
    """The names of a use case and of those before it, with {target} filled in."""
    included = USECASES[: USECASES.index(usecase) + 1]
    targets = tuple(targets)
    templates = (template for each in included for template in by_usecase.get(each, ()))
    return tuple(dict.fromkeys(template.replace("{target}", target) for template in templates for target in targets))


def wheels_requirement(wheels: Wheels, rocm: str, usecase: Usecase, targets: Iterable[str]) -> str:
    """What pip is asked for, to install this version and use case of ROCm's wheels."""
    return f"{wheels.project}[{','.join(names_for(wheels.extras, usecase, targets))}]=={rocm}"


def mirrored(url: str, mirror: str | None) -> str:
    """A vendor's address behind ROCMENV_MIRROR."""
    return f"{mirror.rstrip('/')}/{url.partition('://')[2]}" if mirror else url
