"""The tuned search for changes of mean in one column, with segments of any length.

Stops come in blocks, and each loop runs over a whole block or over all candidates with nothing
carried between its steps, so that it vectorises. A candidate is dropped once no level is left at
which it would be the best start: the dual test of DUST (Querne, Runge and Truong).

Values leave out the squares of the data, so a start s has the value
`opening - (sums[t] - sums[s])**2 / (t - s)` at the stop t.
"""

import math

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.progress import resume
from shiftpoint.offline.exact.trail import Links, Solution, Trail, follow

BLOCK = 32
"""Longer blocks prune less often, but more often have to try the starts inside them."""

FIRST_CAPACITY = 256
"""Room for candidates. Noisy data keep a few dozen; a smooth curve can keep far more."""

# The rows of the table of candidates. VALUE is at the last settled stop.
START, SUM, OPENING, VALUE, MARGIN = range(5)

# Where each row of the block begins. In one flat array the compiler sees that they do not overlap.
STOP, STOP_SUM, BEST, WINNER, BOUND = range(0, 5 * BLOCK, BLOCK)


def search_levels(sums: Floats, penalty: float) -> Solution:
    """The best changes, from the running sums of the column."""
    links, unused = np.zeros(len(sums), np.uint32), np.empty(0)
    _run(sums, unused, unused, links, penalty, 0)
    changes = follow(links)
    return Solution(changes, _total(sums, changes))


def search_level_layer(sums: Floats, trail: Trail, first_start: int) -> None:
    """Fill in one layer of a fixed number of changes. Openings are finite from `first_start` on."""
    _run(sums, trail.opening, trail.best, trail.links, 0.0, first_start)


def _run(
    sums: Floats, given: Floats, best: Floats, links: Links, penalty: float, first_start: int
) -> None:
    """A layer has `given` openings and fills in `best`. A penalised search saves their memory."""
    candidates, count = np.zeros((MARGIN + 1, FIRST_CAPACITY)), np.ones(1, np.int64)
    if len(given):
        candidates[:VALUE, 0] = first_start, sums[first_start], given[first_start]

    def advance(position: int, budget: int) -> int:
        nonlocal candidates
        if count[0] + BLOCK > candidates.shape[1]:
            candidates = np.hstack([candidates, np.empty_like(candidates)])
        return _advance(sums, given, best, links, candidates, count, penalty, position, budget)

    resume(advance, len(sums), start=first_start + 1)


@kernel
def _total(sums: Floats, changes: Ints) -> float:
    total, start = 0.0, 0
    for k in range(len(changes) + 1):
        stop = changes[k] if k < len(changes) else len(sums) - 1
        total -= (sums[stop] - sums[start]) ** 2 / (stop - start)
        start = stop
    return total


@kernel
def _advance(
    sums: Floats,
    given: Floats,
    best: Floats,
    links: Links,
    candidates: Floats,
    counter: Ints,
    penalty: float,
    first: int,
    budget: int,
) -> int:
    """Settle stops until the budget or the room is spent, and return the next one."""
    count = counter[0]
    starts, start_sums = candidates[START], candidates[SUM]
    openings, values, margins = candidates[OPENING], candidates[VALUE], candidates[MARGIN]
    block = np.zeros(BOUND + BLOCK)
    while first < len(sums) and budget > 0 and count + BLOCK <= len(starts):
        block_sums = sums[first : first + BLOCK]
        width, first_stop = len(block_sums), float(first)
        for k in range(width):
            block[STOP + k], block[STOP_SUM + k] = first_stop + np.int32(k), block_sums[k]
            block[BEST + k] = math.inf

        incumbent = np.searchsorted(starts[:count], float(links[first - 1]))
        _offer(block, starts[incumbent], start_sums[incumbent], openings[incumbent])
        allowance = _allowance(block, width, first_stop - 1, sums[first - 1])
        for k in range(count):
            if values[k] <= allowance and k != incumbent:
                _offer(block, starts[k], start_sums[k], openings[k])

        # A start inside the block can win only if the best value, with the squares put back,
        # rises above its opening by the end of the block.
        squares = 0.0
        for k in range(width - 1):
            squares += (block_sums[k + 1] - block_sums[k]) ** 2
        for k in range(width - 1):
            opening = given[first + k] if len(given) else block[BEST + k] + penalty
            if opening < block[BEST + width - 1] + squares:
                _offer(block, block[STOP + k], block_sums[k], opening)
            squares -= (block_sums[k + 1] - block_sums[k]) ** 2

        new_links = links[first:]
        new_starts, new_sums, new_openings = starts[count:], start_sums[count:], openings[count:]
        for k in range(width):
            new_links[k] = block[WINNER + k]
            new_starts[k], new_sums[k] = block[STOP + k], block[STOP_SUM + k]
            new_openings[k] = block[BEST + k] + penalty
        for k in range(width if len(given) else 0):
            best[first + k], new_openings[k] = block[BEST + k], given[first + k]
        count += width
        budget -= count
        first += width
        winner = block[WINNER + width - 1]
        count = _prune(starts, start_sums, openings, values, margins, count, winner)
    counter[0] = count
    return first


