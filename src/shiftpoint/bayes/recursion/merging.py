"""Making room for new hypotheses.

In a quiet stream no weight becomes negligible, and the oldest hypothesis is the true one. So none
is dropped: neighbours merge, and the heavier keeps its start and takes both weights.
"""

import math

from shiftpoint.bayes.recursion.table import (
    BEST,
    COUNT,
    DENSITY,
    FACTS,
    LOG_WEIGHT,
    SHARE,
    START,
    STATISTICS,
    TAKEN,
    TARGET,
    WEIGHT,
    largest,
)
from shiftpoint.core.arrays import Floats
from shiftpoint.core.fastmath import decay
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.robust import select

FREED = 0.25
"""About this share merges at once, which spreads the cost of choosing over many steps."""


@kernel
def merge(table: Floats, now: float, oldest: int) -> None:
    """Merge so many of the `oldest` hypotheses into the next, or if 0 the closest neighbours.

    The oldest take the statistics of the youngest among them: the segment forgets its first values.
    """
    count, targets = int(table[FACTS, COUNT]), table[TARGET]
    if oldest:
        for j in range(count):
            targets[j] = max(j - oldest, 0)
    else:
        _pair_neighbours(table, count, now)
    starts, logs, best, shares = table[START], table[LOG_WEIGHT], table[BEST], table[SHARE]
    sources, heaviest = table[DENSITY], 0.0
    for j in range(count):
        column, shares[j] = int(targets[j]), logs[j]
        joins = j > 0 and targets[j - 1] == column
        if not joins or shares[j] > heaviest:
            starts[column], best[column], heaviest = starts[j], best[j], shares[j]
            sources[column] = j
        if oldest:
            sources[column] = j
        logs[column] = _log_sum(logs[column], shares[j]) if joins else shares[j]
    left = int(targets[count - 1]) + 1
    for j in range(count):
        shares[j] = decay(shares[j] - logs[int(targets[j])])
    for j in range(left):
        table[WEIGHT, j] = decay(logs[j])
    for row in range(STATISTICS, len(table)):
        for j in range(left):
            table[row, j] = table[row, int(sources[j])]
    table[FACTS, COUNT] = left


@op
def expendable(table: Floats, full: bool, cutoff: float, tracing: bool) -> int:
    """How many of the oldest hypotheses can go, or have to.

    A light one stays while it may yet end the most probable segmentation, if that is being traced.
    """
    count = int(table[FACTS, COUNT])
    gone = int(FREED * count) if full else 0
    hopeless = largest(table[BEST], count) + math.log(cutoff) if tracing else math.inf
    while gone < count - 1 and table[WEIGHT, gone] < cutoff and not table[BEST, gone] > hopeless:
        gone += 1
    return gone


@op
def _pair_neighbours(table: Floats, count: int, now: float) -> None:
    """A pair costs its lighter weight, times how far that would move beside its age."""
    starts, weights, costs, spare = table[START], table[WEIGHT], table[DENSITY], table[TAKEN]
    for j in range(count - 1):
        moved = (starts[j + 1] - starts[j]) / (now - starts[j + 1])
        spare[j] = costs[j] = min(weights[j], weights[j + 1]) * moved
    limit = select(spare[: count - 1], int(FREED * count) / (count - 2))
    column, joins = -1, False
    for j in range(count):
        column += not joins
        table[TARGET, j] = column
        # Written so that a NaN, too, would free a column.
        joins = not joins and not costs[j] > limit


@op
def _log_sum(first: float, second: float) -> float:
    return max(first, second) + math.log1p(math.exp(-abs(first - second)))
