"""Distances between sets of times."""

import math

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel, op


@kernel
def hausdorff_row(points: Floats, bounds: Ints, row: int, distances: Floats) -> None:
    """The Hausdorff distance from one sorted set to each later one; `bounds` part the sets."""
    own = points[bounds[row] : bounds[row + 1]]
    for other in range(row + 1, len(bounds) - 1):
        theirs = points[bounds[other] : bounds[other + 1]]
        distances[other - row - 1] = max(reach(own, theirs), reach(theirs, own))


@op
def reach(sources: Floats, targets: Floats) -> float:
    """The greatest distance from a source to its nearest target. Both are sorted."""
    if not len(targets):
        return math.inf if len(sources) else 0.0
    furthest, j = 0.0, 0
    for source in sources:
        distance, j = nearest(source, targets, j)
        furthest = max(furthest, distance)
    return furthest


@op
def nearest(time: float, targets: Floats, j: int) -> tuple[float, int]:
    """The distance to the nearest of sorted targets, and the `j` to go on from for a later time."""
    while j < len(targets) - 1 and targets[j] < time:
        j += 1
    return min(abs(targets[j] - time), abs(time - targets[max(j - 1, 0)])), j
