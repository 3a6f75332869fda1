"""A series from any container, and a result in every form."""

import dataclasses
import json
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import shiftpoint
from shiftpoint import InputError, detect
from shiftpoint.core.result import LINES_SHOWN
from shiftpoint.core.series import as_series
from shiftpoint.simulate import steps

VALUES = steps(60, changes=[40], levels=[100, 150], sigma=3)
DAYS = pd.date_range("2024-01-01", periods=60)


@pytest.fixture(scope="module")
def result():
    return detect(pd.Series(VALUES, DAYS, name="<b>sales</b>"))


@pytest.mark.parametrize(
    "contain",
    [list, tuple, iter, pd.Series, pl.Series, pd.DataFrame, pl.DataFrame, lambda x: x[:, None]],
)
def test_containers(contain):
    series = as_series(contain(VALUES))
    assert np.array_equal(series.values, VALUES[:, None])
    assert not np.shares_memory(series.values, VALUES)


@pytest.mark.parametrize(
    ("data", "times", "words"),
    [
        ([[1, 2], [3]], None, "differ in length"),
        (np.zeros((2, 2, 2)), None, "shape"),
        (7, None, "got int"),
        ([1, 2, 3], [1, 2], "2 times for 3 values"),
    ],
)
def test_what_is_no_series(data, times, words):
    with pytest.raises(InputError, match=words):
        as_series(data, times)


def test_sentence(result):
    assert "rose on 2024-02-10 from about 100 to 151 (+51%)" in repr(result)


def test_segments(result):
    first, second = result.segments
    assert (first.start, first.stop, second.stop) == (0, 40, 60)
    assert (second.first_time, second.mean) == (
        datetime(2024, 2, 10),
        pytest.approx(VALUES[40:].mean()),
    )


def test_json(result):
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    (change,) = data["changes"]
    assert (change["index"], change["time"], change["direction"]) == (40, "2024-02-10", "rise")
    assert change["difference"] == result[0].difference
    assert data["settings"]["alpha"] == 0.05


@pytest.mark.parametrize("backend", ["polars", "pandas"])
def test_frames_have_the_same_columns_with_or_without_changes(result, backend):
    frame, empty = result.to_frame(backend), detect(VALUES[:40]).to_frame(backend)
    assert (list(frame["index"]), len(empty)) == ([40], 0)
    assert list(frame.columns) == list(empty.columns)


def test_names_stay_text_in_a_notebook():
    page = detect(pl.DataFrame({"<b>": VALUES, "<i>": [1.0] * 60}))._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "<i>" not in page


def test_frozen(result):
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.pvalue = 1
    with pytest.raises(ValueError, match="read-only"):
        result.indices[0] = 1


def test_many_changes_print_on_one_screen():
    assert len(repr(detect(np.repeat([0, 1] * 50, 10))).splitlines()) == LINES_SHOWN + 1


def test_a_level_near_zero_is_no_base_for_a_ratio():
    values = np.random.default_rng(0).normal(size=120) + np.repeat([0, 4], 60)
    for shift, has_ratio in ((0, False), (10, True)):
        changes = [
            shiftpoint.detect(values + shift)[0],
            shiftpoint.offline.segment(values + shift, n_changes=1)[0],
        ]
        alarms = [
            monitor.update_many(values + shift)[0]
            for monitor in (
                shiftpoint.Monitor(),
                shiftpoint.online.Cusum(baseline=shift + 0.1, sigma=1),
            )
        ]
        assert [each.ratio is not None for each in changes] == [has_ratio] * 2
        assert ["(" in str(each) for each in alarms] == [has_ratio] * 2
