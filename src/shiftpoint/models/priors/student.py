"""Normal noise whose variance is inverse gamma, which makes the next value Student's t.

A model of the mean fills in each hypothesis' forecast error and its variance, in units of the
noise variance. These ops do the rest.
"""

import math
from typing import Any

import numpy as np
lazy from scipy import stats

from shiftpoint.core.arrays import Floats
from shiftpoint.core.fastmath import log, log_rising
from shiftpoint.core.jit import op

# GAMMAS is gamma(shape + 1/2) / gamma(shape), carried along so that no step needs the function.
ERROR, VARIANCE, SHAPE, RATE, GAMMAS, STUDENT_ROWS = range(6)


def student_prior(shape: float, rate: float) -> list[float]:
    return [0.0, 1.0, shape, rate, math.exp(log_rising(shape, 0.5))]


@op
def student_density(statistics: Floats, count: int, densities: Floats) -> None:
    errors, variances, rates = statistics[ERROR], statistics[VARIANCE], statistics[RATE]
    shapes, gammas = statistics[SHAPE], statistics[GAMMAS]
    for j in range(count):
        precision = 0.5 / (rates[j] * variances[j])
        height = 0.5 * log(gammas[j] ** 2 * precision * (1 / math.pi))
        densities[j] = height - (shapes[j] + 0.5) * log(1.0 + errors[j] ** 2 * precision)


@op
def learn_variance(statistics: Floats, count: int, taken: Floats) -> None:
    errors, variances, rates = statistics[ERROR], statistics[VARIANCE], statistics[RATE]
    shapes, gammas = statistics[SHAPE], statistics[GAMMAS]
    for j in range(count):
        rates[j] += 0.5 * taken[j] * errors[j] ** 2 / variances[j]
    for j in range(count):
        following = shapes[j] / gammas[j]
        gammas[j] = following if taken[j] else gammas[j]
        shapes[j] += 0.5 * taken[j]


def student_law(statistics: Floats) -> Any:
    """The next value's distribution, if the errors are those of a value of 0."""
    errors, variances, shapes, rates = statistics[:GAMMAS]
    return stats.t(2 * shapes, -errors, np.sqrt(rates * variances / shapes))
