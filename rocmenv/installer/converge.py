"""Brings an environment's workloads to what a plan lists, wholly or not at all."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import added, archives, compiling, own_packages, sources
from .running import InstallError, delete, run
from .wheels import TOOLS, Venv, project_of, replace_text

# In a workload's directory, written last: its pins, and the projects that it asked for.
RECEIPT = ".installed.json"
# In the virtual environment: the distributions that workloads brought, as against ROCm's and the user's.
BROUGHT = "rocmenv-brought.json"


def converge(plan: dict[str, Any]) -> list[str]:
    """Installs and removes workloads until they match the plan. Returns what the user should be told.

    A rebuild's plan also has `earlier_venv`, `rocm_index`, `rocm_requirements`, and in `finish_again` the workloads
    whose paths changed.
    """
    root = Path(plan["root"])
    scratch = root / ".scratch"
    delete(scratch)
    scratch.mkdir(parents=True)
    venv = Venv(Path(plan["venv"]), plan["constraints"], plan["uv"], scratch)
    homes = {Path(each["home"]): each for each in plan["workloads"]}
    uses_python = any(each["recipe"]["wheels"] for each in homes.values())
    leaving = [path.parent for path in root.glob(f"*/{RECEIPT}") if path.parent not in homes]
    new = [home for home in homes if not (home / RECEIPT).exists()]
    notes: list[str] = []
    try:
        with restored_on_failure(venv.path):
            notes += venv.prepare(plan.get("interpreter")) if uses_python else []
            earlier = Path(plan["earlier_venv"]) if plan.get("earlier_venv") and venv.site else None
            if earlier:
                added.keep_settings(earlier, venv)
            _take_out(leaving, [home for home in homes if home not in new], venv)
            notes += _install_all(homes, venv, scratch, plan)
            rocms = added.parts_of(plan.get("rocm_requirements", ()), earlier) if earlier else []
            outcome = earlier and added.restore(earlier, _read(earlier / BROUGHT, []) + rocms, venv, plan["rocm_index"])
        if outcome:
            notes += added.retire(outcome, venv)
    except BaseException:
        for home in new:
            delete(home)
        raise
    finally:
        delete(scratch)
        with contextlib.suppress(OSError):
            root.rmdir()
    for path in root.glob("*"):
        if path not in homes and not (uses_python and path == venv.path):
            delete(path)
    if plan.get("own_packages"):
        own_packages.set_up(venv.path)
    with contextlib.suppress(OSError):
        root.rmdir()
    return notes


def create_venv(plan: dict[str, Any]) -> list[str]:
    """Makes an empty virtual environment with the plan's Python, for ROCm's own wheels."""
    path = Path(plan["venv"])
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="rocmenv-") as scratch:
        Venv(path, "", plan["uv"], Path(scratch)).create(plan["interpreter"])
    return []


@contextlib.contextmanager
def restored_on_failure(venv: Path) -> Iterator[None]:
    """Puts the virtual environment back as it was if the block fails.

    The backup is made of hard links, which cost no room. That is safe because installers replace files rather than
    write into them.
    """
    copy, unfinished = (venv.with_name(f".{venv.name}.{ending}") for ending in ("before", "unfinished"))
    delete(unfinished)
    if copy.exists():
        # The last run was killed.
        _put_back(copy, venv)
    if venv.exists():
        run(["cp", "--archive", "--link", venv, unfinished])
        unfinished.rename(copy)
    try:
        yield
    except BaseException:
        _put_back(copy, venv)
        raise
    if copy.exists():
        copy.rename(unfinished)
        delete(unfinished)


def _put_back(copy: Path, venv: Path) -> None:
    delete(venv)
    if copy.exists():
        copy.rename(venv)


def _install_all(homes: dict[Path, Any], venv: Venv, scratch: Path, plan: dict[str, Any]) -> list[str]:
    pins: list[str] = []
    notes: list[str] = []
    for home, workload in homes.items():
        try:
            pins += _install(workload, home, venv, scratch, plan, pins, notes)
        except InstallError as error:
            error.args = (f"{workload['name']} could not be installed: {error}",)
            raise
    if pins or venv.constraints.exists() or any(each["recipe"]["wheels"] for each in homes.values()):
        venv.guard(pins)
    return notes


def _install(
    workload: dict[str, Any],
    home: Path,
    venv: Venv,
    scratch: Path,
    plan: dict[str, Any],
    held: list[str],
    notes: list[str],
) -> list[str]:
    """Installs one workload and returns the pins that guard it. It adds to `notes` what the user should be told.

    Of one that is there already, only wheels that something replaced are put back.
    """
    recipe = workload["recipe"]
    receipt = _read(home / RECEIPT, None)
    if receipt is None:
        delete(home)
        home.mkdir()
        for archive in recipe["archives"]:
            archives.unpack(archive, home, scratch)
        if recipe["source"]:
            (scratch / home.name).mkdir()
            sources.build(recipe["source"], home, scratch / home.name, _variables(plan), plan["mirror"])
        if recipe.get("compile"):
            cache = compiling.cache_for(workload["name"], scratch)
            compiling.provide(recipe["compile"], home, cache, venv.path, _variables(plan), plan["mirror"])
    pins: list[str] = receipt["pins"] if receipt else []
    projects = _projects(recipe, home)
    locked = {project_of(line): line.split()[0] for line in plan["locked"]}
    strayed = [pin for pin in venv.pins(["*"]) if locked.get(project_of(pin), pin) != pin] if recipe["wheels"] else []
    pins = [locked.get(project_of(pin), pin) for pin in pins]
    if strayed or not (set(pins) <= set(venv.pins(["*"])) and projects <= venv.versions().keys()) or receipt is None:
        fixed = [*held, *pins, *plan["locked"]]
        if not _install_wheels(recipe, home, venv, fixed, _dependency_pins(workload, venv, fixed, plan)):
            notes.append(f"{workload['name']}'s pinned dependencies could not be had here, so it got other versions")
    elif plan.get("upgrade"):
        _upgrade_wheels(workload, home, venv, [*held, *pins], plan)
    if receipt is None or workload["name"] in plan.get("finish_again", ()):
        _finish(recipe, home, venv, plan)
    if receipt is None or pins != receipt["pins"]:
        pins = venv.pins(recipe["guard"])
        owned = [name for name in map(project_of, pins) if name in projects]
        (home / RECEIPT).write_text(json.dumps({"pins": pins, "projects": sorted(projects), "owned": owned}))
    return pins


def _upgrade_wheels(workload: dict[str, Any], home: Path, venv: Venv, fixed: list[str], plan: dict[str, Any]) -> None:
    """Takes what workloads brought to the newest versions that the pins and the user's own packages allow."""
    brought, before = set(_read(venv.path / BROUGHT, [])), venv.versions()
    recipes = [each["recipe"] for each in plan["workloads"]]
    guarded = [pin for recipe in recipes for pin in venv.pins(recipe["guard"])]
    pinned = {project_of(pin) for pin in (*fixed, *guarded, *(pin for each in recipes for pin in each.get("pins", ())))}
    # The general index may have another build under the name of a vendor's.
    vendors = {
        project_of(requirement)
        for wheels in (wheels for recipe in recipes for wheels in recipe["wheels"])
        for requirement in (wheels["requirements"] if wheels["index"] or wheels["extra_index"] else ())
    }
    moving = {name for name in (brought & before.keys()) - pinned - vendors if "+" not in before[name]}
    staying = [f"{name}=={version}" for name, version in before.items() if name not in moving]
    limits = [*staying, *venv.requirements_on(moving, of=before.keys() - brought)]
    for wheels in workload["recipe"]["wheels"] if moving else ():
        venv.install(wheels, home, limits, [f"--upgrade-package={name}" for name in sorted(moving)])
    if moving:
        _note_brought(venv, brought | (venv.versions().keys() - before.keys()))


