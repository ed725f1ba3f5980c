"""Carries the packages that a user added to a virtual environment over to its rebuilt successor."""

from __future__ import annotations

import importlib.metadata
import json
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from .running import InstallError, delete, without_logins
from .wheels import TOOLS, Venv, distributions, project_of

# In the new environment: the earlier one, for as long as it holds something that the new one lacks.
KEPT = "rocmenv-earlier"
# A version with no wheel for this Python would be compiled, for minutes and perhaps as root.
OPTIONS = ("--only-binary=:all:",)


class Outcome(NamedTuple):
    """Which of the user's packages were installed again, and which are only in the `earlier` environment."""

    earlier: Path
    restored: list[str]
    lost: list[str]


def keep_settings(earlier: Path, venv: Venv) -> None:
    """Copies pip.conf and the constraints from the earlier environment.

    pip.conf may name the user's own index. It also names the constraints, which are then written anew.
    """
    for name in ("pip.conf", venv.constraints.name):
        if (earlier / name).is_file():
            shutil.copy(earlier / name, venv.path / name)


def parts_of(requirements: Collection[str], earlier: Path) -> list[str]:
    """The projects that these bring at their own version, with any extra. They are ROCm's, and never the user's."""
    before = distributions(earlier)
    roots = [before[name] for name in map(project_of, requirements) if name in before]
    needed = ((project_of(text), root.version) for root in roots for text in root.requires or ())
    return [name for name, version in needed if name in before and before[name].version == version]


def restore(earlier: Path, brought: Collection[str], venv: Venv, rocm_index: str | None) -> Outcome:
    """Installs the user's own packages again at the same versions, as far as the indexes have them.

    `brought` are the packages that workloads installed, which are left out.
    """
    present = venv.versions()
    before = distributions(earlier)
    added = {
        name: each
        for name, each in sorted(before.items())
        if name not in brought and present.get(name) != each.version and not (name in TOOLS and name in present)
    }
    # A namesake on an index is not the package that came from a directory or an address.
    direct = {name: origin for name, each in added.items() if (origin := _origin(each))}
    pins = {name: f"{name}=={each.version}" for name, each in added.items()}
    wanted = [pin for name, pin in pins.items() if name not in direct]
    # A local version, as in 2.9.0+rocm7, must not give way to the CUDA build when something depends on it.
    held = [pin for name, pin in pins.items() if "+" in pin or name in direct]
    held += [f"{name}=={each.version}" for name, each in before.items() if "+" in each.version and name not in present]
    held += [f"{name}=={version}" for name, version in present.items() if name not in added and name not in brought]
    held += venv.constraints.read_text().splitlines() if venv.constraints.exists() else []
    if wanted and not _install(wanted, None, held, venv):
        for pin in sorted(wanted, key=lambda each: "+" not in each):
            _install([pin], rocm_index if "+" in pin else None, held, venv)
    now = venv.versions()
    back = [name for name, each in added.items() if now.get(name) == each.version and name not in direct]
    lost = [f"{name} (from {direct[name]})" if name in direct else pins[name] for name in added if name not in back]
    # setuptools' older ways of installing leave no record that could be repeated.
    lost += [path.stem for path in sorted(earlier.glob("lib/python3*/site-packages/*.egg-*"))]
    return Outcome(earlier, [pins[name] for name in back], lost)


def retire(outcome: Outcome, venv: Venv) -> list[str]:
    """Takes the earlier environment away in one move, and returns what the user should be told."""
    kept = venv.path / KEPT
    outcome.earlier.rename(kept)
    notes = [f"installed again what you had added: {', '.join(outcome.restored)}"] if outcome.restored else []
    if outcome.lost:
        notes.append(
            f"you had also added {', '.join(outcome.lost)}, which could not be installed again;"
            f" the earlier files are in {kept}, which you can delete"
        )
    elif not (kept / KEPT).exists():
        delete(kept)
    return notes


def _install(requirements: list[str], index: str | None, pins: list[str], venv: Venv) -> bool:
    """Installs the requirements, and returns whether that worked. Only a full disk raises."""
    wheels = {"requirements": requirements, "index": index, "file": None, "extra_index": None, "find_links": None}
    try:
        venv.install(wheels, venv.path, pins, OPTIONS)
    except InstallError as error:
        if error.code == "disk-full":
            raise
        return False
    return True


def _origin(distribution: importlib.metadata.Distribution) -> str | None:
    """The directory or address that it was installed from, without a login."""
    recorded = distribution.read_text("direct_url.json")
    return without_logins(json.loads(recorded)["url"]) if recorded else None
