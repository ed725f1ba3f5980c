"""Everything on the machine that could compute, whoever installed it, in one shape."""

import msgspec

from rocmenv.catalog.gpus import Target
from rocmenv.catalog.releases import Release
from rocmenv.doctor.findings import Diagnosis
from rocmenv.formats.record import Environment
from rocmenv.machine.inspection.model import PythonEnvironment, Torch, Tree
from rocmenv.machine.inspection.trees import SYSTEM_PREFIX
from rocmenv.planning.rules.support import TargetSupport, target_support
from rocmenv.versions import Version, parse_version


class Installation(msgspec.Struct, frozen=True, kw_only=True):
    label: str
    place: str | None
    # The profiles' nearest release, with the targets that the files really hold where they tell.
    release: Release | None
    tree: Tree | None = None
    # Set for one that rocmenv made.
    record: Environment | None = None
    # Whether it came from pip, with PyTorch or by itself, and where it went.
    is_torch: bool = False
    python: PythonEnvironment | None = None

    def support(self, target: Target) -> TargetSupport | None:
        if self.tree and target.generic in self.tree.targets:
            return TargetSupport(target.name, target.name)
        return target_support(self.release, target) if self.release else TargetSupport(target.name, target.name)


def installations(diagnosis: Diagnosis) -> list[Installation]:
    trees = {tree.prefix: tree for tree in diagnosis.inspection.trees}
    found = []
    for record in (record for record in diagnosis.machine.own_environments if record.prefix):
        tree = None if record.kind == "container" else trees.get(record.prefix)
        release = _as_built(diagnosis.catalog.releases.get(record.release), tree)
        place = (tree.kernels or tree.prefix) if tree else None
        found.append(Installation(label=record.name, place=place, release=release, tree=tree, record=record))
    for tree in (tree for tree in trees.values() if all(each.tree != tree for each in found)):
        release = _nearest(tree, diagnosis)
        version = release.rocm if release and tree.prefix == SYSTEM_PREFIX else tree.version
        label = f"ROCm {version} in {tree.prefix}" if version else f"the ROCm in {tree.prefix}"
        found.append(Installation(label=label, place=tree.kernels or tree.prefix, release=release, tree=tree))
    # A wheel is built for other targets than AMD's packages of its version, so only its own files count.
    for torch in (torch for torch in diagnosis.inspection.torches if torch.tree.targets):
        if environment_of(torch, diagnosis) is None:
            tree, label = torch.tree, f"PyTorch {torch.version}"
            found.append(_from_pip(label, tree, python_of(torch, diagnosis), diagnosis))
    for python in foreign_pythons(diagnosis):
        if python.rocm and python.rocm.targets:
            found.append(_from_pip(f"the ROCm from pip in {python.prefix}", python.rocm, python, diagnosis))
    return found


def python_of(torch: Torch, diagnosis: Diagnosis) -> PythonEnvironment | None:
    return next((each for each in diagnosis.inspection.pythons if torch.tree.prefix == f"{each.site}/torch"), None)


def foreign_pythons(diagnosis: Diagnosis) -> list[PythonEnvironment]:
    """The Python environments that rocmenv did not make."""
    records = diagnosis.machine.own_environments
    venvs = {each.variables.get("VIRTUAL_ENV") for each in records}
    return [
        python
        for python in diagnosis.inspection.pythons
        if python.prefix not in venvs and not any(each.prefix.startswith(f"{python.prefix}/lib/") for each in records)
    ]


def pythons_in_use(diagnosis: Diagnosis) -> list[PythonEnvironment]:
    """The Python environments that the log names, or else the active one."""
    pythons = diagnosis.inspection.pythons
    return [each for each in pythons if diagnosis.log_names(each.site)] or [each for each in pythons if each.active]


def rocm_torches_in_use(diagnosis: Diagnosis) -> list[tuple[Torch, PythonEnvironment]]:
    """The ROCm builds of PyTorch in the environments in use, or in all of them if none is known to be."""
    pythons = pythons_in_use(diagnosis) or diagnosis.inspection.pythons
    return [
        (torch, python)
        for torch in diagnosis.inspection.torches
        if torch.build == "rocm" and (python := python_of(torch, diagnosis)) and python in pythons
    ]


def has_rocm_torch(python: PythonEnvironment, diagnosis: Diagnosis) -> bool:
    return any(each.build == "rocm" and python_of(each, diagnosis) == python for each in diagnosis.inspection.torches)


def _from_pip(label: str, tree: Tree, python: PythonEnvironment | None, diagnosis: Diagnosis) -> Installation:
    release = _nearest(tree, diagnosis)
    return Installation(label=label, place=tree.kernels, release=release, tree=tree, is_torch=True, python=python)


def environment_of(torch: Torch, diagnosis: Diagnosis) -> Environment | None:
    venvs = ((each.variables.get("VIRTUAL_ENV"), each) for each in diagnosis.machine.environments)
    return next((each for venv, each in venvs if venv and torch.tree.prefix.startswith(f"{venv}/")), None)


def _nearest(tree: Tree, diagnosis: Diagnosis) -> Release | None:
    """The distribution's release of that series, or the newest of AMD's that is not newer than the tree."""
    releases, version = diagnosis.catalog.releases.values(), parse_version(tree.version or "")
    if tree.prefix == SYSTEM_PREFIX:
        version = version if tree.version else _packaged_version(diagnosis)
        fitting = [each for each in releases if each.channel == "distro"]
        same = [each for each in fitting if parse_version(each.rocm)[:2] == version[:2]]
        native = [each for each in same or fitting if diagnosis.machine.system.base in each.systems]
        if chosen := next(iter(native or same), None):
            return _as_built(chosen, tree)
    vendors = sorted((each for each in releases if each.channel == "amd"), key=lambda each: parse_version(each.rocm))
    older = [each for each in vendors if parse_version(each.rocm) <= version]
    # One that the profiles do not reach is judged only where its files tell.
    is_described = bool(older) and parse_version(older[-1].rocm)[:2] == version[:2]
    if not vendors or not (is_described or tree.targets):
        return None
    nearest = (older or vendors[:1])[-1]
    return _as_built(msgspec.structs.replace(nearest, rocm=tree.version or nearest.rocm), tree)


def _packaged_version(diagnosis: Diagnosis) -> Version:
    """The version of the distribution's runtime according to dpkg, for where no headers tell it."""
    names = diagnosis.installed(diagnosis.landmarks.distribution_runtime)
    versions = (diagnosis.machine.apt.packages[name].version.rpartition(":")[2] for name in names)
    return max(map(parse_version, versions), default=parse_version(""))


def _as_built(release: Release | None, tree: Tree | None) -> Release | None:
    """The release with the targets that the tree's files really hold, if they tell."""
    if not release or not tree or not tree.targets:
        return release
    fallbacks = {target: code for target, code in release.fallbacks.items() if code in tree.targets}
    return msgspec.structs.replace(release, targets=tree.targets, fallbacks=fallbacks)
