"""The scale on which noise no longer grows with the level: roots for counts, logs for prices.

The zero of the scale is estimated too, so that neither the unit nor an offset changes the answer.
"""

from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.robust import NORMAL_QUANTILE, SCALE_QUANTILE

EXPONENTS = (0.5, 1.0)
"""The deviation of counts grows with the root of the level, and that of amounts with the level."""

OFFSETS = 2.0 ** np.arange(-10, 3, 0.5)
"""How far below the lowest level the noise would vanish, as a share of the range of levels."""

PER_GROUP, MOST_GROUPS = 8, 32
"""Values are grouped by level. Fewer in a group give no scale, and more groups no better fit."""

MOVES = 3.0
"""The level has to range over so many deviations. Else it is skewed noise that makes it move."""

GROUP_VARIANCE = 1.5
"""Simulated: the variance of the logarithm of a group's scale, times the size of the group."""

SURPRISE = 6.0
"""What a power has to explain beyond steady noise, as a chi-square. Little harm comes of chance."""

STEP_PRICE = 3.0
"""By how much one step in the spread has to beat the power. In a trend the two look alike."""

_CONTRAST = 12**0.5
"""The deviation of a contrast, in those of the noise, if its six values are distinct."""


class Power(NamedTuple):
    """Noise of a deviation in proportion to (offset + (level - low) / span) ** exponent."""

    low: float
    span: float
    offset: float
    exponent: float

    def __str__(self) -> str:
        return "a log scale" if self.exponent == 1 else "a square-root scale"

    def steadied(self, values: Floats) -> Floats:
        """The integral of 1 / deviation. Below the lowest level it goes on as a line."""
        heights = (values - self.low) / self.span / self.offset
        above = np.maximum(heights, 0.0)
        bent = np.log1p(above) if self.exponent == 1 else 2 * (np.sqrt(1 + above) - 1)
        return np.asarray(bent + np.minimum(heights, 0.0))

    def deviations(self, steadied: Floats) -> Floats:
        """The relative size of the noise, in the user's unit, at levels on the steady scale."""
        above = np.maximum(steadied, 0.0)
        return np.exp(above - above.max()) if self.exponent == 1 else 1 + above / 2


def find_power(values: Floats, lag: int, grain: float, *, expected: bool = False) -> Power | None:
    """How the noise grows with the level, if it clearly does. A cycle repeats after `lag` rows.

    Growth that is `expected`, because the cycle grows too, only has to fit better than none.
    """
    count = min((len(values) - 2 * lag - 1) // PER_GROUP, MOST_GROUPS)
    if count < 3:
        return None
    levels, scales = _groups(values, lag, count)
    scales = np.maximum(scales, grain / 12**0.5)
    span = float(levels[-1] - levels[0])
    if not span > MOVES * scales.mean():
        return None
    shapes = np.log((levels - levels[0]) / span + OFFSETS[:, None])
    logs = np.log(scales)
    misfits = np.array([(logs - exponent * shapes).var(axis=1) for exponent in EXPONENTS])
    exponent, offset = np.unravel_index(misfits.argmin(), misfits.shape)
    weight = (len(values) - 2 * lag) / GROUP_VARIANCE
    gain = weight * (logs.var() - misfits.min())
    gain += SURPRISE * expected
    if gain < SURPRISE or weight * _explained_by_step(logs) > gain + STEP_PRICE:
        return None
    return Power(float(levels[0]), span, float(OFFSETS[offset]), EXPONENTS[exponent])


def _explained_by_step(logs: Floats) -> float:
    """The most of their variance that two levels explain."""
    below = np.arange(1, len(logs))
    return float((np.cumsum(logs - logs.mean())[:-1] ** 2 / (below * below[::-1])).max())


def _groups(values: Floats, lag: int, count: int) -> tuple[Floats, Floats]:
    """The middle level and the noise deviation in groups of rows, from the lowest level up."""
    before, here, after = values[: -2 * lag], values[lag:-lag], values[2 * lag :]
    # Neither a cycle nor a smooth curve leaves much in these.
    curvatures = before + after - 2 * here
    sizes = np.abs(curvatures[1:] - curvatures[:-1]) / _CONTRAST
    levels = np.minimum(np.maximum(here, np.minimum(before, after)), np.maximum(before, after))[1:]
    size = len(levels) // count
    rows = levels.argsort(kind="stable")[-size * count :].reshape(count, size)
    rank = round(SCALE_QUANTILE * (size - 1))
    return levels[rows[:, size // 2]], np.partition(sizes[rows], rank)[:, rank] / NORMAL_QUANTILE
