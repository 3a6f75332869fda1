"""What differs between the fits on either side of a change: the level, the trend or the spread."""

import math

from shiftpoint.core.change import Effect, effect
from shiftpoint.models.fits import Fit

WORTH_MENTIONING = 4.0
"""Standard errors. The search put the change where the sides differ most, so 2 would be too few."""

FIT_ROUNDING = 1e-12
"""The noise of a noise-free fit, as a share of its level."""

LEAST_SHARE = 0.1
"""Of the pooled deviation. With no floor, any step from a constant would be a change of spread."""


def compare(
    fits: tuple[Fit, Fit], lengths: tuple[int, int], column: int, name: str, origin: float
) -> tuple[Effect, float]:
    """The effect on one column, and its strength in standard errors."""
    (first, second), (left, right) = fits, lengths
    before, after = float(first.level[column]), float(second.level[column])
    deviations = float(first.deviation[column]), float(second.deviation[column])
    noise = math.hypot(deviations[0] * math.sqrt(left), deviations[1] * math.sqrt(right))
    noise = max(noise / math.sqrt(left + right), FIT_ROUNDING * max(abs(before), abs(after)))
    level_error = noise * math.sqrt(1 / left + 1 / right)

    if first.slope is None or second.slope is None:
        by_level = _ratio(after - before, level_error)
        by_spread = _spread_strength(deviations, lengths, noise) if first.spread_counts else 0.0
        # Unlike the spread's strength, the level's is not the root of a log-likelihood ratio yet.
        if by_spread**2 > (left + right) * math.log1p(by_level**2 / (left + right)):
            return effect(name, *deviations, kind="spread"), by_spread
        return effect(name, before, after, origin=origin), by_level

    slopes = float(first.slope[column]), float(second.slope[column])
    before += slopes[0] * left
    bend = abs(slopes[1] - slopes[0])
    by_bend = _ratio(bend, noise * math.sqrt(12 / left**3 + 12 / right**3))
    # Lines that cross within a row of the change do not jump. An end has twice a mean's error.
    by_jump = _ratio(max(abs(after - before) - bend, 0.0), 2 * level_error)
    if by_bend < min(by_jump, WORTH_MENTIONING):
        return effect(name, before, after, origin=origin, slopes=slopes), by_jump
    if by_jump < min(by_bend, WORTH_MENTIONING):
        before = after
    trend = effect(name, before, after, origin=origin, kind="trend", slopes=slopes)
    return trend, math.hypot(by_jump, by_bend)


def _ratio(difference: float, error: float) -> float:
    return abs(difference) / error if error else 0.0


def _spread_strength(
    deviations: tuple[float, float], lengths: tuple[int, int], pooled: float
) -> float:
    """The root of twice the log-likelihood ratio of two variances against one."""
    if not max(deviations):
        return 0.0
    gain = -2 * sum(
        length * math.log(max(deviation / pooled, LEAST_SHARE))
        for deviation, length in zip(deviations, lengths, strict=True)
    )
    return math.sqrt(max(gain, 0.0))
