"""The statistic of `Monitor`: a shift in either score, beyond the sway that the stream has shown.

Whitening leaves slow waves under fast noise, and bursts of spread. Each makes the scores of the
level or of the size lean one way for a while. So kinds of sway compete by their likelihood on the
scores before a suspected change, and its strength is divided by the variance that they expect.
"""

import math

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel, op
from shiftpoint.online.statistics.scores import push_scores
from shiftpoint.online.statistics.window import (
    FIRST,
    INVERSES_MIRRORED,
    RANKS,
    SECOND,
    STRENGTHS,
    Statistic,
    right_sides,
    strongest,
)

LEVEL, SIZE = range(2)

SPREAD_HANDICAP = 0.7
"""Added to the threshold for spread, which leaves two thirds of the false alarms to the level."""

# A kind of sway is an autoregression with some share of the scores' variance. The first has none.
_MEMORIES, _SHARES = (0.7, 0.9, 0.97), (0.04, 0.08, 0.16, 0.3, 0.5)
MEMORIES = np.array([0.0, *np.repeat(_MEMORIES, len(_SHARES))])
SHARES = np.array([0.0, *np.tile(_SHARES, len(_MEMORIES))])
KINDS = len(SHARES)

CHANCES = (0.05, 0.3)
"""Of any sway beforehand, in the level and the size. More delays the alarms of young streams."""

HEAVIER = 2.0
"""Sway in either score gives both heavier tails, as if their variance rose by so many shares."""

MEMORY = 5000.0
"""Earlier runs count as at most this many values, so that the weights can follow the stream."""

CHANGE_PRICE = 4.0
"""An alarm's strength less this is taken as the log-odds of a real change against no sway. With
more, frequent steps are learnt as sway; with less, slow waves are not."""

EARLIER = RANKS
"""Scores need no ranks. That row has the log-likelihoods from earlier runs, then their length."""


def _steady_filters() -> tuple[Floats, Floats]:
    """The Kalman gain of each kind, and the variance of its errors."""
    half = (1 - MEMORIES**2) * (SHARES - 0.5)
    unknown = half + np.sqrt(half**2 + (1 - MEMORIES**2) * SHARES * (1 - SHARES))
    return unknown / (unknown + 1 - SHARES), unknown + 1 - SHARES


GAINS, VARIANCES = _steady_filters()
LOG_PRIORS = np.log([[1 - chance] + [chance / (KINDS - 1)] * (KINDS - 1) for chance in CHANCES])
USUAL_SHARES, FEW = float((np.exp(LOG_PRIORS) @ SHARES).sum()), 150.0
"""What the prior alone expects. On so few values, only more than that makes the tails heavier."""


@op
def level_or_spread(work: Floats, tables: Floats, t: int, limit: float) -> tuple[int, int]:
    """The log-likelihood ratio of a shift in either score. Sway can only lower it."""
    levels, sizes = work[FIRST, 1 : t - 1], work[SECOND, 1:]
    level, size, above = work[FIRST, t], work[SECOND, t], 0
    inverses = right_sides(tables, INVERSES_MIRRORED, t, 1)
    for k in range(len(levels)):
        half = 0.5 * inverses[k]
        spread = half * (size - sizes[k]) ** 2 - SPREAD_HANDICAP
        above += max(half * (level - levels[k]) ** 2, spread) > limit
    split = _beyond_sway(work, t, limit) if above else 0
    return split, split + (split > 0)


@kernel
def _beyond_sway(work: Floats, t: int, limit: float) -> int:
    """Discount the strongest split of each score, and return the stronger of the two, or 0."""
    strengths, best, chosen = work[STRENGTHS], -math.inf, 0
    for score in (LEVEL, SIZE):
        sums, handicap = work[FIRST + score], SPREAD_HANDICAP * score
        for k in range(t - 1):
            strengths[k] = 0.5 * (sums[t] - sums[k]) ** 2 / (t - k)
        split = strongest(work, 1, t - 1, limit + handicap)
        if split:
            strength = strengths[split] / _variance(work, score, split, t - split) - handicap
            if strength > best:
                best, chosen = strength, split
    strengths[chosen] = best
    return chosen


@op
def _variance(work: Floats, score: int, split: int, length: int) -> float:
    """Of a sum of so many scores after the split, over that of independent ones."""
    variance, shares = 1.0, 0.0
    for each in (LEVEL, SIZE):
        weights = _log_likelihoods(work, each, split)
        top, whole = -math.inf, 0.0
        for kind in range(KINDS):
            weights[kind] += LOG_PRIORS[each, kind]
            top = max(top, weights[kind])
        for kind in range(KINDS):
            weights[kind] = math.exp(weights[kind] - top)
            whole += weights[kind]
        for kind in range(KINDS):
            share, memory = SHARES[kind] * weights[kind] / whole, MEMORIES[kind]
            shares += share
            if each == score:
                unfaded = (1 - memory**length) / (length * (1 - memory))
                variance += 2 * share * memory / (1 - memory) * (1 - unfaded)
    unproven = USUAL_SHARES * FEW / (FEW + split + work[EARLIER, 2 * KINDS])
    return variance * (1 + HEAVIER * max(shares - unproven, 0.0))


@kernel
def _log_likelihoods(work: Floats, score: int, stop: int) -> Floats:
    """Of each kind, from earlier runs and the scores before `stop`."""
    sums, expected, logs = work[FIRST + score], np.zeros(KINDS), np.zeros(KINDS)
    for i in range(stop):
        for kind in range(KINDS):
            error = sums[i + 1] - sums[i] - expected[kind]
            logs[kind] += error**2
            expected[kind] = MEMORIES[kind] * (expected[kind] + GAINS[kind] * error)
    for kind in range(KINDS):
        own = logs[kind] / VARIANCES[kind] + stop * math.log(VARIANCES[kind])
        logs[kind] = work[EARLIER, score * KINDS + kind] - own / 2
    return logs


def remember_sway(work: Floats, split: int, t: int) -> None:
    """Keep what a run showed. Its scores after the split were either sway or a real change.

    Without those, every slow wave would end a run before it could be learnt.
    """
    before, whole = (
        np.array([_log_likelihoods(work, each, stop) for each in (LEVEL, SIZE)])
        for stop in (split, t)
    )
    after, real = whole - before, work[STRENGTHS, split] - CHANGE_PRICE
    earlier = work[EARLIER, : 2 * KINDS + 1]
    earlier[:-1] = (before + np.logaddexp(after - after[:, :1] - real, 0)).ravel()
    earlier[-1] += split
    earlier *= MEMORY / max(earlier[-1], MEMORY)


SCORES = Statistic(
    push_scores, level_or_spread, sees="both", doubt=1.0, steps=True, close=remember_sway
)
