"""Filaments: curves that keep their shape and forget their speed."""

import math
from typing import Any

import numpy as np

from shiftpoint.bands.input.curves import Ensemble, check_size, check_squares, finite_numbers
from shiftpoint.bands.input.entry import as_ensemble
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_count
from shiftpoint.core.jit import kernel
from shiftpoint.core.native import as_frame
from shiftpoint.core.progress import chunks

POINTS = 20
"""The article's number, which is enough for the one arch of an epidemic."""


def compress(curves: Any, n_points: int = POINTS) -> Floats:
    """Replace a path by `n_points` points at equal distances along it, its two ends included.

    Parameters
    ----------
    curves
        One path of shape (points, variables); or several, as an array of shape (curves, points,
        variables), a list of paths of any lengths, or a table. Points with a NaN are skipped.

    Examples
    --------
    >>> compress([[0, 0], [2, 0], [2, 1]], 4).tolist()
    [[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [2.0, 1.0]]
    """
    if isinstance(curves, Ensemble) or as_frame(curves) is not None:
        return filaments(as_ensemble(curves).values, n_points)
    paths = finite_numbers(curves, "curves")
    if paths.ndim not in (2, 3):
        raise InputError(f"a path must have the shape (points, variables); got {paths.shape}")
    return filaments(paths, n_points) if paths.ndim == 3 else filaments(paths[None], n_points)[0]


def filaments(paths: Floats, n_points: int) -> Floats:
    """`compress` for a validated array."""
    shape = len(paths), check_count("n_points", n_points, least=2), paths.shape[2]
    check_size(*shape)
    check_squares(paths)
    compressed, lengths = np.full(shape, np.nan), np.empty(paths.shape[1])
    whole = np.empty(paths.shape[1:])
    for start, stop in chunks(len(paths), paths[0].size + compressed[0].size):
        _resample(paths[start:stop], whole, lengths, compressed[start:stop])
    if (empty := np.isnan(compressed[:, 0, 0])).any():
        raise InputError(
            f"curve {empty.argmax()} has no time with all its variables, so it has no path; "
            "remove it, or choose fewer variables"
        )
    return compressed


@kernel
def _resample(paths: Floats, whole: Floats, lengths: Floats, compressed: Floats) -> None:
    """`whole` and `lengths` are scratch for a path's complete points and how far along they are."""
    n_points, width = compressed.shape[1:]
    for curve in range(len(paths)):
        count = 0
        for point in paths[curve]:
            square = 0.0
            for axis in range(width):
                whole[count, axis] = point[axis]
                square += (point[axis] - whole[max(count - 1, 0), axis]) ** 2
            if not math.isnan(square):
                lengths[count] = lengths[count - 1] + math.sqrt(square) if count else 0.0
                count += 1
        after = 0
        for place in range(n_points if count else 0):
            along = lengths[count - 1] * (place / (n_points - 1))
            while lengths[after] < along:
                after += 1
            before = max(after - 1, 0)
            back = (lengths[after] - along) / (lengths[after] - lengths[before]) if after else 0.0
            for axis in range(width):
                step = whole[after, axis] - whole[before, axis]
                compressed[curve, place, axis] = whole[after, axis] - back * step
