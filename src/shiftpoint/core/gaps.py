"""Values that lie far from all the others, whatever their order in time."""

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.robust import deviation, median

WIDEST_GAP = 8.0
"""In deviations. Even strongly skewed counts seldom leave so wide a stretch without a value."""


def spread(values: Floats) -> float:
    """A robust deviation about the median, which is 0 only for a constant."""
    residuals = values - median(values)
    return deviation(residuals[residuals != 0]) if residuals.any() else 0.0


def close_gaps(values: Floats) -> Floats:
    """The values with every wide gap between them narrowed, towards the median.

    Unlike clipping, this keeps the differences among the far values, which may be a regime.

    >>> close_gaps(np.array([1.0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 1e15])).round()[-2:]
    array([10., 36.])
    """
    ordered, widest = np.sort(values), WIDEST_GAP * spread(values)
    gaps = np.diff(ordered)
    wide = np.flatnonzero(gaps > widest)
    if not len(wide):
        return values
    # Each cluster between wide gaps moves as one, and that of the median stays.
    lows, highs = ordered[np.append(0, wide + 1)], ordered[np.append(wide, -1)]
    cluster = lows.searchsorted(values, "right") - 1
    home = int(wide.searchsorted(len(values) // 2))
    places = np.append(0.0, np.cumsum(highs - lows + widest))
    moved = values - lows[cluster] + (places[cluster] - places[home]) + lows[home]
    return np.where(cluster == home, values, moved)
