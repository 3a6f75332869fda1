"""One column as the model reads it, and the widths of its priors."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel
from shiftpoint.core.robust import deviation, median
from shiftpoint.offline.default.backgrounds import TAILS, Backgrounds
from shiftpoint.offline.default.prior import MIRRORED, length_scores

WIDTH = 4.0
"""A level or slope has a flat prior this many times as wide as the scatter about one line."""

TINY = 1e-24
"""Values are in units of their noise, so a variance below this is rounding error."""

SCALE_ROUNDS = 4
"""Rounds of EM for the scale of Student's t. Each at least halves the error."""


@dataclass(frozen=True, eq=False)
class Column:
    """Values (NaN if missing), their relative noise variances, and their ascending positions.

    `spent` counts the degrees of freedom that a seasonal profile has already used. `variance`
    fixes the noise variance, which is otherwise fitted.
    """

    values: Floats
    weights: Floats
    positions: Floats
    spent: int = 0
    variance: float | None = None

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def mirrored(self) -> Column:
        """The column with time running backwards."""
        return Column(self.values[::-1].copy(), self.weights[::-1].copy(), -self.positions[::-1])

    @cached_property
    def observed(self) -> Column:
        """The column without its missing values."""
        seen = ~np.isnan(self.values)
        if seen.all():
            return Column(self.values, self.weights, self.positions)
        return Column(self.values[seen], self.weights[seen], self.positions[seen])

    def residuals(self) -> Floats:
        """About the least-squares line, and 0 where missing."""
        residuals = np.empty(len(self))
        _detrend(self.values, self.positions, residuals)
        return residuals

    @cached_property
    def scatter(self) -> float:
        """The variance about one straight line."""
        return max(_detrend(self.values, self.positions, np.empty(len(self))), TINY)

    @cached_property
    def roughness(self) -> float:
        """The variance that independent noise would need to give such differences."""
        seen = self.observed
        rises = seen.values[1:] - seen.values[:-1]
        return max(float((rises * rises / seen.weights[1:]).sum()) / (2 * len(rises)), TINY)

    @cached_property
    def level_price(self) -> float:
        """-2 ln of the prior density of a level, less the ln(2 pi) that scores leave out."""
        return math.log(WIDTH**2 * self.scatter / (2 * math.pi))

    @cached_property
    def slope_price(self) -> float:
        """The same for a slope, whose width is per row and not per position."""
        # One long silence must not make every slope cheap.
        gaps = np.minimum(self.positions[1:] - self.positions[:-1], len(self))
        return self.level_price - 2 * math.log(gaps.sum() / len(gaps))

    @cached_property
    def length_scores(self) -> Floats:
        """The prior's score for each length that a segment could have."""
        return length_scores(np.arange(len(self) + MIRRORED + 1))

    def tail_variances(self, rivals: Backgrounds) -> Floats:
        """For each background with heavy tails the squared scale of its shocks; else 1."""
        if (known := self._tail_variances.get(rivals)) is None:
            known = self._tail_variances[rivals] = np.ones(len(rivals))
            if len(heavy := rivals.heavy):
                scales = np.interp(rivals.tails[heavy], TAILS, self._step_scales)
                known[heavy] = rivals.shock_shares[heavy] * scales
        return known

    @cached_property
    def _tail_variances(self) -> dict[Backgrounds, Floats]:
        return {}

    @cached_property
    def _step_scales(self) -> Floats:
        """The squared scale of Student's t fitted to the differences, for each of `TAILS`.

        A few changes barely move it, so one scale serves every segmentation.
        """
        seen = self.observed
        gaps, rises = (each[1:] - each[:-1] for each in (seen.positions, seen.values))
        steps = (rises - gaps * median(rises / gaps)) / np.sqrt(gaps * seen.weights[1:])
        start = max(deviation(steps) ** 2, TINY)
        return np.array([_student_scale(steps, tail, start) for tail in TAILS])


@kernel
def _detrend(values: Floats, positions: Floats, residuals: Floats) -> float:
    """Fill in the residuals, and return their mean square."""
    count = centre = level = 0.0
    for row in range(len(values)):
        if not math.isnan(values[row]):
            count, centre, level = count + 1, centre + positions[row], level + values[row]
    centre, level = centre / count, level / count
    product = spread = squares = 0.0
    for row in range(len(values)):
        if not math.isnan(values[row]):
            product += (positions[row] - centre) * (values[row] - level)
            spread += (positions[row] - centre) * (positions[row] - centre)
    for row in range(len(values)):
        residual = values[row] - level - product / spread * (positions[row] - centre)
        residuals[row] = 0.0 if math.isnan(residual) else residual
        squares += residuals[row] * residuals[row]
    return squares / count


@kernel
def _student_scale(steps: Floats, tail: float, scale: float) -> float:
    """Improve the squared scale by EM."""
    for _ in range(SCALE_ROUNDS):
        total = 0.0
        for step in steps:
            total += step * step / (tail * scale + step * step)
        scale = max(scale * (tail + 1) * total / len(steps), TINY)
    return scale
