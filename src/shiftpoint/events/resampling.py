"""The block bootstrap for point processes, after Braun and Kulperger."""

import math

import numpy as np

from shiftpoint.core.arrays import Floats


def resample(
    clock: Floats,
    window: float,
    length: float,
    rng: np.random.Generator,
    block: float | None = None,
) -> Floats:
    """Events in (0, `length`], from blocks of the sorted `clock` in (0, `window`] as a circle."""
    if not len(clock):
        return np.empty(0)
    block = block or window / round(math.sqrt(len(clock)))
    starts = rng.uniform(0, window, math.ceil(length / block))
    circle = np.concatenate((clock, clock + window))
    firsts, lasts = (circle.searchsorted(edge, "right") for edge in (starts, starts + block))
    sizes = lasts - firsts
    picks = np.arange(sizes.sum()) + np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes)
    times: Floats = circle[picks] + np.repeat(block * np.arange(len(starts)) - starts, sizes)
    return np.sort(times[(times > 0) & (times <= length)])
