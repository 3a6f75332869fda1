"""Distance depth and local depth, in n**3 / 128 operations on words."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftpoint.bands.ordering import sort_rows
from shiftpoint.bands.ranking.matrix import Scale, as_distance, as_matrix, as_new, edges
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.progress import Progress, chunks, portion, reporting

type Words = NDArray[np.uint64]

SLAB = 2_000_000
"""Edges that are sorted at a time. All at once would take twice the memory of the matrix."""

ROWS_SAMPLED = 100
"""Enough to cut the edges into slabs of about equal size."""

_ONE = np.uint64(1)
_PAIRS, _NIBBLES, _BYTES, _EACH_BYTE = (np.uint64((2**64 - 1) // part) for part in (3, 5, 17, 255))


def distance_depth(D: Any, *, new: Any = None, progress: Progress = None) -> Floats:
    """For each curve, the share of pairs of others that are further apart than either is from it.

    This is the depth of Geenens and Nieto-Reyes (2017). It favours curves between the modes of a
    mixture. The time grows with the cube of the number of curves.

    Parameters
    ----------
    D
        The matrix of `distances`, for at least 3 curves.
    new
        Rows of distances from other curves to those of `D`. These are then scored instead.

    Examples
    --------
    >>> distance_depth([[0, 1, 4], [1, 0, 1], [4, 1, 0]]).tolist()
    [0.0, 1.0, 0.0]
    """
    return local_depth(D, tau=math.inf, new=new, progress=progress)


def local_depth(
    D: Any, *, tau: Scale = "30%", new: Any = None, progress: Progress = None
) -> Floats:
    """`distance_depth` among only the curves within `tau`, so that each mode has its centre.

    After Agostinelli and Romanazzi (2011). A curve with fewer than two such neighbours scores 0.

    Parameters
    ----------
    tau
        A distance, or a percentage: that quantile of all the entries of `D`.

    Examples
    --------
    >>> x = np.array([0, 1, 2, 10, 11, 12])
    >>> local_depth((x - x[:, None]) ** 2, tau=4).tolist()
    [0.0, 1.0, 0.0, 0.0, 1.0, 0.0]
    """
    matrix = as_matrix(D, least=3)
    reach = as_distance("tau", tau, matrix)
    with reporting(progress):
        if new is None:
            degrees, failures = _triangles(matrix, reach)
        else:
            rows = as_new(new, matrix)
            degrees, failures = (rows <= reach).sum(axis=1), np.empty(len(rows), dtype=np.int64)
            for start, stop in chunks(len(rows), matrix.size / 4):
                _fail_new(matrix, rows[start:stop], reach, failures[start:stop])
    pairs = degrees * (degrees - 1) // 2
    return np.asarray((pairs - failures) / np.maximum(pairs, 1))


def _triangles(matrix: Floats, reach: float) -> tuple[Ints, Ints]:
    """Each curve's neighbours, and its triangles in which it touches a longest side."""
    n = len(matrix)
    earlier, tied = np.zeros((2, n, -(-n // 64)), dtype=np.uint64)
    failures = np.zeros(n, dtype=np.int64)
    cuts = _cuts(matrix, reach)
    for slab, (above, up_to) in enumerate(pairwise(cuts)):
        with portion(slab / (len(cuts) - 1), (slab + 1) / (len(cuts) - 1)):
            lengths, places = edges(matrix, above, up_to)
            with portion(0, 0):
                (lengths,), (order,) = sort_rows(lengths[None])
            places, marked = places[order], 0
            for start, stop in chunks(len(places), earlier.shape[1] / 4):
                marked = _sweep(lengths, places, start, stop, marked, earlier, tied, failures)
    return np.bitwise_count(earlier).sum(axis=1, dtype=np.int64), failures


def _cuts(matrix: Floats, reach: float) -> list[float]:
    slabs = -(-matrix.size // (2 * SLAB))
    sample = matrix[:: max(len(matrix) // ROWS_SAMPLED, 1)]
    inner = np.unique(np.quantile(sample, np.arange(1, slabs) / slabs)) if slabs > 1 else ()
    return [-1.0, *(float(cut) for cut in inner if cut < reach), reach]


@kernel
def _sweep(
    lengths: Floats,
    places: Ints,
    start: int,
    stop: int,
    marked: int,
    earlier: Words,
    tied: Words,
    failures: Ints,
) -> int:
    """Add edges from the shortest up, counting the triangles that each one closes.

    `earlier` has a bit for each edge passed. `tied` runs ahead of it to the last edge of equal
    length; `marked` is how far, and is returned.
    """
    n = len(failures)
    for edge in range(start, stop):
        alone = marked == edge
        while marked < len(places) and lengths[marked] == lengths[edge]:
            _join(tied, places[marked] // n, places[marked] % n)
            marked += 1
        first, second = places[edge] // n, places[edge] % n
        if alone and marked == edge + 1:
            closed = _common(earlier[first], earlier[second])
            failures[first] += closed
            failures[second] += closed
        else:
            failures[first] += _common(earlier[first], tied[second])
            failures[second] += _common(earlier[second], tied[first])
        _join(earlier, first, second)
    return marked


@op
def _join(graph: Words, first: int, second: int) -> None:
    graph[first, second >> 6] |= _ONE << np.uint64(second & 63)
    graph[second, first >> 6] |= _ONE << np.uint64(first & 63)


@op
def _common(first: Words, second: Words) -> np.int64:
    """The bits that both have. The compiler knows this idiom, and uses the processor's own."""
    count = np.uint64(0)
    for word in range(len(first)):
        bits = first[word] & second[word]
        bits -= (bits >> _ONE) & _PAIRS
        bits = (bits & _NIBBLES) + ((bits >> np.uint64(2)) & _NIBBLES)
        count += (((bits + (bits >> np.uint64(4))) & _BYTES) * _EACH_BYTE) >> np.uint64(56)
    return np.int64(count)


@kernel
def _fail_new(matrix: Floats, rows: Floats, reach: float, failures: Ints) -> None:
    for curve in range(len(rows)):
        own, count = rows[curve], 0
        for first in range(len(matrix)):
            for second in range(first if own[first] <= reach else 0):
                longer = max(own[first], own[second])
                count += (longer <= reach) & (matrix[first, second] <= longer)
        failures[curve] = count
