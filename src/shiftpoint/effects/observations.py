"""A series with the exposure of each value, such as its trials or its person-time."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Bools, Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.exposure import with_exposures
from shiftpoint.core.floats import check_magnitude
from shiftpoint.core.gaps import close_gaps
from shiftpoint.core.native import EXACT_INTEGERS
from shiftpoint.core.robust import median
from shiftpoint.core.series import Series, as_series

FEWEST_FOR_OUTLIERS = 10
"""Fewer values do not show what is usual."""


@dataclass(frozen=True, eq=False)
class Observations:
    """The usable `rows` of a series of one column. `exposed` tells if exposures were given."""

    series: Series
    rows: Ints
    values: Floats
    exposures: Floats
    exposed: bool
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def rates(self) -> Floats:
        return self.values / self.exposures

    @property
    def could_be_counts(self) -> bool:
        """Whether the values lie where counts do, and are whole or have an exposure."""
        whole = self.exposed or bool((self.values == np.rint(self.values)).all())
        return whole and not self.beyond_counts.any()

    @property
    def beyond_counts(self) -> Bools:
        """Which values are negative, or too large to be exact."""
        return (self.values < 0) | (self.values > EXACT_INTEGERS) | bool(self.series.origin[0])

    def keep(self, chosen: Bools, *notes: str) -> Self:
        return replace(
            self,
            rows=self.rows[chosen],
            values=self.values[chosen],
            exposures=self.exposures[chosen],
            notes=(*self.notes, *notes),
        )

    def refuse(self, wrong: Bools, fault: str, remedy: str) -> None:
        """Raise for the first wrong row. `fault` may name its {value} and {exposure}."""
        if wrong.any():
            first = int(wrong.argmax())
            value, exposure = self.values[first] + self.series.origin[0], self.exposures[first]
            what = fault.format(value=f"{value:.15g}", exposure=f"{exposure:.15g}")
            raise InputError(f"{self.series.phrase(self.rows.item(first))} {what}; {remedy}")

    def without_outliers(self) -> Self:
        """Leave out each value that lies far from all the rest while its neighbours do not."""
        if len(self) < FEWEST_FOR_OUTLIERS:
            return self
        residuals = (self.rates - median(self.rates)) * np.sqrt(self.exposures)
        far = np.pad(close_gaps(residuals) != residuals, 1)
        lone = far[1:-1] & ~far[:-2] & ~far[2:]
        if not lone.any():
            return self
        places = text.listing(map(self.series.phrase, map(int, self.rows[lone])))
        return self.keep(~lone, f"left out {text.count(int(lone.sum()), 'outlier')}: {places}")

    def spread_out(self, values: Floats, fill: float = np.nan) -> Floats:
        """Values for the usable rows, in their places in the whole series."""
        whole = np.full(len(self.series), fill)
        whole[self.rows] = values
        return whole


def observe(data: object, exposure: object, times: object, method: str) -> Observations:
    """`exposure` is None, one number, a value for each row as given, or the name of a column."""
    series, exposures = with_exposures(as_series(data, times), exposure, data)
    values = series.single(method).values[:, 0]
    found = Observations(
        series, np.arange(len(series)), values, exposures, exposure is not None, series.notes
    )
    found.refuse(exposures < 0, "the exposure is {exposure}", "it cannot be negative")
    found.refuse(
        (exposures == 0) & (np.abs(values) > 0),
        "the value is {value} with an exposure of 0",
        "correct it, or mark it as missing",
    )
    seen = ~np.isnan(values)
    usable = seen & (exposures > 0)
    if not usable.any():
        raise InputError("every row has a missing value or no exposure; check both columns")
    with np.errstate(over="ignore"):
        check_magnitude(values[usable] / exposures[usable])
    idle = int((seen & ~usable).sum())
    return found.keep(usable, *[f"skipped {text.count(idle, 'row')} with no exposure"] * (idle > 0))
