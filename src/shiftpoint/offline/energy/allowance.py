"""What autocorrelation adds to the energy statistic, so that it can be taken off again.

Without a change, the statistic is about a sum of centred chi-squares, one for each column. Memory
multiplies each by its inflation, which both widens the statistic and shifts it.
"""

import math
from collections.abc import Sequence

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.memory import CUT_PRICE, NO_NOISE, step_noise
from shiftpoint.core.ranks import normal_scores
from shiftpoint.offline.energy.pieces import Piece

TAIL = 2.0
"""Laurent and Massart: a far quantile of weighted chi-squares follows the weights' norm, plus the
largest weight times the root of -log of the tail's chance. That is about 2 at one split."""

SEARCHED = 2
"""Splits with long sides are much alike: the best is as extreme as the best of so many tests."""

MOST_LIKENESS = 0.97
"""Of neighbours. Short series cannot tell more from a random walk."""


class Allowance:
    """The noise of each column about the segments after each split of the whole greedy `path`.

    Changes that are yet to be tested would pass for memory, and hide the one under test. So the
    later cuts count too, as far as they are worth their price.
    """

    def __init__(
        self, whole: Piece, path: Sequence[tuple[Piece, list[Piece]]], alpha: float
    ) -> None:
        self._scores = np.array([normal_scores(column) for column in whole.columns])
        self._cuts = np.array([piece.best[1] for piece, _ in path])
        self._chance, self._power = alpha / SEARCHED, whole.scan.exponent / 2
        self._neighbours = whole.scan.neighbours(whole.columns)
        # Noise that wanders can only make fewer cuts worth it than a plain autoregression does.
        changes = [
            self._lags(left) + self._lags(right) - self._lags(piece)
            for piece, (left, right) in path
        ]
        squares, products = np.stack([self._lags(whole), *changes], axis=1).cumsum(axis=1)
        squares, n = np.maximum(squares, NO_NOISE), whole.stop
        self._likeness = np.clip(products / squares, 0, MOST_LIKENESS)
        prices = CUT_PRICE * math.log(n) * np.arange(len(squares))[:, None]
        self._clear = (n * np.log(squares * (1 - self._likeness**2)) + prices).argmin(axis=0)

    def discount(self, piece: Piece, cuts: int) -> tuple[float, float]:
        """The statistic of cut number `cuts`, as if the noise were independent; the inflation."""
        # The block after a split ends somewhere too, and that is what the next cut marks.
        counts = np.maximum(self._clear, min(cuts + 1, len(self._cuts)))
        noises = [
            step_noise(scores, self._cuts[:count], cuts, (piece.start, piece.best[1], piece.stop))
            for scores, count in zip(self._scores, counts, strict=True)
        ]
        each = np.array([noise.typical for noise in noises])
        excess = each.mean() - 1
        # Doubts about many columns average out, so only that of the slowest counts.
        each[each.argmax()] = noises[each.argmax()].inflation(self._chance)
        factor = float((np.linalg.norm(each) + TAIL * each.max()) / (len(each) ** 0.5 + TAIL))
        # The mean distance within a regime, from that of neighbours, which steps hardly touch.
        likeness = self._likeness[counts, np.arange(len(counts))].mean()
        distance = self._neighbours / (1 - likeness) ** self._power
        return float(piece.best[0] - self._power * distance * excess) / factor, factor

    def _lags(self, piece: Piece) -> Floats:
        """For each column, the sums of squares and of neighbours' products about its mean."""
        own = self._scores[:, piece.start : piece.stop]
        own = own - own.mean(axis=1, keepdims=True)
        return np.array([np.vecdot(own, own), np.vecdot(own[:, 1:], own[:, :-1])])
