"""The exact search where it prunes. The costs, and short series, are tested with the models."""

import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftpoint import InputError
from shiftpoint.core import progress
from shiftpoint.models import COST_MODELS, Mean, Rbf
from shiftpoint.offline import binary_segmentation, penalty_path, segment
from shiftpoint.offline.exact import levels
from shiftpoint.offline.exact.direct import search_direct
from shiftpoint.offline.exact.solve import by_count
from shiftpoint.offline.exact.trail import Trail, first_opening
from tests.models.slow_costs import least_by_count, slow_cost, total
from tests.offline.slow_searches import (
    STYLES,
    cost_table,
    generate,
    least_objective,
    least_openings,
    least_with_count,
)

SEEDS = st.integers(0, 2**32)
PENALTIES = st.sampled_from([0, 0.5, 3, 8, 20, 100])
STEP = [0, 1, 0, 1, 8, 9, 8, 9]


def close_to(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-6)


def mean_costs(values):
    """The function from a stop to the squared deviations of each segment that ends there."""

    def costs_to(stop):
        backwards = values[stop - 1 :: -1] - values[stop - 1]
        lengths = np.arange(1, stop + 1)
        return (np.cumsum(backwards**2) - np.cumsum(backwards) ** 2 / lengths)[::-1]

    return costs_to


