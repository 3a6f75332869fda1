"""Users' numbers, of any type, as float64."""

import math
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.native import EXACT_INTEGERS, is_missing

FEWEST_LEVELS = 1000
"""Rounding huge integers does no harm while it leaves so many levels across their range."""

ORDINARY = 1e100
"""No sum of squares of values below this overflows."""


def as_numbers(name: str, data: Any) -> Floats:
    """An array of any shape with NaN for what is missing. It is `data` itself if that will do."""
    if np.ma.isMaskedArray(data):
        data = np.where(np.ma.getmaskarray(data), np.array(None), data.data)
    try:
        cells = np.asarray(data)
    except ValueError:
        raise InputError(
            f"the rows of {name} differ in length; put None where a value is missing"
        ) from None
    if cells.dtype == np.float64:
        return cells
    # NumPy turns every number into text if one cell is text, which would hide the culprit.
    cells = np.array(data, dtype=object) if cells.dtype.kind in "US" else cells
    if not cells.ndim and not isinstance(data, Real | Decimal | np.generic | np.ndarray):
        raise InputError(f"{name} must be a list or an array of numbers; got {data!r:.60}")
    return as_floats(name, cells.ravel()).reshape(cells.shape)


def as_floats(name: str, cells: NDArray[Any]) -> Floats:
    """A fresh float64 copy of a column, for a method that cannot keep an origin apart."""
    values, origin = from_origin(name, cells) if len(cells) else (np.empty(0), 0.0)
    if not origin:
        return values
    if 0 < np.fmax.reduce(values) < FEWEST_LEVELS * math.ulp(origin):
        raise InputError(
            f"the whole numbers{_within(name)} near {origin:.3g} differ by too little for a float "
            "to tell them apart; subtract a base from all of them"
        )
    return values + origin


def from_origin(name: str, cells: NDArray[Any]) -> tuple[Floats, float]:
    """A fresh float64 copy of a column, and what was subtracted to keep huge integers exact."""
    kind = cells.dtype.kind
    if kind in "iu" and max(int(cells.max()), -int(cells.min())) > EXACT_INTEGERS:
        least = cells.min()
        return (cells - least).astype(np.uint64).astype(np.float64), float(least)
    if kind in "biuf":
        return np.array(cells, dtype=np.float64), 0.0
    if kind == "m":
        return cells / np.timedelta64(1, "s"), 0.0
    numbers = [_as_number(name, row, cell) for row, cell in enumerate(cells)]
    whole = [number for number in numbers if isinstance(number, int)]
    origin = min(whole) if whole and max(map(abs, whole)) > EXACT_INTEGERS else 0
    try:
        return np.array([number - origin for number in numbers], dtype=np.float64), float(origin)
    except OverflowError:
        raise InputError(f"a value{_within(name)} is beyond 1e308; use a larger unit") from None


def refuse_infinite(values: Floats, names: list[str]) -> None:
    """Name the first infinite value in rows whose columns have these names."""
    if (infinite := np.isinf(values)).any():
        row, column = divmod(int(infinite.argmax()), len(names))
        raise InputError(
            f"the value at position {row}{_within(names[column])} is infinite; "
            "correct it, or mark it as missing"
        )


def check_magnitude(values: Floats, *, power: int = 1) -> None:
    """Refuse values so large that the sum of their `power` overflows. NaN is skipped."""
    # Two passes settle nearly every case, without a copy.
    top, bottom = (each.reduce(values, axis=None, initial=0.0) for each in (np.fmax, np.fmin))
    if max(top, -bottom) < ORDINARY:
        return
    sizes = np.fmax(np.abs(values), 0.0)
    with np.errstate(over="ignore"):
        total = (sizes if power == 1 else sizes**power).sum()
    if math.isinf(total):
        raise InputError(
            f"values such as {values.flat[sizes.argmax()]:.3g} are too large for the sums of this "
            "method; mark them as missing, or use a larger unit"
        )


def _as_number(name: str, row: int, cell: object) -> int | float:
    if isinstance(cell, float):
        return cell
    if isinstance(cell, Integral | np.bool_):
        return int(cell)
    if is_missing(cell):
        return math.nan
    if isinstance(cell, Real | Decimal):
        return float(cell)
    raise InputError(
        f"the value at position {row}{_within(name)}, {cell!r:.60}, is not a number; "
        "convert it, or put None if it is missing"
    )


def _within(name: str) -> str:
    return f" of {name!r}" if name else ""
