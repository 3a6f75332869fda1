"""The strongest split of one segment by the energy statistic, in linear memory.

W(a, b) is the sum of the distances between the distinct pairs of rows a:b, and
c(a, b) = W(a, b) / (b - a - 1). The block 0:split against the block split:end has the statistic

    Q = 2 (end - 1) / end * (c(0, end) - c(0, split) - c(split, end)),

so no distance is ever stored. Data are columns by rows, with no distance above 1. Every scan gives
the largest Q for each split, or -inf where a block would be shorter than `min_size`.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.fastmath import decay, log
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.keys import uniform_key
from shiftpoint.core.progress import chunks

type Search = Literal["exact", "grid", "end"]

GRID_RATIO = 0.95
"""Between successive ends. At 0.8, a bump that ends between two of them is often missed."""

TREE_STEPS = 20
"""The work of adding a value to a Fenwick tree, in the steps of `chunks`."""

TINY = 1e-300
"""Stands in for a squared distance of 0, which has no logarithm."""


class Scan(NamedTuple):
    """A search and its options."""

    search: Search
    min_size: int
    exponent: float

    def by_rank(self, width: int) -> bool:
        """Whether distances are plain differences, which can be summed in the order of ranks."""
        return width == 1 and self.exponent == 1

    def strengths(self, columns: Floats, ranks: Ints) -> Floats:
        """`ranks` are those of the first column: 0 to n - 1, with ties in any order."""
        width, n = columns.shape
        if self.by_rank(width):
            earlier = _to_earlier(columns[0], ranks)
        else:
            earlier, later = np.zeros(n), np.zeros(n)
            for first, stop in chunks(n, n * width):
                _add_pairs(columns, self.exponent, first, stop, earlier, later)
        heads, best = _heads(earlier), np.full(n, -np.inf)
        if self.search == "exact":
            sums = np.zeros((2, n + 1))
            for first, stop in chunks(n - self.min_size, n * width):
                _sweep(columns, self.exponent, self.min_size, first, stop, heads, sums, best)
        elif self.by_rank(width):
            ends = _grid(n, 2 * self.min_size) if self.search == "grid" else np.array([n])
            for first, stop in chunks(len(ends), n * TREE_STEPS):
                _try_ends(columns[0], ranks, ends[first:stop], self.min_size, heads, best)
        else:
            _try_end(later, self.min_size, heads, best)
        return best

    def neighbours(self, columns: Floats) -> float:
        """The mean distance from one row to the next."""
        return float(np.mean((np.diff(columns) ** 2).sum(axis=0) ** (self.exponent / 2)))


@kernel
def shuffled(columns: Floats, ranks: Ints, key: int) -> tuple[Floats, Ints]:
    """The rows in an order that depends only on the keys from `key` to `key + n`."""
    width, n = columns.shape
    order = np.zeros(n, np.int64)
    for row in range(n):
        other = int(uniform_key(0, key + row) * (row + 1))
        order[row] = order[other]
        order[other] = row
    mixed, mixed_ranks = np.empty((width, n)), np.empty(n, np.int64)
    for row in range(n):
        mixed_ranks[row] = ranks[order[row]]
        for column in range(width):
            mixed[column, row] = columns[column, order[row]]
    return mixed, mixed_ranks


def _grid(n: int, least: int) -> Ints:
    ends = [n]
    while (end := int(ends[-1] * GRID_RATIO)) >= least:
        ends.append(end)
    return np.array(ends)


@kernel
def _heads(earlier: Floats) -> Floats:
    """For each end, c(0, end) and the factor of Q, from each row's distance to all before it."""
    heads, total = np.zeros((2, len(earlier) + 1)), 0.0
    for row in range(1, len(earlier)):
        total += earlier[row]
        heads[0, row + 1], heads[1, row + 1] = total / row, 2 * row / (row + 1)
    return heads


