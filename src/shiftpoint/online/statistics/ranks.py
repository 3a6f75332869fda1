"""Statistics of ranks. Ties go by a random key, so the ranks are a uniform permutation."""

import math

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import op
from shiftpoint.online.statistics.window import (
    FIRST,
    KEYS,
    RANKS,
    SECOND,
    SIZES,
    STRENGTHS,
    VALUES,
    slide,
)


@op
def push_ranks(work: Floats, tables: Floats, t: int, value: float, key: float, full: bool) -> None:
    values, keys, ranks = work[VALUES], work[KEYS], work[RANKS]
    if full:
        t, leaving = t - 1, ranks[0]
        slide(values, t, 0.0)
        slide(keys, t, 0.0)
        for i in range(t):
            ranks[i] = ranks[i + 1] - (1.0 if ranks[i + 1] > leaving else 0.0)
    larger = 0
    for i in range(t):
        above = is_above(values[i], keys[i], value, key)
        ranks[i] += 1.0 if above else 0.0
        larger += above
    values[t], keys[t], ranks[t] = value, key, t + 1 - larger


@op
def is_above(value: float, key: float, other: float, other_key: float) -> bool:
    return (value > other) | ((value == other) & (key > other_key))


@op
def mann_whitney(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    return _score_sums(work, tables, t, 1.0, 0.0)


@op
def mood(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    return _score_sums(work, tables, t, 0.0, 1.0)


@op
def lepage(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    return _score_sums(work, tables, t, 1.0, 1.0)


@op
def _score_sums(
    work: Floats, tables: Floats, t: int, level: float, spread: float
) -> tuple[int, int]:
    """The squares of the standardised sums of the ranks and of their squares, in those shares."""
    ranks, sums, squares = work[RANKS], work[FIRST, 1:], work[SECOND, 1:]
    total = total_squares = 0  # whole numbers, whose additions do not wait for each other
    for i in range(t):
        score = 2 * int(ranks[i]) - t - 1
        if level:
            total += score
            sums[i] = total
        if spread:
            total_squares += score * score
            squares[i] = total_squares
    sizes, out = tables[SIZES, 1:], work[STRENGTHS, 1:t]
    level, spread = level * 3 / (t + 1), spread * 11.25 / ((t + 1.0) * (t * t - 4.0))
    usual = (t * t - 1) / 3
    for k in range(len(out)):
        gain = level * sums[k] ** 2 + spread * (squares[k] - sizes[k] * usual) ** 2
        out[k] = gain / (sizes[k] * (t - sizes[k]))
    return 2, t - 1


@op
def push_cramer(work: Floats, tables: Floats, t: int, value: float, key: float, full: bool) -> None:
    """Also keep, for the first k values, the sum over their pairs of the larger rank."""
    ranks, pairs = work[RANKS], work[FIRST]
    if full:
        leaving = int(ranks[0])
        larger, below = leaving, 0
        for k in range(1, t):
            larger += max(int(ranks[k]), leaving)
            below += ranks[k] < leaving
            pairs[k] = pairs[k + 1] - (2 * larger - leaving + k * k - below * below)
    push_ranks(work, tables, t, value, key, full)
    t, below = t - full + 1, 0
    for k in range(1, t):
        below += ranks[k - 1] < ranks[t - 1]
        pairs[k] += k * k - below * below
    pairs[t] = t * (t + 1.0) * (4 * t - 1) / 6


@op
def cramer(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    ranks, pairs, products = work[RANKS], work[FIRST, 1:], work[SECOND, 1:]
    total = 0
    for i in range(t):
        total += int(ranks[i]) * (int(ranks[i]) - 1)
        products[i] = total
    sizes, out = tables[SIZES, 1:], work[STRENGTHS, 1:t]
    common, inverse = (t + 1.0) * (2 * t + 1) / (6 * t), 1 / t
    for k in range(len(out)):
        size = sizes[k]
        total_gap = size * (size * common + products[k] * inverse) - pairs[k]
        out[k] = standard_cramer(total_gap, size, t)
    return 2, t - 1


@op
def standard_cramer(total_gap: float, size: float, t: int) -> float:
    """The Cramér-von Mises statistic less its mean, over its deviation; from k m times it."""
    pairs = size * (t - size)
    variance = (t + 1) / (180.0 * t * t) * pairs * (4 * pairs * (t + 1) - 3.0 * t * t)
    return (total_gap - pairs * (1 + 1 / t) / 6) / math.sqrt(variance)


@op
def push_smirnov(
    work: Floats, tables: Floats, t: int, value: float, key: float, full: bool
) -> None:
    """Also keep a bound on the largest gap at each split, which one value moves by at most 1."""
    bounds, sizes = work[FIRST], tables[SIZES]
    push_ranks(work, tables, t, value, key, full)
    if full:
        slide(bounds, t, -1.0)
    else:
        for k in range(t + 1):
            bounds[k] += sizes[k] / (t + 1)
    bounds[0] = bounds[t - full + 1] = 0.0


@op
def smirnov(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    """Work out only the splits whose bound could exceed the limit."""
    ranks, bounds, arrivals, out = work[RANKS], work[FIRST], work[SECOND], work[STRENGTHS]
    for i in range(t):
        arrivals[int(ranks[i]) - 1] = i
    sizes, root = tables[SIZES], math.sqrt(limit) if limit > 0 else 0.0
    for k in range(t):
        longer = max(sizes[k], t - sizes[k])
        out[k] = (root - 2 / 3 / math.sqrt(longer)) * math.sqrt(longer * (t - longer) / t)
    for k in range(2, t - 1):
        needed, out[k] = out[k], 0.0
        if bounds[k] <= needed:
            continue
        high = low = excess = 0
        for rank in range(t):
            excess += t * (arrivals[rank] < k) - k
            high, low = max(high, excess), min(low, excess)
        gap = max(high, -low) / t
        out[k] = standard_smirnov(gap, k, t)
        # Moving the split by one value moves the gap by at most 1.
        for side in (-1, 1):
            near, bound = k, gap
            while 0 < near < t and (near == k or bound < bounds[near]):
                bounds[near], near, bound = bound, near + side, bound + 1
    return 2, t - 1


@op
def standard_smirnov(gap: float, size: int, t: int) -> float:
    """The squared Kolmogorov-Smirnov statistic with its continuity correction.

    `gap` is the most by which the count of left values up to a rank strays from its share.
    """
    longer, shorter = max(size, t - size), min(size, t - size)
    correction = 1 / 2 if longer > 2 * shorter else 2 / 3 if longer % shorter == 0 else 2 / 5
    return (gap * math.sqrt(t / (longer * shorter)) + correction / math.sqrt(longer)) ** 2
