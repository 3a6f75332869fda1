"""Z and Z_B of every prefix of the events, in linear time.

For the first n events, with u_i = t_i / t_n, Z = -2 sum ln u_i and Z_B = -2 sum ln(1 - u_i).
"""

import math

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.fastmath import decay
from shiftpoint.core.jit import kernel
from shiftpoint.core.progress import chunks

SPACING = 0.4
"""Of the logarithms of the decay rates. The trapezoid rule is then good to 1e-10."""

SLOWEST, FASTEST = 1e-12, 30.0
"""The rates run from this over the whole span to this over the least gap."""

LANES = 4
"""Partial sums, so that no addition waits for the one before."""


def untied(clock: Floats, resolution: float) -> Floats:
    """Equal times spread evenly over the stretch that they stand for. A tie makes Z_B infinite."""
    if (clock[1:] > clock[:-1]).all():
        return clock
    firsts, lasts = (clock.searchsorted(clock, side) for side in ("left", "right"))
    room = clock - np.append(0.0, clock)[firsts]
    room = np.minimum(room, resolution or room.min())
    return np.asarray(clock - room * (lasts - 1 - np.arange(len(clock))) / (lasts - firsts))


def prefix_sums(clock: Floats) -> tuple[Floats, Floats]:
    """Z and Z_B for 1, 2, ... of the distinct, positive, ascending times."""
    if not len(clock):
        return clock, clock
    earlier, logs = np.arange(len(clock)), np.log(clock / clock[-1])
    z = 2 * np.cumsum(earlier * np.diff(logs, prepend=logs[0]))
    # ln(x) is an integral of exp(-s x) over ln(s), and such exponentials update in one step.
    gaps = np.maximum(np.diff(clock, prepend=0.0) / clock[-1], np.finfo(float).eps ** 2)
    octaves = math.log(FASTEST / gaps.min() / SLOWEST) / SPACING
    rates = SLOWEST * np.exp(SPACING * np.arange(LANES * (int(octaves) // LANES + 2)))
    memory, totals = np.zeros(len(rates)), np.zeros(len(clock))
    for start, stop in chunks(len(clock) - 1, len(rates)):
        _remember(gaps[start + 1 : stop + 1], rates, memory, totals[start + 1 :])
    log_distances = SPACING * (earlier * np.exp(-rates).sum() - totals)
    return z, 2 * (earlier * logs - log_distances)


@kernel
def _remember(gaps: Floats, rates: Floats, memory: Floats, totals: Floats) -> None:
    """`memory[j]` is the sum of exp(-rates[j] * age) over the earlier events."""
    for event in range(len(gaps)):
        for j in range(len(rates)):
            memory[j] = (memory[j] + 1.0) * decay(-rates[j] * gaps[event])
        a = b = c = d = 0.0
        for j in range(0, len(rates), LANES):
            a, b, c, d = a + memory[j], b + memory[j + 1], c + memory[j + 2], d + memory[j + 3]
        totals[event] = (a + b) + (c + d)
