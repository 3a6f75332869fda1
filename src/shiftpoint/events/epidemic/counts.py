"""A series as a count for every step of the calendar."""

from typing import NamedTuple

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.calendar import calendar
from shiftpoint.core.columns import time_word
from shiftpoint.core.errors import InputError
from shiftpoint.core.robust import resolution
from shiftpoint.core.series import Series

WEEK = 7
"""The reporting cycle of daily counts, which is what counts without dates are taken for."""

FINEST = 1e-300
"""A share of a smaller case would round to 0."""

MOST_STEPS = 10_000_000

CORRECTIONS = 0.02
"""A running total falls in at most this share of the steps in which it moves."""

STACKED = 0.2
"""Totals of several parts, one row after another, fall in more than this share of the steps."""


class Counts(NamedTuple):
    """`values` has a count for each step, and `reported` the same with 0 where it was bridged.

    Row i of the series is at step `steps[i]`. A running total's first value is at step -1.
    `case` is the finest difference between counts: 1, unless they are rates or were rescaled.
    """

    values: Floats
    reported: Floats
    steps: Ints
    case: float
    period: int
    unit: str


def on_calendar(series: Series, cumulative: bool, notes: list[str]) -> Counts:
    """Difference running totals, add up the rows of one time, and bridge the absent steps."""
    positions = calendar(series.times, len(series)).positions
    if positions[-1] >= MOST_STEPS:
        raise InputError(
            f"the times span {positions[-1] + 1:,} steps, and the limit is {MOST_STEPS:,}; "
            "check the times, or add the counts up by day"
        )
    raw = series.values[:, 0] + (0.0 if cumulative else series.origin[0])
    known, raw = positions[~np.isnan(raw)], raw[~np.isnan(raw)]
    if cumulative and _are_stacked(known, raw):
        known, raw = _added_up(known, raw + series.origin[0])
        notes.append("added up the running totals that share a time")
    # Nothing is known before the first report or after the last.
    positions, known = positions - known[0], known - known[0]
    grid = np.arange(known[-1] + 1)
    lasts = np.append(known[1:] > known[:-1], True)
    if bridged := len(grid) - int(lasts.sum()):
        notes.append(f"bridged {text.count(bridged, 'step')} without a report")
    if cumulative:
        values = reported = np.diff(
            np.interp(grid, known[lasts], raw[lasts]) if bridged else raw[lasts]
        )
    else:
        reported = np.bincount(known, raw)
        values = np.interp(grid, known[lasts], reported[known[lasts]]) if bridged else reported
        if _looks_cumulative(raw):
            notes.append(
                "these look like running totals, which need cumulative=True (--cumulative)"
            )
    case = resolution(np.append(np.diff(raw) if cumulative else raw, 0.0)) if values.any() else 1.0
    case = max(case, FINEST)
    return Counts(values, reported, positions - cumulative, case, *_cycle(series, positions))


def _are_stacked(steps: Ints, totals: Floats) -> bool:
    """Whether rows of one step are parts, such as provinces. Revisions of a total seldom fall."""
    distinct = np.count_nonzero(np.diff(steps)) + 1
    falls = np.count_nonzero(totals[1:] < totals[:-1])
    return bool(len(steps) - distinct >= falls / 2 > STACKED * distinct / 2)


def _added_up(steps: Ints, totals: Floats) -> tuple[Ints, Floats]:
    """A step at which a part is missing has no total."""
    known, places, parts = np.unique(steps, return_inverse=True, return_counts=True)
    whole = parts == np.maximum.accumulate(parts)
    return known[whole], np.bincount(places, totals)[whole]


def _looks_cumulative(values: Floats) -> bool:
    rises, falls = (
        np.count_nonzero(each) for each in (values[1:] > values[:-1], values[1:] < values[:-1])
    )
    return bool(rises > WEEK and falls <= CORRECTIONS * rises)


def _cycle(series: Series, positions: Ints) -> tuple[int, str]:
    """The steps in a week, and the name of a step."""
    times = series.times
    if times is not None and times.are_dates and times.values[-1] > times.values[0]:
        days = (times.values[-1] - times.values[0]) / np.timedelta64(1, "D") / np.ptp(positions)
        names = {1: "day", 7: "week", 30: "month", 31: "month", 91: "quarter", 365: "year"}
        return max(round(WEEK / days), 1), names.get(round(days), "step")
    word = time_word(times.name or "") if times else None
    return (1, word) if word in ("week", "month", "quarter", "year") else (WEEK, "day")
