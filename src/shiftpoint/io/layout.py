"""What the lines of a stream hold, going by the first of them."""

import csv
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from shiftpoint.core.columns import is_id_name, named, time_word
from shiftpoint.core.errors import InputError
from shiftpoint.core.text import listing
from shiftpoint.core.times import as_date
from shiftpoint.io.dates import DATE
from shiftpoint.io.formats import flatten, separator_named
from shiftpoint.io.numbers import GRAMMARS, MISSING
from shiftpoint.io.options import ReadOptions

LINES_SAMPLED = 30
"""Room for a title and a header, and then enough rows to tell what each column holds."""

QUORUM = 3
"""Rows that outvote one odd cell. A live stream waits for no more, as they may be hours apart."""

type Cutter = Callable[[str], Sequence[Any]]

_MISSING, _DATE = re.compile(MISSING), re.compile(DATE.replace("(?<", "(?P<"))
_GRAMMARS = {mark: re.compile(grammar) for mark, grammar in GRAMMARS.items()}


@dataclass(frozen=True)
class Layout:
    """How to cut a line into cells, and which of them matter. Lines before `start` are no data.

    `rows` are the cells of the lines that it goes by.
    """

    kind: str
    cut: Cutter
    rows: Sequence[Sequence[Any]]
    names: Sequence[str]
    time: int | None
    by: Sequence[int]
    values: Sequence[int]
    mark: str
    start: int

    @property
    def unused(self) -> list[int]:
        return [k for k in range(len(self.names)) if k not in (self.time, *self.by, *self.values)]

    def pooled(self, rows: Sequence[Sequence[Any]]) -> list[str]:
        """The unused columns of labels that seem to tell several series apart in these rows."""

        def distinct(*columns: int | None) -> int:
            return len({tuple(str(row[k]) for k in columns if k is not None) for row in rows})

        def tells_apart(k: int) -> bool:
            place = self.time, *self.by
            labels = distinct(k, *self.by)
            repeats = distinct(*self.by) < labels <= len(rows) / 2
            return repeats or (self.time is not None and distinct(*place) < distinct(k, *place))

        texts = (k for k in self.unused if not _is_numeric([row[k] for row in rows]))
        return [self.names[k] for k in texts if tells_apart(k)]

    def __str__(self) -> str:
        clock = [] if self.time is None else [self.time]
        parts = {"time": clock, "groups": self.by, "values": self.values, "not used": self.unused}
        roles = (
            f"{part}: {listing(self.names[k] for k in ks)}" for part, ks in parts.items() if ks
        )
        return "; ".join([self.kind + ", decimal comma" * (self.mark == ","), *roles])


class _Table(NamedTuple):
    """The first lines as cells, before the columns have their parts."""

    kind: str
    cut: Cutter
    names: list[str]
    start: int
    has_header: bool = True


def find_layout(lines: Sequence[str], options: ReadOptions, *, ended: bool) -> Layout | None:
    """The layout of the first lines, or None if they hold no data or more must come to tell."""
    opening, final = lines[:LINES_SAMPLED], ended or len(lines) >= LINES_SAMPLED
    if (table := _json_table(opening) or _text_table(opening, options)) is None:
        return None
    rows = list(whole_rows(lines[table.start :][:LINES_SAMPLED], table.cut, len(table.names)))
    if not (final or len(rows) >= QUORUM or _is_plain(table, rows, options)):
        return None
    layout = _layout(table, rows, options)
    if final and not layout.values:
        raise InputError(
            f"found no numbers to watch among {listing(table.names)}; name them with --value"
        )
    return layout if layout.values else None


def number(cell: Any, mark: str) -> float:
    """A cell as a number, or NaN if it is missing. It raises ValueError for anything else."""
    if isinstance(cell, int | float):
        return float(cell)
    if _is_missing(cell):
        return math.nan
    if mark in (marks := _marks(cell)):
        return float(re.sub(rf"[^\w{mark}+-]", "", _plain(cell)).replace(",", "."))
    remedy = f" with the decimal mark {mark!r}; --decimal sets another" * bool(marks)
    raise ValueError(f"{str(cell).strip()!r:.40} is not a number{remedy}")


def finite_number(cell: Any, mark: str) -> float:
    """The same, but quick on plain numbers, and infinity is refused."""
    try:
        value = float(cell) if mark == "." else number(cell, mark)
    except ValueError, TypeError:
        value = number(cell, mark)
    if math.isinf(value):
        raise ValueError("the value is infinite")
    return value


def _json_table(lines: Sequence[str]) -> _Table | None:
    objects = {}
    for place, line in enumerate(lines):
        with suppress(ValueError):
            objects[place] = _fields(line)
    if not objects:
        return None
    names = list(dict.fromkeys(*fields for fields in objects.values()))
    return _Table("JSON Lines", _json_cutter(names), names, min(objects))


