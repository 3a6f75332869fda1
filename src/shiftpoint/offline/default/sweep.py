"""Running the filters along the segments of a column, forwards and backwards."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Bools, Floats, Ints
from shiftpoint.core.jit import kernel
from shiftpoint.core.progress import chunks
from shiftpoint.offline.default.backgrounds import Backgrounds
from shiftpoint.offline.default.column import Column
from shiftpoint.offline.default.kalman import (
    AA,
    BB,
    DET,
    FREE,
    LOG_DET,
    LOG_TAIL,
    SQUARES,
    TAIL,
    TAIL_PRODUCT,
    UNFIXED,
    A,
    B,
    observe,
    predict,
    restart,
    settle,
)

BLOCK = 1024
"""Changes handled at once, which bounds the memory of tables of changes by backgrounds."""

SETTLE_EVERY = 4
LARGE = 1e100
"""A product below this cannot overflow in `SETTLE_EVERY` more rows."""

_ALL_FRESH = np.empty(0, dtype=bool)


class Pieces(NamedTuple):
    """What the filters know at the end of each piece, as arrays of pieces by backgrounds.

    `sums` stacks five: the squared surprises, the log determinant, the Student log-sum, and the
    numbers of levels and of slopes fitted. Variances are infinite where too little was observed.
    """

    sums: Floats
    level: Floats
    level_variance: Floats
    slope: Floats
    slope_variance: Floats


def forward(column: Column, rivals: Backgrounds, cuts: Ints, fresh: Bools | None = None) -> Pieces:
    """Filter the pieces between `cuts`, and predict the level at the row after each.

    Each piece begins a segment, or where `fresh` is false continues the one before.
    """
    return _sweep(column, column.tail_variances(rivals), rivals, cuts, fresh, ahead=True)


def backward(column: Column, rivals: Backgrounds, cuts: Ints, fresh: Bools | None = None) -> Pieces:
    """Filter the pieces from right to left, and estimate the level at the first row of each."""
    sums, level, level_variance, slope, slope_variance = _sweep(
        column.mirrored,
        column.tail_variances(rivals),
        rivals,
        len(column) - cuts[::-1],
        None if fresh is None else fresh[::-1].copy(),
        ahead=False,
    )
    return Pieces(
        sums[:, ::-1], level[::-1], level_variance[::-1], -slope[::-1], slope_variance[::-1]
    )


def blocks(bounds: Ints) -> Iterator[Ints]:
    """The bounds of the segments in runs that hold each change once, with both its segments."""
    for first in range(0, max(len(bounds) - 2, 1), BLOCK):
        yield bounds[first : first + BLOCK + 2]


def _sweep(
    column: Column,
    tail_variances: Floats,
    rivals: Backgrounds,
    cuts: Ints,
    fresh: Bools | None,
    *,
    ahead: bool,
) -> Pieces:
    state = rivals.lanes.copy()
    cuts = np.ascontiguousarray(cuts, dtype=np.int64)
    fresh = _ALL_FRESH if fresh is None else fresh
    out = np.empty((9, len(cuts) - 1, len(rivals)))
    data = column.values, column.weights, column.positions, tail_variances
    piece, first = 0, int(cuts[0])
    for start, stop in chunks(int(cuts[-1]) - first, max(len(rivals), 16)):
        piece = _filter(state, *data, cuts, fresh, ahead, piece, first + start, first + stop, out)
    return Pieces(out[:5], out[5], out[6], out[7], out[8])


@kernel
def _filter(
    state: Floats,
    values: Floats,
    weights: Floats,
    positions: Floats,
    tail_variances: Floats,
    cuts: Ints,
    fresh: Bools,
    ahead: bool,
    piece: int,
    start: int,
    stop: int,
    out: Floats,
) -> int:
    """Read the rows from `start`, which lies in `piece`, and return the piece that `stop` is in."""
    lanes = out.shape[2]
    if start == cuts[0]:
        for j in range(lanes):
            if state[TAIL + j]:
                state[TAIL + j] = 1 / (state[TAIL + j] * tail_variances[j])
    for row in range(start, stop):
        if row == cuts[piece] and (not len(fresh) or fresh[piece]):
            for j in range(lanes):
                restart(state, j, weights[row])
        observe(state, lanes, values[row], weights[row], positions[row])
        if row % SETTLE_EVERY == 0:
            settle(state, lanes, DET, LOG_DET, LARGE)
            settle(state, lanes, TAIL_PRODUCT, LOG_TAIL, LARGE)
        ends = row + 1 == cuts[piece + 1]
        following = min(row + 1, len(values) - 1)
        for moved in range(2):
            if ends and moved == ahead:
                for j in range(lanes):
                    known = state[UNFIXED + j] == 0.0
                    tail = math.log(state[TAIL_PRODUCT + j]) if state[TAIL + j] else 0.0
                    out[0, piece, j] = state[SQUARES + j]
                    out[1, piece, j] = state[LOG_DET + j] + math.log(state[DET + j])
                    out[2, piece, j] = state[LOG_TAIL + j] + tail
                    out[3, piece, j] = min(state[FREE + j], 1.0)
                    out[4, piece, j] = max(state[FREE + j] - 1.0, 0.0)
                    out[5, piece, j] = state[A + j]
                    out[6, piece, j] = max(state[AA + j], 0.0) if known else math.inf
                    out[7, piece, j] = state[B + j]
                    out[8, piece, j] = state[BB + j] if known else math.inf
            if not moved:
                predict(state, lanes, positions[following] - positions[row], weights[following])
        piece += ends
    return piece
