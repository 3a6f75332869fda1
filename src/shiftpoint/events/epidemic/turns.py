"""The peaks and troughs of a level, and how far each wave reaches."""

import math

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel, op

EDGE = 0.1
"""A wave begins and ends at this share of the way from a trough to its peak."""

FLAT = 0.999
"""A level above this share of the peak's is as high."""


@kernel
def find_turns(level: Floats, weekly: Floats, floor: float, swing: float, stride: float) -> Ints:
    """A row for each wave: the trough before, onset, peak, end, and the trough after.

    The level plus `floor` has to move by the factor `swing`, and its root by `stride`, to make a
    turn. A trough that is not in the data, as before a wave already under way, is -1.
    """
    n = len(level)
    waves = np.empty((n // 2 + 1, 5), np.int64)
    count, heading, low, high, trough = 0, 0, 0, 0, -1
    for step in range(n):
        low = step if level[step] <= level[low] else low
        high = step if level[step] > level[high] else high
        if heading <= 0 and _stands_out(level[step], level[low], floor, swing, stride):
            heading, trough, high = 1, low, step
        elif heading >= 0 and _stands_out(level[high], level[step], floor, swing, stride):
            waves[count, 0], waves[count, 2] = trough, high
            count, heading, low = count + 1, -1, step
    if heading > 0:
        waves[count, 0], waves[count, 2] = trough, high
        count += 1
    for k in range(count):
        before, peak = waves[k, 0], waves[k, 2]
        after = waves[k + 1, 0] if k + 1 < count else low if heading < 0 else -1
        waves[k, 1] = 0 if before < 0 else _reach(level, peak, before, -1)
        waves[k, 3], waves[k, 4] = n if after < 0 else _reach(level, peak, after, 1) + 1, after
        waves[k, 2] = _summit(level, weekly, peak)
    return waves[:count].copy()


@op
def _stands_out(high: float, low: float, floor: float, swing: float, stride: float) -> bool:
    return high + floor >= swing * (low + floor) and math.sqrt(high) - math.sqrt(low) >= stride


@op
def _summit(level: Floats, weekly: Floats, peak: int) -> int:
    """Smoothing flattens a peak near an end of the data. The weekly mean still shows it."""
    first = last = peak
    while first > 0 and level[first - 1] >= FLAT * level[peak]:
        first -= 1
    while last + 1 < len(level) and level[last + 1] >= FLAT * level[peak]:
        last += 1
    if first > 0 and last + 1 < len(level):
        return peak
    for step in range(first, last + 1):
        peak = step if weekly[step] > weekly[peak] else peak
    return peak


@op
def _reach(level: Floats, peak: int, trough: int, direction: int) -> int:
    edge, step = level[trough] + EDGE * (level[peak] - level[trough]), peak
    while level[step + direction] > edge:
        step += direction
    return step
