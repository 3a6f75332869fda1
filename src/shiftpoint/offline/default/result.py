"""The result of `detect`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.change import Change, Effect, effect
from shiftpoint.core.changes import Changes
from shiftpoint.offline.default.analysis import Analysis, Tested
from shiftpoint.offline.default.model import NO_CHANGES
from shiftpoint.offline.default.outline import outline
from shiftpoint.offline.default.places import Places
from shiftpoint.offline.default.sizes import Measured, Size, measure
lazy from shiftpoint.offline.default.detection import detect

TAKES_PART = 1.5
"""A further column is listed with a change if its difference is this many times its 95% margin."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Detection(Changes):
    """Tested changes, and the noise that they stand out against.

    Attributes
    ----------
    background
        The noise in words. No change in a series that wanders or trends is not "nothing happened".
    period
        The length of the cycle that was allowed for, in time steps, or None.
    outliers
        The indices of lone extreme values, which were bounded and are no changes.
    """

    background: str
    period: float | None
    outliers: Ints

    # The analysis sees only the usable rows and columns. Data without noise need none. A compact
    # result holds the function that gives the whole one again.
    _work: Analysis | Callable[..., Detection] | None
    _rows: Ints
    _columns: Sequence[int]

    @cached_property
    def _analysis(self) -> Analysis | None:
        if not callable(self._work):
            return self._work
        return self._work(self.series, **{**self.settings, "differences": False})._analysis

    def _compact(self) -> Self:
        """A tenth of the size, for holding or sending thousands. A plot then takes longer."""
        if self._work is None:
            return self
        rows = self._rows if len(self._rows) < len(self.series) else _every_row(len(self.series))
        compact = replace(self, _work=detect, _rows=rows)
        vars(compact).update(changes=self.changes, outline=self.outline)
        return compact

    @cached_property
    def outline(self) -> Ints | None:
        """The indices of the big turns if the series wanders, else None. They are not tested."""
        turns = None if self._analysis is None else outline(self._analysis)
        return None if turns is None else self._rows[turns]

    def lines(self) -> Iterator[str]:
        yield from super().lines()
        yield f"  background: {self.background}"
        if self.outline is not None and len(self.outline):
            turns = text.listing(map(self.series.label, self.outline.tolist()), most=12)
            yield f"  outline (a description, not tested): turns at {turns}"

    def _measured_at(self, indices: Ints) -> Self:
        """The same data and noise with another method's changes, to tell their kinds and sizes."""
        if (analysis := self._analysis) is None or not len(indices):
            return replace(self, indices=indices, _work=analysis and _moved(analysis, indices))
        rows = np.searchsorted(self._rows, indices)
        measured, bounds = self._measure(_moved(analysis, rows)), [0, *rows, len(self._rows)]
        shifts = [[size.strength for size in each.shifts()] for each in measured]
        spreads = [
            [each.spread(*bounds[k : k + 3]).strength for k in range(len(rows))]
            for each in measured
        ]
        spread = np.max(spreads, axis=0) > np.max(shifts, axis=0)
        moved = _moved(analysis, rows[~spread], rows[spread])
        return replace(self, indices=indices, _work=moved)

    def _findings(self) -> Mapping[str, Any]:
        names = ("background", "period", "outliers", "outline")
        return {**super()._findings(), **{name: getattr(self, name) for name in names}}

    def _plot_extras(self) -> Mapping[str, Any]:
        turns = () if self.outline is None else np.setdiff1d(self.outline, self.indices)
        return {"outliers": self.outliers, "outline": turns}

    def _fitted(self) -> Floats:
        if self._analysis is None:
            return super()._fitted()
        fitted = np.full_like(self.series.values, np.nan)
        for column, measured in zip(self._columns, self._measure(self._analysis), strict=True):
            fitted[:, column] = np.interp(np.arange(len(fitted)), self._rows, measured.fitted())
        return fitted

    def _describe(self) -> Iterator[Change]:
        if self._analysis is None:
            return self._exact_steps()
        measured, shifts = self._measure(self._analysis), self._analysis.shifts
        sizes = {number: list(measured[number].shifts()) for number in _taking_part(shifts)}
        changes = list(self._changes(shifts, sizes))
        bounds = np.concatenate(([0], self._analysis.changes, [len(self._rows)]))
        for spread in self._analysis.spreads:
            around = [bounds[k - 1 : k + 2] for k in np.searchsorted(bounds, spread.places.rows)]
            sizes = {
                number: [measured[number].spread(*rows) for rows in around]
                for number in _taking_part(spread)
            }
            changes += self._changes(spread, sizes)
        return iter(sorted(changes, key=lambda change: change.index))

    def _measure(self, analysis: Analysis) -> list[Measured]:
        return [measure(analysis, number) for number in range(len(self._columns))]

    def _changes(self, tested: Tested, sizes: Mapping[int, list[Size]]) -> Iterator[Change]:
        """The changes of one test, given each signal's size at each."""
        places = zip(*(self._rows[rows].tolist() for rows in tested.places), strict=True)
        for k, (index, first, last) in enumerate(places):
            ranked = sorted(sizes, key=lambda number: -sizes[number][k].strength)
            listed = ranked[:1] + [
                each for each in ranked[1:] if sizes[each][k].strength > TAKES_PART
            ]
            effects = [self._effect(index, self._columns[each], sizes[each][k]) for each in listed]
            pvalue = tested.pvalues.item(k)
            yield self._change(index, effects, 0, interval=(first, last), pvalue=pvalue)

    def _effect(self, index: int, column: int, size: Size) -> Effect:
        name, levels = self.series.names[column], [size.before, size.after]
        if size.kind == "spread":
            return effect(name, *levels, kind="spread", margin=size.margin)
        # An idle stretch has an exact level; rounding error there would fake a ratio.
        means, deviations = self._moments
        for side, segment in enumerate(np.searchsorted(self.indices, index) + np.arange(2)):
            if deviations[segment, column] == 0:
                levels[side] = means.item(segment, column)
        origin = self.series.origin[column]
        return effect(
            name, *levels, origin=origin, kind=size.kind, margin=size.margin, slopes=size.slopes
        )

    def _exact_steps(self) -> Iterator[Change]:
        """The changes in data that have no noise. A column keeps its level while it is missing."""
        names, origins, means = self.series.names, self.series.origin, self._moments[0]
        columns, before = self._columns or range(len(names)), means[0]
        for index, observed in zip(self.indices.tolist(), means[1:], strict=True):
            after = np.where(np.isnan(observed), before, observed)
            effects = [
                effect(names[k], before.item(k), after.item(k), origin=origins[k], margin=0.0)
                for k in columns
            ]
            moved = [each for each in effects if abs(each.difference) > 0]
            yield self._change(index, moved or effects, 0, interval=(index, index), pvalue=0.0)
            before = after


@lru_cache(maxsize=16)
def _every_row(n: int) -> Ints:
    return np.arange(n)


def _moved(analysis: Analysis, shifts: Ints, spreads: Ints = NO_CHANGES) -> Analysis:
    first, second = (
        replace(analysis.shifts, places=Places(rows, rows, rows), pvalues=np.ones(len(rows)))
        for rows in (shifts, spreads)
    )
    return replace(analysis, shifts=first, spreads=[second])


def _taking_part(tested: Tested) -> list[int]:
    """The numbers of the signals that a test's changes are in."""
    if not len(tested.pvalues):
        return []
    return [tested.signals[evidence.column] for evidence in tested.fit.taking_part]
