"""The changes of rate that are worth their penalty, in cells."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import op
from shiftpoint.core.progress import portion
from shiftpoint.events.cells import Cells, Cut, regimes
from shiftpoint.events.likelihood import dispersion as dispersions
from shiftpoint.events.likelihood.excitation import clustering_advantage
from shiftpoint.models.cost import DirectCost
from shiftpoint.offline.exact.solve import by_penalty

FEWEST = 16
"""Distinct times needed to measure the dispersion. It is also the first block size."""

MIN_SIZE = 5
"""The fewest cells in a segment."""

BLOCKS = 8
"""A block grows to this fraction of a mean segment, and to this many times a cluster."""

NULL_BASE, NULL_SCALE, NULL_REACH = 4.0, 2.4, 32
"""Simulated: on Poisson events the best gain exceeds 4 + x with probability exp(-x / 2.4). The 4
grows with the logarithm of the number of blocks beyond 32."""

STRICTER = 1.5
"""The penalty grows by this factor for as long as clusters can explain the changes."""

DOUBT, CLUSTERED = 3.0, 1.5
"""Simulated: what each change costs in margin once the dispersion is that high, and in proportion
from 1 up. Without it, slow clusters get a false change in up to 9% of runs."""

type Place = Callable[[Ints], list[Cut]]


class Search(NamedTuple):
    """Changes as numbers of cells, with the dispersion that they were tested against."""

    changes: Ints
    pvalues: Floats
    pvalue: float
    dispersion: float
    block: int


def segment_with(cells: Cells, alpha: float, dispersion: float) -> Search:
    """The changes at a known dispersion."""
    return _tested(cells, _segment(cells, MIN_SIZE, dispersion, alpha), dispersion, MIN_SIZE)


def search(cells: Cells, alpha: float, place: Place, least: float = 0.0) -> Search:
    """Measure the dispersion, from `least` up, and segment. `place` moves changes to events."""
    steady = dispersions.without_outage(cells)
    longest = min(round(math.sqrt(cells.n)), cells.n // 4)
    wanted, block = min(FEWEST, longest), 0
    while wanted > block:
        block = wanted
        plain = dispersions.measured(steady, block)
        dispersion = max(dispersions.cautious(plain, block), least)
        with portion(0.0, 0.4):
            changes = _segment(cells, block, dispersion, alpha)
        wanted = min(longest, max(cells.n // (BLOCKS * (len(changes) + 1)), int(BLOCKS * plain)))
    with portion(0.4, 1.0):
        return _beyond_clusters(cells, _tested(cells, changes, dispersion, block), alpha, place)


def _beyond_clusters(cells: Cells, found: Search, alpha: float, place: Place) -> Search:
    """Raise the penalty until the Bayes factor of K changes is at least 1 / alpha^(K + 1)."""
    doubt = DOUBT * float(np.interp(found.dispersion, (1.0, CLUSTERED), (0.0, 1.0)))
    unchanged = cache(lambda: clustering_advantage(cells, regimes(cells, [])))
    changes, strictness, pvalue = found.changes, found.dispersion, 1.0
    while len(changes):
        placed = regimes(cells, place(changes))
        margin = _total_gain(placed, np.arange(1, placed.n)) / min(found.dispersion, 1.0)
        margin += clustering_advantage(cells, placed) - unchanged() - doubt * len(changes)
        pvalue = min(pvalue, math.exp(-max(margin, 0.0) / (2 * (len(changes) + 1))))
        if pvalue <= alpha and changes is found.changes:
            return found
        if pvalue <= alpha:
            tested = _tested(cells, changes, found.dispersion, found.block)
            return tested._replace(pvalue=min(tested.pvalue, found.pvalue))
        rejected = len(changes)
        while len(changes) == rejected:
            strictness *= STRICTER
            changes = _segment(cells, found.block, strictness, alpha)
    if not len(found.changes):
        return found
    return found._replace(changes=changes, pvalues=np.empty(0), pvalue=pvalue)


def _segment(cells: Cells, block: int, dispersion: float, alpha: float) -> Ints:
    places, min_size = _grid(cells, block)
    penalty = dispersion * (_null_level(cells, block) - NULL_SCALE * math.log(alpha))
    expected = cells.ends[places] * (cells.counts[-1] / cells.ends[-1])
    tables = cells.counts[places], expected
    cost = DirectCost(evaluate=_rate_cost, tables=tables, n=len(places) - 1, work=3)
    return places[by_penalty(cost, penalty, min_size).changes]


@op
def _rate_cost(tables: tuple[Floats, Floats], start: int, stop: int) -> float:
    counts, expected = tables
    count: float = counts[stop] - counts[start]
    return -2 * count * math.log(count / (expected[stop] - expected[start]))


def _grid(cells: Cells, block: int) -> tuple[Ints, int]:
    """The places that the search tries, and the fewest steps between them in a segment."""
    least = max(block, MIN_SIZE)
    step = max(least // dispersions.OVERLAP, 1)
    return np.append(np.arange(0, cells.n - step + 1, step), cells.n), -(-least // step)


def _null_level(cells: Cells, block: int) -> float:
    return NULL_BASE + math.log(max(cells.n / (NULL_REACH * max(block, MIN_SIZE)), 1.0))


def _tested(cells: Cells, changes: Ints, dispersion: float, block: int) -> Search:
    places, min_size = _grid(cells, block)
    middles = places[min_size:-min_size]
    best = cells.gains(places[:1], middles, places[-1:]).max(initial=0.0)
    bounds = np.concatenate(([0], changes, [cells.n]))
    overall = max(best, _total_gain(cells, changes) / max(len(changes), 1))
    gains = np.append(cells.gains(bounds[:-2], changes, bounds[2:]), overall)
    pvalues = np.exp(np.minimum(_null_level(cells, block) - gains / dispersion, 0.0) / NULL_SCALE)
    return Search(changes, pvalues[:-1], float(pvalues[-1]), dispersion, block)


def _total_gain(cells: Cells, changes: Ints) -> float:
    """Splitting off one segment after another adds up to the gain of them all."""
    return float(cells.gains(np.append(0, changes)[:-1], changes, np.array([cells.n])).sum())
