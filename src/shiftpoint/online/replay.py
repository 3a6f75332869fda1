"""Running a detector over a history, and judging its alarms by the known changes."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.progress import checkpoint, portion
from shiftpoint.online.charts.chart import Chart
from shiftpoint.online.detector import Detector

STRIDE, FEW_COPIES = 4, 3
"""A copy is replayed at one in so many thresholds, if each then still has a few copies."""


class Errors(NamedTuple):
    """False alarms, missed changes, and the summed delay of those that were caught."""

    false: float
    missed: float
    delay: float


class History(NamedTuple):
    """Values, the changes in them, and which of those the detector is meant to catch."""

    values: Floats
    changes: Ints
    wanted: list[bool]
    means: list[float]


def labelled(values: Floats, changes: Ints, detector: Detector) -> History:
    """A change in a direction that a one-sided chart ignores only moves its baseline."""
    means = [float(np.nanmean(part)) for part in np.split(values, changes)]
    side = detector.settings.get("side", "both")
    wanted = [
        side == "both" or (after > before) == (side == "rise") for before, after in pairwise(means)
    ]
    return History(values, changes, wanted, means)


def resampled(history: History, period: int, rng: np.random.Generator) -> History:
    """Each segment from blocks of itself, which keep short memory and the phase of a cycle."""
    parts = []
    for part in np.split(history.values, history.changes):
        cycles = max(len(part) // period, 1)
        block = period * math.ceil(math.sqrt(len(part)) / period)
        starts = period * rng.integers(0, cycles, -(-len(part) // block))
        rows = (starts[:, None] + np.arange(block)).ravel()[: len(part)]
        parts.append(part[rows % min(cycles * period, len(part))])
    return history._replace(values=np.concatenate(parts))


def mean_errors(
    candidates: Sequence[Detector], copies: Sequence[History], deadline: int, tolerance: int
) -> Floats:
    """A row for each candidate. All but the last are in order of their thresholds."""
    errors, last = np.zeros((len(candidates), len(Errors._fields))), len(candidates) - 1
    for number, copy in enumerate(copies):
        # Neighbouring thresholds fare alike, so many copies can share them out.
        stride = STRIDE if len(copies) >= STRIDE * FEW_COPIES else 1
        tried = sorted({0, *range(number % stride, last, stride), last - 1, last})
        with portion(number / len(copies), number / len(copies)):
            found = np.array([replay(candidates[k], copy, deadline, tolerance) for k in tried])
        errors += np.transpose([np.interp(range(last + 1), tried, each) for each in found.T])
        checkpoint((number + 1) / len(copies))
    return errors / len(copies)


def replay(detector: Detector, history: History, deadline: int, tolerance: int) -> Errors:
    """The first alarm after a change is a hit, or past the deadline is late. Others are false."""
    has_baseline = isinstance(detector, Chart) and detector.settings["baseline"] is not None
    opens = np.maximum(history.changes - tolerance, 0)
    alarms = np.array(
        list(_moving_baseline(detector, history, opens))
        if has_baseline
        else [alarm.index for alarm in detector.fresh().update_many(history.values)]
    )
    firsts = alarms.searchsorted(np.append(opens, len(history.values)))
    answered = (np.diff(firsts) > 0) & np.array(history.wanted, dtype=bool)
    delays = alarms[firsts[:-1][answered]] + 1 - history.changes[answered]
    hits = delays[delays <= deadline].clip(0)
    return Errors(len(alarms) - len(delays), sum(history.wanted) - len(hits), float(hits.sum()))


def _moving_baseline(chart: Detector, history: History, opens: Ints) -> Iterator[int]:
    """A fixed baseline would alarm for ever after a change, so it moves once the change is told."""
    assert isinstance(chart, Chart)
    bounds = pairwise([0, *history.changes.tolist(), len(history.values)])
    current, told, latest = chart, True, -1
    for segment, (start, stop) in enumerate(bounds):
        if not told:
            current = chart.rebased(history.means[segment - 1])
        told = not segment or not history.wanted[segment - 1] or latest >= opens[segment - 1]
        if told:
            current = chart.rebased(history.means[segment])
        while start < stop:
            offset = start - current.seen
            alarms = [
                each.index + offset for each in current.update_many(history.values[start:stop])
            ]
            if alarms and not told:
                alarms, start = alarms[:1], alarms[0] + 1
                current, told = chart.rebased(history.means[segment]), True
            else:
                start = stop
            latest = max([latest, *alarms])
            yield from alarms
