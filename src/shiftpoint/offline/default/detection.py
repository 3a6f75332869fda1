"""Did this series change?"""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Ints
from shiftpoint.core.calendar import calendar
from shiftpoint.core.errors import InputError, check_count, check_flags, check_probability
from shiftpoint.core.progress import Progress, reporting
from shiftpoint.core.result import Settings
from shiftpoint.core.series import Series, as_series
from shiftpoint.offline.default import screening
from shiftpoint.offline.default.analysis import Analysis, analyse
from shiftpoint.offline.default.cleaning import Period
from shiftpoint.offline.default.model import NO_CHANGES
from shiftpoint.offline.default.result import Detection
from shiftpoint.offline.default.season import CYCLES
from shiftpoint.offline.default.second_look import simplest


def detect(
    data: object,
    *,
    times: object = None,
    alpha: float = 0.05,
    period: Period = "auto",
    independent: bool = False,
    trend: bool = True,
    differences: bool = False,
    progress: Progress = None,
) -> Detection:
    """Find whether, when and by how much a series changed in level, trend or spread.

    A change is reported only if the series is clearly more probable with it than without it, with
    both sides free to use dozens of kinds of noise, from independent values to a random walk. Time
    and memory are close to linear in the number of values.

    Parameters
    ----------
    data
        A list, an array, or a pandas or Polars series or frame. Several columns are one series
        whose changes they share. Missing values are skipped.
    times
        Datetimes, ISO 8601 strings, numbers or labels, or the name of a frame's column. By default
        a pandas index, or the frame's time column.
    alpha
        The share of stable series, with the hardest kinds of noise, that get any change.
    period
        The length of a cycle in time steps; "auto" looks for calendar cycles, and None for none.
    independent
        Take the noise to be independent, as textbook tests do. That gives short series more power,
        and autocorrelated ones false alarms.
    trend
        Whether segments may slope. If not, a steady trend is a random walk or a staircase.
    differences
        Test the increments, as a cumulative series needs.
    progress
        True for a bar, or a function to call with the share done.

    Examples
    --------
    >>> from shiftpoint import simulate
    >>> result = detect(simulate.steps(200, changes=[120], levels=[50, 56]))
    >>> result.indices
    array([120])
    >>> result[0].direction, round(result[0].difference), result.background
    ('rise', 6, 'independent noise about a steady level')
    """
    alpha, period = check_probability("alpha", alpha), _check_period(period)
    check_flags(independent=independent, trend=trend, differences=differences)
    series = as_series(data, times)
    screening.check_size(series)
    positions, implied = calendar(series.times, len(series))
    if differences:
        _check_one_total(series)
        series = series.differenced()
    notes = list(series.notes)
    used, testable = screening.usable_columns(series, notes)
    columns = series.values.T[used]
    rows = np.flatnonzero(~np.isnan(columns).all(axis=0))
    columns, positions = columns[:, rows], positions[rows]
    screening.check_magnitude(columns)
    settings = Settings(
        alpha=alpha, period=period, independent=independent, trend=trend, differences=differences
    )
    result = partial(Detection, series=series, settings=settings, _rows=rows, _columns=used)
    untested = partial(result, period=None, outliers=NO_CHANGES, _work=None)
    if not used:
        background, pvalue = ("constant", 1.0) if testable else ("too short to tell", None)
        return untested(
            indices=NO_CHANGES, pvalue=pvalue, background=background, notes=tuple(notes)
        )
    if isinstance(period, int):
        _check_cycles(period, positions)
    elif (steps := screening.exact_steps(columns)) is not None:
        return untested(indices=rows[steps], pvalue=0.0, background="no noise", notes=tuple(notes))

    # Rows that share a time follow each other by one step.
    elapsed = np.cumsum(np.maximum(np.diff(positions, prepend=0), 1), dtype=np.float64)

    test = partial(analyse, positions=elapsed, alpha=alpha, independent=independent, trend=trend)
    with reporting(progress):
        analysis = simplest(test, columns, positions, period, implied)
    names = [series.names[column] for column in used]
    outliers = rows[reduce(np.union1d, (each.outliers for each in analysis.cleaned))]
    stranded = rows[reduce(np.union1d, (each.stranded for each in analysis.cleaned))]
    notes += [*screening.cautions(columns, names), *_outlier_notes(series, outliers)]
    if len(stranded):
        places = text.listing(map(series.phrase, stranded.tolist()))
        notes.append(f"left out of the test, as a long gap cuts them off: the values {places}")
    return result(
        indices=rows[analysis.changes],
        pvalue=analysis.pvalue,
        background=_background(analysis, names),
        period=analysis.period,
        outliers=outliers,
        notes=tuple(notes),
        _work=analysis,
    )


def _check_period(period: object) -> Period:
    if period is None:
        return None
    if isinstance(period, str):
        if period != "auto":
            raise InputError(f"period must be a number of steps, 'auto' or None; got {period!r}")
        return "auto"
    return check_count("period", period, least=2)


def _check_one_total(series: Series) -> None:
    """Differences between the totals of two regions on one day would be nonsense."""
    if (times := series.times) is None:
        return
    repeated = np.flatnonzero(times.values[1:] == times.values[:-1]) + 1
    if len(repeated) > screening.RARE * len(series):
        raise InputError(
            f"differences need one row for each time, but there are several "
            f"{series.phrase(int(repeated[0]))}; add them up, or name the column that tells them "
            "apart in --by (by= in detect_many)"
        )


def _check_cycles(period: int, positions: Ints) -> None:
    steps, needed = int(positions[-1] - positions[0]) + 1, (CYCLES - 1) * period
    if steps < needed:
        raise InputError(
            f"period={period} needs {needed:,} time steps to tell the cycle from a change; "
            f"got {steps:,}. Give more data, or leave the period out"
        )


def _background(analysis: Analysis, names: Sequence[str]) -> str:
    """Each column's noise in words, with the columns that share a description named together."""
    described: dict[str, list[str]] = {}
    for name, signal, evidence in zip(
        names, analysis.signals, analysis.shifts.fit.evidence, strict=True
    ):
        cycle = f", with a cycle of {signal.season.period:g} steps" if signal.season else ""
        scale = f", on {signal.plain.power}" if signal.plain else ""
        described.setdefault(f"{evidence.best()[0]}{cycle}{scale}", []).append(name)
    if len(described) == 1:
        return next(iter(described))
    return "; ".join(f"{words} ({text.listing(them, most=3)})" for words, them in described.items())


def _outlier_notes(series: Series, outliers: Ints) -> list[str]:
    if not len(outliers):
        return []
    places = text.listing(map(series.phrase, map(int, outliers)))
    return [
        f"{text.count(len(outliers), 'outlier')}, bounded and not counted as a change: {places}"
    ]
