"""The centre, unit and autoregression of a run, which turn its values into innovations."""

import math

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.keys import uniform_key
from shiftpoint.core.robust import select

LAGS = 4

# The fields of a filter. A record of autocorrelations is its number of values, of runs, and LAGS.
ORIGIN, UNIT, ORDER, GRAIN, INFLATION, COEFFICIENTS = range(6)
RECORD = 2 + LAGS
LATEST = COEFFICIENTS + LAGS
POOLED = LATEST + RECORD
FILTER_SIZE = POOLED + RECORD

CLIP_QUANTILE = 0.95
"""Of the distances from the median. Beyond it a value is pulled in for the fit."""

MEMORY = 2000.0
"""Earlier runs count as at most this many values, so that the filter can follow the stream."""

CAUTION = 1.0
"""Standard errors added to the memory. Too little raises false alarms; too much only delays."""

SUSPICION = 100.0
"""With far fewer values than this, any positive autocorrelation is taken to be real."""

CLEAR_MEMORY = 0.5
"""From this autocorrelation on, the threshold of the youngest streams is up to doubled."""

LONG_DOUBT = 0.25
"""The threshold also rises by this share of the coefficients beyond the first."""

STEP_PRICE, STEP_SHARE = 14.0, 0.3
"""A step looks like memory, which would then hide it. So the fit leaves out one whose chi-square
exceeds this price, and this share of the number of values."""

MOST_MEMORY = 0.99
"""The largest sum of the coefficients."""

OFF_CENTRE = 0.15
"""In units of the clip. Further from the median, the origin blurs level and spread."""

OFF_UNIT = 0.4
"""The unit is the clip, until that has moved by more than this in the logarithm."""

SPIKE, FAR = 1.25, 2.0
"""In units of the clip. A value so far beyond both its neighbours is a lone spike, and one that
is also so far from the median is left out of the fit."""

UNTIED = 0.9
"""With more of the values than this away from the median, ties do no harm."""

LARGEST = 1e100
"""Innovations are held within this, so that their squares stay finite."""


@op
def innovation(
    state: Floats, values: Floats, scales: Floats, indices: Floats, seed: int, row: int
) -> float:
    """The part of a value that those before it do not predict."""
    total, unit = 0.0, state[UNIT]
    for lag in range(int(state[ORDER]) + 1):
        # Undithered ties would be broken by the value before, in a pattern that raises alarms.
        # The dither is the key that breaks them without a filter, so a new fit is no new draw.
        dither = state[GRAIN] * (uniform_key(seed, int(indices[row - lag])) - 0.5)
        level = _level(state, values, scales, row - lag)
        if 0 < lag < row:
            # A lone spike has no echo to predict, and would count twice.
            before = _level(state, values, scales, row - lag - 1)
            after = _level(state, values, scales, row - lag + 1)
            if _is_spike(before, level, after, unit):
                level = _nearer(before, level, after)
        value = (level + dither) * unit
        total += min(max(value, -LARGEST), LARGEST) * (-state[COEFFICIENTS + lag - 1] if lag else 1)
    return total


@op
def _level(state: Floats, values: Floats, scales: Floats, row: int) -> float:
    level: float = (values[row] - state[ORIGIN]) / scales[row]
    return level


@op
def _is_spike(before: float, value: float, after: float, unit: float) -> bool:
    return abs(value - _nearer(before, value, after)) * unit > SPIKE


@op
def _nearer(before: float, value: float, after: float) -> float:
    return min(max(value, min(before, after)), max(before, after))


@kernel
def refit(
    state: Floats, values: Floats, scales: Floats, learns: bool, whitens: bool, steps: bool
) -> bool:
    """Fit the filter to a run's latest values, and tell whether its innovations are now different.

    One that does not whiten keeps the origin at 0, and only notes how much memory inflates a sum.
    With `steps`, one that dwarfs the noise is not taken for memory.
    """
    centre = select(values.copy(), 0.5)
    centred = (values - centre) / scales
    reach = select(np.abs(centred), CLIP_QUANTILE)
    changed = state[UNIT] == 0 or (whitens and abs(centre - state[ORIGIN]) > OFF_CENTRE * reach)
    changed |= learns and whitens and reach > 0 and abs(math.log(reach * state[UNIT])) > OFF_UNIT
    if changed:
        size = (reach or np.abs(centred).max()) if whitens else centre
        state[ORIGIN] = centre if whitens else 0.0
        state[UNIT] = 1 / size if 1e-300 < size < math.inf else 1.0
    if not learns:
        return bool(changed)
    _autocorrelations(centred, reach, steps, state[LATEST:POOLED])
    record = state[LATEST:POOLED] + state[POOLED:]
    coefficients = np.zeros(LAGS)
    order = _yule_walker(record, coefficients) if record[0] else 0
    memory = coefficients.sum()
    if not whitens:
        state[INFLATION] = (1 + memory) / (1 - memory) - 1 if memory > 0 else 0.0
        return bool(changed)
    # Memory that has shown itself may be longer than so few values, or so few lags, can tell.
    young = SUSPICION**2 / (record[0] ** 2 + SUSPICION**2)
    shown = min(max(record[2] / record[0], 0.0) / CLEAR_MEMORY, 1.0) if order else 0.0
    state[INFLATION] = young * shown**2 + LONG_DOUBT * max(coefficients[1:].sum(), 0.0)
    # A move within the noise of the estimate is not worth reading the window again.
    old = state[COEFFICIENTS:LATEST]
    moved = (
        np.abs(coefficients - old).max() * math.sqrt(record[0])
        > math.sqrt(1 - min(memory, 1) ** 2) / 2
    )
    if changed or moved or order != state[ORDER]:
        state[ORDER], state[GRAIN] = order, _grain(values, centre) if order else 0.0
        for lag in range(LAGS):
            old[lag] = coefficients[lag]
        return True
    return False


