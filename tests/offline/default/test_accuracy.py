"""The statistical claims. Each bound allows three Monte Carlo standard errors."""

import math

import pytest

from benchmarks.accuracy import coverage, false_alarms, power
from benchmarks.signals import CHANGING, HARD, MEASURED, ORDINARY

RUNS = 200


def error(share, runs=RUNS):
    return 3 * math.sqrt(share * (1 - share) / runs)


@pytest.mark.parametrize("n", [50, 200, 1000])
@pytest.mark.parametrize("noise", ORDINARY)
def test_ordinary_noise_is_well_within_alpha(noise, n):
    assert false_alarms(ORDINARY[noise], n, RUNS) <= 0.025 + error(0.025)


@pytest.mark.parametrize("noise", ["walk, t5 steps", "faint trend", "1/f", "spikes", "80% zeros"])
def test_the_hardest_noise_is_near_alpha(noise):
    assert false_alarms(HARD[noise], 200, 3 * RUNS) <= 0.05 + error(0.05, 3 * RUNS)


def test_a_stricter_alpha_is_kept_too():
    assert false_alarms(HARD["walk, t5 steps"], 200, 600, alpha=0.01) <= 0.01 + error(0.01, 600)


def test_assuming_independence_trades_false_alarms_for_power():
    assert false_alarms(ORDINARY["normal"], 200, RUNS, independent=True) <= 0.05
    assert false_alarms(ORDINARY["AR 0.9"], 200, 50, independent=True) > 0.5
    plain, assuming = (
        power(CHANGING["2 sd in 50"], RUNS, independent=each).mean() for each in (False, True)
    )
    assert assuming > plain + 0.1


@pytest.mark.parametrize(
    ("signal", "target", "runs"),
    [
        ("blocks", 0.86, 30),
        ("fms", 0.94, 100),
        ("mix", 0.88, 100),
        ("long", 0.99, 3),
        ("teeth10", 0.79, RUNS),
        ("stairs10", 0.87, RUNS),
        ("1 sd in 200", 0.76, RUNS),
        ("4 sd in 30", 0.87, RUNS),
        ("3 sd in 50", 0.90, RUNS),
        ("2 sd in 50", 0.61, RUNS),
        ("1.5 sd in 60", 0.52, RUNS),
        ("2 sd in 100", 0.94, RUNS),
        ("8 in a walk", 0.99, RUNS),
        ("kink", 0.8, RUNS),
        ("spread x3", 0.8, RUNS),
    ],
)
def test_power(signal, target, runs):
    scores = power(CHANGING[signal], runs)
    assert scores.mean() >= target - 3 * scores.std(ddof=1) / math.sqrt(runs)


@pytest.mark.parametrize(("n", "size", "noise"), MEASURED)
def test_intervals_cover(n, size, noise):
    assert coverage(n, size, noise, RUNS).min() >= 0.95 - error(0.95, 0.7 * RUNS)
