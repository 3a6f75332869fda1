"""The steps of the default method, from rows of values to tested changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.progress import portion
from shiftpoint.offline.default.backgrounds import backgrounds
from shiftpoint.offline.default.cleaning import Cleaned, Signal, smoothed
from shiftpoint.offline.default.column import Column
from shiftpoint.offline.default.decide import CRITICAL_RATE, Decision, decide
from shiftpoint.offline.default.model import Fit, Model
from shiftpoint.offline.default.places import Places, locate
from shiftpoint.offline.default.spread import decide_spread, find_breaks


@dataclass(frozen=True, eq=False)
class Tested:
    """The changes that passed one test, and the signal that each of its columns stands for."""

    fit: Fit
    places: Places
    pvalues: Floats
    pvalue: float
    signals: dict[Column, int]


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything that `detect` found, in rows that hold a value."""

    signals: Sequence[Signal]
    positions: Floats
    cleaned: Sequence[Cleaned]
    breaks: Ints
    shifts: Tested
    spreads: Sequence[Tested]

    @property
    def changes(self) -> Ints:
        return np.sort(np.concatenate([each.places.rows for each in (self.shifts, *self.spreads)]))

    @property
    def period(self) -> float | None:
        return next((signal.season.period for signal in self.signals if signal.season), None)

    @property
    def pvalue(self) -> float:
        """That of the test for level and slope, unless a change of spread is surer."""
        return min(each.pvalue for each in (self.shifts, *self.spreads))


def analyse(
    signals: Sequence[Signal], positions: Floats, alpha: float, *, independent: bool, trend: bool
) -> Analysis:
    """Find changes of level and slope, then changes of spread within their segments."""
    n = len(positions)
    with portion(0.0, 0.2):
        # A strict alpha must not deprive the model of its weights.
        breaks = find_breaks(signals, n, max(alpha, CRITICAL_RATE))
    with portion(0.2, 0.25):
        cleaned = [smoothed(signal, positions, breaks).cleaned() for signal in signals]
        rivals = backgrounds(n, independent=independent, trend=trend)
        model = _on_better_clock(Model([each.column for each in cleaned], rivals))
        weighted = len(breaks) > 0
        if weighted and (plain := _better_unweighted(model)):
            model, weighted = plain, False
    with portion(0.25, 0.9):
        numbers = {column: number for number, column in enumerate(model.columns)}
        shifts = _tested(decide(model, alpha), numbers, 0, 1)
    spreads = []
    bounds = [0, *shifts.places.rows.tolist(), n]
    for start, stop in pairwise(bounds):
        if weighted and np.searchsorted(breaks, start, "right") < np.searchsorted(breaks, stop):
            rivals = backgrounds(stop - start, independent=independent, trend=trend)
            with portion(0.9 + 0.1 * start / n, 0.9 + 0.1 * stop / n):
                spread = decide_spread(signals, start, stop, rivals, alpha / (len(bounds) - 1))
                if spread and len(spread[0].pvalues):
                    spreads.append(_tested(*spread, start, len(bounds) - 1))
    return Analysis(signals, positions, cleaned, breaks, shifts, spreads)


def _tested(decision: Decision, signals: dict[Column, int], start: int, tests: int) -> Tested:
    places = Places(*(rows + start for rows in locate(decision.fit)))
    return Tested(decision.fit, places, decision.pvalues * tests, decision.pvalue * tests, signals)


def _on_better_clock(model: Model) -> Model:
    """Between unevenly spaced rows a river moves with the days, but a benchmark with the runs."""
    positions = model.columns[0].positions
    if positions[-1] - positions[0] == len(model) - 1:
        return model
    rows = np.arange(len(model), dtype=np.float64)
    by_row = Model([replace(each, positions=rows) for each in model.columns], model.rivals)
    return min(model, by_row, key=lambda each: each.unchanged_score)


def _better_unweighted(model: Model) -> Model | None:
    """The model with equal weights, if it fits better: a curve can pass for unequal spread."""
    plain = Model(
        [replace(each, weights=np.ones(len(each))) for each in model.columns], model.rivals
    )
    left_out = sum(np.log(each.observed.weights).sum() for each in model.columns) / model.overlap
    return plain if plain.unchanged_score < model.unchanged_score + left_out else None
