"""The memory of noise, and what it does to the variance of an estimate.

Some hundreds of values cannot tell a step from a slow wave, so no one kind of noise is picked.
Rival kinds are weighed by how well they explain what a fit leaves, and a chance is the mean of the
chances under them. A rival is 1/f noise, or an autoregression under white noise. Its cosine
coefficients are close to independent, so all that is needed of it is its spectrum.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import fft, special

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.ranks import normal_scores
from shiftpoint.core.student import Mixture

SLOWEST_WAVES = 256
"""Only so many cosines are read. The long means of a long series depend on no faster ones."""

TIME_SCALES = 1.25 * 2 ** (np.arange(12) / 2)
"""1 / (1 - phi) of the autoregressions, close enough that the slowest waves find a fit."""

SHARES = (1.0, 0.5, 0.25)
"""Of the variance, that the autoregression has. The rest is white."""

SLOW = 4.5
"""A quicker autoregression under white noise is much like one without."""

LEAST_REACH, REACH_SHARE = 21.0, 0.4
"""A time scale over its share is at most the larger of that number and that share of the length.
Slower and fainter movement is signal: to allow for it would hide most steps."""

ODDS = 1.0, 1.0, 1.0, 0.05
"""Beforehand, of white noise, a pure autoregression, one under white noise, and 1/f. Simulated: at
these odds the last two, which imitate a step best, give about the stated false findings."""

SEARCHED = 10
"""The best of all splits is about as extreme as the best of this many separate tests."""

CUT_PRICE = 2.0
"""Times log n: Schwarz's price of a place and a level. More takes a run of steps for memory, and
less takes slow waves for steps."""

NEAR_CUTS = 24
"""The noise is read this many cuts to each side of a step, so that many changes cost no more."""

WANDERING = 6.0
"""From this inflation on, a finding of no change says little, and users are told so."""

NO_NOISE = 1e-9
"""A sum of squares under this share of the whole is rounding."""


class Noise(NamedTuple):
    """The probability of each rival, and for each estimate a row of its inflations under them.

    An inflation is the variance of the estimate over what independent noise would give it.
    `correlation` is the expected one at lag 1, and `freedom` that of the estimated variance.
    """

    weights: Floats
    inflations: Floats
    correlation: float
    freedom: float

    @property
    def typical(self) -> float:
        """The geometric mean of the first estimate's inflations."""
        return math.exp(self.weights @ np.log(self.inflations[0]))

    def errors(self, value: float = 0.0, error: float = 1.0, estimate: int = 0) -> Mixture:
        """What is known of an estimate with this `value` and textbook `error`."""
        scales = error * np.sqrt(self.inflations[estimate])
        return Mixture(*np.broadcast_arrays(self.weights, value, scales, self.freedom))

    def inflation(self, chance: float) -> float:
        """The one inflation under which the first estimate's test errs with this chance."""
        usual = special.stdtrit(self.freedom, chance / 2)
        return max(float(self.errors().quantile(chance / 2) / usual) ** 2, 1.0)


def independent(freedom: float, estimates: int = 1) -> Noise:
    return Noise(np.ones(1), np.ones((estimates, 1)), 0.0, freedom)


def regression_noise(basis: Floats, residuals: Floats, contrasts: Floats) -> Noise:
    """Behind the residuals of a fit, for estimates that are `contrasts` times the noise.

    `basis` is an orthonormal one of the design.
    """
    n, width = basis.shape
    total, sizes = np.linalg.norm(residuals), np.linalg.norm(contrasts, axis=0)
    rows = np.vstack((basis.T, residuals / total, (contrasts / sizes).T))
    waves = fft.dct(rows, norm="ortho", overwrite_x=True)[:, : _waves_read(n, width)]
    return _weigh(waves[: width + 1], waves[width + 1 :], n, width)


def step_noise(scores: Floats, cuts: Ints, sure: int, sides: tuple[int, int, int]) -> Noise:
    """About the levels between `cuts`, for the step between the `sides` (start, split, stop).

    The first `sure` cuts are taken as given. The later ones count, in their order, as far as
    they are worth their price.
    """
    bounds = np.sort(np.append(cuts, [0, len(scores)]))
    place = int(bounds.searchsorted(sides[1]))
    bounds = bounds[max(place - NEAR_CUTS, 0) : place + NEAR_CUTS + 1]
    first, last = bounds[[0, -1]].tolist()
    near, ends = (first < cuts) & (cuts < last), np.clip(sides, first, last) - first
    scores, cuts, sure = scores[first:last], cuts[near] - first, int(near[:sure].sum())
    n, bounds = last - first, bounds - first
    lengths = np.diff(bounds)
    residuals = scores - np.repeat(np.add.reduceat(scores, bounds[:-1]) / lengths, lengths)
    total = float(residuals @ residuals)
    if total <= NO_NOISE * n or n <= len(bounds):
        return independent(max(n - sure - 1, 1))
    count = _waves_read(n, len(lengths))
    start, split, stop = _heads(ends, n, count)
    early, late = np.diff(ends)
    contrast = ((stop - split) / late - (split - start) / early) / (1 / early + 1 / late) ** 0.5
    steps = _heads(np.append(n, cuts), n, count) / n**0.5
    waves = np.vstack((steps, fft.dct(scores, norm="ortho")[:count] / total**0.5))
    return _weigh(waves, contrast[None], n, sure + 1)


