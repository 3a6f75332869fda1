"""Ranks, and their normal scores."""

import numpy as np
lazy from scipy.special import ndtri

from shiftpoint.core.arrays import Floats


def midranks(values: Floats) -> Floats:
    """Ranks from 1, where equal values share the mean of theirs.

    >>> midranks(np.array([7.0, 3.0, 7.0]))
    array([2.5, 1. , 2.5])
    """
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(sizes) - (sizes - 1) / 2)[group]
    return ranks


def normal_scores(values: Floats, keys: Floats | None = None) -> Floats:
    """The standard normal quantile of each value's rank. `keys` put equal values in order.

    >>> normal_scores(np.array([5.0, 900.0, 4.0])).round(2)
    array([ 0.  ,  0.97, -0.97])
    """
    ranks = midranks(values) if keys is None else np.lexsort((keys, values)).argsort() + 1.0
    scores: Floats = ndtri((ranks - 0.5) / len(values))
    return scores
