"""Generated tables come back as they were saved, and anything else is read or refused in words."""

import csv
import io
import json
from contextlib import suppress
from datetime import date, datetime, time, timedelta

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftpoint import InputError

DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y"]
DAYS += ["%d-%b-%y", "%m/%d/%y", "%d.%m.%y", "%a, %d %b %Y", "%d-%m-%Y", "%Y%m%d"]
HOURS = [" %H:%M", " %H:%M:%S", "T%H:%M:%S", " %I:%M %p", ", %I:%M:%S %p", " %H:%M:%S.000"]
LABELS = ["North", "NA", "Zürich", "a, b", 'the "old" one', "x;y", "St. John's", "Total", "B2", "-"]
NAMES = ["sales", "Umsatz (€)", "p95, ms", "a;b", "101", "total", "x|y", "2nd shift"]


@st.composite
def tables(draw):
    """Column names and rows: a date, perhaps a label, and numbers of which a few are missing."""
    first = draw(st.dates(date(1970, 1, 1), date(2060, 1, 1)))
    step, length = draw(st.sampled_from([1, 7])), draw(st.integers(3, 16))
    labels = draw(st.lists(st.sampled_from(LABELS), max_size=2, unique=True))
    labels += ["South"] * bool(labels)
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3, unique=True))
    random, most = draw(st.randoms(use_true_random=True)), 10 ** draw(st.integers(1, 9))
    gaps = draw(st.sampled_from([0, 0.2]))

    def number():
        return None if random.random() < gaps else random.randint(-most // 5, most) / 100

    rows = [
        (first + timedelta(step * day), *label, *(number() for _ in names))
        for day in range(length)
        for label in [[each] for each in labels] or [[]]
    ]
    return ["date", *["store"] * bool(labels), *names], rows


@st.composite
def savers(draw):
    """A function from names and rows to the bytes of a text file."""
    separator, days = draw(st.sampled_from(",;\t|")), draw(st.sampled_from(DAYS))
    mark, group = draw(st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")]))
    dress, missing = draw(st.sampled_from(["{}", "${}", "{} €"])), draw(st.sampled_from(["", "NA"]))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    ending = draw(st.sampled_from(["\n", "\r\n"]))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    above = draw(st.sampled_from([[], [["Sales by day"], []], [["Exported", "2024-03-01"], []]]))
    below = draw(st.sampled_from([[], [[]], [[], ["Source: the tills"]]]))

    def spell(cell):
        if isinstance(cell, float):
            return dress.format(f"{cell:,.2f}".translate({ord("."): mark, ord(","): group}))
        return cell.strftime(days) if isinstance(cell, date) else missing if cell is None else cell

    def save(names, rows):
        writer = csv.writer(
            text := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator=ending
        )
        writer.writerows([*above, names, *(map(spell, row) for row in rows), *below])
        return text.getvalue().encode(encoding)

    return save


def as_workbook(names, rows):
    book = openpyxl.Workbook()
    for row in [names, *rows]:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def as_json_lines(names, rows):
    records = (dict(zip(names, row, strict=True)) for row in rows)
    return "".join(json.dumps(record, default=str) + "\n" for record in records).encode()


def as_parquet(names, rows):
    pl.DataFrame(rows, names, orient="row").write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


TYPED = [as_workbook, as_json_lines, as_parquet]


def read_unless_ambiguous(table, content):
    try:
        return table(content).frame
    except InputError as error:
        if "fit two orders" in str(error):
            return None
        raise


@settings(max_examples=100)
@given(tables(), st.one_of(savers(), savers(), st.sampled_from(TYPED)))
def test_a_table_comes_back_as_it_was_saved(table, made, save):
    if (frame := read_unless_ambiguous(table, save(*made))) is not None:
        assert (frame.columns, frame.rows()) == made


@settings(max_examples=60)
@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from([timedelta(minutes=1), timedelta(hours=1), timedelta(hours=12)]),
    st.integers(2, 60),
    st.sampled_from(DAYS[:-1]),
    st.sampled_from(HOURS),
)
def test_times_come_back_as_they_were_written(table, first, step, length, days, hours):
    first = datetime.combine(first, time(first.hour, first.minute))
    times = [first + step * place for place in range(length)]
    content = "when\tx\n" + "".join(f"{each:{days}{hours}}\t1\n" for each in times)
    if (frame := read_unless_ambiguous(table, content)) is not None:
        assert frame["when"].to_list() == times


PIECES = [
    *("date", "year", "month", "time", "x", "Total", "1", "2.5", "1.234", "1990", "1991", "1992"),
    *("2024-01-02", "2024-01-03 10:00Z", "01/02/03", "Jan 2024", "12:30", "NA", "-", "$5", "inf"),
    *("", "", " ", '"', "{", "```", "true", "٣", "9" * 25, "^a$", "*", "45000", "1e999", "(5)"),
    *("value", "row", "column 2", "2024-W53", "0000-01-01", "9999-12-31 23:59-23:00", "\x1b[0m"),
]
OPTIONS = {
    "time": st.sampled_from(["date", "x", [], ["year", "month"]]),
    "by": st.sampled_from(["x", "1990"]),
    "value": st.sampled_from(["x", []]),
    "decimal": st.sampled_from(".,"),
    "separator": st.sampled_from([",", "space", "é"]),
    "date_format": st.sampled_from(["serial", "nanoseconds", "none", "%Y", "%s", "%d%", "%H:%M%z"]),
    "header": st.integers(0, 3),
    "layout": st.sampled_from(["long", "wide"]),
}
CELLS = st.sampled_from(PIECES)
ROWS = st.lists(st.lists(CELLS, max_size=4), max_size=6) | st.builds(
    lambda names, cells, height: [names, *[cells] * height],
    *[st.lists(CELLS, min_size=4, max_size=4)] * 2,
    st.integers(1, 7),
)
JSON = st.recursive(
    st.none() | st.floats() | st.integers() | CELLS | st.text(st.characters(), max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(CELLS, inner, max_size=3),
    max_leaves=5,
)
FILES = st.one_of(
    *[st.builds(lambda rows, by: "\n".join(map(by.join, rows)), ROWS, st.sampled_from(",;"))] * 3,
    st.lists(st.dictionaries(CELLS, JSON, max_size=3).map(json.dumps), max_size=3).map("\n".join),
    st.text(max_size=30),
    st.binary(max_size=30),
)


@settings(max_examples=400)
@given(FILES, st.lists(st.sampled_from([*OPTIONS]), max_size=2), st.data())
def test_anything_is_read_or_refused_in_words(table, content, names, data):
    options = {name: data.draw(OPTIONS[name]) for name in names}
    with suppress(InputError):
        assert table(content, **options).frame.height > 0


@pytest.mark.parametrize("save", TYPED)
@settings(max_examples=40)
@given(st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), max_size=3))
def test_a_damaged_file_is_read_or_refused_in_words(table, save, damage):
    content = bytearray(save(["date", "x"], [(date(2024, 1, day), day / 2) for day in (1, 2, 3)]))
    for share, byte in damage:
        content[int(share * len(content))] = byte
    with suppress(InputError):
        assert table(bytes(content)).frame.height > 0
