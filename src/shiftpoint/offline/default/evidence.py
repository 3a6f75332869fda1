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
from shiftpoint.core.jit import kernel
from shiftpoint.offline.default.backgrounds import Background, Backgrounds
from shiftpoint.offline.default.column import TINY, Column
from shiftpoint.offline.default.sweep import BLOCK, Pieces, backward, blocks, forward

KINK = 0.25
"""The prior probability that two lines meet at a change, so that only the slope changes."""

RULED_OUT = 1e30
"""A score of what cannot be. It is finite in single precision too."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """One column cut at `bounds`. `sums` are those of `Pieces`, over all the segments.

    `scores`, with the priors, and the noise's `variances` are by background. `score` is that of
    their mixture.
    """

    column: Column
    rivals: Backgrounds
    bounds: Ints
    sums: Floats
    kinks: Floats
    scores: Floats
    variances: Floats
    score: float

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
            without = _judge(self.column, self.rivals, sums)[0]
            own = self.kinks[number * BLOCK : (number + 1) * BLOCK]
            without[:, self.rivals.levels :] += kinks - own
            scores.append(mixture(without))
        return np.concatenate(scores)


def weigh(column: Column, rivals: Backgrounds, bounds: Ints) -> Evidence:
    """Run every background over the segments between `bounds`."""
    lines = slice(rivals.levels, None)
    sums = np.zeros((5, 1, len(rivals)))
    seams: list[NDArray[Any]] = []  # in single precision, as there may be millions
    for part in blocks(bounds):
        left = forward(column, rivals, part)
        sums += left.sums[:, int(part[0] > bounds[0]) :].sum(axis=1, keepdims=True)
        if len(part) > 2 and rivals.lines:
            right = backward(column, rivals.lines, part[1:])
            weights = column.weights[part[1:-1], None]
            seams.append(seam(left, right, weights).astype(np.float32))
    (scores,), (variances,) = _judge(column, rivals, sums)
    if seams:
        kinks = np.concatenate(
            [kink_score(column, each, variances[lines]).astype(np.float32) for each in seams]
        )
        scores[lines] += kinks.sum(axis=0, dtype=np.float64)
    else:
        kinks = np.zeros((len(bounds) - 2, len(rivals) - rivals.levels))
    score = float(mixture(scores))
    return Evidence(column, rivals, bounds, sums[:, 0], kinks, scores, variances, score)


def seam(left: Pieces, right: Pieces, weights: Floats) -> Floats:
    """What joining each piece to its left one would add to the squares and log determinant.

    `right` may hold only the last of the backgrounds.
    """
    changes, lines = right.level.shape
    shared = np.s_[:changes, -lines:]
    variance = np.fmax(left.level_variance[shared] + right.level_variance, TINY)
    jump = right.level - left.level[shared]
    return np.array([np.fmin(jump * jump / variance, RULED_OUT), np.log(variance / weights)])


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


def _judge(column: Column, rivals: Backgrounds, sums: Floats) -> Floats:
    """The scores, if no lines meet, and the variances, by segmentation and background."""
    judged = np.empty((2, *sums.shape[1:]))
    _score(
        np.ascontiguousarray(sums),
        rivals.terms,
        column.tail_variances(rivals),
        len(column.observed) - column.spent,
        column.variance or 0.0,
        column.scatter,
        column.level_price,
        column.slope_price,
        judged,
    )
    return judged


@kernel
def _score(
    sums: Floats,
    terms: Floats,
    tail_variances: Floats,
    count: int,
    known_variance: float,
    scatter: float,
    level_price: float,
    slope_price: float,
    judged: Floats,
) -> None:
    for k in range(sums.shape[1]):
        for j in range(sums.shape[2]):
            squares, log_det, log_tail = sums[0, k, j], sums[1, k, j], sums[2, k, j]
            levels, slopes = sums[3, k, j], sums[4, k, j]
            prior, doubt, tail, tail_constant = terms[0, j], terms[1, j], terms[2, j], terms[3, j]
            freedom = max(count - levels - slopes, 0.0)
            # Segments can fit a sparse column exactly. Unless each has a value to spare, the
            # scatter about one line stands in for the residuals that are lacking.
            lacking = max(levels - freedom, 0.0)
            fitted = max((squares + lacking * scatter) / (freedom + lacking), TINY)
            variance = known_variance if known_variance else fitted
            if tail:
                fit = (tail + 1) * log_tail
                fit += freedom * (math.log(tail_variances[j]) + tail_constant)
            else:
                fit = freedom * math.log(variance) + squares / variance
            prices = levels * level_price + slopes * slope_price + (levels - 1) * doubt
            score = fit + log_det + prices + prior
            # A long gap before an idle stretch can cost a filter all its digits. It drops out.
            judged[0, k, j] = score if math.isfinite(score) else RULED_OUT
            judged[1, k, j] = variance if math.isfinite(variance) else scatter
