"""A series with its changes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from shiftpoint.draw import canvas

Floats = NDArray[np.float64]

MOST_TAGS = 12
"""More captions than this would crowd each other out."""

TAG_WIDTH = 0.11
"""The share of the axis that a caption covers."""

MOST_DOTS = 300
"""Beyond this many values their dots merge."""

FAR = 1.5
"""Outliers more than this many ranges from the rest are drawn at the edge, to keep the scale."""


class Mark(NamedTuple):
    """A change: its row, the rows that it could be at, and its caption."""

    row: int
    interval: tuple[int, int] | None
    tag: str


def draw_changes(
    ax: Axes | None,
    *,
    times: NDArray[Any] | None,
    time_name: str,
    values: Floats,
    names: Sequence[str],
    fitted: Floats,
    marks: Sequence[Mark],
    title: str,
    outliers: Sequence[int] = (),
    outline: Sequence[int] = (),
) -> Axes:
    """Draw the (n, d) values and fitted signal; several columns are stacked, each on its scale."""
    ax = canvas.axes(ax)
    x = canvas.time_axis(ax, times, len(values))
    rows = np.asarray(outliers, dtype=int)
    shown, far = _within_reach(values, rows)
    if len(names) > 1:
        shown, fitted = _stacked(shown, fitted)
        ax.set_yticks(0.4 - np.arange(len(names)), [canvas.brief(name, 24) for name in names])
    else:
        ax.set_ylabel(canvas.brief(names[0], 48))
    ax.set_xlabel(canvas.brief(time_name, 48))
    _draw_values(ax, x, shown, fitted, [mark.row for mark in marks])
    if len(names) == 1:
        _draw_outliers(ax, x[rows], shown[rows, 0], far[rows, 0])
    _draw_marks(ax, x, marks)
    if len(outline):
        _rules(ax, x[list(outline)], color=canvas.ASIDE, ls=":", label="turn (outline, not tested)")
    ax.margins(x=0.01)
    ax.set_title(canvas.literal(title), loc="left", fontsize="medium", pad=28 if marks else 6)
    _legend(ax)
    return ax


def _within_reach(values: Floats, outliers: NDArray[np.int_]) -> tuple[Floats, NDArray[np.bool_]]:
    """The values with far outliers moved to the edge, and which those are."""
    usual = np.delete(values, outliers, axis=0) if len(outliers) < len(values) else values
    low, high = np.fmin.reduce(usual), np.fmax.reduce(usual)
    reach = np.where(high > low, high - low, np.inf)
    far = (values < low - FAR * reach) | (values > high + FAR * reach)
    return np.where(far, np.clip(values, low - reach / 8, high + reach / 8), values), far


def _stacked(values: Floats, fitted: Floats) -> tuple[Floats, Floats]:
    """Each column scaled into a lane of its own, the first on top."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    height = np.where(high > low, high - low, 1.0) / 0.8
    lanes = np.arange(values.shape[1])
    return (values - low) / height - lanes, (fitted - low) / height - lanes


def _draw_values(
    ax: Axes, x: NDArray[Any], values: Floats, fitted: Floats, cuts: list[int]
) -> None:
    for column in values.T:
        seen = ~np.isnan(column)
        marker = "." if seen.sum() <= MOST_DOTS and values.shape[1] == 1 else ""
        ax.plot(x[seen], column[seen], color=canvas.DATA, lw=0.6, marker=marker, ms=3.5, alpha=0.8)
    if np.isfinite(fitted).any():
        # A NaN at each change lifts the pen.
        lines = ax.plot(
            np.insert(x, cuts, x[cuts]), np.insert(fitted, cuts, np.nan, axis=0), canvas.SIGNAL
        )
        lines[0].set_label("fitted level")


def _draw_outliers(ax: Axes, x: NDArray[Any], values: Floats, far: NDArray[np.bool_]) -> None:
    for chosen, marker, label in ((~far, "o", "outlier"), (far, "D", "outlier, off the scale")):
        if 0 < chosen.sum() <= MOST_DOTS:
            ax.plot(
                x[chosen], values[chosen], marker, ms=5, mfc="none", mec="k", mew=0.6, label=label
            )


def _draw_marks(ax: Axes, x: NDArray[Any], marks: Sequence[Mark]) -> None:
    if not marks:
        return
    _rules(ax, x[[mark.row for mark in marks]], color=canvas.ALERT, label="change")
    spans = [
        mark.interval for mark in marks if mark.interval and mark.interval[0] < mark.interval[1]
    ]
    if spans:
        ax.broken_barh(
            [(x[first], x[last] - x[first]) for first, last in spans],
            (0, 1),
            transform=ax.get_xaxis_transform(),
            facecolor=canvas.ALERT,
            alpha=0.15,
            label="95% interval of its place",
        )
    free_from = -1.0
    for mark in marks if len(marks) <= MOST_TAGS else ():
        place = (x[mark.row] - x[0]) / (x[-1] - x[0]) if x[-1] > x[0] else 0.0
        if place >= free_from:
            free_from = place + TAG_WIDTH
            ax.annotate(
                "\n".join(canvas.brief(line, 25) for line in mark.tag.split("\n")),
                (x[mark.row], 1.01),
                xycoords=("data", "axes fraction"),
                ha="center",
                va="bottom",
                fontsize="x-small",
                color=canvas.ALERT,
            )


def _rules(ax: Axes, x: NDArray[Any], **style: Any) -> None:
    width = 1.1 if len(x) <= MOST_TAGS else 0.4
    ax.vlines(x, 0, 1, transform=ax.get_xaxis_transform(), lw=width, **style)


def _legend(ax: Axes) -> None:
    """Below the axes, where it can hide no data."""
    handles, labels = ax.get_legend_handles_labels()
    if handles:
        ax.legend(
            handles,
            labels,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=4.8 if ax.get_xlabel() else 3.0,
            ncols=len(handles),
            frameon=False,
            fontsize="x-small",
        )
