"""A file's cells as text, before anything is known of the table in them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl

from shiftpoint.core.arrays import Bools, Ints
from shiftpoint.core.errors import InputError

MOST_CELLS = 100_000_000
"""A table this large takes several gigabytes as text. A million rows of ten is a tenth of it."""

EMPTY = "the file is empty; check the export that made it"

ROWS_PER_BATCH = 20_000
"""Python's strings take many times the room of Polars', so few are kept at once."""


@dataclass(frozen=True)
class Grid:
    """Trimmed cells, row after row, padded to one width. An empty cell is null.

    `lines` has each row's line number in the file, and `lengths` the cells that it came with.
    """

    cells: pl.Series
    width: int
    lines: Ints
    lengths: Ints

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def filled(self) -> Bools:
        return self.cells.is_not_null().to_numpy().reshape(-1, self.width)

    def matches(self, pattern: str, rows: Ints) -> Bools:
        """Which cells of the rows hold the pattern."""
        cells = self.cells.gather((rows[:, None] * self.width + np.arange(self.width)).ravel())
        return cells.str.contains(pattern).fill_null(False).to_numpy().reshape(-1, self.width)

    def row(self, row: int) -> list[str | None]:
        return self.cells.slice(row * self.width, self.width).to_list()

    def column(self, column: int, rows: Ints) -> pl.Series:
        return self.cells.gather(rows * self.width + column)

    def quote(self, row: int) -> str:
        """A row as a message shows it."""
        return f"line {self.lines[row]} ({' '.join(filter(None, self.row(row)))[:40]!r})"


def as_grid(rows: Iterable[tuple[int, Sequence[str]]]) -> Grid:
    """A grid from each row's line number and cells."""
    rows = iter(rows)
    batches: list[pl.Series] = []
    lines: list[int] = []
    lengths: list[int] = []
    width = 0
    while True:
        start = len(lines)
        batch: list[str] = []
        for line, cells in islice(rows, ROWS_PER_BATCH):
            batch += cells
            lines.append(line)
            lengths.append(len(cells))
        if len(lines) == start:
            break
        width = max(width, *lengths[start:])
        check_size(len(lines), width)
        batches.append(tidy(pl.Series(batch, dtype=pl.String)))
    if not batches:
        raise InputError(EMPTY)
    return _padded(pl.concat(batches, rechunk=True), np.array(lines), np.array(lengths))


def split_grid(text: str, separator: str) -> Grid:
    """A grid from text that has no quotes, several times faster than by way of Python's strings."""
    rows = pl.Series([text.removesuffix("\n")]).str.split("\n")[0]
    lengths = rows.str.count_matches(separator, literal=True).to_numpy().astype(np.int64) + 1
    check_size(len(rows), int(lengths.max()))
    cells = rows.str.join(separator).str.split(separator)[0]
    return _padded(tidy(cells), np.arange(1, len(rows) + 1), lengths)


def tidy(cells: pl.Series) -> pl.Series:
    """Text in one Unicode form, without colour codes or padding, and null where none is left."""
    if cells.str.contains(r"[^ -~]").any():
        invisible = r"\x1b\[[\d;]*m|[\x00\u200b\u200e\u200f\ufeff]"
        cells = cells.str.normalize("NFKC").str.replace_all(invisible, "")
    cells = cells.str.strip_chars()
    return cells.set(cells == "", None)


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{rows:,} rows of {columns:,} columns pass the limit of {MOST_CELLS:,} cells; "
            "split the table, or remove stray cells far outside it"
        )


def _padded(cells: pl.Series, lines: Ints, lengths: Ints) -> Grid:
    if not cells.count():
        raise InputError(EMPTY)
    width = int(lengths.max())
    if len(cells) < len(lengths) * width:
        places = np.full((len(lengths), width), len(cells))
        places[np.arange(width) < lengths[:, None]] = np.arange(len(cells))
        cells = cells.extend_constant(None, 1).gather(places.ravel())
    return Grid(cells, width, lines, lengths)


def cell_text(cell: object) -> str:
    """A value that its file had typed already, as text that can be read in one way only."""
    if not isinstance(cell, float):
        return "" if cell is None else str(cell)
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps 2.459 from passing for thousands.
    return f"{text}0" if text[-4:-3] == "." else text