def _text_table(lines: Sequence[str], options: ReadOptions) -> _Table | None:
    if not (with_digits := [line for line in lines if re.search(r"\d", line)]):
        return None
    separator = _separator(lines, with_digits[len(with_digits) // 2], options)
    cut = _text_cutter(separator)
    rows = [cut(line) for line in lines]
    if not (data := [k for k, cells in enumerate(rows) if any(map(_is_figure, cells))]):
        return None
    width = len(rows[data[len(data) // 2]])
    start = next(k for k in data if len(rows[k]) == width)
    while width == 1 and start and _MISSING.match(lines[start - 1].strip()):
        start -= 1  # a missing value takes a position, and is no header
    # Of the rows above, the header has the most names. Of equals it is the last.
    above = [cells for cells in rows[:start] if len(cells) == width]
    header = max(above[::-1], key=lambda cells: len({*map(str.strip, cells)} - {""}), default=None)
    guessed = header is None and not options.get("separator")
    if guessed and separator == "," and width > 1 and _marks(lines[start]):
        raise InputError(
            f"{lines[start].strip()!r:.40} could be one number or several; "
            "give --decimal or --separator, or add a header"
        )
    names = [(header[k].strip() if header else "") or f"column {k + 1}" for k in range(width)]
    kind = "plain numbers" if width == 1 else "semicolons" if separator == ";" else "CSV"
    return _Table(kind, cut, names, start, header is not None)


def whole_rows(lines: Sequence[str], cut: Cutter, width: int) -> Iterator[Sequence[Any]]:
    for line in lines:
        with suppress(ValueError):
            if len(cells := cut(line)) == width:
                yield cells


def _is_plain(table: _Table, rows: Sequence[Sequence[Any]], options: ReadOptions) -> bool:
    """Whether the rows hold only figures and keys, so that none is a title or has an odd cell."""
    keys, dated = {*(options.get("by") or ())}, options.get("date_format")
    # Semicolons leave the decimal mark open, and other dates than ISO's the order of their parts.
    return table.kind != "semicolons" and all(
        name in keys or _marks(cell) or as_date(cell) or (dated and _is_date(cell))
        for cells in rows
        for name, cell in zip(table.names, cells, strict=True)
    )


def _layout(table: _Table, rows: Sequence[Sequence[Any]], options: ReadOptions) -> Layout:
    """Give each column its part."""
    names, columns = table.names, list(zip(*rows, strict=True))
    clock, by, values = (
        [names.index(name) for name in named(names, option)]
        for option in (options.get("time"), options.get("by"), options.get("value"))
    )
    if len(clock) > 1:
        raise InputError("the time of a stream is one column")
    if twice := set(values) & {*clock, *by}:
        raise InputError(f"the column {names[min(twice)]!r} cannot be a value and a time or group")
    free = [k for k in range(len(names)) if k not in (*clock, *by, *values)]
    numeric = [k for k in free if _is_numeric(columns[k]) and not is_id_name(names[k])]
    if table.has_header and names[0] == "column 1" and numeric[1:] and _counts_rows(columns[0]):
        numeric = [k for k in numeric if k]
    if options.get("time") is None:
        dated = [k for k in free if 2 * sum(map(_is_date, columns[k])) >= len(rows)]
        likely = [k for k in free if (time_word(names[k]) if table.has_header else k == 0)]
        # "time" is also what a benchmark measures.
        clock = (dated or [k for k in likely if values or set(numeric) - {k}])[:1]
    values = values or [k for k in numeric if k not in clock]
    cells = [*columns[k] for k in values]
    mark = options.get("decimal") or _decimal_mark(cells, table.kind)
    time = clock[0] if clock else None
    return Layout(table.kind, table.cut, rows, names, time, by, values, mark, table.start)


def _decimal_mark(cells: Sequence[Any], kind: str) -> str:
    """The one that the cells call for, or else the usual one."""
    needed = set(map(_marks, cells)) & set(_GRAMMARS)
    return needed.pop() if len(needed) == 1 else "," if kind == "semicolons" else "."


def _counts_rows(cells: Sequence[Any]) -> bool:
    """Whether they are rising whole numbers, as in the nameless first column that pandas writes."""
    numbers = [int(cell) for cell in cells if str(cell).isdecimal()]
    return len(numbers) == len(cells) and numbers == sorted(set(numbers))


def _is_numeric(cells: Sequence[Any]) -> bool:
    """Whether most cells are numbers or missing. A few that are all missing may be either."""
    known = [cell for cell in cells if not _is_missing(cell)]
    numbers = sum(bool(_marks(cell)) for cell in known)
    return 2 * numbers >= len(known) and (numbers > 0 or len(cells) < LINES_SAMPLED)


def _is_missing(cell: object) -> bool:
    text = str(cell).strip()
    return not text or bool(_MISSING.match(text))


def _plain(cell: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(cell)).split())


def _marks(cell: object) -> str:
    """The decimal marks with which a cell is a number. Any kind of space may part thousands."""
    text = _plain(cell)
    return "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.match(text))


def _is_date(cell: object) -> bool:
    return bool(as_date(cell) or _DATE.match(str(cell).strip()))


def _is_figure(cell: object) -> bool:
    return bool(_marks(cell)) or _is_date(cell)


def _separator(lines: Sequence[str], typical: str, options: ReadOptions) -> str:
    if given := options.get("separator"):
        return separator_named(given)
    for separator in "\t;|":
        if separator in typical:
            return separator
    # Under a header of one name, a comma belongs to the number.
    headings = [line for line in lines if not re.search(r"\d", line)]
    one_name = lines[0] in headings and "," not in "".join(headings)
    one_name = one_name and "," in typical and _is_figure(typical)
    return "\t" if one_name or options.get("decimal") == "," else ","


def _text_cutter(separator: str) -> Callable[[str], list[str]]:
    def cut(line: str) -> list[str]:
        if '"' not in line:
            return line.split(None if separator == " " else separator)
        try:
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return []

    return cut


def _json_cutter(names: list[str]) -> Callable[[str], list[Any]]:
    def cut(line: str) -> list[Any]:
        fields = _fields(line)
        return list(map(fields.get, names))

    return cut


def _fields(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError, RecursionError:
        record = None
    if not isinstance(record, dict):
        raise ValueError("not a JSON object")
    return dict(flatten(record)) if line.count("{") > 1 else record
