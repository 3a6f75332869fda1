"""The persistence diagrams of one matrix."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_count, check_limit, check_positive
from shiftpoint.topology.columns import Columns
from shiftpoint.topology.matrices import as_matrices, upper_triangles
from shiftpoint.topology.rips.workspace import MAX_MEMORY, check_memory, find_bars
lazy from shiftpoint.draw.topology import draw_barcode, draw_diagram

SURELY_FITS = 1000
"""Points whose matrix can be copied before the memory is counted, which saves small calls time."""


class Diagrams(list[Floats]):
    """For each dimension an array of bars (birth, death), sorted by birth and then by death."""

    __slots__ = ("max_scale",)

    def __init__(self, bars: Iterable[Floats], max_scale: float = math.inf) -> None:
        self.extend(bars)
        self.max_scale = max_scale

    def features(self, columns: str | Sequence[str], **options: Any) -> dict[str, float]:
        """Numbers that sum the bars up. The columns and options are those of `features`.

        Examples
        --------
        >>> persistence([[0, 1], [1, 0]]).features(["count_0", "bottleneck_0"])
        {'count_0': 1.0, 'bottleneck_0': 0.5}
        """
        chosen = Columns(columns, **options)
        if chosen.plain or chosen.top >= len(self):
            raise InputError(
                f"diagrams up to H{len(self) - 1} give only the columns of those dimensions, such "
                f"as entropy_0; got {columns!r:.60}"
            )
        bounds = np.array([[0] * len(self), [len(bars) for bars in self]])
        found = chosen.of_bars(self, bounds, self.max_scale)
        row = np.hstack([found[name] for name in chosen.asked])[0]
        return dict(zip(chosen.names, row.tolist(), strict=True))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each bar as a point, with its birth across and its death up."""
        return draw_diagram(ax, self)

    def plot_barcode(self, ax: Axes | None = None) -> Axes:
        """Draw each bar as a line from its birth to its death."""
        return draw_barcode(ax, self)


def persistence(
    matrix: Any,
    *,
    max_dimension: int = 2,
    max_scale: float | None = None,
    max_memory: float = MAX_MEMORY,
) -> Diagrams:
    """Find the scales at which the clusters, loops and cavities of a set of points live.

    This is Vietoris-Rips persistent homology with coefficients mod 2. Every end of a bar is 0,
    infinity or an entry of the matrix, and bars of no length are left out. On noise, H2 takes time
    in proportion to about the number of points to the power 3.5.

    Parameters
    ----------
    matrix
        Square, symmetric, finite and not negative, but for the diagonal, which is ignored.
    max_dimension
        0 for clusters (H0), 1 for loops too, 2 for cavities too.
    max_scale
        Leave out longer edges. What is alive at this scale has an infinite bar.
    max_memory
        In bytes. A job that needs more is refused before that memory is taken.

    Examples
    --------
    The corners of a square form a loop until the diagonals fill it.

    >>> square = [[0, 1, 1.4, 1], [1, 0, 1, 1.4], [1.4, 1, 0, 1], [1, 1.4, 1, 0]]
    >>> clusters, loops, cavities = persistence(square)
    >>> loops
    array([[1. , 1.4]])
    """
    top, reach = check_count("max_dimension", max_dimension, most=2), check_scale(max_scale)
    square = as_matrices(matrix, 2)
    if max_memory is not MAX_MEMORY or len(square) > SURELY_FITS:
        check_memory(len(square), top, check_positive("max_memory", max_memory))
    lengths = upper_triangles(square[None])
    bars, _ = find_bars(lengths, lengths.argsort(), len(square), top, reach, max_memory)
    return Diagrams(bars, reach)


def check_scale(max_scale: float | None) -> float:
    """Return the longest edge that counts, which without a limit is infinite."""
    return math.inf if max_scale is None else check_limit("max_scale", max_scale)
