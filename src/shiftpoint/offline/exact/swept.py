"""The search for costs that grow all segments together: PELT, dropping starts oldest first."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import generic
from shiftpoint.core.progress import resume
from shiftpoint.models.cost import Sweep, SweptCost
from shiftpoint.offline.exact.trail import Links, Trail


def search_swept(cost: SweptCost, trail: Trail, penalty: float, min_size: int) -> None:
    """Fill in the trail."""
    _run(cost, trail, penalty, min_size, 0, cost.n, prune=cost.prune)


def swept_sides(cost: SweptCost, start: int, stop: int) -> tuple[Floats, Floats]:
    """The costs of `start:t` and of `t:stop`, indexed by t."""
    # With only one start open, the best value at each stop is the cost from that start.
    opening, heads = np.full((2, stop + 1), np.inf)
    opening[start] = 0.0
    trail = Trail(opening, heads, heads, np.zeros(stop + 1, np.uint32))
    return heads, _run(cost, trail, 0.0, 1, start, stop, prune=False)


def _run(
    cost: SweptCost,
    trail: Trail,
    penalty: float,
    min_size: int,
    start: int,
    stop: int,
    *,
    prune: bool,
) -> Floats:
    """Search the rows `start:stop`, and return the costs of the segments that end at `stop`."""
    costs, oldest = np.empty(stop + 1), np.full(stop + min_size + 1, start)
    search = _swept_search(cost.sweep)

    def advance(position: int, budget: int) -> int:
        limits = min_size, prune, position, int(budget / cost.work)
        return search(cost.tables, *trail, costs, oldest, penalty, *limits)

    resume(advance, stop + 1, start=start + 1)
    return costs


@generic
def _swept_search(sweep: Sweep) -> Callable[..., int]:
    def swept_search(
        tables: Any,
        opening: Floats,
        best: Floats,
        onward: Floats,
        links: Links,
        costs: Floats,
        oldest: Ints,
        penalty: float,
        min_size: int,
        prune: bool,
        stop: int,
        budget: int,
    ) -> int:
        """Settle stops until the budget is spent. `oldest[t]` is the first start left at t."""
        while stop < len(best) and budget > 0:
            first = oldest[stop]
            sweep(tables, first, stop, costs)
            allowed = max(stop - min_size + 1, first)
            openings, candidates = opening[first:allowed], costs[first:allowed]
            least, winner = np.inf, 0
            for k in range(len(openings)):
                if openings[k] + candidates[k] < least:
                    least, winner = openings[k] + candidates[k], first + k
            best[stop], onward[stop], links[stop] = least, least + penalty, winner
            # A start that loses to `stop` now always will, but `stop` can only take over later.
            kept = oldest[stop + min_size - 1]
            while prune and kept < allowed and opening[kept] + costs[kept] > opening[stop]:
                kept += 1
            oldest[stop + min_size] = kept
            budget -= stop - first
            stop += 1
        return stop

    return swept_search
