"""One value into a chart."""

import math

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel, op
from shiftpoint.online.charts import state as at
from shiftpoint.online.charts.focus import focus_maximum, focus_step
from shiftpoint.online.charts.state import BEST, MARK, RUN, STARTS, STATISTIC
from shiftpoint.online.statistics.scores import level_score
from shiftpoint.online.statistics.window import FIRST, OPTIONS, STRENGTHS

QUIET, ALARM, REFUSED = range(3)

LARGEST = 1e150
"""Standardised values and likelihood ratios are held within this, so that they stay finite."""


@kernel
def take(chart: Floats, value: float) -> int:
    """Read one value at the usual exposure, unless it is not of the family."""
    exposure, family = chart[at.EXPOSURE], chart[at.FAMILY]
    if math.isinf(value) or (family != at.NORMAL and value < 0):
        return REFUSED
    if (family == at.GAMMA and value == 0) or (family == at.BINOMIAL and value > exposure):
        return REFUSED
    return ALARM if _read(chart, value, exposure, True) else QUIET


@kernel
def take_many(chart: Floats, values: Floats, exposures: Floats, position: int, stop: int) -> int:
    """Read valid values until `stop` or an alarm, and return the next position."""
    while position < stop:
        position += 1
        if _read(chart, values[position - 1], exposures[min(position, len(exposures)) - 1], False):
            break
    if chart[at.KIND] == at.FOCUS:
        focus_maximum(chart)
    return position


@kernel
def records(chart: Floats, values: Floats, exposures: Floats, run: Floats, out: Floats) -> int:
    """Read values without a change, note each new high of a run, and count the notes.

    `run` holds the high so far and the values since. So does a note. An alarm ends a run.
    """
    count = 0
    for row in range(len(values)):
        alarm = _read(chart, values[row], exposures[row], True)
        run[1] += 1
        if chart[STATISTIC] > run[0]:
            out[count, 0], out[count, 1] = run[0], run[1]
            run[0], run[1] = -math.inf if alarm else chart[STATISTIC], 0.0
            count += 1
        if alarm:
            chart[RUN : at.HULLS] = 0.0
    return count


@op
def push_chart(work: Floats, tables: Floats, t: int, value: float, key: float, full: bool) -> None:
    """Chart the normal score of a value's rank. The options are the chart before any value."""
    chart = work[FIRST]
    for field in range(0 if t else at.HULLS):
        chart[field] = tables[OPTIONS, field]
    _read(chart, level_score(work, t, value, key, full), 1.0, True)


@op
def scan_chart(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    split = min(max(t - int(work[FIRST, at.SEEN] - work[FIRST, BEST]), 1), t - 1)
    work[STRENGTHS, split] = work[FIRST, STATISTIC]
    return split, split + 1


@op
def _read(chart: Floats, value: float, exposure: float, exact: bool) -> bool:
    """Tell whether the value raises an alarm. Unless `exact`, a bound may do as the statistic."""
    chart[at.SEEN] += 1
    if math.isnan(value):
        chart[at.MISSING] += 1
        return False
    if math.isnan(chart[at.MEAN]) and chart[at.FAMILY] == at.NORMAL and not chart[at.WEIGHT]:
        chart[at.CENTRE] = value
    x = min(max((value - chart[at.ORIGIN] - chart[at.CENTRE]) * chart[at.UNIT], -LARGEST), LARGEST)
    if chart[at.KIND] == at.FOCUS:
        focus_step(chart, x, exposure)
        if exact or chart[STATISTIC] > chart[at.LIMIT]:
            focus_maximum(chart)
    else:
        _score_step(chart, x, exposure)
    return bool(chart[STATISTIC] > chart[at.LIMIT])


@op
def _score_step(chart: Floats, x: float, exposure: float) -> None:
    """Every chart runs a CUSUM on each side, whose last zero is its estimate of the change."""
    for side in range(2):
        if chart[at.WATCHED + side]:
            if not chart[at.SUMS + side]:
                start = STARTS + MARK * side
                chart[start], chart[start + 1] = chart[at.SEEN] - 1, chart[at.WEIGHT]
                chart[start + 2] = chart[at.TOTAL]
            score = chart[at.SLOPES + side] * x - chart[at.OFFSETS + side] * exposure
            chart[at.SUMS + side] = max(chart[at.SUMS + side] + score, 0.0)
            if chart[at.KIND] == at.ROBERTS:
                ratio = (1 + chart[at.RATIOS + side]) * math.exp(score) * chart[at.GROWTH]
                chart[at.RATIOS + side] = min(ratio, LARGEST)
    chart[at.WEIGHT] += exposure
    chart[at.TOTAL] += x
    if chart[at.KIND] == at.CUSUM:
        rise, fall = chart[at.SUMS] / chart[at.LATTICE], chart[at.SUMS + 1] / chart[at.LATTICE]
        chart[STATISTIC] = max(rise, fall)
    elif chart[at.KIND] == at.ROBERTS:
        rise, fall = chart[at.RATIOS], chart[at.RATIOS + 1]
        chart[STATISTIC] = (rise + fall) / (chart[at.WATCHED] + chart[at.WATCHED + 1])
    else:
        weight = chart[at.SMOOTHING]
        z = (x - chart[at.MEAN] * exposure) / math.sqrt(chart[at.VARIANCE] * exposure)
        chart[at.AVERAGE] += weight * (z - chart[at.AVERAGE])
        chart[at.GROWN] = 1 - chart[at.EXACT] * (1 - chart[at.GROWN]) * (1 - weight) ** 2
        average = chart[at.AVERAGE] / math.sqrt(weight / (2 - weight) * chart[at.GROWN])
        rise, fall = average * chart[at.WATCHED], -average * chart[at.WATCHED + 1]
        chart[STATISTIC] = max(rise, fall)
    side = int(fall > rise)
    chart[at.SIDE] = side
    for field in range(MARK):
        chart[BEST + field] = chart[STARTS + MARK * side + field]
