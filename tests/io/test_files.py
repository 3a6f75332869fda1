"""The same table as people save it, and files that cannot be read."""

import io
import json
from datetime import UTC, date, datetime, timedelta

import openpyxl
import polars as pl
import pytest

from shiftpoint import InputError, read
from shiftpoint.io import formats, grid

ROWS = [
    (date(2024, 1, 20) + timedelta(day), store, 1167.25 + 3 * day, 2459 + day)
    for day in range(15)
    for store in ("Zürich", "NA")
]
NAMES = ["date", "store", "sales", "visits"]
HEADER = ",".join(NAMES) + "\n"
BODY = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
CLEAN = HEADER + BODY


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet(frame):
    frame.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


RECORDS = [dict(zip(NAMES, (str(row[0]), *row[1:]), strict=True)) for row in ROWS]
EXPORT = (
    "Umsätze je Filiale\r\nStand: 05.02.2024\r\n\r\ndate;store;sales;visits\r\n"
    + "".join(f"{d:%d.%m.%Y};{s};{european(x)} €;{european(v)}\r\n" for d, s, x, v in ROWS)
    + "Gesamt;;35.647,50 €;73.980\r\n;;;\r\n"
).encode("cp1252")
SAME = {
    "clean": CLEAN,
    "spreadsheet export": EXPORT,
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308", 1),
    "old line ends": CLEAN.replace("\n", "\r"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces and quotes": "".join(f'"{row}"\n'.replace(",", '", "') for row in CLEAN.split()),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "blank rows": CLEAN.replace("2460\n", "2460\n\n,,,\n  \n"),
    "export details": "Exported,2024-03-01\nRows,30\nBy,Ann\n" + CLEAN,
    "group names": ",,Result,Result\n" + CLEAN,
    "units": HEADER + "(day),(name),(EUR),(count)\n" + BODY,
    "dashes for units": HEADER + ",,-,-\n" + BODY,
    "only dashes for units": HEADER + "-,-,-,-\n" + BODY,
    "code fence": f"```csv\n{CLEAN}```\n",
    "total and footnote": CLEAN + "合計,,1,2\n\nSource: the tills\n",
    "slip of case": CLEAN.replace("Zürich", "zürich", 1),
    "row numbers": "," + HEADER + "".join(f"{i},{row}\n" for i, row in enumerate(BODY.split())),
    "json lines": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "json array": json.dumps(RECORDS, indent=1),
    "workbook": workbook(about=[["Sales"]], data=[["Report"], [], NAMES, *ROWS, ["Sum", None, 1]]),
    "parquet": parquet(pl.DataFrame(ROWS, NAMES, orient="row")),
    "parquet from pandas": parquet(pl.DataFrame(RECORDS).with_row_index("__index_level_0__")),
    "parquet with text dates": parquet(pl.DataFrame(RECORDS)),
}


@pytest.mark.parametrize("saved", SAME)
def test_the_same_table_however_it_is_saved(table, saved):
    frame = table(SAME[saved]).frame
    assert (frame.columns, frame.rows()) == (NAMES, ROWS)


def test_says_how_it_read_and_what_it_skipped(table):
    result = table(EXPORT)
    assert result.summary == "30 rows (cp1252, semicolons, decimal comma, dates as %d.%m.%Y)"
    assert "skipped 3 rows" in result.notes[0]
    assert "line 35 ('Gesamt" in result.notes[0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (" \n\n,,\n", "empty"),
        (HEADER, "empty"),
        (bytes(range(256)) * 9, "binary"),
        (b"PK\x03\x04 not really", "workbook"),
        (b"PAR1 not really", "Parquet"),
        (CLEAN + "2024-02-04,NA,1,200.5,7\n", "line 32 .* 5 cells"),
        (CLEAN.replace("NA", '"NA', 1), "line 3 .*quote"),
        (CLEAN.replace("1167.25", "about 12", 1), "line 2: 'about 12' in 'sales'"),
        (CLEAN.replace("1173.25", "closed", 1), "line 6: 'closed' in 'sales'"),
        (CLEAN.replace("2024-01-22", "2024-02-30", 1), "line 6: '2024-02-30'"),
        (CLEAN + "2024-02-30,NA,1,2\n", "line 32: '2024-02-30'"),
        (CLEAN.replace("2024-01-22", "", 1), "line 6 has no time"),
        (CLEAN + ",NA,1,2\n" * 6, "line 32 has no time"),
        ("ms\nabout 12\n" + "13\n" * 9, "line 2: 'about 12'"),
        ("12,5\n13,25\n14,0\n", "two columns or one"),
        ('{"a": 1}\n\n{"a": \n', "line 3 is not valid JSON"),
    ],
    ids=lambda each: each[:25] if isinstance(each, str) else "bytes",
)
def test_a_fault_gets_one_line_that_names_it(table, content, words):
    with pytest.raises(InputError, match=words) as caught:
        table(content)
    assert "\n" not in str(caught.value)


