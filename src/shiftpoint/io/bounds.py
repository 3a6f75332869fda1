"""Where the table lies among a file's titles, units, blank rows, totals and footnotes."""

import numpy as np
import polars as pl

from shiftpoint.core import text
from shiftpoint.core.arrays import Bools, Ints
from shiftpoint.core.columns import time_word
from shiftpoint.core.errors import InputError
from shiftpoint.io.dates import DATE
from shiftpoint.io.grid import EMPTY, Grid
from shiftpoint.io.numbers import AMOUNT, MISSING, NUMBER, as_numerals, parse, without_missing
from shiftpoint.io.options import ReadOptions
from shiftpoint.io.wide import times_across

ROWS_SAMPLED = 300
"""The rows at either end that show what each column holds, and that hold any title or total."""

DATA_RUN = 5
"""So many rows of data in a row are the table; fewer may be details of the export."""

MOST_TOTALS = 5
"""More closing rows of numbers without a time are damaged data, not totals."""

_FIGURE = f"({AMOUNT})|({NUMBER})|({DATE})"
_TOTAL = r"(?i)^(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|average|mean|合计|合計)\b"


def find_table(grid: Grid, options: ReadOptions, notes: list[str]) -> tuple[pl.DataFrame, Ints]:
    """The table's columns of text under their names, and the line of each row."""
    rows = np.flatnonzero(grid.filled.any(axis=1))
    rows = rows[~grid.column(0, rows).str.starts_with("```").fill_null(False).to_numpy()]
    if not len(rows):
        raise InputError(EMPTY)
    header, body = _split_top(grid, rows, options)
    names: list[str | None] = [None] * grid.width if header is None else grid.row(header)
    body = _without_footer(grid, body, names)
    if not len(body):
        raise InputError("the table is empty: no row of data follows the header; check the export")
    if header is None:
        notes.append("found no header, so the columns are numbered (--header gives its line)")
    if len(skipped := rows[~np.isin(rows, body) & (rows != header)]):
        quoted = text.listing(map(grid.quote, skipped), most=4)
        notes.append(f"skipped {text.count(len(skipped), 'row')} outside the data: {quoted}")
    _check_lengths(grid, header, body, notes)
    used = [j for j, name in enumerate(names) if name or grid.filled[body, j].any()]
    if len(used) == 1:  # here a blank row is a missing value, and holds its place
        first = body[0] if header is None else header + 1
        body = np.setdiff1d(np.arange(first, body[-1] + 1), skipped, assume_unique=True)
    elif blank := int(body[-1] - body[0] + 1 - len(body)):
        notes.append(f"skipped {text.count(blank, 'blank row')}")
    columns: dict[str, pl.Series] = {}
    for j, cells in zip(used, grid.columns(used, body), strict=True):
        if header is not None and not names[j] and len(used) > 1 and _counts_rows(cells):
            notes.append(f"left out column {j + 1}, which has no name and numbers the rows")
            continue
        name = " ".join((names[j] or f"column {j + 1}").split())
        if name in columns:
            notes.append(f"two columns are named {name!r}; the later is '{name} {j + 1}'")
            name = f"{name} {j + 1}"
        columns[name] = cells
    return pl.DataFrame(columns), grid.lines[body]


