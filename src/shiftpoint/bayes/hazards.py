"""The chance that a segment ends after each of its values.

The recursion takes it as a table by length, whose last entry holds for all longer segments.
"""

import math
from dataclasses import dataclass

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_number

SATURATED = 37.0
"""From here on the logistic function is 1 to the last digit."""

LONGEST_TABLE = 1_000_000
"""A hazard that still moves after so many values is as good as constant."""

LEAST_CHANCE = 1e-300
"""Stands in for 0, so that every logarithm is finite."""


@dataclass(frozen=True)
class Logistic:
    """A segment ends after its l-th value with the chance sigmoid(`h`) sigmoid(`a` l + `b`).

    Examples
    --------
    >>> Logistic(h=0, a=1, b=-2).chances()[:3].round(3)
    array([0.134, 0.25 , 0.366])
    """

    h: float = -5.0
    a: float = 1.0
    b: float = 1.0

    def __post_init__(self) -> None:
        for name in "hab":
            object.__setattr__(self, name, check_number(name, getattr(self, name)))
        if self.h > SATURATED / 2:
            raise InputError(f"h={self.h:g} ends a segment at every value; use an h below 0")
        if self._settled() > LONGEST_TABLE:
            raise InputError(
                f"this hazard still moves after {LONGEST_TABLE:,} values; "
                "use a steeper a, or a=0 for a constant one"
            )

    def chances(self) -> Floats:
        """By length from 1. The last holds for all longer segments."""
        lengths = np.arange(1, math.ceil(self._settled()) + 1)
        logs = -np.logaddexp(0, -self.h) - np.logaddexp(0, -self.a * lengths - self.b)
        return np.asarray(np.exp(logs))

    def _settled(self) -> float:
        """The length from which the hazard stays at its top, or at nothing."""
        end = SATURATED if self.a > 0 else math.log(LEAST_CHANCE)
        return max((end - self.b) / self.a, 1.0) if self.a else 1.0


def constant(mean_run_length: float, shortest: int = 1) -> Floats:
    """One chance for every segment that has reached the `shortest` length."""
    return np.append(np.zeros(shortest - 1), 1 / mean_run_length)


def check_hazard(mean_run_length: object, hazard: object) -> float | Logistic | None:
    """Whichever of the two options is given."""
    if hazard is None:
        if mean_run_length is None:
            return None
        if (length := check_number("mean_run_length", mean_run_length)) <= 1:
            raise InputError(f"mean_run_length must be above 1; got {mean_run_length!r}")
        return length
    if mean_run_length is not None:
        raise InputError("give mean_run_length or hazard, not both")
    if not isinstance(hazard, Logistic):
        raise InputError(
            f"hazard must be a bayes.Logistic; got {hazard!r:.60}. "
            "For a constant one, give its inverse as mean_run_length"
        )
    return hazard


def chances(hazard: float | Logistic, shortest: int = 1) -> Floats:
    return hazard.chances() if isinstance(hazard, Logistic) else constant(hazard, shortest)
