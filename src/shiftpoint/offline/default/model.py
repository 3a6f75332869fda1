"""The score of a segmentation of all the columns together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.offline.default.backgrounds import Backgrounds
from shiftpoint.offline.default.column import Column
from shiftpoint.offline.default.evidence import Evidence, weigh
from shiftpoint.offline.default.prior import MIN_SIZE, count_score, length_scores, regime_lengths

NO_CHANGES = np.empty(0, dtype=np.int64)

HOPELESS = 100.0
"""A background this far behind the best is 1e22 times less probable."""


@dataclass(frozen=True, eq=False)
class Model:
    """Columns that share their changes, each with a background and a variance of its own."""

    columns: Sequence[Column]
    rivals: Backgrounds

    def __len__(self) -> int:
        return len(self.columns[0])

    def fit(self, changes: Ints) -> Fit:
        bounds = np.concatenate(([0], changes, [len(self)]))
        return Fit(self, bounds, [weigh(column, self.rivals, bounds) for column in self.columns])

    @cached_property
    def unchanged(self) -> Sequence[Evidence]:
        return self.fit(NO_CHANGES).evidence

    @cached_property
    def unchanged_scores(self) -> Floats:
        return np.array([each.score for each in self.unchanged])

    @property
    def unchanged_score(self) -> float:
        return float(self.unchanged_scores.sum()) / self.overlap

    @cached_property
    def overlap(self) -> float:
        """How many times slow movement is counted: 1 for unrelated columns, and d for d copies."""
        if len(self.columns) == 1:
            return 1.0
        window = np.ones(2 * MIN_SIZE - 1)
        slow = np.array(
            [
                np.convolve(np.pad(each.residuals(), MIN_SIZE - 1, "symmetric"), window, "valid")
                for each in self.columns
            ]
        )
        slow -= slow.mean(axis=1, keepdims=True)
        slow /= np.maximum(np.linalg.norm(slow, axis=1, keepdims=True), np.finfo(float).tiny)
        return max(float(((slow @ slow.T) ** 2).sum()) / len(self.columns), 1.0)

    def data_score(self, scores: Floats) -> Floats:
        """Add up the columns' scores (the last axis). Each of several may sit the changes out."""
        if len(self.columns) > 1:
            scores = 2 * (math.log(2) - np.logaddexp(-scores / 2, -self.unchanged_scores / 2))
        total: Floats = scores.sum(axis=-1) / self.overlap
        return total


@dataclass(frozen=True, eq=False)
class Fit:
    """A segmentation, with what each column says of it."""

    model: Model
    bounds: Ints
    evidence: Sequence[Evidence]

    @property
    def changes(self) -> Ints:
        return self.bounds[1:-1]

    @cached_property
    def margin(self) -> float:
        """Twice the log Bayes factor of these changes, at least one, against none."""
        prior = count_score(len(self.model), len(self.changes))
        prior += float(length_scores(regime_lengths(self.bounds)).sum())
        return self.model.unchanged_score - self._data_score - prior

    @cached_property
    def taking_part(self) -> list[Evidence]:
        """The columns that the changes explain better, or else the one that they suit most."""
        gains = self.model.unchanged_scores - self._scores
        return list(compress(self.evidence, gains >= min(gains.max(), 0.0)))

    @property
    def overlap(self) -> float:
        """The model's overlap among the columns that take part."""
        return min(self.model.overlap, len(self.taking_part))

    @cached_property
    def margins(self) -> Floats:
        """The margin of each change, given all the others."""
        n, count = len(self.model), len(self.changes)
        if count == 1:
            return np.array([self.margin])
        without = np.array([each.scores_without_each() for each in self.evidence]).T
        lengths = regime_lengths(self.bounds)
        apart = length_scores(lengths)
        prior = length_scores(lengths[:-1] + lengths[1:]) - apart[:-1] - apart[1:]
        prior += count_score(n, count - 1) - count_score(n, count)
        return self.model.data_score(without) - self._data_score + prior

    def narrowed(self) -> Fit:
        """The fit under only the backgrounds that suit a column with these changes or with none."""
        everything = (*self.evidence, *self.model.unchanged)
        kept = np.any([each.scores < each.scores.min() + HOPELESS for each in everything], axis=0)
        rivals = self.model.rivals
        few = Backgrounds(tuple(compress(rivals.rows, kept)), tuple(compress(rivals.weights, kept)))
        return Model(self.model.columns, few).fit(self.changes)

    @cached_property
    def _scores(self) -> Floats:
        return np.array([each.score for each in self.evidence])

    @cached_property
    def _data_score(self) -> float:
        return float(self.model.data_score(self._scores))
