import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist, pdist

from shiftpoint import InputError
from shiftpoint.core import progress
from shiftpoint.draw.stack import picture
from shiftpoint.offline import e_agglomerative, e_divisive
from shiftpoint.offline.energy.scans import Scan, shuffled

NOISE = np.random.default_rng(7).normal(size=(240, 3))
STEPS = NOISE[:, 0] + np.repeat([0, 6, 12], 80)


def slow_strengths(rows, exponent, min_size, ends):
    best = np.full(len(rows), -np.inf)
    for end in ends:
        for split in range(min_size, end - min_size + 1):
            left, right = rows[:split], rows[split:end]
            within = (pdist(left) ** exponent).mean() + (pdist(right) ** exponent).mean()
            energy = 2 * (cdist(left, right) ** exponent).mean() - within
            best[split] = max(best[split], len(left) * len(right) / end * energy)
    return best


@given(
    arrays(float, st.tuples(st.integers(8, 16), st.integers(1, 3)), elements=st.integers(-4, 4)),
    st.sampled_from([0.5, 1.0, 1.5, 2.0]),
    st.integers(2, 4),
    st.sampled_from(["exact", "end"]),
)
def test_the_scans_against_the_definition(rows, exponent, min_size, search):
    rows, n = rows / 16, len(rows)
    ranks = rows[:, 0].argsort().argsort()
    found = Scan(search, min_size, exponent).strengths(rows.T.copy(), ranks)
    ends = range(n + 1) if search == "exact" else [n]
    assert found == pytest.approx(slow_strengths(rows, exponent, min_size, ends), abs=1e-10)


def test_the_grid_against_the_definition():
    rows, ends = NOISE[:45, :1].round(1), [45, 42, 39, 37, 35, 33, 31, 29, 27, 25, 23, 21]
    found = Scan("grid", 10, 1.0).strengths(rows.T.copy(), rows[:, 0].argsort().argsort())
    assert found == pytest.approx(slow_strengths(rows, 1, 10, ends))


def test_the_worked_example():
    (split,) = e_divisive([1, 3, 2, 4, 8, 7, 9, 6], min_size=2, n_changes=1).splits
    assert (split.index, split.statistic) == (4, pytest.approx(96 / 7))


def test_shuffles_are_uniform():
    """Each of six orders is expected 1,000 times, with a deviation of 29."""
    orders = [shuffled(np.zeros((1, 3)), np.arange(3), 3 * key)[1] for key in range(6000)]
    assert np.unique(orders, axis=0, return_counts=True)[1] == pytest.approx([1000] * 6, abs=120)


@pytest.mark.parametrize(("search", "width"), [("exact", 1), ("exact", 3), ("grid", 1), ("end", 3)])
def test_neither_chunks_nor_threads_alter_the_answer(search, width, monkeypatch):
    data, shares = NOISE[:, :width] + STEPS[:, None], []
    expected = e_divisive(data, search=search, n_resamples=19)
    monkeypatch.setattr(progress, "WORK_PER_CHUNK", 5000)
    with ThreadPoolExecutor(3) as pool:
        result = e_divisive(
            data, search=search, n_resamples=19, executor=pool, progress=shares.append
        )
    assert (result.splits, result.indices.tolist()) == (expected.splits, [80, 160])
    assert (shares[-1], len(set(shares)) > 2) == (1, True)


def test_shuffles_stop_once_the_verdict_is_settled():
    (split,) = e_divisive(NOISE[:, 1]).splits
    assert (split.accepted, split.n_resamples < 199) == (False, True)
    assert split.pvalue == 10 / split.n_resamples


