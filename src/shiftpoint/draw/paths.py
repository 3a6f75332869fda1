"""Paths and regions, in a triangle or in a plane."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Polygon
from numpy.typing import NDArray

from shiftpoint.draw import canvas
from shiftpoint.draw.bands import FIRST_EXIT, MOST_GROUPS, group_colour, some_curves

type Floats = NDArray[np.float64]
type Field = Callable[[Floats], Floats]

GRID = 300
"""Points along each side at which a region's edge is looked for."""

MARGIN = 0.25
"""Of the extent of the points: room in the plane for the region around them."""

HEIGHT = 5.5
"""Inches for a triangle on its own."""


def draw_paths(
    ax: Axes | None,
    curves: Floats,
    names: Sequence[str],
    title: str,
    *,
    triangle: Floats | None,
    groups: Sequence[str] | None,
    standing: Floats | None,
    band: tuple[str, Field] | None,
    observed: tuple[Floats, int | None] | None,
) -> Axes:
    """Draw rows of points. The `names` are those of the axes, or of a `triangle`'s corners.

    `band` is a name and a field that is at most 0 inside. `observed` is a path and its first exit.
    """
    ax = canvas.axes(ax)
    outline = None if triangle is None else _draw_triangle(ax, triangle, names)
    if band:
        _fill(ax, *band, curves.reshape(-1, 2), outline)
    shown = some_curves(len(curves))
    lines = {row: _complete(curves[row]) for row in shown}
    if standing is not None:
        order = shown[np.argsort(standing[shown])]
        ranked = LineCollection([lines[row] for row in order], lw=0.6, cmap="viridis_r")
        ranked.set(array=standing[order], clim=(0, 1))
        ax.add_collection(ranked)
        bar = ax.figure.colorbar(ranked, ax=ax, shrink=0.6, ticks=[0, 1])
        bar.set_ticklabels(["unusual", "central"], fontsize="small")
    else:
        labels = (
            groups if groups and len(set(groups)) <= MOST_GROUPS else ["ensemble"] * len(curves)
        )
        for place, name in enumerate(dict.fromkeys(labels)):
            own = [line for row, line in lines.items() if labels[row] == name]
            colour, label = group_colour(place), f" {canvas.brief(name, 20)}"
            ax.add_collection(LineCollection(own, color=colour, lw=0.5, alpha=0.5, label=label))
    if observed:
        path, first = observed
        ax.plot(*_complete(path).T, "k.-", lw=1.2, ms=2, zorder=3, label="observed")
        if first is not None:
            ax.plot(*path[first], label="first exit", zorder=3, **FIRST_EXIT)
    ax.autoscale_view()
    canvas.finish(ax, title, *(("", "") if outline else names))
    if outline and (legend := ax.get_legend()):
        legend.borderaxespad = 0.0
    return ax


def draw_region(ax: Axes | None, points: Floats, field: Field, title: str) -> Axes:
    """A region of the plane with the points that define it."""
    ax = canvas.axes(ax)
    _fill(ax, "region", field, points, None)
    ax.plot(*points.T, ".", color=canvas.DATA, ms=3, label="points")
    return canvas.finish(ax, title, "x0", "x1")


def _complete(path: Floats) -> Floats:
    return path[~np.isnan(path).any(axis=1)]


def _draw_triangle(ax: Axes, triangle: Floats, names: Sequence[str]) -> Polygon:
    """Lines at every 20% of each part. A side's numbers count towards the corner that it meets."""
    canvas.heighten(ax, HEIGHT)
    outline = Polygon(triangle, fill=False, lw=0.8)
    ax.add_patch(outline)
    for part, corner in enumerate(triangle):
        start, other = triangle[part - 1], triangle[part - 2]
        outward = (corner + start) / 2 - other
        for share in (0.2, 0.4, 0.6, 0.8):
            ends = np.array([start, other]) * (1 - share) + corner * share
            ax.plot(*ends.T, color=canvas.DATA, lw=0.3, alpha=0.5)
            x, y = ends[0] + 0.045 * outward
            ax.text(x, y, f"{share:.0%}", ha="center", va="center", fontsize="xx-small")
        x, y = corner + 0.08 * (corner - triangle.mean(axis=0))
        ax.text(x, y, canvas.brief(names[part], 24), ha="center", va="center", weight="bold")
    ax.set(xlim=(-0.08, 1.08), ylim=(-0.08, 0.95), aspect="equal")
    ax.set_axis_off()
    return outline


def _fill(ax: Axes, name: str, field: Field, points: Floats, outline: Polygon | None) -> None:
    """Tint where the field is at most 0, with any holes."""
    extent = outline.get_xy() if outline else points
    low, high = np.nanmin(extent, axis=0), np.nanmax(extent, axis=0)
    room = 0.0 if outline else MARGIN * np.where(high > low, high - low, 1.0)
    x, y = np.meshgrid(*np.linspace(low - room, high + room, GRID).T)
    heights = field(np.column_stack((x.ravel(), y.ravel()))).reshape(x.shape)
    if heights.min() < 0:
        tint = ax.contourf(x, y, heights, [heights.min(), 0], colors=canvas.SIGNAL, alpha=0.3)
        tint.set_clip_path(outline)
    if heights.min() < 0 < heights.max():  # the edge goes on top, where curves cannot hide it
        edge = ax.contour(x, y, heights, [0], colors=canvas.SIGNAL, linewidths=0.7, zorder=2.5)
        edge.set_clip_path(outline)
    ax.fill([], [], color=canvas.SIGNAL, alpha=0.3, lw=0, label=name)
