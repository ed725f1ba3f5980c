"""Whether another build of ROCm or PyTorch is worth trying, for a fault that nothing on the machine explains."""

import re
from collections.abc import Iterator

from rocmenv.doctor.checks.installations import installations, rocm_torches_in_use
from rocmenv.doctor.checks.targets import CRASH
from rocmenv.doctor.findings import Diagnosis, Evidence, Observation, torch_evidence
from rocmenv.doctor.pip import replace_torch_command
from rocmenv.doctor.remedies import trial_install
from rocmenv.planning.plan import Severity
from rocmenv.versions import parse_version

CAUSE = "release-fault"
_UNRELEASED = re.compile(r"\.dev\d|\d(?:a|rc)20\d{6}")


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    """Aims the guess at the copy that failed, where that is a nightly build or older than the cards' own choice."""
    # A crash without a word suggests no cause by itself, since any program may have one.
    is_bare_crash = bool(diagnosis.logged([CRASH])) and not diagnosis.suspected
    if not (CAUSE in diagnosis.suspected or is_bare_crash) or not diagnosis.cards:
        return
    severity: Severity = "warning" if is_bare_crash else "info"
    torches = rocm_torches_in_use(diagnosis)
    chosen = _chosen_rocm(diagnosis, ("pytorch",) if torches else ())
    if chosen is None:
        return
    for torch, python in torches[:1]:
        is_nightly = bool(_UNRELEASED.search(torch.version))
        if is_nightly or _is_older(torch.tree.version, chosen):
            state = "a nightly build" if is_nightly else f"for an older ROCm than {chosen}"
            evidence = torch_evidence(torch, f"torch {torch.version} is {state}")
            yield Observation(CAUSE, severity, evidence, replace_torch_command(python, diagnosis), is_guess=True)
    trees = [each for each in installations(diagnosis) if each.tree and not each.is_torch and not torches]
    versions = [each.release.rocm if each.release else each.tree.version for each in trees if each.tree]
    if trees and all(_is_older(version, chosen) for version in versions):
        evidence = Evidence(f"{trees[-1].label} is older than {chosen}, which suits the card")
        yield Observation(CAUSE, severity, evidence, f"rocmenv install --rocm {chosen}", is_guess=True)


def _chosen_rocm(diagnosis: Diagnosis, workloads: tuple[str, ...]) -> str | None:
    """The ROCm that a new environment would get here."""
    plan = trial_install(diagnosis, workloads=workloads, host=False)
    names = (each.release for each in (plan.environments if plan else ()))
    return next((release.rocm for name in names if (release := diagnosis.catalog.releases.get(name))), None)


def _is_older(version: str | None, other: str) -> bool:
    return bool(version) and parse_version(version or "")[:2] < parse_version(other)[:2]
