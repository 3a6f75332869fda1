"""Changes of spread, as changes of level in the ranks of the differences' sizes."""

from collections.abc import Sequence

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.robust import median
from shiftpoint.offline.default.backgrounds import Backgrounds
from shiftpoint.offline.default.cleaning import Signal
from shiftpoint.offline.default.column import Column
from shiftpoint.offline.default.decide import Decision, decide
from shiftpoint.offline.default.model import Model
from shiftpoint.offline.default.prior import MIN_SIZE


def decide_spread(
    signals: Sequence[Signal], start: int, stop: int, rivals: Backgrounds, alpha: float
) -> tuple[Decision, dict[Column, int]] | None:
    """Test the rows from `start` to `stop`, and say which signal each tested column stands for.

    Ranks make the test safe for any distribution of the noise. None if there is too little data.
    """
    positions = np.arange(stop - start, dtype=np.float64)
    columns = {}
    for number, signal in enumerate(signals):
        inside = slice(*np.searchsorted(signal.rows, [start, stop]))
        rows = signal.rows[inside]
        if len(rows) > 2 * MIN_SIZE:
            values = np.full(stop - start, np.nan)
            values[rows[1:] - start] = _squared_ranks(signal.values[inside], signal.dither[inside])
            columns[Column(values, np.ones(stop - start), positions)] = number
    return (decide(Model(list(columns), rivals), alpha), columns) if columns else None


def _squared_ranks(values: Floats, dither: Floats) -> Floats:
    """Squaring gives the large differences the say, as a variance would."""
    differences = np.diff(values)
    sizes = np.abs(differences - median(differences)) + dither[1:]
    ranks = np.empty(len(sizes))
    ranks[np.argsort(sizes)] = np.arange(len(sizes))
    return (ranks / len(sizes)) ** 2
