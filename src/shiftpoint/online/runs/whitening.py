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

MOST_MEMORY = 0.99
"""The largest sum of the coefficients."""

OFF_CENTRE = 0.15
"""In units of the clip. Further from the median, the origin blurs level and spread."""

UNTIED = 0.9
"""With more of the values than this away from the median, ties do no harm."""

LARGEST = 1e100
"""Innovations are held within this, so that their squares stay finite."""


@op
def innovation(
    state: Floats, values: Floats, scales: Floats, indices: Floats, seed: int, row: int
) -> float:
    """The part of a value that those before it do not predict."""
    total = 0.0
    for lag in range(int(state[ORDER]) + 1):
        # Undithered ties would be broken by the value before, in a pattern that raises alarms.
        # The dither is the key that breaks them without a filter, so a new fit is no new draw.
        dither = state[GRAIN] * (uniform_key(seed, int(indices[row - lag])) - 0.5)
        value = ((values[row - lag] - state[ORIGIN]) / scales[row - lag] + dither) * state[UNIT]
        total += min(max(value, -LARGEST), LARGEST) * (-state[COEFFICIENTS + lag - 1] if lag else 1)
    return total


@kernel
def refit(state: Floats, values: Floats, scales: Floats, learns: bool, whitens: bool) -> bool:
    """Fit the filter to a run's latest values, and tell whether its innovations are now different.

    One that does not whiten keeps the origin at 0, and only notes how much memory inflates a sum.
    """
    centre = select(values.copy(), 0.5)
    centred = (values - centre) / scales
    reach = select(np.abs(centred), CLIP_QUANTILE)
    changed = state[UNIT] == 0 or (whitens and abs(centre - state[ORIGIN]) > OFF_CENTRE * reach)
    if changed:
        size = (reach or np.abs(centred).max()) if whitens else centre
        state[ORIGIN] = centre if whitens else 0.0
        state[UNIT] = 2.0 ** -math.floor(math.log2(size)) if 1e-300 < size < 1e300 else 1.0
    if not learns:
        return bool(changed)
    _autocorrelations(centred, reach, state[LATEST:POOLED])
    record = state[LATEST:POOLED] + state[POOLED:]
    coefficients = np.zeros(LAGS)
    order = _yule_walker(record, coefficients) if record[0] else 0
    memory = coefficients.sum()
    if not whitens:
        state[INFLATION] = (1 + memory) / (1 - memory) - 1 if memory > 0 else 0.0
        return bool(changed)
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
def _autocorrelations(centred: Floats, reach: float, record: Floats) -> None:
    """Write them times the number of values, so that records add up."""
    n, mean = len(centred), 0.0
    record[:] = 0.0
    for i in range(n if reach > 0 else 0):
        centred[i] = min(max(centred[i] / reach, -1.0), 1.0)
        mean += centred[i] / n
    for lag in range(LAGS + 1 if reach > 0 else 0):
        total = 0.0
        for i in range(n - lag):
            total += (centred[i] - mean) * (centred[i + lag] - mean)
        record[1 + lag] = total
    if record[1] > 0:
        record[2:] *= n / record[1]
        record[0], record[1] = n, 1.0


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
