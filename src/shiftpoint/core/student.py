"""What is known of a quantity when several models may be right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special
lazy from scipy.optimize import brentq

from shiftpoint.core.arrays import Floats

PRECISION = 1e-9
"""Of a quantile, as a share of the range that its parts leave open."""


class Mixture(NamedTuple):
    """Student's t distributions, with `weights` that sum to 1."""

    weights: Floats
    centres: Floats
    scales: Floats
    freedoms: Floats

    def below(self, value: float) -> float:
        """The probability of less than `value`."""
        return float(
            self.weights @ special.stdtr(self.freedoms, (value - self.centres) / self.scales)
        )

    def quantile(self, share: float) -> float:
        # That of the mixture lies among those of its parts.
        ends = self.centres + self.scales * special.stdtrit(
            np.unique(self.freedoms)[:, None], share
        )
        low, high = float(ends.min()), float(ends.max())
        if not self.below(low) < share < self.below(high):
            return low if self.below(low) >= share else high
        return float(
            brentq(lambda x: self.below(x) - share, low, high, xtol=PRECISION * (high - low))
        )

    def interval(self, level: float) -> tuple[float, float]:
        tail = (1 - level) / 2
        return self.quantile(tail), -self._mirrored().quantile(tail)

    def pvalue(self) -> float:
        """One less the level at which the interval reaches 0."""
        return min(2 * self.below(0.0), 2 * self._mirrored().below(0.0), 1.0)

    def _mirrored(self) -> Mixture:
        return self._replace(centres=-self.centres)


def pooled(parts: Sequence[Mixture], weights: Sequence[float]) -> Mixture:
    """The mixture of mixtures."""
    weighed = (
        part._replace(weights=part.weights * w) for part, w in zip(parts, weights, strict=True)
    )
    return Mixture(*map(np.concatenate, zip(*weighed, strict=True)))
