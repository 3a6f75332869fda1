"""The memory of noise, and what it does to the variance of a long mean.

A value is predicted from the one before it. Slow waves under fast noise hardly show at lag 1, so
where it clearly helps, the mean of several earlier values is a second predictor.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.ranks import normal_scores

MOST_MEMORY = 0.97
"""Short series cannot tell more from a random walk, whose inflation has no bound."""

CLEAR = 3.0
"""The chi-square from which the second predictor counts: about 5% on one side."""

WANDERING = 6.0
"""From this inflation on, a finding of no change says little, and users are told so."""

NO_NOISE = 1e-9
"""A sum of squared scores under this is rounding."""


class Memory(NamedTuple):
    """The autocorrelation at lag 1, the inflation, and -2 log-likelihood up to a constant."""

    correlation: Floats
    inflation: Floats
    cost: Floats


def lag_sums(scores: Floats, n: int) -> Floats:
    """What `memory` needs of one segment, along the last axis, of a series of `n` scores.

    These are sums of products of the residuals, the one before each, and the mean of those before.
    """
    reach, length = max(math.isqrt(n) // 2, 2), scores.shape[-1]
    padded = np.zeros((*scores.shape[:-1], length + 2 * reach))
    own = padded[..., reach:-reach]
    own += scores - scores.mean(axis=-1, keepdims=True)
    totals = padded.cumsum(axis=-1)
    means = (totals[..., reach:] - totals[..., :-reach]) / reach
    pairs = (
        (own, own),
        (own[..., 1:], own[..., :-1]),
        (own[..., 1:], means[..., : length - 1]),
        (own, means[..., :length]),
        (means, means),
    )
    return np.array([np.vecdot(*pair) for pair in pairs])


def memory(sums: Floats, n: int, segments: Any) -> Memory:
    """From the `lag_sums` of all the segments, added up.

    Each mean that was taken out hides a part of the memory, and choosing the cuts two parts more.
    """
    hidden = (segments + 2) / n
    squares = np.maximum(sums[0], NO_NOISE)
    seen, ahead, shared, slow = np.where(sums[0] > NO_NOISE, sums[1:] / squares, 0.0)
    correlation = seen + hidden * (1 + 3 * seen)
    shocks, own = 1 - seen**2, np.maximum(slow - shared**2, NO_NOISE)
    weight = np.maximum(ahead - seen * shared, 0) / own
    clear = n * weight**2 * own > CLEAR * shocks
    shocks = np.maximum(shocks - clear * weight**2 * own, NO_NOISE)
    # The share of a lasting shock that is lost at each step.
    fading = np.maximum(1 - seen - weight * (1 - shared), NO_NOISE)
    fading -= hidden * shocks * (1 + (1 - shared) ** 2 / own) / fading
    lasting = np.minimum(shocks / np.maximum(fading, NO_NOISE) ** 2, inflation(MOST_MEMORY))
    cost = n * np.log(squares * shocks) + clear * CLEAR
    return Memory(correlation, np.maximum(inflation(correlation), clear * lasting), cost)


def inflation(correlation: Any) -> Any:
    """The variance of a long mean of an autoregression over that of independent values; from 1.

    >>> inflation(np.array([0.5, -0.2]))
    array([3., 1.])
    """
    bounded = np.clip(correlation, 0, MOST_MEMORY)
    return (1 + bounded) / (1 - bounded)


def split_inflation(values: Floats, split: int) -> float:
    """How much autocorrelation about the two levels inflates a squared difference of means."""
    n, scores = len(values), normal_scores(values)
    return float(memory(lag_sums(scores[:split], n) + lag_sums(scores[split:], n), n, 2).inflation)
