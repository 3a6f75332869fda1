"""Sorting that remembers where each value came from, several times faster than `argsort`."""

import numpy as np

from shiftpoint.core.arrays import Bools, Floats, Ints
from shiftpoint.core.jit import kernel
from shiftpoint.core.progress import chunks

WORK_PER_VALUE = 100
"""Far above the true cost, so that a chunk of rows stays in the processor's cache."""

_LARGEST = np.iinfo(np.int64).max


def sort_rows(values: Floats) -> tuple[Floats, Ints]:
    """Each row in order, with NaN last, and the place in its row that each value had."""
    ordered, order = np.empty(values.shape), np.empty(values.shape, dtype=np.int64)
    mask = (1 << (values.shape[1] - 1).bit_length()) - 1
    for start, stop in chunks(len(values), WORK_PER_VALUE * values.shape[1]):
        rows, keys = np.ascontiguousarray(values[start:stop]), order[start:stop]
        unsettled = np.zeros(len(rows), dtype=bool)
        _pack(rows, mask, keys)
        keys.sort()
        _unpack(rows, mask, keys, ordered[start:stop], unsettled)
        for row in start + np.flatnonzero(unsettled):
            # Values that differ only in the bits given up. This sort is linear on such a row.
            again = np.argsort(ordered[row], kind="stable")
            ordered[row], order[row] = ordered[row, again], order[row, again]
    return ordered, order


@kernel
def _pack(rows: Floats, mask: int, keys: Ints) -> None:
    """Integers in the order of the floats, whose lowest bits give way to the place in the row."""
    for row in range(len(rows)):
        for place in range(rows.shape[1]):
            value = rows[row, place]
            bits = np.float64(value + 0.0).view(np.int64)  # adding 0 turns -0 into 0
            key = bits ^ ((bits >> 63) & _LARGEST) if value == value else _LARGEST
            keys[row, place] = key & ~mask | place


@kernel
def _unpack(rows: Floats, mask: int, keys: Ints, ordered: Floats, unsettled: Bools) -> None:
    for row in range(len(rows)):
        previous = -np.inf
        for place in range(rows.shape[1]):
            source = keys[row, place] & mask
            value = rows[row, source]
            keys[row, place], ordered[row, place] = source, value
            if value < previous:
                unsettled[row] = True
            previous = value
