"""An observed curve, matched to an ensemble by its labels, variables and times."""

from dataclasses import replace
from typing import Any

import numpy as np
lazy import narwhals as nw

from shiftpoint.bands.input.curves import Ensemble, finite_numbers, span
from shiftpoint.bands.input.entry import from_array, with_times
from shiftpoint.bands.input.roles import Layout, find_time, is_curve_name
from shiftpoint.bands.input.tables import pivot
from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.columns import find_roles, named
from shiftpoint.core.errors import InputError
from shiftpoint.core.native import as_column, indexed_frame, time_index
from shiftpoint.core.series import as_values
from shiftpoint.core.times import Times
lazy from shiftpoint.core.columns import Frame


def observe(model: Ensemble, data: Any, times: Any = None) -> tuple[Ensemble, bool]:
    """New curves with the variables of `model`, and whether a lone one was given."""
    if isinstance(data, Ensemble):
        return _with_variables(model, data), False
    if (frame := indexed_frame(data)) is not None:
        return _with_variables(model, _from_table(model, frame, times)), True
    if as_column(data) is not None:
        times, data = time_index(data) if times is None else times, as_values(data)
    values, width = finite_numbers(data, "the curve"), len(model.names)
    is_column = values.shape[1:] == (1,) and model.values.shape[1] > 1
    lone = values.ndim == 1 or (values.ndim == 2 and (width > 1 or is_column))
    found = from_array(values[None] if lone else values)
    return _with_variables(model, found if times is None else with_times(found, times)), lone


def align(model: Ensemble, curves: Ensemble) -> tuple[Floats, list[str]]:
    """The curves' values at the times of `model`, and notes."""
    given, notes = curves.on_grid("a band in time"), list(curves.notes)
    places = shared_places(model, curves)
    shared = places < model.values.shape[1]
    if curves.times and not model.times:
        notes.append("the ensemble has no times, so the curve was matched to it by position")
    if beyond := int((~shared).sum()):
        first = curves.clock.text(int(shared.argmin()))
        notes.append(
            f"did not judge {text.count(beyond, 'time')} not in the ensemble, first {first}"
        )
    values = np.full((len(given), *model.values.shape[1:]), np.nan)
    values[:, places[shared]] = given[:, shared]
    return values, notes


def shared_places(model: Ensemble, curves: Ensemble) -> Ints:
    """Where each time of `curves` is in `model`, or past its end. Else positions match."""
    length, places = model.values.shape[1], np.arange(curves.values.shape[1])
    if model.times and curves.times:
        known = {key: place for place, key in enumerate(_keys(model.times))}
        places = np.array([known.get(key, length) for key in _keys(curves.times)])
    elif model.places is not None:  # a bare array is in the order that the ensemble came in
        places[:length] = model.places[: len(places)]
    if places.min() >= length:
        raise InputError(
            f"the observed curve ({span(curves.clock)}) has no time in common with the ensemble "
            f"({span(model.clock)}); give both the same times, or choose the column with --time"
        )
    return places


def _keys(times: Times) -> list[object]:
    """What is equal for equal times: 3 and 3.0, a date and its midnight."""
    if times.are_dates:
        return list(times.values.astype("datetime64[us]").tolist())
    return [times.text(row) for row in range(len(times))]


def _from_table(model: Ensemble, frame: Frame, time: Any) -> Ensemble:
    if not len(frame):
        raise InputError("the observed table is empty; give at least one row")
    if not isinstance(time, str | list | tuple | None):
        raise InputError(f"for a table, times is a column's name; got {type(time).__name__}")
    spelt = {name.casefold(): name for name in frame.columns}

    def present(*names: str | None) -> list[str]:
        found = (
            name if name in frame.columns else spelt.get(name.casefold()) for name in names if name
        )
        return list(filter(None, found))

    for name, label in model.labels.items():
        for column in present(name):
            frame = _rows_of(frame, column, label)
    axis, values = present(model.variable_column), present(*model.variables or ())
    ids = [name for name in frame.columns if is_curve_name(name) and frame[name].n_unique() == 1]
    taken = [name for name in present(*model.labels) + ids if name not in axis + values]
    if time is None:
        time = present(model.times.name if model.times else None) or find_time(
            frame, taken + axis + values
        )
    clock = named(frame.columns, time)
    taken = list(dict.fromkeys(taken + axis + clock))
    if axis or not values:
        numbers = find_roles(frame, time=[], by=taken).values
        values = present("observation") or numbers
    if axis and len(values) > 1:
        raise InputError(f"the observed values may be {text.listing(values)}; keep one of them")
    layout = Layout([], clock, axis, values, [])
    return pivot(frame, layout, np.zeros(len(frame), dtype=np.int64))


def _rows_of(frame: Frame, column: str, label: str) -> Frame:
    """The rows with the label, in any case, and even if a spreadsheet took its leading zeros."""
    cells = frame[column].cast(nw.String).fill_null("")
    bare = cells.str.to_lowercase().str.replace_all(r"^0+|\.$", "")
    rows = frame.filter((bare == label.lower().lstrip("0").removesuffix(".")) | (cells == "").all())
    if not len(rows):
        raise InputError(
            f"the ensemble is for {column} {label!r}, and the observed rows are for "
            f"{text.listing(cells.unique(maintain_order=True))}; if they do belong together, "
            "remove that column"
        )
    return rows


def _with_variables(model: Ensemble, curves: Ensemble) -> Ensemble:
    """Match variables by name where both have names, and else by position."""
    wanted, given = model.names, curves.names
    places = {name.casefold(): place for place, name in enumerate(given)}
    places |= {name: place for place, name in enumerate(given)}
    sources = [places.get(name, places.get(name.casefold(), -1)) for name in wanted]
    by_name = model.variables and curves.variables
    if by_name and max(sources) >= 0:
        values = np.where(np.array(sources) >= 0, curves.values.take(sources, axis=2), np.nan)
        if absent := [name for name, source in zip(wanted, sources, strict=True) if source < 0]:
            curves = curves.noting(f"the observed curve has no {text.listing(absent)}")
        return replace(curves, values=values, variables=wanted)
    if len(given) != len(wanted) or (by_name and (len(given) > 1 or curves.variable_column)):
        raise InputError(
            f"the ensemble has {text.count(len(wanted), 'variable')} ({text.listing(wanted)}), and "
            f"the observed curve {len(given):,} ({text.listing(given)}); give both the same names, "
            "or an array of shape (times, variables)"
        )
    if by_name and wanted != ("value",):
        curves = curves.noting(f"took the observed {given[0]} for the ensemble's {wanted[0]}")
    return curves
