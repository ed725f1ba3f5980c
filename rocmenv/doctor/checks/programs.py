"""The known faults of programs, and whether a program's own ROCm has code for the cards."""

import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase

from rocmenv.catalog.diagnosis import Program, ProgramFault
from rocmenv.doctor.checks.installations import has_rocm_torch, installations, pythons_in_use, rocm_torches_in_use
from rocmenv.doctor.checks.targets import CRASH, why_unserved
from rocmenv.doctor.checks.variables import OVERRIDE, overridden_as
from rocmenv.doctor.findings import (
    Diagnosis,
    Evidence,
    Observation,
    drop_in_command,
    log_evidence,
    reinstall_command,
    setting_observation,
    torch_evidence,
)
from rocmenv.doctor.pip import replace_torch_command
from rocmenv.machine.inspection.model import Setting
from rocmenv.planning.plan import Severity
from rocmenv.planning.rules.programs import is_expected
from rocmenv.planning.rules.support import matching_releases
from rocmenv.versions import parse_version

NO_PART = "library-missing"
NO_CODE = ("gfx-target-missing", "gfx-target-dropped")


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    programs = diagnosis.programs
    for program in programs.values():
        yield from _own_rocm(program, diagnosis) if program.own_rocm else ()
    for fault in diagnosis.program_faults.values():
        yield from _fault(fault, programs[fault.program] if fault.program else None, diagnosis)


def _fault(fault: ProgramFault, program: Program | None, diagnosis: Diagnosis) -> Iterator[Observation]:
    """Observes one fault. A message that tells of it makes an error of what the machine shows, or else a guess."""
    targets = [card.target for card in diagnosis.cards]
    if fault.integrated and not all(target.integrated for target in targets):
        return
    if fault.nowhere_else and not (targets and is_expected(fault, targets)):
        return
    message = diagnosis.logged(fault.messages)
    is_foreseen = bool(targets) and is_expected(fault, targets) and not fault.doubtful
    if not (message or is_foreseen):
        return
    severity: Severity = "error" if message and not fault.doubtful else "warning"
    if fault.in_torch:
        found = list(_torches(fault, severity, diagnosis)) if message else []
    elif fault.rocm:
        found = list(_releases(fault, program, severity, bool(message), diagnosis))
    elif fault.needs_python:
        found = list(_pythons(fault, program, severity, diagnosis))
    elif fault.harmed_by:
        found = list(_harmful(fault, program, severity, bool(message), diagnosis))
    elif fault.needs:
        found = list(_needed(fault, program, severity, bool(message), diagnosis))
    else:
        way_around = Observation(fault.cause, severity, Evidence(fault.text), fault.remedy, is_guess=fault.doubtful)
        found = [way_around] if message else []
    yield from found
    if message and found:
        yield Observation(fault.cause, found[0].severity, log_evidence(message), is_guess=found[0].is_guess)


def _is_present(program: Program, diagnosis: Diagnosis) -> bool:
    inspection = diagnosis.inspection
    return (
        any(each.name == program.name for each in inspection.programs)
        or any(name in python.packages for python in inspection.pythons for name in program.packages)
        or bool(diagnosis.logged(program.messages))
    )


def _unit(program: Program | None, diagnosis: Diagnosis) -> str | None:
    units = (service.unit for service in diagnosis.inspection.services)
    return next((unit for unit in units if program and any(fnmatchcase(unit, each) for each in program.units)), None)


def _settings(name: str, unit: str | None, diagnosis: Diagnosis) -> list[Setting]:
    """The settings of a variable that a service sees, or with no `unit` a shell."""
    return [each for each in diagnosis.settings(name) if each.unit == unit]


def _setting_command(variables: dict[str, str], unit: str | None, file: str) -> str:
    assignments = " ".join(f"{name}={value}" for name, value in variables.items())
    return drop_in_command(unit, variables, file) if unit else f"export {assignments}"


def _releases(
    fault: ProgramFault, program: Program | None, severity: Severity, is_logged: bool, diagnosis: Diagnosis
) -> Iterator[Observation]:
    if not (_is_present(program, diagnosis) if program else is_logged):
        return
    for each in (each for each in installations(diagnosis) if each.tree and not each.is_torch):
        version = (each.release and each.release.rocm) or (each.tree and each.tree.version)
        if version and any(span.holds(parse_version(version)) for span in fault.rocm):
            yield Observation(fault.cause, severity, Evidence(f"{each.label}: {fault.text}"), fault.remedy)


def _torches(fault: ProgramFault, severity: Severity, diagnosis: Diagnosis) -> Iterator[Observation]:
    """Reports a PyTorch that was built for a release with the fault."""
    for torch, python in rocm_torches_in_use(diagnosis):
        if any(span.holds(parse_version(torch.tree.version or "")) for span in fault.rocm):
            evidence = torch_evidence(torch, f"torch {torch.version}: {fault.text}")
            yield Observation(fault.cause, severity, evidence, fault.remedy or replace_torch_command(python, diagnosis))


