"""Whether the packages in a Python environment fit each other, ROCm and the cards."""

import fnmatch
import shlex
from collections.abc import Iterator

from rocmenv.doctor.checks.installations import foreign_pythons, has_rocm_torch, pythons_in_use
from rocmenv.doctor.findings import Diagnosis, Evidence, Observation
from rocmenv.doctor.pip import pip_command, replace_torch_command, source_options
from rocmenv.machine.inspection.model import PythonEnvironment
from rocmenv.planning.plan import Severity

# ROCm from pip keeps each card's code in a package of its own, and so does its PyTorch.
SDK_LIBRARIES, SDK_DEVICE, TORCH_DEVICE = "rocm-sdk-libraries", "rocm-sdk-device-", "amd-torch-device-"


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    in_use, foreign = pythons_in_use(diagnosis), foreign_pythons(diagnosis)
    for python in diagnosis.inspection.pythons:
        severity: Severity = "error" if python in in_use else "info" if in_use and diagnosis.log else "warning"
        yield from _cuda_only(python, severity, diagnosis)
        if python in foreign:
            yield from _without_plugin(python, severity, diagnosis)
            yield from _companions(python, severity, diagnosis)
            yield from _rocm_from_pip(python, severity, diagnosis)
        if python.cxx_runtime and python in in_use and "cxx-runtime-old" in diagnosis.suspected:
            evidence = Evidence("Conda's programs load it in place of the system's", python.cxx_runtime)
            remedy = f"conda install --prefix {shlex.quote(python.prefix)} --channel conda-forge libstdcxx-ng"
            yield Observation("cxx-runtime-old", "error", evidence, remedy)


def _series(version: str) -> str:
    return ".".join(version.partition("+")[0].split(".")[:2])


def _companions(python: PythonEnvironment, severity: Severity, diagnosis: Diagnosis) -> Iterator[Observation]:
    torch = python.packages.get("torch", "")
    if not has_rocm_torch(python, diagnosis):
        return
    for name, pairs in diagnosis.landmarks.companions.items():
        version, wanted = python.packages.get(name), pairs.get(_series(torch))
        if version is None:
            continue
        if version.partition("+")[2].startswith(("cu", "cpu")):
            text = f"{name} {version} is not built for ROCm, and torch {torch} is"
        # Nightly builds run ahead of the table.
        elif wanted and _series(version) != wanted and "dev" not in torch:
            text = f"{name} {version} was built for another torch than {torch}, which goes with {name} {wanted}"
        else:
            continue
        requirement = f"{name}=={wanted}.*" if wanted else name
        options = source_options(torch, diagnosis)
        remedy = pip_command(python, "install", "--force-reinstall", "--no-deps", *options, requirement)
        remedy = remedy if options else replace_torch_command(python, diagnosis)
        yield Observation("torch-companion-mismatch", severity, Evidence(text, f"{python.site}/{name}"), remedy)


def _cuda_only(python: PythonEnvironment, severity: Severity, diagnosis: Diagnosis) -> Iterator[Observation]:
    if not diagnosis.is_for_amd or diagnosis.inspection.has_nvidia:
        return
    for name in python.cuda_only:
        evidence = Evidence(f"{name} {python.packages[name]} has code for CUDA and none for ROCm", python.site)
        program = next((each for each in diagnosis.programs.values() if name in each.packages), None)
        remedy = pip_command(python, "uninstall", name)
        if instead := diagnosis.landmarks.rocm_builds.get(name):
            remedy += f" && {pip_command(python, 'install', *instead)}"
        if program and program.workload in diagnosis.catalog.workloads:
            remedy = f"rocmenv install --with {program.workload}"
        # Programs go on without most of these, unless a log says otherwise.
        is_missed = program or "cuda-only-package" in diagnosis.suspected
        yield Observation("cuda-only-package", severity if is_missed else "info", evidence, remedy)


def _without_plugin(python: PythonEnvironment, severity: Severity, diagnosis: Diagnosis) -> Iterator[Observation]:
    """Reports a framework that came without its part for ROCm. That may be meant, unless a log misses the GPU."""
    for program in (each for each in diagnosis.programs.values() if each.rocm_packages):
        name = next((name for name in program.packages if name in python.packages), None)
        if name is None or not diagnosis.logged(program.messages) or "rocm" in python.packages[name]:
            continue
        if not any(fnmatch.filter(python.packages, pattern) for pattern in program.rocm_packages):
            text = f"{name} {python.packages[name]} came without {' or '.join(program.rocm_packages)}"
            remedy = f"rocmenv install --with {program.workload}"
            yield Observation("cuda-only-package", severity, Evidence(text, python.site), remedy)


def _rocm_from_pip(python: PythonEnvironment, severity: Severity, diagnosis: Diagnosis) -> Iterator[Observation]:
    packages = python.packages
    parts = {name: version for name, version in packages.items() if name == "rocm" or name.startswith("rocm-sdk-")}
    core = parts.get("rocm-sdk-core")
    if core is None:
        return
    options = source_options(f"+rocm{core}", diagnosis)
    if strays := [name for name, version in parts.items() if version != core]:
        text = f"rocm-sdk-core is {core}, and {strays[0]} is {parts[strays[0]]}"
        remedy = pip_command(python, "install", *options, *(f"{name}=={core}" for name in strays))
        yield Observation("mixed-rocm-versions", severity, Evidence(text, python.site), remedy)
    if SDK_LIBRARIES not in packages:
        return
    torch = packages.get("torch", "")
    project, version, stem = ("torch", torch, TORCH_DEVICE) if f"+rocm{core}" in torch else ("rocm", core, SDK_DEVICE)
    targets = [card.target.name for card in diagnosis.cards]
    if targets and not any(SDK_DEVICE + each in packages and stem + each in packages for each in targets):
        remedy = pip_command(python, "install", *options, f"{project}[device-{targets[0]}]=={version}")
        lacking = next(each + targets[0] for each in (stem, SDK_DEVICE) if each + targets[0] not in packages)
        evidence = Evidence(f"{project} {version} came without {lacking}, which holds the card's code", python.site)
        yield Observation("gfx-target-missing", severity, evidence, remedy)
