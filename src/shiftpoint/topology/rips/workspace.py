"""The memory of the sweep, which is counted before it is taken, and kept for the next call."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.topology.rips.bits import NONE, words_for
from shiftpoint.topology.rips.cocycles import LAST_LABEL, LIVING, Cocycles
from shiftpoint.topology.rips.edge import Bars
from shiftpoint.topology.rips.sweep import FINISHED, FULL, sweep

MAX_MEMORY = 2 * 10**9
"""Bytes. It holds H1 of 7,000 points, and H2 of several hundred."""

BYTES_PER_EDGE = 64
"""Its length, rank, ends and label, and the copies on the way."""

BYTES_PER_TRIANGLE = 4.5
"""Its label, and three marks."""

MOST_KEPT = 2**24
"""Bytes. A workspace up to this size is kept, since making it takes longer than a small matrix."""

_kept: dict[tuple[int, int], _Workspace] = {}


def check_memory(n: int, top: int, max_memory: float, more: int = 0) -> float:
    """The bytes that `n` points need up to dimension `top`, with `more`, if they are allowed."""
    needed = BYTES_PER_EDGE * math.comb(n, 2) + BYTES_PER_TRIANGLE * math.comb(n, 3) * (top == 2)
    if needed + more > max_memory:
        lower = "set max_dimension=1 (for features, leave out the columns of H2), " * (top == 2)
        raise InputError(
            f"H{top} of {n:,} points needs at least {(needed + more) / 1e9:.3g} GB, and the limit "
            f"is {max_memory / 1e9:.3g} GB; {lower}take fewer points, or raise max_memory"
        )
    return needed + more


def find_bars(
    lengths: Floats, order: Ints, n: int, top: int, max_scale: float, max_memory: float
) -> tuple[list[Floats], Ints]:
    """The bars of matrices, given as the rows of their upper triangles and the order of each.

    Those of matrix i and dimension q are `bars[q][bounds[i, q] : bounds[i + 1, q]]`, sorted.
    """
    space = _kept.pop((n, top), None)  # taking it out keeps other threads off it
    if space is None or space.size > max_memory:
        space = _Workspace(n, top, max_memory)
    bounds = np.zeros((len(lengths) + 1, 3), np.int64)
    while (status := sweep(lengths, order, max_scale, top, space.memory, bounds)) != FINISHED:
        if status == FULL:
            space.grow(max_memory)
    table, counts = space.bars.table, space.bars.counts.tolist()
    bars = [table[dimension, : counts[dimension]].copy() for dimension in range(top + 1)]
    if space.size <= MOST_KEPT:
        _kept.clear()
        _kept[n, top] = space
    return bars, bounds


class _Workspace:
    def __init__(self, n: int, top: int, max_memory: float) -> None:
        self._n, self._top = n, top
        self.size = check_memory(n, top, max_memory)
        words, ends = words_for(n), np.stack(np.triu_indices(n, 1), axis=1)
        shapes = 2, (n, words), n, (len(ends) * (top == 2), words)
        place, neighbours, cluster, marked = (np.zeros(shape, np.int64) for shape in shapes)
        self._fixed = place, ends, neighbours, cluster, marked
        self.loops = _no_classes(math.comb(n, 2))
        self.cavities = _no_classes(math.comb(n, 3) * (top == 2))
        self.bars = Bars(np.empty((3, 0, 2)), np.zeros(3, np.int64))
        self.grow(max_memory)

    def grow(self, max_memory: float) -> None:
        """Leave each array at least half free."""
        shapes = [self._shape_for(classes) for classes in (self.loops, self.cavities)]
        rows = max(2 * (int(self.bars.counts.max()) + self._n), self.bars.table.shape[1])
        cells = sum(map(math.prod, shapes)) + 3 * rows * 2
        # The old arrays live on while they are copied.
        self.size = check_memory(self._n, self._top, max_memory, 2 * 8 * cells)
        self.loops, self.cavities = map(
            _enlarged, (self.loops, self.cavities), shapes, strict=False
        )
        self.bars = self.bars._replace(table=_padded(self.bars.table, (3, rows, 2), 0))
        self.memory = self._fixed, tuple(self.loops), tuple(self.cavities), tuple(self.bars)

    def _shape_for(self, classes: Cocycles) -> tuple[int, int]:
        living, last = classes.counters[[LIVING, LAST_LABEL]].tolist()
        words, labels = classes.labels.shape
        return max(words, words_for(2 * living + self._n)), max(labels, 2 * (last + self._n) + 1)


def _no_classes(simplices: int) -> Cocycles:
    labels, bar_of, counters = (np.zeros(shape, np.int64) for shape in ((0, 0), 0, 3))
    return Cocycles(np.zeros(simplices, np.uint32), labels, bar_of, counters)


def _enlarged(classes: Cocycles, shape: tuple[int, int]) -> Cocycles:
    return classes._replace(
        labels=_padded(classes.labels, shape, 0),
        bar_of=_padded(classes.bar_of, (64 * shape[0],), NONE),
    )


def _padded(array: NDArray[Any], shape: tuple[int, ...], filler: int) -> NDArray[Any]:
    larger = np.full(shape, filler, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger
