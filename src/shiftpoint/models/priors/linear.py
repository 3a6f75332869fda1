"""Regression with unknown coefficients and variance: on time, on the past, or on other columns."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_choice
from shiftpoint.core.jit import op
from shiftpoint.models.cost import CostModel
from shiftpoint.models.line import Line
from shiftpoint.models.priors.factor import add_outer, decompose, pack, solve
from shiftpoint.models.priors.model import BayesianModel, Predictive, as_table
from shiftpoint.models.priors.student import (
    ERROR,
    STUDENT_ROWS,
    VARIANCE,
    learn_variance,
    student_density,
    student_law,
    student_prior,
)
from shiftpoint.models.regression import Regression

# The factor is that of the coefficients' precision, bordered by a last row for the response.
AGE, WEIGHT, FACTOR = range(STUDENT_ROWS, STUDENT_ROWS + 3)

# How many regressors come before those in the row: a constant, and then the segment's age.
IMPLIED = {"columns": 0, "ar": 1, "line": 2}


@op
def _predict(shared: Floats, statistics: Floats, count: int, row: Floats, out: Floats) -> None:
    size = _load(shared, statistics, count, row)
    statistics[VARIANCE, :count] = 1.0
    solve(statistics[FACTOR:], size, count, size - 1, statistics[VARIANCE])
    errors, residuals = statistics[ERROR], statistics[FACTOR + size - 1]
    for j in range(count):
        errors[j] = residuals[j]
    student_density(statistics, count, out)


@op
def _absorb(shared: Floats, statistics: Floats, count: int, row: Floats, taken: Floats) -> None:
    size, weights = _load(shared, statistics, count, row), statistics[WEIGHT]
    for j in range(count):
        weights[j] = taken[j]
    add_outer(statistics[FACTOR:], size, count, size - 1, weights)
    learn_variance(statistics, count, taken)
    _age(shared, statistics, count)


@op
def _age(shared: Floats, statistics: Floats, count: int) -> None:
    ages = statistics[AGE]
    for j in range(count):
        ages[j] += 1.0


@op
def _load(shared: Floats, statistics: Floats, count: int, row: Floats) -> int:
    """Make the regressors and then the response the factor's vector, and return its size."""
    implied = shared.shape[1]
    for entry in range(implied):
        for j in range(count):
            statistics[FACTOR + entry, j] = statistics[AGE, j] if entry else 1.0
    for entry in range(len(row)):
        statistics[FACTOR + implied + entry, :count] = row[(entry + 1) % len(row)]
    return int(implied + len(row))


@dataclass(frozen=True)
class BayesianRegression(BayesianModel):
    """The variance is InvGamma(`a0`, `b0`). The coefficients are normal about `m0`, with the
    covariance `V0` times that variance.

    `design` names the regressors. "line" is a constant and the steps since the segment began.
    "ar" is a constant and the latest values, one for each further entry of `m0`. With "columns"
    the data's first column is regressed on the others, and no constant is added.

    Examples
    --------
    >>> from shiftpoint.bayes import posterior
    >>> line = BayesianRegression([0, 0], [[1e4, 0], [0, 1e2]], 1, 0.01)
    >>> posterior([*range(10), *range(30, 10, -2)], line).indices
    array([10])
    """

    m0: ArrayLike
    V0: ArrayLike
    a0: float = 1.0
    b0: float = 1.0
    design: Literal["line", "ar", "columns"] = "line"

    positive: ClassVar[tuple[str, ...]] = ("a0", "b0")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("design", self.design, IMPLIED)
        object.__setattr__(self, "m0", as_table("m0", self.m0))
        size = np.size(self.m0)
        object.__setattr__(self, "V0", as_table("V0", self.V0, (size, size)))
        decompose("V0", np.array(self.V0))
        if self.design == "line" and size != 2:
            raise InputError(f"a line has a level and a slope, so m0 needs 2 entries; got {size}")

    @property
    def columns(self) -> int:
        return 1 + np.size(self.m0) * (self.design == "columns")

    @property
    def lags(self) -> int:
        return (np.size(self.m0) - 1) * (self.design == "ar")

    @property
    def description(self) -> CostModel:
        fits: dict[str, CostModel] = {"line": Line(), "columns": Regression()}
        return fits.get(self.design, super().description)

    def predictive(self) -> Predictive:
        precision = np.linalg.inv(np.array(self.V0))
        lower, diagonal = decompose("V0", (precision + precision.T) / 2)
        bordered = np.eye(len(lower) + 1)
        bordered[:-1, :-1], bordered[-1, :-1] = lower, np.array(self.m0) @ lower
        factor = pack(bordered, np.append(diagonal, 1.0))
        return Predictive(
            predict=_predict,
            absorb=_absorb,
            skip=_age,
            prior=np.array([*student_prior(self.a0, self.b0), 0.0, 0.0, *factor]),
            shared=np.zeros((1, IMPLIED[self.design])),
            required=self.columns + self.lags,
        )

    def law(self, statistics: Floats, row: Floats) -> list[Any]:
        return [student_law(statistics)]
