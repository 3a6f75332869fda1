"""Scales and smoothers that outliers and changes of level do not disturb."""

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel, op

SCALE_QUANTILE = 0.8
"""Higher than the median, so that a scale survives data in which most neighbours are tied."""

NORMAL_QUANTILE = 1.2816
"""That quantile of |z| for standard normal z."""


def quantile(values: Floats, share: float) -> float:
    """`numpy.quantile` of a flat array without its overhead, which dominates on short series."""
    place = share * (len(values) - 1)
    below = int(place)
    parted = np.partition(values, below)
    low = float(parted[below])
    if place == below:
        return low
    return low + (place - below) * (float(parted[below + 1 :].min()) - low)


@op
def select(values: Floats, share: float) -> float:
    """For kernels: the value nearest that rank, found in place by Hoare's selection."""
    target, low, high = int(share * (len(values) - 1) + 0.5), 0, len(values) - 1
    while low < high:
        pivot, left, right = values[target], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = left if right < target else low, right if target < left else high
    value: float = values[target]
    return value


def median(values: Floats) -> float:
    return quantile(values, 0.5)


def deviation(residuals: Floats) -> float:
    """The standard deviation, if the residuals were normal about 0."""
    return quantile(np.abs(residuals), SCALE_QUANTILE) / NORMAL_QUANTILE


def noise_scale(values: Floats, lag: int = 1) -> float:
    """The deviation of independent normal noise, from the differences of values `lag` apart."""
    differences = values[lag:] - values[:-lag]
    return deviation(differences - median(differences)) / 2**0.5


def resolution(values: Floats) -> float:
    """The smallest gap between distinct values, of which there have to be two."""
    ordered = np.sort(values)
    gaps = ordered[1:] - ordered[:-1]
    return float(gaps[gaps > 0].min())


def running_median(values: Floats, half: int) -> Floats:
    """The median of the `half` values on each side and the value itself; the ends are mirrored."""
    mirrored = np.concatenate((values[half:0:-1], values, values[-2 : -half - 2 : -1]))
    return running_rank(mirrored, 2 * half + 1, half)


def running_rank(values: Floats, width: int, rank: int) -> Floats:
    """In each window of `width` values, the one that has `rank` others below it."""
    ranked = np.empty(len(values) - width + 1)
    _slide(values, np.sort(values[:width]), rank, ranked)
    return ranked


@kernel
def _slide(values: Floats, window: Floats, rank: int, ranked: Floats) -> None:
    """`window` starts as the first values, sorted, and is kept sorted as it slides."""
    width = len(window)
    ranked[0] = window[rank]
    for row in range(1, len(ranked)):
        leaving, entering = values[row - 1], values[row + width - 1]
        # Each place takes its value without a branch: random data would mispredict them all.
        lower = -np.inf
        for place in range(width - 1):
            upper = window[place] if window[place] < leaving else window[place + 1]
            window[place] = max(lower, min(upper, entering))
            lower = upper
        window[width - 1] = max(lower, entering)
        ranked[row] = window[rank]
