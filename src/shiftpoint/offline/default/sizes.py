"""How large each change is, and the fitted signal, in the user's units."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.change import Kind
from shiftpoint.offline.default.analysis import Analysis
from shiftpoint.offline.default.backgrounds import Backgrounds, alone
from shiftpoint.offline.default.cleaning import CLIP, QUIETEST, Smoothed, smoothed
from shiftpoint.offline.default.column import Column
from shiftpoint.offline.default.evidence import Evidence, weigh
from shiftpoint.offline.default.places import LEVEL
from shiftpoint.offline.default.sweep import backward, forward
from shiftpoint.offline.default.units import LARGEST

Z = NormalDist().inv_cdf((1 + LEVEL) / 2)

NEGLIGIBLE = 1e-4
"""Backgrounds this much less probable than the best are left out of an interval."""

FEWEST_ASIDE = 3
"""Values that a deviation and its error need."""


class Size(NamedTuple):
    """One change in one column. `strength` is the clearest difference over its 95% margin."""

    kind: Kind
    before: float
    after: float
    margin: float | None
    slopes: tuple[float, float] | None
    strength: float


@dataclass(frozen=True, eq=False)
class Measured:
    """A column made for measuring, where value = `centre` + `_sized(column.values)`."""

    column: Column
    centre: float
    units: tuple[float, float]  # of the column and of its signal, whose product may overflow
    pace: float  # of the column's clock, per time step
    evidence: Evidence
    bounds: Ints
    tested: Measured | None = None  # on another scale, where the kind of a change is clearer

    def shifts(self) -> Iterator[Size]:
        """Levels under the best background, with a margin that allows for the others."""
        rivals, weights = _plausible(self.evidence)
        variances = weigh(self.column, rivals, self.bounds).variances
        left = forward(self.column, rivals, self.bounds[:-1])
        right = backward(self.column, rivals, self.bounds[1:])
        best = int(weights.argmax())
        jumps = right.level - left.level
        errors = variances * (left.level_variance + right.level_variance)
        errors += (jumps - jumps[:, [best]]) ** 2
        # Student's quantile, to first order in 1 / (degrees of freedom).
        z = Z * (1 + (Z**2 + 1) / (4 * max(len(self.column.observed) - len(self.bounds), 1)))
        margins = z * np.sqrt(errors @ weights)
        slope_margins = z * np.sqrt(variances * (left.slope_variance + right.slope_variance))
        with np.errstate(divide="ignore", invalid="ignore"):
            jumped = np.nan_to_num(np.abs(jumps[:, best]) / margins)
            turned = np.nan_to_num(np.abs(right.slope - left.slope) / slope_margins)[:, best]
        line = rivals.rows[best].line
        trends = turned > np.minimum(jumped, 1.0)
        if self.tested:
            trends |= jumped < 1
            trends &= [size.kind == "trend" for size in self.tested.shifts()]
        for k in range(len(jumps)):
            before, after = (
                self.centre + self._sized(side.level.item(k, best)) for side in (left, right)
            )
            first, second = (
                self._sized(self.pace * side.slope.item(k, best)) for side in (left, right)
            )
            margin = self._sized(margins.item(k))
            if not math.isfinite(after - before + margin):
                yield self._rough_shift(*self.bounds[k : k + 3])
                continue
            yield Size(
                "trend" if line and trends[k] else "level",
                before,
                after,
                margin,
                (first, second) if line else None,
                max(jumped[k], turned[k] if line else 0.0),
            )

    def _rough_shift(self, start: int, row: int, stop: int) -> Size:
        """The means on each side, where a segment has too few values to fix its level."""
        sides = _sides(self.column.values, start, row, stop)
        before, after = (self.centre + self._sized(float(side.mean())) for side in sides)
        return Size("level", before, after, None, None, 0.0)

    def spread(self, start: int, row: int, stop: int) -> Size:
        """The noise deviation on each side of `row`."""
        values = self.evidence.column.values  # tightly bounded, or a few spikes would decide
        (before, first), (after, second) = map(_deviation, _sides(values, start, row, stop))
        margin = Z * math.hypot(first, second)
        strength = abs(after - before) / margin if margin else math.inf if after != before else 0.0
        before, after, margin = map(self._sized, (before, after, margin))
        return Size("spread", before, after, margin, None, strength)

    def fitted(self) -> Floats:
        """The level at every row."""
        background = self.evidence.best()[0]
        column, lane, lengths = self.column, alone(background), np.diff(self.bounds)
        if background.wanders:
            rows = np.arange(len(column) + 1)
            starts = np.isin(rows, self.bounds)
            left = forward(column, lane, rows, starts[:-1])
            right = backward(column, lane, rows, starts[1:])
            ahead = np.where(starts[:-1], np.inf, np.roll(left.level_variance[:, 0], 1))
            with np.errstate(divide="ignore", invalid="ignore"):
                share = 1 / (1 + ahead / right.level_variance[:, 0])
            levels = share * np.roll(left.level[:, 0], 1) + (1 - share) * right.level[:, 0]
        else:
            first = backward(column, lane, self.bounds)
            elapsed = column.positions - np.repeat(column.positions[self.bounds[:-1]], lengths)
            level = np.where(np.isfinite(first.level_variance), first.level, np.nan)
            levels = np.repeat(level, lengths) + np.repeat(first.slope, lengths) * elapsed
        with np.errstate(over="ignore"):  # a slope may run on through a long gap
            return np.asarray(self.centre + self._sized(levels).clip(-LARGEST, LARGEST))

    def _sized[Values: (float, Floats)](self, values: Values) -> Values:
        return values * self.units[0] * self.units[1]


def measure(analysis: Analysis, number: int) -> Measured:
    """Prepare a signal for measuring, in the user's unit whatever the scale of the test."""
    signal, evidence = analysis.signals[number], analysis.shifts.fit.evidence[number]
    bounds = np.concatenate(([0], analysis.shifts.places.rows, [len(evidence.column)]))
    measured = _measured(smoothed(signal, analysis.positions, analysis.breaks), evidence, bounds)
    if signal.plain is None:
        return measured
    plain, power = signal.plain
    levels = np.nan_to_num(measured.fitted(), nan=signal.centre)
    weights = evidence.column.weights * np.maximum(power.deviations(levels), QUIETEST) ** 2
    users = smoothed(plain, analysis.positions, np.union1d(analysis.breaks, bounds[1:-1]))
    spent = plain.season.spent if plain.season else 0
    column = Column(users.bounded(), weights / weights.mean(), evidence.column.positions, spent)
    rivals = evidence.rivals.lines if evidence.best()[0].line else evidence.rivals
    evidence = weigh(column, rivals, bounds)
    return replace(_measured(users, evidence, bounds), tested=measured)


