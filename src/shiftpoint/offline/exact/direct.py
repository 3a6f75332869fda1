"""The generic search: branch and bound over the starts, for a block of stops at a time.

It rests on C(s, t) >= C(s, u) + C(u, t). Take a checkpoint u just before the block. A start s can
win at a stop t of the block only if its value at u, `opening[s] + C(s, u)`, is below
`best[t] - C(u, t)`; the largest of these is the block's allowance. Starts are the leaves of a tree,
and each node remembers the least value of its starts at a checkpoint of its own. So one
evaluation clears a whole node, and a block looks at O(log n) nodes however long the segment is.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import generic, op
from shiftpoint.core.progress import chunks, resume
from shiftpoint.models.cost import DirectCost, Evaluate
from shiftpoint.offline.exact.trail import Links, Trail

BLOCK = 8
"""Longer blocks share more of the bounding, but try more recent starts one by one."""

FAN_BITS = 3
"""A node has 2**3 children. Fewer make the tree dearer to build, and more make it dearer to use."""


def search_direct(
    cost: DirectCost, trail: Trail, penalty: float, min_size: int, first_stop: int = 1
) -> None:
    """Fill in the trail from `first_stop` on."""
    # A lag as long as the series leaves every start recent, so that all are tried.
    lag = (cost.lag or min_size) if cost.prune else cost.n
    # The node of level k that ends at e is number e / 2**(3 k) in its level, and levels halve.
    nodes = np.full(2 * (cost.n >> FAN_BITS) + 2, np.nan)
    search = _bind(_block_search, cost)

    def advance(position: int, budget: int) -> int:
        limits = min_size, lag, position, int(budget / cost.work)
        reached: int = search(cost.tables, *trail, nodes, penalty, cost.rounding, *limits)
        return reached

    resume(advance, cost.n + 1, start=first_stop)


def direct_splits(cost: DirectCost, start: int, stop: int, places: range) -> tuple[float, Floats]:
    """The cost of the rows `start:stop` whole, and in two parts at each of the places."""
    parts, split_each = np.empty(len(places)), _bind(_split_each, cost)
    for first, last in chunks(len(parts), 2 * cost.work):
        split_each(cost.tables, start, stop, places[first], parts[first:last])
    return float(_bind(_whole, cost)(cost.tables, start, stop)), parts


def _bind(factory: Any, cost: DirectCost) -> Any:
    return (factory if cost.compiled else factory.__wrapped__)(cost.evaluate)


@generic
def _whole(evaluate: Evaluate) -> Evaluate:
    def whole(tables: Any, start: int, stop: int) -> float:
        return evaluate(tables, start, stop)

    return whole


@generic
def _split_each(evaluate: Evaluate) -> Callable[..., None]:
    def split_each(tables: Any, start: int, stop: int, first: int, parts: Floats) -> None:
        for k in range(len(parts)):
            parts[k] = evaluate(tables, start, first + k) + evaluate(tables, first + k, stop)

    return split_each


@generic
def _block_search(evaluate: Evaluate) -> Callable[..., int]:
    def block_search(
        tables: Any,
        opening: Floats,
        best: Floats,
        onward: Floats,
        links: Links,
        nodes: Floats,
        penalty: float,
        rounding: float,
        min_size: int,
        lag: int,
        first: int,
        budget: int,
    ) -> int:
        """Settle the stops from `first` on until the budget is spent, and return the next one."""
        from_checkpoint, openings_needed = np.empty(BLOCK), np.empty(BLOCK)

        def offer(start: int, first: int, last: int) -> bool:
            """Try one start at the stops `first:last`, and tell whether it won any."""
            won = False
            for stop in range(max(first, start + min_size), last):
                value = opening[start] + evaluate(tables, start, stop)
                if value < best[stop] or (value == best[stop] and start < links[stop]):
                    best[stop], onward[stop], links[stop] = value, value + penalty, start
                    won = True
            return won

        def offer_from(oldest: int, first: int, last: int) -> None:
            """Try the starts in order, as each opens with the best of those before it."""
            # A segment costs at least what its rows cost one by one, which rules out most.
            if lag == 1:
                needed = -math.inf
                for start in range(last - 2, oldest - 1, -1):
                    needed = max(needed, best[start + 1]) - evaluate(tables, start, start + 1)
                    openings_needed[start - oldest] = needed
            for start in range(oldest, last - min_size):
                if opening[start] < (math.inf if lag > 1 else openings_needed[start - oldest]):
                    offer(start, first, last)

        def allowance(first: int, last: int) -> float:
            most = -math.inf
            for stop in range(first, last):
                most = max(most, best[stop] - from_checkpoint[stop - first])
            # Without the margin, rounding would keep every start of a constant stretch in play.
            return most - rounding

        def node_value(level: int, end: int) -> float:
            """The least value of the node's starts, `lag` rows after the last of them."""
            slot = (len(nodes) >> level) + (end >> FAN_BITS * level) - 1
            if math.isnan(nodes[slot]):
                least = math.inf
                for start in range(end - (1 << FAN_BITS * level), end):
                    least = min(least, opening[start] + evaluate(tables, start, end - 1 + lag))
                nodes[slot] = least
            value: float = nodes[slot]
            return value

        def all_lose(end: int, checkpoint: int, allowed: float) -> bool:
            """Whether no start before `end` can win, going by the best value just after it."""
            stop = end - 1 + max(lag, min_size)
            if stop + lag > checkpoint or best[stop] == math.inf:
                return False
            return bool(best[stop] + evaluate(tables, stop, checkpoint) >= allowed)

        def offer_older(recent: int, incumbent: int, first: int, last: int) -> tuple[bool, int]:
            """Walk back through the tree. Tell whether any start won, and the steps taken."""
            checkpoint, end, steps = first - lag, min(recent, last - min_size), 0
            for stop in range(first, last):
                from_checkpoint[stop - first] = evaluate(tables, checkpoint, stop)
            allowed, won = allowance(first, last), False
            while end > 0 and not (end <= incumbent and all_lose(end, checkpoint, allowed)):
                # Take the largest node that ends here, then its last child, until one clears.
                # A node that holds the incumbent would not.
                room, level = end - incumbent - 1 if end > incumbent else end, 0
                while end + lag <= recent and _is_node(level + 1, end, room):
                    level += 1
                if level > 0:
                    since = evaluate(tables, end - 1 + lag, checkpoint)
                    while level > 0 and node_value(level, end) + since < allowed:
                        level -= 1
                end -= 1 << FAN_BITS * level
                steps += 1
                if level == 0 and end != incumbent:
                    hopeful = opening[end] + evaluate(tables, end, checkpoint) < allowed
                    if hopeful and offer(end, first, last):
                        allowed, won = allowance(first, last), True
            return won, steps

        while first < len(best) and budget > 0:
            last = min(first + BLOCK, len(best))
            recent, incumbent = max(first - 2 * lag + 1, 0), int(links[first - 1])
            # The last winner and the recent starts mostly win, which makes the allowance tight.
            if incumbent < recent:
                offer(incumbent, first, last)
            offer_from(recent, first, last)
            budget -= BLOCK * (last - recent)
            if min(recent, last - min_size) > 0:
                won, steps = offer_older(recent, incumbent, first, last)
                budget -= BLOCK * steps
                if won:
                    offer_from(first, first, last)
            first = last
        return first

    return block_search


@op
def _is_node(level: int, end: int, room: int) -> bool:
    size = 1 << FAN_BITS * level
    return end & (size - 1) == 0 and size <= room