def _dependency_pins(workload: dict[str, Any], venv: Venv, fixed: list[str], plan: dict[str, Any]) -> list[str]:
    """The recipe's pins, but for packages that are guarded or locked, or are there for the user or another workload."""
    present = venv.versions().keys()
    others = (
        each["recipe"] for each in plan["workloads"] if each is not workload and Path(each["home"], RECEIPT).exists()
    )
    pinned = {project_of(pin) for recipe in others for pin in recipe.get("pins", ())}
    settled = {*map(project_of, fixed), *(present & pinned), *(present - set(_read(venv.path / BROUGHT, [])))}
    return [pin for pin in workload["recipe"].get("pins", ()) if project_of(pin) not in settled]


def _install_wheels(recipe: dict[str, Any], home: Path, venv: Venv, fixed: list[str], pins: list[str]) -> bool:
    """Installs the recipe's wheels, and returns whether `pins` held.

    They give way where they clash with what is `fixed`, or where the machine's index lacks one of them.
    """
    before = venv.versions().keys()
    held = True
    for wheels in recipe["wheels"]:
        try:
            venv.install(wheels, home, [*fixed, *pins])
        except InstallError as error:
            if error.code != "wheels" or not pins:
                raise
            venv.install(wheels, home, fixed)
            held = False
    venv.require(recipe["expects"])
    if recipe["wheels"]:
        _note_brought(venv, set(_read(venv.path / BROUGHT, [])) | (venv.versions().keys() - before))
    return held


