"""Running sums, from which most costs of a segment follow by one subtraction."""

import math
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.robust import select
from shiftpoint.models.cost import NEGLIGIBLE

ROUNDING = 4 * float(np.finfo(np.float64).eps)
"""The relative error of the few operations between a running sum and a cost."""

SAMPLE = 128
"""Centres and scales only guard the arithmetic, so a rough value from a few rows will do."""

FINE_SHARE = 0.1
"""A low quantile, so that a quiet part of the series counts even if most of it is loud."""

SAFE_SQUARES = 1e100
"""Sums of squares between this and its reciprocal are far from overflow and underflow."""

ROWS_AT_ONCE = 64
"""Columns are summed one at a time, in registers, over few enough rows to stay in the cache."""


def centred(values: Floats, *, shift: bool = True) -> tuple[Floats, int]:
    """A copy centred on each column's median and divided by 2**exponent, and that exponent.

    The largest magnitude comes out near 1, and missing cells become 0. Scaling by a power of two
    is exact, so ties stay ties.
    """
    values = np.ascontiguousarray(values)
    centres = _centres(values) if shift else np.zeros(values.shape[1])
    scaled = np.empty(values.shape)
    return scaled, _shift_and_scale(values, centres, scaled)


def centred_apart(values: Floats, shifts: list[bool]) -> tuple[Floats, Ints]:
    """As `centred`, with a scale for each column."""
    scaled, exponents = np.empty(values.shape), np.empty(len(shifts), np.int64)
    for j, shift in enumerate(shifts):
        scaled[:, j : j + 1], exponents[j] = centred(values[:, j : j + 1], shift=shift)
    return scaled, exponents


class CentredSums(NamedTuple):
    """The running sums and the squares of centred columns, divided by 2**exponent."""

    sums: Floats
    squares: Floats
    exponent: int
    has_gaps: bool
    strained: bool


def centred_sums(values: Floats) -> CentredSums:
    """In a common unit this takes one pass over the values, and no copy of them."""
    n, width = values.shape
    sums, squares, exponent = np.empty((n + 1, width)), np.empty(width), 0
    values, sums[0] = np.ascontiguousarray(values), 0.0
    missing = _accumulate(values, _centres(values), sums, sums[:0], squares)
    if not 1 / SAFE_SQUARES < max(squares.tolist()) < SAFE_SQUARES:
        values, exponent = centred(values)
        _accumulate(values, np.zeros_like(squares), sums, sums[:0], squares)
    return CentredSums(sums, squares, exponent, missing > 0, is_strained(values, squares))


def running_sums(terms: Floats) -> Floats:
    """Row t holds the sums of `terms[:t]`, with a rounding that does not build up along t."""
    sums = np.empty((len(terms) + 1, terms.shape[1]))
    sums[0] = 0.0
    continue_sums(terms, sums, sums[:0])
    return sums


def continue_sums(terms: Floats, sums: Floats, remainders: Floats) -> None:
    """Fill in running sums from their first row on.

    Given room for them, `remainders` gets what rounding took, so small terms outlive a huge one.
    """
    zeros = np.zeros(terms.shape[1])
    _accumulate(np.ascontiguousarray(terms), zeros, sums, remainders, zeros.copy())


def running_counts(values: Floats) -> Floats:
    """Row t holds the number of observed cells in each column of `values[:t]`."""
    return running_sums((~np.isnan(values)).astype(np.float64))


def column_squares(values: Floats) -> Floats:
    """The sum of the squares of each column."""
    squares: Floats = np.einsum("ij,ij->j", values, values)
    return squares


def is_strained(values: Floats, squares: Floats) -> bool:
    """Whether the rounding of a column's `squares` comes near the detail of its values."""
    steps = fine_steps(np.ascontiguousarray(values)).tolist()
    return any(
        ROUNDING * square > NEGLIGIBLE * step * step
        for square, step in zip(squares.tolist(), steps, strict=True)
    )


@kernel
def fine_steps(values: Floats) -> Floats:
    """For each column, a small difference between unequal neighbours: the detail to be kept."""
    fine, stride = np.empty(values.shape[1]), len(values) // SAMPLE + 1
    sample = np.empty((len(values) + stride - 2) // stride)
    for column in range(len(fine)):
        steps, count = sample, 0
        for row in range(1, len(values), stride):
            steps[count] = abs(values[row, column] - values[row - 1, column])
            count += steps[count] > 0
        if count < len(sample):  # with ties or gaps the steps may be too rare to sample
            steps, count, last = np.empty(len(values)), 0, math.nan
            for value in values[:, column]:
                steps[count] = abs(value - last)
                count += steps[count] > 0
                last = last if math.isnan(value) else value
        fine[column] = select(steps[:count], FINE_SHARE) if count else math.inf
    return fine


@kernel
def _centres(values: Floats) -> Floats:
    """For each column, the median of the first observed value in each stretch of rows."""
    centres, sample = np.empty(values.shape[1]), np.empty(SAMPLE)
    stride = len(values) // SAMPLE + 1
    for column in range(len(centres)):
        count = 0
        for first in range(0, len(values), stride):
            for value in values[first : first + stride, column]:
                if not math.isnan(value):
                    sample[count], count = value, count + 1
                    break
        centres[column] = select(sample[:count], 0.5) if count else 0.0
    return centres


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
def _accumulate(
    values: Floats, centres: Floats, sums: Floats, remainders: Floats, squares: Floats
) -> int:
    """Compensated sums of the centred values. It skips missing ones, and returns their number."""
    totals, missing, squares[:] = sums[0].copy(), 0, 0.0
    errors = remainders[0].copy() if len(remainders) else np.zeros(len(centres))
    for first in range(0, len(values), ROWS_AT_ONCE):
        rows, ends = values[first : first + ROWS_AT_ONCE], slice(first + 1, None)
        row_sums, row_remainders = sums[ends], remainders[ends]
        for column in range(len(centres)):
            total, error, square, centre = totals[column], errors[column], 0.0, centres[column]
            for row in range(len(rows)):
                term = rows[row, column] - centre
                if math.isnan(term):
                    term, missing = 0.0, missing + 1
                square += term * term
                if len(remainders):
                    total, lost = _add_exactly(total, term)
                    error += lost
                    row_sums[row, column], row_remainders[row, column] = total, error
                else:
                    # A few terms make a small sum, which loses little until it joins the total.
                    error += term
                    row_sums[row, column] = total + error
            totals[column], errors[column] = _add_exactly(total, error)
            squares[column] += square
    return missing


@op
def _add_exactly(first: float, second: float) -> tuple[float, float]:
    """The rounded sum, and what the rounding lost."""
    total = first + second
    absorbed = total - first
    return total, (first - (total - absorbed)) + (second - absorbed)
