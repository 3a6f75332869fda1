"""Linear regression, on other columns or on the series' own past: changes of coefficients."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_count
from shiftpoint.core.jit import op
from shiftpoint.models.cost import Cost, DirectCost
from shiftpoint.models.fits import Fit, mean_fit
from shiftpoint.models.scatter import (
    Scatter,
    check_scatter,
    regress_in_turn,
    scatter_tables,
    scatter_work,
)
from shiftpoint.models.sums import ROUNDING, centred_apart, column_squares, is_strained

SPARE_ROWS = 3
"""By default a segment has this many more rows than coefficients, so that it cannot fit noise."""

MOST_LAGS = 1000
"""The cost of one segment takes the cube of this in steps: about a second."""


@dataclass(frozen=True)
class Regression:
    """Changes in how the first column depends on the others. A segment costs its squared residuals.

    No intercept is added: include a column of ones for it. The penalty is in squared units of the
    first column.

    Examples
    --------
    >>> from shiftpoint.offline import segment
    >>> x = np.tile([1.0, 3.0, 2.0, 5.0], 5)
    >>> y = np.where(np.arange(20) < 12, 2 * x, -x)
    >>> result = segment(np.column_stack([y, x]), Regression(), penalty=1)
    >>> result.indices, result.coefficients.round(6).tolist()
    (array([12]), [[2.0], [-1.0]])
    """

    name: ClassVar[str] = "regression"
    whole_rows: ClassVar[bool] = True

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        if values.shape[1] < 2:
            raise InputError(
                "the model 'regression' needs the response in the first column and regressors in "
                "the others; got one column. For a trend in time, use the model 'line'"
            )
        return _regression_cost(values)

    def fit(self, values: Floats, positions: Ints) -> Fit:
        return replace(mean_fit(values, spread_counts=True), coefficients=_coefficients(values))


@dataclass(frozen=True)
class Autoregression:
    """Changes in how one column depends on its past. A segment costs its squared residuals.

    Each value is regressed on the `order` observed values before it and an intercept. Lags reach
    across changes. The first rows, which have no past, repeat the first row that has one. The
    penalty is in squared units of the data.

    Examples
    --------
    >>> from shiftpoint.offline import segment
    >>> segment([1, -1] * 10 + [3] * 20, Autoregression(order=1), penalty=1).indices
    array([20])
    """

    order: int = 1

    name: ClassVar[str] = "ar"
    whole_rows: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_count("order", self.order, least=1, most=MOST_LAGS)

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        if values.shape[1] > 1:
            raise InputError(
                f"the model 'ar' takes one column; got {values.shape[1]}. Pass them one at a time"
            )
        check_scatter(len(values), self.order + 2)
        rows = self._lagged(values)
        return _regression_cost(np.pad(rows, ((len(values) - len(rows), 0), (0, 0)), mode="edge"))

    def fit(self, values: Floats, positions: Ints) -> Fit:
        coefficients = _coefficients(self._lagged(values))
        return replace(mean_fit(values, spread_counts=True), coefficients=coefficients)

    def _lagged(self, values: Floats) -> Floats:
        """Rows of a value, its lags from the nearest on, and 1. There is always at least one."""
        column = np.pad(values[:, 0], (max(self.order + 1 - len(values), 0), 0), mode="edge")
        windows = np.lib.stride_tricks.sliding_window_view(column, self.order + 1)
        return np.column_stack([windows[:, ::-1], np.ones(len(windows))])


def _standardised(rows: Floats) -> tuple[Floats, Ints, int | None]:
    """The columns on a scale near 1, their exponents, and which is the intercept, if one is.

    With an intercept the other columns are centred as well, which changes no residual.
    """
    constant = (rows == rows[0]).all(axis=0) & (rows[0] != 0)
    intercept = 1 + int(constant[1:].argmax()) if constant[1:].any() else None
    shifts = [intercept not in (None, column) for column in range(rows.shape[1])]
    return *centred_apart(rows, shifts), intercept


def _coefficients(rows: Floats) -> Floats:
    scaled, exponents, intercept = _standardised(rows)
    solution = np.linalg.lstsq(scaled[:, 1:], scaled[:, 0])[0]
    coefficients: Floats = np.ldexp(solution, exponents[0] - exponents[1:])
    if intercept is not None:
        residuals = rows[:, 0] - rows[:, 1:] @ coefficients
        coefficients[intercept - 1] += residuals.mean() / rows[0, intercept]
    return coefficients


def _regression_cost(rows: Floats) -> Cost:
    scaled, exponents, _ = _standardised(rows)
    response, regressors = scaled[:, :1], scaled[:, 1:]
    # Taking one fit from the whole series changes no cost, and leaves far less to round.
    residuals = response - regressors @ np.linalg.lstsq(regressors, response)[0]
    n, width = regressors.shape
    squares = column_squares(scaled)

    def zoom(start: int, stop: int) -> Cost:
        return _regression_cost(rows[start:stop])

    return DirectCost(
        evaluate=_residual_squares,
        tables=scatter_tables(np.hstack([regressors, residuals])),
        n=n,
        least_size=width,
        usual_size=width + SPARE_ROWS,
        lag=width,
        work=scatter_work(width + 1),
        exponent=2 * int(exponents[0]),
        rounding=ROUNDING * float(column_squares(residuals)[0] + ROUNDING * squares[0]),
        zoom=zoom if is_strained(scaled, squares) else None,
    )


@op
def _residual_squares(scatter: Scatter, start: int, stop: int) -> float:
    regress_in_turn(scatter, start, stop)
    squares: float = scatter[2][-1, -1]
    return squares
