"""The validated series that every method starts from."""

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.calendar import calendar
from shiftpoint.core.columns import series_columns, time_word
from shiftpoint.core.errors import InputError
from shiftpoint.core.floats import as_floats, from_origin, refuse_infinite
from shiftpoint.core.native import as_cells, as_column, as_frame, cells_by_name, time_index
from shiftpoint.core.times import Time, Times, as_times


@dataclass(frozen=True, eq=False)
class Series:
    """Rows of values in time order.

    Attributes
    ----------
    values
        Shape (n, d), C-contiguous float64, a copy of the user's data. NaN is missing; nothing is
        infinite, and at least one value is observed. No method may write to it.
    names
        The d column names. A lone column may have none, which is "".
    origin
        For each column, what was subtracted to keep huge integers exact. Usually 0.
    missing
        The number of NaN in `values`.
    order
        Where each row stood in the user's data, if they had to be sorted.
    """

    values: Floats
    names: tuple[str, ...]
    origin: tuple[float, ...]
    missing: int
    times: Times | None
    notes: tuple[str, ...]
    order: Ints | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def last_observed(self) -> int:
        """The last row that holds a value."""
        if not self.missing:
            return len(self) - 1
        return int(np.flatnonzero(~np.isnan(self.values).all(axis=1)).max(initial=-1))

    def single(self, method: str) -> Self:
        """The series itself, which `method` needs to have one column."""
        if len(self.names) > 1:
            raise InputError(
                f"{method} takes one column, and got {text.listing(self.names)}; "
                "choose one, or give them all to detect_many"
            )
        return self

    def differenced(self) -> Self:
        """Each value's rise per time step since the one before. Rows keep their indices."""
        positions, values = (
            calendar(self.times, len(self)).positions,
            np.full_like(self.values, np.nan),
        )
        for source, target in zip(self.values.T, values.T, strict=True):
            rows = np.flatnonzero(~np.isnan(source))
            target[rows[1:]] = np.diff(source[rows]) / np.maximum(np.diff(positions[rows]), 1)
        missing = int(np.isnan(values).sum())
        return replace(self, values=values, origin=(0.0,) * len(self.names), missing=missing)

    def time(self, row: int) -> Time | None:
        return None if self.times is None else self.times[row]

    def plain_time(self, row: int) -> int | float | str | None:
        """The row's time for JSON and CSV."""
        return None if self.times is None else self.times.plain(row)

    def label(self, row: int) -> str:
        """The row's time for a reader, or else its index."""
        return str(row) if self.times is None else self.times.text(row)

    def phrase(self, row: int) -> str:
        """The label with its preposition."""
        return f"at index {row}" if self.times is None else self.times.phrase(row)


def as_series(data: object, times: object = None) -> Series:
    """Validate a list, an array, or a pandas or Polars series or frame, and sort it by time."""
    if isinstance(data, Series):
        return data
    index = time_index(data) if times is None else None
    columns, stamps, notes = _split(data, times if index is None else index)
    if not columns or not len(next(iter(columns.values()))):
        raise InputError("the series is empty; give at least one value")
    if type(data) is np.ndarray and data.ndim == 2 and data.dtype.kind == "f":
        # One copy of the whole is several times quicker than one for each strided column.
        values, origin = np.array(data, dtype=np.float64, order="C"), (0.0,) * len(columns)
    else:
        floats, origin = zip(*(from_origin(*column) for column in columns.items()), strict=True)
        values = floats[0].reshape(-1, 1) if len(floats) == 1 else np.stack(floats, axis=1)
    missing = _count_missing(values, list(columns))
    if missing:
        notes.append(f"skipped {text.count(missing, 'missing value')}")
    order = None
    if stamps is not None:
        values, stamps, order = _in_time_order(values, stamps, notes)
    return Series(values, tuple(columns), origin, missing, stamps, tuple(notes), order)


def as_values(data: object) -> Floats:
    """A stream's values as a flat array, which may be empty, all missing or `data` itself."""
    column = as_column(data)
    cells = _as_array(data) if column is None else as_cells(column)
    if cells.ndim > 1 and cells.shape[1] != 1:
        raise InputError(f"a monitor takes one value at a time; got rows of {cells.shape[1]}")
    values = cells.ravel()
    if values.dtype != np.float64 or not values.flags.writeable:
        values = as_floats("", values)
    refuse_infinite(values[:, None], [""])
    return values


