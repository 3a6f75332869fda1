"""Where each change of rate lies, to the event."""

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.events.cells import Cells, Cut, split_gains
from shiftpoint.events.likelihood.search import MIN_SIZE

REACH = 7.35
"""The 95% point of the fall in twice the log-likelihood at the true place of a change."""


def locate(
    cells: Cells, clock: Floats, changes: Ints, resolution: float, dispersion: float
) -> list[Cut]:
    """Move each change, from left to right, to its best place between its neighbours.

    A rise begins with an event and a fall just after one, so that a silence belongs to the lower
    rate whole.
    """
    counts = cells.counts.astype(np.int64)
    last_times = np.append(0.0, clock)[counts]
    following = np.append(clock, cells.ends[-1])[counts]
    next_times = (following - resolution).clip(last_times)
    bounds = np.concatenate(([0], changes, [cells.n]))
    rises = np.diff(np.diff(cells.counts[bounds]) / np.diff(cells.ends[bounds])) > 0
    cuts: list[Cut] = []
    left, opening = 0, 0.0
    for found, right, rise in zip(changes, bounds[2:], rises.tolist(), strict=True):
        tried = np.arange(left, right + 1)
        boundaries = (next_times if rise else last_times)[tried]
        before, after = counts[tried] - counts[left], counts[right] - counts[tried]
        lasting, remaining = boundaries - opening, cells.ends[right] - boundaries
        allowed = (right - tried if rise else tried - left) >= MIN_SIZE
        allowed &= (lasting > 0) & (remaining > 0)
        allowed &= (after * lasting > before * remaining) == rise
        if allowed.any():
            gains = np.where(allowed, split_gains(before, lasting, after, remaining), -np.inf)
            losses = (gains.max() - gains) / dispersion
            first, last = tried[losses <= REACH][[0, -1]]
            # The peak is best in most runs and the median in the worst. This lies between them.
            mass = np.cumsum(np.exp(-losses))
            best = int(mass.searchsorted(mass[-1] / 2))
            step = abs(after[best] / remaining[best] - before[best] / lasting[best])
            left, opening = tried[best], boundaries[best]
        else:
            left = first = last = max(found, left)
            opening, step = max(cells.ends[left], opening), 0.0
        # Through a silence the gain falls by 2 * step per unit of time, which rules out most.
        slack = REACH * dispersion / step if step else np.inf
        span = (
            max(last_times[first], next_times[first] - slack) if rise else last_times[first],
            following[last] if rise else min(following[last], last_times[last] + slack),
        )
        number, interval = counts.item(left), (counts.item(first), counts.item(last))
        cuts.append(Cut(number, float(opening), rise, number + rise, interval, span))
    return cuts
