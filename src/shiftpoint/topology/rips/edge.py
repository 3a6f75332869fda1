"""What one new edge ab does.

Its *link* is the set of the common neighbours of a and b. The edge brings a triangle abv for each
v in the link, and a tetrahedron abpv for each edge pv within the link. So the shape of the link
decides everything:

- Empty: ab joins two clusters, or else closes a loop.
- With an *apex*, a vertex next to all its others: nothing is born and nothing dies. Most are so.
- Otherwise each component after the first fills a loop or closes a cavity, and each cycle within
  a component may fill a cavity.
"""

from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import bare_op
from shiftpoint.topology.rips.bits import EVERY, NONE, bit, first, lowest
from shiftpoint.topology.rips.cocycles import (
    EMPTY,
    LIVING,
    Cocycles,
    breaks_rule,
    create,
    settle,
    total,
)

BIRTH, DEATH = range(2)


class Graph(NamedTuple):
    """The complex so far, and from `link` on, room to explore the link of one edge."""

    neighbours: Ints
    """By vertex, a set that holds the vertex itself too."""
    cluster: Ints
    marked: Ints
    """By edge, the vertices with which it makes a triangle that was given a label. They are few."""
    link: Ints
    candidates: Ints
    unreached: Ints
    queue: Ints


class Bars(NamedTuple):
    """For each dimension a table of births and deaths, in order of birth, and its length."""

    table: Floats
    counts: Ints


@bare_op
def add_edge(
    graph: Graph,
    loops: Cocycles,
    cavities: Cocycles,
    bars: Bars,
    top: int,
    a: int,
    b: int,
    at: float,
) -> None:
    """Add the edge ab at the scale `at`, and follow the classes of dimensions up to `top`."""
    if not _connect(graph, a, b):
        _add_bare_edge(graph, loops, bars, top, a, b, at)
    elif top == 2 or loops.counters[LIVING]:
        apex = _find_apex(graph)
        if loops.counters[LIVING]:
            _label_edge(loops, a, b, first(graph.link) if apex == NONE else apex)
        if apex == NONE:
            _add_components(graph, loops, cavities, bars, top, a, b, at)
        elif cavities.counters[LIVING]:
            _label_cone(graph, cavities, a, b, apex)


@bare_op
def _connect(graph: Graph, a: int, b: int) -> bool:
    """Make a and b neighbours, and tell whether their link holds anything."""
    neighbours, link, occupied = graph.neighbours, graph.link, 0
    for word in range(len(link)):
        link[word] = neighbours[a, word] & neighbours[b, word]
        occupied |= link[word]
    neighbours[a, b >> 6] |= bit(b)
    neighbours[b, a >> 6] |= bit(a)
    return occupied != 0


@bare_op
def _add_bare_edge(
    graph: Graph, loops: Cocycles, bars: Bars, top: int, a: int, b: int, at: float
) -> None:
    """An edge in no triangle joins two clusters, or closes a loop."""
    cluster = graph.cluster
    kept, joined = cluster[a], cluster[b]
    if kept != joined:
        for vertex in range(len(cluster)):
            cluster[vertex] = kept if cluster[vertex] == joined else cluster[vertex]
        bars.table[0, open_bar(bars, 0, 0.0), DEATH] = at
    elif top > 0:
        loops.label_of[_edge(a, b)] = create(loops, open_bar(bars, 1, at))


@bare_op
def _find_apex(graph: Graph) -> int:
    """A vertex of the link that is next to all the others, or `NONE`."""
    neighbours, link, candidates = graph.neighbours, graph.link, graph.candidates
    for word in range(len(link)):
        candidates[word] = link[word]
    for place in range(len(link)):
        while candidates[place]:
            candidate, stranger = lowest(candidates[place], place), NONE
            for word in range(len(link)):
                strangers = link[word] & ~neighbours[candidate, word]
                if strangers:
                    stranger = lowest(strangers, word)
            if stranger == NONE:
                return candidate
            # An apex would be next to the stranger too, which rules out many at once.
            for word in range(len(link)):
                candidates[word] &= neighbours[stranger, word]
    return NONE


@bare_op
def _label_edge(loops: Cocycles, a: int, b: int, v: int) -> None:
    """Give ab the label that keeps the rule around the triangle abv."""
    label_of = loops.label_of
    label_of[_edge(a, b)] = total(loops, label_of[_edge(a, v)], label_of[_edge(b, v)], EMPTY)


@bare_op
def _label_triangle(graph: Graph, cavities: Cocycles, a: int, b: int, p: int, v: int) -> None:
    """Give abv the label that keeps the rule around the tetrahedron abpv."""
    label_of = cavities.label_of
    abp, apv, bpv = _triangle(a, b, p), _triangle(a, p, v), _triangle(b, p, v)
    label = total(cavities, label_of[abp], label_of[apv], label_of[bpv])
    if label != EMPTY:
        _mark(graph, cavities, a, b, v, label)


