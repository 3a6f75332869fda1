"""A positive definite matrix for each hypothesis, held as L D L' and grown by outer products.

Unlike an update of the matrix or its inverse, this stays positive definite under rounding. A
`factor` is rows of statistics: a vector to work on, D, and then L below its diagonal, by column.
"""

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import op


def decompose(name: str, matrix: Floats) -> tuple[Floats, Floats]:
    """The unit lower triangle and the diagonal."""
    try:
        root = np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        root = None
    if root is None or not np.allclose(matrix, matrix.T, atol=0):
        raise InputError(f"{name} must be symmetric and positive definite, as a covariance is")
    return root / root.diagonal(), root.diagonal() ** 2


def pack(lower: Floats, diagonal: Floats) -> list[float]:
    return [*np.zeros(len(diagonal)), *diagonal, *lower.T[np.triu_indices(len(diagonal), 1)]]


def diagonal_of_matrix(factor: Floats, size: int) -> Floats:
    lower = np.zeros((size, size, factor.shape[1]))
    lower[np.diag_indices(size)] = 1.0
    lower[np.triu_indices(size, 1)[::-1]] = factor[2 * size :]
    return np.asarray((lower**2 * factor[size : 2 * size]).sum(axis=1))


@op
def solve(factor: Floats, size: int, count: int, columns: int, squares: Floats) -> None:
    """Regress the first `columns` entries of the vector out of the rest, and add up their e²/D."""
    below = 2 * size
    for column in range(columns):
        pivots, diagonal = factor[column], factor[size + column]
        for j in range(count):
            squares[j] += pivots[j] ** 2 / diagonal[j]
        for later in range(column + 1, size):
            entries, lower = factor[later], factor[below]
            for j in range(count):
                entries[j] -= pivots[j] * lower[j]
            below += 1


@op
def add_outer(factor: Floats, size: int, count: int, columns: int, weights: Floats) -> None:
    """Add the vector's outer product, times `weights`, to the first `columns` of the factor.

    This is Gentleman's rotation without square roots. It uses up the vector and the weights.
    """
    below = 2 * size
    for column in range(columns):
        pivots, diagonal = factor[column], factor[size + column]
        for later in range(column + 1, size):
            entries, lower = factor[later], factor[below]
            for j in range(count):
                entries[j] -= pivots[j] * lower[j]
                gain = weights[j] * pivots[j]
                lower[j] += entries[j] * gain / (diagonal[j] + gain * pivots[j])
            below += 1
        for j in range(count):
            grown = diagonal[j] + weights[j] * pivots[j] ** 2
            weights[j] *= diagonal[j] / grown
            diagonal[j] = grown
