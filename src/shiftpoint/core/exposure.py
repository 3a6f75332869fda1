"""The trials, population or person-time behind each count."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.columns import named
from shiftpoint.core.errors import InputError, check_positive
from shiftpoint.core.native import time_index
from shiftpoint.core.series import Series, as_values


def with_exposures(series: Series, exposure: object, data: object) -> tuple[Series, Floats]:
    """The counts of `data`, and an exposure for each in time order.

    `exposure` is None for 1, one number, a value for each row as given, or the name of a column.
    """
    if isinstance(exposure, str):
        return _take_column(series, exposure)
    if exposure is None or isinstance(exposure, Real):
        each = 1.0 if exposure is None else check_positive("exposure", exposure)
        return series, np.full(len(series), each)
    return series, _in_order(exposure, data, series)


def _take_column(series: Series, name: str) -> tuple[Series, Floats]:
    if len(series.names) == 1:
        raise InputError(
            f"exposure={name!r} names a column, so the data must be a frame with it and the values"
        )
    column = series.names.index(named(series.names, name)[0])
    values = np.delete(series.values, column, axis=1)
    rest = replace(
        series,
        values=values,
        names=series.names[:column] + series.names[column + 1 :],
        origin=series.origin[:column] + series.origin[column + 1 :],
        missing=int(np.isnan(values).sum()),
    )
    return rest, series.values[:, column] + series.origin[column]


def _in_order(exposure: Any, data: Any, series: Series) -> Floats:
    """Exposures that stand beside the rows as given, sorted as those were."""
    try:
        exposures = as_values(exposure)
    except InputError as error:
        raise InputError(f"in the exposure, {error}") from None
    if len(exposures) != len(series):
        raise InputError(
            f"there are {len(exposures):,} exposures for {len(series):,} values; "
            "give one for each, or one number for all"
        )
    own, theirs = time_index(exposure), time_index(data)
    if own is not None and theirs is not None and not own.equals(theirs):
        raise InputError("the exposure has another index than the values; reindex it to theirs")
    return exposures if series.order is None else exposures[series.order]