def test_memory_is_linear():
    values = np.random.default_rng(0).normal(size=20_000)
    e_divisive(values[:100])
    tracemalloc.start()
    e_divisive(values, n_changes=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


def test_many_changes_do_not_pass_for_autocorrelation():
    values = np.random.default_rng(0).normal(size=600) + np.repeat([0, 3] * 6, 50)
    assert e_divisive(values).indices == pytest.approx(range(50, 600, 50), abs=5)


def test_the_far_edge_of_a_bump_does_not_pass_for_autocorrelation():
    """The textbook form finds nearly all. With 40 runs the standard error is 3 points."""
    series = np.random.default_rng(0).exponential(size=(40, 250)) * np.repeat(
        [3, 1, 3], [50, 150, 50]
    )
    assert np.mean([len(e_divisive(each, n_resamples=39)) >= 2 for each in series]) >= 0.85


def test_wandering_is_no_change_and_is_pointed_out():
    result = e_divisive(NOISE[:, 0].cumsum())
    assert (len(result), "wander" in result.notes[-1]) == (0, True)


def test_a_change_in_how_columns_move_together():
    first, second = np.random.default_rng(0).normal(size=(2, 600))
    result = e_divisive(np.column_stack([first, np.repeat([1, -1], 300) * first + 0.2 * second]))
    assert result.indices == pytest.approx([300], abs=10)
    assert "level and spread hardly moved" in str(result)


@settings(max_examples=12)
@given(st.sampled_from([1e-200, 1e-9, 1e3, 1e200]), st.sampled_from([0, -50, 1e9]))
def test_each_column_in_any_unit(scale, offset):
    data = np.column_stack([scale * (STEPS + offset), NOISE[:, 1], np.ones(240)])
    result = e_divisive(data, n_resamples=19)
    assert result.indices.tolist() == [80, 160]
    assert (result[0].column, len(result[0].effects)) == ("column 0", 1)
    assert result[0].difference == pytest.approx(6 * scale, rel=0.1)
    assert result.notes == ("left out what is constant: column 2",)


@pytest.mark.parametrize("rows", [[20], [239], [20, 21]])
def test_huge_values_are_no_change(rows):
    values = STEPS.copy()
    values[rows] = 1e15
    result = e_divisive(values)
    assert result.indices.tolist() == [80, 160]
    assert [change.difference for change in result] == pytest.approx([6, 6], abs=0.6)
    assert "far value" in result.notes[0]


def test_a_far_regime_keeps_its_own_change():
    values = np.append(np.random.default_rng(1).normal(size=900), STEPS[40:120] + 1e12)
    result = e_divisive(values, search="grid", n_resamples=39)
    assert result.indices.tolist() == [900, 940]
    assert result[0].difference == pytest.approx(1e12)


@pytest.mark.parametrize("method", [e_divisive, e_agglomerative])
def test_awkward_series(method):
    options = {} if method is e_divisive else {"n_changes": 2}
    gappy = np.column_stack([STEPS, STEPS])
    gappy[[5, 80], 1] = np.nan
    result = method(gappy, **options)
    assert result.indices.tolist() == [81, 160]
    assert "left out 2 rows in which a cell is missing" in result.notes
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["changes"][0]["index"] == 81
    assert picture(result.plot, "png")
    assert method(np.repeat([True, False, True], 40)).indices.tolist() == [40, 80]
    assert not method([7.3] * 100)
    for short in [1.0], [1.0, 2.0]:
        assert "too short" in method(short).notes[-1]


def test_the_last_block_takes_the_rest():
    result = e_agglomerative(STEPS[:235], block_size=20)
    assert (result.settings["blocks"], result.indices.tolist()) == (11, [80, 160])


@pytest.mark.parametrize(
    ("method", "data", "options", "message"),
    [
        (e_divisive, STEPS, {"exponent": 2.5}, "at most 2"),
        (e_divisive, STEPS, {"min_size": 1}, "at least 2"),
        (e_divisive, STEPS, {"alpha": 0.001}, "n_resamples to at least 999"),
        (e_divisive, STEPS, {"search": "fast"}, "exact, grid, end"),
        (e_divisive, NOISE, {"search": "grid"}, "one column"),
        (e_divisive, np.arange(200_000), {}, "limit is 100,000. Use search='grid'"),
        (e_divisive, [[1, None], [None, 2]], {}, "every row has a missing cell"),
        (e_agglomerative, STEPS, {"block_size": [100, 100]}, "sum to the 240"),
        (e_agglomerative, STEPS, {"block_size": 80, "n_changes": 3}, "more than 3 blocks"),
        (e_agglomerative, np.arange(20_000), {"block_size": 1}, "raise block_size"),
    ],
)
def test_bad_input(method, data, options, message):
    with pytest.raises(InputError, match=message):
        method(data, **options)
