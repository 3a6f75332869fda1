"""The band in each cell, which is one variable at one time: the values that have a crowd near."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from shiftpoint.bands.ordering import sort_rows
from shiftpoint.bands.ranking.density import neighbours
from shiftpoint.bands.result import Side
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.progress import chunks, portion

ROUNDING = 1e-12
"""Of a variable's largest magnitude. A smaller gap between values is noise in their last bits."""

TIE = 1e-10
"""A new curve that ties with a score is inside, in whatever unit the tie was rounded."""

NUDGE = 1e-7
"""Of a scale. It ranks cells of sparse counts that are alike, and is too small to do more."""

LEAST_SCORE = -1.0
"""Below that of a value that every curve shares."""

WORK_PER_VALUE = 4
"""Steps of a few nanoseconds."""


@dataclass(frozen=True, eq=False)
class Cells:
    """For each cell, time by time: its sorted values with NaN last, the size of a crowd, a scale.

    A value scores the distance within which it has a crowd of them, over the scale. If the whole
    crowd equals it, it scores minus the share of equal values: most curves of sparse counts would
    else tie at 0, and no band could hold just some of them. A cell whose crowd is 0 is not judged.
    """

    ordered: Floats
    crowds: Ints
    scales: Floats

    @classmethod
    def between(cls, lower: Floats, upper: Floats) -> Self:
        """Cells in which the values from `lower` to `upper` score at most 1.

        Just those are within the interval's length of both its ends.
        """
        ends = np.column_stack((lower, upper))
        return cls(ends, np.where(np.isnan(lower), 0, 2), upper - lower)

    @cached_property
    def counts(self) -> Ints:
        return _counts(self.ordered)

    def score(self, values: Floats, first: int = 0) -> Floats:
        """The scores of rows of values for the cells from `first` on; NaN where not judged."""
        scores = np.empty(values.shape)
        part = slice(first, first + values.shape[1])
        cells = self.ordered[part], self.counts[part], self.crowds[part], self.scales[part]
        for start, stop in chunks(len(values), 10 * values.shape[1]):
            _score(first, *cells, values[start:stop], scores[start:stop])
        return scores

    def intervals(self, cell: int, limit: float) -> Floats:
        """The (low, high) pairs, in order, of the values that score at most `limit`."""
        crowd, count = self.crowds[cell], self.counts[cell]
        if not crowd or limit == math.inf:
            return np.array([[-math.inf, math.inf]])
        values, pairs = self.ordered[cell, :count], np.empty((count, 2))
        pairs = pairs[: _merge(values, crowd, max(limit, 0.0) * self.scales[cell], pairs)].copy()
        # Below 0 the intervals are single values, of which only the commonest are inside.
        return pairs if limit >= 0 else pairs[self.score(pairs[:, :1].copy(), cell)[:, 0] <= limit]

    def locate(self, cell: int, limit: float, value: float) -> tuple[Side, float]:
        """Where a value that is outside lies, and the nearest edge."""
        edges = self.intervals(cell, limit).ravel()
        if not len(edges):
            return "outside", math.nan
        side: Side = "above" if value >= edges[-1] else "below" if value <= edges[0] else "in a gap"
        return side, float(edges[np.abs(edges - value).argmin()])


def fit_cells(values: Floats) -> tuple[Cells, Floats]:
    """The cells of an ensemble, and the sorted scores that its curves get from all the others."""
    n, _, width = values.shape
    with portion(0, 0.6):
        ordered, order = sort_rows(values.reshape(n, -1).T)
    counts = _counts(ordered)
    crowds, scores = np.maximum(neighbours(counts), 0), np.full(n, LEAST_SCORE)
    # Without the resolution, tied counts would have a scale near 0 and so widen the whole band.
    scales = np.tile([_resolution(ordered, axis, width) for axis in range(width)], values.shape[1])
    with portion(0.6, 1):
        for start, stop in chunks(len(ordered), WORK_PER_VALUE * n):
            _leave_out(ordered, order, counts, crowds, start, stop, scales, scores)
    return Cells(ordered, crowds, scales), np.sort(scores + TIE * np.abs(scores))


def _counts(ordered: Floats) -> Ints:
    counts, gapped = np.full(len(ordered), ordered.shape[1]), np.isnan(ordered[:, -1])
    counts[gapped] = np.isnan(ordered[gapped]).argmax(axis=1)
    return counts


