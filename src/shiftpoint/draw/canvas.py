"""The axes, colours and text that every picture shares. No global setting is touched."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

FIGURE_SIZE = (8.0, 3.8)
"""Inches: the width of a page."""

# From Okabe and Ito's palette, which survives colour blindness.
DATA = "#6b7280"
SIGNAL = "#0072b2"
ALERT = "#d55e00"
ASIDE = "#009e73"


def axes(ax: Axes | None = None) -> Axes:
    """`ax`, or the axes of a new figure, in the house style."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=FIGURE_SIZE, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize="small")
    return ax


def literal(text: str) -> str:
    """Users' text, safe from being read as mathematics."""
    return text.replace("$", r"\$")


def time_axis(ax: Axes, times: NDArray[Any] | None, length: int) -> NDArray[Any]:
    """Set the horizontal axis up for dates, numbers or labels, and return each row's place."""
    if times is not None and times.dtype.kind == "M":
        locator = AutoDateLocator()  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        return times
    if times is not None and times.dtype.kind != "O":
        ax.ticklabel_format(axis="x", useOffset=False)
        return times
    ax.xaxis.set_major_locator(MaxNLocator(nbins=7, integer=True, steps=[1, 2, 5, 10]))
    if times is not None:
        ax.xaxis.set_major_formatter(
            FuncFormatter(lambda row, _: brief(times[int(row)], 12) if 0 <= row < length else "")
        )
    return np.arange(length)


def brief(text: str, most: int) -> str:
    """Users' text on one line of at most `most` characters, safe to draw."""
    text = "".join(char if char.isprintable() else " " for char in text)
    return literal(text if len(text) <= most else text[: most - 1] + "…")
