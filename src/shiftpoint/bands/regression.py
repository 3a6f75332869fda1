"""The classical prediction interval of a linear regression."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit
lazy from matplotlib.axes import Axes

from shiftpoint.bands.conformal import check_level
from shiftpoint.bands.paths.regions import as_points
from shiftpoint.bands.result import records
from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Result, Settings
lazy from shiftpoint.draw.bands import draw_intervals


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Prediction(Result):
    """For each row of predictors in `new`, the fitted response and the interval of a new one."""

    new: Floats
    estimate: Floats
    lower: Floats
    upper: Floats

    def lines(self) -> Iterator[str]:
        yield f"{100 * self.settings['level']:.6g}% prediction intervals"
        for row, *ends in zip(self.new, self.estimate, self.lower, self.upper, strict=True):
            fit, low, high = (text.number(each, beside=(ends[2] - ends[1]) / 10) for each in ends)
            yield f"  at {text.listing(f'{each:g}' for each in row)}: {fit} ({low} to {high})"

    def table(self) -> Mapping[str, Sequence[Any]]:
        columns = {f"x{axis}": column for axis, column in enumerate(self.new.T)}
        columns |= {"estimate": self.estimate, "lower": self.lower, "upper": self.upper}
        return {name: column.tolist() for name, column in columns.items()}

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the intervals against a lone predictor, or else against the estimate."""
        name, x = ("x", self.new[:, 0]) if self.new.shape[1] == 1 else ("estimate", self.estimate)
        return draw_intervals(
            ax, x, name, self.estimate, self.lower, self.upper, next(self.lines())
        )

    def _findings(self) -> Mapping[str, Any]:
        return {"predictions": records(self.table())}


def regression_interval(x: Any, y: Any, new: Any = None, *, level: float = 0.9) -> Prediction:
    """Where a new response lies with the chance `level`, by least squares with an intercept.

    It assumes independent normal errors of one variance.

    Parameters
    ----------
    x, y
        A row of predictors for each response, or a flat list if there is one predictor.
    new
        The predictors to predict at. By default `x`.

    Examples
    --------
    >>> regression_interval([0, 1, 2, 3, 4], [1.1, 2.9, 5.2, 6.8, 9.0], [5])
    90% prediction intervals
      at 5: 10.91 (10.32 to 11.50)
    """
    level, known, responses = check_level(level), as_points(x), as_points(y)
    n, width = known.shape
    places = known if new is None else as_points(new, flat=width == 1)
    places = np.atleast_2d(places)
    if responses.shape != (n, 1) or places.shape[1] != width:
        raise InputError(
            f"x has {n:,} rows of {width}, so y needs {n:,} values and new rows of {width}; "
            f"got {responses.size:,} and rows of {places.shape[1]}"
        )
    if (freedom := n - width - 1) < 1:
        raise InputError(f"{text.count(width, 'predictor')} need {width + 2} rows; got {n}")
    # Centring takes the place of the intercept, and scaling frees the rank from the units.
    centre, spread = known.mean(axis=0), np.ptp(known, axis=0)
    if not spread.all() or np.linalg.matrix_rank((known - centre) / spread) < width:
        raise InputError("a predictor is constant, or follows from the others; leave it out")
    basis, triangle = np.linalg.qr((known - centre) / spread)
    centred = responses[:, 0] - responses.mean()
    deviation = np.linalg.norm(centred - basis @ (basis.T @ centred)) / freedom**0.5
    rotated = np.linalg.solve(triangle.T, ((places - centre) / spread).T).T
    estimate = responses.mean() + rotated @ (basis.T @ centred)
    half = stdtrit(freedom, (1 + level) / 2) * deviation * np.sqrt(1 + 1 / n + (rotated**2).sum(1))
    return Prediction(
        new=places,
        estimate=estimate,
        lower=estimate - half,
        upper=estimate + half,
        settings=Settings(level=level),
    )
