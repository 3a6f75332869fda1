"""The columns of the regression: trend, season, and the terms of the intervention."""

import re
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError

POLYNOMIALS = ("none", "linear", "quadratic", "cubic")
"""By degree."""

MOST_SPLINE = 50
"""Degrees of freedom. Beyond this the columns of a spline are too alike to tell apart."""

ROUNDING = 1e-8
"""A column that others reproduce to within this share adds nothing."""


class Design(NamedTuple):
    """Each row's time in steps, the first step of the intervention, and the cycles' lengths."""

    steps: Ints
    start: int
    slope: bool
    periods: tuple[float, ...]
    harmonics: int

    @property
    def terms(self) -> Floats:
        """The columns of the intervention: the level, and if wanted the slope."""
        since = self.steps - self.start
        return np.column_stack([since >= 0, np.maximum(since, 0)][: 1 + self.slope]).astype(float)

    def background(self, trend: str) -> Floats:
        """An orthonormal basis of what would have happened anyway."""
        share = (self.steps - self.steps[0]) / max(np.ptp(self.steps), 1)
        columns = np.column_stack([np.ones(len(share)), *_trend(share, trend), *self._season()])
        # Absent weekends, or a short cycle, make some of the waves repeat others.
        basis, sizes, _ = np.linalg.svd(columns, full_matrices=False)
        return np.asarray(basis[:, sizes > ROUNDING * sizes[0]])

    def _season(self) -> list[Floats]:
        angles = [
            2 * np.pi * harmonic * (self.steps % period) / period
            for period in self.periods
            for harmonic in range(1, min(self.harmonics, int(period / 2)) + 1)
        ]
        return [wave(angle) for angle in angles for wave in (np.sin, np.cos)]


def check_trend(trend: object) -> str:
    """The usual spelling of a trend's name."""
    name = str(trend).strip().lower()
    if name in POLYNOMIALS:
        return name
    if (match := re.fullmatch(r"(?:spline|ns)[ _-]?(\d+)", name)) and 0 < int(
        match[1]
    ) <= MOST_SPLINE:
        return f"spline {int(match[1])}"
    raise InputError(
        f"trend must be one of {', '.join(POLYNOMIALS)}, or a spline with up to {MOST_SPLINE} "
        f"degrees of freedom, such as 'spline 3'; got {trend!r:.60}"
    )


def _trend(share: Floats, trend: str) -> list[Floats]:
    if trend in POLYNOMIALS:
        return [share**power for power in range(1, POLYNOMIALS.index(trend) + 1)]
    # A natural cubic spline with its knots at quantiles, which spans what R's ns() does.
    knots = np.unique(np.quantile(share, np.linspace(0, 1, int(trend.split()[1]) + 1)))
    cubics = [np.maximum(share - knot, 0) ** 3 / (1 - knot) for knot in knots[:-1]]
    return [share, *(cubic - cubics[-1] for cubic in cubics[:-1])]
