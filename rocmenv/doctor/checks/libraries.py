"""Whether programs find one whole ROCm: search paths, mixtures, PyTorch's build and the compiler's headers."""

import shlex
from collections.abc import Iterator

from rocmenv.doctor.checks import environments
from rocmenv.doctor.checks.installations import Installation, environment_of, installations, python_of, pythons_in_use
from rocmenv.doctor.findings import (
    FIX,
    Diagnosis,
    Evidence,
    Observation,
    setting_evidence,
    setting_observation,
    torch_evidence,
)
from rocmenv.doctor.pip import replace_torch_command
from rocmenv.environments.external import PLAIN_PREFIX
from rocmenv.formats.record import Environment
from rocmenv.machine.inspection.model import LOADER_PATH, Setting, Torch
from rocmenv.planning.plan import Severity
from rocmenv.planning.rules.coexistence import host_packages
from rocmenv.versions import parse_version

# A program that finds no ROCm has looked there first.
NOT_FOUND = {"path-missing", "hip-not-found"}


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    found = installations(diagnosis)
    vendors = [each for each in found if each.tree and each.tree.prefix.startswith("/opt/") and not each.is_torch]
    yield from _mixtures(vendors, diagnosis)
    yield from _search_paths(vendors, diagnosis)
    yield from _torches(diagnosis)
    yield from environments.observe(diagnosis)
    is_sought = not NOT_FOUND.isdisjoint(diagnosis.suspected)
    for link in diagnosis.inspection.broken_links if any(not each.record for each in vendors) else ():
        # Programs that find ROCm in another way never miss it.
        is_missed = link.dangling or diagnosis.log_names(link.path) or (link.path == PLAIN_PREFIX and is_sought)
        evidence = Evidence("it leads nowhere" if link.dangling else f"it should lead to {link.target}", link.path)
        remedy = f"sudo ln --symbolic --force --no-dereference {shlex.quote(link.target)} {shlex.quote(link.path)}"
        if is_missed or "link-missing" in diagnosis.suspected:
            yield Observation("link-missing", "warning" if is_missed else "info", evidence, remedy)
    for package in missing_headers(diagnosis):
        gcc = max(diagnosis.machine.system.gcc_versions)
        evidence = Evidence(
            f"it is the newest GCC, and /usr/include/c++/{gcc} is missing", f"/usr/lib/gcc/x86_64-linux-gnu/{gcc}"
        )
        compiles = any(each.usecase != "runtime" for each in diagnosis.machine.environments if each.kind != "container")
        remedy = f"sudo apt-get install {package}"
        yield Observation("cxx-headers-missing", "error" if compiles else "info", evidence, remedy, fixable=compiles)


def missing_headers(diagnosis: Diagnosis) -> list[str]:
    system = diagnosis.machine.system
    releases = [each.release for each in installations(diagnosis) if each.release and each.tree and not each.is_torch]
    wanted = {package for release in releases for package in host_packages(release, diagnosis.context)}
    return sorted(wanted) if max(system.gcc_versions, default=0) not in system.cxx_header_versions else []


def replaced_torches(diagnosis: Diagnosis) -> list[tuple[Environment, Torch]]:
    """rocmenv's environments that were given PyTorch, and now hold a build without ROCm."""
    return [
        (record, torch)
        for torch in diagnosis.inspection.torches
        if torch.build != "rocm" and (record := environment_of(torch, diagnosis))
        if any("torch" in build.recipe.guard for build in record.builds.values())
    ]


def _mixtures(vendors: list[Installation], diagnosis: Diagnosis) -> Iterator[Observation]:
    headers = diagnosis.installed(diagnosis.landmarks.distribution_headers)
    runtime = diagnosis.installed(diagnosis.landmarks.distribution_runtime)
    # MPI and Blender draw in the distribution's runtime, and an environment's own search path keeps clear of it.
    exposed = [each for each in vendors if headers or not each.record]
    for name in headers + runtime if exposed else ():
        evidence = diagnosis.package(name, f" beside {exposed[0].label}")
        remedy = f"sudo apt-get remove {' '.join(headers + runtime)}"
        yield Observation("mixed-rocm-versions", "error" if headers else "warning", evidence, remedy, ("root",))
    if len({each.release.line for each in vendors if each.release}) > 1:
        text = f"{' and '.join(each.label for each in vendors)} are of AMD's two lines, which both claim it"
        yield Observation(
            "mixed-rocm-versions", "warning", Evidence(text, "/opt/rocm"), f"{FIX} --remove rocm", ("root",)
        )
    deciding = [_in_effect(diagnosis, "PATH"), _in_effect(diagnosis, "ROCM_PATH"), _library_path(diagnosis)]
    pointing = [setting for setting in deciding if setting and setting.trees]
    for setting in pointing if len({setting.trees[0] for setting in pointing}) > 1 else ():
        evidence = setting_evidence(setting, f"which leads to {setting.trees[0]}")
        yield Observation("mixed-rocm-versions", "warning", evidence)


