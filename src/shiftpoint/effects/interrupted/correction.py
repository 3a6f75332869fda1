"""The variance of regression coefficients when the noise is a first-order autoregression.

A fit takes the slow part out of the noise, so its residuals show too little autocorrelation and too
little variance. Both are put right by asking what each true memory would leave in the residuals of
this very design. With Q its orthonormal basis, M = I - QQ' and S the noise's correlation matrix,
the residuals have the covariance MSM. Each trace that is needed is a polynomial in the memory.
"""

from typing import NamedTuple

import numpy as np
from scipy import fft

from shiftpoint.core.arrays import Floats
from shiftpoint.core.memory import MOST_MEMORY, correlation

MEMORIES = np.linspace(0, MOST_MEMORY, 98)
"""Between these, everything is interpolated."""

MOST_LAGS = 600
"""Even the longest memory has faded to 1e-8 by then."""


class Correction(NamedTuple):
    """For each contrast, its variance and degrees of freedom, and the memory behind them."""

    variances: Floats
    freedoms: Floats
    memory: float


def correct(basis: Floats, residuals: Floats, contrasts: Floats) -> Correction:
    """`contrasts` has a column of weights on the data for each estimate."""
    n, width = basis.shape
    lags = np.arange(min(n, MOST_LAGS))
    size = fft.next_fast_len(n + len(lags), real=True)
    powers = MEMORIES[:, None] ** lags * np.where(lags, 2, 1)

    def by_memory(left: Floats, right: Floats) -> Floats:
        """The trace of left' S right, for each memory."""
        cross = sum(
            (fft.rfft(one, size) * fft.rfft(other, size).conj()).real
            for one, other in zip(left.T, right.T, strict=True)
        )
        return np.asarray(powers @ fft.irfft(cross, size)[: len(lags)])

    padded = np.pad(basis, ((1, 1), (0, 0)))
    beside = (padded[2:] + padded[:-2]) / 2
    squares = n - by_memory(basis, basis)
    products = (n - 1) * MEMORIES - by_memory(2 * beside - basis @ (basis.T @ beside), basis)
    expected = np.maximum.accumulate(products / squares)
    total = residuals @ residuals
    seen = float(correlation(total, residuals[1:] @ residuals[:-1]))

    def log_factors(observed: float) -> Floats:
        return np.array([np.interp(observed, expected, each) for each in logs])

    logs = [np.log(by_memory(each[:, None], each[:, None]) / squares) for each in contrasts.T]
    # The memory is uncertain too. As in Satterthwaite's rule, that costs degrees of freedom.
    doubt = np.sqrt((1 - seen**2) / (n - width))
    swing = (log_factors(seen + doubt) - log_factors(seen - doubt)) / 2
    return Correction(
        total * np.exp(log_factors(seen)),
        1 / (1 / (n - width) + swing**2 / 2),
        float(np.interp(seen, expected, MEMORIES)),
    )
