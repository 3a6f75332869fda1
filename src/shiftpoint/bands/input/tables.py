"""The rows of a table to curves on a grid. Nothing is pooled without a word."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from shiftpoint.bands.input.curves import Ensemble, check_size, finite_numbers
from shiftpoint.bands.input.roles import HUB_CURVE, HUB_TIME, Layout
from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.columns import column_times, content
from shiftpoint.core.errors import InputError
from shiftpoint.core.native import as_cells, codes, is_missing
from shiftpoint.core.times import Times
lazy from shiftpoint.core.columns import Frame

SPARSEST_GRID = 4
"""With this many times more times than the longest curve has, the curves share no grid."""

_REMEDY = (
    "keep one with --select, give each a band with --by, or make them the variables of one band "
    "with --variable (in Python: filter the rows, by= of ensembles, or variable=)"
)


def parts(frame: Frame, by: list[str]) -> Iterator[tuple[Hashable, Frame]]:
    """The key and the rows of each group, in order of first appearance."""
    if not by:
        yield (), frame
        return
    groups = codes(frame, by)
    members = np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1])
    for key, rows in zip(frame.select(by)[_firsts(groups)].iter_rows(), members, strict=True):
        yield key[0] if len(key) == 1 else key, frame[rows]


def from_table(frame: Frame, layout: Layout, *, choose_values: bool) -> Ensemble:
    """One ensemble. With `choose_values`, a number that is fixed for each curve is no variable."""
    used = layout.curve + layout.time + layout.variable + layout.values
    others = [
        name for name in frame.columns if name not in used and content(frame[name]) != "other"
    ]
    varied = [name for name in others if frame[name].n_unique() > 1]
    labels = _labels(frame, layout, [name for name in others if name not in varied])
    if not layout.curve:
        wide = pivot(frame, layout, np.zeros(len(frame), dtype=np.int64))
        return Ensemble(wide.values.T.copy(), wide.times, ids=wide.variables, labels=labels)
    if layout.is_hub:
        _refuse_tasks(frame, [name for name in varied if name not in HUB_TIME + HUB_CURVE])
    curves = codes(frame, layout.curve)
    firsts = _firsts(curves)
    candidates = varied + layout.values * choose_values + layout.curve[:-1]
    traits = [name for name in candidates if _is_trait(frame, name, curves, firsts)]
    # A count that stays 0 is still a variable: the observed one may not.
    values = [
        name
        for name in layout.values
        if name not in traits or not column_numbers(frame, name).any()
    ] or layout.values
    ensemble = pivot(frame, replace(layout, values=values), curves)
    if len(frame) == len(firsts) and codes(frame, layout.time).any():
        raise InputError(
            f"each {text.listing(layout.curve)} has just one row, so these are no curves; "
            "name the columns that follow one curve through time with --curve (curve= in Python)"
        )
    heads, notes = frame[firsts], []
    if dropped := [name for name in layout.values if name not in values]:
        notes.append(f"left out {text.listing(dropped)}: fixed along each curve (--value chooses)")
    pooled = [name for name in traits if name not in values and heads[name].n_unique() > 1]
    if pooled:
        notes.append(
            f"pooled curves that differ in {text.listing(pooled)}, each with the same weight; "
            "--by (by= of ensembles) keeps them apart"
        )
    grouping = [name for name in pooled if 2 * heads[name].n_unique() <= len(heads)]
    return replace(
        ensemble,
        ids=_names(heads, layout.curve),
        groups=_names(heads, grouping[:1]) if grouping else None,
        labels=labels,
        notes=tuple(notes),
    )


def pivot(frame: Frame, layout: Layout, curves: Ints) -> Ensemble:
    """Put each row's values in their place, given the number of its curve."""
    times, moments = _moments(frame, layout, curves)
    kinds = codes(frame, layout.variable)
    _refuse_repeats(frame, layout, (curves * (moments.max() + 1) + moments), kinds)
    aligned = moments.max() < SPARSEST_GRID * np.bincount(curves).max()
    if not aligned:
        times, moments = None, _places(curves, moments)
    names = _names(frame[_firsts(kinds)], layout.variable) if layout.variable else layout.values
    shape = int(curves.max()) + 1, int(moments.max()) + 1, len(names)
    check_size(*shape)
    values = np.full(shape, np.nan)
    for place, name in enumerate(layout.values):
        values[curves, moments, kinds + place] = column_numbers(frame, name)
    column = layout.variable[0] if len(layout.variable) == 1 else None
    return Ensemble(values, times, tuple(names), variable_column=column, aligned=bool(aligned))