def _resolution(ordered: Floats, axis: int, width: int) -> float:
    """The smallest gap between distinct values in any cell of one variable, or else 0."""
    own = ordered[axis::width]
    largest = np.fmax(np.fmax.reduce(own, axis=None), -np.fmin.reduce(own[:, 0]))
    gap = _smallest_gap(ordered, axis, width, ROUNDING * largest)
    return gap if gap < math.inf else 0.0


@kernel
def _smallest_gap(ordered: Floats, axis: int, width: int, noise: float) -> float:
    smallest = math.inf
    for cell in range(axis, len(ordered), width):
        for place in range(1, ordered.shape[1]):
            gap = ordered[cell, place] - ordered[cell, place - 1]
            if (gap > noise) & (gap < smallest):
                smallest = gap
    return smallest


@kernel
def _leave_out(
    ordered: Floats,
    order: Ints,
    counts: Ints,
    crowds: Ints,
    start: int,
    stop: int,
    scales: Floats,
    scores: Floats,
) -> None:
    """Raise each curve's score to its worst cell. `scales` come in as the resolutions."""
    spans = np.empty(ordered.shape[1])
    for cell in range(start, stop):
        values, count, crowd = ordered[cell], counts[cell], crowds[cell]
        if not crowd:
            continue
        # A value and its crowd of others are neighbours in the order: a window that only rises.
        first, total, crowded = 0, 0.0, 0
        for place in range(count):
            value = values[place]
            while first + crowd + 1 < count and (
                values[first + crowd + 1] - value < value - values[first]
            ):
                first += 1
            spans[place] = max(value - values[first], values[first + crowd] - value)
            total, crowded = total + spans[place], crowded + (spans[place] == 0)
        # Where most spans are 0, scores take few values. A curve that is left out then counts as
        # a span of 0, so that it ties with a new curve like it, and the cell's key breaks the tie.
        sparse = 2 * crowded > count
        divisor, nudge = (count, 1 + NUDGE * _key(cell)) if sparse else (count - 1, 1.0)
        end, equal = 0, 0
        for place in range(count):
            if spans[place]:
                score = spans[place] / (nudge * (scales[cell] + (total - spans[place]) / divisor))
            else:
                if place >= end:
                    end = _run_end(values, place, count)
                    equal = end - place - 1
                score = _shared(equal, count, cell)
            scores[order[cell, place]] = max(scores[order[cell, place]], score)
        scales[cell] = nudge * (scales[cell] + total / count)


@kernel
def _score(
    offset: int,
    ordered: Floats,
    counts: Ints,
    crowds: Ints,
    scales: Floats,
    values: Floats,
    scores: Floats,
) -> None:
    for cell in range(len(ordered)):
        known, crowd = ordered[cell], crowds[cell]
        for row in range(len(values)):
            value, first, last = values[row, cell], 0, counts[cell] - crowd
            if not crowd or math.isnan(value):
                scores[row, cell] = math.nan
                continue
            while first < last:
                middle = (first + last) // 2
                if known[middle + crowd] - value < value - known[middle]:
                    first = middle + 1
                else:
                    last = middle
            span = max(value - known[first], known[first + crowd - 1] - value)
            if span:
                scores[row, cell] = span / scales[cell]
            else:
                equal = _run_end(known, first, counts[cell]) - first
                scores[row, cell] = _shared(equal, counts[cell], offset + cell)


@kernel
def _merge(values: Floats, crowd: int, reach: float, pairs: Floats) -> int:
    """Each run of `crowd` values gives an interval. Both ends rise, so one pass joins them."""
    count = 0
    for first in range(len(values) - crowd + 1):
        low, high = values[first + crowd - 1] - reach, values[first] + reach
        if low <= high:
            if not count or low > pairs[count - 1, 1]:
                pairs[count, 0] = low
                count += 1
            pairs[count - 1, 1] = high
    return count


@op
def _run_end(values: Floats, start: int, stop: int) -> int:
    """The place after the last of the sorted values that equals the one at `start`."""
    value = values[start]
    while start < stop:
        middle = (start + stop) // 2
        start, stop = (middle + 1, stop) if values[middle] == value else (start, middle)
    return start


@op
def _shared(equal: int, count: int, cell: int) -> float:
    """The score of a value that `equal` others share, which are a crowd or more."""
    return -(equal + _key(cell)) / (count + 1)


@op
def _key(cell: int) -> float:
    """From 0 to 1 in steps of the golden ratio, so that no stretch of time is favoured."""
    return cell * 0.6180339887498949 % 1.0
