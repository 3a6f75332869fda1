"""The result of a search with a model: changes described in that model's terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.change import Change
from shiftpoint.core.changes import Changes
from shiftpoint.core.series import Series
from shiftpoint.models.cost import CostModel
from shiftpoint.models.fits import Fit
from shiftpoint.offline.comparison import compare


def usable_rows(series: Series, *, whole: bool) -> Ints:
    """The positions of the rows with every cell observed, or else with any."""
    if not series.missing:
        return np.arange(len(series))
    observed = ~np.isnan(series.values)
    return np.flatnonzero(observed.all(axis=1) if whole else observed.any(axis=1))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segmentation(Changes):
    """Changes that a search chose by a model's cost. They carry no p-values or intervals.

    Attributes
    ----------
    cost
        The sum of the segments' costs, without the penalty. NaN if the series is shorter than one
        segment.
    model
        The model, as an object.
    """

    cost: float
    model: CostModel

    @cached_property
    def coefficients(self) -> Floats | None:
        """For a regression, a row for each segment; for "ar", the lags and then the intercept."""
        rows = [fit.coefficients for fit in self._fits]
        return None if rows[0] is None else np.array(rows)

    def lines(self) -> Iterator[str]:
        if self.coefficients is None:
            yield from super().lines()
            return
        yield self._verdict()
        rows = (", ".join(map(text.number, row)) for row in self.coefficients.tolist())
        for index, (before, after) in zip(self.indices.tolist(), pairwise(rows), strict=True):
            yield f"  coefficients went {self.series.phrase(index)} from ({before}) to ({after})"

    @cached_property
    def _fits(self) -> list[Fit]:
        positions = usable_rows(self.series, whole=self.model.whole_rows)
        segments = np.split(positions, np.searchsorted(positions, self.indices))
        return [
            self.model.fit(self.series.values[rows], rows - start)
            for start, rows in zip(self._bounds[:-1], segments, strict=True)
        ]

    def _describe(self) -> Iterator[Change]:
        # The other columns of a regression are its inputs, which the search did not watch.
        watched = self.series.names if self.coefficients is None else self.series.names[:1]
        lengths = pairwise(np.diff(self._bounds).tolist())
        for index, fits, sizes in zip(self.indices, pairwise(self._fits), lengths, strict=True):
            effects, strengths = zip(
                *(
                    compare(fits, sizes, column, name, self.series.origin[column])
                    for column, name in enumerate(watched)
                ),
                strict=True,
            )
            yield self._change(int(index), effects, int(np.nan_to_num(strengths).argmax()))

    def _fitted(self) -> Floats:
        return np.concatenate(
            [
                fit.level + np.arange(length)[:, None] * (0 if fit.slope is None else fit.slope)
                for fit, length in zip(self._fits, np.diff(self._bounds), strict=True)
            ]
        )

    def _findings(self) -> Mapping[str, Any]:
        regression = {} if self.coefficients is None else {"coefficients": self.coefficients}
        return {**super()._findings(), "cost": self.cost, **regression}
