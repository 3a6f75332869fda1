import math
import pickle

import cloudpickle
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftpoint import InputError
from shiftpoint.models import Custom, op
from shiftpoint.offline import binary_segmentation, penalty_path, segment
from tests.models.slow_costs import least_by_count
from tests.offline.slow_searches import generate

VALUES = generate("mean", "walk", 0, 150)[:, 0]


def squares(rows):
    return ((rows - rows.mean(axis=0)) ** 2).sum()


def squares_of_short_segments(rows):
    return squares(rows) if len(rows) <= 12 else math.inf


def erratic(rows):
    """A split can raise it, so any pruning would be wrong."""
    return math.sin(rows.sum() * len(rows))


def running_moments(values):
    return np.append(0, values.cumsum()), np.append(0, (values**2).cumsum())


@op
def compiled_squares(tables, start, stop):
    sums, square_sums = tables
    return square_sums[stop] - square_sums[start] - (sums[stop] - sums[start]) ** 2 / (stop - start)


@pytest.mark.parametrize(
    "model",
    [
        squares,
        Custom(squares, prune=True),
        Custom(compiled_squares, prepare=running_moments),
        Custom(compiled_squares, prepare=running_moments, prune=True),
    ],
    ids=["function", "pruned", "compiled", "compiled and pruned"],
)
def test_own_squares_give_the_answers_of_the_mean(model):
    values = VALUES[:80]
    for search in segment, binary_segmentation:
        for aim in {"penalty": 1}, {"n_changes": 3, "min_size": 4}:
            own, expected = search(values, model, **aim), search(values, **aim)
            assert np.array_equal(own.indices, expected.indices)
            assert own.cost == pytest.approx(expected.cost)
    own, expected = (penalty_path(values, each, max_changes=2) for each in (model, "mean"))
    assert own.table()["penalty_low"] == pytest.approx(expected.table()["penalty_low"])


@pytest.mark.parametrize(
    ("cost", "prune"),
    [(erratic, False), (squares_of_short_segments, False), (squares_of_short_segments, True)],
)
@settings(max_examples=12)
@given(seed=st.integers(0, 2**32), min_size=st.integers(1, 4), count=st.integers(4, 9))
def test_any_cost_reaches_its_optimum(cost, prune, seed, min_size, count):
    values = generate("mean", "steps", seed, 50)[:, 0]
    model = Custom(cost, min_size=min_size, prune=prune)
    least = least_by_count(lambda start, stop: cost(values[start:stop]), len(values), min_size)
    result = segment(values, model, penalty=2)
    assert result.cost + 2 * len(result) == pytest.approx((least + 2 * np.arange(len(least))).min())
    counted = segment(values, model, n_changes=count)
    assert (len(counted), counted.cost) == (count, pytest.approx(least[count]))


def test_the_path_starts_at_the_changes_that_forbidden_segments_force():
    values, cost = VALUES[:40], squares_of_short_segments
    least = least_by_count(lambda start, stop: cost(values[start:stop]), len(values), 1)
    first = penalty_path(values, cost, max_changes=4)[0].changes
    assert (len(first), first.cost) == (3, pytest.approx(least[3]))


def test_pruning_skips_most_segments():
    lengths = []

    def counted(rows):
        lengths.append(len(rows))
        return squares(rows)

    values = np.random.default_rng(0).standard_normal(1000)
    segment(values, Custom(counted, prune=True), penalty=20)
    assert len(lengths) < len(values) ** 2 / 2 / 10


def test_the_cost_gets_whole_read_only_rows():
    def checking(rows):
        assert rows.shape[1] == 2
        assert not np.isnan(rows).any()
        assert not rows.flags.writeable
        return squares(rows)

    result = segment([[0, 0], [0, 1], [5, None], [9, 9], [9, 8]], checking, penalty=5)
    assert result.indices.tolist() == [3]
    assert "left out 1 row in which a cell is missing" in result.notes


@pytest.mark.parametrize("search", [segment, binary_segmentation])
@pytest.mark.parametrize("value", [math.nan, -math.inf, None, np.zeros(2)])
def test_a_cost_that_is_no_number_is_named(search, value):
    with pytest.raises(InputError, match="must be one number"):
        search(VALUES, lambda rows: value, penalty=1)


@pytest.mark.parametrize("search", [segment, binary_segmentation])
def test_forbidding_every_segment_is_an_error(search):
    with pytest.raises(InputError, match="finite cost"):
        search(VALUES[:20], lambda rows: math.inf, penalty=1)


def test_a_compiled_cost_that_overruns_its_tables_raises():
    with pytest.raises(IndexError):
        segment(VALUES, Custom(compiled_squares, prepare=lambda x: (x, x)), penalty=1)


def test_a_search_that_would_take_hours_is_refused():
    with pytest.raises(InputError, match="binary_segmentation"):
        segment(np.zeros(100_000), squares, penalty=1)


@pytest.mark.parametrize(
    "options", [{"cost": "l2"}, {"cost": squares, "prepare": 1}, {"cost": squares, "min_size": 0}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=f"{list(options)[-1]} must"):
        Custom(**options)


def test_ops_that_reach_a_worker_as_copies_still_compile():
    @op
    def total(sums, start, stop):
        return sums[stop] - sums[start]

    @op
    def cost(sums, start, stop):
        return -(total(sums, start, stop) ** 2) / (stop - start)

    model = Custom(cost, prepare=lambda values: np.append(0, values.cumsum()))
    copy = pickle.loads(cloudpickle.dumps(model))
    assert copy.cost is not cost
    assert segment([0, 0, 0, 9, 9], copy, penalty=1).indices.tolist() == [3]