@pytest.mark.parametrize("name", COST_MODELS)
@settings(max_examples=25)
@given(
    style=st.sampled_from(STYLES),
    seed=SEEDS,
    n=st.sampled_from([130, 257, 512, 601, 700]),
    width=st.integers(1, 2),
    extra_size=st.sampled_from([0, 0, 1, 4, 7, 30]),
    penalty=PENALTIES,
    count=st.integers(1, 9),
)
def test_pruning_loses_nothing(name, style, seed, n, width, extra_size, penalty, count):
    data = generate(name, style, seed, n, width)
    places, least_size, table = cost_table(name, data)
    n, size = len(places), least_size + extra_size

    def cost_of(**aim):
        changes = np.searchsorted(places, segment(data, name, min_size=size, **aim).indices)
        assert np.diff([0, *changes, n]).min() >= size
        return total(lambda start, stop: table[stop, start], changes, n), len(changes)

    cost, found = cost_of(penalty=penalty)
    assert cost + penalty * found == close_to(least_objective(table.__getitem__, n, penalty, size))
    count = min(count, n // size - 1)
    assert cost_of(n_changes=count) == (close_to(least_with_count(table, count, size)), count)


@settings(max_examples=60)
@given(
    style=st.sampled_from([style for style in STYLES if style != "gappy"]),
    seed=SEEDS,
    n=st.sampled_from([31, 32, 33, 65, 1000, 4500]),
    min_size=st.sampled_from([1, 1, 1, 2, 9]),
    penalty=PENALTIES,
    scale=st.sampled_from([1, 2.0**-400, 2.0**400]),
    offset=st.sampled_from([0, -1e6]),
)
def test_the_mean_is_exact_on_long_series(style, seed, n, min_size, penalty, scale, offset):
    values = generate("mean", style, seed, n)[:, 0] + offset
    result = segment(values * scale, penalty=penalty * scale**2, min_size=min_size)
    cost = total(slow_cost("mean", values), result.indices, n)
    assert result.cost / scale**2 == close_to(cost)
    least = least_objective(mean_costs(values), n, penalty, min_size)
    assert cost + penalty * len(result) == close_to(least)


@settings(max_examples=60)
@given(
    style=st.sampled_from([style for style in STYLES if style != "gappy"]),
    seed=SEEDS,
    min_size=st.sampled_from([1, 1, 3]),
    penalty=PENALTIES,
)
def test_every_prefix_is_exact(style, seed, min_size, penalty):
    """A wrongly pruned start seldom lies on the final path, but it shows at some stop."""
    data, n = generate("mean", style, seed, 2000), 2000
    cost = Mean().segment_cost(data, np.arange(n))
    sums = cost.tables[:, 0]

    def costs_to(stop):
        return -((sums[stop] - sums[:stop]) ** 2) / np.arange(stop, 0, -1)

    expected = least_openings(costs_to, n, penalty, min_size)
    opening, best, links = first_opening(n), np.full(n + 1, np.inf), np.zeros(n + 1, np.uint32)
    search_direct(cost, Trail(opening, best, opening, links), penalty, min_size)
    np.testing.assert_allclose(opening, expected, rtol=1e-10, atol=1e-8)
    if min_size == 1:
        best[:], links[:] = np.inf, 0
        levels.search_level_layer(sums, Trail(expected, best, best, links), first_start=0)
        np.testing.assert_allclose(best[1:] + penalty, expected[1:], rtol=1e-10, atol=1e-8)


@given(
    values=st.lists(st.sampled_from([0, 0, 1, 2, 7]), min_size=4, max_size=70),
    min_size=st.integers(1, 2),
    penalty=st.sampled_from([0, 0.5, 1, 2, 6]),
)
def test_exact_ties_keep_the_optimum(values, min_size, penalty):
    result = segment(values, penalty=penalty, min_size=min_size)
    cost = total(slow_cost("mean", values), result.indices, len(values))
    least = least_objective(mean_costs(np.array(values, float)), len(values), penalty, min_size)
    assert cost + penalty * len(result) == close_to(least)


@settings(max_examples=30)
@given(seed=SEEDS, huge=st.sampled_from([1e7, 1e9, -1e15, 1e100]), length=st.sampled_from([1, 40]))
def test_the_search_is_exact_beside_huge_values(seed, huge, length):
    values = generate("mean", "steps", seed, 400)[:, 0]
    values[seed % 400 :][:length] = huge
    result = segment(values, penalty=8)
    assert result.cost + 8 * len(result) == close_to(least_objective(mean_costs(values), 400, 8))


def test_the_search_is_exact_beside_many_huge_values():
    values = generate("mean", "steps", 0, 2000)[:, 0]
    values[::19] = 1e12
    result = segment(values, penalty=8)
    assert result.cost + 8 * len(result) == close_to(least_objective(mean_costs(values), 2000, 8))


@settings(max_examples=40)
@given(style=st.sampled_from(STYLES), seed=SEEDS, n=st.integers(20, 300))
def test_every_layer_of_the_mean_is_exact(style, seed, n):
    data = generate("mean", style, seed, n)
    places, _, table = cost_table("mean", data)
    cost = Mean().segment_cost(data[places], places)
    for count, solution in enumerate(by_count(cost, 8, 1)):
        found = total(lambda start, stop: table[stop, start], solution.changes, cost.n)
        assert (len(solution.changes), found) == (
            count,
            close_to(least_with_count(table, count, 1)),
        )


@pytest.mark.parametrize("min_size", [1, 2])
@pytest.mark.parametrize("heights", [[0], [0.1, 7.3, 0]])
def test_constant_stretches_take_no_more_work_than_noise(heights, min_size, monkeypatch):
    def chunks_of_work(values):
        shares = []
        segment(values, penalty=20, min_size=min_size, progress=shares.append)
        return len(shares)

    monkeypatch.setattr(progress, "WORK_PER_CHUNK", 10_000)
    flat = np.repeat(heights, 20_000)
    noise = np.random.default_rng(0).standard_normal(len(flat))
    assert chunks_of_work(flat) <= 2 * chunks_of_work(flat + noise)


def test_the_table_of_candidates_grows(monkeypatch):
    monkeypatch.setattr(levels, "FIRST_CAPACITY", levels.BLOCK + 1)
    values = np.linspace(0, 3, 2000) ** 2
    result = segment(values, penalty=100)
    least = least_objective(mean_costs(values), len(values), 100)
    assert result.cost + 100 * len(result) == close_to(least)


@pytest.mark.parametrize("min_size", [1, 2])
def test_a_tie_goes_to_the_earlier_change(min_size):
    values = [0] * 4 + [1] * 2 + [2] * 4
    assert segment(values, penalty=4, min_size=min_size).indices.tolist() == [4]


def test_a_count_that_no_penalty_gives_is_found():
    values = [0, 0.1, 0, 9, 9.2, 0.3, 0, 0.1, 0]
    assert 1 not in [len(step.changes) for step in penalty_path(values)]
    least = least_by_count(slow_cost("mean", values), len(values), 1)
    result = segment(values, n_changes=1)
    assert (len(result), result.cost) == (1, close_to(least[1]))


def test_rbf_needs_linear_memory():
    values = generate("rbf", "steps", 0, 10_000)
    segment(values[:50], Rbf(0.5), penalty=5)  # compiling would count too
    tracemalloc.start()
    segment(values, Rbf(0.5), penalty=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * values.nbytes


def test_times_and_settings_reach_the_result():
    days = pd.date_range("2024-03-01", periods=len(STEP))
    result = segment(pd.Series(STEP, days)[::-1], penalty=3)
    assert "2024-03-05" in str(result)
    assert "sorted the rows by time" in result.notes
    assert result.to_dict()["settings"] == {"model": "mean", "min_size": 1, "penalty": 3}
    assert result.pvalue is None


@pytest.mark.parametrize("search", [segment, binary_segmentation])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "shiftpoint.detect"),
        ({"penalty": 1, "n_changes": 1}, "not both"),
        ({"penalty": -1}, "penalty.*-1"),
        ({"penalty": math.nan}, "penalty.*nan"),
        ({"penalty": "bic"}, "penalty.*bic"),
        ({"n_changes": 1.5}, "n_changes.*1.5"),
        ({"n_changes": -1}, "n_changes.*-1"),
        ({"n_changes": 2, "min_size": 3}, "needs 9 observed rows; got 8"),
        ({"penalty": 1, "min_size": 0}, "min_size.*0"),
        ({"penalty": 1, "min_size": 2, "model": "line"}, "at least 3"),
        ({"penalty": 1, "model": "l2"}, "one of 'mean'.*'l2'"),
        ({"penalty": 1, "model": Mean}, r"pass Mean\(\)"),
        ({"penalty": 1, "model": "regression"}, "got one column"),
        ({"penalty": 1, "progress": "bar"}, "progress"),
        ({"penalty": 1, "times": [1, 2]}, "2 times for 8 values"),
        ({"penalty": 1, "data": []}, "empty"),
        ({"penalty": 1, "data": [None, math.nan]}, "missing"),
        ({"penalty": 1, "data": [1, math.inf]}, "position 1 is infinite"),
        ({"penalty": 1, "data": [1, None, -2], "model": "poisson"}, "position 2 holds -2"),
        ({"penalty": 1, "data": [[1, 2], [3, 4]], "model": "ar"}, "one column"),
        ({"penalty": 1, "data": [[1, None], [None, 4]], "model": "rbf"}, "whole rows"),
    ],
)
def test_bad_input_is_named(search, options, message):
    with pytest.raises(InputError, match=message):
        search(**{"data": STEP} | options)


