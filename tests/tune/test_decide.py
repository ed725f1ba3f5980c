"""Which kernel is kept, from made-up timings."""

import random

import pytest

from rocmenv.tune.decide import FINAL_ROUNDS, FINALISTS, OWN_CHOICE, Trial, fastest, worth_keeping


def timed(seconds, chance=None, noise=0.0):
    return Trial(
        "right", tuple(seconds * (chance.lognormvariate(0, noise) if chance else 1) for _ in range(FINAL_ROUNDS))
    )


def test_only_right_candidates_are_ranked():
    trials = {OWN_CHOICE: timed(1), 1: timed(3), 2: Trial("wrong", (0.1,)), 3: timed(2), 4: Trial("hung")}
    assert fastest(trials) == [3, 1]


@pytest.mark.parametrize(("seconds", "kept"), [(0.5, [1]), (0.96, [1]), (0.98, []), (1, []), (2, [])])
def test_a_steady_gain_must_still_be_worth_having(seconds, kept):
    assert worth_keeping({OWN_CHOICE: timed(1), 1: timed(seconds)}) == kept


@pytest.mark.parametrize("noise", [0.02, 0.1, 0.5])
def test_noise_alone_hardly_ever_wins(noise):
    chance = random.Random(2)
    finals = [{index: timed(1, chance, noise) for index in range(FINALISTS + 1)} for _ in range(1000)]
    assert sum(bool(worth_keeping(final)) for final in finals) <= 6


def test_a_real_gain_is_found_through_noise():
    chance = random.Random(3)
    finals = [{OWN_CHOICE: timed(1, chance, 0.03), 1: timed(0.9, chance, 0.03)} for _ in range(200)]
    assert sum(bool(worth_keeping(final)) for final in finals) >= 195


def test_a_drifting_clock_and_one_disturbed_round_do_not_hide_a_gain():
    own = tuple(1 + round / 5 for round in range(FINAL_ROUNDS))
    mine = (50, *(seconds * 0.9 for seconds in own[1:]))
    assert worth_keeping({OWN_CHOICE: Trial("right", own), 1: Trial("right", mine)}) == [1]


def test_a_few_rounds_prove_nothing():
    assert worth_keeping({OWN_CHOICE: Trial("right", (2, 2, 2)), 1: Trial("right", (1, 1, 1))}) == []


@pytest.mark.parametrize("verdict", ["wrong", "failed", "hung"])
def test_any_right_kernel_is_better_than_a_faulty_own_choice(verdict):
    assert worth_keeping({OWN_CHOICE: Trial(verdict), 1: timed(900), 2: Trial("wrong"), 3: timed(800)}) == [3, 1]
