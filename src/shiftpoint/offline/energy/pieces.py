"""The segments of E-divisive, in the order in which it would split them."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.progress import portion
from shiftpoint.offline.energy.scans import Scan, shuffled

ROUNDING = 1e-10
"""Statistics that differ by less than this share are tied, as they often are on counts."""


@dataclass(eq=False)
class Piece:
    """The rows `start:stop` of `columns`. `maxima` are the statistics of its shuffles so far."""

    columns: Floats
    start: int
    stop: int
    scan: Scan
    maxima: list[float] = field(default_factory=list)

    @property
    def divisible(self) -> bool:
        return self.stop - self.start >= 2 * self.scan.min_size

    @cached_property
    def best(self) -> tuple[float, int]:
        """The largest statistic, and the first row of `columns` at which a split reaches it."""
        strengths = self.scan.strengths(*self._prepared())
        top = float(strengths.max())
        return top, self.start + int((strengths >= top - ROUNDING * abs(top)).argmax())

    def halves(self) -> list[Piece]:
        cut = self.best[1]
        bounds = (self.start, cut), (cut, self.stop)
        return [Piece(self.columns, start, stop, self.scan) for start, stop in bounds]

    def shuffles(self, seed: int, numbers: range) -> list[float]:
        """The largest statistic of each numbered shuffle, which no order of calls can alter."""
        origin = int(np.random.default_rng([seed, self.start, self.stop]).integers(2**62))
        columns, ranks = self._prepared()
        return [
            float(
                self.scan.strengths(*shuffled(columns, ranks, origin + number * len(ranks))).max()
            )
            for number in numbers
        ]

    def _prepared(self) -> tuple[Floats, Ints]:
        # Centring keeps the sums by rank exact in a regime that lies far from the others.
        own = self.columns[:, self.start : self.stop]
        ranks = np.empty(own.shape[1], np.int64)
        ranks[own[0].argsort()] = np.arange(len(ranks))
        return np.subtract(own, own[:, ranks == len(ranks) // 2], order="C"), ranks


def greedy(whole: Piece) -> Iterator[tuple[Piece, list[Piece]]]:
    """Again and again the piece with the strongest split, and its halves, until none has room."""
    waiting: list[tuple[float, int, Piece]] = []
    fresh = [whole]
    while True:
        for piece in fresh:
            if piece.divisible:
                with portion(0.0, 0.0):
                    heapq.heappush(waiting, (-piece.best[0], piece.start, piece))
        if not waiting:
            return
        piece = heapq.heappop(waiting)[2]
        fresh = piece.halves()
        yield piece, fresh
