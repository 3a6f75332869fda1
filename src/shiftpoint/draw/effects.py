"""The place of one step, the effect of an intervention, and causal probabilities."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from shiftpoint.draw import canvas
from shiftpoint.draw.changes import MOST_DOTS
from shiftpoint.draw.lanes import make_room, share_time
from shiftpoint.draw.marks import draw_rules
from shiftpoint.draw.reach import drawable

type Floats = NDArray[np.float64]

TREND_COLOURS = ("#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9", "#6a3d9a")

TWO_PLOTS = 5.2
"""Inches of height."""

BAR_ROOM = 0.3
"""Inches of height for one bar."""


def draw_places(
    ax: Axes | None,
    draw_series: Callable[[Axes], Axes],
    *,
    times: NDArray[Any] | None,
    posterior: Floats,
    weights: Floats,
) -> Axes:
    """The series above, and below it the probability of a change at each row from the second."""
    ax = canvas.axes(ax)
    if not make_room(ax, TWO_PLOTS):
        return draw_series(ax)
    _, below = canvas.divide(ax, 2, 1, height_ratios=(2, 1))
    draw_series(ax)
    x = canvas.time_axis(canvas.axes(below), times, len(posterior) + 1)
    few = len(posterior) <= MOST_DOTS
    if few:
        below.vlines(x[1:], 0, posterior, canvas.SIGNAL, lw=min(200 / len(x), 4), label="posterior")
    else:
        below.plot(x[1:], posterior, color=canvas.SIGNAL, lw=1, label="posterior")
    below.plot(x[1:], weights, "k." if few else "k:", ms=3, lw=0.8, label="profile weight")
    below.set_ylim(bottom=0)
    canvas.finish(below, "the place of the change, if there is one", "", "probability")
    share_time([ax, below])
    return ax


def draw_impact(
    ax: Axes | None,
    *,
    times: NDArray[Any] | None,
    time_name: str,
    values: Floats,
    name: str,
    start: int,
    fitted: Floats,
    counterfactuals: Mapping[str, Floats],
    estimates: Sequence[tuple[float, float, float]],
    ratio: bool,
    level: float,
    title: str,
) -> Axes:
    """The series with each trend's counterfactual, and at its side each estimate and interval."""
    ax, side = canvas.divide(canvas.axes(ax), 1, 2, width_ratios=(4, 1))
    x, used = canvas.time_axis(ax, times, len(values)), ~np.isnan(fitted)
    marker = "." if len(values) <= MOST_DOTS else ""
    ax.plot(
        x[used], drawable(values[used]), color=canvas.DATA, lw=0.5, marker=marker, ms=3.5, alpha=0.8
    )
    after = used & (np.arange(len(values)) >= start)
    ax.plot(x[used & ~after], fitted[used & ~after], color=canvas.SIGNAL, label="fitted")
    ax.plot(x[after], fitted[after], color=canvas.SIGNAL)
    for lane, curve in enumerate(counterfactuals.values()):
        colour, (estimate, *ends) = TREND_COLOURS[lane % len(TREND_COLOURS)], estimates[lane]
        ax.plot(x[after], curve[after], "--", color=colour, lw=1)
        side.plot(ends, [-lane] * 2, color=colour)
        side.plot(estimate, -lane, "o", color=colour, ms=5)
    ax.plot([], [], "--", color="k", lw=1, label="without the intervention, by trend")
    draw_rules(ax, x[[start]], color="k", label="start")
    canvas.axes(side).axvline(float(ratio), color=canvas.DATA, lw=0.8)
    side.set_yticks(-np.arange(len(estimates)), list(counterfactuals))
    side.set_ylim(0.5 - len(estimates), 0.5)
    side.locator_params(axis="x", nbins=3)
    side.set_xlabel(f"{'rate ratio' if ratio else 'difference'}, {100 * level:g}%")
    return canvas.finish(ax, title, time_name, name)


def draw_chances(
    ax: Axes | None,
    *,
    cases: Sequence[str],
    chances: Sequence[float],
    observed: Sequence[float | None] = (),
    value_name: str,
    title: str,
) -> Axes:
    """A bar for each case. With `observed`, cases come in pairs: the baseline, then the action."""
    ax = canvas.axes(ax)
    canvas.heighten(ax, BAR_ROOM * len(cases))
    rows = -np.arange(len(cases)) - (np.arange(len(cases)) // 2 / 2 if observed else 0)
    colours = [canvas.DATA, canvas.SIGNAL] if observed else canvas.SIGNAL
    ax.barh(rows, chances, height=0.75, color=colours, alpha=0.7)
    if any(each is not None for each in observed):
        seen = np.array(observed, dtype=float)
        ax.plot(seen, rows, "D", color=canvas.ALERT, ms=6, label="merely observed", clip_on=False)
    ax.set_yticks(rows, [canvas.brief(case, 48) for case in cases])
    return canvas.finish(ax, "".join(title.splitlines()), value_name, "")
