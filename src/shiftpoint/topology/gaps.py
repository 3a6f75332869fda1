"""Keeping missing values from passing for changes.

Features depend on which channels there are, and on how many rows each pair has in common. So only
windows with the same channels are compared, and a change that comes with a change in the share of
missing values is no finding.
"""

import numpy as np

from shiftpoint.core.arrays import Bools, Floats, Ints
from shiftpoint.core.change import Change
from shiftpoint.offline.default.detection import detect
from shiftpoint.topology.correlation import FEWEST_CHANNELS, rows_needed


def absent(windows: Floats) -> Bools:
    """By window and channel: whether it has too few values to be compared."""
    return np.asarray((~np.isnan(windows)).sum(axis=1) < rows_needed(windows.shape[1]))


def steady_channels(absences: Bools) -> Ints:
    """The channels to keep, so that the windows in which all are present hold the most data."""
    order = np.argsort(absences.sum(axis=0), kind="stable")
    whole = (~np.logical_or.accumulate(absences[:, order], axis=1)).sum(axis=0)
    cells = whole * np.arange(1, len(order) + 1)
    if cells[FEWEST_CHANNELS - 1 :].any():  # rather fewer windows than no correlations
        cells[: FEWEST_CHANNELS - 1] = 0
    return np.sort(order[: len(order) - cells[::-1].argmax()])


def breaks(windows: Floats, skipped: Bools) -> list[tuple[int, int]]:
    """The first and last window at which each change in the share of missing values may lie."""
    shares = np.isnan(windows).mean(axis=(1, 2))
    if not shares[~skipped].any():
        return []
    found = detect(np.where(skipped, np.nan, shares), period=None)
    return [_span(change) for change in found]


def coincides(change: Change, spans: list[tuple[int, int]]) -> bool:
    """Whether the change may lie within a window of one of the spans."""
    first, last = _span(change)
    return any(first <= high + 1 and low <= last + 1 for low, high in spans)


def _span(change: Change) -> tuple[int, int]:
    return change.index_interval or (change.index, change.index)
