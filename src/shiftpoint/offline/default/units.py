"""Values in a unit of their own, where no later arithmetic can overflow or underflow."""

import math
from typing import NamedTuple

from shiftpoint.core.arrays import Floats
from shiftpoint.core.robust import median, resolution, running_median
from shiftpoint.offline.default.prior import MIN_SIZE

LARGEST = 1e305
"""Sums and differences of values up to this stay finite."""

FARTHEST = 1e15
"""In ranges of the level. An outlier is no less of one for being pulled in to there."""


class Rescaled(NamedTuple):
    """Raw values are `centre` + `unit` * `values`, whose level ranges over `span`."""

    values: Floats
    centre: float
    unit: float
    span: float


def rescaled(raw: Floats) -> Rescaled:
    """Centre values that are not all equal, and pull in stand-ins such as the largest float."""
    raw = raw.clip(-LARGEST, LARGEST)
    centre = median(raw)
    values = raw - centre
    levels = running_median(values, MIN_SIZE - 1)
    span = float(levels.max() - levels.min())
    size = span or resolution(values)
    unit = math.ldexp(0.5, math.frexp(size)[1])  # a power of two, so that no digit is lost
    values = values.clip(-FARTHEST * size, FARTHEST * size) / unit
    return Rescaled(values, centre, unit, span / unit)
