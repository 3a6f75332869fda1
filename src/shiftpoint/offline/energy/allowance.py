"""What autocorrelation adds to the energy statistic, so that it can be taken off again.

Without a change, the statistic is about a sum of centred chi-squares, one for each column. Memory
multiplies each by its inflation, which both widens the statistic and shifts it.
"""

import math
from collections.abc import Sequence

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.memory import MOST_MEMORY, lag_sums, memory
from shiftpoint.core.ranks import normal_scores
from shiftpoint.offline.energy.pieces import Piece

CUT_PRICE = 2.0
"""Times log n: Schwarz's price of a place and a level. More takes a run of steps for memory, and
less takes slow waves for steps."""

TAIL = 2.0
"""Laurent and Massart: a far quantile of weighted chi-squares follows the weights' norm, plus the
largest weight times the root of -log of the tail's chance. That is about 2 at one split."""


class Allowance:
    """The memory of each column about the segments after each split of the whole greedy `path`.

    Changes that are yet to be tested would pass for memory, and hide the one under test. So each
    column is taken about as many later cuts as an autoregression finds worth their price.
    """

    def __init__(self, whole: Piece, path: Sequence[tuple[Piece, list[Piece]]]) -> None:
        scores = np.array([normal_scores(column) for column in whole.columns])
        n, cuts = scores.shape[1], np.arange(len(path) + 1)[:, None]

        def sums(piece: Piece) -> Floats:
            return lag_sums(scores[:, piece.start : piece.stop], n)

        changes = [sums(left) + sums(right) - sums(piece) for piece, (left, right) in path]
        self._memory = memory(np.stack([sums(whole), *changes], axis=1).cumsum(axis=1), n, cuts + 1)
        self._clear_cuts = (self._memory.cost + CUT_PRICE * math.log(n) * cuts).argmin(axis=0)
        self._neighbours = whole.scan.neighbours(whole.columns)
        self._power = whole.scan.exponent / 2

    def discount(self, statistic: float, cuts: int) -> tuple[float, float]:
        """The statistic of cut number `cuts`, as if the noise were independent; the inflation."""
        # The block after a split ends somewhere too, and that is what the next cut marks.
        proposed = min(cuts + 1, len(self._memory.cost) - 1)
        chosen = np.maximum(self._clear_cuts, proposed), np.arange(len(self._clear_cuts))
        each = self._memory.inflation[chosen]
        factor = float((np.linalg.norm(each) + TAIL * each.max()) / (len(each) ** 0.5 + TAIL))
        # The mean distance within a regime, from that of neighbours, which steps hardly touch.
        likeness = min(self._memory.correlation[chosen].mean(), MOST_MEMORY)
        distance = self._neighbours / (1 - likeness) ** self._power
        return float(statistic - self._power * distance * (each.mean() - 1)) / factor, factor
