"""The three kinds of data, each with its likelihood and its conjugate posterior.

A side of a split is its sum `s` and its exposure `e`, which for normal data counts its values.
Arrays of sides have the side as their first axis, and the split as their last.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy import special

from shiftpoint.core.arrays import Floats, Ints

type Prior = Mapping[str, float]
Random = np.random.Generator

MOST_HYPERGEOMETRIC = 10**9
"""NumPy's limit. With more trials, fixing the total no longer matters."""

NEARLY_NORMAL = 2000
"""With this many cases and non-cases, the log odds of a rate are normal to about 0.001."""

NODES = np.linspace(-4, 4, 65)
"""Of the trapezoid rule. Their hyperbolic sines, as deviations, reach far into slow tails."""

LEAST_RESIDUAL = 1e-14
"""As a share of the sum of squares: the rounding that a noise-free step leaves."""

PRIOR_WIDTH = 2.0
"""Of a normal mean, in deviations of all the data."""


def sides(values: Floats) -> Floats:
    """The sums before and after each split along the last axis."""
    backwards = np.cumsum(values[..., :0:-1], axis=-1)
    return np.stack((np.cumsum(values[..., :-1], axis=-1), backwards[..., ::-1]))


class Family(ABC):
    """Values with their exposures. A level is `centre + unit *` what the methods give."""

    fewest: ClassVar[int] = 2
    centre, unit = 0.0, 1.0

    def __init__(self, values: Floats, exposures: Floats) -> None:
        self.values, self.exposures = values, exposures
        self.rate = float(values.sum() / exposures.sum())

    @staticmethod
    @abstractmethod
    def deviance(s: Floats, e: Floats, rate: Floats | float) -> Floats:
        """Twice the log-likelihood ratio of a side's own rate against the given one."""

    @abstractmethod
    def log_likelihood(self, gain: Floats) -> Floats:
        """Of a split that lowers the deviance by `gain`; with 0, of no change."""

    @abstractmethod
    def simulate(self, rng: Random, exposures: Floats, count: int) -> Floats:
        """Unchanged series of independent values, given the total where that is discrete."""

    @abstractmethod
    def variance(self, rates: Floats) -> Floats:
        """Of a value with an exposure of 1."""

    @abstractmethod
    def usual_prior(self, gain: float) -> Prior:
        """A weak prior that follows the data's unit. `gain` is that of the best split."""

    @abstractmethod
    def update(self, prior: Prior, s: Floats, e: Floats, weight: float) -> tuple[Floats, Floats]:
        """The log marginal likelihood of each split, and the parameters of its posterior.

        Each value counts as `weight` of an independent one. There may be one side, or two.
        """

    @staticmethod
    @abstractmethod
    def chance_of_rise(posterior: Floats) -> Floats:
        """For each split, the probability that the second side has the higher level."""

    @staticmethod
    @abstractmethod
    def draw(rng: Random, posterior: Floats, splits: Ints) -> Floats:
        """The two levels, once for each of the `splits`."""

    def dispersion(self, fitted: Floats) -> float:
        """Pearson's, about the fitted rates, for which two rates and a place were estimated."""
        variances = self.exposures * self.variance(fitted)
        squares = (self.values - self.exposures * fitted) ** 2
        return float((squares[variances > 0] / variances[variances > 0]).sum()) / max(
            len(fitted) - 3, 1
        )


