"""Finding a cycle and its profile from the differences, which steps and trends barely touch."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.robust import deviation, median, running_median
from shiftpoint.offline.default.prior import MIN_SIZE
from shiftpoint.offline.default.units import FARTHEST
from shiftpoint.offline.default.wave import fit_wave

PERIODS = (4, 7, 12, 24, 48, 52, 96, 168, 288, 365)
"""Calendar cycles. Trying every period would let a regular staircase pass for trend and season."""

CYCLES = 3
"""Cycles needed to find a period. One that the dates imply, or the user gives, needs one fewer."""

FEWEST_DIFFERENCES = 11

DIFFERENCE_CLIP = 4.2
"""In deviations of the differences: beyond this a difference is a step or a spike."""

PROFILE_CLIP = 3.0
"""Within a phase, differences are pulled in to this many deviations of their median."""

WAVE_SHARE = 0.5
"""A sine wave of any period counts if it explains more of the differences than this. Steps cannot:
regular ones of the shortest length reach 0.4."""

SURPRISE = 10.0
"""What a cycle has to gain beyond its price for chance to be ruled out, as a chi-square."""

RECURRING, SLACK = 0.5, 2
"""More than this share of the changes have to come again, within so many steps."""

HEIGHT_ROUNDS = 3
"""Of bounding the errors and fitting the height again, after which steps have no say in it."""

HEIGHT_SURPRISE = 15.0
"""The same chi-square for a height that follows the level. Differences overstate it by half."""


class Season(NamedTuple):
    """A period, its effect on each value, and the degrees of freedom that fitting it used.

    `lag` is the number of rows in a cycle, and `grows` whether its height rises with the level.
    """

    period: float
    effects: Floats
    spent: int
    lag: int
    grows: bool = False


class _Phases(NamedTuple):
    """Rows by phase, leaving out phases that are all but never observed, such as weekends."""

    number: int
    of_row: Ints  # `number` for a row in a phase that is left out
    rises: Floats  # from the phase before
    of_rise: Ints


def find_season(values: Floats, positions: Ints, implied: Sequence[int]) -> Season | None:
    """The calendar cycle or sine wave that explains the differences best, if any beats chance."""
    differences = np.diff(values)
    if len(differences) < FEWEST_DIFFERENCES:
        return None
    centre = median(differences)
    reach = DIFFERENCE_CLIP * deviation(differences - centre)
    if reach == 0:
        return None
    bounded = np.clip(differences - centre, -reach, reach) / reach
    period, explained = _best_period(bounded, positions, implied)
    wave = fit_wave(bounded, positions, least_share=max(explained, WAVE_SHARE), least_cycles=CYCLES)
    # Its frequency is the best of about as many as there are differences.
    if wave and _gain(len(bounded), wave.share) > 2 * math.log(len(bounded)) + SURPRISE:
        return Season(round(wave.period, 2), reach * wave.values, 3, round(wave.period))
    return None if period is None else fit_season(values, positions, period)


def recurrence(places: Ints, span: int, known: float | None, implied: Sequence[int]) -> int | None:
    """The calendar cycle, a multiple of any `known` one, at which most changes come again.

    Weekends in hourly data are two differences in 168, which `find_season` overlooks.
    """
    if len(places) < CYCLES:
        return None
    best, chosen = RECURRING, None
    for period in sorted({*implied, *(PERIODS if known else ())}):
        fits = known is None or (period > known and not period % round(known))
        if fits and (CYCLES - (period in implied)) * period <= span:
            due = places[places + period < span] + period
            again = places.searchsorted(due + SLACK, "right") > places.searchsorted(due - SLACK)
            if len(due) > 1 and again.mean() > best:
                best, chosen = again.mean(), period
    return chosen


def _gain(differences: int, share: float) -> float:
    """The chi-square of explaining that share of their variance."""
    return -differences * math.log(max(1 - share, 1e-12))


def _best_period(
    bounded: Floats, positions: Ints, implied: Sequence[int]
) -> tuple[int | None, float]:
    """The period whose phases gain most beyond their price, and the share that they explain."""
    best, chosen, explained = SURPRISE, None, 0.0
    even = _is_even(positions)
    for period in sorted({*PERIODS, *implied}):
        cycles = CYCLES - (period in implied)
        if cycles * period > positions[-1] - positions[0] + 1:
            continue
        count, _, rises, of_rise = _phases(bounded, positions, period, even=even)
        if count < 2 or (sizes := np.bincount(of_rise, minlength=count)).min() < cycles - 1:
            continue
        rises = rises - rises.sum() / len(rises)
        between = float((np.bincount(of_rise, rises) ** 2 / sizes).sum())
        share = between / max(float((rises * rises).sum()), 1e-300)
        # A chi-square seldom exceeds three times its degrees of freedom.
        surplus = _gain(len(rises), share) - 3 * (count - 1)
        if surplus > best:
            best, chosen, explained = surplus, period, share
    return chosen, explained


def fit_season(values: Floats, positions: Ints, period: int) -> Season:
    """The profile of a known period."""
    count, of_row, rises, of_rise = _phases(
        np.diff(values), positions, period, even=_is_even(positions)
    )
    if not len(rises):
        return Season(period, np.zeros(len(values)), 0, 1)
    sizes = np.bincount(of_rise, minlength=count)
    ordered = np.append(rises[np.lexsort((rises, of_rise))], 0.0)
    firsts = np.cumsum(sizes) - sizes
    medians = (ordered[firsts + (sizes - 1) // 2] + ordered[firsts + sizes // 2]) / 2
    residuals = rises - medians[of_rise]
    reach = PROFILE_CLIP * deviation(residuals)
    pulls = np.bincount(of_rise, np.clip(residuals, -reach, reach), count) / np.maximum(sizes, 1)
    typical = medians + pulls
    profile = np.cumsum(np.where(sizes > 0, typical - typical[sizes > 0].mean(), 0.0))
    return Season(period, np.append(profile - profile.mean(), 0.0)[of_row], count - 1, count)


def following_level(season: Season, values: Floats, cuts: Ints | None) -> Season:
    """The season with a height that is a line in the level, if that clearly fits better.

    `cuts` are the rows at which the level steps, if they are known.
    """
    rises, steps = np.diff(values), np.diff(season.effects)
    level = level_under(season, values, cuts)
    if min(span := np.ptp(level), np.abs(steps).max()) < 1 / FARTHEST:
        return season
    middle = median(level)
    design = np.array([steps, np.diff(season.effects * ((level - middle) / span))])
    errors = rises - steps
    slopes, errors = np.zeros(2), errors - median(errors)
    for _ in range(HEIGHT_ROUNDS):
        left = errors - slopes @ design
        reach = PROFILE_CLIP * deviation(left)
        slopes += np.linalg.lstsq(design.T, np.clip(left, -reach, reach))[0]
    gain = slopes[1] ** 2 * (design[1] ** 2).sum()
    if not gain > HEIGHT_SURPRISE * (reach / PROFILE_CLIP) ** 2:
        return season

    def effects(level: Floats) -> Floats:
        return np.asarray(season.effects * (1 + slopes[0] + slopes[1] * ((level - middle) / span)))

    if cuts is None:  # a median is noisier than a mean, but follows a step at once
        level = running_median(values - effects(level), MIN_SIZE - 1)
    return season._replace(effects=effects(level), spent=season.spent + 1, grows=slopes[1] > 0)


def level_under(season: Season, values: Floats, cuts: Ints | None) -> Floats:
    """Means over a cycle between the cuts. They hold none of what the season still gets wrong."""
    rest = running_median(values - season.effects, MIN_SIZE - 1)
    parts = np.split(rest, [] if cuts is None else cuts)
    return np.concatenate([_cycle_means(part, season.lag) for part in parts if len(part)])


def _cycle_means(values: Floats, lag: int) -> Floats:
    lag = min(lag, len(values))
    sums = np.concatenate(([0.0], np.cumsum(values / lag)))
    return np.pad(sums[lag:] - sums[:-lag], (lag // 2, (lag - 1) // 2), "edge")


def _is_even(positions: Ints) -> bool:
    return bool((np.diff(positions) == 1).all())


def _phases(differences: Floats, positions: Ints, period: int, *, even: bool) -> _Phases:
    cycle = positions // period
    phase = positions - cycle * period
    if even:
        return _Phases(period, phase, differences, phase[1:])
    sizes = np.bincount(phase, minlength=period)
    usual = sizes > sizes.max() / 4
    count = int(usual.sum())
    of_row = np.where(usual, np.cumsum(usual) - 1, count)[phase]
    adjacent = (np.diff(cycle * count + of_row) == 1) & (of_row[1:] < count) & (of_row[:-1] < count)
    return _Phases(count, of_row, differences[adjacent], of_row[1:][adjacent])
