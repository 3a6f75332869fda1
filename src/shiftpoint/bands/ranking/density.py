"""Rankings by how crowded the neighbourhood of a curve is."""

import math
from typing import Any

import numpy as np

from shiftpoint.bands.ranking.matrix import Scale, as_distance, as_matrix, as_new
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import check_positive
from shiftpoint.core.fastmath import decay
from shiftpoint.core.jit import kernel
from shiftpoint.core.progress import chunks


def pseudo_density(D: Any, *, sigma: Scale = "30%", new: Any = None) -> Floats:
    """For each curve, the mean of the standard normal density at its distances over `sigma`.

    After Ferraty, Kudraszow and Vieu (2012). It favours the largest mode of a mixture.

    Parameters
    ----------
    D, new
        As for `distance_depth`.
    sigma
        A distance, or a percentage: that quantile of all the entries of `D`. If the quantile is
        0, the smallest positive entry stands in.

    Examples
    --------
    >>> pseudo_density([[0, 1, 4], [1, 0, 1], [4, 1, 0]], sigma=1).round(3).tolist()
    [0.214, 0.294, 0.214]
    """
    matrix = as_matrix(D)
    width = as_distance("sigma", sigma, matrix)
    if isinstance(sigma, str) and not width:
        width = float(matrix.min(where=matrix > 0, initial=matrix.max())) or 1.0
    width = check_positive("sigma", width)
    rows = matrix if new is None else as_new(new, matrix)
    means = np.empty(len(rows))
    for start, stop in chunks(len(rows), 100 * len(matrix)):  # small enough for the cache
        bells = np.empty((stop - start, len(matrix)))
        _bell(rows[start:stop].ravel(), width, bells.ravel())
        means[start:stop] = bells.mean(axis=1)
    return means / math.sqrt(2 * math.pi)


def neighbour_score(D: Any, *, new: Any = None) -> Floats:
    """For each of n curves, minus the distance to its ceil(sqrt(n))-th nearest other curve.

    It has no parameter, and keeps each mode that holds that many curves.

    Examples
    --------
    >>> neighbour_score([[0, 1, 4], [1, 0, 1], [4, 1, 0]]).tolist()
    [-4.0, -1.0, -4.0]
    """
    matrix = as_matrix(D, least=2)
    rows = matrix if new is None else as_new(new, matrix)
    # In its own row a curve is its nearest, which moves the others up by one.
    place, scores = int(neighbours(len(matrix))) - (new is not None), np.empty(len(rows))
    for start, stop in chunks(len(rows), 100 * len(matrix)):
        scores[start:stop] = 0.0 - np.partition(rows[start:stop], place)[:, place]
    return scores


def neighbours(counts: Any) -> Any:
    """How many of so many values or curves make a crowd: the root, which leaves room for modes."""
    return np.minimum(np.ceil(np.sqrt(counts)).astype(np.int64), counts - 1)


@kernel
def _bell(lengths: Floats, width: float, bells: Floats) -> None:
    for place in range(len(lengths)):
        bells[place] = decay(-0.5 * (lengths[place] / width) ** 2)
