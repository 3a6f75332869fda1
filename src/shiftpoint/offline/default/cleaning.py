"""From raw values to the model's columns: centring, season, dither, outliers and weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.robust import (
    SCALE_QUANTILE,
    deviation,
    median,
    noise_scale,
    quantile,
    resolution,
    running_median,
)
from shiftpoint.offline.default.column import Column
from shiftpoint.offline.default.power import Power, find_power
from shiftpoint.offline.default.prior import MIN_SIZE, MIRRORED
from shiftpoint.offline.default.season import (
    Season,
    find_season,
    fit_season,
    following_level,
    level_under,
)
from shiftpoint.offline.default.spikes import LAG, Spikes, find_spikes, outlying
from shiftpoint.offline.default.units import Rescaled, rescaled

type Period = int | Literal["auto"] | None

CLIP = 3.0
"""Outliers are pulled in to this many noise deviations, which barely touches normal data."""

MEMORY = 3.5
"""Standard errors of an autocorrelation. Sparse values must not pass for spikes by chance."""

LONG_GAP = 3.0
"""Times the root of the number of values. Over such a gap a slope errs by several deviations."""

FINEST = 1e-7
"""Detail below this share of the range is taken for rounding error."""

MOSTLY_TIED = 0.7
"""With this share of ties between neighbours, a robust scale rests on the few smallest moves."""

BLUR = 4.0
"""A curve without noise gets some, so many times its second differences. Else the smallest change
in how it bends would be beyond doubt."""

QUIETEST = 1e-3
"""No stretch counts as quieter than this share of the loudest, so an idle one has a finite cost."""

GOLDEN = 0.6180339887498949
"""Its multiples spread most evenly over (0, 1), so the dither averages to 0 over any stretch."""


@dataclass(frozen=True, eq=False)
class Signal:
    """The observed values of a column less their centre, season and spikes, and their rows.

    All but the centre are in `unit`. `grain` is the size of the rounding. Ties would look like zero
    variance, so a dither of that size adds the rounding variance back without moving any mean. A
    signal with `plain` is on the scale of a power.
    """

    rows: Ints
    values: Floats
    centre: float
    unit: float
    grain: float
    season: Season | None
    spikes: Spikes
    plain: Plain | None = None

    @cached_property
    def dither(self) -> Floats:
        turns = GOLDEN * self.rows
        return np.asarray(self.grain * (turns - np.floor(turns) - 0.5))

    @property
    def excess(self) -> Floats:
        """What was cut off each value as a spike."""
        return np.asarray(np.bincount(*self.spikes, minlength=len(self.rows)), np.float64)


class Plain(NamedTuple):
    """A signal in the user's unit, and the power that steadies its noise."""

    signal: Signal
    power: Power


class Cleaned(NamedTuple):
    """A column for the model, and its unit in that of the signal.

    `outliers` are the rows worth naming, and `stranded` those that were left out.
    """

    column: Column
    unit: float
    outliers: Ints
    stranded: Ints


def extract(
    column: Floats,
    positions: Ints,
    period: Period,
    implied: Sequence[int],
    steps: Ints | None = None,
) -> Signal:
    """Steady the noise of a column that is not constant, centre it, and take its season out.

    `steps` are the positions of changes that an earlier look found.
    """
    rows = np.flatnonzero(~np.isnan(column))
    plain, positions = rescaled(column[rows]), positions[rows]
    signal = _signal(rows, plain, positions, period, implied, steps)
    lag, grows = (signal.season.lag, signal.season.grows) if signal.season else (1, False)
    power = find_power(plain.values, lag, signal.grain, expected=grows)
    if power is None:
        return signal
    steadied = rescaled(power.steadied(plain.values))
    return replace(
        _signal(rows, steadied, positions, period, implied, steps), plain=Plain(signal, power)
    )


def _signal(
    rows: Ints,
    scaled: Rescaled,
    positions: Ints,
    period: Period,
    implied: Sequence[int],
    steps: Ints | None,
) -> Signal:
    values, centre, unit, span = scaled
    # Nothing finer than the spacing of floats at this magnitude is data.
    grain = max(_rounding(values, span), math.ulp(centre) / unit)
    grain = max(grain, BLUR * _curvature_without_noise(values))
    season, cuts = None, None if steps is None else positions.searchsorted(steps)
    if period == "auto":
        season = find_season(values, positions, implied)
    elif period is not None:
        season = fit_season(values, positions, period)
        if cuts is not None:
            season = fit_season(values - level_under(season, values, cuts), positions, period)
    if season:
        season = following_level(season, values, cuts)
        values = values - season.effects
    spikes = find_spikes(values, grain)
    if len(spikes.places):
        values = values.copy()
        values[spikes.places] -= spikes.excess
    return Signal(rows, values, centre, unit, grain, season, spikes)


def _rounding(values: Floats, span: float) -> float:
    """The detail that ties hide."""
    moves = np.abs(values[1:] - values[:-1])
    if span and moves.all():
        return FINEST * span
    # Among mostly zeros the two closest amounts are no guide. Each other would be a heavy tail.
    usual = 0.0 if quantile(moves, MOSTLY_TIED) else quantile(moves, SCALE_QUANTILE)
    return max(FINEST * span, resolution(values), usual)


