"""The three questions asked of one cost, each sent to the search that suits it."""

import math
from typing import NamedTuple

import numpy as np

from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import portion
from shiftpoint.models.cost import Cost, DirectCost, SweptCost, check_memory
from shiftpoint.models.normal import mean_cost
from shiftpoint.offline.exact.direct import direct_splits, search_direct
from shiftpoint.offline.exact.levels import search_level_layer, search_levels
from shiftpoint.offline.exact.swept import search_swept, swept_sides
from shiftpoint.offline.exact.trail import Solution, Trail, first_opening, follow

MOST_UNPRUNED_WORK = 1e11
"""Steps of a few nanoseconds: several minutes."""


class Split(NamedTuple):
    """The best single change in some rows, how far it lowers their cost, and their cost before."""

    row: int
    fall: float
    whole: float


def by_penalty(cost: Cost, penalty: float, min_size: int) -> Solution:
    """The changes that minimise the cost plus `penalty` for each."""
    # A fall in cost within the rounding is no evidence of a change.
    penalty = max(penalty, cost.rounding)
    if _has_tuned_search(cost, min_size):
        return search_levels(cost.tables[:, 0], penalty)
    _check_work(cost, passes=1)
    opening = first_opening(cost.n)
    trail = Trail(opening, np.full(cost.n + 1, np.inf), opening, np.zeros(cost.n + 1, np.uint32))
    _search(cost, trail, penalty, min_size)
    changes = follow(trail.links)
    return Solution(changes, float(trail.best[-1]) - penalty * len(changes))


def by_count(cost: Cost, most: int, min_size: int) -> list[Solution]:
    """The best segmentation with each number of changes from 0 to `most`, a layer at a time."""
    _check_work(cost, passes=most - 1 if isinstance(cost, DirectCost) else most + 1)
    check_memory(
        f"finding exactly {most:,} changes in these {cost.n:,} rows",
        4 * (most + 1) * cost.n,
        "give a penalty instead",
    )
    links = np.zeros((most + 1, cost.n + 1), np.uint32)
    opening, solutions = first_opening(cost.n), []
    for count in range(most + 1):
        best = np.full(cost.n + 1, np.inf)
        # Of the last layer only the end of the series matters.
        first_stop = cost.n if count == most else (count + 1) * min_size
        trail = Trail(opening, best, best, links[count])
        with portion(count / (most + 1), (count + 1) / (most + 1)):
            # The first layer has one start and the last one stop, so they need no pruning.
            if 0 < count < most and _has_tuned_search(cost, min_size):
                search_level_layer(cost.tables[:, 0], trail, first_start=count)
            else:
                _search(cost, trail, 0.0, min_size, first_stop)
        changes = [cost.n]
        for layer in range(count, 0, -1):
            changes.append(int(links[layer, changes[-1]]))
        solutions.append(Solution(np.array(changes[:0:-1], dtype=np.int64), float(best[-1])))
        opening = best
    return solutions


def best_split(cost: Cost, start: int, stop: int, min_size: int) -> Split:
    """The best change within `start:stop`. Its fall is -inf if the rows are too few."""
    places = range(start + min_size, stop - min_size + 1)
    if isinstance(cost, SweptCost):
        heads, tails = swept_sides(cost, start, stop)
        whole, parts = float(heads[stop]), heads[places] + tails[places]
    else:
        assert isinstance(cost, DirectCost)
        whole, parts = direct_splits(cost, start, stop, places)
    if not places or not parts[best := int(parts.argmin())] < math.inf:
        return Split(start, -math.inf, whole)
    return Split(places[best], whole - float(parts[best]), whole)


def _has_tuned_search(cost: Cost, min_size: int) -> bool:
    is_mean = isinstance(cost, DirectCost) and cost.evaluate is mean_cost
    return is_mean and min_size == 1 and cost.tables.shape[1] == 1


def _search(cost: Cost, trail: Trail, penalty: float, min_size: int, first_stop: int = 1) -> None:
    if isinstance(cost, SweptCost):
        search_swept(cost, trail, penalty, min_size)
    else:
        assert isinstance(cost, DirectCost)
        search_direct(cost, trail, penalty, min_size, first_stop)


def _check_work(cost: Cost, passes: int) -> None:
    work_per_pair = passes * cost.work / 2
    if not cost.prune and work_per_pair * cost.n**2 > MOST_UNPRUNED_WORK:
        raise InputError(
            f"this cost allows no pruning, so the search would try every segment of {cost.n:,} "
            f"rows, and its limit is {math.sqrt(MOST_UNPRUNED_WORK / work_per_pair):,.0f}; use "
            "binary_segmentation, or a cost that can be pruned, such as Custom(cost, prune=True)"
        )
