"""FOCuS: the likelihood ratio, maximised over the time of the change and the new mean.

It is convex in the point (exposure, total) before the change, so only points on the convex hull of
those can win: the lower hull for a rise, and the upper for a fall.
"""

import math

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import op
from shiftpoint.online.charts import state as at
from shiftpoint.online.charts.state import BEST, HULL, HULLS, MARK


@op
def focus_step(chart: Floats, x: float, exposure: float) -> None:
    mean, family, best, winner = chart[at.MEAN], int(chart[at.FAMILY]), 0.0, 0
    known = not math.isnan(mean)
    earlier, so_far = chart[at.WEIGHT], chart[at.TOTAL]
    weight, total = earlier + exposure, so_far + x
    chart[at.WEIGHT], chart[at.TOTAL] = weight, total
    overall = mean if known else total / weight
    for side in range(2):
        if not chart[at.WATCHED + side]:
            continue
        sign, hull = 1 - 2 * side, HULLS + side * HULL * MARK
        top = hull + (int(chart[at.SIZES + side]) - 1) * MARK
        # Drop the points that the new one leaves inside the hull, or behind the known mean.
        while top >= hull:
            run, rise = earlier - chart[top + 1], so_far - chart[top + 2]
            if top > hull:
                turn = rise * (chart[top + 1] - chart[top - 2]) - run * (
                    chart[top + 2] - chart[top - 1]
                )
            else:
                turn = rise - run * mean if known else sign
            if sign * turn > 0:
                break
            top -= MARK
        top += MARK
        if top == hull + HULL * MARK:
            top -= MARK
            for field in range(_least_needed(chart, hull, top), top):
                chart[field] = chart[field + MARK]
        chart[top], chart[top + 1], chart[top + 2] = chart[at.SEEN] - 1, earlier, so_far
        chart[at.SIZES + side] = (top - hull) // MARK + 1
        for point in range(hull if known else hull + MARK, top + 1, MARK):
            lasting, before = chart[point + 1], chart[point + 2]
            remaining, after = weight - lasting, total - before
            excess = after - remaining * overall
            if sign * excess <= 0:
                continue
            if family == at.NORMAL:
                gain = (
                    excess
                    * excess
                    * (0.5 / remaining if known else 0.5 * weight / (remaining * lasting))
                )
            else:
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
    if family == at.GAMMA:
        return weight * (total / expected - 1 - math.log(max(total / expected, 1e-300)))
    if family == at.POISSON:
        return _surprise(total, expected) - total + expected
    return _surprise(total, expected) + _surprise(weight - total, weight - expected)


@op
def _surprise(count: float, expected: float) -> float:
    return count * math.log(count / expected) if count > 0 else 0.0
