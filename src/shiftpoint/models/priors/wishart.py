"""Rows that are normal with an unknown mean and covariance."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import stats

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.fastmath import log, log_rising
from shiftpoint.core.jit import op
from shiftpoint.models.priors.factor import add_outer, decompose, diagonal_of_matrix, pack, solve
from shiftpoint.models.priors.model import BayesianModel, Predictive, as_table

# GAMMAS is ln(gamma((df + 1) / 2) / gamma((df + 1 - d) / 2)), and NEXT_GAMMAS that for df + 1.
# The d means follow, and then the factor of the scale matrix.
DOUBT, FREEDOM, GAMMAS, NEXT_GAMMAS, LOG_DET, GROWTH, WEIGHT, MEANS = range(8)


@op
def _predict(shared: Floats, statistics: Floats, count: int, row: Floats, out: Floats) -> None:
    d, growths, doubts = len(row), statistics[GROWTH], statistics[DOUBT]
    growths[:count] = 0.0
    solve(_errors(statistics, count, row), d, count, d, growths)
    for j in range(count):
        growths[j] = log(1.0 + growths[j] / (1.0 + doubts[j]))
    gammas, freedoms, log_dets = statistics[GAMMAS], statistics[FREEDOM], statistics[LOG_DET]
    for j in range(count):
        width = d * log(math.pi * (1.0 + doubts[j])) + log_dets[j]
        out[j] = gammas[j] - 0.5 * (width + (freedoms[j] + 1.0) * growths[j])


@op
def _absorb(shared: Floats, statistics: Floats, count: int, row: Floats, taken: Floats) -> None:
    d, doubts, weights = len(row), statistics[DOUBT], statistics[WEIGHT]
    factor = _errors(statistics, count, row)
    for j in range(count):
        weights[j] = taken[j] / (1.0 + doubts[j])
    for column in range(d):
        means, errors = statistics[MEANS + column], factor[column]
        for j in range(count):
            means[j] += weights[j] * doubts[j] * errors[j]
    add_outer(factor, d, count, d, weights)
    log_dets, growths = statistics[LOG_DET], statistics[GROWTH]
    for j in range(count):
        doubts[j] /= 1.0 + taken[j] * doubts[j]
        log_dets[j] += taken[j] * growths[j]
    gammas, following, freedoms = statistics[GAMMAS], statistics[NEXT_GAMMAS], statistics[FREEDOM]
    for j in range(count):
        now, then = gammas[j], following[j]
        later = now + log((freedoms[j] + 1.0) / (freedoms[j] + 1.0 - d))
        gammas[j], following[j] = then if taken[j] else now, later if taken[j] else then
        freedoms[j] += taken[j]


@op
def _errors(statistics: Floats, count: int, row: Floats) -> Floats:
    """The factor, with the row less the means as its vector."""
    factor = statistics[MEANS + len(row) :]
    for column in range(len(row)):
        errors, means, value = factor[column], statistics[MEANS + column], row[column]
        for j in range(count):
            errors[j] = value - means[j]
    return factor


@dataclass(frozen=True)
class NormalInvWishart(BayesianModel):
    """Several columns. Their mean is `mu`, worth `k` rows, and their covariance is inverse Wishart.

    That has the matrix `scale`, and `df` degrees of freedom: more than the columns less 1.
    """

    mu: ArrayLike
    k: float
    df: float
    scale: ArrayLike

    positive: ClassVar[tuple[str, ...]] = ("k", "df")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "mu", as_table("mu", self.mu))
        object.__setattr__(self, "scale", as_table("scale", self.scale, (self.columns,) * 2))
        decompose("scale", np.array(self.scale))
        if self.df <= self.columns - 1:
            raise InputError(f"df must be above {self.columns - 1} for this mu; got {self.df:g}")

    @property
    def columns(self) -> int:
        return np.size(self.mu)

    def predictive(self) -> Predictive:
        d, (lower, diagonal) = self.columns, decompose("scale", np.array(self.scale))
        gammas = [log_rising((self.df + more - d) / 2, d / 2) for more in (1, 2)]
        head = [1 / self.k, self.df, *gammas, np.log(diagonal).sum(), 0.0, 0.0]
        prior = np.array([*head, *np.array(self.mu), *pack(lower, diagonal)])
        return Predictive(predict=_predict, absorb=_absorb, prior=prior, required=d)

    def law(self, statistics: Floats, row: Floats) -> list[Any]:
        d = self.columns
        freedoms = statistics[FREEDOM] + 1 - d
        squares = diagonal_of_matrix(statistics[MEANS + d :], d) * (1 + statistics[DOUBT])
        return [
            stats.t(freedoms, statistics[MEANS + column], np.sqrt(squares[column] / freedoms))
            for column in range(d)
        ]
