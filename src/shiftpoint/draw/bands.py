"""Bands in time, and the scores of curves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from numpy.typing import NDArray

from shiftpoint.draw import canvas
from shiftpoint.draw.stack import one_legend

type Floats = NDArray[np.float64]

MOST_CURVES = 200
"""More would only darken the picture."""

MOST_GROUPS = 12
"""More boxes than this cannot be labelled."""

PANEL_HEIGHT = 2.0
"""Inches for one variable."""

FIRST_EXIT: dict[str, Any] = {
    "color": canvas.ALERT,
    "marker": "o",
    "mfc": "none",
    "ms": 11,
    "ls": "",
}


class Variable(NamedTuple):
    """One panel. `bars` are rows of (time's index, low, high), and nothing is below `floor`."""

    name: str
    curves: Floats
    bars: Floats
    floor: float
    observed: Floats | None
    exits: Sequence[int]


def some_curves(count: int) -> NDArray[np.int64]:
    """Which curves to draw. They are spread out, since ensembles come sorted by model."""
    return np.linspace(0, count - 1, min(count, MOST_CURVES)).round().astype(np.int64)


def draw_band(
    ax: Axes | None,
    times: NDArray[Any],
    time_name: str,
    variables: Sequence[Variable],
    band_name: str,
    title: str,
) -> Axes:
    """Draw a panel for each variable in the place of `ax`, and return the first."""
    panels = [canvas.axes(ax)]
    if len(variables) > 1:
        canvas.heighten(panels[0], len(variables) * PANEL_HEIGHT + 1)
        panels = canvas.divide(panels[0], len(variables), 1)
    first = min((each.exits[0] for each in variables if each.exits), default=None)
    for panel, variable in zip(panels, variables, strict=True):
        _draw_variable(canvas.axes(panel), times, variable, band_name, first)
        panel.set_ylabel(canvas.brief(variable.name, 24))
        panel.tick_params(labelbottom=panel is panels[-1])
    panels[-1].set_xlabel(canvas.brief(time_name, 48))
    canvas.set_title(panels[0], canvas.literal(title))
    one_legend(panels)
    return panels[0]


def _draw_variable(
    ax: Axes, times: NDArray[Any], variable: Variable, band_name: str, first: int | None
) -> None:
    places = canvas.time_axis(ax, times, len(times))
    (probe,) = ax.plot(places, np.zeros(len(places)), scaley=False)  # turns dates into numbers
    x = np.asarray(probe.get_xdata(orig=False), dtype=np.float64)
    probe.remove()
    ax.relim()
    # Each bar reaches halfway to its neighbours, and a gap in the band stays a gap.
    padded = np.pad(x, 1, "reflect", reflect_type="odd") if len(x) > 1 else x + np.arange(-1, 2)
    edges = (padded[1:] + padded[:-1]) / 2
    bars = variable.bars[np.isfinite(variable.bars).all(axis=1)]
    rows, heights = bars[:, :1].astype(np.int64), bars[:, [1, 1, 2, 2]].clip(variable.floor)
    boxes = np.dstack((edges[rows + np.array([0, 1, 1, 0])], heights))
    fill: dict[str, Any] = {"facecolor": canvas.SIGNAL, "alpha": 0.3, "antialiased": False}
    ax.add_collection(PolyCollection(list(boxes), lw=0, label=band_name, **fill))
    if (flat := heights[:, 0] == heights[:, 2]).any():  # a single value has no area to fill
        ax.add_collection(LineCollection(list(boxes[flat, :2]), color=canvas.SIGNAL, lw=3))
    curves = variable.curves[some_curves(len(variable.curves))]
    lines = [np.column_stack((x, curve))[~np.isnan(curve)] for curve in curves]
    ax.add_collection(LineCollection(lines, color=canvas.DATA, lw=0.4, alpha=0.3, label="ensemble"))
    if variable.observed is not None:
        seen, exits = ~np.isnan(variable.observed), list(variable.exits)
        ax.plot(x[seen], variable.observed[seen], "k.-", lw=1.2, ms=2, label="observed")
        if exits:
            ax.plot(x[exits], variable.observed[exits], ".", color=canvas.ALERT, label="outside")
        if first is not None and first in exits:
            ax.plot(x[first], variable.observed[first], label="first exit", **FIRST_EXIT)
    ax.margins(x=0)
    ax.autoscale_view()


def draw_scores(ax: Axes | None, scores: Floats, groups: Sequence[str] | None, title: str) -> Axes:
    """A box of the scores of each group, with a dot for each curve."""
    ax = canvas.axes(ax)
    labels = np.array(groups or [""] * len(scores))
    names = list(dict.fromkeys(labels.tolist()))
    if len(names) > MOST_GROUPS:
        names, title = names[:MOST_GROUPS], f"{title}; the first {MOST_GROUPS} groups"
    members = [scores[labels == name] for name in names]
    for place, own in enumerate(members):
        # Steps of the golden ratio spread the dots evenly, with no random numbers.
        spread = (np.arange(len(own)) * 0.618034 % 1 - 0.5) / 2
        ax.plot(place + spread, own, ".", color=group_colour(place), ms=3, alpha=0.6)
    black = {"color": "k"}
    ax.boxplot(members, positions=range(len(names)), widths=0.6, sym="", medianprops=black)
    sizes = (
        f"{canvas.brief(name, 20)}\n({len(own):,})"
        for name, own in zip(names, members, strict=True)
    )
    ax.set_xticks(range(len(names)), list(sizes))
    return canvas.finish(ax, title, "", "score (larger is more central)")


def group_colour(place: int) -> str:
    """The band's own colour comes last, so that curves stand out against it."""
    colours = canvas.DATA, canvas.ASIDE, "#cc79a7", "#e69f00", "#56b4e9", canvas.SIGNAL
    return colours[place % len(colours)]


def draw_intervals(
    ax: Axes | None, x: Floats, x_name: str, fit: Floats, lower: Floats, upper: Floats, title: str
) -> Axes:
    """Estimates, each with its interval."""
    ax = canvas.axes(ax)
    ax.vlines(x, lower, upper, color=canvas.SIGNAL, alpha=0.5, label="interval")
    ax.plot(x, fit, ".", color=canvas.SIGNAL, label="estimate")
    return canvas.finish(ax, title, x_name, "response")