def as_rows(data: object, width: int) -> Floats:
    """A stream's rows of `width` values, as a fresh array. None stands for a missing row."""
    if isinstance(data, list | tuple):
        data = [[None] * width if row is None else row for row in data]
    columns = _split(data, None)[0] if as_frame(data) is not None else None
    if columns is None:
        cells = _as_array(data)
        if not len(cells):
            return np.empty((0, width))
        if cells.dtype.kind == "f" and cells.shape[1:] == (width,) and not np.isinf(cells).any():
            return np.array(cells, dtype=np.float64, order="C")  # spares a call for each column
        columns = {f"column {j}": each for j, each in enumerate(cells.reshape(len(cells), -1).T)}
    if len(columns) != width:
        raise InputError(f"this monitor takes rows of {width} values; got {len(columns)}")
    if not len(next(iter(columns.values()))):
        return np.empty((0, width))
    rows = np.stack([as_floats(*column) for column in columns.items()], axis=1)
    refuse_infinite(rows, list(columns))
    return rows


def _split(data: Any, times: object) -> tuple[dict[str, NDArray[Any]], Times | None, list[str]]:
    """The raw columns by name, the times, and notes on what was chosen."""
    if (frame := as_frame(data)) is not None:
        names, stamps, notes = series_columns(frame, times)
        return cells_by_name(frame, names), stamps, notes
    stamps = None if times is None else as_times(times)
    if (column := as_column(data)) is not None:
        return {"" if column.name is None else str(column.name): as_cells(column)}, stamps, []
    array = _as_array(data)
    if array.ndim == 1 or array.shape[1] == 1:
        return {"": array.ravel()}, stamps, []
    return {f"column {j}": cells for j, cells in enumerate(array.T)}, stamps, []


def _as_array(data: Any) -> NDArray[Any]:
    if isinstance(data, str | bytes) or hasattr(data, "__fspath__"):
        raise InputError(f"data is the text {data!r:.60}; to analyse a file, pass read(path)")
    if isinstance(data, Mapping | Set) or not np.iterable(data):
        raise InputError(
            f"data must be a list, an array, a series or a data frame; got {type(data).__name__}"
        )
    if np.ma.isMaskedArray(data):
        return _as_array(np.where(np.ma.getmaskarray(data), np.array(None), data.data))
    if (frame := as_frame(data)) is not None:
        data = frame.to_native()  # which is no longer lazy
    # NumPy takes what it cannot index, such as a dict's values, for one object.
    cells = data if hasattr(data, "__len__") and hasattr(data, "__getitem__") else list(data)
    try:
        array = np.asarray(cells)
    except ValueError:
        raise InputError("the rows differ in length; put None where a value is missing") from None
    if array.ndim > 2:
        raise InputError(f"data must have one row for each time; got the shape {array.shape}")
    # NumPy turns every number into text if one cell is text, which would hide the culprit.
    return np.array(cells, dtype=object) if array.dtype.kind in "US" else array


def _count_missing(values: Floats, names: list[str]) -> int:
    if math.isfinite(float(values.max()) - float(values.min())):
        return 0
    refuse_infinite(values, names)
    missing = int(np.count_nonzero(np.isnan(values)))
    if missing == values.size:
        raise InputError(f"all {missing:,} values are missing; check where the data came from")
    low, high = float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))
    if math.isinf(high - low):
        raise InputError(
            f"the values run from {low:.3g} to {high:.3g}, further than a float reaches; "
            "mark such values as missing, or use a larger unit"
        )
    return missing


def _in_time_order(
    values: Floats, times: Times, notes: list[str]
) -> tuple[Floats, Times, Ints | None]:
    if len(times) != len(values):
        raise InputError(
            f"there are {len(times):,} times for {len(values):,} values; give one time for each"
        )
    order = None
    if not times.are_labels and (times.values[1:] < times.values[:-1]).any():
        order = np.argsort(times.values, kind="stable")
        values, times = values[order], times.take(order)
        notes.append("sorted the rows by time")
    elif times.are_labels and time_word(times.name or "") == "id":
        firsts: dict[str, int] = {}
        places = np.array(
            [firsts.setdefault(label, len(firsts)) for label in times.values.tolist()]
        )
        if (places[1:] < places[:-1]).any():  # a rerun of an old commit tells of that commit
            order = np.argsort(places, kind="stable")
            values, times = values[order], times.take(order)
            notes.append("moved the later rows of a commit to its first")
    if repeats := int(np.count_nonzero(times.values[1:] == times.values[:-1])):
        notes.append(f"kept {text.count(repeats, 'row')} with a repeated time in the order given")
    return values, times, order
