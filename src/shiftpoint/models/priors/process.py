"""The autoregressive Gaussian process of Saatçi, Turner and Rasmussen (2010).

Each hypothesis is a regression on the points since its start. With the points ordered newest
first, its Cholesky factor is the leading part of one factor that serves them all.
"""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_count,
    check_number,
    check_probability,
)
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

# A hypothesis also holds the point at its start: whether there is one, its whitened value, its
# covariance with the newest point, and its lags.
OBSERVED, WHITENED, COVARIANCE, LAGS = range(STUDENT_ROWS, STUDENT_ROWS + 4)

# The first row of `shared`. The factor follows, of which HELD rows are in use.
SCALE, LENGTH_SCALE, NOISE_LEVEL, HELD = range(4)

USUAL = {"scale": 0.5, "length_scale": 10.0, "noise_level": 0.01}
"""Those of the `changepoint` package, for parameters that are left out when others are given."""

MOST_LAGS = 1000
"""Beyond this no two windows of a series are alike, so there is nothing to learn from."""

FARTHEST = 200.0
"""The exponent of a covariance stops here, since subnormal floats are slow."""


@op
def _predict(shared: Floats, statistics: Floats, count: int, row: Floats, out: Floats) -> None:
    factor, newest = _factor(shared, count), count - 1
    whitened, covariances = statistics[WHITENED], statistics[COVARIANCE]
    noise = shared[0, NOISE_LEVEL]
    error, variance = row[0], shared[0, SCALE] + noise
    _covariances(shared, statistics, count, row)
    root = math.sqrt(variance)
    for j in range(newest):
        factor[newest, j] = covariances[j] / root
    factor[newest, newest], whitened[newest] = root, error / root
    statistics[ERROR, newest], statistics[VARIANCE, newest] = error, variance
    # Condition the new point on one older point at a time, while making it the factor's first.
    for start in range(newest - 1, -1, -1):
        line = factor[start]
        loading = covariances[start] / line[start]
        remaining = max(variance - loading**2, noise)
        shrink = math.sqrt(remaining / variance)
        gain = loading / (variance * shrink)
        error -= loading * whitened[start]
        whitened[start] = shrink * whitened[start] - gain * error
        line[start] *= shrink
        for j in range(start):
            covariances[j] -= loading * line[j]
            line[j] = shrink * line[j] - gain * covariances[j]
        variance = remaining
        statistics[ERROR, start], statistics[VARIANCE, start] = error, variance
    student_density(statistics, count, out)


@op
def _absorb(shared: Floats, statistics: Floats, count: int, row: Floats, taken: Floats) -> None:
    learn_variance(statistics, count, taken)


@op
def _skip(shared: Floats, statistics: Floats, count: int) -> None:
    """A missing point is one that is correlated with no other."""
    line = _factor(shared, count)[count - 1]
    line[:count] = 0.0
    line[count - 1] = 1.0


@op
def _covariances(shared: Floats, statistics: Floats, count: int, row: Floats) -> None:
    covariances, observed = statistics[COVARIANCE], statistics[OBSERVED]
    covariances[:count] = 0.0
    for lag in range(len(row) - 1):
        earlier, value = statistics[LAGS + lag], row[1 + lag]
        earlier[count - 1] = value
        for j in range(count):
            covariances[j] += (earlier[j] - value) ** 2
    observed[count - 1], rate = 1.0, 0.5 / shared[0, LENGTH_SCALE] ** 2
    for j in range(count):
        nearness = math.exp(-min(rate * covariances[j], FARTHEST))
        covariances[j] = observed[j] * shared[0, SCALE] * nearness


@op
def _factor(shared: Floats, count: int) -> Floats:
    """The factor, less the points of the oldest hypotheses if they are gone."""
    factor = shared[1:]
    gone = min(int(shared[0, HELD]), len(factor)) + 1 - count
    for start in range(count - 1 if gone > 0 else 0):
        kept, source = factor[start], factor[start + gone, gone:]
        for j in range(start + 1):
            kept[j] = source[j]
    shared[0, HELD] = count
    return factor


@dataclass(frozen=True)
class AutoregressiveGP(BayesianModel):
    """Within a segment each value is a smooth function of the latest ones, plus noise.

    It suits curves and oscillations, on which a model of levels finds a staircase. With none of
    the first three parameters given, it standardises the data and fits them. With any, the data
    are taken as they are, and the others are 0.5, 10 and 0.01.

    Parameters
    ----------
    scale, length_scale, noise_level
        The function's variance, the distance between lags over which it varies, and the noise's
        variance. The variances are multiples of one that is InvGamma(`alpha0`, `beta0`).
    max_lag
        How many of the latest values the function reads.
    logistic_hazard_h, logistic_hazard_a, logistic_hazard_b
        With given parameters, the `bayes.Logistic` hazard that applies if no other is named.
    pad
        "zeros" puts zeros before the first value. By default the first values are lags only.
    cutoff
        The weight under which the oldest hypotheses are dropped.
    """

    scale: float | None = None
    length_scale: float | None = None
    noise_level: float | None = None
    max_lag: int = 3
    alpha0: float = 2.0
    beta0: float = 1.0
    _: KW_ONLY
    logistic_hazard_h: float = -5.0
    logistic_hazard_a: float = 1.0
    logistic_hazard_b: float = 1.0
    pad: Literal["zeros"] | None = None
    cutoff: float = 1e-10

    positive: ClassVar[tuple[str, ...]] = (*USUAL, "alpha0", "beta0")
    signed: ClassVar[tuple[str, ...]] = tuple(f"logistic_hazard_{name}" for name in "hab")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "max_lag", check_count("max_lag", self.max_lag, least=1))
        if self.max_lag > MOST_LAGS:
            raise InputError(f"max_lag must be at most {MOST_LAGS:,}; average over longer steps")
        if self.pad is not None:
            check_choice("pad", self.pad, ("zeros",))
        if check_number("cutoff", self.cutoff):
            check_probability("cutoff", self.cutoff)

    @property
    def learns(self) -> bool:
        """Whether the parameters are left to be fitted."""
        return all(getattr(self, name) is None for name in USUAL)

    @property
    def lags(self) -> int:
        return self.max_lag

    def predictive(self) -> Predictive:
        parameters = [getattr(self, name) or usual for name, usual in USUAL.items()]
        point = np.zeros(LAGS - STUDENT_ROWS + self.max_lag)
        return Predictive(
            predict=_predict,
            absorb=_absorb,
            skip=_skip,
            prior=np.array([*student_prior(self.alpha0, self.beta0), *point]),
            shared=np.array([[*parameters, 0.0]]),
            required=1 + self.max_lag,
            cutoff=self.cutoff,
        )

    def law(self, statistics: Floats, row: Floats) -> list[Any]:
        return [student_law(statistics)]
