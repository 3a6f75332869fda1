"""Any bytes give records or an InputError, and a bad line costs only itself."""

import math
import threading
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from shiftpoint import InputError
from shiftpoint.io.lines import batches
from shiftpoint.io.records import Parser

PIECES = [
    *(
        "1",
        "2.5",
        "1,5",
        "1 000",
        "-",
        "NA",
        "nan",
        "inf",
        "1e999",
        "9" * 400,
        "\uff11\uff0e5",
        "²",
    ),
    *("2024-01-31", "2024-13-01", "0001-01-01T00:00+23:00", "9999-12-31T23:59:59-23:00"),
    *("31.01.2024", "1/2/24", "Jan 2024", "30 Feb 2024 25:00", "time", "host", "", " ", '"', "\0"),
]
CELLS = st.sampled_from(PIECES)
TEXT = st.builds(str.join, st.sampled_from(",,;\t| "), st.lists(CELLS, min_size=1, max_size=3))
FIELDS = st.sampled_from(["1", "NaN", "1e999", "9" * 400, "null", "true", "[]", "{}", '"\\ud800"'])
OBJECTS = st.builds(
    '{{"time": {}, "host": {}, "m": {{"x": {}}}}}'.format, *[FIELDS | CELLS.map('"{}"'.format)] * 3
)
LINES = TEXT | OBJECTS | st.text(max_size=8)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "time": st.sampled_from([[], ["time"], ["column 1"]]),
        "by": st.just(["host"]),
        "decimal": st.sampled_from(".,"),
        "separator": st.sampled_from([",", "space", '"']),
        "date_format": st.sampled_from(["%d.%m.%Y", "%Y%Y", "%"]),
    },
)


def ignore(*words):
    pass


@settings(max_examples=300)
@given(st.lists(st.tuples(LINES, st.integers(1, 4)), max_size=6), OPTIONS, st.booleans())
def test_any_lines(runs, options, cyclic):
    lines = [line for line, count in runs for _ in range(count)]
    parser = Parser(options, ignore, ignore, cyclic=cyclic)
    with suppress(InputError):
        for chunk, ended in ((lines[:4], False), (lines[4:], True)):
            records = parser.parse(chunk, ended=ended)
            assert not any(map(math.isinf, records.values + records.times))
            for time, stamp in zip(records.times, records.stamps, strict=True):
                assert math.isnan(time) or parser.clock.written_like(time, stamp) != ""


@given(LINES, st.sampled_from(["2024-01-{:02}", "{:02}.01.2024", "{}"]))
def test_a_bad_line_costs_only_itself(line, spelling):
    rows = [f"{spelling.format(day)},{day}" for day in range(1, 21)]
    parser = Parser({}, ignore, ignore)
    parser.parse(["time,x", *rows[:10]])
    assert parser.parse([line, *rows[10:]]).values[-10:] == list(range(11, 21))


@given(content=st.binary(max_size=60), encoding=st.sampled_from([None, "utf-16", "idna", "hex"]))
def test_any_bytes(tmp_path_factory, content, encoding):
    path = tmp_path_factory.getbasetemp() / "bytes"
    path.write_bytes(content)
    with suppress(InputError):
        for lines in batches(str(path), encoding, threading.Event()):
            assert "\n" not in "".join(lines)
