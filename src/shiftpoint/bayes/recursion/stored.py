"""What one model says of a whole series."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shiftpoint.bayes.recursion.backward import lone_change, look_back
from shiftpoint.bayes.recursion.filter import Filter
from shiftpoint.bayes.recursion.table import BEST, START
from shiftpoint.bayes.rows import FEWEST_HYPOTHESES
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.progress import chunks
from shiftpoint.models.priors.model import Predictive
from shiftpoint.offline.default.places import LEVEL

NEGLIGIBLE = 1e-13
"""A number of changes that is less probable than this is lost in rounding."""


@dataclass(frozen=True, eq=False)
class Filtering:
    """A model and its rows, with the results of one pass forwards.

    `changes` is the most probable segmentation, and `unchanged` the probability of none at all.
    """

    model: Predictive
    rows: Floats
    chances: Floats
    most: int
    log_evidence: float
    changes: Ints
    probability: float
    unchanged: float

    def fresh(self, length: int | None = None) -> Filter:
        return Filter(self.model, self.chances, _room(self.most, length or len(self.rows)))

    @cached_property
    def change_probability(self) -> Floats:
        return look_back(self.fresh(), self.rows)[0]

    def count_probability(self) -> Floats:
        """The law of the number of changes, followed in a range about its mean that holds it."""
        n, mean = len(self.rows), float(self.change_probability.sum())
        width = min(32 + int(16 * math.sqrt(mean)), n)
        while True:
            counts = np.arange(width) + min(max(round(mean) - width // 2, 0), n - width)
            law = look_back(self.fresh(), self.rows, width)[1][counts % width]
            if max(law[0] * (counts[0] > 0), law[-1] * (counts[-1] < n - 1)) < NEGLIGIBLE:
                return np.bincount(counts, law, n).astype(np.float64, copy=False)
            width = min(2 * width, n)

    def intervals(self) -> Ints:
        """The first and last row of each change's credible interval, given its neighbours."""
        n, ends = len(self.rows), []
        bounds = [0, *self.changes.tolist(), n]
        for (start, change), stop in zip(pairwise(bounds), bounds[2:], strict=False):
            closing = self.chances if stop < n else np.ones(1)
            weights = lone_change(self.fresh(stop - start), self.rows[start:stop], closing).cumsum()
            tails = weights[-1] * np.array([1 - LEVEL, 1 + LEVEL]) / 2
            first, last = start + np.searchsorted(weights, tails) if weights[-1] else [change] * 2
            ends.append((min(first, change), max(last, change)))
        return np.array(ends, dtype=np.int64).reshape(-1, 2)


class Rival(NamedTuple):
    """One explanation of a series: its noise in words, its prior weight, and what it found."""

    words: str | None
    weight: float
    run: Filtering


def filter_rows(model: Predictive, rows: Floats, chances: Floats, most: int) -> Filtering:
    """Run forwards, and trace the most probable segmentation back."""
    n = len(rows)
    running, parents = Filter(model, chances, _room(most, n)), np.zeros(n)
    for start, stop in chunks(n, running.work_per_row(n)):
        running.advance(rows, start, stop, parents)
    best = running.row(BEST)
    changes = [int(running.row(START)[best.argmax()])]
    while changes[-1]:
        changes.append(int(parents[changes[-1]]))
    starts, weights = running.hypotheses()
    return Filtering(
        model,
        rows,
        chances,
        most,
        running.log_evidence,
        np.array(changes[-2::-1], dtype=np.int64),
        math.exp(best.max()),
        float(weights[0] * (starts[0] == 0)),
    )


def _room(most: int, n: int) -> int:
    """Short series need few columns, but the table has its own facts to hold."""
    return min(most, max(n, FEWEST_HYPOTHESES))
