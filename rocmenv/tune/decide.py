"""Which kernel to keep, from what the trials showed. These are pure functions."""

import statistics
from collections.abc import Mapping
from typing import Literal

import msgspec

# In place of a kernel's index: whatever rocBLAS chooses.
OWN_CHOICE = 0
SCREENING_ROUNDS = 3
FINALISTS = 5
FINAL_ROUNDS = 15
# A kernel that is no faster loses at most one of 15 rounds in 1 of 2,048 finals.
MOST_ROUNDS_LOST = 1
LEAST_GAIN = 0.03

Verdict = Literal["right", "wrong", "failed", "hung"]


class Trial(msgspec.Struct, frozen=True):
    verdict: Verdict
    # The time of one call, in each round.
    seconds: tuple[float, ...] = ()
    kernel: str = ""

    @property
    def median(self) -> float | None:
        return statistics.median(self.seconds) if self.verdict == "right" and self.seconds else None


def fastest(trials: Mapping[int, Trial]) -> list[int]:
    """The candidates that were right, the fastest first."""
    timed = {index: median for index, trial in trials.items() if index != OWN_CHOICE and (median := trial.median)}
    return sorted(timed, key=lambda index: (timed[index], index))


def worth_keeping(final: Mapping[int, Trial]) -> list[int]:
    """The candidates to prefer to rocBLAS's own choice, the best first. If that is not right, every right one is."""
    own = final[OWN_CHOICE]
    return [index for index in fastest(final) if own.verdict != "right" or beats(final[index], own)]


def beats(candidate: Trial, own: Trial) -> bool:
    """Whether a candidate is faster beyond the noise. Comparing round by round cancels a drifting clock."""
    ratios = [mine / theirs for mine, theirs in zip(candidate.seconds, own.seconds, strict=True)]
    lost = sum(ratio >= 1 for ratio in ratios)
    return len(ratios) >= FINAL_ROUNDS and lost <= MOST_ROUNDS_LOST and statistics.median(ratios) <= 1 - LEAST_GAIN
