"""When and how much a series changed, in terms that all methods share."""

from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.changes import Changes
from shiftpoint.core.errors import InputError
from shiftpoint.core.series import Series
from shiftpoint.core.times import Times, as_times
from shiftpoint.events.epidemic.result import Waves
from shiftpoint.events.result import RateChanges

EPOCH = np.datetime64(0, "D")


class ChangeSet(NamedTuple):
    """Sorted times of changes or onsets, and of the ends of waves. `size` is from 0 to 1."""

    times: Times
    ends: Times | None = None
    size: float | None = None


def change_set(result: object) -> ChangeSet:
    """Of waves, changes, or a plain list of times."""
    if isinstance(result, Waves):
        series, level = result.series, result.level
        ends = [min(wave.end, len(series) - 1) for wave in result]
        level = level[~np.isnan(level)]
        size = _unevenness(level[:, None], np.ones(len(level)))
        return ChangeSet(_at(series, [wave.onset for wave in result]), _at(series, ends), size)
    if isinstance(result, Changes):
        means = np.array([each.mean for each in result.segments]).reshape(len(result) + 1, -1)
        if isinstance(result, RateChanges):
            times, lengths = result.times, [each.duration for each in result.segments]
        else:
            times = _at(result.series, result.indices.tolist())
            lengths = [each.stop - each.start for each in result.segments]
        return ChangeSet(times, None, _unevenness(np.nan_to_num(means), np.array(lengths)))
    times = as_times(result)
    if len(times) and times.are_labels:
        raise InputError(f"changes must be numbers or dates; got {times[0]!r:.60}")
    return ChangeSet(times.take(np.argsort(times.values)))


def as_numbers(times: Times) -> Floats:
    """Dates as days since 1970."""
    if times.are_dates:
        return np.asarray((times.values - EPOCH) / np.timedelta64(1, "D"))
    return times.values.astype(np.float64)


def _at(series: Series, rows: list[int]) -> Times:
    indices = np.array(rows, dtype=np.int64)
    if series.times is None or series.times.are_labels:
        return Times(indices)
    return series.times.take(indices)


def _unevenness(levels: Floats, lengths: Floats) -> float:
    """The share of a column's total that would have to move in time to make it level."""
    moved = lengths @ np.abs(levels - np.average(levels, axis=0, weights=lengths)) / 2
    totals = lengths @ np.abs(levels)
    return float(np.divide(moved, totals, out=np.zeros_like(moved), where=totals > 0).max())
