"""Bytes to cells, for each kind of file. Each reader adds what it chose to `how`."""

import csv
import io
import json
import math
import re
import sys
import zipfile
from collections.abc import Iterator
from os import PathLike
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from polars import selectors
lazy import charset_normalizer
lazy from clevercsv import Detector
lazy from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from shiftpoint.core.arrays import Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.text import listing
from shiftpoint.io.grid import EMPTY, MOST_CELLS, Grid, as_grid, cell_text, check_size, split_grid
from shiftpoint.io.numbers import NUMBER
from shiftpoint.io.paths import as_path

MOST_BYTES = 2**30
"""The whole file is held in memory. A million rows of three columns take a thirtieth of this."""

SAMPLE_CHARACTERS = 16_000
"""Enough of a file's start to show its separator."""

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""The first that decodes the file is taken, since the earlier ones hardly fit by chance."""

GARBLED = 0.2
"""From this much chaos on, charset-normalizer doubts that text is in the right encoding."""

PARQUET_MAGIC = b"PAR1"
WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]]+|(?:```|//|#).*)*+")
JSON_START = re.compile(_BETWEEN_OBJECTS.pattern + r"\{")

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_ONE_COLUMN = "\x1f"  # a separator that no text holds


def load(path: str | PathLike[str]) -> bytes:
    """The bytes of a file, or for "-" of standard input. A path is never a pattern or a URL."""
    try:
        if path == "-":
            data = _read(sys.stdin.buffer) if sys.stdin else b""
        else:
            _check_bytes(as_path(path).stat().st_size)
            with as_path(path).open("rb") as file:
                data = _read(file)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    if not data:
        raise InputError(EMPTY)
    return data


def decode(data: bytes, encoding: str | None, how: list[str]) -> str:
    doubt = ""
    if encoding is None:
        # Its ranking suits prose. In a table full of € it would put Windows-1252 above UTF-8.
        matches = charset_normalizer.from_bytes(
            data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        match = min(matches, key=lambda each: ENCODINGS.index(each.encoding), default=None)
        if match is None:
            raise InputError(
                "the file is binary, or not in UTF-8, UTF-16 or Windows-1252; "
                "save it as CSV, xlsx, Parquet or JSON Lines, or give its --encoding"
            )
        encoding = match.encoding
        if encoding == "cp1252" and match.chaos > GARBLED:
            doubt = " unless names look garbled, for which there is --encoding"
    try:
        text = data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{error}; give the file's real --encoding, such as cp1252") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"line {line} holds a NUL byte, so the file is binary or damaged; "
            "save it as CSV, xlsx, Parquet or JSON Lines, or give its --encoding"
        )
    how.append(encoding.replace("_", "-") + doubt)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def delimited(text: str, separator: str | None, decimal: str | None, how: list[str]) -> Grid:
    if separator is None:
        separator = _find_separator(text[:SAMPLE_CHARACTERS], decimal)
    separator = separator_named(separator)
    if separator != _ONE_COLUMN:
        how.append(_SEPARATORS.get(separator, f"separator {separator!r}"))
    if '"' in text or separator == " ":
        return as_grid(_records(text, separator))
    return split_grid(text, separator)


def separator_named(name: str) -> str:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(name, name)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--separator must be one character, tab or space; got {separator!r}")
    return separator


def json_lines(text: str, how: list[str]) -> tuple[pl.DataFrame, Ints]:
    """A row of text for each object, and its line. Nested keys are joined by points."""
    how.append("JSON Lines")
    places: dict[str, int] = {}

    def rows() -> Iterator[tuple[int, list[str]]]:
        for line, record in _objects(text):
            cells = [""] * len(places)
            for key, cell in flatten(record):
                if key not in places:
                    places[key] = len(places)
                    cells.append("")
                cells[places[key]] = cell_text(cell)
            yield line, cells

    grid = as_grid(rows())
    if len(grid) == 1 and any(_holds_rows(*field) for field in flatten(next(_objects(text))[1])):
        raise InputError(
            "the file is one JSON object that holds whole columns; save an object for each row "
            'instead, as pandas does with to_json(orient="records"), or save it as CSV'
        )
    columns = grid.columns(range(len(places)), np.arange(len(grid)))
    return pl.DataFrame(dict(zip(places, columns, strict=True))), grid.lines


def workbook(data: bytes, sheet: str | None, how: list[str]) -> Grid:
    """The named sheet, or else the largest that is not hidden."""
    try:
        if data.startswith(WORKBOOK_MAGIC[0]):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            _check_bytes(sum(part.file_size for part in parts))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [
            each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible
        ]
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"no sheet is named {sheet!r}; choose from {listing(shown, 12)}")
        names = [sheet] if sheet else shown or book.sheet_names
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        chosen = max(sheets, key=lambda each: each.height * each.width)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        if "Cell limit" in str(error):
            raise InputError(
                f"a sheet passes the limit of {MOST_CELLS:,} cells; split it, or remove stray "
                "cells far outside the table"
            ) from None
        raise InputError(
            f"the file is an archive, or a damaged or locked workbook ({error}); "
            "unpack it, or save it again as xlsx or CSV"
        ) from None
    check_size(chosen.height, chosen.width)
    others = f" of {len(shown)} (--sheet picks another)" if len(shown) > 1 and not sheet else ""
    how.append(f"sheet {chosen.name!r}{others}")
    return as_grid(enumerate(([*map(cell_text, row)] for row in chosen.iter_rows()), 1))


def parquet(data: bytes, how: list[str]) -> pl.DataFrame:
    how.append("Parquet")
    try:
        table = pl.scan_parquet(io.BytesIO(data))
        check_size(table.select(pl.len()).collect().item(), len(table.collect_schema()))
        # pandas stores the row numbers of a filtered frame under this name.
        row_numbers = selectors.starts_with("__index_level_") & selectors.integer()
        return table.drop(row_numbers).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"the Parquet file is damaged ({reason}); write it again") from None


def _read(file: BinaryIO) -> bytes:
    """A block at a time, since asking for the limit at once would reserve that much memory."""
    data = io.BytesIO()
    while block := file.read(2**20):
        data.write(block)
        _check_bytes(data.tell())
    return data.getvalue()


def _check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"the file holds more than the limit of {MOST_BYTES:,} bytes; split it")


def _find_separator(sample: str, decimal: str | None) -> str:
    lines = sample.split("\n")[: -1 if len(sample) == SAMPLE_CHARACTERS else None] or [sample]
    if _is_one_column(
        pl.Series([line.strip() for line in lines if line.strip()], dtype=pl.String), decimal
    ):
        return _ONE_COLUMN
    dialect = Detector().detect("\n".join(lines), delimiters=list(_SEPARATORS))
    if dialect is None:
        raise InputError("cannot tell what parts the columns; give it with --separator")
    return str(dialect.delimiter or _ONE_COLUMN)


def _is_one_column(lines: pl.Series, decimal: str | None) -> bool:
    """Whether the lines are one name over numbers, so that a comma in them parts no columns."""
    numbers = lines.str.contains(NUMBER)
    if 2 * numbers.sum() < max(len(lines), 1):
        return False
    if numbers.all() and lines.str.contains(",").all() and decimal is None:
        raise InputError(
            f"rows like {lines[0]!r} with no header may be two columns or one; "
            "give --separator , for two or --decimal , for one"
        )
    header = max(numbers.arg_true()[0] - 1, 0)
    return (numbers | ~lines.str.contains_any(list(_SEPARATORS)))[header:].all()


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line} has a stray quote or an endless cell ({error}); "
            'close the quote, or write it twice ("") inside a quoted cell'
        ) from None


def _objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line. An array of them, and comment lines, are read too."""
    parse = json.JSONDecoder().raw_decode
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            record, end = parse(text, start)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", error)
            raise InputError(f"line {line} is not valid JSON ({reason}); correct it") from None
        if not isinstance(record, dict):
            raise InputError(f'line {line} is not a JSON object like {{"value": 1}}; correct it')
        yield line, record


def _holds_rows(key: str, cell: object) -> bool:
    """Whether a field is a list, or is nested under a row's number or date."""
    return isinstance(cell, list) or key.partition(".")[2][:1].isdigit()


def flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, cell in record.items():
        if isinstance(cell, dict):
            yield from flatten(cell, f"{prefix}{key}.")
        else:
            yield prefix + key, cell
