"""Events as running totals, from which the count and length of any stretch follow at once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel, op


class Cells(NamedTuple):
    """Stretches of the window. Usually each ends at a distinct time, and the last with the window.

    Entry j of `counts` and `ends` covers the first j cells, so both start with 0.
    """

    counts: Floats
    ends: Floats

    @property
    def n(self) -> int:
        return len(self.counts) - 1

    def gains(self, left: Ints, middle: Ints, right: Ints) -> Floats:
        """Twice the log-likelihood that two Poisson rates gain over one, split at each middle.

        `left` and `right` have a bound for each of them, or one for all.
        """
        return _gains(self.counts, self.ends, left, middle, right)


def as_cells(clock: Floats, length: float) -> Cells:
    """The cells of sorted times in (0, `length`], of which there has to be one."""
    lasts = np.flatnonzero(clock[1:] > clock[:-1])
    counts = np.concatenate(([0.0], lasts + 1, [len(clock)]))
    return Cells(counts, np.concatenate(([0.0], clock[lasts], [length])))


@op
def split_gain(before: float, lasting: float, after: float, remaining: float) -> float:
    """The gain from a rate of its own for each of two counts, given the lengths that they took."""
    rate = (before + after) / (lasting + remaining)
    return _deviance(before, rate * lasting) + _deviance(after, rate * remaining)


@op
def _deviance(count: float, expected: float) -> float:
    return 2 * count * math.log(count / expected) if count * expected > 0 else 0.0


@kernel
def _gains(counts: Floats, ends: Floats, lefts: Ints, middles: Ints, rights: Ints) -> Floats:
    gains = np.empty(len(middles))
    for k, middle in enumerate(middles):
        left, right = lefts[min(k, len(lefts) - 1)], rights[min(k, len(rights) - 1)]
        gains[k] = split_gain(
            counts[middle] - counts[left],
            ends[middle] - ends[left],
            counts[right] - counts[middle],
            ends[right] - ends[middle],
        )
    return gains


class Cut(NamedTuple):
    """A change: the events before it, its place on the clock, and the mark that it is reported at.

    `interval` is the fewest and the most events that may be before it, and `span` the earliest
    and latest place.
    """

    events: int
    boundary: float
    rise: bool
    mark: int
    interval: tuple[int, int] | None = None
    span: tuple[float, float] | None = None


def regimes(cells: Cells, cuts: Sequence[Cut]) -> Cells:
    """A cell for each stretch between the cuts."""
    counts = [0.0, *(cut.events for cut in cuts), cells.counts[-1]]
    return Cells(np.array(counts), np.array([0.0, *(cut.boundary for cut in cuts), cells.ends[-1]]))
