"""The cost of each false-alarm rate."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter
from numpy.typing import NDArray

from shiftpoint.draw import canvas

type Floats = NDArray[np.float64]

HEADROOM = 4.0
"""Times the least cost. Low thresholds cost so much that they would flatten the rest."""


def draw_costs(
    ax: Axes | None,
    arl0s: Floats,
    parts: Mapping[str, Floats],
    best: tuple[float, float],
    near: tuple[float, float],
    title: str,
) -> Axes:
    """The total of the parts with its `best` point, and the range that is `near` it."""
    ax, total = canvas.axes(ax), sum(parts.values(), np.zeros(len(arl0s)))
    for (name, costs), colour in zip(parts.items(), (canvas.DATA, canvas.ASIDE, "k"), strict=False):
        ax.plot(arl0s, costs, color=colour, lw=0.9, ls="--", label=name)
    ax.plot(arl0s, total, color=canvas.SIGNAL, label="total")
    ax.plot(*best, "o", color=canvas.ALERT, label="least", clip_on=False)
    canvas.shade(ax, [near], canvas.ALERT, "within 10%")
    ax.set(xscale="log", ylim=(0, max(HEADROOM * best[1], 1.2 * total[-1]) or 1))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return canvas.finish(ax, title, "values between false alarms (arl0)", "cost")
