from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftpoint import InputError
from shiftpoint.core.times import as_times, from_calendar

DAYS = [date(2024, 5, 13), date(2024, 5, 14)]
OFFSETS = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))


@pytest.mark.parametrize(
    "times",
    [
        DAYS,
        [str(day) for day in DAYS],
        np.array(DAYS, dtype="datetime64[ns]"),
        pd.to_datetime(DAYS),
        pd.period_range("2024-05-13", periods=2, freq="D"),
        pd.Series(pd.period_range("2024-05-13", periods=2, freq="D")),
        pl.Series(DAYS),
    ],
    ids=lambda times: type(times).__name__,
)
def test_days_from_any_container(times):
    assert as_times(times).phrase(1) == "on 2024-05-14"
    assert as_times(times).plain(0) == "2024-05-13"


@pytest.mark.parametrize(
    ("times", "phrase"),
    [
        (["1899-01-01", "1900-01-01"], "in 1899"),
        (["2024-01-01"], "on 2024-01-01"),
        (["2024-05", "2024-06"], "in 2024-05"),
        (["2024-W20", "2024-W21"], "on 2024-05-13"),
        (["2024-05-13T09:30"], "at 2024-05-13 09:30:00"),
        (pl.Series("Year", [1899]), "in 1899"),
        (pl.Series("commit", ["12e4567"]), "at commit 12e4567"),
        (["a\x1b[2J"], "at a\\x1b[2J"),
    ],
)
def test_phrases(times, phrase):
    assert as_times(times).phrase(0) == phrase


@given(
    st.lists(
        st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1), timezones=OFFSETS), min_size=1
    )
)
def test_stamps_compare_as_instants_and_keep_their_offsets(stamps):
    times = as_times([stamp.isoformat() for stamp in stamps])
    assert [times.plain(row) for row in range(len(times))] == [s.isoformat() for s in stamps]
    assert times.values.tolist() == [s.astimezone(UTC).replace(tzinfo=None) for s in stamps]


def test_a_zone_with_daylight_saving():
    times = as_times(pd.date_range("2024-10-27 02:00+02:00", periods=2, freq="h").tz_convert("CET"))
    assert [times.plain(row)[11:] for row in (0, 1)] == ["02:00:00+02:00", "02:00:00+01:00"]


@pytest.mark.parametrize(
    ("times", "words"),
    [
        ([DAYS[0], None], "position 1 is missing"),
        ([1.0, np.nan], "position 1 is missing"),
        (pl.Series([DAYS[0], None]), "position 1 is missing"),
        (["2024-01-01", "2024-01-02", "2024-13-01"], "position 2, '2024-13-01'"),
        (["2024-01-01T00:00", "2024-01-01T01:00Z"], "with and without a time zone"),
        ("2024-01-01", "must be a list"),
    ],
)
def test_bad_times(times, words):
    with pytest.raises(InputError, match=words):
        as_times(times)


def test_dates_from_their_parts():
    times = from_calendar([2024.0, 2024, 2024], [5.0, "Sept.", "MAY"], [13, 1, 2])
    assert list(times.values.tolist()) == [DAYS[0], date(2024, 9, 1), date(2024, 5, 2)]
    assert from_calendar([2024], ["Q2"], part="quarter")[0] == date(2024, 4, 1)
    assert from_calendar([2024], [20], part="week")[0] == DAYS[0]
    with pytest.raises(InputError, match="position 1"):
        from_calendar([2024, 2024], [12, 13])


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(
    "cells", [["b", "a"], ["2024-05-13T10:00+02:00", "2024-01-13T10:00+01:00"]]
)
def test_a_long_column_of_repeated_text_is_read_like_a_short_one(library, cells):
    long, short = (as_times(library.Series(cells * count)) for count in (6000, 1))
    assert [long[row] for row in (0, 1, 11_999)] == [short[0], short[1], short[1]]