class Poisson(Family):
    """The rate has the prior Gamma(shape a, rate b)."""

    @staticmethod
    def deviance(s: Floats, e: Floats, rate: Floats | float) -> Floats:
        return np.asarray(2 * special.kl_div(s, e * rate))

    def log_likelihood(self, gain: Floats) -> Floats:
        total = self.values.sum()
        return np.asarray(self._constant() + special.xlogy(total, self.rate) - total + gain / 2)

    def simulate(self, rng: Random, exposures: Floats, count: int) -> Floats:
        return rng.multinomial(int(self.values.sum()), exposures / exposures.sum(), count).astype(
            float
        )

    def variance(self, rates: Floats) -> Floats:
        return rates

    def usual_prior(self, gain: float) -> Prior:
        return {"a": 1.0, "b": float(self.exposures.sum() / max(self.values.sum(), 1))}

    def update(self, prior: Prior, s: Floats, e: Floats, weight: float) -> tuple[Floats, Floats]:
        shape, rate = prior["a"] + weight * s, prior["b"] + weight * e
        norm = prior["a"] * math.log(prior["b"]) - math.lgamma(prior["a"])
        each = norm + special.gammaln(shape) - shape * np.log(rate)
        return weight * self._constant() + each.sum(axis=0), np.array([shape, rate])

    @staticmethod
    def chance_of_rise(posterior: Floats) -> Floats:
        shape, rate = posterior
        return np.asarray(special.betainc(*shape, rate[0] / rate.sum(axis=0)))

    @staticmethod
    def draw(rng: Random, posterior: Floats, splits: Ints) -> Floats:
        shape, rate = posterior[..., splits]
        return np.asarray(rng.gamma(shape, 1 / rate))

    def _constant(self) -> float:
        y = self.values
        return float((y * np.log(self.exposures) - special.gammaln(y + 1)).sum())


class Binomial(Family):
    """The rate has the prior Beta(a, b)."""

    @staticmethod
    def deviance(s: Floats, e: Floats, rate: Floats | float) -> Floats:
        return Poisson.deviance(s, e, rate) + Poisson.deviance(e - s, e, 1 - rate)

    def log_likelihood(self, gain: Floats) -> Floats:
        entropy = special.entr(self.rate) + special.entr(1 - self.rate)
        return np.asarray(self._constant() - self.exposures.sum() * entropy + gain / 2)

    def simulate(self, rng: Random, exposures: Floats, count: int) -> Floats:
        trials = exposures.astype(np.int64)
        if trials.sum() >= MOST_HYPERGEOMETRIC:
            return rng.binomial(trials, self.rate, (count, len(trials))).astype(float)
        return rng.multivariate_hypergeometric(trials, int(self.values.sum()), count).astype(float)

    def variance(self, rates: Floats) -> Floats:
        return rates * (1 - rates)

    def usual_prior(self, gain: float) -> Prior:
        cases = float(self.values.sum())
        a, b = max(cases, 1), max(float(self.exposures.sum()) - cases, 1)
        return {"a": a / min(a, b), "b": b / min(a, b)}

    def update(self, prior: Prior, s: Floats, e: Floats, weight: float) -> tuple[Floats, Floats]:
        a, b = prior["a"] + weight * s, prior["b"] + weight * (e - s)
        each = special.betaln(a, b) - special.betaln(prior["a"], prior["b"])
        return weight * self._constant() + each.sum(axis=0), np.array([a, b])

    @staticmethod
    def chance_of_rise(posterior: Floats) -> Floats:
        # In log odds, integrate one side's distribution function over the narrower density.
        means = special.digamma(posterior[0]) - special.digamma(posterior[1])
        variances = special.polygamma(1, posterior).sum(axis=0)
        chance = special.ndtr((means[1] - means[0]) / np.sqrt(variances.sum(axis=0)))
        skewed = np.flatnonzero(posterior.min(axis=(0, 1)) < NEARLY_NORMAL)
        narrow = variances[:, skewed].argmin(axis=0)
        # With the later side as the narrow one a rise is "above"; else swap cases and non-cases.
        a, b = posterior[1 - narrow, narrow, skewed], posterior[narrow, narrow, skewed]
        other = posterior[1 - narrow, 1 - narrow, skewed], posterior[narrow, 1 - narrow, skewed]
        centre, width = means[narrow, skewed] * (2 * narrow - 1), variances[narrow, skewed] ** 0.5
        above, whole = np.zeros((2, len(skewed)))
        for node in NODES:
            odds = centre + width * math.sinh(node)
            logs = a * special.log_expit(odds) + b * special.log_expit(-odds) - special.betaln(a, b)
            density = np.exp(logs) * math.cosh(node)
            above += density * special.betainc(*other, special.expit(odds))
            whole += density
        chance[skewed] = above / whole
        return np.asarray(chance)

    @staticmethod
    def draw(rng: Random, posterior: Floats, splits: Ints) -> Floats:
        return np.asarray(rng.beta(*posterior[..., splits]))

    def _constant(self) -> float:
        y, e = self.values, self.exposures
        return -float((np.log1p(e) + special.betaln(y + 1, e - y + 1)).sum())


