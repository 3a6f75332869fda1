"""The big turns of a series that wanders: a description, not a test.

Prices turn often, but so does a random walk, so the test rightly reports little. These are the
turns that would stand out even if all the scatter about one straight line were noise.
"""

from dataclasses import replace

import numpy as np

from shiftpoint.core.arrays import Ints
from shiftpoint.offline.default.analysis import Analysis
from shiftpoint.offline.default.backgrounds import WHITE_LEVEL, WHITE_LINE, backgrounds
from shiftpoint.offline.default.cleaning import smoothed
from shiftpoint.offline.default.decide import best_fit
from shiftpoint.offline.default.evidence import Evidence
from shiftpoint.offline.default.model import NO_CHANGES, Model

WANDERING = 0.75
"""The correlation of successive residuals above which a series wanders."""


def outline(analysis: Analysis) -> Ints | None:
    """The rows of the turns, or None if no column wanders about the reported segments."""
    fit = analysis.shifts.fit
    if not any(map(_wanders, fit.evidence)):
        return None
    n = len(fit.model)
    columns = []
    for signal, column in zip(analysis.signals, fit.model.columns, strict=True):
        if signal.plain:  # the turns are those that the user sees
            plain = smoothed(signal.plain.signal, analysis.positions, analysis.breaks)
            column = replace(column, values=plain.bounded())
        columns.append(replace(column, weights=np.ones(n), spent=0, variance=column.scatter))
    trend = WHITE_LINE in fit.model.rivals.rows
    turns = best_fit(Model(columns, backgrounds(n, independent=True, trend=trend)))
    return turns.changes if turns.margin > 0 else NO_CHANGES


def _wanders(evidence: Evidence) -> bool:
    white = WHITE_LINE if evidence.best()[0].line else WHITE_LEVEL
    variance = evidence.variances[evidence.rivals.rows.index(white)]
    return bool(evidence.column.roughness < (1 - WANDERING) * variance)
