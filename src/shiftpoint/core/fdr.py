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


def adjusted_pvalues(pvalues: Floats, alpha: float, spare: int = 0) -> Floats:
    """The same, for tests that may err far less often than `alpha` allows.

    If only R tests pass on their own, the panel yields false findings as R / alpha exact tests
    would, and that many are allowed for, with `spare` added to R. This is the conditional test of
    Zhao, Small and Su (2019). It needs p-values that are no denser near 0 than near `alpha`.

    >>> adjusted_pvalues(np.array([0.001, *[0.5] * 999]), 0.05)[:2]
    array([0.02, 0.5 ])
    """
    adjusted = benjamini_hochberg(pvalues)
    if count := np.count_nonzero(passing := pvalues <= alpha):
        conditional = benjamini_hochberg(pvalues[passing]) * (count + spare) / (count * alpha)
        adjusted[passing] = np.minimum(adjusted[passing], conditional)
    return adjusted
