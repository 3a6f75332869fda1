"""The search: the best segmentation under one background for each column.

This is optimal partitioning. Every live start of the last segment carries its own filter and the
best score before it. Thinning keeps O(log n) starts alive, so the time is close to linear.
"""

import math
from collections.abc import Sequence

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.progress import chunks
from shiftpoint.offline.default.backgrounds import Background, alone
from shiftpoint.offline.default.column import Column
from shiftpoint.offline.default.kalman import (
    DET,
    FREE,
    LANES,
    LOG_DET,
    SQUARES,
    move,
    observe,
    predict,
    restart,
    settle,
)
from shiftpoint.offline.default.prior import MIN_SIZE, MIRRORED, count_score

THIN_EVERY = 8
"""Rows between rounds of thinning."""

GRACE = 2 * MIN_SIZE
"""A start has to read this many rows before it can be judged."""

WORK_PER_ROW = 40
"""About the number of live starts."""


def partition(
    columns: Sequence[Column],
    noises: Sequence[tuple[Background, float]],
    expected: int,
    overlap: float = 1.0,
    *,
    grace: int = GRACE,
) -> Ints:
    """The best segmentation with at least one change, given each column's background and variance.

    A change costs what the prior asks for one more than `expected`. The data count 1 / `overlap`.
    """
    n = len(columns[0])
    expected = min(expected, n // (2 * MIN_SIZE))
    crowded = n < MIN_SIZE * (expected + 2)
    penalty = 10.0 * n if crowded else count_score(n, expected + 1) - count_score(n, expected)
    closing = overlap * (penalty + columns[0].length_scores)
    state = np.array([alone(background).lanes for background, _ in noises])
    prices = np.array(
        [
            (
                1 / variance,
                each.level_price - math.log(variance),
                each.slope_price - math.log(variance),
            )
            for each, (_, variance) in zip(columns, noises, strict=True)
        ]
    )
    values = np.array([column.values for column in columns])
    weights = np.array([column.weights for column in columns])
    data = values, weights, columns[0].positions, prices, closing
    starts, before, last = np.zeros(LANES, np.int64), np.zeros(LANES), np.zeros(n + 1, np.int64)
    live = 1
    for start, stop in chunks(n, WORK_PER_ROW * len(columns)):
        live = _advance(state, starts, before, last, live, *data, grace, start, stop)
    changes = [int(last[n])]
    while changes[-1]:
        changes.append(int(last[changes[-1]]))
    return np.array(changes[-2::-1], dtype=np.int64)


@kernel
def _advance(
    state: Floats,
    starts: Ints,
    before: Floats,
    last: Ints,
    live: int,
    values: Floats,
    weights: Floats,
    positions: Floats,
    prices: Floats,
    closing: Floats,
    grace: int,
    start: int,
    stop: int,
) -> int:
    """Read rows, noting in `last[t]` where the best segmentation of t rows has its last change."""
    columns, n = values.shape
    running = np.empty(LANES)
    for row in range(start, stop):
        read, following = row + 1, min(row + 1, n - 1)
        thinning = read % THIN_EVERY == 0
        for j in range(live):
            running[j] = before[j]
        for c in range(columns):
            lanes = state[c]
            if row == starts[live - 1]:
                restart(lanes, live - 1, weights[c, row])
            observe(lanes, live, values[c, row], weights[c, row], positions[row])
            predict(lanes, live, positions[following] - positions[row], weights[c, following])
            if thinning:
                settle(lanes, live, DET, LOG_DET, 1.0)
            precision, level, slope = prices[c, 0], prices[c, 1], prices[c, 2]
            for j in range(live):
                free = lanes[FREE + j]
                running[j] += precision * lanes[SQUARES + j] + lanes[LOG_DET + j]
                running[j] += level * min(free, 1.0) + slope * max(free - 1.0, 0.0)

        best = math.inf
        for j in range(1 if read == n else 0, live):
            length = read - starts[j] + MIRRORED * ((j == 0) + (read == n))
            if length < MIN_SIZE:
                break
            # The pending products only add, so most starts lose without a logarithm.
            score = running[j] + closing[length]
            if score < best:
                for c in range(columns):
                    score += math.log(state[c, DET + j])
                if score < best:
                    best, last[read] = score, starts[j]

        if thinning:
            live = _thin(state, starts, before, running, live, read, grace)
        if min(read, n - read) + MIRRORED >= MIN_SIZE and live < LANES:
            starts[live], before[live] = read, best
            live += 1
    return live


@op
def _thin(
    state: Floats, starts: Ints, before: Floats, running: Floats, live: int, read: int, grace: int
) -> int:
    """Let neighbouring starts compete once they are close for their age, and keep the better.

    Closeness is the XOR of the two, so that a winner cannot creep along the series.
    """
    kept = min(live, 2)
    for j in range(2, live):
        age = read - starts[j]
        if age < grace or 2 * (starts[kept - 1] ^ starts[j]) > age:
            kept += 1
        elif running[kept - 1] <= running[j]:
            continue
        target = kept - 1
        if target != j:
            starts[target], before[target], running[target] = starts[j], before[j], running[j]
            for c in range(len(state)):
                move(state[c], j, target)
    return kept