def _pythons(
    fault: ProgramFault, program: Program | None, severity: Severity, diagnosis: Diagnosis
) -> Iterator[Observation]:
    """Reports an environment whose Python made pip pass over the program's wheels for ROCm."""
    names, inspection = program.packages if program else (), diagnosis.inspection
    holding = [each for each in inspection.pythons if any(name in each.packages for name in names)]
    if diagnosis.logged(fault.messages):
        holding = pythons_in_use(diagnosis) or holding or list(inspection.pythons)
    for python in holding if not inspection.has_nvidia else ():
        has_rocm = has_rocm_torch(python, diagnosis)
        if python.python == fault.needs_python or (has_rocm and not set(names) & set(python.cuda_only)):
            continue
        place = shlex.quote(f"{python.prefix}-{fault.needs_python}")
        remedy = f"uv venv --python {fault.needs_python} {place}"
        if python.kind == "conda":
            remedy = f"conda create --prefix {place} python={fault.needs_python}"
        evidence = Evidence(f"it has Python {python.python}. {fault.text}", python.prefix)
        yield Observation(fault.cause, severity, evidence, remedy)


def _harmful(
    fault: ProgramFault, program: Program | None, severity: Severity, is_logged: bool, diagnosis: Diagnosis
) -> Iterator[Observation]:
    settings = [
        each for name, value in fault.harmed_by.items() for each in diagnosis.settings(name) if each.value == value
    ]
    # Without a message, only where the profile names the cards that it harms.
    for setting in settings if is_logged or fault.targets else ():
        yield setting_observation(fault.cause, severity, setting, f"and {fault.text[0].lower()}{fault.text[1:]}")
    if is_logged and not settings:
        # An image or a script may set it out of sight.
        remedy = _setting_command(fault.safe, _unit(program, diagnosis), fault.name)
        remedy = remedy if fault.safe else f"unset {' '.join(fault.harmed_by)}"
        yield Observation(fault.cause, "warning", Evidence(fault.text), remedy, (), is_guess=True)


def _needed(
    fault: ProgramFault, program: Program | None, severity: Severity, is_logged: bool, diagnosis: Diagnosis
) -> Iterator[Observation]:
    records = [each for each in diagnosis.machine.environments if set(each.workloads) & set(fault.workloads)]
    for record in (each for each in records if not fault.needs.keys() <= each.variables.keys()):
        evidence = Evidence(f"{record.name} does not set {', '.join(fault.needs)}. {fault.text}")
        yield Observation(fault.cause, severity, evidence, reinstall_command(record))
    unit = _unit(program, diagnosis)
    lacking = {
        name: value
        for name, value in fault.needs.items()
        if all(each.value != value for each in _settings(name, unit, diagnosis))
    }
    if lacking and (unit or not records) and (is_logged or (program and _is_present(program, diagnosis))):
        evidence = Evidence(f"{unit or 'this shell'} does not set {', '.join(lacking)}. {fault.text}")
        # Without a message it is not known whether this version of the program has the fault.
        yield Observation(
            fault.cause,
            severity if is_logged else "info",
            evidence,
            _setting_command(lacking, unit, fault.name),
            ("root",) if unit else (),
            is_guess=fault.doubtful,
        )


def _own_rocm(program: Program, diagnosis: Diagnosis) -> Iterator[Observation]:
    """Reports the cards that a program cannot use, because the ROCm that it brings has no code for them."""
    catalog, unit = diagnosis.catalog, _unit(program, diagnosis)
    installed = next((each for each in diagnosis.inspection.programs if each.name == program.name), None)
    if installed and installed.lacks_rocm and diagnosis.cards:
        # It may be meant to run on Vulkan.
        severity: Severity = (
            "error" if diagnosis.logged(program.messages) and NO_PART in diagnosis.suspected else "info"
        )
        evidence = Evidence(f"{program.title} came without its ROCm, which is a download of its own", installed.path)
        yield Observation(NO_PART, severity, evidence, f"rocmenv install --with {program.workload}")
        return
    tree = installed.rocm if installed and installed.rocm and installed.rocm.targets else None
    has_failed = diagnosis.logged([CRASH]) or any(each in diagnosis.suspected for each in NO_CODE)
    is_logged = bool(has_failed and diagnosis.logged(program.messages))
    named = " ".join(each.target or "" for each in diagnosis.log) if is_logged else ""
    overrides = [each.value for each in _settings(OVERRIDE, unit, diagnosis)]
    cards = [card.target for card in diagnosis.cards]
    if tree:
        codes = {code for target in cards for code in (target.name, target.generic)}
        codes |= {overridden_as(value, target) for target in cards for value in overrides}
        cards = cards if codes.isdisjoint(tree.targets) else []
    for target in cards:
        is_known = bool(tree) or target.name in named
        # Its libraries are out of sight, and this is a card that such bundles usually leave out.
        if not (is_known or (is_logged and target.borrows and not overrides and not named.strip())):
            continue
        remedy = f"rocmenv install --gpu {target.name} --with {program.workload}"
        text = (
            f"{program.title} brings its own ROCm, which {'has' if is_known else 'may have'} no code for {target.name}"
        )
        borrowing = target.borrows if not tree or (target.borrows and target.borrows.target in tree.targets) else None
        if borrowing:
            remedy = _setting_command({OVERRIDE: borrowing.override}, unit, "gfx")
            text += f" unless {unit or 'the shell'} sets {OVERRIDE}={borrowing.override}"
        cause = why_unserved(target, matching_releases("latest", catalog)[0], catalog)
        evidence = Evidence(text, tree.kernels if tree else None)
        severity = "error" if is_logged and is_known else "warning"
        yield Observation(cause, severity, evidence, remedy, ("root",) if unit else (), is_guess=not is_known)
