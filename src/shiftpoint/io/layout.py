"""What the lines of a stream hold, going by the first of them."""

import csv
import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from shiftpoint.core.columns import is_id_name, named, time_word
from shiftpoint.core.errors import InputError
from shiftpoint.core.text import listing
from shiftpoint.core.times import as_date
from shiftpoint.io.dates import DATE
from shiftpoint.io.formats import flatten, separator_named
from shiftpoint.io.numbers import GRAMMARS, MISSING
from shiftpoint.io.options import ReadOptions

LINES_SAMPLED = 30

_MISSING, _DATE = re.compile(MISSING), re.compile(DATE.replace("(?<", "(?P<"))
_GRAMMARS = {mark: re.compile(grammar) for mark, grammar in GRAMMARS.items()}


@dataclass(frozen=True)
class Layout:
    """How to cut a line into cells, and which of them matter. Lines before `start` are no data."""

    kind: str
    cut: Callable[[str], Sequence[Any]]
    names: Sequence[str]
    time: int | None
    by: Sequence[int]
    values: Sequence[int]
    mark: str
    start: int

    def __str__(self) -> str:
        clock = [] if self.time is None else [self.time]
        unused = [k for k in range(len(self.names)) if k not in (*clock, *self.by, *self.values)]
        parts = {"time": clock, "groups": self.by, "values": self.values, "not used": unused}
        roles = (
            f"{part}: {listing(self.names[k] for k in ks)}" for part, ks in parts.items() if ks
        )
        return "; ".join([self.kind + ", decimal comma" * (self.mark == ","), *roles])


def find_layout(lines: Sequence[str], options: ReadOptions) -> Layout | None:
    """The layout of the first lines, or None if none of them is data yet."""
    for start, line in enumerate(lines[:LINES_SAMPLED]):
        if line.lstrip().startswith("{"):
            try:
                names = list(_fields(line))
            except ValueError:
                continue
            return _layout("JSON Lines", _json_cutter(names), names, lines, start, options)
    sampled = [line for line in lines[:LINES_SAMPLED] if re.search(r"\d", line)]
    if not sampled:
        return None
    separator = _separator(lines, sampled[len(sampled) // 2], options)
    cut = _text_cutter(separator)
    rows = [cut(line) for line in lines[:LINES_SAMPLED]]
    data = [k for k, cells in enumerate(rows) if any(map(_is_figure, cells))]
    if not data:
        return None
    width = len(rows[data[len(data) // 2]])
    start = next(k for k in data if len(rows[k]) == width)
    headers = [cells for cells in rows[:start] if len(cells) == width]
    header = max(
        reversed(headers), key=lambda cells: len({*map(str.strip, cells)} - {""}), default=None
    )
    guessed = header is None and not options.get("separator")
    if guessed and separator == "," and width > 1 and _is_number(lines[start]):
        raise InputError(
            f"{lines[start].strip()!r:.40} could be one number or several; "
            "give --decimal or --separator, or add a header"
        )
    names = [(header[k].strip() if header else "") or f"column {k + 1}" for k in range(width)]
    if header is None and width > 1 and options.get("time") is None:
        options = options | {"time": names[0]}
    kind = "plain numbers" if width == 1 else "semicolons" if separator == ";" else "CSV"
    return _layout(kind, cut, names, lines, start, options)


def number(cell: Any, mark: str) -> float:
    """A cell as a number, or NaN if it is missing. It raises ValueError for anything else."""
    if cell is None or isinstance(cell, int | float):
        return math.nan if cell is None else float(cell)
    cell = str(cell).strip()
    if not cell or _MISSING.match(cell):
        return math.nan
    for point in (mark, "." if mark == "," else ","):
        if _GRAMMARS[point].match(cell):
            return float(re.sub(rf"[^\w{point}+-]", "", cell).replace(",", "."))
    raise ValueError(f"{cell!r:.40} is not a number")


def _layout(
    kind: str,
    cut: Callable[[str], Sequence[Any]],
    names: list[str],
    lines: Sequence[str],
    start: int,
    options: ReadOptions,
) -> Layout:
    columns = list(
        zip(*_whole_rows(lines[start : start + LINES_SAMPLED], cut, len(names)), strict=True)
    )
    clock, by, values = (
        [names.index(name) for name in named(names, option)]
        for option in (options.get("time"), options.get("by"), options.get("value"))
    )
    free = [k for k in range(len(names)) if k not in (*clock, *by, *values)]
    numeric = [k for k in free if _is_numeric(columns[k]) and not is_id_name(names[k])]
    if options.get("time") is None:
        dated = [k for k in free if as_date(columns[k][0]) or _DATE.match(str(columns[k][0]))]
        # "time" is also what a benchmark measures.
        clock = dated or [k for k in free if time_word(names[k]) and (values or set(numeric) - {k})]
    elif len(clock) > 1:
        raise InputError("the time of a stream is one column")
    values = values or [k for k in numeric if k not in clock[:1]]
    if not values:
        raise InputError(
            f"found no numbers to watch among {listing(names)}; name them with --value"
        )
    cells = [cell.strip() for k in values for cell in columns[k] if isinstance(cell, str)]
    marks = {"".join(mark for mark in ".," if _GRAMMARS[mark].match(cell)) for cell in cells} - {
        "",
        ".,",
    }
    mark = options.get("decimal") or (
        min(marks) if len(marks) == 1 else "," if kind == "semicolons" else "."
    )
    return Layout(kind, cut, names, clock[0] if clock else None, by, values, mark, start)


def _whole_rows(
    lines: Sequence[str], cut: Callable[[str], Sequence[Any]], width: int
) -> list[Sequence[Any]]:
    rows = []
    for line in lines:
        try:
            rows.append(cut(line))
        except ValueError:
            continue
    return [cells for cells in rows if len(cells) == width]


def _is_numeric(cells: Sequence[Any]) -> bool:
    """Whether most cells are numbers or missing. One that is missing so far may be either."""
    known = [
        cell
        for cell in cells
        if cell is not None and str(cell).strip() and not _MISSING.match(str(cell))
    ]
    numbers = sum(map(_is_number, known))
    return 2 * numbers >= len(known) and (numbers > 0 or len(cells) < LINES_SAMPLED)


def _is_number(cell: object) -> bool:
    return any(grammar.match(str(cell).strip()) for grammar in _GRAMMARS.values())


def _is_figure(cell: str) -> bool:
    return _is_number(cell) or bool(_DATE.match(cell.strip()))


def _separator(lines: Sequence[str], typical: str, options: ReadOptions) -> str:
    if given := options.get("separator"):
        return separator_named(given)
    for separator in "\t;|":
        if separator in typical:
            return separator
    one_name = not re.search(r"[\d,]", lines[0]) and _is_figure(typical) and "," in typical
    one_name = one_name and not any(
        "," in line and not re.search(r"\d", line) for line in lines[:LINES_SAMPLED]
    )
    return "\t" if one_name or options.get("decimal") == "," else ","


def _text_cutter(separator: str) -> Callable[[str], list[str]]:
    def cut(line: str) -> list[str]:
        if '"' not in line:
            return line.split(None if separator == " " else separator)
        try:
            return next(csv.reader([line.rstrip("\r")], delimiter=separator, skipinitialspace=True))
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
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise ValueError("not a JSON object")
    return dict(flatten(record)) if line.count("{") > 1 else record
