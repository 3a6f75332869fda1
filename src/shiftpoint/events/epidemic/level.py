"""The level of counts under their weekly pattern, late reports and corrections, and its noise."""

import math
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel
from shiftpoint.core.robust import median, quantile, running_rank

SILENT = 7.0
"""Where this many cases were due, none comes by chance once in a thousand: nobody reported."""

DUMP_CYCLES, DUMP_RANK, DUMP_FACTOR = 6, 4, 3.0
"""A dump is over 3 times the 4th largest count of the six weeks around it."""

LEAST_FLOOR = 0.25
"""In cases a step. From nothing, a tenfold rise then takes some 30 cases in two weeks."""

WEEKLY_BEND = 0.6745 * math.sqrt(6)
"""The median size of a second difference of standard normal values."""

DAILY_SHARE, DAILY_BEND = 0.9, 1.645 * 2
"""A high quantile sees the scatter even if most days are alike. It is this for a second
difference of a moving sum of standard normal values."""


class Level(NamedTuple):
    """A level, and what is known of the counts around it.

    Attributes
    ----------
    smooth, weekly
        The level, and the mean over one cycle that it was made from.
    floor
        What is added to either before a factor or logarithm is taken.
    noise, persistence
        The deviation of the logarithm of `weekly`, and that over what the scatter from step to
        step would give. The latter is 1 if the steps are independent.
    """

    smooth: Floats
    weekly: Floats
    floor: float
    noise: float
    persistence: float
    corrections: int
    dumps: Ints


def level_of(counts: Floats, period: int, floor_share: float, case: float) -> Level:
    """Clean the counts, of which one `case` is the unit, and smooth them."""
    cleaned = np.maximum(counts, 0.0)
    _spread_late_reports(cleaned, SILENT * case, period)
    width = min(DUMP_CYCLES * period + 1, len(counts))
    usual = _centred(running_rank(cleaned, width, width - DUMP_RANK), len(counts))
    dumps = np.flatnonzero(cleaned > DUMP_FACTOR * np.maximum(usual, case))
    cleaned[dumps] = usual[dumps]
    weekly = _mean(cleaned, period)
    smooth = _mean(_centred(running_rank(weekly, 2 * period + 1, period), len(counts)), period)
    floor = max(LEAST_FLOOR * case, floor_share * float(smooth.max()))
    noise, persistence = _noise(weekly, period, floor, min(floor, float(smooth.mean())))
    dumps = dumps[counts[dumps] > 0]
    return Level(smooth, weekly, floor, noise, persistence, int((counts < 0).sum()), dumps)


@kernel
def _spread_late_reports(counts: Floats, least: float, period: int) -> None:
    """Share a report among the zeros before it, where the reports on both sides rule a lull out.

    Zeros after the last report, for no longer than such a wait, may only mean that the next one
    is not in yet.
    """
    last, report, wait = -1, 0.0, 0
    for step in range(len(counts)):
        if counts[step] > 0:
            count, days = counts[step], step - last
            report = count if step < period and last < 0 else report
            # The weekly mean copes with a lone zero.
            if 2 < days <= DUMP_CYCLES * period and min(report, count) >= least:
                counts[last + 1 : step + 1] = count / days
                wait = max(wait, days)
            last, report = step, count
    if len(counts) - last <= wait and report >= least:
        counts[last + 1 :] = counts[last]


def _noise(weekly: Floats, period: int, floor: float, least: float) -> tuple[float, float]:
    """The noise and its persistence, from the weeks in which something was going on."""
    before, middle, after = slice(-2 * period), slice(period, -period), slice(2 * period, None)
    active = weekly[before] + weekly[middle] + weekly[after] >= 3 * least
    if not active.any():
        return 0.0, 1.0
    logs = np.log(weekly + floor)
    by_week = np.abs(logs[before] - 2 * logs[middle] + logs[after])[active]
    by_step = np.abs(logs[:-2] - 2 * logs[1:-1] + logs[2:])[period - 1 :][: len(active)][active]
    noise = median(by_week) / WEEKLY_BEND
    independent = quantile(by_step, DAILY_SHARE) * math.sqrt(period) / DAILY_BEND
    return noise, noise / independent if independent else 1.0


def _mean(values: Floats, width: int) -> Floats:
    # Unlike running sums, this keeps a stretch of zeros exactly level.
    return _centred(np.convolve(values, np.ones(width), "valid") / width, len(values))


def _centred(windows: Floats, n: int) -> Floats:
    """A value for each of n steps: the windows slide inwards at the ends and keep their width."""
    before = (n - len(windows)) // 2
    result = np.empty(n)
    result[:before], result[before + len(windows) :] = windows[0], windows[-1]
    result[before : before + len(windows)] = windows
    return result
