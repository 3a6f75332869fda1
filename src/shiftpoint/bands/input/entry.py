"""Whatever holds the curves, to an ensemble."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from shiftpoint.bands.input.curves import Ensemble, finite_numbers
from shiftpoint.bands.input.roles import find_layout
from shiftpoint.bands.input.tables import from_table, parts
from shiftpoint.core import text
from shiftpoint.core.columns import Names
from shiftpoint.core.errors import InputError, check_list
from shiftpoint.core.native import indexed_frame
from shiftpoint.core.times import as_times
lazy from shiftpoint.core.columns import Frame


def as_ensemble(
    curves: Any,
    *,
    times: Any = None,
    curve: Names = None,
    value: Names = None,
    variable: Names = None,
    names: Sequence[str] | None = None,
    groups: Sequence[object] | None = None,
) -> Ensemble:
    """Validate curves and label them. Every band and ranking takes the result as its data.

    Parameters
    ----------
    curves
        An array or list of shape (curves, times) or (curves, times, variables); a long table; the
        samples of a hubverse file; or a table with a column or a row for each curve.
    times
        For an array the time of each position, and for a table the name of its time column.
    curve, value, variable
        A table's columns that name the curve, that hold numbers, and that name the variable of a
        lone value column. Each is found if left out.
    names, groups
        A name for each variable, and a group for each curve, by which plots colour it.

    Raises
    ------
    InputError
        If a row is repeated, or a hub file holds no samples or those of several tasks.

    Examples
    --------
    >>> import polars as pl
    >>> as_ensemble(pl.DataFrame({"run": [1, 1, 2, 2], "day": [0, 1, 0, 1], "cases": [3, 5, 2, 7]}))
    2 curves of 2 times and 1 variable (cases)
    """
    frame = None if isinstance(curves, Ensemble) else indexed_frame(curves)
    if frame is not None:
        (found,) = _from_frame(frame, None, times, curve, value, variable).values()
    elif any(option is not None for option in (curve, value, variable)):
        raise InputError("curve, value and variable choose among columns, so they need a table")
    else:
        found = curves if isinstance(curves, Ensemble) else from_array(curves)
        found = found if times is None else with_times(found, times)
    if names is not None:
        found = replace(found, variables=_labels("names", names, len(found.names), "variable"))
    if groups is not None:
        found = replace(found, groups=_labels("groups", groups, len(found), "curve"))
    return found if found is curves else found.complete()


def ensembles(
    table: Any,
    *,
    by: Names,
    times: Names = None,
    curve: Names = None,
    value: Names = None,
    variable: Names = None,
) -> dict[Hashable, Ensemble]:
    """An ensemble for each value of the columns `by`. The rest is as in `as_ensemble`.

    Examples
    --------
    >>> import polars as pl
    >>> table = pl.DataFrame({"plan": list("AABB"), "run": 1, "day": [0, 1] * 2, "y": [3, 5, 2, 7]})
    >>> list(ensembles(table, by="plan"))
    ['A', 'B']
    """
    if (frame := indexed_frame(table)) is None:
        raise InputError(f"ensembles takes a data frame; got {type(table).__name__}")
    found = _from_frame(frame, by, times, curve, value, variable)
    return {key: each.complete() for key, each in found.items()}


def _from_frame(
    frame: Frame, by: Names, time: Any, curve: Names, value: Names, variable: Names
) -> dict[Hashable, Ensemble]:
    if not isinstance(time, str | list | tuple | None):
        raise InputError(f"for a table, times is a column's name; got {type(time).__name__}")
    frame, layout, notes = find_layout(
        frame, curve=curve, time=time, variable=variable, value=value, by=by
    )
    found = {
        key: from_table(rows, layout, choose_values=value is None)
        for key, rows in parts(frame, layout.by)
    }
    return {
        key: replace(each, notes=(str(layout), *notes, *each.notes)) for key, each in found.items()
    }


def from_array(data: Any) -> Ensemble:
    values = finite_numbers(data, "curves")
    if values.ndim not in (2, 3):
        raise InputError(
            "curves must have the shape (curves, times) or (curves, times, variables); "
            f"got {values.shape}"
        )
    return Ensemble(np.atleast_3d(values))


def with_times(ensemble: Ensemble, times: Any) -> Ensemble:
    stamps, length = as_times(times), ensemble.values.shape[1]
    if len(stamps) != length:
        raise InputError(
            f"there are {len(stamps):,} times for curves of {length:,}; give one for each position"
        )
    _, order, counts = np.unique(stamps.values, return_index=True, return_counts=True)
    if len(order) < length:
        twice = stamps.text(int(order[counts.argmax()]))
        raise InputError(f"the time {twice} is repeated; give each position a time of its own")
    if stamps.are_labels or (np.diff(order) > 0).all():
        return replace(ensemble, times=stamps)
    values = ensemble.values.take(order, axis=1)
    ensemble = replace(ensemble, values=values, times=stamps.take(order), places=order.argsort())
    return ensemble.noting("sorted by time")


def _labels(option: str, labels: Any, count: int, noun: str) -> tuple[str, ...]:
    given = tuple(map(str, [labels] if isinstance(labels, str) else check_list(option, labels)))
    if len(given) != count:
        raise InputError(f"{option} has {len(given):,} entries for {text.count(count, noun)}")
    return given
