"""Persistence diagrams, and the features of windows against time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from shiftpoint.draw import canvas
from shiftpoint.draw.changes import draw_changes

type Floats = NDArray[np.float64]

DIMENSIONS = (
    ("H0, clusters", canvas.SIGNAL, "o"),
    ("H1, loops", canvas.ALERT, "^"),
    ("H2, cavities", canvas.ASIDE, "s"),
)

HEADROOM = 1.1
"""Infinity is drawn at this multiple of the highest finite scale."""

MOST_SLICES = 2000
"""More windows than this are thinner than a pixel, so only every so many are drawn."""


def draw_diagram(ax: Axes | None, diagrams: Sequence[Floats]) -> Axes:
    """Each bar as a point. The further above the diagonal, the longer it lived."""
    ax, top = canvas.axes(ax), _infinity(diagrams)
    ax.plot([0, top], [0, top], color=canvas.DATA, lw=0.7)
    ax.axhline(top, color=canvas.DATA, lw=0.7, ls="--", label="never dies")
    for bars, (label, colour, marker) in zip(diagrams, DIMENSIONS, strict=False):
        ax.plot(*np.minimum(bars, top).T, marker, color=colour, ms=4, alpha=0.7, label=label)
    ax.set(xlim=(-0.03 * top, top), aspect="equal")
    canvas.heighten(ax, 5.0)
    return canvas.finish(ax, _counts(diagrams), "birth", "death")


def draw_barcode(ax: Axes | None, diagrams: Sequence[Floats]) -> Axes:
    """Each bar as a line, the dimensions one under another."""
    ax, top, row = canvas.axes(ax), _infinity(diagrams), 0
    width = min(130 / max(sum(map(len, diagrams)), 1), 3.0)
    for bars, (label, colour, _) in zip(diagrams, DIMENSIONS, strict=False):
        births, deaths = np.minimum(bars, top).T
        ax.hlines(-row - np.arange(len(bars)), births, deaths, colour, lw=width, label=label)
        row += len(bars) + 1
    ax.axvline(top, color=canvas.DATA, lw=0.7, ls="--", label="never dies")
    ax.set_yticks([])
    return canvas.finish(ax, _counts(diagrams), "scale", "")


def draw_features(
    ax: Axes | None,
    times: NDArray[Any],
    time_name: str,
    values: Floats,
    names: Sequence[str],
    title: str,
) -> Axes:
    """Each column in a lane of its own."""
    return draw_changes(
        ax,
        times=times,
        time_name=time_name,
        values=values,
        names=names,
        fitted=np.full_like(values, np.nan),
        marks=[],
        intervals=[],
        title=title,
    )


def draw_curves(
    ax: Axes | None,
    times: NDArray[Any],
    time_name: str,
    curves: Floats,
    grid: Sequence[float],
    name: str,
) -> Axes:
    """A heat map of a curve for each window, with time across and the scale up."""
    ax, every = canvas.axes(ax), -(-len(curves) // MOST_SLICES)
    x, scales = (
        canvas.time_axis(ax, times, len(curves)),
        np.linspace(grid[0], grid[1], curves.shape[1]),
    )
    mesh = ax.pcolormesh(x[::every], scales, curves[::every].T, cmap="Blues", rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label=name)
    return canvas.finish(ax, f"{name} of each window", time_name, "scale")


def _infinity(diagrams: Sequence[Floats]) -> float:
    ends = np.concatenate(diagrams).ravel()
    return HEADROOM * (float(ends[np.isfinite(ends)].max(initial=0.0)) or 1.0)


def _counts(diagrams: Sequence[Floats]) -> str:
    return "bars: " + ", ".join(f"{len(bars):,} in H{q}" for q, bars in enumerate(diagrams))
