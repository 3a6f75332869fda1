"""Changes of spread, as changes of level in the ranks of the differences' sizes."""

from collections.abc import Sequence

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.robust import deviation, median, noise_scale
from shiftpoint.offline.default.backgrounds import WHITE_LEVEL, Backgrounds, alone
from shiftpoint.offline.default.cleaning import Signal
from shiftpoint.offline.default.column import Column
from shiftpoint.offline.default.decide import Decision, decide
from shiftpoint.offline.default.model import NO_CHANGES, Model
from shiftpoint.offline.default.prior import MIN_SIZE

MOST_DIFFERENCES = 3
"""A curve that is still smooth after this many rounds of differencing has no noise to test."""


def find_breaks(signals: Sequence[Signal], n: int, alpha: float) -> Ints:
    """The rows at which the size of the differences changes, whatever the cause."""
    columns = [_ranked(signal, 0, n, order=1) for signal in signals]
    usable = [column for column in columns if column is not None]
    return decide(Model(usable, alone(WHITE_LEVEL)), alpha).fit.changes if usable else NO_CHANGES


def decide_spread(
    signals: Sequence[Signal], start: int, stop: int, rivals: Backgrounds, alpha: float
) -> tuple[Decision, dict[Column, int]] | None:
    """Test the noise from `start` to `stop`, and say which signal each tested column stands for.

    Spread that drifts or clusters is absorbed by the backgrounds. None if there is nothing to test.
    """
    columns = {}
    for number, signal in enumerate(signals):
        order = _order_of_noise(signal.values[_inside(signal, start, stop)])
        if order and (column := _ranked(signal, start, stop, order)) is not None:
            columns[column] = number
    return (decide(Model(list(columns), rivals), alpha), columns) if columns else None


def _inside(signal: Signal, start: int, stop: int) -> slice:
    return slice(int(signal.rows.searchsorted(start)), int(signal.rows.searchsorted(stop)))


def _order_of_noise(values: Floats) -> int | None:
    """How often to difference before noise is left, and not the slope of a smooth curve."""
    for order in range(1, min(MOST_DIFFERENCES, len(values) - 2 * MIN_SIZE) + 1):
        differences = np.diff(values, order)
        # This holds when successive differences have a correlation under 1/2.
        if noise_scale(differences) * 2**0.5 >= deviation(differences - median(differences)):
            return order
    return None


def _ranked(signal: Signal, start: int, stop: int, order: int) -> Column | None:
    """Ranks are safe for any noise. Squaring gives large ones the say, as a variance would."""
    inside = _inside(signal, start, stop)
    rows = signal.rows[inside][order:]
    if len(rows) < 2 * MIN_SIZE:
        return None
    differences = np.diff(signal.values[inside], order)
    sizes = np.abs(differences - median(differences)) + signal.dither[inside][order:]
    values = np.full(stop - start, np.nan)
    values[rows[np.argsort(sizes)] - start] = (np.arange(len(rows)) / len(rows)) ** 2
    return Column(values, np.ones(stop - start), np.arange(stop - start, dtype=np.float64))
