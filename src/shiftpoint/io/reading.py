"""A file to a typed table."""

import re
from dataclasses import dataclass
from os import PathLike
from typing import Any, Unpack

import narwhals as nw
import numpy as np
import polars as pl

from shiftpoint.core import text
from shiftpoint.core.arrays import Ints
from shiftpoint.core.columns import content, named
from shiftpoint.core.errors import InputError, check_count, check_path, check_texts
from shiftpoint.io import formats
from shiftpoint.io.bounds import find_table
from shiftpoint.io.conversion import Conversion
from shiftpoint.io.dates import COUNTS
from shiftpoint.io.grid import EMPTY, tidy
from shiftpoint.io.options import ReadOptions
from shiftpoint.io.wide import lengthen, times_across

ONLY_TEXT = "found only text; if the columns were parted wrongly, give --separator"


@dataclass(frozen=True, eq=False)
class Table:
    """A file's table, a line on how it was read, and notes on what was skipped or guessed."""

    frame: pl.DataFrame
    summary: str
    notes: tuple[str, ...]


def read(path: str | PathLike[str], **options: Unpack[ReadOptions]) -> pl.DataFrame:
    """Read a table as the command does, with its numbers and dates typed.

    CSV, TSV, xlsx, Parquet and JSON Lines are told apart by their content. A table with dates or
    years across the columns comes back long: the time, its labels, and `value`. `read_table` also
    tells what was skipped and guessed.

    Parameters
    ----------
    path
        The file, or "-" for standard input.
    time, by, value
        Columns known to be the time, labels (kept as written) or numbers. With `value`, a fault in
        another column of numbers does not stop the reading. An empty `value` means that each row
        is an event, and one without a time is skipped.
    encoding, separator
        Of a text file, such as "cp1251" and ";".
    decimal
        "." or ",", for numbers such as 1,234 that fit both.
    date_format
        A pattern such as "%d/%m/%Y"; or, for a time column of numbers, "serial" (spreadsheet
        days), "seconds", "milliseconds", "microseconds" or "nanoseconds" since 1970, or "none",
        which keeps numbers as numbers and dates that cannot be read as labels.
    header
        The line that holds the column names, counted from 1, or 0 if there is none.
    sheet
        The name of a workbook's sheet. By default the largest.
    layout
        "wide" if times run across the columns, and "long" if they do not.

    Raises
    ------
    InputError
        If the file is absent, empty, binary, ambiguous or too large, or a cell cannot be read.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "sales.csv")
    ...     _ = path.write_text("Day;Sales\\n30.01.2024;1.167,92\\n31.01.2024;980,5\\n")
    ...     read(path).rows()
    [(datetime.date(2024, 1, 30), 1167.92), (datetime.date(2024, 1, 31), 980.5)]
    """
    return read_table(path, **options).frame


def read_table(path: str | PathLike[str], **options: Unpack[ReadOptions]) -> Table:
    """Like `read`, with the same options, but also tell how the file was read.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "flow.csv")
    ...     _ = path.write_text("year,flow\\n1871,1120\\n1872,1160\\nTotal,2280\\n")
    ...     read_table(path).notes
    ("skipped 1 row outside the data: line 4 ('Total 2280')",)
    """
    _check(options)
    how: list[str] = []
    notes: list[str] = []
    frame, lines = _cells(formats.load(check_path("path", path)), options, how, notes)
    if frame.is_empty():
        raise InputError(EMPTY)
    # Polars would take these names for patterns.
    frame.columns = [re.sub(r"^(\*|\^.*\$)$", r"'\1'", name) for name in frame.columns]
    size = text.count(frame.height, "row")
    if across := times_across(frame.columns, options.get("layout"), options.get("date_format")):
        frame = lengthen(frame, across, named(frame.columns, options.get("by")), notes)
        lines = lines.repeat(len(across.places))
        size += f" with {text.count(len(across.places), across.times.name)} across"
        how += [f"dates as {across.spelling}"] if across.spelling else []
        options = options | {"by": frame.columns[1:-1], "value": frame.columns[-1]}
    elif options.get("layout") == "wide":
        raise InputError("the header has no dates or numbers in order; check --layout and --header")
    frame = Conversion(lines, options, how, notes).apply(frame)
    dated = any(content(column) == "dates" for column in nw.from_native(frame).iter_columns())
    if set(frame.dtypes) == {pl.String} and not dated:  # stamps with an offset stay text
        notes.append(ONLY_TEXT)
    return Table(frame, f"{size} ({', '.join(how)})", tuple(notes))


def _check(options: ReadOptions) -> None:
    if unknown := options.keys() - ReadOptions.__optional_keys__:
        known = ", ".join(ReadOptions.__annotations__)
        raise InputError(f"read has no option {min(unknown)!r}; choose from {known}")
    given: dict[str, Any] = dict(options)
    texts = ("encoding", "separator", "decimal", "date_format", "sheet", "layout")
    check_texts(**{name: given.get(name) for name in texts})
    if given.get("header") is not None:
        check_count("header", given["header"])
    if (decimal := options.get("decimal")) not in (None, ".", ","):
        raise InputError(f"--decimal must be . or ,; got {decimal!r}")
    if (layout := options.get("layout")) not in (None, "long", "wide"):
        raise InputError(f"--layout must be long or wide; got {layout!r}")
    spelling = options.get("date_format")
    if spelling and "%" not in spelling and spelling not in (*COUNTS, "none"):
        raise InputError(
            f"--date-format must be like %d/%m/%Y, or {', '.join(COUNTS)} or none; got {spelling!r}"
        )


def _cells(
    data: bytes, options: ReadOptions, how: list[str], notes: list[str]
) -> tuple[pl.DataFrame, Ints]:
    """The named columns, as text unless the format has types, and the line of each row."""
    if options.get("sheet") and not data.startswith(formats.WORKBOOK_MAGIC):
        notes.append("--sheet has no effect, since the file is no workbook")
    if data.startswith(formats.PARQUET_MAGIC):
        frame = formats.parquet(data, how)
        frame = frame.with_columns(map(tidy, frame.select(pl.col(pl.String))))
        return frame, np.arange(1, frame.height + 1)
    if data.startswith(formats.WORKBOOK_MAGIC):
        return find_table(formats.workbook(data, options.get("sheet"), how), options, notes)
    decoded = formats.decode(data, options.get("encoding"), how)
    if formats.JSON_START.match(decoded):
        return formats.json_lines(decoded, how)
    grid = formats.delimited(decoded, options.get("separator"), options.get("decimal"), how)
    return find_table(grid, options, notes)
