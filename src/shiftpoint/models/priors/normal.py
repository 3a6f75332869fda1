"""Normal values of unknown mean and variance. The three priors are one model, spelt three ways."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import op
from shiftpoint.models.priors.model import BayesianModel, Predictive
from shiftpoint.models.priors.student import (
    ERROR,
    STUDENT_ROWS,
    VARIANCE,
    learn_variance,
    student_density,
    student_law,
    student_prior,
)

# DOUBT is the variance of the mean over that of the noise.
MEAN, DOUBT = STUDENT_ROWS, STUDENT_ROWS + 1


@op
def _predict(shared: Floats, statistics: Floats, count: int, row: Floats, out: Floats) -> None:
    errors, variances, value = statistics[ERROR], statistics[VARIANCE], row[0]
    means, doubts = statistics[MEAN], statistics[DOUBT]
    for j in range(count):
        errors[j], variances[j] = value - means[j], 1.0 + doubts[j]
    student_density(statistics, count, out)


@op
def _absorb(shared: Floats, statistics: Floats, count: int, row: Floats, taken: Floats) -> None:
    errors, means, doubts = statistics[ERROR], statistics[MEAN], statistics[DOUBT]
    for j in range(count):
        doubts[j] /= 1.0 + taken[j] * doubts[j]
        means[j] += taken[j] * doubts[j] * errors[j]
    learn_variance(statistics, count, taken)


@dataclass(frozen=True)
class _Normal(BayesianModel):
    m: float = 0.0

    signed: ClassVar[tuple[str, ...]] = ("m",)

    @abstractmethod
    def _prior(self) -> tuple[float, float, float]:
        """The doubt of the mean, and the shape and rate of the precision."""

    def predictive(self) -> Predictive:
        doubt, shape, rate = self._prior()
        prior = np.array([*student_prior(shape, rate), self.m, doubt])
        return Predictive(predict=_predict, absorb=_absorb, prior=prior)

    def law(self, statistics: Floats, row: Floats) -> list[Any]:
        return [student_law(statistics)]


@dataclass(frozen=True)
class NormalGamma(_Normal):
    """The mean is `m`, worth `r` values. The variance rests on `v` values with squares `s` in all.

    Examples
    --------
    >>> from shiftpoint.bayes import posterior
    >>> posterior([0.1, -0.2, 0.3, 0.0, 9.2, 8.9, 9.1, 9.0], NormalGamma(r=0.01)).indices
    array([4])
    """

    r: float = 1.0
    s: float = 1.0
    v: float = 1.0

    positive: ClassVar[tuple[str, ...]] = ("r", "s", "v")

    def _prior(self) -> tuple[float, float, float]:
        return 1 / self.r, self.v / 2, self.s / 2


@dataclass(frozen=True)
class NormalInvGamma(_Normal):
    """The variance is InvGamma(`a`, `b`), and the mean is normal about `m` with `v` times that."""

    v: float = 1.0
    a: float = 1.0
    b: float = 1.0

    positive: ClassVar[tuple[str, ...]] = ("v", "a", "b")

    def _prior(self) -> tuple[float, float, float]:
        return self.v, self.a, self.b


@dataclass(frozen=True)
class NormalInvChiSquared(_Normal):
    """The mean is `m`, worth `k` values. The variance is `s2`, worth `v` values."""

    k: float = 1.0
    v: float = 1.0
    s2: float = 1.0

    positive: ClassVar[tuple[str, ...]] = ("k", "v", "s2")

    def _prior(self) -> tuple[float, float, float]:
        return 1 / self.k, self.v / 2, self.v * self.s2 / 2
