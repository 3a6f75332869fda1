"""The arrays that a search fills in, from which the changes are read backwards."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel

type Links = NDArray[np.uint32]


class Solution(NamedTuple):
    """Changes, and the sum of their segments' costs without any penalty."""

    changes: Ints
    total: float


class Trail(NamedTuple):
    """For each stop t, `best[t]` is the least `opening[s] + cost(s, t)`, at `s = links[t]`.

    A search also sets `onward[t] = best[t] + penalty`. With a penalty, `onward` is `opening`
    itself; with a fixed number of changes, it is the `opening` of the next layer.
    """

    opening: Floats
    best: Floats
    onward: Floats
    links: Links


def first_opening(n: int) -> Floats:
    """Before any search, a segment can start only at 0."""
    opening = np.full(n + 1, np.inf)
    opening[0] = 0.0
    return opening


@kernel
def follow(links: Links) -> Ints:
    """The changes on the way from the end of the series back to 0."""
    count, start = 0, links[-1]
    while start > 0:
        count, start = count + 1, links[start]
    changes, start = np.empty(count, np.int64), links[-1]
    for k in range(count - 1, -1, -1):
        changes[k], start = start, links[start]
    return changes