SEARCHES = pytest.mark.parametrize(
    ("search", "aim"),
    [
        (segment, {"penalty": 10}),
        (segment, {"n_changes": 7}),
        (binary_segmentation, {"penalty": 10}),
        (binary_segmentation, {"n_changes": 7}),
        (penalty_path, {"max_changes": 7}),
    ],
)


@SEARCHES
def test_progress_rises_to_one_and_changes_nothing(search, aim, monkeypatch):
    values, shares = generate("mean", "walk", 0, 1000), []
    expected = search(values, **aim).to_dict()
    monkeypatch.setattr(progress, "WORK_PER_CHUNK", 200)
    assert search(values, progress=shares.append, **aim).to_dict() == expected
    assert shares == sorted(shares)
    assert len(set(shares)) > 3
    assert shares[-1] == 1


@SEARCHES
def test_a_progress_function_can_stop_the_search(search, aim, monkeypatch):
    def stop_midway(share):
        if 0 < share < 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(progress, "WORK_PER_CHUNK", 200)
    with pytest.raises(KeyboardInterrupt):
        search(generate("mean", "walk", 0, 1000), progress=stop_midway, **aim)


def test_rounding_does_not_cut_a_constant_stretch():
    data = generate("meanvar", "flat", 212, 700, 1)
    _, size, table = cost_table("meanvar", data)
    changes = segment(data, "meanvar", min_size=size, penalty=0).indices
    cost = total(lambda start, stop: table[stop, start], changes, 700)
    assert cost == close_to(least_objective(table.__getitem__, 700, 0, size))


def test_a_perfect_fit_of_huge_values_costs_nothing():
    assert segment([[1.0, 0], [1e15, 1e15], [4, 5]], penalty=5).cost == 0