def _curvature_without_noise(values: Floats) -> float:
    """The size of the second differences if the third are smaller, which noise would forbid."""
    second = np.diff(values, 2)
    size = deviation(second)
    return size if deviation(second[1:] - second[:-1]) < size else 0.0


@dataclass(frozen=True, eq=False)
class Smoothed:
    """A signal as its running median and the residuals, with the size of its noise.

    `scales` are the deviations from one value to the next, and `strays` those from the median.
    `stranded` are the places of values that a gap cuts off.
    """

    signal: Signal
    positions: Floats
    trend: Floats
    smooth: Floats
    residuals: Floats
    scales: Floats
    strays: Floats
    stranded: list[int]

    @cached_property
    def unit(self) -> float:
        return float(self.scales.max())

    def bounded(self, clip: Floats | float = CLIP, *, spikes: bool = False) -> Floats:
        """The value in each row, in `unit`, within `clip` deviations of the running median."""
        residuals = self.residuals + self.signal.excess if spikes else self.residuals
        reach = clip * self.strays
        kept = residuals.clip(-reach, reach)
        if _has_memory((self.smooth - self.trend + kept) / self.unit):
            kept = _without_spikes(residuals, clip * self.scales).clip(-reach, reach)
        bounded, rows = np.full(len(self.positions), np.nan), self.signal.rows
        bounded[rows] = (self.smooth + kept) / self.unit
        # Nothing tells what they should be, and they would have all the say in a slope.
        bounded[rows[self.stranded]] = np.nan
        return bounded

    def cleaned(self) -> Cleaned:
        """The column for the test."""
        signal, weights = self.signal, (self.scales / self.unit) ** 2
        if len(weights) < len(self.positions):
            weights = np.interp(self.positions, self.positions[signal.rows], weights)
        spent = signal.season.spent if signal.season else 0
        column = Column(self.bounded(), weights / weights.mean(), self.positions, spent)
        return Cleaned(column, self.unit, self._outliers(), signal.rows[self.stranded])

    def _outliers(self) -> Ints:
        signal, excess = self.signal, self.signal.excess
        sizes = np.abs(self.residuals + excess)
        if stranded := self.stranded:  # the trend need not hold across their gap
            values = signal.values + signal.dither
            untrended = values + excess - running_median(values, MIN_SIZE - 1)
            sizes[stranded] = np.minimum(sizes[stranded], np.abs(untrended[stranded]))
        return signal.rows[sizes > outlying(len(sizes)) * self.strays]


def smoothed(signal: Signal, positions: Floats, breaks: Ints) -> Smoothed:
    """Follow a signal's level and size up its noise, given the rows at which the spread breaks."""
    values, times = signal.values + signal.dither, positions[signal.rows]
    edges = np.unique(np.searchsorted(signal.rows, [0, *breaks, len(positions)]))
    gaps = np.diff(times)
    rates = np.diff(signal.values) / gaps  # the dither falls more often than it rises
    scales, strays, slopes = np.empty((3, len(values)))
    for start, stop in pairwise(edges.tolist()):
        first, last = (start, stop) if stop - start >= MIN_SIZE else (0, len(values))
        slopes[start:stop] = slope = median(rates[first : last - 1])
        level = values[first:last] - slope * (times[first:last] - times[first])
        scales[start:stop], strays[start:stop] = noise_scale(level), noise_scale(level, LAG)
    scales = np.maximum(scales, max(signal.grain / 12**0.5, QUIETEST * scales.max()))
    strays = np.maximum(strays, scales)
    # Without the trend, the running median would follow every value of a steep line.
    trend = np.concatenate(([0.0], np.cumsum(slopes[1:] * gaps)))
    # One pass would follow five spikes scattered over nine rows. Two follow only a run.
    smooth = running_median(running_median(values - trend, MIN_SIZE - 1), MIN_SIZE - 1) + trend
    return Smoothed(
        signal, positions, trend, smooth, values - smooth, scales, strays, _stranded(gaps)
    )


def _stranded(gaps: Floats) -> list[int]:
    """The first or last few values, if a gap cuts them off that no slope is sure to bridge."""
    n, longest, rows = len(gaps) + 1, LONG_GAP * math.sqrt(len(gaps) + 1), set[int]()
    for count in range(1, MIN_SIZE - MIRRORED):
        if gaps[count - 1] > longest:
            rows.update(range(count))
        if gaps[-count] > longest:
            rows.update(range(n - count, n))
    return sorted(rows)


def _has_memory(values: Floats) -> bool:
    """Whether values `LAG` apart differ clearly more than neighbours do."""
    far, near = (float(np.square(values[lag:] - values[:-lag]).sum()) for lag in (LAG, 1))
    return (far - near) * math.sqrt(len(values)) > MEMORY * near


def _without_spikes(residuals: Floats, reach: Floats) -> Floats:
    """Replace a value that is `reach` further out than both of its neighbours by the nearer.

    Correlated noise would echo it. Merely bounded, it would pass for a heavy tail of that noise,
    and so would the jump of a real change.
    """
    padded = np.concatenate((residuals[1:2], residuals, residuals[-2:-1]))
    between = np.clip(
        residuals, np.minimum(padded[2:], padded[:-2]), np.maximum(padded[2:], padded[:-2])
    )
    # By the residuals' sizes, since a value between two spikes is none itself.
    return np.where(np.abs(residuals) - np.abs(between) > reach, between, residuals)