def column_numbers(frame: Frame, name: str) -> Floats:
    return finite_numbers(as_cells(frame[name]), f"the column {name!r}")


def _labels(frame: Frame, layout: Layout, fixed: list[str]) -> dict[str, str]:
    """What all the rows are about, from the columns that have one value."""
    subjects = [name for name in fixed if name in layout.by or content(frame[name]) != "numbers"]
    labels = {name: _names(frame.head(1), [name])[0] for name in subjects}
    return {name: label for name, label in labels.items() if label and name not in HUB_TIME}


def _moments(frame: Frame, layout: Layout, curves: Ints) -> tuple[Times | None, Ints]:
    """The distinct times in order, and the place of each row among them."""
    if not layout.time:
        series = curves * len(frame) + codes(frame, layout.variable)
        return None, _places(series, np.arange(len(frame)))
    if frame[layout.time[0]].null_count():
        raise InputError(f"some rows have no {layout.time[0]!r}; fill it in or remove them")
    spellings = codes(frame, layout.time)
    times = column_times(frame[_firsts(spellings)], layout.time)
    assert times is not None
    if times.are_labels:
        return times, spellings
    _, firsts, places = np.unique(times.values, return_index=True, return_inverse=True)
    return times.take(firsts), places[spellings]


def _places(groups: Ints, moments: Ints) -> Ints:
    """For each row, how many distinct moments of its group come before its own."""
    _, groups = np.unique(groups, return_inverse=True)
    width = moments.max() + 1
    distinct, places = np.unique(groups * width + moments, return_inverse=True)
    return np.asarray(places - np.searchsorted(distinct, groups * width))


def _firsts(numbers: Ints) -> Ints:
    """The first row of each number, where they count up in order of first appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def _names(rows: Frame, columns: list[str]) -> tuple[str, ...]:
    return tuple(
        " / ".join(str(cell) for cell in row if not is_missing(cell))
        for row in rows.select(columns).iter_rows()
    )


def _is_trait(frame: Frame, name: str, curves: Ints, firsts: Ints) -> bool:
    """Whether a column keeps one value along each curve, as a model's name or a parameter does."""
    cells = as_cells(frame[name]) if frame[name].dtype.is_numeric() else codes(frame, [name])
    return bool((cells == cells[firsts][curves]).all())


def _refuse_tasks(frame: Frame, tasks: list[str]) -> None:
    if tasks:
        found = (
            f"{name} ({text.listing(frame[name].unique(maintain_order=True), 4)})" for name in tasks
        )
        raise InputError(f"the samples are for more than one {' and '.join(found)}; {_REMEDY}")


def _refuse_repeats(frame: Frame, layout: Layout, points: Ints, kinds: Ints) -> None:
    cells = points * (kinds.max() + 1) + kinds
    ordered = np.sort(cells)
    if not len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        return
    rows = frame[np.flatnonzero(cells == repeated[0])]
    key = layout.curve + layout.time + layout.variable
    where = ", ".join(f"{name} {rows[name][0]}" for name in key)
    differing = [name for name in frame.columns if codes(rows, [name]).any()]
    if not differing:
        raise InputError(f"{where} has {len(rows)} identical rows; remove the repeated rows")
    remedy = f"pool them by adding it to --curve, or {_REMEDY}" if layout.curve else "keep one"
    raise InputError(
        f"{where} is repeated in {len(rows):,} rows, which differ in {text.listing(differing)}; "
        f"if a column tells them apart, {remedy}"
    )
