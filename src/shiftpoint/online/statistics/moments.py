"""Statistics from running sums: for normal, exponential and binary values."""

from shiftpoint.core.arrays import Floats
from shiftpoint.core.fastmath import log
from shiftpoint.core.jit import op
from shiftpoint.online.statistics.window import (
    FIRST,
    INVERSES,
    INVERSES_MIRRORED,
    OPTIONS,
    SECOND,
    SIZES,
    STRENGTHS,
    TERMS,
    TERMS_MIRRORED,
    VALUES,
    accumulate,
    right_sides,
)

# These statistics keep no values, so that row holds the last one and the finest step so far.
LAST, GRAIN = range(2)

ROUNDING = 1e-15
"""A sum of squares below this share of the whole is rounding error."""

TINY, RESCALE = 1e-300, 1e200


@op
def push_moments(
    work: Floats, tables: Floats, t: int, value: float, key: float, full: bool
) -> None:
    step = abs(value - work[VALUES, LAST]) if t else 0.0
    grain = work[VALUES, GRAIN] if t else 0.0
    work[VALUES, LAST] = value
    work[VALUES, GRAIN] = step if grain == 0 or 0 < step < grain else grain
    accumulate(work[FIRST], t, value, full)
    accumulate(work[SECOND], t, value * value, full)


@op
def student(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    sums, sizes, out = work[FIRST, 2:], tables[SIZES, 2:], work[STRENGTHS, 2 : t - 1]
    mean, scatter, floor = _whole(work, t)
    for k in range(len(out)):
        between, pairs = t * (sums[k] - sizes[k] * mean) ** 2, sizes[k] * (t - sizes[k])
        out[k] = (t - 4) * between / max(scatter * pairs - between, t * floor * pairs)
    return 2, t - 1


@op
def bartlett(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    """Its terms are 1 / (size - 1)."""
    sums, squares, out = work[FIRST, 2:], work[SECOND, 2:], work[STRENGTHS, 2 : t - 1]
    sizes, lefts, rights = tables[SIZES, 2:], tables[INVERSES, 2:], _inverses(tables, t, 2)
    free, free_right = tables[TERMS, 2:], right_sides(tables, TERMS_MIRRORED, t, 2)
    total, total_squares, floor = work[FIRST, t], work[SECOND, t], _whole(work, t)[2]
    for k in range(len(out)):
        left, right = _sides(sums[k], squares[k], total, total_squares, lefts[k], rights[k])
        size = sizes[k]
        left, right = max(left, size * floor), max(right, (t - size) * floor)
        pooled = (t - 2) / (left + right)
        gain = (size - 1) * log(left * free[k] * pooled)
        gain += (t - size - 1) * log(right * free_right[k] * pooled)
        out[k] = -3 * gain / (3 + free[k] + free_right[k] - 1 / (t - 2))
    return 2, t - 1


@op
def normal_ratio(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    """The likelihood ratio for mean and variance, over the sides' terms less the whole's."""
    sums, squares, out = work[FIRST, 2:], work[SECOND, 2:], work[STRENGTHS, 2 : t - 1]
    sizes, lefts, rights = tables[SIZES, 2:], tables[INVERSES, 2:], _inverses(tables, t, 2)
    terms, right_terms = tables[TERMS, 2:], right_sides(tables, TERMS_MIRRORED, t, 2)
    total, total_squares, whole_term = work[FIRST, t], work[SECOND, t], tables[TERMS, t]
    _, scatter, floor = _whole(work, t)
    precision = 1 / max(scatter / t, floor)
    for k in range(len(out)):
        left, right = _sides(sums[k], squares[k], total, total_squares, lefts[k], rights[k])
        gain = sizes[k] * log(max(left * lefts[k], floor) * precision)
        gain += (t - sizes[k]) * log(max(right * rights[k], floor) * precision)
        out[k] = -gain / (terms[k] + right_terms[k] - whole_term)
    return 2, t - 1


@op
def rate_ratio(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    """The same for the rate of exponential values. Its option is the smallest size of a side."""
    edge = int(tables[OPTIONS, 0])
    sums, sizes, out = (
        work[FIRST, edge:],
        tables[SIZES, edge:],
        work[STRENGTHS, edge : t - edge + 1],
    )
    lefts, rights = tables[INVERSES, edge:], _inverses(tables, t, edge)
    terms, right_terms = tables[TERMS, edge:], right_sides(tables, TERMS_MIRRORED, t, edge)
    total, whole_term = work[FIRST, t], tables[TERMS, t]
    rate, floor = t / total, ROUNDING * total
    for k in range(len(out)):
        gain = sizes[k] * log(max(sums[k], floor) * lefts[k] * rate)
        gain += (t - sizes[k]) * log(max(total - sums[k], floor) * rights[k] * rate)
        out[k] = -2 * gain / (terms[k] + right_terms[k] - whole_term)
    return edge, t - edge + 1


@op
def fisher(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    """Fisher's exact test for a rise, smoothed along the splits. Its option is the smoothing."""
    sums, out, smoothing = work[FIRST], work[STRENGTHS, 1 : t - 1], tables[OPTIONS, 0]
    inverses, rights, total = tables[INVERSES], _inverses(tables, t, 0), sums[t]
    # The hypergeometric chance of the count so far, which can fall far below what a float holds.
    chance, rescaled, above, smooth = 1.0, 0, 0.0, 0.0
    for k in range(len(out)):
        share, one = (total - sums[k]) * rights[k], sums[k + 1] - sums[k]
        alike = int(one * sums[k + 1] + (1 - one) * (k + 1 - sums[k]))
        factor = (k + 1) * (1 - share - one * (1 - 2 * share)) * inverses[alike]
        above += (rescaled == 0) * chance * (share - one * factor)
        chance *= factor
        while chance < 1 / RESCALE or (rescaled and chance > 1):
            rescaled += 1 if chance < 1 else -1
            chance = max(chance, TINY) * (RESCALE if chance < 1 else 1 / RESCALE)
        weight = smoothing if k > 1 else 1.0
        out[k] = smooth = (1 - weight) * smooth + weight * above
    for k in range(len(out)):
        out[k] = -log(max(1 - out[k], ROUNDING))
    return 2, t - 1


@op
def _whole(work: Floats, t: int) -> tuple[float, float, float]:
    """The mean, the sum of squares about it, and the least variance that the rounding allows."""
    mean = work[FIRST, t] / t
    floor = max(work[VALUES, GRAIN] ** 2 / 12, ROUNDING * work[SECOND, t] / t, TINY)
    return mean, work[SECOND, t] - t * mean * mean, floor


@op
def _sides(
    total_left: float, squares_left: float, total: float, squares: float, left: float, right: float
) -> tuple[float, float]:
    """The sum of squares about the mean on each side, given one over the size of each."""
    return (
        squares_left - total_left * total_left * left,
        squares - squares_left - (total - total_left) ** 2 * right,
    )


@op
def _inverses(tables: Floats, t: int, first: int) -> Floats:
    return right_sides(tables, INVERSES_MIRRORED, t, first)
