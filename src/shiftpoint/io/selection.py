"""The rows of a table that a user asks for by their cells."""

from collections.abc import Iterable

import polars as pl

from shiftpoint.core.columns import named, time_word
from shiftpoint.core.errors import InputError
from shiftpoint.core.text import listing
from shiftpoint.io.grid import tidy


def select_rows(
    frame: pl.DataFrame, wanted: Iterable[tuple[str, str]], *, strict: bool = True
) -> pl.DataFrame:
    """Keep the rows that have, in each column named, one of the values given for it as text.

    If `strict`, a value that no row has is an error.
    """
    choices: dict[str, list[str]] = {}
    for column, value in wanted:
        choices.setdefault(named(frame.columns, column)[0], []).append(value)
    for name, values in choices.items():
        cells = frame[name].cast(pl.String).fill_null("")
        kept = pl.repeat(False, frame.height, eager=True)
        for value in tidy(pl.Series(values)).fill_null(""):
            found = cells == value
            if frame[name].dtype.is_float():
                found |= cells == f"{value}.0"
            if not found.any():
                found = cells.str.to_lowercase() == value.lower()
            if strict and not found.any():
                known = listing(cells.unique(maintain_order=True), 8)
                raise InputError(f"no row has {value!r} in {name!r}; choose from {known}")
            kept |= found
        if frame[name].dtype.is_integer() and not time_word(name):
            frame = frame.with_columns(cells)  # a number that picks rows is a label, not a value
        frame = frame.filter(kept)
    return frame
