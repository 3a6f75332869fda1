"""The number of changes against the penalty."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from shiftpoint.draw import canvas

OPEN_END = 3.0
"""A range that reaches 0 or infinity is drawn this factor beyond the last finite penalty."""


def draw_path(
    ax: Axes | None, counts: NDArray[Any], lows: NDArray[Any], highs: NDArray[Any], *, title: str
) -> Axes:
    """Draw a staircase on a log scale, where a long tread is a segmentation that holds well."""
    ax = canvas.axes(ax)
    edges = np.append(highs, lows[-1])
    finite = edges[(edges > 0) & np.isfinite(edges)]
    left, right = (finite.min(), finite.max()) if len(finite) else (1.0, 1.0)
    edges = edges.clip(left / OPEN_END, right * OPEN_END)
    ax.stairs(counts[::-1], edges[::-1], baseline=None, color=canvas.DATA, linewidth=0.6)
    ax.hlines(counts, edges[1:], edges[:-1], color=canvas.SIGNAL, linewidth=2.5)
    ax.set(xscale="log", xlabel="penalty", ylabel="changes")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.grid(axis="y", linewidth=0.4, alpha=0.5)
    ax.set_axisbelow(True)
    ax.set_title(canvas.literal(title), loc="left", fontsize="medium")
    return ax
