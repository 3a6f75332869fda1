"""Straight lines: changes of level or slope."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from shiftpoint.core.arrays import Bools, Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import op
from shiftpoint.models.cost import Cost, DirectCost, zooming
from shiftpoint.models.fits import Fit, mean_fit
from shiftpoint.models.sums import ROUNDING, centred, column_squares, is_strained, running_sums

LEAST_SIZE = 3
"""A line passes through any two points."""

MOST_ROWS_WITH_GAPS = 3_000_000
"""The sum of squared positions, about n**3 / 3, has to fit in 63 bits."""


@dataclass(frozen=True)
class Line:
    """Changes of trend. A segment costs its squared deviations from a line, over all columns.

    The line is in the row's position, and may jump at a change. The penalty is in squared units
    of the data.

    Examples
    --------
    >>> from shiftpoint.offline import segment
    >>> change = segment([0, 1, 2, 3, 4, 9, 7, 5, 3, 1], Line(), penalty=1)[0]
    >>> change.index, round(change.slope_before), round(change.slope_after)
    (5, 1, -2)
    """

    name: ClassVar[str] = "line"
    whole_rows: ClassVar[bool] = False

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        scaled, exponent = centred(values)
        observed = ~np.isnan(values)
        places = (positions - positions[0])[:, None]
        # Taking one line from the whole series changes no cost, and leaves far less to round.
        level, slope = _least_squares(scaled, places, observed)
        residuals = (scaled - level - slope * places) * observed
        sums, moments = running_sums(residuals), running_sums(residuals * places)
        squares, raw_squares = float(column_squares(residuals).sum()), column_squares(scaled)
        gapless = observed.all() and places[-1, 0] == len(values) - 1
        return DirectCost(
            evaluate=_line_cost if gapless else _gappy_line_cost,
            tables=(sums, moments) if gapless else (sums, moments, _place_sums(places, observed)),
            n=len(values),
            least_size=LEAST_SIZE,
            usual_size=LEAST_SIZE,
            lag=LEAST_SIZE,
            work=2 * values.shape[1],
            offset=squares,
            exponent=2 * exponent,
            rounding=ROUNDING * (squares + ROUNDING * float(raw_squares.sum())),
            zoom=zooming(self, values, positions) if is_strained(scaled, raw_squares) else None,
        )

    def fit(self, values: Floats, positions: Ints) -> Fit:
        flat, observed = mean_fit(values), ~np.isnan(values)
        deviations = np.where(observed, values - flat.level, 0.0)
        scaled, exponent = centred(deviations, shift=False)
        level, slope = np.ldexp(_least_squares(scaled, positions[:, None], observed), exponent)
        noise = mean_fit(values - slope * positions[:, None]).deviation
        return Fit(level=flat.level + level, deviation=noise, slope=slope)


def _least_squares(values: Floats, places: Ints, observed: Bools) -> tuple[Floats, Floats]:
    """The level at place 0 and the slope of each column, whose missing cells hold 0."""
    counts = np.maximum(observed.sum(axis=0), 1)
    middle = (places * observed).sum(axis=0) / counts
    distances = (places - middle) * observed
    # Two places vary by at least 1/2, so the floor only gives a lone place the slope 0.
    slope = (distances * values).sum(axis=0) / np.maximum((distances**2).sum(axis=0), 0.5)
    return values.sum(axis=0) / counts - slope * middle, slope


def _place_sums(places: Ints, observed: Bools) -> Ints:
    """Running sums of the observed places to the powers 0, 1 and 2, as exact integers."""
    if places[-1, 0] >= MOST_ROWS_WITH_GAPS:
        raise InputError(
            f"the model 'line' takes missing values in up to {MOST_ROWS_WITH_GAPS:,} rows; "
            "remove them, or analyse the series in parts"
        )
    powers = (places ** np.arange(3))[:, None, :] * observed[:, :, None]
    return np.cumsum(np.concatenate([np.zeros_like(powers[:1]), powers]), axis=0)


@op
def _explained(count: float, total: float, covariation: float, variation: float) -> float:
    """The squares that a level and a slope account for."""
    by_slope = covariation * covariation / variation if count > 1 else 0.0
    return total * total / max(count, 1.0) + by_slope


@op
def _line_cost(tables: tuple[Floats, Floats], start: int, stop: int) -> float:
    sums, moments = tables
    count, middle = float(stop - start), (start + stop - 1) / 2
    cost = 0.0
    for column in range(sums.shape[1]):
        total = sums[stop, column] - sums[start, column]
        covariation = moments[stop, column] - moments[start, column] - total * middle
        cost -= _explained(count, total, covariation, count * (count * count - 1) / 12)
    return cost


@op
def _gappy_line_cost(tables: tuple[Floats, Floats, Ints], start: int, stop: int) -> float:
    sums, moments, places = tables
    cost = 0.0
    for column in range(sums.shape[1]):
        count = places[stop, column, 0] - places[start, column, 0]
        linear = places[stop, column, 1] - places[start, column, 1]
        square = places[stop, column, 2] - places[start, column, 2]
        # Centred in integers, because the squares outgrow a float's digits from 300,000 rows.
        divisor = max(count, 1)
        near, excess = linear // divisor, linear % divisor
        variation = square - near * linear - near * excess - excess * excess / divisor
        total = sums[stop, column] - sums[start, column]
        covariation = moments[stop, column] - moments[start, column] - total * linear / divisor
        cost -= _explained(float(count), total, covariation, variation)
    return cost
