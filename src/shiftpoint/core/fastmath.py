"""Elementary functions that the compiler can vectorise, which those of `math` are not."""

from shiftpoint.core.jit import op

NEGLIGIBLE_EXPONENT = -40.0
"""exp of this is 4e-18, which no longer changes a sum of terms near 1."""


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