def test_a_path_is_not_a_pattern(tmp_path):
    (tmp_path / "a1.csv").write_text(CLEAN)
    with pytest.raises(InputError, match="cannot read"):
        read(tmp_path / "a[1].csv")


def test_one_column_keeps_its_gaps_and_decimal_commas(table):
    assert table("Run 3, warm\nms\n\n12,5\n\n13\nn/a\n14,25\n\n").frame["ms"].to_list() == [
        *(None, 12.5, None, 13, None, 14.25)
    ]


def test_a_first_row_of_numbers_is_data(table):
    result = table("1.5\ninf\n3.5\n")
    assert result.frame["column 1"].to_list() == [1.5, float("inf"), 3.5]
    assert "no header" in result.notes[0]


def test_names_may_be_numbers(table):
    frame = table("date,101,102\n2024-01-01,5,6\n2024-01-02,7,8\n").frame
    assert (frame.columns, frame.height) == (["date", "101", "102"], 2)


def test_a_short_row_is_kept_with_a_note(table):
    result = table(CLEAN + "2024-02-04,NA,11")
    assert result.frame.row(-1) == (date(2024, 2, 4), "NA", 11, None)
    assert "cut off" in result.notes[0]


def test_a_total_without_a_time_column_is_known_by_its_sum(table):
    rows = "".join(f"case {chr(97 + i)},{i + 1}\n" for i in range(20))
    assert table(f"name,ms\n{rows}Yhteensä,210\n").frame.height == 20
    assert table(f"name,ms\n{rows}Yhteensä,21\n").frame.height == 21


def test_a_label_heads_its_block_as_in_merged_cells(table):
    frame = table("store,week,x\nA,1,5\n,2,6\nB,1,7\n,2,8\n").frame
    assert frame["store"].to_list() == ["A", "A", "B", "B"]
    remarks = table("remark,week,x\nnew,1,5\n,2,6\nsale,3,7\n,4,8\n").frame
    assert remarks["remark"].null_count() == 2


def test_ids_stay_text(table):
    frame = table("commit,ref,store_id,ms\n1234567,12e4567,007,1\n7654321,0000e12,008,2\n").frame
    assert frame.row(0) == ("1234567", "12e4567", "007", 1)


def test_repeated_names_lose_no_column(table):
    assert table("x,x\n1,2\n3,4\n").frame.rows() == [(1, 2), (3, 4)]


def test_a_fault_in_a_column_that_is_not_wanted_is_a_note(table):
    result = table(CLEAN.replace("1173.25", "closed", 1), value="visits")
    assert result.frame.columns == ["date", "store", "visits"]
    assert "closed" in result.notes[0]


def test_a_workbooks_own_numbers_and_times_are_not_guessed_at(table):
    rows = [(datetime(2024, 1, 2, hour), 2.459, "1,5") for hour in (0, 1)]
    frame = table(workbook(data=[["when", "own", "typed"], *rows])).frame
    assert frame.rows() == [(when, 2.459, 1.5) for when, *_ in rows]


def test_json_lines_may_nest_and_hold_nan(table):
    frame = table('{"m": {"ms": NaN}}\n{"ok": true, "m": {"ms": 1.234}}\n').frame
    assert frame.to_dicts() == [{"m.ms": None, "ok": None}, {"m.ms": 1.234, "ok": True}]


def test_each_guess_can_be_overridden(table):
    assert table("вес\n1\n".encode("cp1251"), encoding="cp1251").frame.columns == ["вес"]
    assert table("a   b\n1 2\n", separator="space").frame.rows() == [(1, 2)]
    assert table("12,5\n13,25\n", decimal=",").frame.rows() == [(12.5,), (13.25,)]
    assert table("12,5\n13,25\n", separator=",").frame.rows() == [(12, 5), (13, 25)]
    assert table("0\n5\n6\n", header=1).frame.to_dict(as_series=False) == {"0": [5, 6]}
    book = workbook(small=[["x"], [1]], large=[["y"], [1], [2]])
    assert table(book, sheet="small").frame.columns == ["x"]
    assert table(SAME["slip of case"], by="store").frame["store"][0] == "zürich"


