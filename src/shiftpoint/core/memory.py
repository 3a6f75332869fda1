"""The memory of noise, its lag-1 autocorrelation, and what that does to a test of two means."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from shiftpoint.core.arrays import Floats
from shiftpoint.core.ranks import midranks

MOST_MEMORY = 0.97
"""Short series cannot tell more from a random walk, whose inflation has no bound."""


def normal_scores(values: Floats) -> Floats:
    """Normal quantiles in the order of the values, which no outlier or skew disturbs."""
    scores: Floats = ndtri(midranks(values) / (len(values) + 1))
    return scores


def lag_sums(scores: Floats) -> Floats:
    """About the mean along the last axis: the sum of squares, and that of neighbours' products."""
    # From its first score a constant stretch is exactly 0, or rounding would pass for memory.
    residuals = scores - scores[..., :1]
    residuals -= residuals.mean(axis=-1, keepdims=True)
    products = residuals[..., 1:] * residuals[..., :-1]
    return np.array([(residuals * residuals).sum(axis=-1), products.sum(axis=-1)])


def correlation(squares: Floats, products: Floats) -> Floats:
    """The lag-1 autocorrelation from `lag_sums`; 0 if there is no noise."""
    return products / np.where(squares > 0, squares, np.inf)


def unbiased(seen: Any, n: int, segments: Any) -> Any:
    """The memory behind the autocorrelation that is `seen` about the means of chosen segments."""
    # Each mean hides one part of it, and choosing the cuts about two more.
    return seen + (segments + 2) * (1 + 3 * seen) / n


def inflation(memory: float) -> float:
    """By what factor the variance of a long mean exceeds that of independent values; at least 1.

    >>> inflation(0.5), inflation(-0.2)
    (3.0, 1.0)
    """
    memory = min(max(float(memory), 0.0), MOST_MEMORY)
    return (1 + memory) / (1 - memory)


def split_inflation(values: Floats, split: int) -> float:
    """How much autocorrelation about the two levels inflates a squared difference of means."""
    scores = normal_scores(values)
    sums = lag_sums(scores[:split]) + lag_sums(scores[split:])
    return inflation(unbiased(correlation(*sums), len(values), 2))
