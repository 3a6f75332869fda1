"""Control of false discoveries among many tests."""

import numpy as np

from shiftpoint.core.arrays import Floats


def benjamini_hochberg(pvalues: Floats) -> Floats:
    """For each test, the least false discovery rate at which it is a discovery.

    >>> benjamini_hochberg(np.array([0.04, 0.01, 0.5]))
    array([0.06, 0.03, 0.5 ])
    """
    order = np.argsort(pvalues)[::-1]
    adjusted = np.empty(len(pvalues))
    adjusted[order] = np.minimum.accumulate(
        pvalues[order] * (len(pvalues) / np.arange(len(pvalues), 0, -1))
    )
    return adjusted
