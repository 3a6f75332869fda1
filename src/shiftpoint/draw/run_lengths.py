"""A series above its run-length probabilities and its change probabilities."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from numpy.typing import NDArray

from shiftpoint.draw import canvas
from shiftpoint.draw.lanes import make_room, share_time
from shiftpoint.draw.stack import Plot

type Floats = NDArray[np.float64]

HEIGHT = 6.5
"""Inches for the three plots."""

FAINTEST, LOW = 1e-4, 0.1
"""The image's colours start at the first probability, and the last plot reaches the second."""


def draw_run_lengths(
    ax: Axes | None,
    draw_series: Plot,
    *,
    times: NDArray[Any] | None,
    rows: NDArray[np.int64],
    lengths: Floats,
    image: Floats,
    likeliest: NDArray[np.int64],
    probabilities: Floats,
) -> Axes:
    """`image` has a column for each of the `rows`, and a row between each two of the `lengths`."""
    ax = canvas.axes(ax)
    if not make_room(ax, HEIGHT):
        draw_series(ax)
        return ax
    top, middle, bottom = map(canvas.axes, canvas.divide(ax, 3, 1, height_ratios=(3, 3, 1.2)))
    draw_series(top)
    x = canvas.time_axis(middle, times, len(probabilities))
    canvas.time_axis(bottom, times, len(probabilities))

    mesh = middle.pcolormesh(
        np.append(x[rows], x[rows[-1]]),
        lengths,
        image.clip(FAINTEST, 1),
        norm=LogNorm(FAINTEST, 1),
        cmap="Greys",
        rasterized=True,
    )
    middle.plot(x[rows], likeliest, canvas.ASIDE, lw=0.7, label="most probable run length")
    middle.set(ylabel="run length", ylim=(0, lengths[-1]))
    bar = ax.figure.colorbar(mesh, cax=middle.inset_axes((1.01, 0, 0.015, 1)))
    bar.ax.tick_params(labelsize="x-small")
    bar.set_label("probability at the time", fontsize="x-small")

    bottom.plot(x, probabilities, canvas.ALERT, lw=0.8)
    bottom.set(ylabel="P(change)", ylim=(0, 1.05 * max(probabilities.max(), LOW)))
    share_time([top, middle, bottom])
    return top
