"""Did the rate of events change?"""

from functools import partial
from typing import Any, Literal, get_args

import numpy as np

from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_count,
    check_number,
    check_probability,
)
from shiftpoint.core.progress import Progress, reporting
from shiftpoint.core.result import Settings
from shiftpoint.events.cells import as_cells
from shiftpoint.events.likelihood.dispersion import MOST_RAISED, SHORT, of_series, within_segments
from shiftpoint.events.likelihood.location import locate
from shiftpoint.events.likelihood.search import FEWEST, search, segment_with
from shiftpoint.events.result import RateChanges, check_horizon, rate_changes
from shiftpoint.events.sequential.alarms import alarms
from shiftpoint.events.sequential.prefixes import STATISTICS, Statistic
from shiftpoint.events.sequential.sums import untied
from shiftpoint.events.timeline import Events, as_events

type Method = Literal["likelihood", "sequential"]

LEAST_DISPERSION = 1e-6
"""Below this, intervals have no width that a float can hold."""


def detect(
    times: object,
    *,
    start: object = None,
    end: object = None,
    method: Method = "likelihood",
    alpha: float = 0.05,
    dispersion: float | None = None,
    resolution: object = None,
    horizon: object = None,
    statistic: Statistic = "R",
    first: int = 3,
    progress: Progress = None,
) -> RateChanges:
    """Find whether, when and by how much the rate of events changed.

    The default measures how much the events cluster, and asks that much more of a change. Its
    time is close to linear in the number of events.

    Parameters
    ----------
    times
        Numbers, datetimes or ISO 8601 strings in any order, or the result of `exceedances`.
    start, end
        The window (start, end] in which events were watched for. A plain date includes its whole
        day. By default it runs from the first event, which is not counted, to the last.
    method
        "likelihood", or Bhaduri's "sequential" procedure, which assumes Poisson events.
    alpha
        The chance of any change at a constant rate; for "sequential", the false discovery rate.
    dispersion
        The variance of a count over its mean, if it is known. 1 is the textbook Poisson method.
    resolution
        The length of time that a recorded time stands for. By default it is read from the data.
    horizon
        Include `forecast(horizon)` in the text and the JSON.
    statistic, first
        For "sequential": "R", "L", "Z" or "Z_B", and the fewest events in a prefix.
    progress
        True for a bar, or a function to call with the share done.

    Examples
    --------
    >>> from shiftpoint.simulate import poisson_process
    >>> result = detect(poisson_process([1, 3], 200), start=0, end=200)
    >>> result[0].direction, round(result[0].time), round(result.forecast(10).estimate)
    ('rise', 100, 26)
    """
    alpha = check_probability("alpha", alpha)
    check_choice("method", method, get_args(Method.__value__))
    check_choice("statistic", statistic, STATISTICS)
    first = check_count("first", first, least=2)
    if dispersion is not None:
        dispersion = check_number("dispersion", dispersion, least=LEAST_DISPERSION)
        if method == "sequential":
            raise InputError("the sequential method assumes Poisson events; leave dispersion out")
    events = as_events(times, start, end, resolution)
    options: dict[str, Any] = {"method": method, "alpha": alpha, "resolution": events.resolution}
    if horizon is not None:
        options["horizon"] = events.axis.duration("horizon", horizon)
        check_horizon(options["horizon"], events.length)
    with reporting(progress):
        if method == "likelihood":
            settings = Settings(**events.settings, **options, dispersion=dispersion)
            return _by_likelihood(events, alpha, dispersion, settings)
        settings = Settings(**events.settings, **options, statistic=statistic, first=first)
        cuts, pvalues = alarms(untied(events.clock, events.resolution), alpha, statistic, first)
    note = (
        "an alarm is where a trend was noticed, not where it began, and clusters raise false ones"
    )
    return rate_changes(events, cuts, pvalues, settings=settings, notes=[note])


def _by_likelihood(
    events: Events, alpha: float, dispersion: float | None, settings: Settings
) -> RateChanges:
    cells = as_cells(events.clock, events.length)
    if (distinct := min(cells.n, len(events))) < FEWEST:
        note = f"too few events to test: a change needs {FEWEST} distinct times; got {distinct}"
        # Events that share a time are one cluster, which is all that so few can show.
        sizes = np.diff(cells.counts)
        tied = float(sizes @ sizes) / len(events) if len(events) else 1.0
        return rate_changes(
            events, [], [], settings=settings, notes=[note], inner=dispersion or tied
        )
    place = partial(locate, cells, events.clock, resolution=events.resolution, dispersion=1.0)
    found = segment_with(cells, alpha, dispersion) if dispersion else search(cells, alpha, place)
    if events.source is not None and len(found.changes) and not dispersion and cells.n < SHORT:
        # The series itself shows its memory.
        boundaries = [cut.boundary for cut in place(found.changes)]
        implied = of_series(events.source, len(events), boundaries)
        if implied > found.dispersion:
            found = search(cells, alpha, place, min(implied, MOST_RAISED * found.dispersion))
    inner = dispersion or max(
        within_segments(cells, found.changes, found.block) or found.dispersion, 1.0
    )
    return rate_changes(
        events,
        place(found.changes, dispersion=inner),
        found.pvalues.tolist(),
        settings=settings,
        pvalue=found.pvalue,
        dispersion=found.dispersion,
        inner=inner,
    )
