"""The values of a series that are high, or inside a band, as events."""

from typing import Any

import numpy as np

from shiftpoint.core import robust, text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import (
    InputError,
    check_flags,
    check_number,
    check_probability,
    check_range,
)
from shiftpoint.core.floats import check_magnitude
from shiftpoint.core.result import Settings
from shiftpoint.core.series import as_series
from shiftpoint.core.times import Times
from shiftpoint.events.axis import Axis, Edge
from shiftpoint.events.timeline import Events, in_window


def exceedances(
    data: object,
    threshold: float | None = None,
    *,
    quantile: float | tuple[float, float] | None = None,
    band: tuple[float, float] | None = None,
    times: object = None,
    cumulative: bool = False,
) -> Events:
    """Turn the values above a threshold, or inside a band, into events.

    The clock of these events counts observed values, so a rate is a share of the values and a
    missing one takes no time. Without `times`, value i is at time i + 1.

    Parameters
    ----------
    data, times
        One series, as for `shiftpoint.detect`.
    threshold, quantile, band
        One of: the value to be above; that value as a quantile of the data, or a pair of them to be
        between; or the pair of values to be between. The default is the median. A value equal to
        a bound is no event.
    cumulative
        Whether the data are running totals, whose rises are the values.

    Examples
    --------
    >>> list(exceedances([3, 9, None, 1, 8, 2]))
    [2, 5]
    """
    check_flags(cumulative=cumulative)
    series = as_series(data, times).single("exceedances")
    if cumulative:
        series = series.differenced()
    rows = np.flatnonzero(~np.isnan(series.values[:, 0]))
    values = series.values[rows, 0]
    if not len(rows):
        raise InputError("a running total needs two values to have a rise; got 1")
    check_magnitude(values)
    origin = 0.0 if threshold is None and band is None else series.origin[0]
    low, high = (each - origin for each in _bounds(values, threshold, quantile, band))
    chosen = np.flatnonzero((values > low) & (values < high))
    low, high = low + series.origin[0], high + series.origin[0]
    axis = Axis(Times(rows + 1) if series.times is None else series.times.take(rows), sampled=True)
    first = Times(np.zeros(1, np.int64)) if series.times is None else axis.times.take(slice(1))
    above = high == np.inf
    rule = f"above {low:,.6g}" if above else f"between {low:,.6g} and {high:,.6g}"
    return in_window(
        axis,
        axis.places()[chosen],
        axis.times.take(chosen),
        Edge(0.0, first),
        Edge(float(len(rows)), axis.times.take(slice(-1, None))),
        source=series,
        notes=(*series.notes, f"took as events the {text.count(len(chosen), 'value')} {rule}"),
        settings=Settings(threshold=low) if above else Settings(band=(low, high)),
    )


def _bounds(values: Floats, threshold: Any, quantile: Any, band: Any) -> tuple[float, float]:
    if sum(option is not None for option in (threshold, quantile, band)) > 1:
        raise InputError("give only one of threshold, quantile and band")
    if threshold is not None:
        return check_number("threshold", threshold), np.inf
    if band is not None:
        return check_range("band", band)
    if np.iterable(quantile):
        low, high = (check_probability("quantile", q) for q in check_range("quantile", quantile))
        return robust.quantile(values, low), robust.quantile(values, high)
    share = 0.5 if quantile is None else check_probability("quantile", quantile)
    return robust.quantile(values, share), np.inf
