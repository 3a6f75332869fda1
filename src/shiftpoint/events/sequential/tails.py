"""The null tails of Z, Z_B and their maximum R and minimum L, for m + 1 Poisson events."""

import math

import numpy as np
from scipy.special import gammainc, gammaincc, loggamma

from shiftpoint.core.errors import check_count, check_number

NEGLIGIBLE = 0.005
"""Z and Z_B pull in opposite directions, so they all but never both lie in a tail this small."""

HARMONICS = np.arange(1, 96, 2)
"""Of the Fourier series of a square wave. These many give a relative error of 6e-4."""


def null_tails(m: int, value: float) -> tuple[float, float]:
    """P(R >= `value`) and P(L <= `value`) at a constant rate, for `m` + 1 events.

    Examples
    --------
    >>> round(null_tails(4, 12.348405)[0], 4), round(null_tails(4, 3.634988)[1], 4)
    (0.2706, 0.2231)
    """
    m, value = check_count("m", m, least=1), check_number("value", value, least=0)
    below, above = float(gammainc(m, value / 2)), float(gammaincc(m, value / 2))
    if above < NEGLIGIBLE or (m == 1 and above < 0.5):
        return 2 * above, 1.0
    # Z + Z_B is at least 4 m ln 2.
    apart = value <= 2 * m * math.log(2) or below < NEGLIGIBLE
    both = 0.0 if apart else below - (1 - _mean_sign_product(m, value)) / 4
    both = min(max(both, 2 * below - 1, 0.0), below)
    return 1 - both, min(2 * below - both, 1.0)


def _mean_sign_product(m: int, value: float) -> float:
    """The mean of sign(Z - value) sign(Z_B - value), from their joint characteristic function."""
    half_period = abs(value - 2 * m) + 12 * math.sqrt(m) + 10
    a = (np.pi / half_period * HARMONICS)[:, None]
    terms = [
        np.exp(
            m * (loggamma(1 - 2j * a) + loggamma(1 - 2j * b) - loggamma(2 - 2j * (a + b)))
            - 1j * value * (a + b)
        ).real
        for b in (-a.T, a.T)
    ]
    return 8 / np.pi**2 * float(((terms[0] - terms[1]) / np.outer(HARMONICS, HARMONICS)).sum())
