"""A file's cells as text, before anything is known of the table in them."""

from collections.abc import Iterable, Iterator, Sequence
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
CHARACTERS_PER_BATCH = 2**20
"""Python's strings take many times the room of Polars', so few are kept at once."""

CELLS_PER_BATCH = 200_000
"""A call to Polars costs as much as thousands of cells, so short columns are joined up to this."""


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

    def columns(self, columns: Sequence[int], rows: Ints) -> list[pl.Series]:
        places = np.add.outer(np.array(columns, dtype=np.int64), rows * self.width)
        return apart(self.cells.gather(places.ravel()), [""] * len(columns))

    def quote(self, row: int) -> str:
        """A row as a message shows it."""
        return f"line {self.lines[row]} ({' '.join(filter(None, self.row(row)))[:40]!r})"


def as_grid(rows: Iterable[tuple[int, Sequence[str]]]) -> Grid:
    """A grid from each row's line number and cells."""
    rows = iter(rows)
    pieces: list[pl.Series] = []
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
        pieces.append(tidy(pl.Series(batch, dtype=pl.String)))
    if not pieces:
        raise InputError(EMPTY)
    return _padded(pl.concat(pieces, rechunk=True), np.array(lines), np.array(lengths))


def split_grid(text: str, separator: str) -> Grid:
    """A grid from text that has no quotes, several times faster than by way of Python's strings."""
    height = text.count("\n") + (not text.endswith("\n"))
    check_size(height, 1)
    pieces, lengths, start = [], [], 0
    while start < len(text):
        stop = text.find("\n", start + CHARACTERS_PER_BATCH) + 1 or len(text)
        rows = pl.Series(text[start:stop].removesuffix("\n").split("\n"))
        lengths.append(rows.str.count_matches(separator, literal=True).to_numpy() + 1)
        check_size(height, int(lengths[-1].max()))
        pieces.append(tidy(rows.str.join(separator).str.split(separator)[0]))
        start = stop
    if not pieces:
        raise InputError(EMPTY)
    cells = pl.concat(pieces, rechunk=True)
    return _padded(cells, np.arange(1, height + 1), np.concatenate(lengths, dtype=np.int64))


def tidy(cells: pl.Series) -> pl.Series:
    """Text in one Unicode form, without colour codes or padding, and null where none is left."""
    if cells.str.contains(r"[^ -~]").any():
        invisible = r"\x1b\[[\d;]*m|[\x00\u200b\u200e\u200f\ufeff]"
        cells = cells.str.normalize("NFKC").str.replace_all(invisible, "")
    cells = cells.str.strip_chars()
    return blanked(cells, cells == "")


def blanked(cells: pl.Series, flags: pl.Series) -> pl.Series:
    """The cells with null where they are flagged."""
    return cells.set(flags.fill_null(False), None) if flags.any() else cells


def all_match(cells: pl.Series, pattern: str) -> bool:
    """Whether each cell that is not null holds the pattern. The first few mostly settle it."""
    return all(part.str.contains(pattern).all() for part in (cells.head(), cells))


def batches(columns: Sequence[pl.Series]) -> Iterator[tuple[list[str], pl.Series]]:
    """Equally long columns, some at a time: their names, and their cells end to end."""
    step = CELLS_PER_BATCH // len(columns[0]) + 1 if columns else 1
    for start in range(0, len(columns), step):
        some = columns[start : start + step]
        yield [cells.name for cells in some], pl.concat(some, rechunk=True)


def apart(cells: pl.Series, names: Sequence[str]) -> list[pl.Series]:
    """The equally long columns that lie end to end in the cells."""
    height = len(cells) // len(names)
    return [cells.slice(place * height, height).alias(name) for place, name in enumerate(names)]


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