def _finish(recipe: dict[str, Any], home: Path, venv: Venv, plan: dict[str, Any]) -> None:
    """Links the workload to its Python packages, writes its launchers, and runs the recipe's last command."""
    if recipe["wheels"] and venv.site:
        delete(home / "site-packages")
        (home / "site-packages").symlink_to(venv.site)
    for name, line in recipe["launchers"].items():
        launcher = home / "bin" / name
        launcher.parent.mkdir(exist_ok=True)
        launcher.write_text(f'#!/bin/sh\n{line} "$@"\n')
        launcher.chmod(0o755)
    if recipe["finish"]:
        server = recipe["package_server"]
        run(["sh", "-ec", recipe["finish"]], _variables(plan) | ({server["variable"]: server["url"]} if server else {}))


def _take_out(leaving: list[Path], staying: list[Path], venv: Venv) -> None:
    """Uninstalls the packages that the `leaving` workloads brought, unless another or the user's own need them."""
    brought = set(_read(venv.path / BROUGHT, []))
    if not (leaving and brought):
        return
    asked = {name for home in staying for name in _read(home / RECEIPT, {})["projects"]}
    owned = {name for home in leaving for name in _read(home / RECEIPT, {})["owned"]} - asked
    needed = venv.needed_by((asked | (venv.versions().keys() - brought)) - set(TOOLS))
    going = (brought - needed) | owned
    venv.uninstall(going)
    _note_brought(venv, brought - going)


def _projects(recipe: dict[str, Any], home: Path) -> set[str]:
    """The Python projects that a recipe asks for by name."""
    lines = [requirement for wheels in recipe["wheels"] for requirement in wheels["requirements"]]
    for wheels in recipe["wheels"]:
        lines += (home / wheels["file"]).read_text().splitlines() if wheels["file"] else []
    return {project_of(line) for line in lines if line[:1].isalnum()}


def _variables(plan: dict[str, Any]) -> dict[str, str]:
    """The variables for a build: the environment's own, so that it finds that ROCm and no other."""
    return {**plan["variables"], "PATH": f"{plan['variables'].get('PATH', '')}:{os.environ['PATH']}".lstrip(":")}


def _note_brought(venv: Venv, names: set[str]) -> None:
    replace_text(venv.path / BROUGHT, json.dumps(sorted(names)))


def _read(path: Path, default: Any) -> Any:
    return json.loads(path.read_text()) if path.exists() else default
