"""What autocorrelation adds to the energy statistic, so that it can be taken off again.

Without a change, the statistic is a weighted sum of centred chi-squares. Memory multiplies each by
its inflation. That widens the statistic, and also shifts it, the more so the more columns it has.
"""

import math
from collections.abc import Sequence

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.memory import (
    MOST_MEMORY,
    correlation,
    inflation,
    lag_sums,
    normal_scores,
    unbiased,
)
from shiftpoint.offline.energy.pieces import Piece

CUT_PRICE = 3.0
"""Times log n: the modified Schwarz criterion's price of a step."""

NO_NOISE = 1e-9
"""A sum of squared scores under this is the rounding of the running totals."""


class Allowance:
    """The memory of each column about the segments after each split of the whole greedy `path`.

    Changes that are yet to be tested would pass for memory, and hide the one under test. So each
    column is taken about as many later cuts as an autoregression finds worth their price.
    """

    def __init__(self, whole: Piece, path: Sequence[tuple[Piece, list[Piece]]]) -> None:
        scores = np.array([normal_scores(column) for column in whole.columns])

        def sums(piece: Piece) -> Floats:
            return lag_sums(scores[:, piece.start : piece.stop])

        changes = [sums(left) + sums(right) - sums(piece) for piece, (left, right) in path]
        squares, products = np.cumsum([sums(whole), *changes], axis=0).swapaxes(0, 1)
        squares[squares < NO_NOISE] = 0
        n, cuts = scores.shape[1], np.arange(len(squares))[:, None]
        seen = correlation(squares, products)
        shocks = np.maximum(squares * (1 - np.maximum(seen, 0) ** 2), NO_NOISE)
        self._clear_cuts = (n * np.log(shocks) + CUT_PRICE * math.log(n) * cuts).argmin(axis=0)
        self._memories = unbiased(seen, n, cuts + 1)
        self._neighbours = whole.scan.neighbours(whole.columns)
        self._exponent = whole.scan.exponent

    def discount(self, statistic: float, cuts: int) -> tuple[float, float]:
        """The statistic of cut number `cuts`, as if the noise were independent; the inflation."""
        depths = np.maximum(self._clear_cuts, cuts)
        memories = self._memories[depths, np.arange(len(depths))]
        factor, usual = inflation(memories.max()), min(max(memories.mean(), 0.0), MOST_MEMORY)
        # The shift is twice the sum, over all lags, of how much nearer rows are than by chance.
        nearer = self._neighbours * ((1 - usual) ** (-self._exponent / 2) - 1)
        return (statistic - nearer * (1 + factor)) / factor, factor
