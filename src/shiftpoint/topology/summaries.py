"""Numbers and curves from the bars of many diagrams, and from the pairs behind them.

The bars of diagram i are `bars[starts[i] : stops[i]]`, finite and in order of birth. The *tent* of
a bar rises from its birth and falls to its death at a slope of 1.
"""

import math

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel

NUMBERS = ("count", "entropy", "amplitude", "bottleneck", "wasserstein", "first", "last")
"""What `summarise` writes. The last two are the least birth and the greatest death."""

COUNT, ENTROPY, AMPLITUDE, BOTTLENECK, WASSERSTEIN, FIRST, LAST = range(len(NUMBERS))

CURVES = ("betti", "landscape", "silhouette")
BETTI, LANDSCAPE, SILHOUETTE = range(len(CURVES))


@kernel
def summarise(bars: Floats, starts: Ints, stops: Ints, power: float, numbers: Floats) -> None:
    """Fill a row of `numbers`, which are 0 at first, for each diagram."""
    for diagram in range(len(starts)):
        whole = longest = 0.0
        for bar in range(starts[diagram], stops[diagram]):
            whole += bars[bar, 1] - bars[bar, 0]
            longest = max(longest, bars[bar, 1] - bars[bar, 0])
        if not longest:
            continue
        row, reached, cubes, powers = numbers[diagram], -np.inf, 0.0, 0.0
        for bar in range(starts[diagram], stops[diagram]):
            birth, death = bars[bar, 0], bars[bar, 1]
            if death > birth:
                # In units of the longest bar, no power overflows.
                share, length = (death - birth) / whole, (death - birth) / longest
                row[COUNT] += 1
                row[ENTROPY] -= share * math.log2(share) if share else 0.0
                powers += length**power
                if death > reached:  # the part of its tent that the earlier ones do not cover
                    cubes += length**3 - (max(reached - birth, 0.0) / longest) ** 3
                    reached = death
        row[AMPLITUDE] = longest**1.5 * math.sqrt(cubes / 12)
        row[BOTTLENECK], row[WASSERSTEIN] = longest / 2, longest / 2 * powers ** (1 / power)
        row[FIRST], row[LAST] = bars[starts[diagram], 0], reached


@kernel
def moments(pairs: Floats) -> Floats:
    """The mean and the deviation of each row."""
    found, count = np.empty((len(pairs), 2)), pairs.shape[1]
    for row in range(len(pairs)):
        mean, squares = pairs[row].sum() / count, 0.0
        for value in pairs[row]:
            squares += (value - mean) ** 2
        found[row, 0], found[row, 1] = mean, math.sqrt(squares / count)
    return found


@kernel
def deciles(lengths: Floats, order: Ints) -> Floats:
    """Those of each row, which `order` sorts."""
    found = np.empty((len(order), 9))
    for row in range(len(order)):
        for k in range(9):
            below, tenths = divmod((k + 1) * (order.shape[1] - 1), 10)
            low, high = (
                lengths[row, order[row, below]],
                lengths[row, order[row, below + (tenths > 0)]],
            )
            found[row, k] = low + tenths / 10 * (high - low)
    return found


@kernel
def sample(
    bars: Floats, starts: Ints, stops: Ints, kind: int, grids: Floats, curves: Floats
) -> None:
    """Fill `curves` (diagrams, layers, bins), which are 0 at first, at each diagram's grid."""
    bins = grids.shape[1]
    tent = np.empty(bins)
    for diagram in range(len(starts)):
        grid, curve, whole = grids[diagram], curves[diagram], 0.0
        for bar in range(starts[diagram], stops[diagram]):
            whole += bars[bar, 1] - bars[bar, 0]
        for bar in range(starts[diagram], stops[diagram] if whole else 0):
            birth, death = bars[bar, 0], bars[bar, 1]
            for k in range(bins):
                tent[k] = max(min(grid[k] - birth, death - grid[k]), 0.0)
            if kind == BETTI:
                for k in range(bins):
                    curve[0, k] += (birth <= grid[k]) & (grid[k] < death)
            elif kind == SILHOUETTE:
                for k in range(bins):
                    curve[0, k] += (death - birth) / whole * tent[k]
            else:  # each layer keeps the higher value, and hands the lower one down
                for layer in range(len(curve)):
                    for k in range(bins):
                        held = curve[layer, k]
                        curve[layer, k], tent[k] = max(held, tent[k]), min(held, tent[k])