@bare_op
def _mark(graph: Graph, cavities: Cocycles, a: int, b: int, v: int, label: int) -> None:
    cavities.label_of[_triangle(a, b, v)] = label
    graph.marked[_edge(a, b), v >> 6] |= bit(v)
    graph.marked[_edge(a, v), b >> 6] |= bit(b)
    graph.marked[_edge(b, v), a >> 6] |= bit(a)


@bare_op
def _touched(graph: Graph, a: int, b: int, p: int, word: int) -> int:
    """A word of the set of v for which a face of abpv may have a label. The rest need no work."""
    marked, ab = graph.marked, _edge(a, b)
    if marked[ab, p >> 6] & bit(p):
        return EVERY
    return int(marked[ab, word] | marked[_edge(a, p), word] | marked[_edge(b, p), word])


@bare_op
def _label_cone(graph: Graph, cavities: Cocycles, a: int, b: int, apex: int) -> None:
    """Label each new triangle from the one at the apex. The rule then holds everywhere."""
    link = graph.link
    for word in range(len(link)):
        rest = link[word] & _touched(graph, a, b, apex, word)
        while rest:
            v = lowest(rest, word)
            rest ^= bit(v)
            _label_triangle(graph, cavities, a, b, apex, v)


@bare_op
def _add_components(
    graph: Graph,
    loops: Cocycles,
    cavities: Cocycles,
    bars: Bars,
    top: int,
    a: int,
    b: int,
    at: float,
) -> None:
    """Add the link a component at a time, each from its least vertex, the root."""
    link, unreached, label_of = graph.link, graph.unreached, loops.label_of
    for word in range(len(link)):
        unreached[word] = link[word]
    root = first(link)  # its triangle was spent on labelling ab
    while root != NONE:
        _add_component(graph, cavities, bars, a, b, root, at)
        root = first(unreached)
        if root != NONE:
            ab, ar, br = _edge(a, b), _edge(a, root), _edge(b, root)
            if breaks_rule(loops, label_of[ab], label_of[ar], label_of[br], EMPTY):
                bars.table[1, settle(loops), DEATH] = at
            elif top == 2:
                _mark(graph, cavities, a, b, root, create(cavities, open_bar(bars, 2, at)))


@bare_op
def _add_component(
    graph: Graph, cavities: Cocycles, bars: Bars, a: int, b: int, root: int, at: float
) -> None:
    """Search breadth first. An edge to a new vertex labels its triangle; any other is checked."""
    neighbours, unreached, queue = graph.neighbours, graph.unreached, graph.queue
    unreached[root >> 6] ^= bit(root)
    queue[0], done, queued = root, 0, 1
    while done < queued:
        p = queue[done]
        done += 1
        if cavities.counters[LIVING]:
            _check_tetrahedra(graph, cavities, bars, a, b, p, at)
        elif first(unreached) == NONE:
            break
        for word in range(len(unreached)):
            reached = neighbours[p, word] & unreached[word]
            unreached[word] ^= reached
            touched = _touched(graph, a, b, p, word) if cavities.counters[LIVING] else 0
            while reached:
                v = lowest(reached, word)
                reached ^= bit(v)
                queue[queued] = v
                queued += 1
                if touched & bit(v):
                    _label_triangle(graph, cavities, a, b, p, v)


@bare_op
def _check_tetrahedra(
    graph: Graph, cavities: Cocycles, bars: Bars, a: int, b: int, p: int, at: float
) -> None:
    """Add abpv for each v that was reached and still waits in the queue. Each may fill a cavity."""
    link, label_of = graph.link, cavities.label_of
    link[p >> 6] ^= bit(p)  # so that each edge pv is met once
    abp = label_of[_triangle(a, b, p)]
    for word in range(len(link)):
        rest = graph.neighbours[p, word] & link[word] & ~graph.unreached[word]
        rest &= _touched(graph, a, b, p, word)
        while rest:
            v = lowest(rest, word)
            rest ^= bit(v)
            abv, apv, bpv = _triangle(a, b, v), _triangle(a, p, v), _triangle(b, p, v)
            if breaks_rule(cavities, abp, label_of[abv], label_of[apv], label_of[bpv]):
                bars.table[2, settle(cavities), DEATH] = at


@bare_op
def open_bar(bars: Bars, dimension: int, birth: float) -> int:
    """Begin a bar that has not ended, and return its number."""
    bar: int = bars.counts[dimension]
    bars.counts[dimension] += 1
    bars.table[dimension, bar, BIRTH], bars.table[dimension, bar, DEATH] = birth, np.inf
    return bar


@bare_op
def _edge(a: int, b: int) -> np.uint64:
    """The number of an edge. Unsigned numbers spare the test for an index from the end."""
    high = max(a, b)
    return np.uint64((high * (high - 1) >> 1) + min(a, b))


@bare_op
def _triangle(a: int, b: int, c: int) -> np.uint64:
    """The number of a triangle: those with a lower top vertex come first."""
    low, high = min(a, b), max(a, b)
    low, middle, high = min(low, c), max(low, min(high, c)), max(high, c)
    below = np.uint64(high * (high - 1) * (high - 2)) // np.uint64(6)
    return below + np.uint64((middle * (middle - 1) >> 1) + low)
