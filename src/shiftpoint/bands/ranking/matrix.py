"""Matrices of distances: their limits, their checks and their entries."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_limit
from shiftpoint.core.floats import as_numbers
from shiftpoint.core.jit import kernel

MOST_CURVES = 20_000
"""Their matrix takes 3.2 GB, and their depths some minutes."""

ROUNDING = 1e-9
"""Of the largest entry. Other libraries' matrices are symmetric only up to rounding."""

TILE = 32
"""Rows and columns of a square that is read across its grain without leaving the cache."""

type Scale = float | str
"""A distance, or a percentage such as "30%": that quantile of all the entries."""


def check_pairs(rows: int, columns: int) -> None:
    if rows * columns > MOST_CURVES**2:
        raise InputError(
            f"the distances between {rows:,} and {columns:,} curves need "
            f"{8e-9 * rows * columns:,.1f} GB, past the memory limit of {MOST_CURVES:,} curves; "
            "rank a random sample of them, or use the default band in time, which needs none"
        )


def as_matrix(distances: Any, size: int | None = None, *, least: int = 1) -> Floats:
    """The matrix itself if it is sound. A copy of a large one would double the memory."""
    matrix = _as_rows("D", distances)
    if len(matrix) != matrix.shape[1]:
        raise InputError(f"D must be a square matrix, as from distances(); got {matrix.shape}")
    if size not in (None, len(matrix)):
        raise InputError(f"the matrix is for {len(matrix):,} curves, and there are {size:,}")
    if len(matrix) < least:
        raise InputError(f"this ranking needs at least {least} curves; got {len(matrix)}")
    if (fault := _asymmetry(matrix)) and fault > ROUNDING * matrix.max():
        raise InputError("D must be symmetric, with zeros on its diagonal; check how it was made")
    return matrix


def as_new(new: Any, matrix: Floats) -> Floats:
    """The distances from each of some new curves to those of `matrix`."""
    rows = _as_rows("new", new)
    if rows.shape[1] != len(matrix):
        raise InputError(
            f"new must have a distance to each of the {len(matrix):,} curves; got {rows.shape[1]:,}"
        )
    return rows


def as_distance(name: str, scale: Scale, matrix: Floats) -> float:
    """An option in the units of the matrix."""
    if not isinstance(scale, str):
        return check_limit(name, scale)
    with suppress(ValueError):
        if scale.endswith("%") and 0 <= (share := float(scale[:-1]) / 100) <= 1:
            return _quantile(matrix, share)
    raise InputError(f"{name} must be a distance, or a percentage such as '30%'; got {scale!r}")


def edges(matrix: Floats, above: float, up_to: float) -> tuple[Floats, Ints]:
    """The entries below the diagonal that lie in a range, and their places in the flat matrix."""
    count = _count(matrix, above, up_to)
    lengths, places = np.empty(count + 1), np.empty(count + 1, dtype=np.int64)
    _collect(matrix, above, up_to, lengths, places)
    return lengths[:count], places[:count]


def _as_rows(name: str, distances: Any) -> Floats:
    if len(shape := getattr(distances, "shape", ())) == 2:
        check_pairs(*shape)
    rows: Floats = np.atleast_2d(np.require(as_numbers(name, distances), None, ["C", "W", "E"]))
    if rows.ndim != 2 or not rows.size:
        raise InputError(f"{name} must be a matrix, as from distances(); got {rows.shape}")
    if not (rows.min() >= 0 and rows.max() < math.inf):
        raise InputError(f"the distances in {name} must be finite and not negative")
    return rows


def _quantile(matrix: Floats, share: float) -> float:
    """Of all n * n entries, from the half that is needed: the n zeros, then each other twice."""
    n = len(matrix)
    place = share * (n * n - 1)
    below, above = ((rank - n) // 2 for rank in (math.floor(place), math.ceil(place)))
    if above < 0:
        return 0.0
    half = np.concatenate([matrix[row, :row] for row in range(n)])
    half.partition(above)
    high = float(half[above])
    low = high if below == above else float(half[:above].max(initial=0))
    return low + (place - math.floor(place)) * (high - low)


@kernel
def _asymmetry(matrix: Floats) -> float:
    worst = 0.0
    for top in range(0, len(matrix), TILE):
        for column in range(top, len(matrix)):
            for row in range(top, min(top + TILE, column + 1)):
                twin = matrix[column, row] if column > row else 0.0
                if matrix[row, column] != twin:
                    worst = max(worst, abs(matrix[row, column] - twin))
    return worst


@kernel
def _count(matrix: Floats, above: float, up_to: float) -> int:
    count = 0
    for row in range(len(matrix)):
        for column in range(row):
            count += (matrix[row, column] > above) & (matrix[row, column] <= up_to)
    return count


@kernel
def _collect(matrix: Floats, above: float, up_to: float, lengths: Floats, places: Ints) -> None:
    """Every entry is written, and the next overwrites one that is out of range: no branch."""
    count = 0
    for row in range(len(matrix)):
        for column in range(row):
            length = matrix[row, column]
            lengths[count], places[count] = length, row * len(matrix) + column
            count += (length > above) & (length <= up_to)
