"""Where each change of rate lies, to the event."""

import math

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel
from shiftpoint.events.cells import Cells, Cut, split_gain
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
    for found, right, rise in zip(
        changes.tolist(), bounds[2:].tolist(), rises.tolist(), strict=True
    ):
        boundaries = next_times if rise else last_times
        best, first, last, step = _scan(
            cells.counts, boundaries, left, opening, right, cells.ends[right], rise, dispersion
        )
        if step:
            left, opening = best, boundaries[best]
        else:
            left = first = last = max(found, left)
            opening = max(cells.ends[left], opening)
        # Through a silence the gain falls by 2 * step per unit of time, which rules out most.
        slack = REACH * dispersion / step if step else np.inf
        span = (
            max(last_times[first], next_times[first] - slack) if rise else last_times[first],
            following[last] if rise else min(following[last], last_times[last] + slack),
        )
        number, interval = counts.item(left), (counts.item(first), counts.item(last))
        cuts.append(Cut(number, float(opening), rise, number + rise, interval, span))
    return cuts


@kernel
def _scan(
    counts: Floats,
    boundaries: Floats,
    left: int,
    opening: float,
    right: int,
    closing: float,
    rise: bool,
    dispersion: float,
) -> tuple[int, int, int, float]:
    """The best, first and last plausible cell, and the step in rate; that is 0 if none will do."""
    gains, steps = np.full(right - left + 1, -np.inf), np.zeros(right - left + 1)
    for k, cell in enumerate(range(left, right + 1)):
        before, after = counts[cell] - counts[left], counts[right] - counts[cell]
        lasting, remaining = boundaries[cell] - opening, closing - boundaries[cell]
        denser = right - cell if rise else k
        if denser >= MIN_SIZE and lasting > 0 and remaining > 0:
            steps[k] = max((after / remaining - before / lasting) * (1 if rise else -1), 0.0)
            if steps[k]:
                gains[k] = split_gain(before, lasting, after, remaining) / dispersion
    top, first, last, mass = gains.max(), len(gains), 0, 0.0
    for k in range(len(gains)):
        if steps[k] and gains[k] >= top - REACH:
            first, last = min(first, k), k
            mass += math.exp(gains[k] - top)
    # The peak is best in most runs, and the median in the worst. Squared weights lie between them.
    best = min(first, last)
    below = math.exp(gains[best] - top)
    while best < last and below < mass / 2:
        best += 1
        below += math.exp(gains[best] - top)
    return left + best, left + first, left + last, steps[best]
