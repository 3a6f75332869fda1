"""Heavy-tailed data: changes of median."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import op
from shiftpoint.models.cost import Cost, DirectCost, check_memory, zooming
from shiftpoint.models.fits import Fit, median_fit
from shiftpoint.models.sums import (
    ROUNDING,
    centred,
    column_squares,
    is_strained,
    running_counts,
    running_sums,
)

type Wavelets = tuple[NDArray[np.int32], Floats]


@dataclass(frozen=True)
class Median:
    """Changes of median. A segment costs its absolute deviations from its median, over all columns.

    The penalty is in the units of the data. The tables take about 250 bytes a value.

    Examples
    --------
    >>> from shiftpoint.offline import segment
    >>> segment([1, 2, 1, 30, 2, 1, 8, 9, 8, 9], Median(), penalty=10).indices
    array([6])
    """

    name: ClassVar[str] = "median"
    whole_rows: ClassVar[bool] = False

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        n, width = values.shape
        depth = n.bit_length()
        check_memory(
            f"the model 'median' on {values.size:,} values",
            12 * depth * values.size,
            "use the model 'rank'",
        )
        bounded = np.column_stack([_within_medians(column) for column in values.T])
        scaled, exponent = centred(bounded)
        # NaN sorts last, so a missing cell is never in the lower half of the observed ones.
        order = np.argsort(bounded, axis=0)
        wavelets = np.zeros((width, depth, n + 1), np.int32), np.empty((width, depth, n + 1))
        for column in range(width):
            _fill(wavelets[0][column], wavelets[1][column], order[:, column], scaled[:, column])
        ascending = np.take_along_axis(scaled, order, axis=0)
        strained = is_strained(scaled, column_squares(scaled))
        return DirectCost(
            evaluate=_absolute_deviations,
            tables=(wavelets, ascending, running_sums(scaled), running_counts(values)),
            n=n,
            least_size=2,
            usual_size=2,
            lag=2,
            work=2 * depth * width,
            offset=float(np.ldexp(np.nansum(np.abs(values - bounded)), -exponent)),
            exponent=exponent,
            rounding=ROUNDING * depth * float(np.abs(scaled).sum()),
            zoom=zooming(self, values, positions) if strained else None,
        )

    def fit(self, values: Floats, positions: Ints) -> Fit:
        return median_fit(values)


def _within_medians(column: Floats) -> Floats:
    """The column clipped to the range in which the median of two or more neighbours can lie.

    That lowers the cost of every segmentation by the same amount, and keeps a lone huge value out
    of the sums. A median beyond a bound needs two values beyond it at most two rows apart.
    """
    if len(column) < 2 or np.isnan(column).any():
        return column
    here, following = column[:-1], column[1:]
    after_that = np.append(column[2:], column[-1])
    high = np.minimum(here, np.maximum(following, after_that)).max()
    low = np.maximum(here, np.minimum(following, after_that)).min()
    clipped: Floats = column.clip(min(low, high), max(low, high))
    return clipped


def _fill(low_counts: NDArray[np.int32], low_sums: Floats, order: Ints, column: Floats) -> None:
    """Build a wavelet matrix, which finds the k smallest values of any segment in log n steps.

    Each level takes one bit of the ranks, highest first. It holds the running count and sum of
    the values whose bit is 0, and then moves those values to the front for the next level.
    """
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    for level, bit in enumerate(reversed(range(len(low_counts)))):
        low = (ranks >> bit) & 1 == 0
        np.cumsum(low, out=low_counts[level, 1:])
        low_sums[level] = running_sums((column * low)[:, None])[:, 0]
        moved = np.argsort(~low, kind="stable")
        ranks, column = ranks[moved], column[moved]


@op
def _absolute_deviations(
    tables: tuple[Wavelets, Floats, Floats, Floats], start: int, stop: int
) -> float:
    """The sum of the upper half of the values less that of the lower half."""
    (low_counts, low_sums), ascending, sums, counts = tables
    cost = 0.0
    for column in range(sums.shape[1]):
        count = int(counts[stop, column] - counts[start, column])
        left, right, wanted = start, stop, count // 2
        lower_half, middle_rank = 0.0, 0
        for level in range(low_counts.shape[1]):
            low_left, low_right = low_counts[column, level, left], low_counts[column, level, right]
            middle_rank *= 2
            if wanted < low_right - low_left:
                left, right = low_left, low_right
            else:
                wanted -= low_right - low_left
                lower_half += low_sums[column, level, right] - low_sums[column, level, left]
                middle_rank += 1
                all_low = low_counts[column, level, len(ascending)]
                left, right = all_low + left - low_left, all_low + right - low_right
        middle = ascending[middle_rank, column] * (count % 2)
        cost += sums[stop, column] - sums[start, column] - 2 * lower_half - middle
    return cost
