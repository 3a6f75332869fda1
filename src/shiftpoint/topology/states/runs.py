"""Runs of channels with a label for each row. No window or label crosses between runs."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.columns import Names, Roles, find_roles, named, overlooked_group
from shiftpoint.core.errors import InputError, check_count
from shiftpoint.core.native import as_cells, as_column, as_frame, codes, is_missing, time_index
from shiftpoint.core.result import plain
from shiftpoint.core.series import Series, as_series
from shiftpoint.core.times import Times, as_times
from shiftpoint.topology.extraction import check_length
from shiftpoint.topology.recipe import Recipe
lazy from shiftpoint.core.columns import Frame

type State = int | float | str

RUN_NAMES = ("run", "trial", "episode", "recording", "subject")
"""A column with such a name and repeated values divides the rows, even if it holds numbers."""

MOST_STATES = 50
"""With more, the labels are surely measurements."""

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Run(Series):
    """A series with the label of each row, if known, the name of their column, and its own name."""

    labels: list[Any] | None = None
    label_name: str | None = None
    key: tuple[Any, ...] = ()


def as_runs(data: Any, labels: Any, runs: Any = None, times: Any = None) -> list[Run]:
    """Validate a stack or a list of runs, or one table whose rows `runs` divides."""
    if isinstance(data, Run) and labels is None:
        return [data]
    if not _is_stack(data):
        return _divide(data, labels, runs, times)
    if runs is not None:
        raise InputError("the data are divided into runs already; leave runs= out")
    each_labels, each_times = (
        _for_each(*given, len(data)) for given in (("labels", labels), ("times", times))
    )
    return [
        run
        for part, own, stamps in zip(data, each_labels, each_times, strict=True)
        for run in as_runs(part, own, None, stamps)
    ]


def table_roles(frame: Frame, label: str | None, by: Names, time: Names, value: Names) -> Roles:
    """The part of each column but the label."""
    frame = frame.drop(named(frame.columns, label))
    if by is not None:
        return find_roles(frame, time=time, by=by, value=value)
    taken = named(frame.columns, time) + named(frame.columns, value)
    runs = [name for name in frame.columns if name.casefold() in RUN_NAMES and name not in taken]
    runs = [name for name in runs if 2 * frame[name].n_unique() <= len(frame)]
    roles = find_roles(frame, time=time, by=runs or None, value=value)
    if (extra := overlooked_group(frame, roles)) and extra not in taken:
        # Sorting by time would shuffle its runs into one another.
        return find_roles(frame, time=roles.time, by=[*roles.by, extra], value=value)
    return roles


def table_runs(frame: Frame, roles: Roles, labels: Any, runs: Any = None) -> list[Run]:
    """The runs of a table. `labels` is a column's name, or the labels."""
    if isinstance(labels, str):
        labels = frame[named(frame.columns, labels)[0]].to_native()
    if runs is None and roles.by:
        groups = codes(frame, roles.by)
        keys = frame.select(roles.by)[np.unique(groups, return_index=True)[1]].rows()
        runs = [keys[group] for group in groups.tolist()]
    channels = as_series(frame.select(roles.values).to_native(), np.arange(len(frame)))
    return _cut(channels, labels, runs, roles.times)


def encode(runs: Sequence[Run]) -> tuple[tuple[State, ...], list[Ints]]:
    """The states, and each row's as a number. States in text keep their order of appearance."""
    if any(run.labels is None for run in runs):
        raise InputError("give labels: one for each row, or the name of their column")
    cells = dict.fromkeys(cell for run in runs for cell in run.labels or ())
    spelled = {cell: as_state(cell) for cell in cells if not is_missing(cell)}
    states = list(dict.fromkeys(spelled.values()))
    if len(states) > MOST_STATES:
        raise InputError(
            f"the labels have {len(states):,} different values ({text.listing(states, 3)}), and "
            f"the limit is {MOST_STATES}; group them into a few states"
        )
    if not any(isinstance(state, str) for state in states):
        states.sort()
    number = {cell: states.index(state) for cell, state in spelled.items()}
    numbers = [
        np.array([number.get(cell, UNLABELLED) for cell in run.labels or ()]) for run in runs
    ]
    return tuple(states), numbers


def as_state(cell: object) -> State:
    """A label as JSON holds it. A gap in a column turns 1 into 1.0, which is the same state."""
    state = plain(cell)
    if isinstance(state, float) and state.is_integer():
        return int(state)
    return state if isinstance(state, int | float | str) else str(cell)


def targets(numbers: Ints, window: int, stride: int, horizon: int) -> Ints:
    """For each window of a run, the number of the state `horizon` rows after its last."""
    ahead = np.full(len(numbers), UNLABELLED)
    ahead[: max(len(numbers) - horizon, 0)] = numbers[horizon:]
    return ahead[window - 1 :: stride]


def check_runs(runs: Sequence[Run], recipe: Recipe) -> Recipe:
    """Return the recipe as it is fixed for runs that are alike, and not all too short."""
    if len(widths := {len(run.names) for run in runs}) > 1:
        raise InputError(f"the runs have {text.listing(sorted(widths))} channels; give the same")
    longest = max(runs, key=lambda run: (run.missing < run.values.size, len(run)))
    recipe = recipe.for_values(longest.values)
    check_length(len(longest), recipe.rows)
    return recipe


