"""How much more the counts of neighbouring blocks differ than Poisson counts would.

Between two blocks of a Poisson process the gain from a split averages 1. With clusters it averages
about the variance of a count over its mean.
"""

import numpy as np

from shiftpoint.core.arrays import Ints
from shiftpoint.core.memory import step_noise
from shiftpoint.core.ranks import normal_scores
from shiftpoint.core.series import Series
from shiftpoint.events.cells import Cells

OVERLAP = 8
"""Windows start this many times in each block. More would add work and no information."""

LEAST = 0.05
"""Events as regular as a clock have no dispersion, and then any wobble would be a change."""

REGULAR = 0.5
"""A few blocks of Poisson events can show a dispersion as low as this."""

ENOUGH_INSIDE = 0.25
"""The share of the windows that has to fit inside segments for their mean to be trusted."""

SHORT = 160
"""The blocks of fewer exceedances are shorter than the runs of a slow series."""

MOST_RAISED = 2.0
"""By the memory of a series. Beyond this, that is likelier to be the shape of its regimes."""


def without_outage(cells: Cells) -> Cells:
    """The cells with the longest gap cut to the next longest, so that it cannot hide itself."""
    gaps = np.diff(cells.ends)
    longest = int(gaps.argmax())
    gaps[longest] = 0.0
    gaps[longest] = gaps.max()
    return Cells(cells.counts, np.concatenate(([0.0], np.cumsum(gaps))))


def measured(cells: Cells, block: int) -> float:
    """The larger of the dispersions of blocks of that many cells and of blocks of equal time."""
    ends = np.linspace(0.0, cells.ends[-1], OVERLAP * round(cells.n / block) + 1)
    by_time = Cells(np.interp(ends, cells.ends, cells.counts), ends)
    return max(
        _mean_gain(cells, _middles(cells, block), block),
        _mean_gain(by_time, _middles(by_time, OVERLAP), OVERLAP),
        LEAST,
    )


def cautious(dispersion: float, block: int) -> float:
    """A short block misses a part of each long cluster, and may look regular by chance."""
    if dispersion < 1:
        return min(dispersion / REGULAR, 1.0)
    return dispersion * (1 + (dispersion - 1) / (2 * block))


def within_segments(cells: Cells, changes: Ints, block: int) -> float | None:
    """The dispersion that the changes do not cause, or None if the segments are too short."""
    middles = _middles(cells, block)
    inside = np.searchsorted(changes, middles - block, "right") == np.searchsorted(
        changes, middles + block
    )
    if inside.sum() * _stride(block) < ENOUGH_INSIDE * cells.n:
        return None
    return cautious(_mean_gain(cells, middles[inside], block), block)


def of_series(series: Series, events: int, boundaries: list[float]) -> float:
    """What the memory within the regimes of a series implies for so many exceedances."""
    values = series.values[~np.isnan(series.values[:, 0]), 0]
    n, cuts = len(values), np.unique(np.clip(boundaries, 1, len(values) - 1).astype(np.int64))
    start, split, stop = [0, *cuts.tolist(), n][:3]
    noise = step_noise(normal_scores(values), cuts, len(cuts), (start, split, stop))
    return (1 - events / n) * noise.typical


def _stride(block: int) -> int:
    return max(block // OVERLAP, 1)


def _middles(cells: Cells, block: int) -> Ints:
    return np.arange(block, cells.n - block + 1, _stride(block))


def _mean_gain(cells: Cells, middles: Ints, block: int) -> float:
    return float(cells.gains(middles - block, middles, middles + block).mean())
