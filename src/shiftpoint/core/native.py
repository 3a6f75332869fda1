"""Users' own containers (pandas, Polars, Arrow), seen through Narwhals without importing them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import narwhals as nw

from shiftpoint.core.arrays import Ints
from shiftpoint.core.errors import InputError

EXACT_INTEGERS = 2**53
"""Beyond this a float64 cannot hold every whole number."""

_PLAIN = (np.ndarray, list, tuple, range)


def as_column(data: Any) -> nw.Series[Any] | None:
    """`data` as a Narwhals series, or None if it is no data frame library's series or index."""
    if isinstance(data, _PLAIN):
        return None
    if nw.dependencies.is_pandas_like_index(data):
        data = data.to_series()
    column = nw.from_native(data, series_only=True, pass_through=True)
    return column if isinstance(column, nw.Series) else None


def as_frame(data: Any) -> nw.DataFrame[Any] | None:
    """`data` as a Narwhals frame whose column names are text, or None if it is no data frame."""
    if isinstance(data, _PLAIN):
        return None
    if nw.dependencies.is_pandas_like_dataframe(data):
        data = data.set_axis([str(name) for name in data.columns], axis="columns")
        if not data.columns.is_unique:
            repeated = data.columns[data.columns.duplicated()][0]
            raise InputError(f"two columns are named {repeated!r}; rename one of them")
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def as_cells(column: nw.Series[Any]) -> NDArray[Any]:
    """A column as an array, with NaN or None for a missing cell."""
    if str(column.dtype).endswith("Int128"):  # which NumPy lacks
        return np.array(column.to_list(), dtype=object)
    if column.dtype.is_integer() and column.null_count():
        # The library passes through float64, which rounds huge integers.
        cells = np.asarray(column.to_numpy(), dtype=np.float64)
        huge = (np.abs(cells) >= EXACT_INTEGERS).any()
        return np.array(column.to_list(), dtype=object) if huge else cells
    return np.asarray(column.to_numpy())


def cells_by_name(frame: nw.DataFrame[Any], names: list[str]) -> dict[str, NDArray[Any]]:
    """`as_cells` of each column. Floats alone are fetched at once, which is far quicker."""
    schema = frame.schema
    if len(names) > 2 and all(schema[name].is_float() for name in names):
        return dict(zip(names, frame[:, names].to_numpy().T, strict=True))
    return {name: as_cells(frame[name]) for name in names}


def codes(frame: nw.DataFrame[Any], names: list[str]) -> Ints:
    """For each row, the number of its combination of cells, in order of first appearance."""
    combined = np.zeros(len(frame), dtype=np.int64)
    for name in names:
        column = frame[name]
        if distinct := distinct_texts(column):
            numbers = distinct[1]
        elif column.dtype == nw.Date and not column.null_count():
            numbers = column.to_numpy().astype("datetime64[D]").view(np.int64)
            numbers = numbers - numbers.min(initial=0)
        else:
            if not (column.dtype.is_numeric() or column.dtype.is_temporal()):
                column = column.cast(nw.String)
            numbers = column.rank("dense").fill_null(0).to_numpy().astype(np.int64)
        combined = _by_appearance(combined * (int(numbers.max(initial=0)) + 1) + numbers)
    return combined


def _by_appearance(numbers: Ints) -> Ints:
    """Whole numbers from 0 up, numbered anew in order of first appearance."""
    if (span := int(numbers.max(initial=0)) + 1) > 2 * len(numbers):
        _, firsts, inverse = np.unique(numbers, return_index=True, return_inverse=True)
        return np.asarray(firsts.argsort().argsort()[inverse])
    firsts = np.full(span, len(numbers))  # a table in place of a sort
    np.minimum.at(firsts, numbers, np.arange(len(numbers)))
    is_first = np.zeros(len(numbers) + 1, dtype=bool)
    is_first[firsts] = True
    return np.asarray((np.cumsum(is_first) - 1)[firsts[numbers]])


def distinct_texts(column: nw.Series[Any]) -> tuple[NDArray[Any], NDArray[Any]] | None:
    """For text that repeats and is never missing: its distinct cells, and each row's number."""
    if column.dtype != nw.String or column.null_count():
        return None
    cells = column.unique(maintain_order=True).to_list()
    if 2 * len(cells) > len(column):
        return None
    numbers = column.replace_strict(cells, range(len(cells)), return_dtype=nw.Int32)
    return np.array(cells, dtype=object), numbers.to_numpy()


def time_index(data: Any) -> Any | None:
    """A pandas object's index, unless it only numbers the rows."""
    index = getattr(data, "index", None)
    if index is None or getattr(index, "nlevels", None) != 1:
        return None
    return None if index.dtype.kind in "iuf" and index.name is None else index


def indexed_frame(data: Any) -> nw.DataFrame[Any] | None:
    """A frame in which a pandas index of times or labels has become the first columns."""
    frame = as_frame(data)
    if frame is None:
        return None
    native = frame.to_native()
    if time_index(native) is None and getattr(getattr(native, "index", None), "nlevels", 1) == 1:
        return frame
    names = [
        str(name or ("timestamp" if level == 0 else f"level {level}"))
        for level, name in enumerate(native.index.names)
    ]
    fresh = [level for level, name in enumerate(names) if name not in frame.columns]
    return as_frame(native.rename_axis(names).reset_index(fresh))


def is_missing(cell: object) -> bool:
    """Whether a Python object stands for no value: None, NaN, NaT, masked or `pandas.NA`."""
    if cell is None or cell is np.ma.masked or type(cell).__name__ == "NAType":
        return True
    unequal: object = cell != cell
    return unequal is True or unequal is np.True_
