"""Changes that a simpler reading explains away: a longer cycle, or lines in the user's unit."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.progress import portion
from shiftpoint.offline.default.analysis import Analysis
from shiftpoint.offline.default.backgrounds import Background
from shiftpoint.offline.default.cleaning import Period, Signal, extract
from shiftpoint.offline.default.season import recurrence

FEW_CYCLES = 20
"""With fewer, a cycle is fitted again once the steps are known."""

type Analyse = Callable[[Sequence[Signal]], Analysis]


def simplest(
    analyse: Analyse, columns: Floats, positions: Ints, period: Period, implied: Sequence[int]
) -> Analysis:
    """Analyse the columns, and again where what was found hints at a simpler reading."""

    def with_period(period: Period, steps: Ints | None = None) -> Analysis:
        return analyse([extract(column, positions, period, implied, steps) for column in columns])

    analysis = with_period(period)
    places, span = positions[analysis.changes], int(positions[-1] - positions[0]) + 1
    with portion(1.0, 1.0):
        if period == "auto" and (longer := recurrence(places, span, analysis.period, implied)):
            cyclic = with_period(longer)
            if 2 * len(cyclic.changes) <= len(places):
                analysis = cyclic
        cycles = {each.season and each.season.period for each in analysis.signals}
        steps, cycle = positions[analysis.shifts.places.rows], cycles.pop()
        # A profile takes up a step's size over the number of cycles.
        if len(steps) and isinstance(cycle, int) and not cycles and span < FEW_CYCLES * cycle:
            refitted = with_period(cycle, steps)
            if 0 < len(refitted.changes) <= len(analysis.changes):
                analysis = refitted
        return _unbent(analyse, analysis)


def _unbent(analyse: Analyse, steadied: Analysis) -> Analysis:
    """Roots and logarithms bend straight lines. That can fake a change, or hide a kink."""
    bent = [number for number, each in enumerate(steadied.signals) if each.plain]

    def noises(analysis: Analysis) -> list[Background]:
        return [analysis.shifts.fit.evidence[number].best()[0] for number in bent]

    found, wanders = len(steadied.shifts.pvalues), any(each.wanders for each in noises(steadied))
    if not wanders and not (found and any(each.line for each in noises(steadied))):
        return steadied
    plain = analyse([each.plain.signal if each.plain else each for each in steadied.signals])
    # Lines count if they leave no pattern. Noise with memory would absorb a curve, or a change.
    straight = not any(each.wanders or each.memory for each in noises(plain))
    if not straight or len(plain.shifts.pvalues) >= found + 2 * wanders:
        return steadied
    # On this scale the spread does grow, but only with the level.
    return plain if steadied.spreads else replace(plain, spreads=())
