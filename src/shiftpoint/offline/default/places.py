"""Where each change lies: its posterior over rows, given its neighbours and the background."""

from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.offline.default.backgrounds import alone
from shiftpoint.offline.default.evidence import RULED_OUT, Evidence, kink_score, seam
from shiftpoint.offline.default.model import Fit
from shiftpoint.offline.default.prior import MIN_SIZE, MIRRORED, length_scores
from shiftpoint.offline.default.sweep import backward, forward

LEVEL = 0.95
"""The coverage of every interval."""


class Places(NamedTuple):
    """For each change its median row, and the first and last row of its interval."""

    rows: Ints
    first: Ints
    last: Ints


def most_probable(fit: Fit) -> Ints:
    """Each change moved to its best row. Unlike the search, this knows that lines may meet."""
    bounds = fit.bounds.copy()
    for parity in range(min(len(fit.changes), 2)):
        anchors = bounds[parity::2]
        weights = _posterior(fit, anchors)
        best = np.flatnonzero(weights == 1.0) + anchors[0]
        bounds[parity + 1 : -1 : 2] = best[np.searchsorted(best, anchors[:-1])]
    return bounds[1:-1]


def locate(fit: Fit) -> Places:
    """The median and the central interval of each change's place."""
    bounds = fit.bounds.copy()
    first, last = bounds.copy(), bounds.copy()
    for parity in range(min(len(fit.changes), 2)):
        anchors = bounds[parity::2]
        mass = np.concatenate(([0.0], np.cumsum(_posterior(fit, anchors))))
        below = mass[anchors - anchors[0]]
        for target, share in ((first, (1 - LEVEL) / 2), (last, (1 + LEVEL) / 2), (bounds, 0.5)):
            rows = np.searchsorted(mass, below[:-1] + share * np.diff(below)) - 1
            target[parity + 1 : -1 : 2] = anchors[0] + rows
    return Places(bounds[1:-1], first[1:-1], last[1:-1])


def _posterior(fit: Fit, anchors: Ints) -> Floats:
    """Weights for one change between each pair of anchors, by row; the best of each pair has 1."""
    lengths = np.diff(anchors)
    rows = np.arange(anchors[0], anchors[-1])
    left = rows - np.repeat(anchors[:-1], lengths)
    right = np.repeat(anchors[1:], lengths) - rows
    regimes = (
        left + MIRRORED * (left == rows),
        right + MIRRORED * (rows + right == len(fit.model)),
    )
    scores = length_scores(regimes[0]) + length_scores(regimes[1])
    scores[np.minimum(*regimes) < MIN_SIZE] = np.inf
    for evidence in fit.taking_part:
        scores[1:] += _split_scores(evidence, rows, left, right) / fit.overlap
    least = np.minimum.reduceat(scores, anchors[:-1] - anchors[0])
    weights: Floats = np.exp((np.repeat(least, lengths) - scores) / 2)
    return weights


def _split_scores(evidence: Evidence, rows: Ints, left: Ints, right: Ints) -> Floats:
    """One column's score for a change at each row but the first."""
    column = evidence.column
    background, variance = evidence.best()
    lane = alone(background)
    before = forward(column, lane, rows, left[:-1] == 0)
    after = backward(column, lane, rows + 1, right[1:] == 1)
    squares, log_det, _, levels, slopes = before.sums + after.sums
    scores: Floats = squares / variance + log_det
    scores += levels * (column.level_price - np.log(variance))
    if background.line:
        scores += slopes * (column.slope_price - np.log(variance))
        scores += kink_score(column, seam(before, after, column.weights[rows[1:], None]), variance)
    return np.fmin(scores[:, 0], RULED_OUT)
