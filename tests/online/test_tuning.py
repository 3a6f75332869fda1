import json

import numpy as np
import pytest
from matplotlib.figure import Figure

from shiftpoint import InputError, Monitor
from shiftpoint.online import Cusum, tune
from shiftpoint.online.replay import labelled, replay, resampled
from shiftpoint.simulate import steps

CHART = Cusum(baseline=0, sigma=1, side="rise")
HISTORY = steps(2100, levels=[0, 1.5] * 3 + [0])


@pytest.mark.parametrize(
    ("miss_cost", "threshold", "cost", "current"),
    [(1, 7.154, 0.821, 2.302), (10, 4.708, 4.931, 5.025), (100, 2.907, 21.226, 32.245)],
)
def test_the_closed_form(miss_cost, threshold, cost, current):
    found = tune(None, detector=CHART, every=1000, shift=1, deadline=10, miss_cost=miss_cost)
    assert found.threshold == pytest.approx(threshold, abs=0.1)  # half a step of the grid
    assert (found.cost, found.current_cost) == pytest.approx((cost, current), rel=0.003)


def test_a_replayed_history_comes_near_the_closed_form():
    noise = steps(21_000, changes=[])
    options = {"detector": CHART, "every": 1000, "shift": 1, "deadline": 10, "n_resamples": 8}
    found = tune(noise, **options)
    # Each rise has a fall, so twice the values. A running chart is a little ahead of a new one.
    exact = tune(None, **options | {"every": 2000})
    assert 0.75 * exact.cost < found.cost / found.settings["changes"] < 1.1 * exact.cost
    assert exact.arl0_range[0] / 2 < found.arl0 < 2 * exact.arl0_range[1]


@pytest.mark.parametrize(
    ("deadline", "tolerance", "expected"),
    [(5, 0, (1, 0, 3)), (2, 0, (1, 1, 0)), (5, 25, (0, 0, 0))],
)
def test_hits_late_alarms_and_false_ones(deadline, tolerance, expected):
    values = np.repeat([0.0, 2.0, 0.0], 50)
    values[[30, 31]] = 9, -9
    chart = CHART.fresh(threshold=4)
    found = replay(chart, labelled(values, np.array([50, 100]), chart), deadline, tolerance)
    assert found == expected


def test_resampling_keeps_segments_and_phases():
    values = np.arange(100.0)
    copy = resampled(
        labelled(values, np.array([45]), Monitor()), 7, np.random.default_rng(0)
    ).values
    assert (copy[:45].max() < 45 <= copy[45:].min(), np.array_equal(copy, values)) == (True, False)
    assert np.array_equal(copy % 7, values % 7)


def test_dearer_misses_ask_for_more_alarms_and_the_labels_are_found():
    cheap, dear = (tune(HISTORY, miss_cost=cost, deadline=8, n_resamples=10) for cost in (0.5, 50))
    assert cheap.arl0 > 3 * dear.arl0
    assert (dear.settings["changes"], "detected" in dear.notes[0]) == (6, True)
    assert dear.detector.settings["arl0"] == dear.arl0
    assert (
        len(json.loads(json.dumps(dear.to_dict()))["curve"]["cost"]) == len(dear.to_frame()) == 40
    )
    dear.plot(Figure().add_subplot()).figure.draw_without_rendering()


@pytest.mark.parametrize(
    ("history", "options", "words"),
    [
        (HISTORY[:300], {}, "no change"),
        (HISTORY, {"changes": [5000]}, "beyond"),
        (HISTORY, {"every": 100}, "together"),
        (HISTORY, {"miss_cost": -1}, "miss_cost"),
        (HISTORY, {"n_resamples": 10**6}, "limit"),
        (None, {}, "without a history"),
    ],
)
def test_bad_input(history, options, words):
    with pytest.raises(InputError, match=words):
        tune(history, **options)


def test_changes_are_a_list():
    with pytest.raises(InputError, match="list of indices"):
        tune([1, 2, 3], changes=2)


def test_changes_are_not_planted_in_a_gap():
    with pytest.raises(InputError, match="has no value"):
        tune([None] * 100 + [1, 2] * 50, changes=[], every=50, shift=1)
