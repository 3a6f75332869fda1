"""The lines of a stream, which may come all at once or one by one."""

import json
import math
import threading

import pytest

from shiftpoint import InputError
from shiftpoint.io.lines import batches
from shiftpoint.io.records import Parser

ROWS = [f"2024-01-0{day},web,{day}.5" for day in range(2, 6)]
OBJECTS = [json.dumps({"time": f"2024-01-0{day}", "ms": day + 0.5}) for day in range(2, 6)]
VALUES = [2.5, 3.5, 4.5, 5.5]


def parse(lines, size=1, **options):
    """The key, value and time of each record, and the faults by line."""
    faults = {}
    parser = Parser(options, print, faults.__setitem__)
    parts = [parser.parse(lines[start : start + size]) for start in range(0, len(lines), size)]
    parts.append(parser.parse([], ended=True))
    found = [row for part in parts for row in zip(part.keys, part.values, part.times, strict=True)]
    return found, faults


@pytest.mark.parametrize("size", [1, 100])
@pytest.mark.parametrize(
    ("lines", "bad"),
    [
        (["time,host,ms", "2024-01-01,web,oops", *ROWS], [2]),
        (["time,host,ms", "soon,web,1", *ROWS], [2]),
        (["time,host,ms", "2024-01-01,,", *ROWS], []),
        (["Exported,2024-05-01", "", "time,host,ms", *ROWS], []),
        (["2024-05-01", "time,host,ms", *ROWS], []),
        (["time,host,ms", ",,-", *ROWS], []),
        (['{"message": "started"}', *OBJECTS], [1]),
        (['{"time": "2024-01-01"}', *OBJECTS], []),
        ([",".join(row.split(",")[::-1]) for row in ROWS], []),
    ],
)
def test_an_odd_opening_does_not_set_the_layout(lines, bad, size):
    found, faults = parse(lines, size)
    assert [(key, x) for key, x, _ in found if not math.isnan(x)] == [("", x) for x in VALUES]
    assert (found[-1][2] - found[-2][2], list(faults)) == (86_400, bad)


@pytest.mark.parametrize("lines", [["7"], ["time,host,ms", "2024-01-01,web,7"]])
def test_a_plain_first_row_is_not_held_back(lines):
    options = {"by": ["host"]} if len(lines) > 1 else {}
    assert Parser(options, print, print).parse(lines).values == [7]


def test_rows_that_were_held_back_are_read_at_the_end():
    assert [x for _, x, _ in parse(ROWS[:2])[0]] == VALUES[:2]


def test_a_missing_first_value_takes_a_position():
    assert [str(x) for _, x, _ in parse(["NaN", "1"])[0]] == ["nan", "1.0"]


def test_a_bad_cell_leaves_the_other_columns():
    found, faults = parse(["ms,error", "1,", "2,", "3,", "4,timeout"])
    assert [x for key, x, _ in found if key == "ms"] == [1, 2, 3, 4]
    assert faults == {5: "only in 'error', 'timeout' is not a number"}


def test_decimal_marks_are_not_mixed():
    found, faults = parse(["t;x", "1;1,5", "2;1\u00a0002,5", "3;1,5", "4;0.5"])
    assert [x for _, x, _ in found] == [1.5, 1002.5, 1.5]
    assert "--decimal" in faults[5]


def test_times_with_and_without_a_zone_are_not_mixed():
    assert "no zone" in parse(["2024-01-01T10:00+02:00,1", "2024-01-01T10:01,1"])[1][2]


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%d%d"])
def test_a_date_format_has_to_fit(spelling):
    with pytest.raises(InputError, match="do not fit"):
        parse(ROWS, date_format=spelling)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_line_end(tmp_path, end):
    (tmp_path / "log").write_bytes(f"1{end}2{end}".encode())
    found = batches(str(tmp_path / "log"), None, threading.Event())
    assert [line for lines in found for line in lines] == ["1", "2"]


@pytest.mark.parametrize("encoding", ["utf-16", "hex"])
def test_a_wrong_encoding_is_named(tmp_path, encoding):
    (tmp_path / "log").write_text("1\n2\n")
    with pytest.raises(InputError, match="encoding"):
        list(batches(str(tmp_path / "log"), encoding, threading.Event()))


def test_a_column_has_one_part():
    with pytest.raises(InputError, match="cannot be a value and"):
        parse(["a,b", "1,2"], time=["a"], value=["a"])
