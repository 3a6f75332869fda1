"""Events as running totals, from which the count and length of any stretch follow at once."""

from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints

Counts = Floats | Ints


class Cells(NamedTuple):
    """A cell for each distinct time, which ends at that time; the last one ends with the window.

    Entry j of `counts` and `ends` covers the first j cells, so both start with 0.
    """

    counts: Floats
    ends: Floats

    @property
    def n(self) -> int:
        return len(self.counts) - 1

    def gains(self, left: Ints, middle: Ints, right: Ints) -> Floats:
        """Twice the log-likelihood that two Poisson rates gain over one, for each triple."""
        counts, ends = self.counts[middle], self.ends[middle]
        return split_gains(
            counts - self.counts[left],
            ends - self.ends[left],
            self.counts[right] - counts,
            self.ends[right] - ends,
        )


def as_cells(clock: Floats, length: float) -> Cells:
    """The cells of sorted times in (0, `length`], of which there has to be one."""
    lasts = np.flatnonzero(clock[1:] > clock[:-1])
    counts = np.concatenate(([0.0], lasts + 1, [len(clock)]))
    return Cells(counts, np.concatenate(([0.0], clock[lasts], [length])))


def split_gains(before: Counts, lasting: Floats, after: Counts, remaining: Floats) -> Floats:
    """The gain from a rate of its own for each of two counts, given the lengths that they took."""
    rate = (before + after) / (lasting + remaining)
    return _deviance(before, rate * lasting) + _deviance(after, rate * remaining)


def _deviance(counts: Counts, expected: Floats) -> Floats:
    ratios = np.divide(counts, expected, out=np.ones(len(counts)), where=counts * expected > 0)
    return np.asarray(2 * counts * np.log(ratios), dtype=np.float64)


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
