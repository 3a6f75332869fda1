"""The distribution of a chart's values, and the log-likelihood ratio of a shift in it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_number,
    check_positive,
    check_probability,
)
from shiftpoint.online.charts import state as at

CODES = {
    "normal": at.NORMAL,
    "poisson": at.POISSON,
    "binomial": at.BINOMIAL,
    "bernoulli": at.BINOMIAL,
    "gamma": at.GAMMA,
}

LARGEST_RATIO = 2.0
"""Rare counts would need a huge ratio to move by one deviation."""

FEWEST_EXPECTED, MOST_EXPECTED = 1e-9, 1e15
"""Counts in one value. Beyond these, no threshold can be worked out."""


@dataclass(frozen=True)
class Family:
    """In standard units: normal values have the mean 0 and deviation 1, and gamma ones the mean 1.

    `mean` is for each unit of exposure, which for the binomial is a trial. `exposures` are typical.
    """

    code: int
    mean: float
    shape: float = 1.0
    exposures: tuple[float, ...] = (1.0,)

    @property
    def variance(self) -> float:
        mean = self.mean
        return (1.0, mean, mean * (1 - mean), 1 / self.shape)[self.code]

    @property
    def counts(self) -> bool:
        return self.code in (at.POISSON, at.BINOMIAL)

    @property
    def usual_shift(self) -> float:
        """About one standard deviation of a value."""
        if self.code == at.NORMAL:
            return 1.0
        information = self.shape if self.code == at.GAMMA else self.variance
        return min(
            math.exp(min(information * float(np.mean(self.exposures)), 1e30) ** -0.5), LARGEST_RATIO
        )

    def scores(self, shift: float, sign: int) -> tuple[float, float]:
        """The a and b of the log-likelihood ratio a x - b exposure, for a shift up or down."""
        if self.code == at.NORMAL:
            return sign * shift, shift**2 / 2
        ratio = shift**sign
        if self.code == at.GAMMA:
            return self.shape * (1 - 1 / ratio), self.shape * math.log(ratio)
        excess = self.mean * (ratio - 1)
        return math.log(ratio), excess if self.code == at.POISSON else math.log1p(excess)

    def divergence(self, shift: float) -> float:
        """How far the weaker side's log-likelihood ratio falls with each unchanged value."""
        drifts = (b - a * self.mean for a, b in (self.scores(shift, sign) for sign in (1, -1)))
        return min(drifts) * float(np.mean(self.exposures))

    def draw(self, rng: np.random.Generator, n: int) -> tuple[Floats, Floats]:
        """Values without a change, and their exposures."""
        exposures = rng.choice(self.exposures, n)
        if self.code == at.NORMAL:
            return rng.standard_normal(n), exposures
        if self.code == at.GAMMA:
            return rng.gamma(self.shape, 1 / self.shape, n), exposures
        if self.code == at.POISSON:
            return rng.poisson(self.mean * exposures).astype(np.float64), exposures
        return rng.binomial(exposures.astype(np.int64), self.mean).astype(np.float64), exposures


def family_of(name: str, mean: object, shape: object, exposure: Any) -> Family:
    """Validate the options. Any `mean` will do for the normal and gamma, whose units it sets."""
    code = CODES[check_choice("family", name, CODES)]
    exposures, shape = check_exposures(exposure), check_positive("shape", shape)
    if not exposures or (code in (at.NORMAL, at.GAMMA) and exposures != (1.0,)):
        raise InputError("exposure is one or more typical exposures, for counts only")
    if code == at.NORMAL:
        check_number("baseline", mean)
        return Family(code, 0.0)
    if code == at.GAMMA:
        check_positive("baseline", mean)
        return Family(code, 1.0, shape)
    check = check_positive if code == at.POISSON else check_probability
    rate = check("baseline", mean)
    if not FEWEST_EXPECTED <= rate * min(exposures) <= rate * max(exposures) <= MOST_EXPECTED:
        raise InputError(
            f"baseline times exposure must be from {FEWEST_EXPECTED:g} to {MOST_EXPECTED:g} "
            f"events; got {rate * exposures[0]:g}. Count over another length of time"
        )
    return Family(code, rate, exposures=exposures)


def check_exposures(exposure: Any) -> tuple[float, ...]:
    listed = exposure if np.iterable(exposure) else [exposure]
    return tuple(check_positive("exposure", each) for each in listed)
