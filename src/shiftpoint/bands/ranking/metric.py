"""The distance between every two curves."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from shiftpoint.bands.input.curves import Ensemble
from shiftpoint.bands.input.entry import as_ensemble
from shiftpoint.bands.input.observed import align, observe
from shiftpoint.bands.ranking.filaments import POINTS, filaments
from shiftpoint.bands.ranking.matrix import check_pairs, mirror
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_choice
from shiftpoint.core.jit import generic, kernel, op
from shiftpoint.core.progress import Progress, chunks, reporting

METRICS = ("filament", "time", "filament_mean", "time_mean", "hausdorff")

BLOCK = 256
"""Curves whose coordinates stay in the cache while every other curve passes them."""

Pair = Callable[[Floats, Floats], float]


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
    if square:
        mirror(matrix)
    if gapped and np.isnan(matrix).any():
        first, second = np.argwhere(np.isnan(matrix))[0]
        raise InputError(
            f"curves {first} and {second} have no values that the metric {metric} can compare; "
            "remove one of them, or use the metric filament"
        )
    return matrix


def _complete_squares(rows: Floats, columns: Floats, square: bool, matrix: Floats) -> None:
    """Squares are added in the order of the coordinates, since depths depend on exact ties."""
    flat = np.pad(rows.reshape(len(rows), -1), ((0, 0), (0, -rows[0].size % 6)))
    for first, last in chunks(-(-len(columns) // BLOCK), BLOCK * rows.size / 20):
        for start in range(first * BLOCK, last * BLOCK, BLOCK):
            part = columns[start : start + BLOCK]
            block = np.zeros((flat.shape[1], len(part)))
            block[: rows[0].size] = part.reshape(len(part), -1).T
            _add_squares(flat, block, start, square, matrix)


@kernel
def _add_squares(rows: Floats, block: Floats, start: int, square: bool, matrix: Floats) -> None:
    """`block` has a column for each curve from `start` on. Six coordinates share each pass."""
    sums = np.empty(block.shape[1])
    for row in range(start if square else 0, len(rows)):
        width = min(len(sums), (row - start) // 16 * 16 + 16) if square else len(sums)
        sums[:] = 0.0
        for axis in range(0, len(block), 6):
            own, theirs = rows[row, axis : axis + 6], block[axis : axis + 6]
            a, b, c, d, e, f = own[0], own[1], own[2], own[3], own[4], own[5]
            for k in range(width):
                total = sums[k] + (a - theirs[0, k]) ** 2 + (b - theirs[1, k]) ** 2
                total = total + (c - theirs[2, k]) ** 2 + (d - theirs[3, k]) ** 2
                sums[k] = total + (e - theirs[4, k]) ** 2 + (f - theirs[5, k]) ** 2
        target = matrix[row, start:]
        for k in range(width):
            target[k] = sums[k]


@generic
def _pairwise(pair: Pair) -> Callable[[Floats, Floats, int, int, bool, Floats], None]:
    def fill(
        rows: Floats, columns: Floats, start: int, stop: int, square: bool, matrix: Floats
    ) -> None:
        for row in range(start, stop):
            for column in range(row + 1 if square else len(columns)):
                matrix[row, column] = pair(rows[row], columns[column])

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
            target = guess + step - (len(targets) if guess + step >= len(targets) else 0)
            if (square := _square(source, targets[target])) < nearest:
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
