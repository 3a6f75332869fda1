from datetime import date, timedelta

import narwhals as nw
import pandas as pd
import polars as pl
import pytest

from shiftpoint import InputError
from shiftpoint.core.columns import find_roles, overlooked_group
from shiftpoint.core.series import as_series

X = [3.5, 1.5, 4.5, 1.0, 5.5, 9.5, 2.5, 6.5]
COUNT = list(range(1, 9))
DAYS = [date(2024, 1, 1) + timedelta(day) for day in range(8)]
TWICE = [day for day in DAYS[:4] for _ in "ab"]
AB = list("abababab")
COMMITS = [f"c0ffee{i}" for i in range(8)]


@pytest.fixture(params=[pl.DataFrame, pd.DataFrame], ids=["polars", "pandas"])
def frame(request):
    return request.param


@pytest.mark.parametrize(
    ("columns", "time", "by", "values"),
    [
        ({"x": X}, "", "", "x"),
        ({"step": COUNT, "x": X, "when": DAYS}, "when", "", "x"),
        ({"when": [str(day) for day in DAYS], "x": X}, "when", "", "x"),
        ({"exported": DAYS[:1] * 8, "week": COUNT, "x": X}, "week", "", "x"),
        ({"Month": COUNT, "YEAR": [2002] * 8, "time": COUNT, "x": X}, "YEAR Month", "", "x"),
        ({"x": X, "Build_ID": COUNT}, "Build_ID", "", "x"),
        ({"time (s)": X, "x": X}, "time (s)", "", "x"),
        ({"time": X}, "", "", "time"),
        ({"run": X}, "", "", "run"),
        ({"time": COUNT, "build": COUNT}, "build", "", "time"),
        ({"year": [2024] * 8, "week": COUNT, "x": X}, "year week", "", "x"),
        ({"time": X, "commit": COMMITS}, "commit", "", "time"),
        ({"time": X, "memory": X, "commit": COMMITS}, "commit", "", "time memory"),
        ({"build_time": X, "steps": X}, "", "", "build_time steps"),
        ({"t": COUNT, "x": X}, "t", "", "x"),
        ({"T": X, "x": X}, "", "", "T x"),
        ({"store": AB, "x": X}, "", "store", "x"),
        ({"date": TWICE, "store": AB, "x": X}, "date", "store", "x"),
        ({"date": TWICE, "store_id": [1, 2] * 4, "x": X}, "date", "store_id", "x"),
        ({"date": TWICE, "area": [None, "b"] * 4, "x": X}, "date", "area", "x"),
        ({"commit": COMMITS, "author": AB, "x": X}, "commit", "", "x"),
        ({"date": TWICE, "sky": list("ssrrssss"), "store": AB, "x": X}, "date", "store", "x"),
        ({"date": TWICE, "store": AB, "note": ["!"] + [None] * 7, "x": X}, "date", "store", "x"),
        ({"time": COUNT, "host": AB, "x": X}, "time", "host", "x"),
    ],
)
def test_roles(frame, columns, time, by, values):
    roles = find_roles(nw.from_native(frame(columns)))
    assert [" ".join(part) for part in (roles.time, roles.by, roles.values)] == [time, by, values]


def test_options_override_in_any_letter_case(frame):
    table = nw.from_native(frame({"date": DAYS, "author": AB, "week": COUNT, "x": X}))
    roles = find_roles(table, time=[], by="AUTHOR", value="Week")
    assert (roles.times, roles.by, roles.values) == (None, ["author"], ["week"])
    with pytest.raises(InputError, match="no column is named 'y'; choose from date, author"):
        find_roles(table, value="y")
    with pytest.raises(InputError, match="only one of"):
        find_roles(table, time="x", value="x")


def test_a_numbered_group_is_pointed_out_and_a_measurement_is_not(frame):
    for columns, expected in [({"store": [1, 2] * 4}, "store"), ({}, None)]:
        table = nw.from_native(frame({"date": TWICE, "x": X, **columns}))
        assert overlooked_group(table, find_roles(table)) == expected


def test_one_series_from_a_frame_says_what_was_chosen(frame):
    series = as_series(frame({"year": range(1871, 1879), "flow": X, "remark": COMMITS}))
    assert (series.names, series.phrase(1)) == (("flow",), "in 1872")
    assert "year as the time" in series.notes[0]
    assert "left out remark" in series.notes[1]


def test_groups_in_one_series_point_to_detect_many(frame):
    with pytest.raises(InputError, match=r"store .* 2 series; call detect_many"):
        as_series(frame({"date": TWICE, "store": AB, "x": X}))
