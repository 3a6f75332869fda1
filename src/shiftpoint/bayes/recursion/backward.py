"""From the end of a series to its start: the probability of each segment's start, given all rows.

The way back needs a row of weights for each step. Those are never held together: the filter is
saved now and then, and each stretch is filtered again when its turn comes.
"""

import math
from collections.abc import Iterator

import numpy as np

from shiftpoint.bayes.recursion.filter import Filter
from shiftpoint.bayes.recursion.table import WEIGHT, total
from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.progress import chunks

CHEAP_CELLS = 1_000_000
"""A trace of this many numbers is small enough to hold at once."""


def look_back(fresh: Filter, rows: Floats, counts: int = 1) -> tuple[Floats, Floats]:
    """The probability of a change at each row, and that of each number of them modulo `counts`."""
    changes, mass = np.zeros(len(rows)), np.empty((0, 0))
    for start, trace, last in _stretches(fresh, rows):
        if not mass.size:
            mass = np.zeros((counts, trace.shape[2]))
            mass[0, : len(last.row(WEIGHT))] = last.row(WEIGHT)
        _undo(trace, mass, changes[start:], True)
    changes[0] = 0.0
    return changes, mass[:, 0]


def lone_change(fresh: Filter, rows: Floats, closing: Floats) -> Floats:
    """The weight of each row as the only change, given each length's chance to end the rows."""
    changes, mass = np.zeros(len(rows)), np.empty((0, 0))
    for start, trace, last in _stretches(fresh, rows):
        if not mass.size:
            starts, weights = last.hypotheses()
            mass = np.zeros((1, trace.shape[2]))
            mass[0, : len(starts)] = weights * closing.take(len(rows) - starts - 1, mode="clip")
        _undo(trace, mass, changes[start:], False)
    changes[0] = 0.0
    return changes


def _stretches(fresh: Filter, rows: Floats) -> Iterator[tuple[int, Floats, Filter]]:
    """From the last stretch to the first: its start, its trace, and the filter at its end."""
    n, cells = len(rows), 3 * fresh.tables.shape[2]
    # The saved filters and one trace take the least room when they take the same.
    balanced = math.isqrt(n * (fresh.tables.size + fresh.shared.size) // cells)
    length = min(max(balanced, CHEAP_CELLS // cells, 1), n)
    saved = [fresh.copy()]
    for start in range(length, n, length):
        saved.append(saved[-1].copy())
        for first, stop in chunks(length, fresh.work_per_row(n)):
            saved[-1].advance(rows[start - length :], first, stop)
    trace = np.empty((length, 3, fresh.tables.shape[2]))
    while saved:
        resumed = saved.pop()
        start = resumed.seen
        for first, stop in chunks(min(length, n - start), fresh.work_per_row(n)):
            resumed.advance(rows[start:], first, stop, trace=trace[first:])
        yield start, trace[: resumed.seen - start], resumed


@kernel
def _undo(trace: Floats, mass: Floats, changes: Floats, chains: bool) -> None:
    """Carry the hypotheses' probabilities, by the number of later changes, back through the steps.

    Unless it `chains`, only segmentations with one change are followed.
    """
    counts, born = len(mass), np.empty(len(mass))
    for step in range(len(trace) - 1, -1, -1):
        endings, count, unmerged = trace[step, 0], int(trace[step, 0, -1]), int(trace[step, 1, -1])
        if not count:
            continue
        inverse = 1 / total(endings, count)
        for later in range(counts):
            born[later] = mass[later, count]
        changes[step] = total(born, counts)
        if not chains:
            changes[step] *= endings[0] * inverse * (trace[step, 2, -1] == 0)
        for later in range(counts):
            alive = mass[(later + 1) % counts]
            for j in range(count * chains):
                alive[j] += born[later] * inverse * endings[j]
            if unmerged > count:
                _unmerge(alive, trace[step, 1], trace[step, 2], unmerged)


@op
def _unmerge(alive: Floats, shares: Floats, targets: Floats, count: int) -> None:
    for j in range(count - 1, -1, -1):
        alive[j] = shares[j] * alive[int(targets[j])]
