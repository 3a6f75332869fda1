"""Scores of predicted changes against true or annotated ones.

F1 and covering follow van den Burg and Williams, "An Evaluation of Change Point Detection
Algorithms" (arXiv 2003.06222).
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.changes import Changes
from shiftpoint.core.errors import InputError, check_count, check_list, check_number
from shiftpoint.core.sets import reach

__all__ = ["covering", "f1", "hausdorff"]

type Positions = Changes | Iterable[float]
type Truth = Positions | Iterable[Positions] | Mapping[Any, Positions]


def f1(predicted: Positions, true: Truth, *, margin: float = 5) -> float:
    """The harmonic mean of precision and recall, from 0 to 1.

    Index 0 counts as a change on both sides, so "no change" can be scored too. Precision is
    measured against all annotators together, and recall is the mean over them.

    Parameters
    ----------
    predicted
        Indices of changes, or a `Changes`.
    true
        Indices of changes, or those of several annotators as a list of lists or a mapping.
    margin
        How far a prediction may lie from the change that it matches. It matches one at most.

    Examples
    --------
    >>> f1([48, 120], [50])
    0.8
    >>> f1([48], {"first": [50], "second": []})
    1.0
    """
    margin = check_number("margin", margin, least=0)
    found = _starts(_positions("predicted", predicted))
    marked = [_starts(changes) for changes in _annotations(true)]
    precision = _count_matches(np.unique(np.concatenate(marked)), found, margin) / len(found)
    recall = fmean(_count_matches(each, found, margin) / len(each) for each in marked)
    return 2 * precision * recall / (precision + recall)


def covering(predicted: Positions, true: Truth, n: int | None = None) -> float:
    """How well the predicted segments overlap the true ones, from 0 to 1.

    Each true segment scores its best Jaccard overlap with a predicted one, weighted by its length.
    With several annotators the score is the mean over them.

    Parameters
    ----------
    predicted, true
        As for `f1`.
    n
        The length of the series. A `Changes` knows its own.

    Examples
    --------
    >>> covering([], [50], n=100)
    0.5
    """
    if n is None and isinstance(predicted, Changes):
        n = len(predicted.series)
    if n is None:
        raise InputError("covering needs the length of the series; pass it as n")
    n = check_count("n", n, least=1)
    found = _bounds(_positions("predicted", predicted), n)
    return fmean(_cover(_bounds(changes, n), found) for changes in _annotations(true))


def hausdorff(predicted: Positions, true: Truth) -> float:
    """The greatest distance from a change on either side to the nearest on the other.

    It is 0 if neither side has a change, and infinite if only one has. With several annotators
    it is the mean over them.

    Parameters
    ----------
    predicted, true
        As for `f1`, but any numbers will do.

    Examples
    --------
    >>> hausdorff([48, 120], [50, 100])
    20.0
    """
    found = _times("predicted", predicted)
    marked = _annotations(true, _times)
    return fmean(max(reach(found, each), reach(each, found)) for each in marked)


def _positions(name: str, changes: Any) -> Ints:
    """Sorted, distinct indices."""
    return _distinct(name, changes, _check_index).astype(np.int64)


def _check_index(name: str, index: object) -> int:
    """A column of indices that once held a missing value is of floats."""
    if isinstance(index, float | np.floating) and check_number(name, index).is_integer():
        index = int(index)
    return check_count(name, index)


def _times(name: str, changes: Any) -> Floats:
    return _distinct(name, changes, check_number).astype(np.float64)


def _distinct(name: str, changes: Any, check: Callable[[str, object], float]) -> NDArray[Any]:
    if isinstance(changes, Changes):
        return np.unique(changes.indices)
    items, each = check_list(name, changes, of="a list of indices"), f"each {name} change"
    return np.unique([check(each, item) for item in items])


def _annotations(
    true: Any, read: Callable[[str, Any], NDArray[Any]] = _positions
) -> list[NDArray[Any]]:
    if isinstance(true, Mapping):
        if not true:
            raise InputError("true holds no annotator; for no change, pass an empty list")
        return [read("true", changes) for changes in true.values()]
    if isinstance(true, Changes | str) or not np.iterable(true):
        return [read("true", true)]
    items = list(true)
    nested = any(np.iterable(item) for item in items)
    return [read("true", changes) for changes in (items if nested else [items])]


def _starts(changes: Ints) -> Ints:
    return np.union1d(changes, [0])


def _bounds(changes: Ints, n: int) -> Ints:
    if len(changes) and changes[-1] > n:
        raise InputError(f"the change at {changes[-1]} lies beyond n={n}; check the length")
    return np.union1d(changes, [0, n])


def _count_matches(true: Ints, found: Ints, margin: float) -> int:
    """Give each true change in turn the nearest unused prediction, the lower one on a tie."""
    unused = found.tolist()
    for change in true.tolist():
        above = bisect_left(unused, change)
        neighbours = range(max(above - 1, 0), min(above + 1, len(unused)))
        distance, nearest = min(
            ((abs(unused[k] - change), k) for k in neighbours), default=(math.inf, 0)
        )
        if distance <= margin:
            del unused[nearest]
    return len(found) - len(unused)


def _cover(true: Ints, found: Ints) -> float:
    # Between two neighbouring bounds of either side lies the whole overlap of one pair of segments.
    cuts = np.union1d(true, found)
    overlaps = np.diff(cuts)
    in_true, in_found = (np.searchsorted(side, cuts[:-1], "right") - 1 for side in (true, found))
    unions = np.diff(true)[in_true] + np.diff(found)[in_found] - overlaps
    best = np.zeros(len(true) - 1)
    np.maximum.at(best, in_true, overlaps / unions)
    return float(best @ np.diff(true) / true[-1])
