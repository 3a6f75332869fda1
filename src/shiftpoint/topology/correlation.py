"""The correlation of every pair of channels in each window.

Each window is computed afresh: running sums would lose the tiny distances of locked channels.
"""

import math

import numpy as np

from shiftpoint.core.arrays import Bools, Floats, Ints
from shiftpoint.core.jit import kernel, op

FEWEST_CHANNELS = 3
FEWEST_ROWS = 3

ROUNDING = 1e-14
"""A smaller dissimilarity is 0, or duplicate channels would leave bars of rounding noise."""


@op
def rows_needed(window: int) -> int:
    """With fewer rows in common, two channels count as unrelated."""
    return max(FEWEST_ROWS, (window + 1) // 2)


@op
def standardise(values: Floats) -> tuple[int, bool]:
    """Centre the values and scale them to length 1, in place, or if constant set them to 0.

    NaN stays. Return the number of the others, and whether they vary.
    """
    count, low, high = 0, np.inf, -np.inf
    for value in values:
        if not math.isnan(value):
            count, low, high = count + 1, min(low, value), max(high, value)
    # Within 0 and 1, squares are safe in any unit. The halves keep the range itself finite.
    half_range, mean, squares = high / 2 - low / 2, 0.0, 0.0
    for row in range(len(values)):
        values[row] = (values[row] / 2 - low / 2) / (half_range if half_range > 0 else 1.0)
        mean += 0.0 if math.isnan(values[row]) else values[row]
    if not half_range > 0:
        return count, False
    for row in range(len(values)):
        values[row] -= mean / count
        squares += 0.0 if math.isnan(values[row]) else values[row] ** 2
    for row in range(len(values)):
        values[row] *= 1 / math.sqrt(squares)
    return count, True


@kernel
def correlate(windows: Floats, pairs: Floats, idle: Bools, void: Bools) -> None:
    """Fill a row of `pairs` for each of `windows` (windows, channels, rows), which is overwritten.

    `idle` marks the channels that were given a correlation of 0 for being constant or too often
    missing, and `void` the windows in which too few channels have enough values.
    """
    n, rows = windows.shape[1:]
    counts, by_row, shared = np.empty(n, np.int64), np.empty((rows, n)), np.empty((2, rows))
    for which in range(len(windows)):
        window, found, usable = windows[which], pairs[which], 0
        for a in range(n):
            counts[a], varies = standardise(window[a])
            usable += counts[a] >= rows_needed(rows)
            idle[which, a] = not varies or counts[a] < rows_needed(rows)
            for row in range(rows):
                by_row[row, a] = 0.0 if idle[which, a] else window[a, row]
        void[which] = usable < FEWEST_CHANNELS
        _multiply(by_row, found)
        if counts.min() < rows:
            _redo_incomplete(window, counts, shared, found, idle[which])
        for pair in range(len(found)):
            locked = abs(found[pair]) > 1 - 2 * ROUNDING
            found[pair] = math.copysign(1.0, found[pair]) if locked else found[pair]


@op
def _multiply(by_row: Floats, products: Floats) -> None:
    """The upper triangle of the matrix's transpose times itself."""
    (rows, n), start = by_row.shape, 0
    for a in range(n - 1):
        sums = products[start : start + n - 1 - a]
        start += len(sums)
        sums.fill(0.0)
        for row in range(rows):
            own, others = by_row[row, a], by_row[row, a + 1 :]
            for b in range(len(sums)):
                sums[b] += own * others[b]


@op
def _redo_incomplete(
    window: Floats, counts: Ints, shared: Floats, found: Floats, idle: Bools
) -> None:
    """Correlate each pair that misses a value on the rows that both channels have."""
    (n, rows), pair, was_idle = window.shape, 0, idle.copy()
    for a in range(n):
        for b in range(a + 1, n):
            if was_idle[a] or was_idle[b]:
                found[pair] = 0.0
            elif min(counts[a], counts[b]) < rows:
                found[pair] = _on_shared_rows(window, a, b, shared)
                if math.isnan(found[pair]):
                    found[pair], idle[a], idle[b] = 0.0, True, True
            pair += 1


@op
def _on_shared_rows(window: Floats, a: int, b: int, shared: Floats) -> float:
    """The correlation, or NaN if the rows are too few or either channel is constant on them."""
    count, rows = 0, window.shape[1]
    for row in range(rows):
        shared[0, count], shared[1, count] = window[a, row], window[b, row]
        count += not math.isnan(window[a, row] + window[b, row])
    if count < rows_needed(rows):
        return np.nan
    # Measured from the first row, a constant is exactly 0, and the sums below cancel little.
    sum_a = sum_b = squares_a = squares_b = products = 0.0
    for row in range(count):
        x, y = shared[0, row] - shared[0, 0], shared[1, row] - shared[1, 0]
        sum_a, sum_b, products = sum_a + x, sum_b + y, products + x * y
        squares_a, squares_b = squares_a + x * x, squares_b + y * y
    spread = (squares_a - sum_a**2 / count) * (squares_b - sum_b**2 / count)
    return (products - sum_a * sum_b / count) / math.sqrt(spread) if spread > 0 else np.nan


@kernel
def rank(channels: Floats, order: Ints) -> None:
    """Replace each row's values with their mid-ranks, given the order that sorts it. NaN stays."""
    for which in range(len(channels)):
        values, ranked, start = channels[which], order[which], 0
        while start < len(values) and not math.isnan(values[ranked[start]]):
            stop = start + 1
            while stop < len(values) and values[ranked[stop]] == values[ranked[start]]:
                stop += 1
            for place in range(start, stop):
                values[ranked[place]] = (start + stop + 1) / 2
            start = stop