@kernel
def _distances(columns: Floats, exponent: float, lag: int, out: Floats) -> None:
    """From each of the first `len(out)` rows to the one `lag` later. All the loops vectorise."""
    width, count = len(columns), len(out)
    left, right = columns[0], columns[0, lag:]
    if width == 1 and exponent == 1:
        for row in range(count):
            out[row] = abs(left[row] - right[row])
        return
    for row in range(count):
        out[row] = (left[row] - right[row]) ** 2
    for column in range(1, width):
        left, right = columns[column], columns[column, lag:]
        for row in range(count):
            out[row] += (left[row] - right[row]) ** 2
    if exponent == 1:
        for row in range(count):
            out[row] = math.sqrt(out[row])
    elif exponent != 2:
        for row in range(count):
            out[row] = decay(exponent / 2 * log(max(out[row], TINY)))


@kernel
def _add_pairs(
    columns: Floats, exponent: float, first: int, stop: int, earlier: Floats, later: Floats
) -> None:
    """Add the pairs at lags `first:stop` to each row's distances to earlier and to later rows."""
    n = len(earlier)
    scratch = np.empty(n)
    for lag in range(max(first, 1), stop):
        distances, partners = scratch[: n - lag], earlier[lag:]
        _distances(columns, exponent, lag, distances)
        for row in range(n - lag):
            later[row] += distances[row]
            partners[row] += distances[row]


@kernel
def _sweep(
    columns: Floats,
    exponent: float,
    min_size: int,
    first: int,
    stop: int,
    heads: Floats,
    sums: Floats,
    best: Floats,
) -> None:
    """Try the right blocks of `lag + 1` rows, for each lag in `first:stop`.

    Going by length and not by position leaves no step that waits for the one before. `sums` holds
    each split's distance to the rest of its block, and for each end the W of its block.
    """
    rows = np.ascontiguousarray(columns[:, min_size:])
    scratch = np.empty(len(best))
    reach, left, strongest = sums[0], heads[0, min_size:], best[min_size:]
    for lag in range(max(first, 1), stop):
        distances, ends = scratch[: len(strongest) - lag], min_size + lag + 1
        _distances(rows, exponent, lag, distances)
        within, whole, factor = sums[1, ends:], heads[0, ends:], heads[1, ends:]
        for split in range(len(distances)):
            reach[split] += distances[split]
            within[split] += reach[split]
        share = 1 / lag
        for split in range(len(distances) if lag + 1 >= min_size else 0):
            strength = factor[split] * (whole[split] - left[split] - within[split] * share)
            strongest[split] = max(strongest[split], strength)


@op
def _insert(tree: Floats, rank: int, value: float) -> float:
    """Add to a Fenwick tree of counts and sums, and give the distance to the values in it.

    Its row 0, which such a tree leaves free, holds the totals.
    """
    count, total, node = 0.0, 0.0, rank
    while node:
        count, total = count + tree[node, 0], total + tree[node, 1]
        node &= node - 1
    distance: float = value * (2 * count - tree[0, 0]) + tree[0, 1] - 2 * total
    tree[0, 0], tree[0, 1] = tree[0, 0] + 1, tree[0, 1] + value
    node = rank + 1
    while node < len(tree):
        tree[node, 0], tree[node, 1] = tree[node, 0] + 1, tree[node, 1] + value
        node += node & -node
    return distance


@kernel
def _to_earlier(values: Floats, ranks: Ints) -> Floats:
    tree, distances = np.zeros((len(values) + 1, 2)), np.empty(len(values))
    for row in range(len(values)):
        distances[row] = _insert(tree, ranks[row], values[row])
    return distances


@kernel
def _try_ends(
    values: Floats, ranks: Ints, ends: Ints, min_size: int, heads: Floats, best: Floats
) -> None:
    later = np.empty(len(values))
    for end in ends:
        tree = np.zeros((len(values) + 1, 2))
        for row in range(end - 1, min_size - 1, -1):
            later[row] = _insert(tree, ranks[row], values[row])
        _try_end(later[:end], min_size, heads, best)


@kernel
def _try_end(later: Floats, min_size: int, heads: Floats, best: Floats) -> None:
    """Try the right blocks that end where `later`, each row's distance to all after it, does."""
    end, within = len(later), 0.0
    for split in range(end - 1, min_size - 1, -1):
        within += later[split]
        if end - split >= min_size:
            gap = heads[0, end] - heads[0, split] - within / (end - split - 1)
            best[split] = max(best[split], heads[1, end] * gap)