@pytest.mark.parametrize(
    "option",
    [
        {"encoding": "klingon"},
        {"separator": "ab"},
        {"decimal": ";"},
        {"date_format": "dd/mm"},
        {"date_format": "%Q"},
        {"header": 99},
        {"layout": "wide"},
        {"time": "when"},
        {"sep": ","},
    ],
    ids=str,
)
def test_a_bad_option_is_refused(table, option):
    with pytest.raises(InputError):
        table(CLEAN, **option)


def test_limits_on_size(table, monkeypatch):
    with pytest.raises(InputError, match="limit of 100,000,000 cells"):
        table("," * 20_000 + "\n1" * 20_000, separator=",")
    monkeypatch.setattr(formats, "MOST_BYTES", 3 * len(SAME["workbook"]) // 2)
    with pytest.raises(InputError, match=r"limit of .* bytes"):
        table(SAME["workbook"])  # small enough until it is unpacked
    monkeypatch.setattr(grid, "MOST_CELLS", 100)
    with pytest.raises(InputError, match="limit of 100 cells"):
        table(SAME["parquet"])


def test_a_lone_time_column_may_have_blank_rows(table):
    found = table("opened\n2024-01-30\n\n  \n2024-02-02\n")
    assert found.frame["opened"].to_list() == [date(2024, 1, 30), date(2024, 2, 2)]
    assert found.notes == ("skipped 2 rows without a time, first line 3",)


@pytest.mark.parametrize(
    ("cells", "options", "first"),
    [
        ("1704067201\n1704067300", {}, datetime(2024, 1, 1, 0, 0, 1, tzinfo=UTC)),
        ("45292.5\n45293.1", {"date_format": "serial"}, datetime(2024, 1, 1, 12)),
        ("45292.5\n45293.1", {}, 45292.5),
    ],
)
def test_events_timed_by_a_lone_column_of_numbers(table, cells, options, first):
    assert table(f"seen\n{cells}\n", value=[], **options).frame["seen"][0] == first


def test_stamps_with_an_offset_are_not_mere_text(table):
    assert table("seen\n2024-01-30T09:00+01:00\n2024-06-02T10:00+02:00\n").notes == ()
    assert "only text" in table("seen\nonce\ntwice\n").notes[-1]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("row", ["5 €;1", "0.10 €;North, 2060-01-01"])
def test_many_symbols_do_not_sway_the_encoding(table, encoding, row):
    frame = table(("price;b\n" + f"{row}\n" * 30).encode(encoding), separator=";").frame
    assert frame["price"][0] == float(row.split()[0])


def test_another_alphabet_in_its_old_encoding_names_the_option(table):
    assert "--encoding" in table("дата;вес\n1;2\n".encode("cp1251")).summary


def test_hundreds_of_columns_are_each_typed_on_their_own(table, monkeypatch):
    monkeypatch.setattr(grid, "CELLS_PER_BATCH", 50)
    monkeypatch.setattr(grid, "CHARACTERS_PER_BATCH", 50)
    kinds = [("1", "NA", 1, None), ("1,5", "2", 1.5, 2), ("0.5", "", 0.5, None)]
    columns = [kinds[place % 3] for place in range(300)]
    rows = [[f"x{place}" for place in range(300)], *zip(*columns, strict=True)]
    frame = table("\n".join(map(";".join, rows[:3]))).frame
    assert frame.rows() == rows[3:]
    assert frame.dtypes[:3] == [pl.Int64, pl.Float64, pl.Float64]


def test_a_stray_cell_far_outside_a_sheet_is_named_as_the_cause(table):
    book = openpyxl.Workbook()
    book.active["C4"], book.active["C5"], book.active["C6"], book.active["C7"] = "x", 1, 2, "oops"
    book.active["C8"] = 3
    book.save(near := io.BytesIO())
    with pytest.raises(InputError, match="line 7: 'oops'"):
        table(near.getvalue())
    book.active["XFD1048576"] = 1
    book.save(far := io.BytesIO())
    with pytest.raises(InputError, match="stray cells"):
        table(far.getvalue())


def test_a_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~draft.csv").write_text(CLEAN)
    assert read("~draft.csv").rows() == ROWS


def test_the_footnote_of_a_short_table_is_no_header(table):
    frame = table("date,101\n2024-01-01,5\n2024-01-02,7\n\nSource: the tills\n").frame
    assert (frame.columns, frame.height) == (["date", "101"], 2)


@pytest.mark.parametrize("column", ['{"0": 5, "1": 6}', '{"2024-01-01T00:00:00.000": 5}', "[5, 6]"])
def test_json_by_columns_is_not_taken_for_one_row(table, column):
    with pytest.raises(InputError, match="holds whole columns"):
        table(f'{{"sales": {column}}}')
    assert table('{"sales": {"p50": 5}}').frame.to_dicts() == [{"sales.p50": 5}]
