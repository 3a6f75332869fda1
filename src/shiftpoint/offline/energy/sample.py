"""The rows of a series as the energy methods measure them."""

from dataclasses import dataclass

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_positive
from shiftpoint.core.floats import check_magnitude
from shiftpoint.core.gaps import close_gaps, spread
from shiftpoint.core.robust import median
from shiftpoint.core.series import Series
from shiftpoint.offline.segmentation import usable_rows

MOST_PAIRS = 1e10
"""Rows squared times columns: 100,000 rows of one column, at some seconds for each pass."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The whole rows, columns first, in a `unit` that leaves no two of them over 1 apart.

    `rows` are their places in the series. With nothing but constants, one column of zeros is left.
    """

    columns: Floats
    unit: float
    rows: Ints
    notes: tuple[str, ...]

    def check_pairs(self, remedy: str) -> None:
        width, n = self.columns.shape
        if n * n * width > MOST_PAIRS:
            raise InputError(
                f"comparing every pair of {n:,} rows would take too long; with "
                f"{text.count(width, 'column')} the limit is {(MOST_PAIRS / width) ** 0.5:,.0f}. "
                f"Use {remedy}"
            )

    def restore(self, energies: Floats, exponent: float) -> Floats:
        """Energy statistics in the unit of the data."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(energies * np.float64(self.unit) ** exponent)


def check_exponent(exponent: object) -> float:
    return check_positive("exponent", exponent, most=2)


def as_sample(series: Series, *, standardize: bool, bound: bool) -> Sample:
    """`standardize` gives several columns one spread, and `bound` pulls far values in."""
    rows, notes = usable_rows(series, whole=True), list(series.notes)
    if not len(rows):
        raise InputError("every row has a missing cell; drop the emptiest columns, or use detect")
    if partial := len(usable_rows(series, whole=False)) - len(rows):
        notes.append(f"left out {text.count(partial, 'row')} in which a cell is missing")
    raw = series.values[rows].T
    check_magnitude(raw)
    varies = raw.max(axis=1) > raw.min(axis=1)
    if not varies.any():
        return Sample(np.zeros((1, len(rows))), 1.0, rows, tuple(notes))
    if not varies.all():
        constant = (name for name, used in zip(series.names, varies, strict=True) if not used)
        notes.append(f"left out what is constant: {text.listing(constant)}")
    columns = raw[varies]
    if bound:
        columns = np.array([close_gaps(column) for column in columns])
        if len(far := rows[(columns != raw[varies]).any(axis=0)]):
            places = text.listing(map(series.phrase, map(int, far)))
            notes.append(f"pulled in {text.count(len(far), 'far value')} for the search: {places}")
    scaled = standardize and len(columns) > 1
    columns = np.array(
        [(each - median(each)) / (spread(each) if scaled else 1) for each in columns]
    )
    unit = float(np.ptp(columns, axis=1).max() * len(columns) ** 0.5)
    return Sample(columns / unit, unit, rows, tuple(notes))
