"""Did the intervention work?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.calendar import calendar
from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_count,
    check_flags,
    check_number,
    check_probability,
)
from shiftpoint.core.floats import check_magnitude
from shiftpoint.core.position import first_row_from
from shiftpoint.core.progress import Progress, checkpoint, portion, reporting
from shiftpoint.core.result import Settings
from shiftpoint.effects.interrupted.design import Design, check_trend
from shiftpoint.effects.interrupted.fitting import (
    Options,
    TrendFit,
    as_reported,
    combine,
    fit_trend,
)
from shiftpoint.effects.interrupted.regression import Diverged, Unfit
from shiftpoint.effects.interrupted.result import Impact, Placebo
from shiftpoint.effects.observations import Observations, observe

type FamilyName = Literal["auto", "quasipoisson", "poisson", "normal", "gaussian"]
type Period = float | Literal["auto"] | None

TRENDS = ("linear", "quadratic", "spline 3", "spline 6")
"""From stiff to flexible. The data cannot choose among them, so all are shown."""

FEWEST, ADVISED = 3, 12
"""Values on each side of the start."""

CYCLES = 2
"""Fewer do not tell a season from the trend."""

MOST_PLACEBOS = 20

MOST_CELLS = 50_000_000
"""Rows times columns of a regression, which then needs some 4 GB."""

MOST_TERMS = 500
"""Of a regression. A wave for each day of the year takes 365."""


def impact(
    y: object,
    *,
    start: object,
    times: object = None,
    exposure: object = None,
    period: Period = None,
    family: FamilyName = "auto",
    trend: str | Sequence[str] | None = None,
    slope: bool = False,
    harmonics: int = 2,
    level: float = 0.95,
    independent: bool = False,
    placebo: bool = False,
    progress: Progress = None,
) -> Impact:
    """Estimate the step that a series took when an intervention began, under several trends.

    This is interrupted time series regression (Lopez Bernal, Cummins and Gasparrini, 2017). The
    headline weighs the trends by how well they fit. It is the intervention's effect only if
    nothing else happened then. Time and memory are close to linear in the number of values.

    Parameters
    ----------
    y, times, progress
        As for `detect`, with one column of values.
    start
        When the intervention began: a time if there are times, and else an index. It has to be
        known in advance. For a time that was read off the data, use `single_change`.
    exposure
        The population or person-time: one number, one for each value, or a frame's column by name.
    period, harmonics
        The length of the season in time steps, or "auto" for the cycles that the dates imply; and
        how many pairs of sine and cosine describe it.
    family
        "quasipoisson" or "poisson" give a rate ratio, and "normal" a difference. "auto" is the
        first for counts, and else the last.
    trend
        One or several of "none", "linear", "quadratic", "cubic" and "spline N". By default linear,
        quadratic, spline 3 and spline 6.
    slope
        Let the slope change at the start as well.
    level
        The coverage of the intervals. An effect is significant if its interval leaves out none.
    independent
        The textbook errors, with no allowance for autocorrelation, nor with "poisson" for
        overdispersion, and with every outlier kept.
    placebo
        Repeat the analysis on the values before `start`, at up to 20 starts when nothing began.

    Examples
    --------
    >>> from shiftpoint.simulate import steps
    >>> result = impact(steps(120, changes=[70], levels=[50, 44]), start=70)
    >>> round(result.estimate), result.pvalue < 0.001, result.depends_on_trend
    (-6, True, False)
    """
    chosen = check_choice("family", family, get_args(FamilyName.__value__))
    names = TRENDS if trend is None else trend if isinstance(trend, list | tuple) else [trend]
    trends = list(dict.fromkeys(map(check_trend, names or [names])))
    harmonics, level = check_count("harmonics", harmonics), check_probability("level", level)
    check_flags(slope=slope, independent=independent, placebo=placebo)
    data = observe(y, exposure, times, "impact")
    data = data if independent else data.without_outliers()
    check_magnitude(data.rates, power=2)
    chosen = _family(data, chosen)
    row, notes = first_row_from(data.series, "start", start), list(data.notes)
    before = _check_start(data, row, start, notes)
    steps, implied = calendar(data.series.times, len(data.series))
    periods = _periods(period, implied, int(steps[-1]) + 1, notes) if harmonics else ()
    design = Design(steps[data.rows], steps.item(row), bool(slope), periods, harmonics)
    _check_size(design, trends)
    options = Options(chosen, bool(independent), level)
    with reporting(progress):
        with portion(0.0, 1 / MOST_PLACEBOS if placebo else 1.0):
            try:
                fits = _fit_all(data, design, trends, options, notes, strict=trend is not None)
            except Diverged as error:
                if family != "auto":
                    raise InputError(f"the trend {error}; choose the family normal") from None
                notes.append("a stretch of zeros leaves no finite rate ratio; gave a difference")
                options = options._replace(family="normal")
                fits = _fit_all(data, design, trends, options, notes, strict=trend is not None)
        placebos = tuple(_placebos(data, design, list(fits), options, before)) if placebo else None
    return Impact(
        series=data.series,
        index=data.rows.item(before),
        by_trend={name: _in_place(fit, data) for name, fit in fits.items()},
        placebos=placebos,
        notes=tuple(notes),
        settings=Settings(
            **options._asdict(), period=periods, harmonics=harmonics, slope=bool(slope)
        ),
    )


def interrupted_series(
    y: object, *, start: object, trend: str = "linear", **options: Any
) -> Impact:
    """Estimate the effect of an intervention under one trend, which you vouch for.

    It is `impact` with that trend alone, and takes the same options. `fit` has the regression.

    Examples
    --------
    >>> counts = [41, 38, 45, 44, 47, 46, 50, 49, 26, 25, 29, 27, 30, 31]
    >>> result = interrupted_series(counts, start=8, independent=True)
    >>> round(result.estimate, 2), round(result.fit.level.ordinary_error, 3)
    (0.49, 0.047)
    """
    return impact(y, start=start, trend=check_trend(trend), **options)


def _family(data: Observations, family: str) -> str:
    if family == "auto":
        return "quasipoisson" if data.could_be_counts else "normal"
    if family in ("normal", "gaussian"):
        return "normal"
    data.refuse(
        data.beyond_counts,
        "the value is {value}",
        "a count is from 0 to 9e15. For levels, choose the family normal",
    )
    return family


def _check_start(data: Observations, row: int, start: object, notes: list[str]) -> int:
    """The number of usable values before the start."""
    series, before = data.series, int(data.rows.searchsorted(row))
    if not 0 < row < len(series):
        raise InputError(
            f"start {text.printable(start)} is outside the data, which run from {series.label(0)} "
            f"to {series.label(len(series) - 1)}; give one with values before and after it"
        )
    sides = f"{before:,} before the start and {len(data) - before:,} from it on"
    if (fewer := min(before, len(data) - before)) < FEWEST:
        raise InputError(f"an effect needs {FEWEST} values on each side; got {sides}")
    if fewer < ADVISED:
        notes.append(f"few values to show the trend: {sides}, where {ADVISED} each are advised")
    return before


def _periods(
    period: Any, implied: Sequence[int], steps: int, notes: list[str]
) -> tuple[float, ...]:
    repeated = tuple(each for each in implied if steps >= CYCLES * each)
    if period is None:
        if repeated:
            notes.append(f"fitted no season, though the dates allow one of {repeated[0]} steps")
        return ()
    if isinstance(period, str) and period == "auto":
        return repeated
    if steps < CYCLES * check_number("period", period, least=2):
        notes.append(f"fewer than {CYCLES} full periods tell the season from the trend poorly")
    return (period,)


def _check_size(design: Design, trends: Sequence[str]) -> None:
    splines = [int(name.split()[1]) for name in trends if " " in name]
    waves = sum(min(2 * design.harmonics, int(period)) for period in design.periods)
    width = 3 + max([3, *splines]) + waves
    if width > MOST_TERMS:
        raise InputError(
            f"the season and the trend need {width:,} terms, and the limit is {MOST_TERMS}; "
            "lower harmonics"
        )
    if len(design.steps) * width > MOST_CELLS:
        raise InputError(
            f"{len(design.steps):,} values are too many for a regression with {width} terms; "
            f"the limit is {MOST_CELLS // width:,}. Sum or average them over longer periods"
        )


def _fit_all(
    data: Observations,
    design: Design,
    trends: Sequence[str],
    options: Options,
    notes: list[str],
    *,
    strict: bool,
) -> dict[str, TrendFit]:
    """A trend that the data cannot support is an error if `strict`, or if it is the first."""
    fits: dict[str, TrendFit] = {}
    for number, trend in enumerate(trends):
        try:
            fits[trend] = fit_trend(data.values, data.exposures, design, trend, options)
        except Unfit as error:
            if isinstance(error, Diverged):
                raise
            if strict or not fits:
                raise InputError(
                    f"the trend {trend!r} {error}; give more data, a simpler trend or no season"
                ) from None
            notes.append(f"left out the trend {trend}, which {error}")
        checkpoint((number + 1) / len(trends))
    return fits


def _in_place(fit: TrendFit, data: Observations) -> TrendFit:
    """With the expected values on the rows of the whole series, and from its origin."""
    fitted, counterfactual = (
        data.spread_out(each + data.series.origin[0]) for each in (fit.fitted, fit.counterfactual)
    )
    return replace(fit, fitted=fitted, counterfactual=counterfactual)


def _placebos(
    data: Observations, design: Design, trends: Sequence[str], options: Options, before: int
) -> Iterator[Placebo]:
    earlier = data.keep(np.arange(len(data)) < before)
    margin = max(FEWEST, before // 5)
    count = min(before - 2 * margin + 1, MOST_PLACEBOS)
    for number, place in enumerate(np.linspace(margin, before - margin, max(count, 0), dtype=int)):
        false = design._replace(steps=design.steps[:before], start=design.steps.item(place))
        try:
            with portion(number / count, (number + 1) / count):
                fits = _fit_all(earlier, false, trends, options, [], strict=False)
        except InputError, Unfit:  # too few values, or nothing but zeros, on a side
            continue
        row, step = data.rows.item(place), combine(fits, 0, options.level)
        estimate = as_reported(step, options.family).value
        yield Placebo(row, data.series.time(row), estimate, step.pvalue)