@op
def _offer(block: Floats, start: float, start_sum: float, opening: float) -> None:
    """Try one start at every later stop of the block."""
    for k in range(BLOCK):
        length, best, winner = block[STOP + k] - start, block[BEST + k], block[WINNER + k]
        value = opening - (block[STOP_SUM + k] - start_sum) ** 2 / length
        value = value if length > 0 else math.inf
        wins = (value < best) | ((value == best) & (start < winner))
        # Without the additions these compile to masked stores, which are slow.
        block[BEST + k] = min(best, value) + 0.0
        block[WINNER + k] = winner + (start - winner if wins else 0.0)


@op
def _allowance(block: Floats, width: int, before: float, sum_before: float) -> float:
    """A start whose value before the block is above this wins nowhere in it."""
    for k in range(BLOCK):
        explained = (block[STOP_SUM + k] - sum_before) ** 2 / (block[STOP + k] - before)
        block[BOUND + k] = block[BEST + k] + explained
    most = -math.inf
    for k in range(width):
        most = max(most, block[BOUND + k])
    return most


@op
def _prune(
    starts: Floats,
    sums: Floats,
    openings: Floats,
    values: Floats,
    margins: Floats,
    count: int,
    winner: float,
) -> int:
    """Bring the values up to the newest candidate, drop what cannot win, and count the rest.

    A start beats the newest one only for levels within `reach` of the mean since it, and loses
    to the start before it for levels within `shadow` of the mean between the two. If the shadow
    covers the reach, no level is left.
    """
    newest = count - 1
    stop, stop_sum, stop_opening = starts[newest], sums[newest], openings[newest]
    values[0] = openings[0] - (stop_sum - sums[0]) ** 2 / (stop - starts[0])
    margins[0] = stop_opening - values[0]
    for before in range(newest - 1):
        k = before + 1
        per_since, per_between = 1 / (stop - starts[k]), 1 / (starts[k] - starts[before])
        mean_since = (stop_sum - sums[k]) * per_since
        mean_between = (sums[k] - sums[before]) * per_between
        value = openings[k] - (stop_sum - sums[k]) * mean_since
        reach_squared = (stop_opening - value) * per_since
        shadow_squared = (openings[k] - openings[before]) * per_between + mean_between**2
        # This is |distance| + reach < shadow, without square roots.
        distance_squared = (mean_since - mean_between) ** 2
        spare = shadow_squared - distance_squared - reach_squared
        # A tie counts as covered, or a constant stretch would keep all its starts.
        covered = (spare >= 0) & (spare * spare >= 4 * distance_squared * reach_squared)
        values[k] = value
        margins[k] = -1.0 if covered else reach_squared
    values[newest], margins[newest] = stop_opening, 0.0
    kept = 0
    for k in range(count):
        start = starts[k]
        starts[kept], sums[kept], openings[kept], values[kept] = (
            start,
            sums[k],
            openings[k],
            values[k],
        )
        kept += (margins[k] >= 0) | (start == winner)
    return kept
