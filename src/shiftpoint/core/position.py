"""The row of a series at which a time that the user names falls."""

from contextlib import suppress
from numbers import Integral

import numpy as np

from shiftpoint.core.errors import InputError
from shiftpoint.core.series import Series
from shiftpoint.core.times import Times, as_times


def first_row_from(series: Series, name: str, time: object) -> int:
    """The first row at or after the option `time`, which is an index if the series has no times.

    It is 0 or less for a time that is not after the first, and at least n for one after the last.
    Text is read as the kind of time that the series has.
    """
    times = series.times
    if times is None:
        index = _number(time)
        if isinstance(index, bool) or not isinstance(index, Integral):
            raise InputError(
                f"the series has no times, so {name} must be an index from 0; got {time!r:.60}"
            )
        return int(index)
    if times.are_labels:
        rows = np.flatnonzero(times.values == str(time))
        if not len(rows):
            raise InputError(
                f"{name} must be one of the series' labels, such as {times.text(0)}; "
                f"got {time!r:.60}"
            )
        return int(rows[0])
    bound = _like(times, time)
    if bound is None:
        example = times.plain(len(times) // 2)
        kind = "an ISO 8601 date or time" if times.are_dates else "a number, as the times are"
        raise InputError(f"{name} must be {kind}, such as {example}; got {time!r:.60}")
    if bound.offsets is not None and times.offsets is None:
        raise InputError(f"{name} has a time zone and the series has none; leave it out")
    later = (times.clock if bound.offsets is None else times.values) >= bound.values[0]
    return int(later.argmax()) if later.any() else len(times)


def _like(times: Times, time: object) -> Times | None:
    if not times.are_dates:
        time = _number(time)
    elif len(year := str(time)) == len("YYYY") and year.isdecimal():
        time = f"{year}-01"
    with suppress(InputError):
        bound = as_times([time])
        if not bound.are_labels and bound.are_dates == times.are_dates:
            return bound
    return None


def _number(time: object) -> object:
    for number in (int, float) if isinstance(time, str) else ():
        with suppress(ValueError):
            return number(str(time))
    return time
