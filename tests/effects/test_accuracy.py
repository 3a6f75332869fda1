"""The statistical claims, by the cases of the benchmark.

With 400 runs, a share of 5% has a standard error of 1.1 points, so 8% is nearly three above it.
"""

import pytest

from benchmarks.effect_accuracy import (
    DIVISIVE,
    IMPACT,
    SINGLE,
    counts,
    divisive,
    interrupted,
    single,
)

RUNS, MOST_FALSE = 400, 0.08

SLOW_WAVES = "AR 0.9 and equal noise"


@pytest.mark.parametrize("name", ["normal", SLOW_WAVES, "AR 0.5, rounded", "20 columns of AR 0.5"])
def test_e_divisive_holds_its_rate(name):
    assert divisive(DIVISIVE[name], 120, 0, RUNS) < MOST_FALSE


def test_e_divisive_has_power_and_its_textbook_form_needs_independence():
    assert divisive(DIVISIVE["AR 0.5"], 200, 2, 50) >= 0.9
    assert divisive(DIVISIVE["AR 0.5"], 200, 0, 50, independent=True) > 0.4
    assert 0.02 < divisive(DIVISIVE["normal"], 80, 0, RUNS, independent=True) < MOST_FALSE


@pytest.mark.parametrize(
    "name", ["AR 0.5", SLOW_WAVES, "t3", "mean 20, dispersion 11", "binomial, dispersion 3"]
)
def test_single_change_holds_its_rate(name):
    assert single(SINGLE[name], 60, 0, RUNS, n_resamples=99)[0] < MOST_FALSE


def test_single_change_holds_its_rate_on_few_values_and_growing_exposure():
    assert single(SINGLE["AR 0.5"], 15, 0, RUNS, n_resamples=99)[0] < MOST_FALSE
    assert single(counts(20, 10, growth=100), 200, 0, RUNS, n_resamples=99)[0] < MOST_FALSE


@pytest.mark.parametrize(("name", "size"), [("AR 0.5", 2), ("mean 20, dispersion 3", 0.5)])
def test_single_change_finds_and_covers(name, size):
    """Under about 100 values, such steps are hard to tell from slow waves."""
    power, *covered = single(SINGLE[name], 120, size, RUNS, n_resamples=99)
    assert (power > 0.6, min(covered) > 0.91) == (True, True)


@pytest.mark.parametrize("name", ["AR 0.5", "mean 20, dispersion 11", "curved trend"])
def test_impact_holds_its_rate(name):
    (headline, _), (linear, _) = interrupted(IMPACT[name], 60, 0, RUNS)
    assert headline < MOST_FALSE
    assert (linear > MOST_FALSE) == (name == "curved trend")


def test_impact_holds_its_rate_under_slow_waves():
    assert interrupted(IMPACT[SLOW_WAVES], 200, 0, RUNS)[0, 0] < MOST_FALSE


def test_impact_finds_and_covers_a_step_on_a_curve():
    (power, covered), _ = interrupted(IMPACT["curved trend"], 60, 3, RUNS)
    assert (power > 0.6, covered > 0.92) == (True, True)
