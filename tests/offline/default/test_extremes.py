"""Extreme values, long gaps and sparse columns give finite sizes and no warning."""

import json

import numpy as np
import pytest

from shiftpoint import InputError, detect
from shiftpoint.offline.default.sizes import measure

pytestmark = pytest.mark.filterwarnings("error")


def whole(data, **options):
    result = detect(data, **options)
    assert "nan" not in str(result)
    json.dumps(result.to_dict(), allow_nan=False)
    assert len(result.to_frame()) == len(result)
    for size in (*result, *(each for change in result for each in change.effects)):
        assert np.isfinite([size.before, size.after, *(size.difference_interval or ())]).all()
    return result


def odd_column(rng, n):
    noise = rng.normal(size=n)
    values = rng.choice([np.full(n, 5.5), np.arange(n), noise > 1, noise, noise.cumsum()])
    values[rng.integers(n) :] += rng.choice([0, 10, 1e6])
    values[rng.integers(n) :] *= rng.choice([1, 1, 0, 10, 1e-6])
    values *= rng.choice([1, 1, 1e-320, 1e-160, 1e290])
    values[rng.integers(n, size=rng.integers(3))] = rng.choice([1e308, -1e200, 5e-324])
    values[1:][rng.random(n - 1) < rng.choice([0, 0, 0.5, 0.9])] = np.nan
    values[rng.choice([n, rng.integers(1, n)]) :] = np.nan
    return values


def test_odd_frames():
    rng, changed = np.random.default_rng(0), 0
    for _ in range(400):
        n, columns = rng.choice([20, 40, 100]), rng.choice([1, 2, 5])
        values = np.column_stack([odd_column(rng, n) for _ in range(columns)])
        gaps = np.where(rng.random(n) < 0.05, rng.choice([0, 1, 1000, 10**12]), 1)
        try:
            changed += len(whole(values, times=gaps.cumsum())) > 0
        except InputError as error:
            assert "many values are beyond" in str(error)  # noqa: PT017
    assert changed > 100  # so that there were sizes to check


@pytest.mark.parametrize("level", [0.0, 5.5])
@pytest.mark.parametrize("other", [5e-324, 1.0])
def test_a_constant_with_a_stand_in_and_long_gaps(level, other):
    values = np.full(60, level)
    values[[20, 45]] = 1e308, other
    times = np.arange(60) + 10**12 * (np.arange(60) // 20)
    assert len(whole(values, times=times)) == 0


def test_a_column_of_stand_ins_is_refused_beside_ordinary_ones():
    values = np.random.default_rng(0).normal(size=(40, 12))
    values[:, 0] = np.resize([1e306, 1e307], 40)
    with pytest.raises(InputError, match="many values are beyond"):
        detect(values)


def test_a_line_near_the_largest_float_with_long_gaps():
    values = np.arange(100) * np.where(np.arange(100) < 82, 1e300, 1e303)
    gaps = np.where(np.random.default_rng(0).random(100) < 0.3, 10**15, 1)
    assert 82 in whole(values, times=gaps.cumsum()).indices


def test_a_column_without_noise_keeps_its_level_while_it_is_missing():
    steady = np.repeat([0.0, 1, 2], [20, 10, 30])
    sparse = np.repeat([7, np.nan, 9], [20, 20, 20])
    short = np.where(np.arange(60) < 3, np.arange(60), np.nan)
    result = whole(np.column_stack((short, sparse, steady)))
    sizes = [(each.index, each.column, each.before, each.after) for each in result]
    assert sizes == [(20, "column 2", 0, 1), (30, "column 2", 1, 2), (40, "column 1", 7, 9)]


def test_a_segment_without_values_is_measured_by_the_nearest_ones():
    values = np.random.default_rng(0).normal(size=(150, 2))
    values[:, 0] += np.repeat([0, 10, 0], 50)
    values[:, 1] += np.repeat([0, np.nan, 20], 50)
    result = whole(values)
    assert result.indices.tolist() == [50, 100]
    measured = measure(result._analysis, 1)
    for size in measured.shifts():
        assert (size.after - size.before, size.margin) == (pytest.approx(20, abs=2), None)
    assert 0 < measured.spread(0, 50, 100).after < 4