def close_run(state: Floats) -> None:
    """Keep what the run showed of the autocorrelation, and forget the rest."""
    pooled = state[POOLED:] + state[LATEST:POOLED]
    state[:POOLED], state[POOLED:] = 0.0, pooled * MEMORY / max(pooled[0], MEMORY)


@op
def _grain(values: Floats, centre: float) -> float:
    """A small step away from the median if many values tie there, and else 0."""
    steps, count = np.empty(len(values)), 0
    for value in values:
        steps[count] = abs(value - centre)
        count += value != centre
    return select(steps[:count], 0.25) if 0 < count < UNTIED * len(values) else 0.0


@op
def _autocorrelations(centred: Floats, reach: float, steps: bool, record: Floats) -> None:
    """Write them times the number of values, so that records add up."""
    n = len(centred)
    record[:] = 0.0
    if reach <= 0:
        return
    before = centred[0]
    for i in range(n):
        value = centred[i]
        after = centred[min(i + 1, n - 1)]
        lone = abs(value) > FAR * reach and _is_spike(before, value, after, 1 / reach)
        centred[i], before = 0.0 if lone else min(max(value / reach, -1.0), 1.0), value
    centred -= centred.mean()
    if steps:
        stepless = _without_step(centred)
        if n * math.log(_shocks(centred) / _shocks(stepless)) > STEP_PRICE + STEP_SHARE * n:
            centred = stepless
    for lag in range(LAGS + 1):
        record[1 + lag] = _products(centred, lag)
    if record[1] > 0:
        record[2:] *= n / record[1]
        record[0], record[1] = n, 1.0


@op
def _without_step(centred: Floats) -> Floats:
    """Less the means on the two sides of the strongest split."""
    n, total, best, split, left = len(centred), 0.0, 0.0, 1, 0.0
    for size in range(1, n):
        total += centred[size - 1]
        if total**2 > best * size * (n - size):
            best, split, left = total**2 / (size * (n - size)), size, total
    rest = np.empty(n)
    for i in range(n):
        rest[i] = centred[i] - (left / split if i < split else -left / (n - split))
    return rest


@op
def _shocks(centred: Floats) -> float:
    """The sum of squares that one lag leaves."""
    squares = _products(centred, 0)
    return squares - _products(centred, 1) ** 2 / squares if squares > 0 else 0.0


@op
def _products(centred: Floats, lag: int) -> float:
    total = 0.0
    for i in range(len(centred) - lag):
        total += centred[i] * centred[i + lag]
    return total


@op
def _yule_walker(record: Floats, chosen: Floats) -> int:
    """The order by BIC, and its coefficients with their sum raised for safety (Durbin-Levinson)."""
    n, runs, correlations = record[0], record[1], record[2:] / record[0]
    price = math.log(n)
    current, previous = np.zeros(LAGS), np.zeros(LAGS)
    variance, best, order = 1.0, 0.0, 0
    for lag in range(LAGS):
        partial = correlations[lag]
        for j in range(lag):
            previous[j] = current[j]
            partial -= current[j] * correlations[lag - 1 - j]
        current[lag] = partial = partial / variance
        for j in range(lag):
            current[j] -= partial * previous[lag - 1 - j]
        variance *= max(1 - partial**2, 1e-12)
        score = n * math.log(variance) + lag * price
        score += price * n**2 / (n**2 + SUSPICION**2) if correlations[0] > 0 else 2 * price
        if score < best:
            best, order = score, lag + 1
            for j in range(LAGS):
                chosen[j] = current[j]
    if order:
        memory = min(max(chosen.sum(), -1.0), 1.0)
        # Taking out each run's mean hides a part of its memory.
        raised = memory + (1 + 3 * memory) * runs / n + CAUTION * math.sqrt((1 - memory**2) / n)
        chosen[0] += min(raised, MOST_MEMORY) - chosen.sum()
    return order
