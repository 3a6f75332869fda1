"""Taking a cycle of known length out of a stream."""

import math

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel, op

CYCLES = 15
"""The profile is the median of so many, so that an outlier or a step in one does not reach it."""

FEWEST_CYCLES = 3
"""Values are passed on once their phase has been seen this often."""

NEIGHBOURS = 24
"""The noise of a phase is pooled over 1 / 24 of the cycle to each side."""

SHRINK = 20.0
"""The noise of the whole cycle counts as so many values of each phase."""

# The rows after those of the past cycles, which are each less their own level.
CURRENT, PROFILE, SCALES = range(CYCLES, CYCLES + 3)


def new_season(period: int) -> Floats:
    return np.full((SCALES + 1, period), np.nan)


@kernel
def remove_season(
    season: Floats, seen: int, values: Floats, adjusted: Floats, scales: Floats
) -> int:
    """Subtract the profile, and give the noise of each value's phase beside the usual noise.

    Until a phase is known its values become missing. Their number is returned.
    """
    period, withheld = season.shape[1], 0
    for row in range(len(values)):
        cycle, phase = divmod(seen + row, period)
        season[CURRENT, phase] = values[row]
        adjusted[row], scales[row] = values[row] - season[PROFILE, phase], season[SCALES, phase]
        withheld += math.isnan(adjusted[row]) and not math.isnan(values[row])
        if phase == period - 1:
            _learn(season, cycle % CYCLES)
    return withheld


@op
def _learn(season: Floats, slot: int) -> None:
    period = season.shape[1]
    room, errors, counts = np.empty(max(period, CYCLES)), np.zeros(period), np.zeros(period)
    for phase in range(period):
        room[phase] = season[CURRENT, phase] - season[PROFILE, phase]
    level, known = _median(room, period)
    if not known:
        for phase in range(period):
            room[phase] = season[CURRENT, phase]
        level = _mean(room, period)
    for phase in range(period):
        season[slot, phase] = season[CURRENT, phase] - level
        for cycle in range(CYCLES):
            room[cycle] = season[cycle, phase]
        middle, known = _median(room, CYCLES)
        if known >= FEWEST_CYCLES:
            season[PROFILE, phase] = middle
            # The spread between the quartiles, which is 0 only where most values tie.
            errors[phase], counts[phase] = (
                known * (room[known - 1 - known // 4] - room[known // 4]),
                known,
            )
    usual, reach = errors.sum() / max(counts.sum(), 1.0), period // NEIGHBOURS
    error, count = SHRINK * usual, SHRINK
    for offset in range(-reach - 1, reach):
        error, count = error + errors[offset], count + counts[offset]
    for phase in range(period):
        entering, leaving = (phase + reach) % period, phase - reach - 1
        error, count = (
            error + errors[entering] - errors[leaving],
            count + counts[entering] - counts[leaving],
        )
        season[SCALES, phase] = max(error / count / usual, 1e-3) if usual > 0 else 1.0


@op
def _median(room: Floats, size: int) -> tuple[float, int]:
    """Of the known values among the first `size`, which end up in order at the front."""
    known = 0
    for k in range(size):
        if not math.isnan(room[k]):
            room[known] = room[k]
            known += 1
    room[:known].sort()
    return (room[(known - 1) // 2] + room[known // 2]) / 2 if known else math.nan, known


@op
def _mean(room: Floats, size: int) -> float:
    known = _median(room, size)[1]
    mean: float = room[known // 8 : known - known // 8].mean() if known else math.nan
    return mean
