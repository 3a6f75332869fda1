"""Any change of distribution, seen through a Gaussian kernel."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import check_flags, check_positive
from shiftpoint.core.fastmath import decay
from shiftpoint.core.jit import op
from shiftpoint.core.robust import median
from shiftpoint.models.cost import Cost, SweptCost
from shiftpoint.models.fits import Fit, mean_fit
from shiftpoint.models.sums import ROUNDING

CLIP = 0.01
"""The least gamma * distance**2 under `clip`. Its upper limit of 100 is beyond a float's digits."""

BANDWIDTH_SAMPLE = 1000
"""Rows whose distances set the default gamma. All pairs would need quadratic memory."""

FARTHEST = 1e150
"""Beyond this a squared distance could overflow."""


@dataclass(frozen=True)
class Rbf:
    """Changes of distribution. A segment of length L costs L - (the sum of its similarities) / L.

    The similarity of two rows is exp(-gamma * distance**2), so the penalty has no unit. Time is
    n times the length of the segments, and memory is linear.

    Parameters
    ----------
    gamma
        By default each column is put on its own scale, and gamma is 1 over the median of the
        squared distances that are not 0, among up to 1,000 evenly spaced rows.
    clip
        Hold gamma * distance**2 within [0.01, 100], as the package ruptures does. A split can
        then raise the cost, so the search cannot prune and its time is quadratic in n.

    Examples
    --------
    >>> from shiftpoint.offline import segment
    >>> segment([1, -1] * 20 + [9, -9] * 20, Rbf(), penalty=3).indices
    array([40])
    """

    gamma: float | None = None
    clip: bool = False

    name: ClassVar[str] = "rbf"
    whole_rows: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_flags(clip=self.clip)
        if self.gamma is not None:
            check_positive("gamma", self.gamma)

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        n, width = values.shape
        with np.errstate(over="ignore"):
            points = _own_scale(values) if self.gamma is None else values * math.sqrt(self.gamma)
        columns = np.array(np.clip(points, -FARTHEST, FARTHEST).T, order="C")
        return SweptCost(
            sweep=_sweep,
            tables=(columns, CLIP if self.clip else 0.0, np.empty(n), np.empty(n)),
            n=n,
            usual_size=2,
            prune=not self.clip,
            work=(1 + width / 8) / 2,
            rounding=ROUNDING * n,
        )

    def fit(self, values: Floats, positions: Ints) -> Fit:
        return mean_fit(values, spread_counts=True)


def _own_scale(values: Floats) -> Floats:
    """The rows in units that make the typical distance 1, in each column and then in all."""
    sample = values[:: math.ceil(len(values) / BANDWIDTH_SAMPLE)] / 2
    units, squares = [], np.zeros(math.comb(len(sample), 2))
    for whole, column in zip(values.T, sample.T, strict=True):
        gaps = _gaps(column)
        units.append(_typical(gaps) or float(np.ptp(whole / 2)) or 1.0)
        if values.shape[1] > 1:  # one column is on the right scale already
            squares += np.minimum(gaps / units[-1], FARTHEST) ** 2
    points: Floats = values / 2 - np.median(sample, axis=0)
    return points / units / (_typical(np.sqrt(squares[squares > 0])) or 1.0)


def _gaps(column: Floats) -> Floats:
    """The distance of each pair once: in a ring, from every value to the next, the second, ..."""
    n = len(column)
    turned = np.lib.stride_tricks.sliding_window_view(np.tile(column, 2), n)[1 : n // 2 + 1]
    gaps: Floats = np.abs(turned - column).ravel()[: math.comb(n, 2)]
    return gaps


def _typical(distances: Floats) -> float:
    """The median of those above 0, so that ties cannot make it 0. It is 0 if there is none."""
    positive = distances[distances > 0]
    return median(positive) if len(positive) else 0.0


@op
def _sweep(
    tables: tuple[Floats, float, Floats, Floats], first: int, stop: int, costs: Floats
) -> None:
    columns, least, all_block_sums, scratch = tables
    newest, count = stop - 1, stop - 1 - first
    # Loops over slices, from 0, are the ones that the compiler vectorises.
    similarities, block_sums, out = scratch[:count], all_block_sums[first:stop], costs[first:stop]
    similarities[:] = 0.0
    for column in range(len(columns)):
        earlier, value = columns[column, first:newest], columns[column, newest]
        for k in range(count):
            similarities[k] += (earlier[k] - value) ** 2
    for k in range(count):
        similarities[k] = decay(-max(similarities[k], least))
    block_sums[count] = 1.0
    added = 1.0
    for k in range(count - 1, -1, -1):
        added += 2 * similarities[k]
        block_sums[k] += added
    for k in range(count + 1):
        length = count + 1 - k
        out[k] = length - block_sums[k] / length