def split_noise(values: Floats, split: int) -> Noise:
    """About the two levels of one step. Ranks keep heavy tails from deciding."""
    return step_noise(normal_scores(values), np.array([split]), 1, (0, split, len(values)))


def split_inflation(values: Floats, split: int, alpha: float = 0.05) -> float:
    """How much memory inflates the squared difference of means at the best of all splits."""
    return split_noise(values, split).inflation(alpha / SEARCHED)


def _waves_read(n: int, width: int) -> int:
    return min(n, max(SLOWEST_WAVES, 4 * width))


def _heads(lengths: Ints, n: int, count: int) -> Floats:
    """The first cosine coefficients of series that are 1 for each of the `lengths`, and then 0."""
    angles, spans = np.pi * np.arange(1, count) / n, lengths[:, None]
    waves = np.sin(angles * spans) / np.sin(angles / 2) / 2**0.5
    return np.asarray(np.hstack((spans, waves)) / n**0.5)


def _weigh(waves: Floats, contrasts: Floats, n: int, sure: int) -> Noise:
    """By restricted likelihood, from the cosine coefficients of the design and then the values.

    The contrasts have a norm of 1, as have the residuals of the whole design. Each number of
    columns from `sure` on is a rival too.
    """
    width, count = len(waves) - 1, waves.shape[1]
    spectra, priors, correlations = _rivals(count)
    products = (waves / spectra[:, None]) @ waves.T
    # A quick season or two close cuts leave next to nothing of their own in the slow waves.
    ridge = NO_NOISE * np.append(np.ones(width), waves[-1] @ waves[-1] + NO_NOISE)
    roots = np.linalg.cholesky(products + np.diag(ridge))
    squares = np.cumsum(roots[:, -1, ::-1] ** 2, axis=1)[:, ::-1][:, sure:]
    used, pivots = np.arange(sure, width + 1), roots.diagonal(axis1=1, axis2=2)[:, :sure]
    scores = (count - sure) * np.log(squares) + CUT_PRICE * math.log(n) * used
    scores += (priors + 2 * np.log(pivots).sum(axis=1))[:, None]
    weights = special.softmax(-scores / 2)
    textbook = (1 + squares[0] - squares[0, -1]) / (n - used)
    powers = contrasts**2
    slow = (powers @ spectra.T)[..., None] * squares / (count - used) / textbook
    inflations = np.maximum(slow + 1 - powers.sum(axis=1)[:, None, None], 1)
    correlation = float(weights.sum(axis=1) @ correlations) if count == n else math.nan
    return Noise(weights.ravel(), inflations.reshape(len(powers), -1), correlation, count - sure)


@lru_cache(maxsize=64)
def _rivals(count: int) -> tuple[Floats, Floats, Floats]:
    """The spectra, their scores before any data, and their correlations. The first is white."""
    reach = max(LEAST_REACH, REACH_SHARE * count)
    fitting = [
        (scale, share) for share in SHARES for scale in TIME_SCALES if scale <= reach * share
    ]
    pure = [each for each in fitting if each[1] == 1]
    mixed = [each for each in fitting if each[1] < 1 and each[0] >= SLOW]
    scales, shares = np.array([(1.0, 0.0), *pure, *mixed]).T[..., None]
    phi, cosines = 1 - 1 / scales, np.cos(np.pi * np.arange(count) / count)
    spectra = 1 - shares + shares * (1 - phi**2) / (1 + phi**2 - 2 * phi * cosines)
    pink = 1 / np.maximum(np.arange(count), 1)
    spectra = np.vstack((spectra, pink / pink.mean()))
    # Among pure autoregressions, short memory is the commoner.
    within = np.ones(1), np.array(pure)[:, 0] ** -0.5, np.ones(len(mixed)), np.ones(1)
    weights = np.hstack([odds * each / each.sum() for odds, each in zip(ODDS, within, strict=True)])
    correlations = np.append(shares * phi, spectra[-1] @ cosines / count)
    return spectra, np.log(spectra).sum(axis=1) - 2 * np.log(weights), correlations
