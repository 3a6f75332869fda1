"""Which rows of a stream have been read before, going by their times.

The `ring` has the times of the latest of `seen` rows. *Strays* are the times that came out of turn,
in rising order. A log that is fed again still holds them, and by then they may look new.
"""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel, op

LEAP = 20.0
"""A time that is so many steps ahead may be wrong. The rows after it tell."""

STEPS = 8
"""The usual step is judged by so many."""

MOST_STRAYS = 50_000
"""Of one key, in 400 kB. Beyond that the earliest go, which the true time overtakes first."""

ASTRAY = -sys.float_info.max
"""Stands for the time of a stray that came again. Any time leaps from it, so a whole run is old."""


# A clock has the number of rows at the last time, the first value there, and then the ring.
TIES, TIED_VALUE, RING = range(3)

# A cursor has the time of the row before, or NaN if that was new, since a wrong time may recur.
# After a restart, DUE rows at the last time may still come, and AGAIN tells that they will.
PREVIOUS, DUE, AGAIN = range(3)


@kernel
def unread_rows(
    clock: Floats, seen: int, cursor: Floats, strays: Floats, values: Floats, times: Floats
) -> tuple[NDArray[np.bool_], Floats]:
    """Which rows are new, and the strays after them. It moves the cursor.

    A row older than the latest is old, unless it goes on from where the times leapt ahead. So is
    one that leaps from an old row to a stray.
    """
    ring, unread, latest = clock[RING:].copy(), np.zeros(len(times), np.bool_), math.nan
    for back in range(1, min(seen, len(ring)) + 1):
        if math.isnan(latest):
            latest = ring[(seen - back) % len(ring)]
    for row, time in enumerate(times):
        step, cursor[PREVIOUS] = time - cursor[PREVIOUS], time
        if _holds(strays, time) and _leaps(ring, seen, abs(step)):
            cursor[PREVIOUS], cursor[AGAIN] = ASTRAY, True
        elif time < latest:
            unread[row], cursor[AGAIN] = _goes_on(ring, seen, time, step), True
            strays = _with_strays(strays, ring, time, unread[row])
        elif time == latest and _repeats(clock, cursor, values[row]):
            cursor[PREVIOUS], cursor[DUE], cursor[AGAIN] = math.nan, cursor[DUE] - 1, True
        else:
            unread[row] = True
        if unread[row]:
            ring[seen % len(ring)], seen, cursor[PREVIOUS] = time, seen + 1, math.nan
            if not math.isnan(time):
                latest, cursor[DUE] = time, 0
    return unread, strays


def strays_in(ring: Floats, seen: int) -> Floats:
    """Those that the ring itself shows, by an earlier time that was read after them."""
    backwards = np.roll(ring, -seen)[::-1]
    return np.unique(backwards[backwards > np.fmin.accumulate(backwards)])


@op
def _repeats(clock: Floats, cursor: Floats, value: float) -> bool:
    """The rows at the last time come again if older ones did, or if the first is the same."""
    first = clock[TIED_VALUE]
    same = value == first or (math.isnan(value) and math.isnan(first))
    return bool(cursor[DUE] > 0 and (cursor[AGAIN] > 0 or same))


@op
def _holds(strays: Floats, time: float) -> bool:
    place = np.searchsorted(strays, time)
    return bool(place < len(strays) and strays[place] == time)


@op
def _with_strays(strays: Floats, ring: Floats, time: float, goes_on: bool) -> Floats:
    """After a step back: the times that it shows to be wrong, or else its own if it is late."""
    earliest, recalled = math.inf, False
    for each in ring:
        earliest, recalled = each if each < earliest else earliest, recalled or each == time
    if not goes_on and (recalled or time < earliest):
        return strays
    # Whatever is before the whole ring is old without being remembered.
    strays = strays[np.searchsorted(strays, min(earliest, time)) :]
    for stray in ring[ring > time] if goes_on else np.full(1, time):
        if not _holds(strays, stray):
            place = np.searchsorted(strays, stray)
            strays = np.concatenate((strays[:place], np.full(1, stray), strays[place:]))
    return strays[-MOST_STRAYS:]


@op
def _leaps(ring: Floats, seen: int, step: float) -> bool:
    """Whether a step is far longer than the shortest of the latest ones, ties aside."""
    size, steps = len(ring), 0
    for back in range(1, min(seen, size)):
        earlier = ring[(seen - back) % size] - ring[(seen - back - 1) % size]
        if 0 < LEAP * earlier < step:
            return True
        steps += earlier > 0
        if steps == STEPS:
            break
    return step > 0 and not steps


@op
def _goes_on(ring: Floats, seen: int, time: float, step: float) -> bool:
    """Whether the time is just inside a wide gap. No row that was read before can be."""
    size, ahead = len(ring), math.inf
    if seen == 1:  # only the rows that were passed over show the step
        return bool(0 < LEAP * step < ring[0] - time)
    for back in range(1, min(seen, size) + 1):
        earlier = ring[(seen - back) % size]
        if earlier <= time:
            steps = min(min(seen, size) - back, STEPS)
            usual = (earlier - ring[(seen - back - steps) % size]) / max(steps, 1)
            return bool(earlier < time and ahead - time > LEAP * max(time - earlier, usual))
        ahead = earlier if earlier < ahead else ahead
    return False
