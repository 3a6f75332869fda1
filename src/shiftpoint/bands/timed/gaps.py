"""A curve with missing values has fewer chances to stray than the whole curve that is judged."""

import numpy as np

from shiftpoint.bands.timed.cells import LEAST_SCORE, Cells
from shiftpoint.core.arrays import Floats
from shiftpoint.core.progress import portion
from shiftpoint.core.seeds import generator

CURVES_SAMPLED = 1000
"""Enough to tell what the gaps hide to within a few per cent."""


def as_if_complete(scores: Floats, cells: Cells, values: Floats) -> Floats:
    """The sorted scores that the curves, which are rows of `values`, would have without gaps.

    Gaps raise the distribution function of the scores to a power: the share of values left if
    those are independent, and 1 if the curves are smooth. Giving each curve the gaps of another
    as well shows which, since a rank then averages power / (power + 1) in place of a half.
    """
    with portion(1, 1):
        own = cells.score(np.ascontiguousarray(values[:: -(-len(values) // CURVES_SAMPLED)]))
    worst = np.fmax.reduce(own, axis=1, initial=LEAST_SCORE)
    own, worst = own[np.argsort(worst)], np.sort(worst)
    gaps = np.isnan(own)[generator(0).permutation(len(own))]
    lowered = np.fmax.reduce(own, axis=1, initial=LEAST_SCORE, where=~gaps)
    drop = (worst.searchsorted(worst) - worst.searchsorted(lowered)).mean() / len(own)
    power, n = (0.5 - drop) / (0.5 + drop), len(scores)
    ranks = np.round((n + 1) * (np.arange(1, n + 1) / (n + 1)) ** power).astype(np.int64)
    return np.asarray(scores[np.minimum(ranks, n) - 1])
