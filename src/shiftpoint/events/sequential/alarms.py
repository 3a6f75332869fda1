"""The sequential procedure: alarm at the first prefix that survives false discovery control."""

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.fdr import benjamini_hochberg
from shiftpoint.core.progress import portion
from shiftpoint.events.cells import Cut
from shiftpoint.events.sequential.prefixes import Statistic, of_clock

MOST_WORK = 1e9
"""Prefixes tested, over all the passes: about ten minutes."""

PACE_KNOWN = 5
"""Alarms after which their spacing tells how many passes there will be."""


def alarms(
    clock: Floats, alpha: float, statistic: Statistic, first: int
) -> tuple[list[Cut], list[float]]:
    """Each alarm, and its adjusted p-value. An alarm is the origin of the next pass."""
    cuts: list[Cut] = []
    pvalues, done, origin = [], 0, 0.0
    while len(clock) - done >= first:
        with portion(done / len(clock), done / len(clock)):
            prefixes = of_clock(clock[done:] - origin, first)
        adjusted = benjamini_hochberg(prefixes.pvalues(statistic))
        if adjusted.min() > alpha:
            break
        row = int((adjusted <= alpha).argmax())
        done += prefixes.n.item(row)
        origin = clock.item(done - 1)
        cuts.append(Cut(done, origin, bool(prefixes.z_backward[row] > prefixes.z[row]), done))
        pvalues.append(adjusted.item(row))
        _check_pace(len(cuts), done, len(clock))
    return cuts, pvalues


def _check_pace(count: int, done: int, n: int) -> None:
    passes = count * (n - done) / done
    if count >= PACE_KNOWN and passes * (n - done) / 2 > MOST_WORK:
        raise InputError(
            f"the sequential method reads all {n:,} events again after each alarm, and is heading "
            f"for {np.round(passes):,.0f} alarms; use the default method, or a part of the events"
        )