def _measured(smooth: Smoothed, evidence: Evidence, bounds: Ints) -> Measured:
    """Bound a signal loosely, so that the means of skewed data stay means.

    Only a value that alone would move its segment's mean by a standard error is pulled in.
    """
    signal, unit, lengths = smooth.signal, smooth.unit, np.diff(bounds)
    clip = np.repeat(np.maximum(np.sqrt(lengths), CLIP), lengths)[signal.rows]
    values = smooth.bounded(clip, spikes=True)
    values[signal.rows] -= signal.dither / unit
    column = replace(evidence.column, values=values)
    pace = float(np.ptp(column.positions) / np.ptp(smooth.positions))
    return Measured(column, signal.centre, (unit, signal.unit), pace, evidence, bounds)


def _plausible(evidence: Evidence) -> tuple[Backgrounds, Floats]:
    """The backgrounds that count, with normal surprises, and their posterior probabilities."""
    weights = np.exp((evidence.scores.min() - evidence.scores) / 2)
    kept = np.flatnonzero(weights > NEGLIGIBLE)
    rows = tuple(evidence.rivals.rows[row]._replace(tail=0.0) for row in kept)
    return Backgrounds(rows, tuple(weights[kept])), weights[kept] / weights[kept].sum()


def _sides(values: Floats, start: int, row: int, stop: int) -> tuple[Floats, Floats]:
    """The observed values on each side of `row`, or the nearest few if a side lacks them."""
    before, after = (side[~np.isnan(side)] for side in (values[start:row], values[row:stop]))
    if min(len(before), len(after)) >= FEWEST_ASIDE:
        return before, after
    rows = np.flatnonzero(~np.isnan(values))
    first, cut, last = rows.searchsorted([start, row, stop]).tolist()
    cut = min(max(cut, FEWEST_ASIDE), len(rows) - FEWEST_ASIDE)
    first, last = min(first, cut - FEWEST_ASIDE), max(last, cut + FEWEST_ASIDE)
    return values[rows[first:cut]], values[rows[cut:last]]


def _deviation(values: Floats) -> tuple[float, float]:
    """The noise deviation from successive differences, and its standard error."""
    differences = np.diff(values)
    halves = (differences - differences.mean()) ** 2 / 2
    variance = float(halves.mean())
    # Neighbouring differences share a value, so their squares are correlated.
    shared = float(((halves[1:] - variance) * (halves[:-1] - variance)).mean())
    error = math.sqrt((float(halves.var()) + 2 * max(shared, 0.0)) / len(halves))
    return math.sqrt(variance), error / (2 * math.sqrt(variance)) if variance else 0.0
