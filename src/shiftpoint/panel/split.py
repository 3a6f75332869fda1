"""A table, a mapping or an array cut into separate series."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sized
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
lazy import narwhals as nw
lazy import polars as pl

from shiftpoint.core import text
from shiftpoint.core.arrays import Ints
from shiftpoint.core.calendar import calendar
from shiftpoint.core.columns import (
    Names,
    Roles,
    content,
    event_columns,
    find_roles,
    named,
    overlooked_group,
    time_word,
)
from shiftpoint.core.errors import InputError
from shiftpoint.core.native import as_cells, as_frame, codes, indexed_frame, is_missing
from shiftpoint.core.series import Series, as_series
from shiftpoint.core.times import Times
from shiftpoint.panel.commits import Commits
lazy from shiftpoint.core.columns import Frame
lazy from shiftpoint.io.wide import lengthen, times_across

EVEN_SHARE = 0.65
"""Working days fill five in seven steps. Random events give no one count to more than 0.4."""


@dataclass(frozen=True, eq=False)
class Task:
    """One series, not yet validated, so that a fault in it stays its own."""

    key: Hashable
    data: Any
    times: object = None
    names: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.data) * max(len(self.names), 1) if _has_length(self.data) else 1

    count: ClassVar[int] = 1

    def run(self, analyse: Callable[[Callable[[], Series]], Any]) -> dict[Hashable, Any]:
        return {self.key: analyse(self.series)}

    def among(self, keys: Collection[Hashable]) -> list[Self]:
        return [self] * (self.key in keys)

    def apart(self) -> Hashable:
        return self.key

    def series(self) -> Series:
        series = as_series(self.data, self.times)
        return replace(series, names=self.names) if self.names else series


def _has_length(data: object) -> bool:
    return isinstance(data, Sized) and getattr(data, "ndim", 1) > 0


@dataclass(frozen=True)
class Split:
    """The series to analyse, the part of each column if they came from a table, and notes."""

    tasks: list[Task]
    roles: Roles | None = None
    notes: tuple[str, ...] = ()
    commits: Commits | None = None


def split(
    data: Any, *, time: Any, by: Names, value: Names, joint: bool, exposure: object = None
) -> Split:
    """Cut `data` into series. The options are those of `detect_many`.

    If `exposure` names a column, that is no series of its own, but the last column of each.
    """
    frame = None if isinstance(data, Mapping) else indexed_frame(data)
    if frame is not None:
        beside = named(frame.columns, exposure if isinstance(exposure, str) else None)
        return _split_table(frame, time, by, value, joint, beside)
    if by is not None or value is not None or joint:
        raise InputError("by, value and joint choose among columns, so they need a data frame")
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = dict(enumerate(data.T))
    if not isinstance(data, Mapping):
        raise InputError(
            "detect_many takes a data frame, a mapping of series, or an array with a column for "
            f"each; got {type(data).__name__}. For a file pass read(path); for one series, detect"
        )
    if not data:
        raise InputError("the collection is empty; give at least one series")
    return Split([Task(key, series, time) for key, series in data.items()])


def split_events(data: Any, time: Names, by: Names) -> Split:
    """Cut a table with a row for each event into series of ones. Only `by` makes groups."""
    frame = as_frame(data)
    assert frame is not None
    groups = named(frame.columns, by)
    numbers = [name for name in frame.columns if content(frame[name]) == "numbers"]
    if time is None:
        time = event_columns(frame, groups)
    if not (clock := named(frame.columns, time)):
        raise InputError(f"found no times of events in {text.listing(frame.columns)}; give --time")
    name = "events" + "'" * ("events" in frame.columns)
    frame = frame.with_columns(nw.lit(1).alias(name))
    roles = find_roles(frame, time=clock, by=groups, value=name)
    if (measured := [each for each in numbers if each in roles.unused]) and _is_even(roles.times):
        raise InputError(
            f"the times are evenly spaced, so this is a series of {text.listing(measured)} and no "
            "list of events; give --above for its high values, or use detect or waves"
        )
    tasks = [task for task, _ in _tasks(frame, roles, joint=False, beside=[])]
    return Split(tasks, replace(roles, values=[]))


def _is_even(times: Times | None) -> bool:
    """Whether nearly every step of the calendar has the same number of rows."""
    assert times is not None
    ordered = times.take(np.argsort(times.values))
    steps, sizes = np.unique(calendar(ordered, len(times)).positions, return_counts=True)
    return bool(len(steps) > 2 and np.bincount(sizes).max() > EVEN_SHARE * (steps[-1] + 1))


def _split_table(
    frame: Frame, time: Names, by: Names, value: Names, joint: bool, beside: list[str]
) -> Split:
    if not len(frame) or not frame.columns:
        raise InputError("the table is empty; give at least one row")
    if not isinstance(time, str | list | tuple | None):
        raise InputError(f"for a data frame, time is a column's name; got {type(time).__name__}")
    notes: list[str] = []
    if time is None and value is None and (long := _lengthened(frame, by, notes)) is not None:
        frame, (time, *labels, value) = long, long.columns
        by = labels if by is None else by
    if value is not None:
        value = [name for name in named(frame.columns, value) if name not in beside]
    roles = find_roles(frame.drop(beside), time=time, by=by, value=value)
    if column := overlooked_group(frame, roles):
        notes.append(
            f"times repeat, once for each {text.printable(column)}; "
            "to analyse those apart, add it to --by (by= in Python)"
        )
    tasks, rows = zip(*_tasks(frame, roles, joint, beside), strict=True)
    ids = [name for name in roles.unused if time_word(name) == "id"]
    commits = None
    if ids and roles.times and not roles.times.are_labels:
        by_key = {task.key: own for task, own in zip(tasks, rows, strict=True)}
        commits = Commits(frame[ids[0]].to_native(), by_key)
        roles = replace(roles, commit=ids[0], unused=[x for x in roles.unused if x != ids[0]])
    return Split(list(tasks), roles, tuple(notes), commits)


def _lengthened(frame: Frame, by: Names, notes: list[str]) -> Frame | None:
    """The long form of a frame that has times across its columns."""
    across = times_across(frame.columns)
    if across is None:
        return None
    cells = {
        name: [None if is_missing(cell) else cell for cell in column]
        for name, column in frame.to_dict(as_series=False).items()
    }
    wide = pl.DataFrame(cells, strict=False)
    return as_frame(lengthen(wide, across, named(frame.columns, by), notes))


def _tasks(
    frame: Frame, roles: Roles, joint: bool, beside: list[str]
) -> Iterator[tuple[Task, Ints]]:
    """Each series, and its rows in the frame."""
    groups = codes(frame, roles.by)
    order = np.argsort(groups, kind="stable")
    bounds = np.concatenate(([0], np.cumsum(np.bincount(groups))))
    labels = [frame[name][order[bounds[:-1]]].to_list() for name in roles.by]
    times = None if roles.times is None else roles.times.take(order)
    columns = {(name,): as_cells(frame[name])[order] for name in roles.values}
    together = {tuple(roles.values): np.column_stack(list(columns.values()))} if joint else columns
    stamps = None
    for name in beside:
        exposures = as_cells(frame[name])[order]
        together = {names: np.column_stack((cells, exposures)) for names, cells in together.items()}
    for group, (start, stop) in enumerate(pairwise(bounds.tolist())):
        rows = slice(start, stop)
        label = tuple(None if is_missing(each[group]) else each[group] for each in labels)
        # Series with the same times share them, in memory and on their way to other processes.
        if times is not None and not (own := times.take(rows)).equals(stamps):
            stamps = own
        for names, cells in together.items():
            key = label if label and len(together) == 1 else (*label, ", ".join(names))
            task = Task(key[0] if len(key) == 1 else key, cells[rows], stamps, (*names, *beside))
            yield task, order[rows]