def _figures_and_words(grid: Grid, rows: Ints) -> tuple[Bools, Bools, Bools]:
    """Which cells are numbers or dates, which are words, and which columns are mostly figures."""
    figures = grid.matches(_FIGURE, rows)
    words = grid.filled[rows] & ~figures & ~grid.matches(MISSING, rows)
    # The later rows decide, since a short table may have more titles than data.
    later = slice(len(rows) // 2, None)
    return figures, words, figures[later].sum(axis=0) >= np.maximum(words[later].sum(axis=0), 1)


def _split_top(grid: Grid, rows: Ints, options: ReadOptions) -> tuple[int | None, Ints]:
    """The header's row if there is one, and the rows from the first of data on."""
    top = rows[:ROWS_SAMPLED]
    figures, words, numeric = _figures_and_words(grid, top)
    wordy = _any(words[:, numeric]) | ~_any(figures) & _any(words)
    has_number = _any(grid.matches(r"(^|\s)\d", top) | figures)
    if (line := options.get("header")) is not None:
        if line and line not in grid.lines[rows]:
            raise InputError(f"--header {line} is not a line with text; give 0 for no header")
        rest = rows[grid.lines[rows] > line]
        if not line:
            return None, rest
        place = len(rows) - len(rest) - 1
    else:
        place = _wide_header(grid, top, options)
        if place < 0 and numeric.any():
            place = _long_header(grid, top, words, wordy, has_number)
        elif place < 0:  # with nothing but text, only its few cells tell a title from the header
            cells = grid.filled[top].sum(axis=1)
            place = int((2 * cells > cells.max()).argmax())
        if place < 0:
            return None, rows
    # A row of dashes is one of missing values, unless it has a blank or lacks the time as well.
    timed = grid.matches(DATE, top[-1:]).any() or any(map(_is_clock, grid.row(top[place])))
    dashes = ~_any(words) & (timed | _any(~grid.filled[top] & grid.filled[top].any(axis=0)))
    units = ~has_number & (_any(words[:, numeric]) | dashes)
    start = place + 1
    while start < len(top) and units[start]:
        start += 1
    return int(rows[place]), rows[start:]


def _wide_header(grid: Grid, top: Ints, options: ReadOptions) -> int:
    """The place of the first full row if it holds times, or else -1."""
    width = grid.filled[top].any(axis=0).sum()
    for place, row in enumerate(top):
        cells = grid.row(row)
        if 2 * len(set(cells) - {None}) > width:
            across = times_across(cells, options.get("layout"), options.get("date_format"))
            return place if across else -1
    return -1


def _long_header(grid: Grid, top: Ints, words: Bools, wordy: Bools, has_number: Bools) -> int:
    """The place of the row with the most distinct names above the data, or -1 if there is none."""
    runs = (
        place
        for place in range(len(top))
        if not wordy[place : place + DATA_RUN].any() and place + DATA_RUN <= len(top)
    )
    # In a table too short for a run, what follows the last row with a number is a footnote.
    last = int(np.flatnonzero(has_number).max(initial=0)) or len(top)
    candidates = np.flatnonzero(wordy[: next(runs, last)])

    def merit(place: int) -> tuple[int, bool, int]:
        cells = zip(grid.row(top[place]), words[place], strict=True)
        names = {cell for cell, word in cells if cell and word and cell[0] not in "(["}
        # A spoilt row of data lies right under the header or under other data.
        under = place > 0 and top[place - 1] == top[place] - 1
        spoilt = under and (has_number[place] or not wordy[place - 1])
        return len(names), not spoilt, place

    return max(map(int, candidates), key=merit, default=-1)


def _without_footer(grid: Grid, body: Ints, names: list[str | None]) -> Ints:
    """Drop closing rows without a time, without any figure, or that sum up the rest."""
    tail = body[-ROWS_SAMPLED:]
    if len(tail) < 2:
        return body
    figures, dates = grid.matches(_FIGURE, tail), grid.matches(DATE, tail)
    mostly = len(tail) / 2
    clocks = [*np.flatnonzero(dates.sum(axis=0) > mostly)] + [
        j for j, name in enumerate(names) if _is_clock(name) and figures[:, j].sum() > mostly
    ]
    if not figures.any():
        return body
    totals = grid.matches(_TOTAL, tail)
    closing = (totals & (totals.sum(axis=0) == 1)).any(axis=1)
    if clocks:
        closing = ~figures[:, clocks[0]] & ~grid.matches(r"^\d", tail)[:, clocks[0]]
    elif grid.filled[tail].any(axis=0).sum() > 1:
        closing |= ~figures.any(axis=1) & (grid.filled[tail].sum(axis=1) == 1)
        closing[-1] |= _sums_up(grid, body, figures.sum(axis=0) > mostly)
    kept = len(np.trim_zeros(~closing, "b"))
    if figures[kept:].any(axis=1).sum() > MOST_TOTALS:
        return body
    return body[: len(body) - len(tail) + kept]


def _sums_up(grid: Grid, body: Ints, numeric: Bools) -> bool:
    """Whether the last row holds a column's sum, which makes it a total in any language."""
    for j in np.flatnonzero(numeric)[-1:]:
        numerals = as_numerals(without_missing(grid.column(int(j), body)))
        if numerals and numerals.misfit is None:
            values = next(parse([numerals], ".")).cast(pl.Float64).fill_null(0).to_numpy()
            # With few values, or of both signs, a true value might equal the sum by chance.
            telling = (values >= 0).all() and np.count_nonzero(values) > 2 * DATA_RUN
            return bool(telling and np.isclose(values[-1], values[:-1].sum(), rtol=1e-3, atol=0))
    return False


def _check_lengths(grid: Grid, header: int | None, body: Ints, notes: list[str]) -> None:
    lengths = grid.lengths[body]
    usual = int(np.bincount(lengths).argmax())
    allowed = usual if header is None else int(grid.lengths[header])
    if len(long := body[grid.filled[body, allowed:].any(axis=1)]):
        raise InputError(
            f"{grid.quote(long[0])} has {grid.lengths[long[0]]} cells where the table has "
            f"{allowed}; put quotes around a cell that holds the separator, or give --separator"
        )
    last_used = np.flatnonzero(grid.filled[body].any(axis=0))[-1]
    if len(short := body[lengths <= last_used]):
        notes.append(
            f"{text.count(len(short), 'row')} ended early, first {grid.quote(short[0])}; "
            "the absent cells count as missing, but the file may be cut off"
        )


def _is_clock(name: str | None) -> bool:
    return time_word(name or "") not in (None, "time", "id")


def _any(cells: Bools) -> Bools:
    """For each row, whether any of its cells is marked."""
    return np.asarray(cells.any(axis=1))


def _counts_rows(cells: pl.Series) -> bool:
    numbers = cells.cast(pl.Int64, strict=False)
    return not numbers.null_count() and numbers[0] in (0, 1) and (numbers.diff() == 1).all()
