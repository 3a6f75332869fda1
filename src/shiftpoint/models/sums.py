"""Running sums, from which most costs of a segment follow by one subtraction."""

import math

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel
from shiftpoint.models.cost import NEGLIGIBLE

ROUNDING = 4 * float(np.finfo(np.float64).eps)
"""The relative error of the few operations between a running sum and a cost."""

SAMPLE = 128
"""Centres and scales only guard the arithmetic, so a rough value from a few rows will do."""

FINE_SHARE = 0.1
"""A low quantile, so that a quiet part of the series counts even if most of it is loud."""


def centred(values: Floats, *, shift: bool = True) -> tuple[Floats, int]:
    """A copy centred on each column's median and divided by 2**exponent, and that exponent.

    The largest magnitude comes out near 1, and missing cells become 0. Scaling by a power of two
    is exact, so ties stay ties.
    """
    centres = np.array([_centre(column) if shift else 0.0 for column in values.T])
    scaled = np.empty(values.shape)
    return scaled, _shift_and_scale(np.ascontiguousarray(values), centres, scaled)


def centred_apart(values: Floats, shifts: list[bool]) -> tuple[Floats, Ints]:
    """As `centred`, with a scale for each column."""
    parts = [centred(values[:, j : j + 1], shift=shift) for j, shift in enumerate(shifts)]
    return np.hstack([part[0] for part in parts]), np.array([part[1] for part in parts])


def running_sums(terms: Floats) -> Floats:
    """Row t holds the sums of `terms[:t]`, rounded only once."""
    sums = np.empty((len(terms) + 1, terms.shape[1]))
    _accumulate(np.ascontiguousarray(terms), sums, sums[:0])
    return sums


def long_running_sums(terms: Floats) -> tuple[Floats, Floats]:
    """Running sums and what rounding took from them, so that small terms outlive a huge one."""
    sums, remainders = np.empty((2, len(terms) + 1, terms.shape[1]))
    _accumulate(np.ascontiguousarray(terms), sums, remainders)
    return sums, remainders


def running_counts(values: Floats) -> Floats:
    """Row t holds the number of observed cells in each column of `values[:t]`."""
    return running_sums((~np.isnan(values)).astype(np.float64))


def column_squares(values: Floats) -> Floats:
    """The sum of the squares of each column."""
    squares: Floats = np.einsum("ij,ij->j", values, values)
    return squares


def fine_step(column: Floats) -> float:
    """A small difference between unequal neighbours: the detail that sums have to keep."""
    stride = len(column) // SAMPLE + 1
    steps = np.abs(column[1::stride] - column[:-1:stride])
    if 2 * np.count_nonzero(steps) < len(steps):
        steps = np.abs(np.diff(column))
    steps = np.sort(steps[steps > 0])
    return float(steps[int(FINE_SHARE * len(steps))]) if len(steps) else math.inf


def is_strained(scaled: Floats, squares: Floats) -> bool:
    """Whether the rounding of a column's `squares` comes near the detail of its values."""
    steps = np.array([fine_step(column) for column in scaled.T])
    return bool((ROUNDING * squares > NEGLIGIBLE * steps**2).any())


def _centre(column: Floats) -> float:
    sample = np.sort(column[:: len(column) // SAMPLE + 1])
    if math.isnan(sample[-1]):
        observed = column[~np.isnan(column)]
        return _centre(observed) if len(observed) else 0.0
    return float(sample[len(sample) // 2])


@kernel
def _shift_and_scale(values: Floats, centres: Floats, scaled: Floats) -> int:
    largest = 0.0
    for row in range(len(values)):
        for column in range(len(centres)):
            # Halved, because the difference of two finite values can overflow.
            half = 0.5 * values[row, column] - 0.5 * centres[column]
            scaled[row, column] = 0.0 if math.isnan(half) else half
            if abs(half) > largest:
                largest = abs(half)
    exponent = max(math.frexp(largest)[1], -1000)  # any lower and the factor would overflow
    factor = math.ldexp(1.0, -exponent)
    cells = scaled.reshape(scaled.size)
    for cell in range(len(cells)):
        cells[cell] *= factor
    return exponent + 1


@kernel
def _accumulate(terms: Floats, sums: Floats, remainders: Floats) -> None:
    """Compensated summation. With no room for `remainders` they are added to the sums."""
    width = terms.shape[1]
    # Some rows of one column at a time: the sums stay in registers and the rows in the cache.
    rows_at_once = 256
    totals, errors = np.zeros(width), np.zeros(width)
    sums[0] = 0.0
    remainders[:1] = 0.0
    for first in range(0, len(terms), rows_at_once):
        for column in range(width):
            total, error = totals[column], errors[column]
            for row in range(first, min(first + rows_at_once, len(terms))):
                term = terms[row, column]
                rounded = total + term
                absorbed = rounded - total
                error += (total - (rounded - absorbed)) + (term - absorbed)
                total = rounded
                if len(remainders):
                    sums[row + 1, column], remainders[row + 1, column] = total, error
                else:
                    sums[row + 1, column] = total + error
            totals[column], errors[column] = total, error
