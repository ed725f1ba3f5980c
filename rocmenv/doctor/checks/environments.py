"""Whether each environment that rocmenv made is still whole, and still fits the system, its Python and its store."""

import shlex
from collections.abc import Iterator

from rocmenv.doctor.findings import Diagnosis, Evidence, Observation, reinstall_command
from rocmenv.environments.venvs import STRIPPED
from rocmenv.formats.record import Environment
from rocmenv.planning.kinds.outdated import lost_packages, venv_fault, why_unpackaged

BROKEN = "environment-broken"


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    for each in diagnosis.machine.own_environments:
        fault = venv_fault(each, diagnosis.machine)
        if fault:
            is_stripped = fault.startswith(STRIPPED)
            cause = BROKEN if is_stripped else "environment-outdated"
            evidence = Evidence(f"{each.name} {fault}")
            yield Observation(cause, "error", evidence, reinstall_command(each), fixable=is_stripped)
        if reason := why_unpackaged(each, diagnosis.context):
            yield _unpackaged(each, reason, diagnosis)
        if gone := _missing_parts(each, diagnosis, venv_is_judged=bool(fault)):
            evidence = Evidence(f"{each.name} lacks {', '.join(gone)}")
            yield Observation(BROKEN, "error", evidence, reinstall_command(each))


def stripped_environments(diagnosis: Diagnosis) -> list[tuple[Environment, str]]:
    """The environments that have lost their virtual environment or a part of it, each with its fault."""
    faults = ((each, venv_fault(each, diagnosis.machine)) for each in diagnosis.machine.environments)
    return [(each, fault) for each, fault in faults if fault and fault.startswith(STRIPPED)]


def _unpackaged(environment: Environment, reason: str, diagnosis: Diagnosis) -> Observation:
    """The observation for an environment whose release has no packages for this system.

    AMD's packages may go on working. The distribution's have been replaced, which makes the record untrue.
    """
    evidence = Evidence(f"{environment.name} {reason}")
    if environment.channel == "distro" or lost_packages(environment, diagnosis.context):
        return Observation("environment-outdated", "error", evidence, reinstall_command(environment))
    return Observation("environment-outdated", "warning", evidence, f"rocmenv upgrade {shlex.quote(environment.name)}")


def _missing_parts(environment: Environment, diagnosis: Diagnosis, *, venv_is_judged: bool) -> list[str]:
    machine = diagnosis.machine
    if environment.kind == "container":
        return [image for image in machine.probed.missing_images if image == environment.details.get("image")]
    needed = list(environment.packages) if environment.kind == "system" else []
    needed += [name for build in environment.builds.values() for name in build.packages]
    gone = [name for name in dict.fromkeys(needed) if name not in machine.apt.packages]
    prefixes = {tree.prefix for tree in diagnosis.inspection.trees}
    if environment.kind == "venv" and environment.prefix not in ("", *prefixes) and not venv_is_judged:
        gone.append(environment.prefix)
    return gone
