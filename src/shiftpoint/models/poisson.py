"""Counts: changes of rate."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import op
from shiftpoint.models.cost import Cost, DirectCost, zooming
from shiftpoint.models.fits import Fit, mean_fit
from shiftpoint.models.sums import (
    ROUNDING,
    centred,
    column_squares,
    is_strained,
    running_counts,
    running_sums,
)


@dataclass(frozen=True)
class Poisson:
    """Changes in the rate of counts. A segment with sum S and length L costs -2 S ln(S / L).

    The penalty is in units of twice the log-likelihood. Counts that vary more than their mean
    need a larger one. Negative values are refused.

    Examples
    --------
    >>> from shiftpoint.offline import segment
    >>> segment([0, 1, 0, 0, 9, 12, 8, 11], Poisson(), penalty=6).indices
    array([4])
    """

    name: ClassVar[str] = "poisson"
    whole_rows: ClassVar[bool] = False

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        if (negative := values < 0).any():
            row, column = divmod(int(negative.argmax()), values.shape[1])
            raise InputError(
                f"the model 'poisson' takes no negative counts, and position {positions[row]} "
                f"holds {values[row, column]:g}; mark it as missing, or use the model 'meanvar'"
            )
        scaled, exponent = centred(values, shift=False)
        sums, exposures = running_sums(scaled), running_counts(values)
        totals = sums[-1]
        # Rates are taken relative to the overall rate, whose log would only add rounding.
        rates = np.divide(totals, exposures[-1], out=np.ones_like(totals), where=totals > 0)
        strained = is_strained(scaled, column_squares(scaled))
        return DirectCost(
            evaluate=_deviance,
            tables=(sums, exposures, rates),
            n=len(values),
            work=3 * values.shape[1],
            offset=-2 * float(totals @ (np.log(rates) + exponent * math.log(2))),
            exponent=exponent,
            rounding=ROUNDING * float(totals.sum()) * math.log(len(values) + 1),
            zoom=zooming(self, values, positions) if strained else None,
        )

    def fit(self, values: Floats, positions: Ints) -> Fit:
        return mean_fit(values)


@op
def _deviance(tables: tuple[Floats, Floats, Floats], start: int, stop: int) -> float:
    sums, exposures, rates = tables
    cost = 0.0
    for column in range(len(rates)):
        total = sums[stop, column] - sums[start, column]
        expected = (exposures[stop, column] - exposures[start, column]) * rates[column]
        cost -= 2 * total * math.log(total / expected if total > 0 else 1.0)
    return cost
