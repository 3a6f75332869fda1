"""The statistical claims. Each bound allows three Monte Carlo standard errors."""

import math

import numpy as np
import pytest

from benchmarks import event_study
from benchmarks.event_accuracy import false_alarms, false_waves, one_change, silences, true_waves
from benchmarks.event_signals import FLAT, STEADY, STEPPING

RUNS = 400
SLOW_CLUSTERS = {"Hawkes 0.5, decay 0.25": 0.065}
NOISY_COUNTS = {"mean 20, size 0.5": 0.08, "log-AR 0.9": 0.05}


def error(share):
    return 3 * math.sqrt(share * (1 - share) / RUNS)


@pytest.mark.parametrize("n", [50, 200, 1000])
@pytest.mark.parametrize("name", STEADY)
def test_false_alarms(name, n):
    claim = SLOW_CLUSTERS.get(name, 0.05)
    assert false_alarms(STEADY[name], n, RUNS) <= claim + error(claim)


def test_the_textbook_method_holds_only_for_poisson_events():
    assert false_alarms(STEADY["Poisson"], 200, RUNS, dispersion=1) <= 0.05
    assert false_alarms(STEADY["Hawkes 0.5, decay 1"], 200, 50, dispersion=1) > 0.6


def test_the_sequential_method_holds_on_tied_poisson_events():
    assert false_alarms(STEADY["dates, 3 a day"], 200, RUNS, method="sequential") <= 0.05


@pytest.mark.parametrize(
    ("name", "errors"),
    [
        ("1 to 2", (2, 12)),
        ("1 to 3", (0.74, 3)),
        ("3 to 1", (0.83, 3.9)),
        ("1 to 3, Hawkes 0.5", (2.7, 13)),
    ],
)
def test_location_and_coverage(name, errors):
    share, found, covered = one_change(*STEPPING[name], 10 * RUNS)  # quantiles need more
    assert share >= 0.9
    assert (found <= 1.25 * np.array(errors)).all()
    assert covered.min() >= 0.92


def test_a_long_silence_is_found():
    assert silences(100, RUNS) >= 0.97 - error(0.97)


@pytest.mark.parametrize(
    ("branching", "size", "claim"),
    [(0, 125, 0.36), (0, 250, 0.96), (0.5, 500, 0.8), (0.5, 1000, 0.98)],
)
def test_the_study(branching, size, claim):
    found = event_study.trial(event_study.METHODS["default"], branching, size, RUNS)
    assert event_study.share_right(found) >= claim - error(claim)


def test_the_study_draws_its_figure(tmp_path):
    event_study.main(tmp_path / "study.png", runs=1)
    assert (tmp_path / "study.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", FLAT)
def test_flat_counts_seldom_show_a_wave(name):
    claim = NOISY_COUNTS.get(name, 0.01)
    assert false_waves(FLAT[name], RUNS) <= claim + error(claim)


def test_three_waves_are_found():
    share, peak_error = true_waves(RUNS)
    assert (share >= 0.99, peak_error <= 4) == (True, True)