def _in_effect(diagnosis: Diagnosis, name: str) -> Setting | None:
    """The setting of a variable that counts: this shell's if it is known, or else the last in a start-up file."""
    return next((each for each in reversed(diagnosis.settings(name)) if each.scope != "service"), None)


def _library_path(diagnosis: Diagnosis) -> Setting | None:
    choices = (_in_effect(diagnosis, "LD_LIBRARY_PATH"), *diagnosis.settings(LOADER_PATH))
    return next((setting for setting in choices if setting and setting.trees), None)


def _search_paths(vendors: list[Installation], diagnosis: Diagnosis) -> Iterator[Observation]:
    for setting in diagnosis.settings("ROCM_PATH"):
        if setting.dangling:
            yield setting_observation("runtime-paths", "warning", setting, "which does not exist")
    if diagnosis.machine.own_environments:
        return
    newest = next((each for each in reversed(diagnosis.machine.environments) if each.prefix.startswith("/opt/")), None)
    using = f'rocmenv use {shlex.quote(newest.name)} --global && eval "$(rocmenv env)"' if newest else None
    loader = [each for each in diagnosis.settings("LD_LIBRARY_PATH", LOADER_PATH) if each.value and not each.dangling]
    # The packages of a line that has wheels carry their own search path.
    unfound = [
        each.tree for each in vendors if each.tree and each.tree.runtimes and not (each.release and each.release.wheels)
    ]
    for tree in unfound[-1:] if not loader else ():
        evidence = Evidence("neither ld.so.conf nor LD_LIBRARY_PATH names it", f"{tree.prefix}/lib")
        register = f"echo {shlex.quote(tree.prefix + '/lib')} | sudo tee /etc/ld.so.conf.d/rocm.conf && sudo ldconfig"
        if len(vendors) == 1:
            yield Observation("runtime-paths", "warning", evidence, register, ("root",))
        else:
            yield Observation("runtime-paths", "warning", evidence, using)
    path = _in_effect(diagnosis, "PATH")
    if newest and not diagnosis.inspection.programs_linked and not (path and path.value and not path.dangling):
        evidence = Evidence("PATH does not name it, and /usr/bin has no links to it", f"{newest.prefix}/bin")
        yield Observation("path-missing", "warning" if path and path.scope == "process" else "info", evidence, using)


def _foreign_build(torch: Torch, diagnosis: Diagnosis) -> Iterator[Observation]:
    python, in_use = python_of(torch, diagnosis), pythons_in_use(diagnosis)
    is_suspected = "torch-wrong-build" in diagnosis.suspected
    if diagnosis.inspection.has_nvidia and not is_suspected:
        return
    # A CPU build in a project that is not in use was probably chosen.
    severity: Severity = "warning" if torch.build == "cuda" or is_suspected else "info"
    if python in in_use if python else torch.active:
        severity = "error"
    elif is_suspected and any("torch" in each.packages for each in in_use):
        severity = "info"
    evidence = torch_evidence(torch, f"torch {torch.version} has no HIP")
    yield Observation(
        "torch-wrong-build", severity, evidence, replace_torch_command(python, diagnosis) if python else None
    )


def _torches(diagnosis: Diagnosis) -> Iterator[Observation]:
    versions = {tree.prefix: tree.version for tree in diagnosis.inspection.trees if tree.version}
    library_path = _in_effect(diagnosis, "LD_LIBRARY_PATH")
    for torch in diagnosis.inspection.torches:
        tree = torch.tree
        if torch.build != "rocm":
            if record := next((each for each, its in replaced_torches(diagnosis) if its == torch), None):
                evidence = torch_evidence(torch, f"torch {torch.version} has replaced the ROCm build in {record.name}")
                yield Observation("torch-wrong-build", "error", evidence, FIX, fixable=True)
            elif diagnosis.is_for_amd:
                yield from _foreign_build(torch, diagnosis)
            continue
        version = parse_version(tree.version or "")
        if " " in tree.prefix and diagnosis.landmarks.spaces_break.holds(version):
            evidence = Evidence(f"the path holds a space, and the wheel has ROCm {tree.version}", tree.prefix)
            yield Observation("runtime-paths", "error", evidence, "python3 -m venv /PATH/WITHOUT/SPACES")
        others = {prefix: each for prefix, each in versions.items() if parse_version(each)[0] != version[0]}
        forced = [prefix for prefix in (library_path.trees if library_path else ()) if prefix in others]
        for prefix in forced or (others if others == versions else ()):
            text = f"torch {torch.version} is built for ROCm {tree.version}, and {prefix} holds {others[prefix]}"
            evidence = torch_evidence(torch, f"{text}, which LD_LIBRARY_PATH puts first" if forced else text)
            yield Observation("mixed-rocm-versions", "warning" if forced else "info", evidence, "unset LD_LIBRARY_PATH")
