"""How probable a segmentation is before the data are seen, as a score.

K changes are 2 / (K (K + 1)) times as probable as none, so each is cheaper when there are many.
Given K, the probability is proportional to the product of the segments' lengths above the least.
That makes short segments dear, and those are where skewed noise imitates a change.
"""

import math
from functools import lru_cache

import numpy as np

from shiftpoint.core.arrays import Floats, Ints

MIN_SIZE = 5
"""The shortest regime. Anything shorter is an outlier."""

MIRRORED = MIN_SIZE // 2
"""The running median mirrors the ends, so the first and last regime count this many rows more."""

PLACES = 2.0
"""A change is scored at its best place, which stands for about this many that are as good."""


@lru_cache(maxsize=1024)
def count_score(n: int, changes: int) -> float:
    """The part that depends on the number of changes alone, which is at least 1."""
    room = n + 2 * MIRRORED - (MIN_SIZE - 1) * (changes + 1)
    slots, chosen = room + changes, 2 * changes + 1
    ways = math.lgamma(slots + 1) - math.lgamma(chosen + 1) - math.lgamma(slots - chosen + 1)
    # Crowded changes have no other places: even equal segments must not be more than certain.
    ways = max(ways - changes * math.log(PLACES), (changes + 1) * math.log(room / (changes + 1)))
    return 2 * (ways + math.log(changes * (changes + 1) / 2))


def regime_lengths(bounds: Ints) -> Ints:
    """The lengths of the segments as the prior counts them."""
    lengths = bounds[1:] - bounds[:-1]
    lengths[0] += MIRRORED
    lengths[-1] += MIRRORED
    return lengths


def length_scores(lengths: Ints) -> Floats:
    """The part that each segment adds."""
    return -2 * np.log(np.maximum(lengths - (MIN_SIZE - 1), 1))
