"""The rungs that build a program with the environment's compiler, run it on a card and compare with the CPU."""

import re
import shutil
from collections.abc import Sequence

import msgspec

from rocmenv.verify.binaries import read_code
from rocmenv.verify.byte_range import DamagedError
from rocmenv.verify.coverage import Need, match
from rocmenv.verify.files import LocalFiles
from rocmenv.verify.profile import DIRECTORY, Probe, load_profile
from rocmenv.verify.results import DOCTOR, Rung, Status, listed
from rocmenv.verify.runtime import CardResult
from rocmenv.verify.session import CommandResult, Session
from rocmenv.verify.subject import Subject


class ProbeBuild(msgspec.Struct, frozen=True):
    program: str
    problem: str | None = None
    evidence: tuple[str, ...] = ()


class ProbeRunner:
    """Builds each probe once for all cards, as their owner's programs would be."""

    def __init__(self, subject: Subject, session: Session, needs: Sequence[Need]) -> None:
        self._subject = subject
        self._session = session
        self._targets = tuple(dict.fromkeys(map(self._target_for, needs)))
        self._builds: dict[tuple[str, tuple[str, ...]], ProbeBuild] = {}
        self._sources = shutil.copytree(DIRECTORY, session.directory / "sources", copy_function=shutil.copyfile)

    def try_compiler(self, need: Need) -> Rung:
        profile = load_profile()
        build = self._build_for(next(iter(profile.probes.values())), need)
        if build.problem:
            return Rung("compiler", "failed", build.problem, DOCTOR, need.card, evidence=build.evidence)
        return Rung("compiler", "passed", f"{profile.compiler} builds for {self._target_for(need)}", target=need.card)

    def run(self, name: str, probe: Probe, unit: CardResult, need: Need) -> Rung:
        build = self._build_for(probe, need)
        status: Status = "failed"
        if build.problem:
            message, evidence = build.problem, build.evidence
        else:
            outcome = self._session.run([build.program, unit.slot, str(unit.nth), *map(str, probe.sizes)])
            status, message = judge_run(probe, outcome)
            evidence = tuple((outcome.lines + outcome.error_lines)[-10:])
        hint = DOCTOR if status == "failed" else ""
        return Rung(name, status, message, hint, unit.rung.target, unit.rung.pci_address, evidence)

    def _target_for(self, need: Need) -> str:
        """The target to build for on a card: the environment's own, which is a sibling's where code is borrowed."""
        return match(self._subject.environment.build_targets, need) or need.processors[0]

    def _build_for(self, probe: Probe, need: Need) -> ProbeBuild:
        """Builds a probe for all cards together, or failing that for this one alone.

        One target that the compiler does not know must not keep the other cards from being tried.
        """
        together = self._build(probe, self._targets)
        return self._build(probe, (self._target_for(need),)) if together.problem else together

    def _build(self, probe: Probe, targets: tuple[str, ...]) -> ProbeBuild:
        if (probe.source, targets) not in self._builds:
            self._builds[probe.source, targets] = self._compile(probe, targets, f"./probe-{len(self._builds)}")
        return self._builds[probe.source, targets]

    def _compile(self, probe: Probe, targets: tuple[str, ...], program: str) -> ProbeBuild:
        compiler, prefix = load_profile().compiler, self._subject.environment.prefix
        flags = [flag.replace("{prefix}", prefix) for flag in probe.flags]
        architectures = [f"--offload-arch={target}" for target in targets]
        source = f"{self._sources.name}/{probe.source}"
        outcome = self._session.run([f"{prefix}/bin/{compiler}", *architectures, source, *flags, "-o", program])
        evidence = tuple(outcome.error_lines[-10:])
        if outcome.status:
            return ProbeBuild(program, f"{compiler} {outcome.describe_failure(outcome.error_lines)}", evidence)
        if probe.library:
            # Its kernels are the library's.
            return ProbeBuild(program)
        try:
            with LocalFiles().open(str(self._session.directory / program)) as span:
                built = {target.split(":")[0] for bundle in read_code(span).bundles for target in bundle}
        except (OSError, DamagedError):
            built = set()
        if missing := [target for target in targets if target not in built]:
            return ProbeBuild(
                program, f"{compiler} reported success, but built no code for {listed(missing)}", evidence
            )
        return ProbeBuild(program)


def judge_run(probe: Probe, outcome: CommandResult) -> tuple[Status, str]:
    """The status and message for a probe's run.

    Passing takes a clean end and a comparison for every size, since silence is what a broken library gives too.
    """
    if outcome.status:
        return "failed", f"the test of {probe.title} {outcome.describe_failure(outcome.error_lines)}"
    reports = (re.fullmatch(r"compared (\d+) (\d+) ([1-9]\d*) ?(\w*)", line) for line in outcome.lines)
    compared = {_case(int(found[1]), found[4]): (int(found[2]), int(found[3])) for found in reports if found}
    wanted = [_case(size, part) for size in probe.sizes for part in probe.parts or ("",)]
    if missing := [case for case in wanted if case not in compared]:
        return "failed", f"the test of {probe.title} ended before {missing[0]} was compared"
    wrong = [f"{bad} of {total} values at {case}" for case, (bad, total) in compared.items() if bad]
    if wrong:
        return "failed", f"wrong results from {probe.title}, although every call reported success: {', '.join(wrong)}"
    return "passed", f"{probe.title} gave the same {sum(total for _, total in compared.values())} values as the CPU"


def _case(size: int, part: str) -> str:
    return f"size {size} ({part})" if part else f"size {size}"
