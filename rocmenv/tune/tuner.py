"""Builds profiles/tune/tuner.cpp in an environment and runs it, so that a kernel's crash or hang costs only itself."""

import os
import shutil
import signal
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from rocmenv.environments.store import Record
from rocmenv.environments.tuning import OVERRIDE_FILE
from rocmenv.errors import RefusedError, RocmenvError
from rocmenv.resources import shipped_directory
from rocmenv.tune.decide import Trial, Verdict
from rocmenv.tune.products import Product
from rocmenv.verify.session import CommandResult, Session

VULKAN_HINT = "try Vulkan, which needs no rocBLAS: rocmenv add llama.cpp:vulkan"
KERNELS_PER_PROCESS = 128
# This makes Tensile name each kernel that it launches.
_NAME_KERNELS = "TENSILE_DB=0x8000"
_KERNEL_NAME = "Running kernel: "
# These would log or print inside the timed calls, or choose the kernel.
_UNSET = (OVERRIDE_FILE, "ROCBLAS_LAYER", "ROCBLAS_CHECK_NUMERICS", "TENSILE_DB", "TENSILE_SOLUTION_INDEX")


class TunerError(RocmenvError):
    """The program failed, and no kernel is to blame."""

    def __init__(self, ran: CommandResult) -> None:
        super().__init__("tuner-failed", f"the tuner {ran.describe_failure(ran.error_lines)}", "rocmenv verify")


class Tuner:
    """The built program. `seconds` is the limit for one kernel."""

    def __init__(self, session: Session, seconds: int) -> None:
        self._session = session
        self._seconds = seconds

    def candidates(self, product: Product) -> list[int]:
        ran = self._run(["list", *_words(product)])
        listed = [line.split()[1:] for line in _lines(ran) if line.startswith("candidates")]
        if ran.status or not listed:
            raise TunerError(ran)
        return sorted(set(map(int, listed[0])) - {0})

    def time(self, product: Product, indexes: Sequence[int], rounds: int) -> dict[int, Trial]:
        """Checks each kernel against the CPU, and times the right ones in interleaved rounds."""
        trials: dict[int, Trial] = {}
        for start in range(0, len(indexes), KERNELS_PER_PROCESS):
            trials |= self._try(product, indexes[start : start + KERNELS_PER_PROCESS], rounds)
        return trials

    def observe(self, product: Product, index: int, overrides: str | None = None) -> Trial:
        """Checks one kernel in a new process and learns its name. `overrides` is the text of an override file."""
        variables = [_NAME_KERNELS]
        if overrides is not None:
            path = self._session.directory / "overrides.csv"
            path.write_text(overrides)
            variables.append(f"{OVERRIDE_FILE}={path}")
        return self._try(product, [index], 0, variables)[index]

    def _try(
        self, product: Product, indexes: Sequence[int], rounds: int, variables: Sequence[str] = ()
    ) -> dict[int, Trial]:
        """Starts the program again, without the kernel that ended it, until it gets to the end."""
        out: dict[int, Trial] = {}
        while left := [index for index in indexes if index not in out]:
            ran = self._run(["try", *_words(product), *map(str, (self._seconds, rounds, *left))], variables)
            trials, unfinished = read_trials(_lines(ran))
            if not ran.status and unfinished is None and trials.keys() == set(left):
                return out | trials
            if unfinished is None or ran.timed_out:
                raise TunerError(ran)
            out |= {index: trial for index, trial in trials.items() if trial.verdict == "wrong"}
            out[unfinished] = Trial("hung" if ran.status == 128 + signal.SIGALRM else "failed")
        return out

    def _run(self, arguments: Sequence[str], variables: Sequence[str] = ()) -> CommandResult:
        return self._session.run(["env", *(f"--unset={name}" for name in _UNSET), *variables, "./tuner", *arguments])


def build_tuner(session: Session, record: Record) -> str:
    """Builds the program and returns the path of the rocBLAS that it loads. Refuses where that cannot be tuned."""
    name, prefix = record["name"], record["prefix"]
    larger = "rocmenv install" if record["external"] else f"rocmenv install --name {name} --usecase math"
    hint = f"for one that has it: {larger}; or {VULKAN_HINT}"
    for source in ("tuner.cpp", "matrices.h"):
        shutil.copyfile(shipped_directory("profiles") / "tune" / source, session.directory / source)
    flags = [f"-I{prefix}/include", f"-L{prefix}/lib", "-lrocblas", "-ldl"]
    built = session.run(["hipcc", "-O2", "-std=c++17", "tuner.cpp", "-o", "tuner", *flags])
    if built.status == 127:
        raise RefusedError("cannot-tune", f"{name} has no compiler to build the tuner with", hint)
    if built.status and any("rocblas.h" in line and "error" in line for line in built.error_lines):
        raise RefusedError("cannot-tune", f"{name} has no rocBLAS to build against", hint)
    if built.status:
        raise RocmenvError("tuner-failed", f"hipcc {built.describe_failure(built.error_lines)}", "rocmenv verify")
    about = session.run(["./tuner", "about"])
    facts = {key: value for key, _, value in (line.partition(" ") for line in _lines(about))}
    if about.status or "library" not in facts:
        raise TunerError(about)
    for fact, lack in (("solutions", "cannot list its kernels"), ("overrides", "cannot be told which kernel to use")):
        if fact not in facts:
            hint = f"`rocmenv list --available` shows newer releases; or {VULKAN_HINT}"
            raise RefusedError("cannot-tune", f"the rocBLAS of {name} {lack}, so it cannot be tuned", hint)
    return facts["library"]


def read_trials(lines: Sequence[str]) -> tuple[dict[int, Trial], int | None]:
    """Returns what the program reported of each kernel, and the kernel that was running if it did not reach its end."""
    verdicts: dict[int, Verdict] = {}
    seconds, kernels = defaultdict(list), {}
    running = None
    for line in lines:
        match line.split():
            case ["begin", index]:
                running = int(index)
            case ["right" | "wrong" as verdict, index]:
                verdicts[int(index)] = "right" if verdict == "right" else "wrong"
            case ["seconds", index, time]:
                seconds[int(index)].append(float(time))
            case ["end"]:
                running = None
            case _ if line.startswith(_KERNEL_NAME):
                kernels[running] = line.removeprefix(_KERNEL_NAME)
    trials = {each: Trial(found, tuple(seconds[each]), kernels.get(each, "")) for each, found in verdicts.items()}
    return trials, running


def _words(product: Product) -> list[str]:
    return [str(value) for value in msgspec.structs.astuple(product)]


def _lines(ran: CommandResult) -> list[str]:
    """The whole lines of output. `ran.lines` cuts long ones, and kernels' names differ at their ends."""
    return os.fsdecode(ran.stdout).split("\n")[:-1]
