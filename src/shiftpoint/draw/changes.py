"""A series with its changes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from shiftpoint.draw import canvas
from shiftpoint.draw.marks import Mark, draw_marks, draw_rules
from shiftpoint.draw.reach import drawable

type Floats = NDArray[np.float64]

MOST_DOTS = 300
"""Beyond this many values their dots merge."""

FAR = 1.5
"""Outliers more than this many ranges from the rest are drawn at the edge, to keep the scale."""


def draw_changes(
    ax: Axes | None,
    *,
    times: NDArray[Any] | None,
    time_name: str,
    values: Floats,
    names: Sequence[str],
    fitted: Floats,
    marks: Sequence[Mark],
    intervals: Sequence[tuple[int, int]],
    title: str,
    outliers: Sequence[int] = (),
    outline: Sequence[int] = (),
) -> Axes:
    """Draw the (n, d) values and fitted signal; several columns are stacked, each on its scale."""
    ax = canvas.axes(ax)
    x = canvas.time_axis(ax, times, len(values))
    rows = np.asarray(outliers, dtype=int)
    (shown, far), fitted = _within_reach(drawable(values), rows), drawable(fitted)
    if len(names) > 1:
        shown, fitted = _stacked(shown, fitted)
        ax.set_yticks(0.4 - np.arange(len(names)), [canvas.brief(name, 24) for name in names])
    _draw_values(ax, x, shown, fitted, [mark.row for mark in marks])
    if len(names) == 1:
        _draw_outliers(ax, x[rows], shown[rows, 0], far[rows, 0])
    draw_marks(ax, x, marks, [x[list(rows)] for rows in intervals])
    if len(outline):
        label = "turn (outline, not tested)"
        draw_rules(ax, x[list(outline)], color=canvas.ASIDE, ls=":", label=label)
    return canvas.finish(ax, title, time_name, names[0] if len(names) == 1 else "")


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
