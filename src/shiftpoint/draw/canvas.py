"""The axes, colours and text that every picture shares. No global setting is touched."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, ScalarFormatter
from numpy.typing import NDArray
lazy from matplotlib import pyplot

from shiftpoint.draw.fonts import fit_fonts

FIGURE_SIZE = (8.0, 3.8)
"""Inches: the width of a page."""

CAPTION_ROOM = 28
"""Points between a plot and its title, for two lines of captions."""

# From Okabe and Ito's palette, which survives colour blindness.
DATA = "#6b7280"
SIGNAL = "#0072b2"
ALERT = "#d55e00"
ASIDE = "#009e73"


class _Grouped(ScalarFormatter):
    """Thousands parted by commas, as in the sentences."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return re.sub(
            r"(?<![.\d])\d{4,}", lambda whole: f"{int(whole[0]):,}", super().__call__(x, pos)
        )


def axes(ax: Axes | None = None) -> Axes:
    """`ax`, or the axes of a new figure, in the house style."""
    if ax is None:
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


def shade(ax: Axes, spans: Sequence[tuple[Any, Any]], colour: str, label: str) -> None:
    """Tint the whole height between each pair of places."""
    ax.broken_barh(
        [(first, last - first) for first, last in spans],
        (0, 1),
        transform=ax.get_xaxis_transform(),
        facecolor=colour,
        alpha=0.15,
        label=label,
    )


def finish(ax: Axes, title: str, x_name: str, y_name: str) -> Axes:
    """Name the axes, and add the title above any captions and the legend below."""
    ax.set(xlabel=brief(x_name, 48), ylabel=brief(y_name, 48))
    if type(ax.yaxis.get_major_formatter()) is ScalarFormatter:
        ax.yaxis.set_major_formatter(_Grouped())
    ax.margins(x=0.01)
    set_title(ax, literal(title))
    legend(ax, *ax.get_legend_handles_labels())
    return ax


def set_title(ax: Axes, title: str) -> None:
    ax.set_title(title, loc="left", fontsize="medium", pad=CAPTION_ROOM if ax.texts else None)
    fit_fonts(ax)


def legend(ax: Axes, handles: Iterable[Artist], labels: Collection[str]) -> None:
    """Below the axes, where it can hide no data."""
    if labels:
        ax.legend(
            handles,
            labels,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=4.8 if ax.get_xlabel() else 3.0,
            ncols=len(labels),
            frameon=False,
            fontsize="x-small",
        )
        fit_fonts(ax)


def heighten(ax: Axes, inches: float) -> None:
    """Make the figure at least this high, if it holds nothing but `ax`."""
    if isinstance(ax.figure, Figure) and ax.figure.axes == [ax]:
        ax.figure.set_figheight(max(ax.figure.get_figheight(), inches))


def divide(ax: Axes, rows: int, columns: int, **layout: Any) -> list[Axes]:
    """Cut the place of `ax` into a grid, of which it keeps the first cell."""
    place = ax.get_subplotspec()
    if place is None:
        raise ValueError("this plot needs axes that are part of a grid, as from subplots()")
    grid = place.subgridspec(rows, columns, **layout)
    ax.set_subplotspec(grid[0])
    return [ax, *(ax.figure.add_subplot(grid[cell]) for cell in range(1, rows * columns))]
