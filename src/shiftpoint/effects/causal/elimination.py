"""The sum of a product of tables over all but a few variables, two tables at a time."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from opt_einsum.paths import greedy

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import checkpoint

MOST_CELLS = 2**26
"""In the table that one step makes: 512 MB."""

WORK_FOR_A_CELL = 1000
"""Multiplications. They keep a step at that limit to some seconds."""

FEW_AXES = 8
"""Up to so many, plain loops are done before a matrix product has been set up."""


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
    steps, pending, log_scale = _plan(factors, kept, most), list(factors), 0.0
    for done, (places, left) in enumerate(steps):
        # NumPy has only 52 labels, so each step numbers its own.
        labels: dict[int, int] = {}
        operands: list[Any] = []
        for variables, table in map(pending.pop, places):
            operands += [table, [labels.setdefault(each, len(labels)) for each in variables]]
        large = len(labels) > FEW_AXES
        product = np.einsum(*operands, [labels[each] for each in left], optimize=large)
        top = float(product.max()) or 1.0
        pending.append(Factor(left, product / top))
        log_scale += math.log(top)
        checkpoint(done / len(steps))
    return Scaled(pending[0].table, log_scale)


def _plan(
    factors: Sequence[Factor], kept: Sequence[int], most: int
) -> list[tuple[list[int], tuple[int, ...]]]:
    """For each step, the places of the factors that it takes, and the variables that it leaves."""
    sizes: dict[Any, int] = {}
    for variables, table in factors:
        sizes.update(zip(variables, table.shape, strict=True))
    pending: list[Any] = [frozenset(factor.variables) for factor in factors]
    uses = Counter(chain(kept, *pending))
    steps = []
    for step in greedy(pending, frozenset[Any](kept), sizes):
        places = sorted(step, reverse=True)
        taken = [pending.pop(place) for place in places]
        uses.subtract(chain(*taken))
        involved = sorted(set(chain(*taken)))
        left = tuple(each for each in involved if uses[each]) if pending else tuple(kept)
        cells, work = (math.prod(sizes[each] for each in axes) for axes in (left, involved))
        if cells > most or work > most * WORK_FOR_A_CELL:
            raise TooLarge(
                f"the query is too large for memory: it needs tables of over {most:,} cells. "
                "Fix more variables with do or given, use fewer strata, or remove arrows"
            )
        uses.update(left)
        pending.append(left)
        steps.append((places, left))
    return steps
