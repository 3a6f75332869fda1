"""Tables with a series in each row, and dates or years across the columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from shiftpoint.core.columns import is_id_name
from shiftpoint.core.errors import InputError
from shiftpoint.core.text import listing
from shiftpoint.io.dates import DATE, as_dates, from_numbers
from shiftpoint.io.numbers import AMOUNT, without_missing
from shiftpoint.io.options import Layout

FEWEST_TIMES = 3
"""Two dated columns are a comparison, not a series."""

_YEAR = r"^(?:[XY]|YR|FY ?)?(1[5-9]\d\d|2[01]\d\d)(?: \[YR\d{4}\])?$"


@dataclass(frozen=True)
class Across:
    """The places of the columns that are named after times, those times, and their spelling."""

    places: list[int]
    times: pl.Series
    spelling: str | None = None


def times_across(
    names: Sequence[str | None], layout: Layout | None = None, date_format: str | None = None
) -> Across | None:
    """The times in a header, if most of it is dates or years. A "wide" one may hold any numbers."""
    if layout == "long":
        return None
    cells = pl.Series(names, dtype=pl.String)
    needed = FEWEST_TIMES if layout else max(FEWEST_TIMES, cells.count() / 2)
    dated = cells.str.contains(DATE).arg_true()
    if len(dated) >= needed and (dates := as_dates(cells.gather(dated), date_format)):
        if dates.misfit is not None:
            raise InputError(
                f"the column name {cells[dated[dates.misfit]]!r} is not a date like the others; "
                "correct it"
            )
        if dates.rival:
            raise InputError(
                f"the dates in the header fit both {dates.spelling} and {dates.rival}; "
                "choose with --date-format"
            )
        return Across(dated.to_list(), dates.values.alias("date"), dates.spelling)
    years = cells.str.extract(_YEAR).cast(pl.Int64)
    if years.count() >= needed and _in_order(years):
        return Across(years.is_not_null().arg_true().to_list(), years.drop_nulls().alias("year"))
    numbers = cells.cast(pl.Int64, strict=False)
    places, counts = numbers.is_not_null().arg_true().to_list(), numbers.drop_nulls()
    if len(counts) >= needed and _in_order(counts):
        if (dates := from_numbers(counts, date_format, days=True)) and dates.misfit is None:
            return Across(places, dates.values.alias("date"), dates.spelling)
        if layout:
            return Across(places, counts.alias("step"))
    return None


def lengthen(
    frame: pl.DataFrame, across: Across, keep: Sequence[str], notes: list[str]
) -> pl.DataFrame:
    """The same table with a row for each cell: its time, its labels as text, and `value`."""
    timed = [frame.columns[place] for place in across.places]
    others = frame.drop(timed).cast(pl.String)
    labels = others.select(each.name for each in others if each.name in keep or _is_label(each))
    if left_out := [name for name in others.columns if name not in labels.columns]:
        notes.append(f"left out {listing(left_out)}: neither times nor labels (--by makes a label)")
    if not labels.width or labels.is_duplicated().any():
        numbers = pl.Series("row", [f"row {row + 1}" for row in range(frame.height)])
        labels = pl.DataFrame([*labels, numbers.alias(_unused("row", others))])
    rows, columns = np.divmod(np.arange(frame.height * len(timed)), len(timed))
    cells = frame.unpivot(timed)["value"].gather(columns * frame.height + rows)
    times = across.times.gather(columns).alias(_unused(across.times.name, labels))
    return pl.DataFrame([times, *labels[rows], cells.alias(_unused("value", labels))])


def _in_order(numbers: pl.Series) -> bool:
    steps = numbers.drop_nulls().diff()
    return (steps > 0).all() or (steps < 0).all()


def _is_label(cells: pl.Series) -> bool:
    """Whether a column names its rows, unlike a latitude or a total."""
    return is_id_name(cells.name) or not without_missing(cells).str.contains(AMOUNT).all()


def _unused(name: str, frame: pl.DataFrame) -> str:
    return _unused(f"{name}_", frame) if name in frame.columns else name
