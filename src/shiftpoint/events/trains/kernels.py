"""The sums behind the similarity indices, each in one pass over two sorted trains."""

import math

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.sets import nearest

GRID_STEP = 0.6
GRID_REACH = 14
"""In bandwidths, and in steps to each side: the integral is then good to 1e-10."""

PAIR_REACH = 12.0
"""In bandwidths. Further apart, two events add under 1e-15."""


@kernel
def filter_sum(x: Floats, y: Floats, bandwidth: float) -> float:
    """The sum of exp(-|x_i - y_j| / bandwidth) over all pairs."""
    i = j = 0
    of_x = of_y = total = 0.0
    now = min(x[0], y[0])
    while i < len(x) or j < len(y):
        from_x = j == len(y) or (i < len(x) and x[i] <= y[j])
        time = x[i] if from_x else y[j]
        fading = math.exp((now - time) / bandwidth)
        of_x, of_y, now = of_x * fading, of_y * fading, time
        total += of_y if from_x else of_x
        of_x, of_y, i, j = of_x + from_x, of_y + (not from_x), i + from_x, j + (not from_x)
    return total


@kernel
def gaussian_sum(x: Floats, y: Floats, bandwidth: float) -> float:
    """The sum of exp(-(x_i - y_j)^2 / (2 bandwidth)^2) over all pairs that are near."""
    total, first, reach = 0.0, 0, PAIR_REACH * bandwidth
    for time in x:
        while first < len(y) and y[first] < time - reach:
            first += 1
        j = first
        while j < len(y) and y[j] <= time + reach:
            total += math.exp(-(((time - y[j]) / (2 * bandwidth)) ** 2))
            j += 1
    return total


@kernel
def smoothed(steps: Floats, size: int) -> Floats:
    """A bell around each event, whose time is given in steps, on a grid of `size` steps."""
    heights = np.zeros(size + 2 * GRID_REACH + 1)
    half_square = GRID_STEP**2 / 2
    shrink = math.exp(-2 * half_square)
    for time in steps:
        first = int(time)
        distance = first - time - (GRID_REACH - 1)
        height = math.exp(-half_square * distance**2)
        ratio = math.exp(-half_square * (2 * distance + 1))
        for k in range(2 * GRID_REACH):
            heights[first + k] += height
            height *= ratio
            ratio *= shrink
    return heights


@kernel
def nearest_mean(x: Floats, y: Floats, bandwidth: float) -> float:
    """The mean over x of exp(-distance to the nearest y / bandwidth)."""
    total, j = 0.0, 0
    for time in x:
        distance, j = nearest(time, y, j)
        total += math.exp(-distance / bandwidth)
    return total / len(x)


@kernel
def coincidences(x: Floats, y: Floats) -> int:
    """Pairs closer than half of each gap next to either event. Times are distinct in each train."""
    count = i = j = 0
    while i < len(x) and j < len(y):
        # Only neighbours in the merged order can be that close.
        count += 2 * abs(x[i] - y[j]) < min(_room(x, i), _room(y, j))
        ahead = x[i] < y[j]
        i, j = i + ahead, j + (not ahead)
    return count


@kernel
def gap_agreement(x: Floats, y: Floats, length: float) -> float:
    """The integral over (0, length] of the shorter of the two current gaps over the longer."""
    i = j = 0
    total = now = last_x = last_y = 0.0
    while now < length:
        next_x = x[i] if i < len(x) else length
        next_y = y[j] if j < len(y) else length
        gap_x, gap_y, until = next_x - last_x, next_y - last_y, min(next_x, next_y)
        if until > now:
            total += (until - now) * min(gap_x, gap_y) / max(gap_x, gap_y)
        moves_x, moves_y = next_x <= next_y, next_y <= next_x
        last_x, last_y = until if moves_x else last_x, until if moves_y else last_y
        i, j, now = i + moves_x, j + moves_y, until
    return total


@op
def _room(times: Floats, k: int) -> float:
    before: float = times[k] - times[k - 1] if k > 0 else math.inf
    after: float = times[k + 1] - times[k] if k + 1 < len(times) else math.inf
    return min(before, after)
