"""The shared numerics, each against a slow twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from shiftpoint.core import text
from shiftpoint.core.calendar import calendar
from shiftpoint.core.fastmath import decay
from shiftpoint.core.moments import segment_moments
from shiftpoint.core.ranks import midranks
from shiftpoint.core.robust import noise_scale, quantile, running_median
from shiftpoint.core.times import as_times

samples = st.lists(st.integers(-4, 4) | st.floats(-1e6, 1e6), min_size=8, max_size=40).map(
    lambda values: np.array(values, dtype=float)
)


@given(samples, st.floats(0, 1))
def test_quantile(values, share):
    assert quantile(values, share) == pytest.approx(np.quantile(values, share), abs=1e-6)


@given(samples, st.integers(1, 7))
def test_running_median(values, half):
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(values, half, "reflect"), 2 * half + 1
    )
    assert np.array_equal(running_median(values, half), np.median(windows, axis=1))


@given(samples)
def test_midranks(values):
    assert np.array_equal(midranks(values), rankdata(values))


@given(samples)
def test_segment_moments(values):
    values[1] = np.nan
    means, deviations = segment_moments(values[:, None], np.array([0, 4, len(values)]))
    for k, part in enumerate((values[:4], values[4:])):
        expected = np.nanmean(part), np.nanstd(part, ddof=1)
        assert (means[k, 0], deviations[k, 0]) == pytest.approx(expected, abs=1e-6)


@given(st.floats(-1000, 0))
def test_decay(exponent):
    assert decay(exponent) == pytest.approx(np.exp(exponent), abs=1e-13, rel=0)


def test_noise_scale_ignores_steps_and_trends():
    rows = np.arange(10_000)
    values = 3 * np.random.default_rng(0).normal(size=len(rows)) + 50 * (rows // 1000) + rows
    assert noise_scale(values) == pytest.approx(3, rel=0.04)  # four standard errors


@pytest.mark.parametrize(
    ("times", "positions", "periods"),
    [
        (["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-08"], [0, 1, 2, 7], (7, 365)),
        (["2024-01-31", "2024-02-29", "2024-03-31", "2024-06-30"], [0, 1, 2, 5], (12,)),
        ([0.0, 10.1, 19.8, 30.0, 30.0, 60.2], [0, 1, 2, 3, 3, 6], ()),
        (["a1", "ff", "0c"], [0, 1, 2], ()),
    ],
)
def test_calendar(times, positions, periods):
    found = calendar(as_times(times), len(times))
    assert (found.positions.tolist(), found.periods) == (positions, periods)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (text.number(1e9 + 5.26, beside=5), "1,000,000,005.3"),
        (text.number(1e-17, beside=3), "0"),
        (text.percent(0.774), "-23%"),
        (text.percent(31.0), "31 times"),
        (text.pvalue(1e-9), "p < 0.0001"),
        (text.listing(range(9), most=2), "0, 1, ..."),
        (text.printable("é\x1b[31m\n"), "é\\x1b[31m\\n"),
    ],
)
def test_text(words, expected):
    assert words == expected
