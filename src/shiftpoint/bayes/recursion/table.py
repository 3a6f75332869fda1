"""The layout of a filter's table, which has a column for each hypothesis, oldest first.

The model's statistics follow the rows named here. The last column holds those of the prior.
"""

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import op

START, LOG_WEIGHT, WEIGHT = range(3)
BEST = 3
"""The log weight of the most probable segmentation that ends in this hypothesis."""

ENDING, SHARE, TARGET = range(4, 7)
"""What the way back needs of a step: the chance of each hypothesis to end just before it; and for
each that there was before merging, its share of the one that it became, and that one's column."""

DENSITY, TAKEN, FACTS, STATISTICS = range(7, 11)

# The entries of FACTS. UNMERGED is the count before the latest step.
COUNT, UNMERGED, LOG_EVIDENCE = range(3)


@op
def total(values: Floats, count: int) -> float:
    """Four running sums, since one would have to wait for each addition."""
    a = b = c = d = 0.0
    for j in range(count // 4):
        a, b = a + values[4 * j], b + values[4 * j + 1]
        c, d = c + values[4 * j + 2], d + values[4 * j + 3]
    for j in range(count & -4, count):
        a += values[j]
    return a + b + c + d


@op
def largest(values: Floats, count: int) -> float:
    a = b = c = d = values[0]
    for j in range(count // 4):
        a, b = max(a, values[4 * j]), max(b, values[4 * j + 1])
        c, d = max(c, values[4 * j + 2]), max(d, values[4 * j + 3])
    for j in range(count & -4, count):
        a = max(a, values[j])
    return float(max(a, b, c, d))
