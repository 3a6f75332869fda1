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
from shiftpoint.core.memory import MOST_MEMORY, inflation, lag_sums, memory

MEMORIES = np.linspace(0, MOST_MEMORY, 98)
"""Between these, everything is interpolated."""

LAGS = np.arange(600)
"""Even the longest memory has faded to 1e-8 by the last."""

POWERS = MEMORIES[:, None] ** LAGS * np.where(LAGS, 2, 1)
"""The weight of each lag, counted in both directions, under each memory."""


class Correction(NamedTuple):
    """For each contrast, its variance and degrees of freedom, and the memory behind them."""

    variances: Floats
    freedoms: Floats
    memory: float
    inflation: float


def autocorrelation(residuals: Floats) -> float:
    centred = residuals - residuals.mean()
    return float(centred[1:] @ centred[:-1] / (centred @ centred or 1))


def correct(basis: Floats, residuals: Floats, contrasts: Floats) -> Correction:
    """`contrasts` has a column of weights on the data for each estimate."""
    n, width = basis.shape
    lags = min(n, len(LAGS))
    size = fft.next_fast_len(n + lags, real=True)

    def by_memory(left: Floats, right: Floats) -> Floats:
        """The diagonal of left' S right, a row for each column, under each memory."""
        spectrum = fft.rfft(left.T, size)
        cross = spectrum.conj() * (spectrum if right is left else fft.rfft(right.T, size))
        return np.asarray(fft.irfft(cross.real, size)[:, :lags] @ POWERS[:, :lags].T)

    padded = np.pad(basis, ((1, 1), (0, 0)))
    beside = (padded[2:] + padded[:-2]) / 2
    squares = n - by_memory(basis, basis).sum(axis=0)
    removed = by_memory(2 * beside - basis @ (basis.T @ beside), basis).sum(axis=0)
    products = (n - 1) * MEMORIES - removed
    expected = np.maximum.accumulate(products / squares)
    total = residuals @ residuals
    seen = autocorrelation(residuals)
    logs = np.log(by_memory(contrasts, contrasts) / squares)

    def log_factors(observed: float) -> Floats:
        return np.array([np.interp(observed, expected, each) for each in logs])

    # The memory is uncertain too. As in Satterthwaite's rule, that costs degrees of freedom.
    doubt = np.sqrt((1 - seen**2) / (n - width))
    swing = (log_factors(seen + doubt) - log_factors(seen - doubt)) / 2
    # Slow waves under fast noise add what lag 1 does not show.
    whole = memory(lag_sums(residuals / np.sqrt(total), n), n, 0)
    slow = float(whole.inflation / inflation(whole.correlation))
    variances, lag_one = total * np.exp(log_factors(seen)), np.interp(seen, expected, MEMORIES)
    freedoms = 1 / (1 / (n - width) + swing**2 / 2)
    return Correction(slow * variances, freedoms, float(lag_one), slow * float(inflation(lag_one)))
