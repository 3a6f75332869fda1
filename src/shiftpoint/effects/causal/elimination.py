"""The sum of a product of tables over all but a few variables, one variable at a time."""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import checkpoint

MOST_CELLS = 2**26
"""In the product that one step makes: 512 MB."""


class TooLarge(InputError):
    """The query needs more memory than it may have."""


class Factor(NamedTuple):
    """A table with an axis for each of the numbered variables."""

    variables: tuple[int, ...]
    table: Floats


class Scaled(NamedTuple):
    """`table` times exp(`log_scale`). A product of many chances would underflow."""

    table: Floats
    log_scale: float


def marginal(factors: Sequence[Factor], kept: Sequence[int], most: int = MOST_CELLS) -> Scaled:
    """With an axis for each `kept` variable. Nothing is allocated if a step is too large."""
    sizes = {
        variable: size
        for variables, table in factors
        for variable, size in zip(variables, table.shape, strict=True)
    }
    order = [*_order(factors, sizes, kept, most), *kept]
    rank = {variable: place for place, variable in enumerate(order)}
    lengths, last = [sizes[variable] for variable in order], len(order) - len(kept)
    # With all axes in the order of elimination, a factor waits in the bucket of its first.
    buckets: list[list[Factor]] = [[] for _ in range(last + 1)]
    for variables, table in factors:
        ranks = [rank[variable] for variable in variables]
        axes = sorted(range(len(ranks)), key=ranks.__getitem__)
        buckets[min([*ranks, last])].append(Factor(tuple(sorted(ranks)), table.transpose(axes)))
    log_scale = 0.0
    for place in range(last + 1):
        bucket, buckets[place] = buckets[place], []
        ranks = sorted({each for factor in bucket for each in factor.variables})
        product = np.ones([1] * len(ranks))
        for variables, table in sorted(bucket, key=lambda factor: factor.table.size):
            product = product * table.reshape([lengths[r] if r in variables else 1 for r in ranks])
            if top := product.max():
                product /= top
                log_scale += math.log(top)
        if place < last:
            buckets[min([*ranks[1:], last])].append(Factor(tuple(ranks[1:]), product.sum(axis=0)))
        checkpoint(place / (last + 1))
    return Scaled(product, log_scale)


def _order(
    factors: Sequence[Factor], sizes: dict[int, int], kept: Sequence[int], most: int
) -> list[int]:
    """Greedily: next the variable whose product is smallest."""
    linked: dict[int, set[int]] = {variable: set() for variable in sizes}
    for factor in factors:
        for variable in factor.variables:
            linked[variable].update(factor.variables)

    def cells(variable: int) -> int:
        return math.prod(map(sizes.__getitem__, linked[variable]))

    costs = {variable: cells(variable) for variable in sizes if variable not in kept}
    waiting = sorted((cost, variable) for variable, cost in costs.items())
    order = []
    _check(math.prod(sizes[variable] for variable in kept), most)
    while costs:
        cost, variable = heapq.heappop(waiting)
        if costs.get(variable) != cost:
            continue  # an older entry
        _check(cost, most)
        order.append(variable)
        del costs[variable]
        others = linked[variable] - {variable}
        for other in others:
            linked[other] |= others
            linked[other].remove(variable)
            if other in costs:
                costs[other] = cells(other)
                heapq.heappush(waiting, (costs[other], other))
    return order


def _check(cells: int, most: int) -> None:
    if cells > most:
        raise TooLarge(
            f"the query is too large for memory: it needs a table of over {most:,} cells. "
            "Fix more variables with do or given, use fewer strata, or remove arrows"
        )
