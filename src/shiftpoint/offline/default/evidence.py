"""How well a segmentation explains one column, under each background.

A *score* is -2 ln(probability), so lower is better. Levels and slopes are integrated out under flat
priors, and the noise variance is the one that fits best.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.lazy import cached_property
from shiftpoint.offline.default.backgrounds import Background, Backgrounds
from shiftpoint.offline.default.column import TINY, Column
from shiftpoint.offline.default.sweep import BLOCK, Pieces, backward, blocks, forward

KINK = 0.25
"""The prior probability that two lines meet at a change, so that only the slope changes."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """One column cut at `bounds`. `sums` are those of `Pieces`, over all the segments."""

    column: Column
    rivals: Backgrounds
    bounds: Ints
    sums: Floats
    kinks: Floats

    @cached_property
    def scores(self) -> Floats:
        """Under each background, with its prior."""
        return self._scores(self.sums, self.kinks.sum(axis=0, dtype=np.float64))

    @cached_property
    def score(self) -> float:
        """Under the mixture of all backgrounds."""
        return float(mixture(self.scores))

    @cached_property
    def variances(self) -> Floats:
        """The variance of the noise under each background."""
        return _variances(self.column, self.sums)

    def best(self, among: slice = slice(None)) -> tuple[Background, float]:
        """The most probable background, and its noise variance."""
        row = (among.start or 0) + int(self.scores[among].argmin())
        return self.rivals.rows[row], float(self.variances[row])

    def scores_without_each(self) -> Floats:
        """The score of the mixture if each change in turn were taken away."""
        kinks = self.kinks.sum(axis=0, dtype=np.float64)
        scores: list[Floats] = []
        for number, bounds in enumerate(blocks(self.bounds)):
            # Two sweeps that restart at every other bound see each segment and each pair.
            odd = np.arange(len(bounds) - 1) % 2 == 1
            one, other = (
                forward(self.column, self.rivals, bounds, fresh).sums
                for fresh in (~odd, odd | (bounds[:-1] == bounds[0]))
            )
            single = np.where(odd[:, None], other, one)
            paired = np.where(odd[:, None], one, other)[:, 1:]
            sums = self.sums[:, None] + paired - single[:, :-1] - single[:, 1:]
            own = self.kinks[number * BLOCK : (number + 1) * BLOCK]
            scores.append(mixture(self._scores(sums, kinks - own)))
        return np.concatenate(scores)

    def _scores(self, sums: Floats, kinks: Floats) -> Floats:
        column, rivals = self.column, self.rivals
        squares, log_det, log_tail, levels, slopes = sums
        freedom, variances = _freedom(column, sums), _variances(column, sums)
        normal = freedom * np.log(variances) + squares / variances
        if len(rivals.heavy):
            scale = np.log(column.tail_variances(rivals)) + rivals.tail_constant
            normal = np.where(rivals.tails, (rivals.tails + 1) * log_tail + freedom * scale, normal)
        prices = levels * column.level_price + slopes * column.slope_price
        prices += (levels - 1) * rivals.doubt
        scores: Floats = normal + log_det + prices + rivals.prior
        scores[..., rivals.levels :] += kinks
        return scores


def weigh(column: Column, rivals: Backgrounds, bounds: Ints) -> Evidence:
    """Run every background over the segments between `bounds`."""
    lines = slice(rivals.levels, None)
    sums = np.zeros((5, len(rivals)))
    seams: list[NDArray[Any]] = []  # in single precision, as there may be millions
    for part in blocks(bounds):
        left = forward(column, rivals, part)
        sums += left.sums[:, int(part[0] > bounds[0]) :].sum(axis=1)
        if len(part) > 2 and rivals.levels < len(rivals):
            right = backward(column, rivals, part[1:])
            weights = column.weights[part[1:-1], None]
            seams.append(seam(left, right, weights)[..., lines].astype(np.float32))
    variances = _variances(column, sums)[lines]
    kinks = [kink_score(column, each, variances).astype(np.float32) for each in seams]
    none = np.zeros((len(bounds) - 2, len(variances)))
    return Evidence(column, rivals, bounds, sums, np.concatenate(kinks) if kinks else none)


def seam(left: Pieces, right: Pieces, weights: Floats) -> Floats:
    """What joining each piece to its left one would add to the squares and log determinant."""
    changes = len(right.level)
    variance = np.maximum(left.level_variance[:changes] + right.level_variance, TINY)
    return np.array(
        [(right.level - left.level[:changes]) ** 2 / variance, np.log(variance / weights)]
    )


def kink_score(column: Column, seams: Floats, variance: Floats | float) -> Floats:
    """What it adds to the score of a change that the two lines may meet there.

    The Bayes factor for meeting is the posterior density of a jump of 0 over its prior density.
    """
    square, log_det = seams
    meeting = square / variance + log_det + np.log(variance) - column.level_price
    score: Floats = -2 * np.logaddexp(math.log(1 - KINK), math.log(KINK) - meeting / 2)
    return score


def mixture(scores: Floats) -> Floats:
    """The score of the sum of the probabilities along the last axis."""
    total: Floats = -2 * np.logaddexp.reduce(scores / -2, axis=-1)
    return total


def _freedom(column: Column, sums: Floats) -> Floats:
    freedom: Floats = np.maximum(len(column.observed) - column.spent - sums[3] - sums[4], 1.0)
    return freedom


def _variances(column: Column, sums: Floats) -> Floats:
    if column.variance is not None:
        return np.full(sums[0].shape, column.variance)
    variances: Floats = np.maximum(sums[0] / _freedom(column, sums), TINY)
    return variances