def labelled_windows(
    data: Any,
    labels: Any,
    *,
    runs: Any = None,
    times: Any = None,
    window: int | None = None,
    stride: int = 1,
    horizon: int = 1,
    **options: Any,
) -> tuple[Floats, NDArray[Any], Ints]:
    """Cut runs into windows for `WindowFeatures`, with the label and the run number of each.

    The arguments are those of `StatePredictor` and its `fit`. The windows are copies, which at a
    stride of 1 take `window` times the memory of the data; `StatePredictor` makes none.

    Examples
    --------
    >>> windows, labels, runs = labelled_windows(np.ones((2, 30, 4)), np.zeros((2, 30)))
    >>> windows.shape, runs.tolist()
    ((10, 25, 4), [0, 0, 0, 0, 0, 1, 1, 1, 1, 1])
    """
    stride, horizon = check_count("stride", stride, least=1), check_count("horizon", horizon)
    parts = as_runs(data, labels, runs, times)
    recipe = check_runs(parts, Recipe.of(window=window, **options))
    states, numbers = encode(parts)
    coming = [targets(each, recipe.rows, stride, horizon) for each in numbers]
    sizes = [int((each != UNLABELLED).sum()) for each in coming]
    shape = sum(sizes), recipe.rows, len(parts[0].names)
    recipe.check_room(shape[0] * shape[1] * shape[2], f"{shape[0]:,} windows")
    windows, owners = np.empty(shape), np.repeat(np.arange(len(parts)), sizes)
    for part, own, stop, size in zip(parts, coming, np.cumsum(sizes), sizes, strict=True):
        windows[stop - size : stop] = recipe.windows(part.values, stride)[own != UNLABELLED]
    chosen = np.concatenate(coming)
    return windows, np.array(states)[chosen[chosen != UNLABELLED]], owners


def _is_stack(data: Any) -> bool:
    if not isinstance(data, list | tuple):
        return isinstance(data, np.ndarray) and data.ndim == 3 and len(data) > 0
    return bool(data) and (isinstance(data[0], Series) or np.ndim(data[0]) == 2)


def _for_each(name: str, given: Any, runs: int) -> Any:
    if given is None or isinstance(given, str):
        return [given] * runs
    if not hasattr(given, "__len__") or len(given) != runs:
        raise InputError(
            f"there are {runs:,} runs, so {name} must be as many sequences, one for each"
        )
    return given


def _divide(data: Any, labels: Any, runs: Any, times: Any) -> list[Run]:
    if times is None:
        times = time_index(data)
    if (frame := as_frame(data)) is None or not len(frame):
        if isinstance(labels, str) or isinstance(runs, str):
            raise InputError("labels and runs can be names only for a data frame that has rows")
        series = as_series(data)
        return _cut(series, labels, runs, series.times if times is None else as_times(times))
    label = labels if isinstance(labels, str) else getattr(labels, "name", None)
    by: Names
    by, runs = (runs, None) if isinstance(runs, str | None) else ([], runs)
    in_frame = isinstance(times, str | None)
    label = label if isinstance(labels, str) or label in frame.columns else None
    roles = table_roles(frame, label, by, times if in_frame else [], None)
    if not in_frame:
        roles = replace(roles, time=["as given"], times=as_times(times))
    parts = table_runs(frame, roles, labels, runs)
    return [replace(run, notes=(*run.notes, f"columns: {roles}")) for run in parts]


def _cut(channels: Series, labels: Any, runs: Any, times: Times | None) -> list[Run]:
    """Divide rows that are in the order given, and sort each run by time."""
    for name, given in (("labels", labels), ("runs", runs), ("times", times)):
        size = len(given) if isinstance(given, Sized) else 1
        if given is not None and size != len(channels):
            raise InputError(f"there are {size:,} {name} for {len(channels):,} rows; give one each")
    members: dict[Any, list[int]] = {}
    for row, key in enumerate([()] * len(channels) if runs is None else _cells(runs)):
        members.setdefault(None if is_missing(key) else key, []).append(row)
    cells, parts = None if labels is None else _cells(labels), []
    label_name = getattr(labels, "name", None)
    for key, listed in members.items():
        rows = np.array(listed)
        series = _as_part(channels.values[rows], times and times.take(rows))
        if times and not times.are_labels:
            rows = rows[np.argsort(times.values[rows], kind="stable")]
        run = Run(
            **vars(replace(series, names=channels.names, origin=channels.origin)),
            labels=cells and [cells[row] for row in rows.tolist()],
            label_name=label_name if isinstance(label_name, str) else None,
            key=key if isinstance(key, tuple) else (key,),
        )
        parts.append(run)
    return parts


def _as_part(values: Floats, times: Times | None) -> Series:
    """A run without any value is no fault of the others, so it is refused only where it is used."""
    if not np.isnan(values).all():
        return as_series(values, times)
    return replace(as_series(np.zeros_like(values), times), values=values, missing=values.size)


def _cells(given: Any) -> list[Any]:
    if (column := as_column(given)) is not None:
        given = as_cells(column)
    cells = given.tolist() if isinstance(given, np.ndarray) else list(given)
    if any(isinstance(cell, list | np.ndarray) for cell in cells[:1]):
        raise InputError("labels and runs must have one value for each row, and not several")
    return cells
