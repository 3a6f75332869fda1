"""Least squares within any segment, from running sums of the products of columns."""

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import op
from shiftpoint.core.progress import chunks, portion
from shiftpoint.models.cost import check_memory
from shiftpoint.models.sums import continue_sums

type Scatter = tuple[Floats, Floats, Floats]
"""Running sums of the products, their remainders, and a square matrix to work in."""

COLLINEAR = 1e-13
"""A column with a smaller share of its squares unexplained is, up to rounding, a repeat."""

WORK_PER_PRODUCT = 100
"""More than it takes, so that the products of a chunk stay in the cache."""


def check_scatter(n: int, width: int) -> None:
    check_memory(
        f"multiplying {width} columns of {n:,} rows in pairs",
        8 * n * width * (width + 1),
        "use fewer columns or rows, or the model 'mean'",
    )


def scatter_tables(columns: Floats) -> Scatter:
    n, width = columns.shape
    check_scatter(n, width)
    left, right = np.tril_indices(width)
    sums, remainders = np.zeros((2, n + 1, len(left)))
    with portion(0.0, 0.0):
        for start, stop in chunks(n, WORK_PER_PRODUCT * len(left)):
            rows = columns[start:stop]
            products = np.take(rows, left, axis=1) * np.take(rows, right, axis=1)
            continue_sums(products, sums[start:], remainders[start:])
    return sums, remainders, np.empty((width, width))


def scatter_work(width: int) -> float:
    return width**2 + width**3 / 12


@op
def regress_in_turn(scatter: Scatter, start: int, stop: int) -> None:
    """Leave on the matrix's diagonal each column's residual squares, given the columns before it.

    This is an LDL' factorisation. The multipliers go above the diagonal.
    """
    sums, remainders, matrix = scatter
    pair = 0
    for i in range(len(matrix)):
        for j in range(i + 1):
            product = (sums[stop, pair] - sums[start, pair]) + (
                remainders[stop, pair] - remainders[start, pair]
            )
            pair += 1
            residual = product
            for k in range(j):
                residual -= matrix[i, k] * matrix[k, j]
            if j < i:
                matrix[i, j] = residual
                matrix[j, i] = residual / matrix[j, j] if matrix[j, j] > 0.0 else 0.0
            else:
                matrix[i, i] = residual if residual > COLLINEAR * abs(product) else 0.0
