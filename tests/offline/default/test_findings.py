"""What `detect` says about each kind of change."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tcpd import annotated
from shiftpoint import detect
from shiftpoint.simulate import steps

NOISE = steps(300, changes=[])
ROWS = np.arange(300)


def test_the_nile(public_data):
    flows = json.loads((public_data / "tcpd" / "nile.json").read_text())["series"][0]["raw"]
    result = detect(pl.DataFrame({"year": range(1871, 1971), "flow": flows}))
    assert "fell in 1899 from about 1,100 to 850 (-23%)" in repr(result)
    assert len(result) == 1


def test_every_public_series_gets_a_whole_result(public_data):
    for values, _ in annotated(public_data / "tcpd"):
        result = detect(values)
        assert len(json.loads(json.dumps(result.to_dict(), allow_nan=False))["segments"]) > 0


def test_a_bend():
    (change,) = detect(0.3 * np.maximum(ROWS - 150, 0) + NOISE)
    assert (change.kind, change.direction, change.bends) == ("trend", "rise", True)
    assert change.index == pytest.approx(150, abs=5)
    assert (change.slope_before, change.slope_after) == pytest.approx((0, 0.3), abs=0.01)


def test_a_step_on_a_trend_is_measured_at_the_step():
    result = detect(0.2 * ROWS - 6 * (ROWS >= 100) + NOISE)
    (change,) = result
    assert (change.index, change.kind, change.direction) == (100, "level", "fall")
    assert (change.before, change.after) == pytest.approx((20, 14), abs=0.6)
    assert "trend" in result.background


def test_without_trend_no_segment_slopes():
    result = detect(0.2 * ROWS - 12 * (ROWS >= 100) + NOISE, trend=False)
    assert all(change.slope_before is None for change in result)
    assert "trend" not in result.background


def test_spread():
    (change,) = detect(NOISE * np.where(ROWS < 180, 5, 1))
    assert (change.kind, change.direction) == ("spread", "fall")
    assert change.index == pytest.approx(180, abs=8)
    assert (change.before, change.after) == pytest.approx((5, 1), rel=0.25)


@pytest.mark.parametrize(
    ("season", "period"),
    [
        (np.resize([0, 1, 1, 1, 2, 9, 8], 300), 7),
        (np.resize(np.arange(12.0), 300), 12),
        (30 * np.sin(2 * np.pi * ROWS / 29.5), 29.5),
    ],
)
def test_a_step_under_a_season(season, period):
    result = detect(season + 4 * (ROWS >= 130) + NOISE)
    assert result.period == pytest.approx(period, rel=0.01)
    assert result.indices == pytest.approx([130], abs=1)


def test_a_given_period():
    values = np.resize(np.random.default_rng(0).normal(0, 8, 10), 300) + 3 * (ROWS >= 130) + NOISE
    assert detect(values, period=10).indices == pytest.approx([130], abs=1)
    assert detect(values, period=None).period is None


def test_columns_pool_their_evidence():
    values = np.random.default_rng(0).normal(size=(100, 12)) + 0.9 * (ROWS[:100, None] >= 60)
    assert detect(values).indices == pytest.approx([60], abs=1)
    assert sum(len(detect(column)) for column in values.T) < 8


def test_only_a_wandering_series_has_an_outline():
    turning = 3 * np.abs(ROWS - 150) + 8 * NOISE.cumsum()
    assert np.abs(detect(turning).outline - 150).min() <= 25
    assert detect(NOISE).outline is None


awkward_values = st.one_of(
    st.none(), st.integers(-3, 3), st.floats(-1e12, 1e12), st.sampled_from([1e-300, 1e300])
)


@given(st.lists(st.tuples(awkward_values, st.integers(1, 12)), min_size=1, max_size=40))
def test_any_values_give_a_consistent_result(runs):
    values = [1.0, *(value for value, length in runs for _ in range(length))]
    result = detect(values)
    bounds = [0, *result.indices, len(values)]
    assert (np.diff(bounds) > 0).all()
    for change in result:
        assert values[change.index] is not None
        assert change.index_interval[0] <= change.index <= change.index_interval[1]
        assert change.pvalue <= 0.05
    assert result.pvalue is None or (result.pvalue <= 0.05) == bool(len(result))
    json.dumps(result.to_dict(), allow_nan=False)
    assert repr(result)
