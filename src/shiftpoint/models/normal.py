"""Normal data: changes of mean, or of mean and variance together."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import op
from shiftpoint.core.robust import resolution
from shiftpoint.models.cost import Cost, DirectCost, zooming
from shiftpoint.models.fits import Fit, mean_fit
from shiftpoint.models.scatter import Scatter, regress_in_turn, scatter_tables, scatter_work
from shiftpoint.models.sums import (
    ROUNDING,
    centred_apart,
    centred_sums,
    column_squares,
    fine_steps,
    is_strained,
    running_counts,
    running_sums,
)

FLOOR_OVER_ROUNDING = 16.0
"""Keeps the rounding of the sums from looking like changes of variance in a constant stretch."""

USUAL_VARIANCE_SIZE = 5
"""Fewer values than this too often lie close together by chance."""


@dataclass(frozen=True)
class Mean:
    """Changes of mean. A segment costs its squared deviations from its mean, over all columns.

    The penalty is in squared units of the data.

    Examples
    --------
    >>> from shiftpoint.offline import segment
    >>> segment([1, 2, 1, 8, 9, 8], Mean(), penalty=3).indices
    array([3])
    """

    name: ClassVar[str] = "mean"
    whole_rows: ClassVar[bool] = False

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        sums, squares, exponent, ragged, strained = centred_sums(values)
        total = sum(squares.tolist())
        return DirectCost(
            evaluate=_ragged_mean_cost if ragged else mean_cost,
            tables=(sums, running_counts(values)) if ragged else sums,
            n=len(values),
            work=values.shape[1],
            offset=total,
            exponent=2 * exponent,
            rounding=ROUNDING * total,
            zoom=zooming(self, values, positions) if strained else None,
        )

    def fit(self, values: Floats, positions: Ints) -> Fit:
        return mean_fit(values)


@dataclass(frozen=True)
class MeanVar:
    """Changes of mean or variance. A segment costs its length times the log of its variance.

    With several columns that is the determinant of their covariance, so a change of correlation
    counts too. The penalty is in units of twice the log-likelihood. No variance is taken to be
    below that of rounding the data, so a constant stretch has a finite cost.

    Examples
    --------
    >>> from shiftpoint.offline import segment
    >>> segment([1, -1] * 20 + [9, -9] * 20, MeanVar(), penalty=20)[0].kind
    'spread'
    """

    name: ClassVar[str] = "meanvar"
    whole_rows: ClassVar[bool] = True

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        resolutions = np.array([_resolution(column) for column in values.T])
        varies = np.isfinite(resolutions)
        if not varies.any():
            return Mean().segment_cost(values, positions)
        dropped = int(np.count_nonzero(~varies))
        notes = (f"left out {text.count(dropped, 'constant column')}",) if dropped else ()
        return _variance_cost(values[:, varies], resolutions[varies], notes)

    def fit(self, values: Floats, positions: Ints) -> Fit:
        return mean_fit(values, spread_counts=True)


def _resolution(column: Floats) -> float:
    """The smallest gap between distinct values; infinite for a constant. Halves cannot overflow."""
    return 2 * resolution(column / 2) if column.max() > column.min() else math.inf


def _variance_cost(values: Floats, resolutions: Floats, notes: tuple[str, ...] = ()) -> Cost:
    n, width = values.shape
    scaled, exponents = centred_apart(values, shifts=[True] * width)
    squares = column_squares(scaled)
    # Rounding to steps of q adds a variance of q**2 / 12.
    steps = np.minimum(np.ldexp(resolutions, -exponents), 1.0)
    floors = np.maximum(steps**2 / 12, FLOOR_OVER_ROUNDING * ROUNDING * squares)
    floors = np.maximum(floors, np.finfo(np.float64).tiny)
    small_variances = np.maximum(floors, fine_steps(scaled) ** 2)
    tables: tuple[Floats, float] | tuple[Scatter, Floats]
    if width == 1:
        tables = running_sums(np.hstack([scaled, scaled**2])), float(floors[0])
    else:
        tables = scatter_tables(np.hstack([np.ones((n, 1)), scaled])), floors
    usual_size = max(USUAL_VARIANCE_SIZE, 2 * (width + 1))

    def zoom(start: int, stop: int) -> Cost:
        return _variance_cost(values[start:stop], resolutions)

    return DirectCost(
        evaluate=_log_variance if width == 1 else _log_determinant,
        tables=tables,
        n=n,
        least_size=width + 1,
        usual_size=usual_size,
        lag=usual_size,
        work=scatter_work(width + 1),
        offset=n * math.log(4) * int(exponents.sum()),
        rounding=ROUNDING * (n + float((squares / small_variances).max())),
        zoom=zoom if is_strained(scaled, squares) else None,
        notes=notes,
    )


@op
def mean_cost(sums: Floats, start: int, stop: int) -> float:
    """The squared deviations from the mean, less the squares of the values."""
    explained = 0.0
    for column in range(sums.shape[1]):
        total = sums[stop, column] - sums[start, column]
        explained += total * total
    return -explained / (stop - start)


@op
def _ragged_mean_cost(tables: tuple[Floats, Floats], start: int, stop: int) -> float:
    sums, counts = tables
    explained = 0.0
    for column in range(sums.shape[1]):
        total = sums[stop, column] - sums[start, column]
        explained += total * total / max(counts[stop, column] - counts[start, column], 1.0)
    return -explained


@op
def _floored_deviance(squares: float, length: int, floor: float) -> float:
    """From the likelihood maximised over variances of at least `floor`.

    Clipping the variance alone would let a split raise the cost, and pruning would be wrong.
    """
    # What rounding leaves of a constant stretch would decide between equal segmentations.
    variance = squares / length if squares * FLOOR_OVER_ROUNDING > floor else 0.0
    return length * (math.log(max(variance, floor)) + (min(variance / floor, 1.0) - 1.0))


@op
def _log_variance(tables: tuple[Floats, float], start: int, stop: int) -> float:
    sums, floor = tables
    total = sums[stop, 0] - sums[start, 0]
    squares = sums[stop, 1] - sums[start, 1] - total * total / (stop - start)
    return _floored_deviance(squares, stop - start, floor)


@op
def _log_determinant(tables: tuple[Scatter, Floats], start: int, stop: int) -> float:
    """A determinant is the product of each column's variance given the columns before it."""
    scatter, floors = tables
    regress_in_turn(scatter, start, stop)
    cost = 0.0
    for column in range(len(floors)):
        cost += _floored_deviance(scatter[2][column + 1, column + 1], stop - start, floors[column])
    return cost
