from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftpoint import InputError
from shiftpoint.core.times import as_times

SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y"),
    *("%m/%d/%y", "%d-%m-%Y", "%y/%m/%d", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y"),
]


@pytest.fixture(scope="session")
def column(table):
    def read(cells, name="date", **options):
        content = f"{name};x\n" + "".join(f"{cell};1\n" for cell in cells)
        return table(content, **options).frame[name].to_list()

    return read


@given(st.dates(date(1969, 1, 1), date(2068, 1, 1)), st.sampled_from(SPELLINGS), st.booleans())
def test_any_spelling_of_a_run_of_days(column, first, spelling, newest_first):
    days = [first + timedelta(day) for day in range(40)][:: -1 if newest_first else 1]
    assert column(day.strftime(spelling) for day in days) == days


@pytest.mark.parametrize(
    "spelling", ["%m/%d/%Y", "%d/%m/%Y", "%Y-%m", "%b %Y", "%b-%y", "%m.%Y", "%YM%m", "%Y%m"]
)
def test_months_are_not_taken_for_days(column, spelling):
    months = [date(2021 + month // 12, month % 12 + 1, 1) for month in range(18)]
    assert column(month.strftime(spelling) for month in months) == months


@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p", "%c"]),
)
def test_any_time_of_day(column, first, spelling):
    stamps = [first.replace(microsecond=0) + timedelta(hours=5 * step) for step in range(6)]
    assert column(stamp.strftime(spelling) for stamp in stamps) == stamps


def test_two_orders_that_are_as_regular_need_the_option(column):
    cells = [f"{month:02}/01/2022" for month in range(1, 9)]
    with pytest.raises(InputError, match="--date-format %d/%m/%Y or --date-format %m/%d/%Y"):
        column(cells)
    assert column(cells, date_format="%m/%d/%Y")[1] == date(2022, 2, 1)


@pytest.mark.parametrize(
    ("name", "cell", "options", "time"),
    [
        ("date", "45292", {}, date(2024, 1, 1)),
        ("date", "45292.25", {}, datetime(2024, 1, 1, 6)),
        ("date", "45292", {"date_format": "none"}, 45292),
        ("time", "45292", {"date_format": "serial"}, date(2024, 1, 1)),
        ("time", "45292", {}, 45292),
        ("time", "1704067201", {}, datetime(2024, 1, 1, 0, 0, 1, tzinfo=UTC)),
        ("timestamp", "1704067200500", {}, datetime(2024, 1, 1, 0, 0, 0, 500_000, tzinfo=UTC)),
        ("build", "1704067201", {}, 1704067201),
        ("year", "1899", {}, 1899),
        ("period", "2024-Q2", {}, date(2024, 4, 1)),
        ("when", "2024-01-01T10:00:00Z", {}, datetime(2024, 1, 1, 10, tzinfo=UTC)),
    ],
)
def test_times(column, name, cell, options, time):
    assert column([cell, cell], name, **options) == [time, time]


@pytest.mark.parametrize("cell", ["2. März 2024", "31/01", "2024-01-30 10:00 EST"])
def test_dates_that_cannot_be_read_are_not_quietly_left_in_row_order(column, cell):
    with pytest.raises(InputError, match="cannot read dates"):
        column([cell, cell])
    assert column([cell, cell], date_format="none") == [cell, cell]


def test_numbers_are_dates_in_the_time_column_only(table):
    assert table("year,timestamp\n1999,45292\n", time="year").frame.row(0) == (1999, 45292)


def test_each_stamp_keeps_its_offset(column):
    stamps = ["2024-03-31T01:30:00+01:00", "2024-03-31T03:30:00+02:00"]
    times = as_times(column(stamps))
    assert [times.plain(0), times.plain(1)] == stamps


def test_a_time_of_day_joins_its_date(table):
    frame = table("date,time,kw\n2024-01-01,00:00,1\n2024-01-02,13:30,2\n").frame
    assert frame.rows() == [(datetime(2024, 1, 1), 1), (datetime(2024, 1, 2, 13, 30), 2)]