class Normal(Family):
    """The shared variance has the prior InvGamma(a, b), and each mean N(m, variance / kappa)."""

    fewest = 4

    def __init__(self, values: Floats, exposures: Floats) -> None:
        self.unit = float(np.ptp(values)) or 1.0
        scaled = (values - values[0]) / self.unit
        self.centre = float(values[0] + scaled.mean() * self.unit)
        super().__init__(scaled - scaled.mean(), exposures)
        self._squares = float(self.values @ self.values) or 1.0

    @staticmethod
    def deviance(s: Floats, e: Floats, rate: Floats | float) -> Floats:
        return (s - e * rate) ** 2 / e

    def log_likelihood(self, gain: Floats) -> Floats:
        n = len(self.values)
        logs = np.log(2 * math.pi * self._residual(gain) / n) + 2 * math.log(self.unit)
        return np.asarray(-n / 2 * (logs + 1))

    def simulate(self, rng: Random, exposures: Floats, count: int) -> Floats:
        return np.asarray(rng.standard_normal((count, len(exposures))) * np.sqrt(exposures))

    def variance(self, rates: Floats) -> Floats:
        return np.full_like(rates, np.inf)  # it is estimated, so nothing is left to exceed it

    def usual_prior(self, gain: float) -> Prior:
        # Taken about the step, since a large one would otherwise pass for noise.
        residual = float(self._residual(gain))
        kappa = residual / self._squares / PRIOR_WIDTH**2
        return {"m": 0.0, "kappa": kappa, "a": 1.0, "b": residual / (len(self.values) - 2)}

    def update(self, prior: Prior, s: Floats, e: Floats, weight: float) -> tuple[Floats, Floats]:
        m, kappa, a, b = (prior[name] for name in ("m", "kappa", "a", "b"))
        n, sums, precisions = weight * len(self.values), weight * (s - m * e), kappa + weight * e
        squares = weight * ((self.values - m) ** 2).sum() - (sums**2 / precisions).sum(axis=0)
        shape, scale = a + n / 2, b + np.maximum(squares, 0) / 2
        marginal = (
            np.log(kappa / precisions).sum(axis=0) / 2
            + (a * math.log(b) - math.lgamma(a))
            - (shape * np.log(scale) - math.lgamma(shape))
            - n * (math.log(2 * math.pi) / 2 + math.log(self.unit))
        )
        return marginal, np.array(
            np.broadcast_arrays(m + sums / precisions, precisions, shape, scale)
        )

    @staticmethod
    def chance_of_rise(posterior: Floats) -> Floats:
        means, precisions, (shape, _), (scale, _) = posterior
        error = np.sqrt(scale / shape * (1 / precisions).sum(axis=0))
        return np.asarray(special.stdtr(2 * shape, (means[1] - means[0]) / error))

    @staticmethod
    def draw(rng: Random, posterior: Floats, splits: Ints) -> Floats:
        means, precisions, (shape, _), (scale, _) = posterior[..., splits]
        return np.asarray(rng.normal(means, np.sqrt(scale / rng.gamma(shape) / precisions)))

    def _residual(self, gain: Floats | float) -> Floats:
        return np.asarray(np.maximum(self._squares - gain, LEAST_RESIDUAL * self._squares))


FAMILIES: dict[str, type[Family]] = {"binomial": Binomial, "poisson": Poisson, "normal": Normal}
