"""Where are the waves?"""

import math
from typing import Literal

from shiftpoint.core import text
from shiftpoint.core.errors import InputError, check_count, check_flags, check_number
from shiftpoint.core.floats import check_magnitude
from shiftpoint.core.result import Settings
from shiftpoint.core.series import as_series
from shiftpoint.events.epidemic.counts import WEEK, on_calendar
from shiftpoint.events.epidemic.level import Level, level_of
from shiftpoint.events.epidemic.result import Waves
from shiftpoint.events.epidemic.turns import find_turns

FEWEST_CYCLES = 3

NOISE_SWING = 5.0
"""Noise deviations that a swing has to exceed."""

MOST_PERSISTENCE = 2.2
"""Noise that fades within some ten steps sways the level up to this much further."""

SURE_SWING = 10.0
"""A factor this large is a wave however noisy the counts are."""

LEAST_RATIO = 1.01

MOST_WORK = 2e8
"""Steps times the period: a few seconds of smoothing."""


def waves(
    counts: object,
    *,
    times: object = None,
    cumulative: bool = False,
    period: int | Literal["auto"] | None = "auto",
    ratio: float = 1.5,
    floor: float = 0.02,
) -> Waves:
    """Find the waves in counts, each with its onset, peak, end and total.

    A wave is a rise and fall of the level by a factor that is both material and beyond the noise.
    It is a description, and has no p-value. Weekly patterns, dumps of late reports and negative
    corrections do not make waves.

    Parameters
    ----------
    counts, times
        One series, as for `shiftpoint.detect`. Without dates it is taken to be daily.
    cumulative
        Whether the counts are running totals. The indices of a wave still point into `counts`.
    period
        The steps in a reporting cycle, or None for no cycle. By default a week.
    ratio
        The least factor by which the level has to rise and fall.
    floor
        This share of the highest level is added before factors are taken, so that ripples near
        zero do not count. Lower it to see small waves beside a far larger one.

    Examples
    --------
    >>> import numpy as np
    >>> cases = np.round(5 + 400 * np.exp(-(((np.arange(200) - 80) / 20) ** 2)))
    >>> [(wave.onset, wave.peak, wave.end, wave.total) for wave in waves(cases)]
    [(49, 79, 112, 14131.0)]
    """
    ratio = check_number("ratio", ratio, least=LEAST_RATIO)
    floor = check_number("floor", floor, least=0)
    series = as_series(counts, times).single("waves")
    check_flags(cumulative=cumulative)
    check_magnitude(series.values)
    notes = list(series.notes)
    grid = on_calendar(series, cumulative, notes)
    wanted = grid.period if isinstance(period, str) and period == "auto" else period
    cycle = 1 if wanted is None else max(check_count("period", wanted), 1)
    _check_length(len(grid.values), cycle, grid.unit)
    level = level_of(grid.values, cycle, floor, grid.case)
    swing = _swing(level, ratio)
    # Low counts are noisier than the usual ones. The root of a Poisson count has the deviation 1/2.
    stride = NOISE_SWING / 2 * math.sqrt(grid.case / cycle)
    return Waves(
        series=series,
        swing=swing,
        notes=(*notes, *_repairs(level)),
        settings=Settings(cumulative=cumulative, period=cycle, ratio=ratio, floor=floor),
        _counts=grid,
        _level=level,
        _turns=find_turns(level.smooth, level.weekly, level.floor, swing, stride),
    )


def _swing(level: Level, ratio: float) -> float:
    """The factor that makes a turn.

    Noise that persists sways the level further. A real wave looks persistent too, so the stricter
    factor holds only until the series has passed it once.
    """
    usual, strict = (
        max(ratio, min(math.exp(NOISE_SWING * level.noise * factor), SURE_SWING))
        for factor in (1.0, min(max(level.persistence, 1.0), MOST_PERSISTENCE))
    )
    highest, lowest = level.smooth.max() + level.floor, level.smooth.min() + level.floor
    return usual if highest >= strict * lowest else strict


def _check_length(steps: int, period: int, unit: str) -> None:
    if steps < (needed := max(FEWEST_CYCLES * period, WEEK)):
        raise InputError(f"finding waves needs counts for {needed:,} {unit}s; got {steps:,}")
    if steps * period > MOST_WORK:
        raise InputError(
            f"{steps:,} steps with a cycle of {period:,} are too many to smooth; "
            "add the counts up by day"
        )


def _repairs(level: Level) -> list[str]:
    repairs = {"negative count": level.corrections, "dump": len(level.dumps)}
    return [
        f"left {text.count(number, noun)} out of the level, and kept in the totals"
        for noun, number in repairs.items()
        if number
    ]
