"""Users' own dissimilarity matrices. Inside, a matrix is one row: its upper triangle."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.floats import as_numbers
from shiftpoint.core.jit import kernel

ASYMMETRY = 1e-12
"""Of the largest entry: room for the rounding of two routes to one number."""

SOUND = -1


def as_reals(name: str, data: Any) -> NDArray[Any]:
    """`as_numbers`, but with no copy of a large array of single precision."""
    return data if type(data) is np.ndarray and data.dtype.kind == "f" else as_numbers(name, data)


def as_matrices(data: Any, axes: int) -> NDArray[Any]:
    """A square matrix if `axes` is 2, and a stack of them if it is 3."""
    array = as_reals("the dissimilarities", data)
    if array.ndim != axes or not 0 < array.shape[-1] == array.shape[-2]:
        wanted = "(n, n)" if axes == 2 else "(windows, n, n)"
        raise InputError(
            f"dissimilarities must be square, of the shape {wanted} for n of at least 1; got "
            f"{array.shape}. For points, take their distances first"
        )
    return array


def upper_triangles(matrices: NDArray[Any]) -> Floats:
    """A row for each matrix of a stack, after checking its entries."""
    matrices, n = np.ascontiguousarray(matrices, np.float64), matrices.shape[1]
    lengths = np.empty((len(matrices), n * (n - 1) // 2))
    if (faulty := _condense(matrices, lengths)) != SOUND:
        raise InputError(f"in matrix {faulty}, " * (len(matrices) > 1) + _fault(matrices[faulty]))
    return lengths


def _fault(matrix: Floats) -> str:
    matrix = np.where(np.eye(len(matrix)), 0.0, matrix)
    if (wrong := ~np.isfinite(matrix) | (matrix < 0)).any():
        a, b = divmod(int(wrong.argmax()), len(matrix))
        return (
            f"the entry ({a}, {b}) is {matrix.item(a, b)!r}; each must be finite and not negative"
        )
    a, b = divmod(int(np.abs(matrix - matrix.T).argmax()), len(matrix))
    return (
        f"the entry ({a}, {b}) is {matrix.item(a, b)!r} and ({b}, {a}) is {matrix.item(b, a)!r}, "
        "but the matrix must be symmetric; average it with its transpose"
    )


@kernel
def _condense(matrices: Floats, lengths: Floats) -> int:
    """Copy the triangles, and return `SOUND` or the number of a faulty matrix."""
    n = len(matrices[0])
    for which in range(len(matrices)):
        matrix, edge, largest, widest, sound = matrices[which], 0, 0.0, 0.0, True
        for a in range(n):
            for b in range(a + 1, n):
                upper, lower = matrix[a, b], matrix[b, a]
                sound &= (upper >= 0) & (lower >= 0) & (upper < np.inf)
                largest, widest = max(largest, upper), max(widest, abs(upper - lower))
                lengths[which, edge] = upper
                edge += 1
        if not sound or widest > ASYMMETRY * largest:
            return which
    return SOUND
