"""Where the next value will lie."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats

HALVINGS = 200
"""Enough for the last digit, even from the far quantiles of a vague prior."""


@dataclass(frozen=True)
class Forecast:
    """The median of the next value, and its central interval, allowing for a change just before.

    For several columns `median` is a tuple, and `interval` holds a pair for each.
    """

    median: Any
    interval: Any
    level: float

    def __str__(self) -> str:
        medians, intervals = np.atleast_1d(self.median), np.atleast_2d(self.interval)
        return "; ".join(
            "{} ({:.0%} interval {} to {})".format(
                text.number(median, beside=ends[1] - ends[0]),
                self.level,
                *(text.number(end, beside=ends[1] - ends[0]) for end in ends),
            )
            for median, ends in zip(medians, intervals, strict=True)
        )


def mix(
    weights: Floats,
    laws: Sequence[Any],
    level: float,
    unscale: Callable[[Floats], Floats] = np.asarray,
) -> Forecast:
    """The forecast of a mixture, given each column's SciPy distribution by hypothesis."""
    shares = np.array([0.5, (1 - level) / 2, (1 + level) / 2])
    columns = [unscale(_quantiles(weights, law, shares)).tolist() for law in laws]
    medians, intervals = zip(*((median, tuple(ends)) for median, *ends in columns), strict=True)
    if len(laws) > 1:
        return Forecast(medians, intervals, level)
    return Forecast(medians[0], intervals[0], level)


def _quantiles(weights: Floats, law: Any, shares: Floats) -> Floats:
    """The least values at which the mixture reaches the shares, between those of its parts."""
    parts = law.ppf(shares[:, None])
    whole = hasattr(law, "pmf")
    low, high = parts.min(axis=1) - whole, parts.max(axis=1)
    for _ in range(HALVINGS):
        middle = np.floor((low + high) / 2) if whole else (low + high) / 2
        if not ((low < middle) & (middle < high)).any():
            break
        reached = law.cdf(middle[:, None]) @ weights >= shares
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return np.asarray(high)
