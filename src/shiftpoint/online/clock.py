"""Which rows of a stream have been read before, going by their times."""

import math

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel, op

LEAP = 20.0
"""A time that is so many steps ahead may be wrong. The rows after it tell."""

STEPS = 8
"""The usual step is the mean of so many."""


@kernel
def unread_rows(ring: Floats, seen: int, times: Floats, passed: Floats) -> NDArray[np.bool_]:
    """A row older than the latest is old, unless it goes on from where the times leapt ahead.

    `ring` has the times of the latest of `seen` rows. `passed` holds the time of the row before if
    that was old, and else NaN.
    """
    ring, unread, latest = ring.copy(), np.ones(len(times), np.bool_), math.nan
    for back in range(1, min(seen, len(ring)) + 1):
        if math.isnan(latest):
            latest = ring[(seen - back) % len(ring)]
    for row, time in enumerate(times):
        if time < latest:
            unread[row] = _goes_on(ring, seen, time, passed[0])
        elif time > latest and (not math.isnan(passed[0]) or _leaps(ring, seen, time - latest)):
            for earlier in ring:  # a log that is fed again holds its wrong times too
                unread[row] &= earlier != time
        passed[0] = math.nan if unread[row] else time
        if unread[row]:
            ring[seen % len(ring)], seen = time, seen + 1
            latest = latest if math.isnan(time) else time
    return unread


@op
def _leaps(ring: Floats, seen: int, step: float) -> bool:
    """Whether a step is far longer than the shortest of the latest ones."""
    size = len(ring)
    for back in range(1, min(seen, size, STEPS)):
        if 0 < LEAP * (ring[(seen - back) % size] - ring[(seen - back - 1) % size]) < step:
            return True
    return False


@op
def _goes_on(ring: Floats, seen: int, time: float, passed: float) -> bool:
    """Whether the time is just inside a wide gap. No row that was read before can be."""
    size, ahead = len(ring), math.inf
    if seen == 1:  # only the rows that were passed over show the step
        return bool(0 < LEAP * (time - passed) < ring[0] - time)
    for back in range(1, min(seen, size) + 1):
        earlier = ring[(seen - back) % size]
        if earlier <= time:
            steps = min(min(seen, size) - back, STEPS)
            usual = (earlier - ring[(seen - back - steps) % size]) / max(steps, 1)
            return bool(earlier < time and ahead - time > LEAP * max(time - earlier, usual))
        ahead = earlier if earlier < ahead else ahead
    return False
