"""All the edges of each matrix, from the shortest up."""

from typing import Any

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import bare_op, kernel
from shiftpoint.topology.rips.bits import bit
from shiftpoint.topology.rips.cocycles import LAST_LABEL, LIVING, WORDS, Cocycles, forget, has_room
from shiftpoint.topology.rips.edge import BIRTH, DEATH, Bars, Graph, add_edge, open_bar

type Memory = tuple[Any, ...]
"""The place, each edge's ends and the lasting part of the graph; the loops, cavities and bars.

They come as plain tuples, which Numba takes in three times as fast as named ones.
"""

# The place where a sweep stands, so that it can go on after a pause.
MATRIX, EDGE = range(2)

FINISHED, PAUSED, FULL = range(3)

WORK_PER_CALL = 200_000_000
"""A high estimate of the steps between two pauses, which are a fraction of a second apart."""


@kernel
def sweep(
    lengths: Floats,
    order: Ints,
    max_scale: float,
    top: int,
    memory: Memory,
    bounds: Ints,
) -> int:
    """Go on until every matrix is done, it is time to pause, or an array is full.

    A row of `lengths` is the upper triangle of a matrix, and that of `order` sorts it. The bars of
    matrix i lie between `bounds[i]` and `bounds[i + 1]`.
    """
    place, ends, neighbours, cluster, marked = memory[0]
    loops, cavities, bars = Cocycles(*memory[1]), Cocycles(*memory[2]), Bars(*memory[3])
    (n, words), work = neighbours.shape, 0
    sets, farthest = np.empty((3, words), np.int64), np.empty(n)
    graph = Graph(neighbours, cluster, marked, sets[0], sets[1], sets[2], np.empty_like(cluster))
    for matrix in range(place[MATRIX], len(lengths)):
        if not place[EDGE]:
            _begin(graph, loops, cavities)
            for dimension in range(3):
                bars.counts[dimension] = bounds[matrix, dimension]
        reach = min(max_scale, _enclosing_radius(lengths[matrix], farthest))
        for rank in range(place[EDGE], order.shape[1] + 1):
            full = not _has_room(loops, cavities, bars, n)
            if full or work > WORK_PER_CALL:
                place[MATRIX], place[EDGE] = matrix, rank
                return FULL if full else PAUSED
            if rank == order.shape[1] or lengths[matrix, order[matrix, rank]] > reach:
                break
            if top == 0 and bars.counts[0] - bounds[matrix, 0] == n - 1:  # one cluster is left
                break
            edge = order[matrix, rank]
            a, b = ends[edge, 0], ends[edge, 1]
            add_edge(graph, loops, cavities, bars, top, a, b, lengths[matrix, edge])
            work += n + n * n * cavities.counters[WORDS] * (cavities.counters[LIVING] > 0)
        for _ in range(n - (bars.counts[0] - bounds[matrix, 0])):
            open_bar(bars, 0, 0.0)  # a cluster that never joined another
        for dimension in range(3):
            bounds[matrix + 1, dimension] = _tidy(bars, dimension, bounds[matrix, dimension])
        place[EDGE] = 0
    place[MATRIX] = 0
    return FINISHED


@bare_op
def _begin(graph: Graph, loops: Cocycles, cavities: Cocycles) -> None:
    graph.neighbours.fill(0)
    for vertex in range(len(graph.cluster)):
        graph.cluster[vertex] = vertex
        graph.neighbours[vertex, vertex >> 6] = bit(vertex)
    if cavities.counters[LAST_LABEL]:
        graph.marked.fill(0)
    forget(loops)
    forget(cavities)


@bare_op
def _enclosing_radius(lengths: Floats, farthest: Floats) -> float:
    """The scale at which one vertex is next to all. The complex is then a cone, and stays one."""
    n, edge, radius = len(farthest), 0, np.inf
    farthest.fill(0.0)
    for a in range(n):
        own = farthest[a]
        for b in range(a + 1, n):
            own, farthest[b] = max(own, lengths[edge]), max(farthest[b], lengths[edge])
            edge += 1
        radius = min(radius, own)
    return radius


@bare_op
def _has_room(loops: Cocycles, cavities: Cocycles, bars: Bars, n: int) -> bool:
    """An edge makes at most one loop, and a cavity, label or bar for each vertex."""
    longest = max(bars.counts[0], bars.counts[1], bars.counts[2])
    return has_room(loops, 1) & has_room(cavities, n) & bool(longest + n <= bars.table.shape[1])


@bare_op
def _tidy(bars: Bars, dimension: int, start: int) -> int:
    """Drop the bars of no length, sort those of equal birth by death, and return where they end."""
    table, stop = bars.table, start
    for bar in range(start, bars.counts[dimension]):
        birth, death = table[dimension, bar, BIRTH], table[dimension, bar, DEATH]
        if death > birth:
            row = stop
            table[dimension, row, BIRTH] = birth
            while (
                row > start
                and table[dimension, row - 1, BIRTH] == birth
                and table[dimension, row - 1, DEATH] > death
            ):
                table[dimension, row, DEATH] = table[dimension, row - 1, DEATH]
                row -= 1
            table[dimension, row, DEATH] = death
            stop += 1
    bars.counts[dimension] = stop
    return stop
