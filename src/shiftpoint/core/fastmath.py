"""Elementary functions that the compiler can vectorise, which those of `math` are not."""

import math

import numpy as np

from shiftpoint.core.jit import op

NEGLIGIBLE_EXPONENT = -40.0
"""exp of this is 4e-18, which no longer changes a sum of terms near 1."""

# The bits of floats. Adding the second puts the step to the next exponent at the root of 2.
_ROOT_HALF = np.uint64(0x3FE6A09E667F3BCD)
_TO_ROOT_TWO = np.uint64(0x3FF0000000000000) - _ROOT_HALF
_TWO_TO_52 = np.uint64(0x4330000000000000)
_MANTISSA = np.uint64(2**52 - 1)
_LN2 = math.log(2)


@op
def decay(exponent: float) -> float:
    """exp(exponent) for an exponent of at most 0, with an absolute error under 1e-13.

    >>> round(decay(-1.0), 12)
    0.367879441171
    """
    # A Taylor series near 0, then eight squarings to undo the division by 2**8.
    z = max(exponent, NEGLIGIBLE_EXPONENT) * (1 / 256)
    square = z * z
    tail = (1 / 24 + z * (1 / 120)) + square * (1 / 720)
    power = (1.0 + z) + square * ((1 / 2 + z * (1 / 6)) + square * tail)
    for _ in range(8):
        power *= power
    return power


@op
def log(x: float) -> float:
    """The natural logarithm of a positive, finite, normal float, to about 1e-15.

    >>> round(float(log(10.0)), 13)
    2.302585092994
    """
    bits = np.float64(x).view(np.uint64) + _TO_ROOT_TWO
    # Writing the exponent's bits under those of 2**52 turns them into a float.
    exponent = np.uint64(bits >> np.uint64(52) | _TWO_TO_52).view(np.float64) - (2.0**52 + 1023)
    mantissa = np.uint64((bits & _MANTISSA) + _ROOT_HALF).view(np.float64)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    z = s * s
    w = z * z
    even = 2.0 + w * (2 / 5 + w * (2 / 9 + w * (2 / 13 + w * (2 / 17))))
    odd = 2 / 3 + w * (2 / 7 + w * (2 / 11 + w * (2 / 15)))
    result: float = exponent * _LN2 + s * (even + z * odd)
    return result


@op
def log1p(x: float) -> float:
    """log(1 + x) for x of at least 0, accurate also where x is tiny.

    >>> float(log1p(1e-20))
    1e-20
    """
    total = 1.0 + x
    # The second term is what rounding took from the sum.
    return log(total) + (x - (total - 1.0)) / total


@op
def log_rising(a: float, x: float, base: float = 1.0) -> float:
    """ln(base^x gamma(a + x) / gamma(a)) for a above 0 and x of at least 0.

    Unlike a difference of two `lgamma`, it keeps its digits where `a` is huge.

    >>> round(math.exp(log_rising(3.0, 2.0)), 9)
    12.0
    """
    # Stirling's series is good to 1e-12 from 8 on, so both arguments move up by that much.
    low, high = a + 8.0, a + x + 8.0
    moved = log(_eight_factors(a) / _eight_factors(a + x))
    series = (low - 0.5) * log1p(x / low) + x * (log(high * base) - 1.0)
    return series + moved + _stirling_tail(high) - _stirling_tail(low)


@op
def _eight_factors(a: float) -> float:
    """a (a + 1) ... (a + 7), held finite. Beyond the bound its ratios are lost in rounding."""
    a = min(a, 1e25)
    ends = a * (a + 7.0)
    return ends * (ends + 6.0) * (ends + 10.0) * (ends + 12.0)


@op
def _stirling_tail(a: float) -> float:
    r = 1.0 / a
    s = r * r
    return r * (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s * (1 / 1188)))))


@op
def normal_quantile(share: float) -> float:
    """The inverse of the standard normal distribution function, to 2e-5.

    >>> round(normal_quantile(0.975), 6)
    1.959964
    """
    tail = min(share, 1.0 - share)
    # Winitzki's approximation of the error function, then a step of Halley's method.
    spread = math.log(4.0 * tail * (1.0 - tail))
    half = 2 / (math.pi * 0.147) + spread / 2
    z = math.sqrt(2 * max(math.sqrt(half * half - spread / 0.147) - half, 0.0))
    excess = (math.erfc(z / 2**0.5) / 2 - tail) * (2 * math.pi) ** 0.5 * math.exp(z * z / 2)
    z += excess / (1 - z * excess / 2)
    return math.copysign(z, share - 0.5)
