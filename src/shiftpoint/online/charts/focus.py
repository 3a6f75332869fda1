"""FOCuS: the likelihood ratio, maximised over the time of the change and the new mean.

It is convex in the point (exposure, total) before the change, so only points on the convex hull of
those can win: the lower hull for a rise, and the upper for a fall.
"""

import math

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import op
from shiftpoint.online.charts import state as at
from shiftpoint.online.charts.state import BEST, HULL, HULLS, MARK

SLACK = 1e-6
"""Keeps the bound above the statistic through any rounding."""


@op
def focus_step(chart: Floats, x: float, exposure: float) -> None:
    """Extend the hulls, and leave an upper bound as the statistic.

    No split gains more from a value than the value gains alone against the mean so far.
    """
    mean, earlier, so_far = chart[at.MEAN], chart[at.WEIGHT], chart[at.TOTAL]
    known = not math.isnan(mean)
    alone = _divergence(int(chart[at.FAMILY]), x, exposure, mean if known else so_far / earlier)
    chart[at.STATISTIC] += chart[at.SHAPE] * alone + SLACK if alone < math.inf else math.inf
    chart[at.WEIGHT], chart[at.TOTAL] = earlier + exposure, so_far + x
    for side in range(2):
        if not chart[at.WATCHED + side]:
            continue
        sign, hull = 1 - 2 * side, HULLS + side * HULL * MARK
        size = int(chart[at.SIZES + side])
        top = hull + size * MARK
        # Drop the points that the new one leaves inside the hull, or behind the known mean.
        while size > (0 if known else 1):
            run, rise = earlier - chart[top - 2], so_far - chart[top - 1]
            last_run = chart[top - 2] - chart[top - 2 - MARK] if size > 1 else 1.0
            last_rise = chart[top - 1] - chart[top - 1 - MARK] if size > 1 else mean
            if sign * (rise * last_run - run * last_rise) > 0:
                break
            size, top = size - 1, top - MARK
        if size == HULL:
            size, top = size - 1, top - MARK
            for field in range(_least_needed(chart, hull, top), top):
                chart[field] = chart[field + MARK]
        chart[top], chart[top + 1], chart[top + 2] = chart[at.SEEN] - 1, earlier, so_far
        chart[at.SIZES + side] = size + 1


@op
def focus_maximum(chart: Floats) -> None:
    """Replace the bound by the statistic itself, and note the point that gives it."""
    family, weight, total = int(chart[at.FAMILY]), chart[at.WEIGHT], chart[at.TOTAL]
    known = not math.isnan(chart[at.MEAN])
    overall, best, winner = chart[at.MEAN] if known else total / weight, 0.0, 0
    for side in range(2):
        sign, hull = 1 - 2 * side, HULLS + side * HULL * MARK
        for number in range(0 if known else 1, int(chart[at.SIZES + side])):
            point = hull + number * MARK
            lasting, before = chart[point + 1], chart[point + 2]
            remaining, after = weight - lasting, total - before
            if sign * (after - remaining * overall) > 0:
                gain = _divergence(family, after, remaining, overall)
                gain += 0.0 if known else _divergence(family, before, lasting, overall)
                if gain > best:
                    best, winner = gain, point
    chart[at.STATISTIC], chart[at.SIDE] = best * chart[at.SHAPE], winner >= HULLS + HULL * MARK
    for field in range(MARK if winner else 0):
        chart[BEST + field] = chart[winner + field]


@op
def _least_needed(chart: Floats, hull: int, top: int) -> int:
    """The inner point whose neighbours are closest together for its age."""
    least, chosen = math.inf, hull + MARK
    for point in range(hull + MARK, top, MARK):
        spread = chart[point + MARK + 1] - chart[point - MARK + 1]
        share = spread / (chart[at.WEIGHT] - chart[point + 1])
        if share < least:
            least, chosen = share, point
    return chosen


@op
def _divergence(family: int, total: float, weight: float, mean: float) -> float:
    """The log-likelihood ratio of a stretch's own mean against `mean`."""
    expected = weight * mean
    if family == at.NORMAL:
        return (total - expected) ** 2 / (2 * weight)
    if family == at.GAMMA:
        return weight * (total / expected - 1 - math.log(max(total / expected, 1e-300)))
    if family == at.POISSON:
        return _surprise(total, expected) - total + expected
    return _surprise(total, expected) + _surprise(weight - total, weight - expected)


@op
def _surprise(count: float, expected: float) -> float:
    return count * math.log(count / expected) if count > 0 else 0.0
