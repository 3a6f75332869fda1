"""Counts with their waves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from shiftpoint.draw import canvas
from shiftpoint.draw.marks import draw_tags
from shiftpoint.draw.reach import drawable

type Floats = NDArray[np.float64]

HEADROOM = 2.5
"""The scale reaches at most this many times the highest level, so that no dump flattens it."""


def draw_waves(
    ax: Axes | None,
    *,
    times: NDArray[Any] | None,
    time_name: str,
    name: str,
    counts: Floats,
    level: Floats,
    repaired: NDArray[np.bool_],
    waves: Sequence[tuple[int, int, int]],
    tags: Sequence[str],
    title: str,
) -> Axes:
    """Shade each wave from its first row to its last, and caption the peak between them."""
    ax = canvas.axes(ax)
    x = canvas.time_axis(ax, times, len(counts))
    counts, level = drawable(counts), drawable(level)
    highest = np.fmax.reduce(counts)
    top = 1.05 * max(min(highest, HEADROOM * np.fmax.reduce(level) or highest), 1.0)
    ax.fill_between(x, counts, step="mid", color=canvas.DATA, alpha=0.45, lw=0, label="reported")
    ax.plot(x, level, color=canvas.SIGNAL, label="level")
    for chosen, marker, label in ((repaired, "^", "dump"), (counts < 0, "v", "correction")):
        if chosen.any():
            heights = counts[chosen].clip(0, top)
            ax.plot(x[chosen], heights, f"k{marker}", ms=3.5, clip_on=False, label=label)
    if waves:
        peaks = [peak for _, peak, _ in waves]
        canvas.shade(ax, [(x[first], x[last]) for first, _, last in waves], canvas.ALERT, "wave")
        ax.plot(x[peaks], level[peaks], "o", color=canvas.ALERT, ms=4, label="peak")
        draw_tags(ax, x, peaks, tags, [canvas.ALERT] * len(peaks))
    ax.set_ylim(0, top)
    return canvas.finish(ax, title, time_name, name)
