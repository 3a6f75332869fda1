import json
import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

from shiftpoint import InputError
from shiftpoint.offline import penalty_path, segment
from tests.models.slow_costs import least_by_count, slow_cost
from tests.offline.slow_searches import generate

VALUES = generate("mean", "walk", 0, 200)[:, 0]


@settings(max_examples=40)
@given(
    name=st.sampled_from(["mean", "poisson", "median"]),
    style=st.sampled_from(["steps", "ties", "flat", "curve"]),
    seed=st.integers(0, 2**32),
    min_size=st.integers(2, 4),
    penalty_range=st.sampled_from([(0, math.inf), (0.5, 6), (2, 2)]),
)
def test_the_steps_tile_the_range_and_each_is_best_throughout(
    name, style, seed, min_size, penalty_range
):
    data = generate(name, style, seed, 40)
    least = least_by_count(slow_cost(name, data), len(data), min_size)
    path = penalty_path(data, name, min_size=min_size, penalty_range=penalty_range)
    assert (path[-1].penalty_low, path[0].penalty_high) == penalty_range
    for fewer, more in pairwise(path):
        assert fewer.penalty_low == more.penalty_high
        assert len(fewer.changes) < len(more.changes)
    # The least objective is concave in the penalty, so the ends of a step vouch for all of it.
    for step in path:
        for penalty in step.penalty_low, min(step.penalty_high, 1e6):
            best = (least + penalty * np.arange(len(least))).min()
            assert step.changes.cost + penalty * len(step.changes) == pytest.approx(best, abs=1e-6)


def test_at_agrees_with_segment_within_the_path_only():
    path = penalty_path(VALUES, penalty_range=(0.5, 50))
    for penalty in np.geomspace(0.5, 50, 12):
        assert np.array_equal(path.at(penalty).indices, segment(VALUES, penalty=penalty).indices)
    with pytest.raises(InputError, match=r"covers the penalties 0\.5 to 50; got 60"):
        path.at(60)


@pytest.mark.parametrize(("options", "most"), [({}, 20), ({"max_changes": 3}, 3)])
def test_max_changes_cuts_the_whole_path_short(options, most):
    whole = penalty_path(VALUES, penalty_range=(0, math.inf))
    expected = [step.penalty_low for step in whole if len(step.changes) <= most]
    assert len(expected) < len(whole)
    assert [step.penalty_low for step in penalty_path(VALUES, **options)] == pytest.approx(expected)


def test_a_huge_value_leaves_the_small_penalties_right():
    values = VALUES.copy()
    values[70] = 1e15
    path = penalty_path(values)
    assert np.array_equal(path.at(5).indices, segment(values, penalty=5).indices)
    assert any("orders of magnitude" in note for note in path.notes)


def test_a_wide_range_of_values_leaves_the_large_penalties_in_the_path():
    values = np.arange(3000.0) ** 3
    path = penalty_path(values, max_changes=3)
    assert [len(step.changes) for step in path] == [0, 1, 2, 3]
    assert np.array_equal(path[3].changes.indices, segment(values, n_changes=3).indices)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty_range": 5}, "pair"),
        ({"penalty_range": (1, 2, 3)}, "pair"),
        ({"penalty_range": (-1, 2)}, "low end"),
        ({"penalty_range": (3, 2)}, "high end"),
        ({"max_changes": -1}, "max_changes"),
        ({"penalty_range": (0, 0.1), "max_changes": 1}, "already gives"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        penalty_path(VALUES, **options)


@pytest.mark.parametrize("values", [VALUES, [4.0] * 10, [4.0]], ids=["walk", "constant", "one"])
def test_the_path_prints_serialises_and_plots(values):
    path = penalty_path(values, max_changes=5)
    counts = [len(step.changes) for step in path]
    assert "and above: no change" in str(path)
    steps = json.loads(json.dumps(path.to_dict(), allow_nan=False))["steps"]
    assert [len(step["indices"]) for step in steps] == counts
    assert list(path.to_frame()["n_changes"]) == counts
    figure, ax = pyplot.subplots()
    assert path.plot(ax) is ax
    figure.canvas.draw()
    assert [tread[0, 1] for tread in ax.collections[0].get_segments()] == counts
    pyplot.close(figure)
