"""Any distribution: shifts seen through ranks."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.ranks import midranks
from shiftpoint.models.cost import Cost, DirectCost
from shiftpoint.models.fits import Fit, median_fit
from shiftpoint.models.normal import mean_cost
from shiftpoint.models.sums import ROUNDING, running_sums

REPEATED = 1e-12
"""A direction with a smaller share of the ranks' variance comes from repeated columns."""

MOST_COLUMNS = 1500
"""Their covariance takes the cube of this in steps: about half a second."""


@dataclass(frozen=True)
class Rank:
    """Shifts in any distribution. A segment of length L costs -L m' inverse(S) m.

    Here m is the segment's mean of the centred ranks, and S their covariance over the whole
    series. The penalty is in units of a chi-squared statistic with a degree of freedom for each
    column. A missing cell gets the middle rank, which favours no change.

    Examples
    --------
    >>> from shiftpoint.offline import segment
    >>> segment([1, 3, 2, 4, 10, 1e9, 20, 30], Rank(), penalty=4).indices
    array([4])
    """

    name: ClassVar[str] = "rank"
    whole_rows: ClassVar[bool] = False

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        if values.shape[1] > MOST_COLUMNS:
            raise InputError(
                f"the model 'rank' takes up to {MOST_COLUMNS:,} columns; got {values.shape[1]:,}. "
                "Give one row for each time, or use the model 'mean'"
            )
        ranks = np.zeros(values.shape)
        for column, observed in enumerate(~np.isnan(values.T)):
            ranks[observed, column] = midranks(values[observed, column]) - (observed.sum() + 1) / 2
        variances, directions = np.linalg.eigh(ranks.T @ ranks / len(ranks))
        kept = variances > REPEATED * variances[-1]
        whitened = ranks @ (directions[:, kept] / np.sqrt(variances[kept]))
        return DirectCost(
            evaluate=mean_cost,
            tables=running_sums(whitened),
            n=len(values),
            usual_size=2,
            work=values.shape[1],
            rounding=ROUNDING * whitened.size,
        )

    def fit(self, values: Floats, positions: Ints) -> Fit:
        return median_fit(values)
