"""Counts, successes and waiting times. Each model has two statistics, which add up the data."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
lazy from scipy import stats

from shiftpoint.core.arrays import Bools, Floats
from shiftpoint.core.errors import check_count
from shiftpoint.core.fastmath import log, log1p, log_rising
from shiftpoint.core.jit import op
from shiftpoint.models.cost import CostModel
from shiftpoint.models.normal import Mean
from shiftpoint.models.priors.model import LARGEST, BayesianModel, Predictive

COUNT, EXPOSURE = range(2)


@op
def _add(statistics: Floats, count: int, first: float, second: float, taken: Floats) -> None:
    firsts, seconds = statistics[0], statistics[1]
    for j in range(count):
        firsts[j] += taken[j] * first
        seconds[j] += taken[j] * second


@op
def _poisson(shared: Floats, statistics: Floats, count: int, row: Floats, out: Floats) -> None:
    shapes, rates, x, exposure = statistics[0], statistics[1], row[COUNT], row[EXPOSURE]
    orderings = math.lgamma(x + 1.0)
    for j in range(count):
        out[j] = log_rising(shapes[j], x, exposure / (rates[j] + exposure)) - orderings
    for j in range(count):
        out[j] -= shapes[j] * log1p(exposure / rates[j])


@op
def _add_count(shared: Floats, statistics: Floats, count: int, row: Floats, taken: Floats) -> None:
    _add(statistics, count, row[COUNT], row[EXPOSURE], taken)


@op
def _binomial(shared: Floats, statistics: Floats, count: int, row: Floats, out: Floats) -> None:
    alphas, betas, x, trials = statistics[0], statistics[1], row[COUNT], row[EXPOSURE]
    if trials == 1.0:
        seen = alphas if x else betas
        for j in range(count):
            out[j] = log(seen[j] / (alphas[j] + betas[j]))
        return
    ways = math.lgamma(trials + 1.0) - math.lgamma(x + 1.0) - math.lgamma(trials - x + 1.0)
    for j in range(count):
        out[j] = ways - log_rising(alphas[j] + betas[j], trials)
    for side in range(2):
        totals, more = statistics[side], trials - x if side else x
        for j in range(count):
            out[j] += log_rising(totals[j], more)


@op
def _add_trials(shared: Floats, statistics: Floats, count: int, row: Floats, taken: Floats) -> None:
    _add(statistics, count, row[COUNT], row[EXPOSURE] - row[COUNT], taken)


@op
def _gamma(shared: Floats, statistics: Floats, count: int, row: Floats, out: Floats) -> None:
    shapes, rates, x, shape = statistics[0], statistics[1], row[0], shared[0, 0]
    own = (shape - 1.0) * math.log(x) - math.lgamma(shape)
    for j in range(count):
        out[j] = own + log_rising(shapes[j], shape, 1.0 / (rates[j] + x))
    for j in range(count):
        out[j] -= shapes[j] * log1p(x / rates[j])


@op
def _add_time(shared: Floats, statistics: Floats, count: int, row: Floats, taken: Floats) -> None:
    _add(statistics, count, shared[0, 0], row[0], taken)


@dataclass(frozen=True)
class _OfMean(BayesianModel):
    """A model whose spread follows from its mean."""

    @property
    def description(self) -> CostModel:
        return Mean()


@dataclass(frozen=True)
class PoissonGamma(_OfMean):
    """Poisson counts. The prior on their rate is worth `shape` events in an exposure of `rate`.

    Examples
    --------
    >>> from shiftpoint.bayes import posterior
    >>> posterior([1, 0, 2, 1, 1, 12, 9, 11, 10], PoissonGamma(1, 0.2)).indices
    array([5])
    """

    shape: float = 1.0
    rate: float = 1.0

    positive: ClassVar[tuple[str, ...]] = ("shape", "rate")

    @property
    def exposure(self) -> float:
        return 1.0

    def predictive(self) -> Predictive:
        prior = np.array([self.shape, self.rate])
        return Predictive(predict=_poisson, absorb=_add_count, prior=prior, required=2)

    def law(self, statistics: Floats, row: Floats) -> list[Any]:
        return [stats.nbinom(statistics[0], statistics[1] / (statistics[1] + row[EXPOSURE]))]

    def rejects(self, rows: Floats) -> tuple[Bools, str]:
        return _is_no_count(rows[:, COUNT], LARGEST), "a count is a whole number of at least 0"


@dataclass(frozen=True)
class BetaBinomial(_OfMean):
    """Successes in `trials` tries. The prior is worth `alpha` successes and `beta` failures."""

    alpha: float = 0.5
    beta: float = 0.5
    trials: int = 1

    positive: ClassVar[tuple[str, ...]] = ("alpha", "beta")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "trials", check_count("trials", self.trials, least=1))

    @property
    def exposure(self) -> float:
        return float(self.trials)

    def predictive(self) -> Predictive:
        prior = np.array([self.alpha, self.beta])
        return Predictive(predict=_binomial, absorb=_add_trials, prior=prior, required=2)

    def law(self, statistics: Floats, row: Floats) -> list[Any]:
        return [stats.betabinom(int(row[EXPOSURE]), statistics[0], statistics[1])]

    def rejects(self, rows: Floats) -> tuple[Bools, str]:
        trials = rows[:, EXPOSURE]
        refused = _is_no_count(rows[:, COUNT], trials) | _is_no_count(trials, LARGEST)
        return refused, "successes are a whole number from 0 to a whole number of trials"


@dataclass(frozen=True)
class BetaBernoulli(BetaBinomial):
    """Values of 0 and 1. The prior is worth `alpha` ones and `beta` zeros."""


@dataclass(frozen=True)
class GammaGamma(_OfMean):
    """Gamma values of known `shape`, where 1 is exponential. Their rate is Gamma(`a`, `b`)."""

    a: float = 1.0
    b: float = 1.0
    shape: float = 1.0

    positive: ClassVar[tuple[str, ...]] = ("a", "b", "shape")

    def predictive(self) -> Predictive:
        prior, shared = np.array([self.a, self.b]), np.array([[self.shape]])
        return Predictive(predict=_gamma, absorb=_add_time, prior=prior, shared=shared)

    def law(self, statistics: Floats, row: Floats) -> list[Any]:
        return [stats.betaprime(self.shape, statistics[0], scale=statistics[1])]

    def rejects(self, rows: Floats) -> tuple[Bools, str]:
        values = rows[:, 0]
        return (values <= 0) | (values > LARGEST), f"gamma values are above 0, up to {LARGEST:g}"


def _is_no_count(values: Floats, most: Floats | float) -> Bools:
    return (values < 0) | (values > most) | (values > np.floor(values))
