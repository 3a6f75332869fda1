"""The distance between every two curves."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from shiftpoint.bands.input.curves import Ensemble, check_squares
from shiftpoint.bands.input.entry import as_ensemble
from shiftpoint.bands.input.observed import align, observe
from shiftpoint.bands.ranking.filaments import POINTS, filaments
from shiftpoint.bands.ranking.matrix import check_pairs
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_choice, check_count, check_flags
from shiftpoint.core.jit import generic, kernel, op
from shiftpoint.core.progress import Progress, chunks, reporting

METRICS = ("filament", "time", "filament_mean", "time_mean", "hausdorff")

BLOCK = 272
"""Curves that stay in the cache while all others pass. A power of 2 would crowd its sets."""

STRIP = 16
"""Rows that are finished together, so that their mirror image fills whole lines of the cache."""

type Pair = Callable[[Floats, Floats], float]


def distances(
    curves: Any,
    *,
    metric: str = "filament",
    n_points: int = POINTS,
    standardize: bool = False,
    new: Any = None,
    progress: Progress = None,
) -> Floats:
    """The square matrix of distances between curves, which the rankings take.

    Parameters
    ----------
    curves
        Anything that `as_ensemble` takes, with at most 20,000 curves.
    metric
        "filament" and "time" are sums of squared differences, with no root: between `n_points`
        points at equal distances along each path, or between values at the same time.
        "filament_mean" and "time_mean" are the mean Euclidean distance between those points.
        "hausdorff" is the furthest that a point of either curve lies from the other's points.
    standardize
        First divide each variable by its standard deviation over the ensemble.
    new
        Other curves. The matrix then has a row for each, and a column for each of `curves`.

    Examples
    --------
    >>> distances([[0, 1, 4], [0, 3, 4]], metric="time").tolist()
    [[0.0, 4.0], [4.0, 0.0]]
    >>> distances([[0, 1, 4], [0, 3, 4]]).round(9).tolist()  # one path, at two speeds
    [[0.0, 0.0], [0.0, 0.0]]
    """
    ensemble, metric = as_ensemble(curves), check_choice("metric", metric, METRICS)
    timed = metric.startswith("time")
    sides = [ensemble.on_grid(f"the metric {metric}") if timed else ensemble.values]
    if new is not None:
        others, _ = observe(ensemble, new)
        sides.append(align(ensemble, others)[0] if timed else others.values)
    check_pairs(len(sides[-1]), len(ensemble))
    check_flags(standardize=standardize)
    check_count("n_points", n_points, least=2)
    for side in sides:
        check_squares(side)
    if standardize:
        sides = [side / _deviations(ensemble) for side in sides]
    if metric.startswith("filament"):
        sides = [filaments(side, n_points) for side in sides]
    with reporting(progress):
        return _matrix(sides[-1], sides[0], metric)


def _deviations(ensemble: Ensemble) -> Floats:
    columns = np.ma.masked_invalid(ensemble.values.reshape(-1, len(ensemble.names)))
    deviations = columns.std(axis=0).filled(0)
    return np.where(deviations > 0, deviations, 1.0)


def _matrix(rows: Floats, columns: Floats, metric: str) -> Floats:
    matrix, square = np.empty((len(rows), len(columns))), rows is columns
    pair = {"mean": _mean_length, "hausdorff": _hausdorff}.get(metric.split("_")[-1])
    gapped = np.isnan(rows).any() or np.isnan(columns).any()
    if pair or gapped:
        fill = _pairwise(pair or _shared_squares)
        for start, stop in chunks(len(rows), columns.size * (10 if pair is _hausdorff else 1)):
            fill(rows, columns, start, stop, square, matrix)
    else:
        _complete_squares(rows, columns, square, matrix)
    if gapped and np.isnan(matrix).any():
        first, second = np.argwhere(np.isnan(matrix))[0]
        raise InputError(
            f"curves {first} and {second} have no values that the metric {metric} can compare; "
            "remove one of them, or use the metric filament"
        )
    return matrix


def _complete_squares(rows: Floats, columns: Floats, square: bool, matrix: Floats) -> None:
    """Squares are added in the order of the coordinates, since depths depend on exact ties."""
    size = rows[0].size
    flat = np.zeros((len(rows) + -len(rows) % STRIP, size + -size % 3))
    flat[: len(rows), :size] = rows.reshape(-1, size)
    for first, last in chunks(-(-len(columns) // BLOCK), BLOCK * rows.size / 20):
        for start in range(first * BLOCK, last * BLOCK, BLOCK):
            part = columns[start : start + BLOCK]
            block = np.zeros((flat.shape[1], len(part)))
            block[:size] = part.reshape(-1, size).T
            _fill_columns(flat, block, start, square, matrix)


@kernel
def _fill_columns(rows: Floats, block: Floats, start: int, square: bool, matrix: Floats) -> None:
    """`block` has a column for each curve from `start` on. A square is filled on both sides."""
    sums = np.empty((STRIP, block.shape[1]))
    for top in range(start if square else 0, len(matrix), STRIP):
        height, width = min(STRIP, len(matrix) - top), block.shape[1]
        width = min(width, top - start + STRIP) if square else width
        sums[:] = 0.0
        for row in range(0, STRIP, 2):
            _add_squares(rows[top + row : top + row + 2], block, width, sums[row : row + 2])
        for row in range(height):
            across = matrix[top + row, start:]
            for column in range(width):
                across[column] = sums[row, column]
        for column in range(width if square else 0):
            across = matrix[start + column, top:]
            for row in range(height):
                across[row] = sums[row, column]


@op
def _add_squares(own: Floats, block: Floats, width: int, sums: Floats) -> None:
    """Two curves and three coordinates share each pass, so that arithmetic outweighs loading."""
    for axis in range(0, len(block), 3):
        a, b, c = own[0, axis], own[0, axis + 1], own[0, axis + 2]
        d, e, f = own[1, axis], own[1, axis + 1], own[1, axis + 2]
        theirs = block[axis : axis + 3]
        for k in range(width):
            x, y, z = theirs[0, k], theirs[1, k], theirs[2, k]
            sums[0, k] = sums[0, k] + (a - x) ** 2 + (b - y) ** 2 + (c - z) ** 2
            sums[1, k] = sums[1, k] + (d - x) ** 2 + (e - y) ** 2 + (f - z) ** 2


@generic
def _pairwise(pair: Pair) -> Callable[[Floats, Floats, int, int, bool, Floats], None]:
    def fill(
        rows: Floats, columns: Floats, start: int, stop: int, square: bool, matrix: Floats
    ) -> None:
        for row in range(start, stop):
            for column in range(row + 1 if square else len(columns)):
                matrix[row, column] = pair(rows[row], columns[column])
                if square:
                    matrix[column, row] = matrix[row, column]

    return fill


@op
def _shared_squares(first: Floats, second: Floats) -> float:
    """The sum over the cells that both have, scaled up to all the cells."""
    total, count = 0.0, 0
    for time in range(len(first)):
        for axis in range(first.shape[1]):
            square = (first[time, axis] - second[time, axis]) ** 2
            if not math.isnan(square):
                total, count = total + square, count + 1
    return total * (first.size / count)


@op
def _mean_length(first: Floats, second: Floats) -> float:
    total, count = 0.0, 0
    for time in range(len(first)):
        square = _square(first[time], second[time])
        if not math.isnan(square):
            total, count = total + math.sqrt(square), count + 1
    return total / count


@op
def _hausdorff(first: Floats, second: Floats) -> float:
    furthest = _reach(second, first, _reach(first, second, 0.0))
    return math.sqrt(furthest) if furthest < math.inf else math.nan


@op
def _reach(sources: Floats, targets: Floats, furthest: float) -> float:
    """The largest squared distance from a source to its nearest target, if above `furthest`."""
    best = 0
    for source in sources:
        if math.isnan(_square(source, source)):
            continue
        # The last source's partner is a good guess, and any near target settles the matter.
        nearest, guess = math.inf, best
        for step in range(len(targets)):
            target = guess + step - len(targets) * (guess + step >= len(targets))
            square = _square(source, targets[target])
            if square < nearest:
                nearest, best = square, target
                if nearest <= furthest:
                    break
        furthest = max(furthest, nearest)
    return furthest


@op
def _square(first: Floats, second: Floats) -> float:
    total = 0.0
    for axis in range(len(first)):
        total += (first[axis] - second[axis]) ** 2
    return total
