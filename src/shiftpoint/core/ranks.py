"""Ranks."""

import numpy as np

from shiftpoint.core.arrays import Floats


def midranks(values: Floats) -> Floats:
    """Ranks from 1, where equal values share the mean of theirs.

    >>> midranks(np.array([7.0, 3.0, 7.0]))
    array([2.5, 1. , 2.5])
    """
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(sizes) - (sizes - 1) / 2)[group]
    return ranks
