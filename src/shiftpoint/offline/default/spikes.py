"""Spikes: values far out, with too few like them nearby to make a regime."""

import math
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.robust import median, noise_scale, running_median, running_rank
from shiftpoint.offline.default.prior import MIN_SIZE

LAG = 3
"""Noise that is correlated strays from its running median about as far as it moves in 3 rows."""

OUTLIER_MARGIN = 2.0
"""Deviations beyond the largest normal value at which a value is an outlier."""

NEAR = 2 * (MIN_SIZE - 1)
"""Values up to this far apart share a window of the running median."""

ALOOF = 3.0
"""A spike is this many times as far out as all but a few near it. A burst of noise is not."""

COMMON = 0.02
"""Beyond this share spikes are the noise itself, and how often they come may change."""


class Spikes(NamedTuple):
    """The places of the spikes among a signal's values, and what was cut off each."""

    places: Ints
    excess: Floats


def outlying(n: int) -> float:
    """In deviations. Normal noise seldom gets as far as sqrt(2 ln n), even once."""
    return math.sqrt(2 * math.log(n)) + OUTLIER_MARGIN


def find_spikes(values: Floats, grain: float) -> Spikes:
    """What to cut off so that spikes near each other count as one, and that one as barely a spike.

    Else a few would pass for a short regime, or swell the scale that is meant to bound them.
    """
    n = len(values)
    level = values - median(values[1:] - values[:-1]) * np.arange(n)
    smooth = running_median(level, MIN_SIZE - 1)
    residuals = level - smooth
    sizes = np.abs(residuals)
    # In a short series even two spikes are in more differences than a robust scale can ignore.
    usual = np.partition(sizes, -MIN_SIZE)[-MIN_SIZE]
    stray = max(noise_scale(smooth + residuals.clip(-usual, usual), LAG), grain / 12**0.5)
    places = np.flatnonzero(sizes > outlying(n) * stray)
    if not 0 < len(places) < MIN_SIZE + COMMON * n:
        return Spikes(places[:0], np.empty(0))
    width = min(2 * NEAR + 1, n)
    around = running_rank(sizes, width, width - MIN_SIZE)[(places - NEAR).clip(0, n - width)]
    reach = np.maximum(ALOOF * around, outlying(n) * stray)
    aloof = sizes[places] > reach
    places, reach = places[aloof], reach[aloof]
    others = np.delete(np.arange(n), places)
    tamed = np.where(
        np.diff(places, prepend=-n) > NEAR,
        smooth[places] + np.copysign(reach, residuals[places]),
        np.interp(places, others, running_median(level[others], MIN_SIZE // 2)),
    )
    return Spikes(places, level[places] - tamed)
