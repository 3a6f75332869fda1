"""Rows placed on an even grid of time, so that absent dates keep their room."""

from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.robust import quantile
from shiftpoint.core.times import Times

_DAY = 86_400.0
CYCLE_SECONDS = (3_600.0, _DAY, 7 * _DAY, 365.25 * _DAY)
"""The hour, day, week and year: the cycles that people and nature keep."""

LONGEST_GAP = 1_000_000
"""In steps. A longer silence says no more, and would strain floating point."""

USUAL_GAP = 0.25
"""The quantile of the gaps that is the grid's step. Absent rows only ever lengthen gaps."""


class Calendar(NamedTuple):
    """Each row's whole number of steps from the first, and the periods that the step implies."""

    positions: Ints
    periods: tuple[int, ...] = ()


def calendar(times: Times | None, length: int) -> Calendar:
    """Place rows by their times. Rows with equal times share a position."""
    if times is None or times.are_labels or times.values[0] == times.values[-1]:
        return Calendar(np.arange(length))
    cycles: tuple[float, ...]
    if not times.are_dates:
        gaps, cycles = np.diff(times.values).astype(np.float64), ()
    elif (months := _months(times)) is not None:
        gaps, cycles = np.diff(months).astype(np.float64), (12.0,)
    else:
        gaps, cycles = np.diff(times.values) / np.timedelta64(1, "s"), CYCLE_SECONDS
    step, positions = gaps.item(0), np.arange(length)
    if (gaps != step).any():
        step = _usual_step(gaps[gaps > 0])
        positions[1:] = np.minimum(np.rint(gaps / step), LONGEST_GAP).cumsum()
    return Calendar(positions, tuple(round(cycle / step) for cycle in cycles if cycle >= 2 * step))


def _usual_step(gaps: Floats) -> float:
    # Jitter makes the low quantile too short; the gaps that round to one step correct it.
    step = quantile(gaps, USUAL_GAP)
    single = gaps[np.rint(gaps / step) == 1]
    return quantile(single, 0.5) if len(single) else step


def _months(times: Times) -> Ints | None:
    """The month of each row, if the series is monthly or coarser: months differ in length."""
    gaps = np.diff(times.values)
    if gaps[gaps > np.timedelta64(0, "s")].min() < np.timedelta64(25, "D"):
        return None
    months = times.clock.astype("datetime64[M]").astype(np.int64)
    return months if ((np.diff(months) > 0) == (gaps > np.timedelta64(0, "s"))).all() else None
