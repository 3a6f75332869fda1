"""A user's own predictive density."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import op
from shiftpoint.models.priors.model import BayesianModel, Predictive, Step, as_table

type Density = Callable[[Floats, float], float]
type Absorb = Callable[[Floats, float], None]


@dataclass(frozen=True)
class CustomPrior(BayesianModel):
    """A model of your own for one column, compiled into the recursion.

    Parameters
    ----------
    prior
        The statistics of an empty segment.
    log_density, absorb
        Functions `(statistics, x)` decorated with `shiftpoint.models.op`. The first returns the
        log density of the next value, and the second adds the value to the statistics in place.
    """

    prior: ArrayLike
    log_density: Density
    absorb: Absorb

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "prior", as_table("prior", self.prior))
        if not (callable(self.log_density) and callable(self.absorb)):
            raise InputError("log_density and absorb must be functions of (statistics, x)")

    def predictive(self) -> Predictive:
        predict, absorb = _for_all(self.log_density, self.absorb)
        return Predictive(predict=predict, absorb=absorb, prior=np.array(self.prior))

    def rejects(self, rows: Floats) -> tuple[Any, str]:
        # In Python, where a wrong index raises an error instead of reading stray memory.
        values, kinds = np.unique(rows[:, 0], return_inverse=True)
        prior = np.array(self.prior)
        refused = [not (math.isnan(x) or self._allows(prior.copy(), x)) for x in values.tolist()]
        return np.array(refused, dtype=bool)[kinds], "its log density under the prior is not finite"

    def to_dict(self) -> dict[str, Any]:
        return {"name": type(self).__name__, "prior": self.prior}

    def _allows(self, statistics: Floats, x: float) -> bool:
        try:
            with np.errstate(all="ignore"):
                density = self.log_density(statistics, x)
                self.absorb(statistics, x)
        except ValueError, ArithmeticError:
            return False
        return math.isfinite(density)


@cache
def _for_all(log_density: Density, absorb_one: Absorb) -> tuple[Step, Step]:
    def predict(shared: Floats, statistics: Floats, count: int, row: Floats, out: Floats) -> None:
        for j in range(count):
            density = log_density(statistics[:, j], row[0])
            out[j] = density if density > -1e300 else -1e300  # NaN too counts as impossible

    def absorb(shared: Floats, statistics: Floats, count: int, row: Floats, taken: Floats) -> None:
        for j in range(count):
            if taken[j]:
                absorb_one(statistics[:, j], row[0])

    predict.__module__ = absorb.__module__ = "user"  # keeps them out of the cache on disk
    return op(predict), op(absorb)
