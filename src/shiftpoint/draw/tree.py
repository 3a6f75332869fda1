"""A tree of series, each beside its changes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from shiftpoint.draw import canvas

ROW_HEIGHT, MARGIN = 0.115, 1.2
"""Inches for a name in 6.5 points, and for the title and axes."""

MOST_NAMES = 600
"""Six feet of paper. With more series the rows are not named."""

PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9", "#000000", "#6a3d9a")


def draw_tree(
    ax: Axes | None,
    *,
    merges: NDArray[np.float64],
    order: NDArray[np.int64],
    groups: Sequence[int],
    names: Sequence[str],
    starts: Sequence[NDArray[Any]],
    ends: Sequence[NDArray[Any] | None],
    title: str,
) -> Axes:
    """Draw the merges in the place of `ax`, and the leaves' times in `order` to the right of it.

    `groups` has the number of each leaf's group and then each merge's, or 0 above the cut.
    """
    ax, n = canvas.axes(ax), len(names)
    named = n <= MOST_NAMES
    canvas.heighten(ax, MARGIN + ROW_HEIGHT * (n if named else MOST_NAMES / 6))
    ax, timeline = canvas.divide(ax, 1, 2, width_ratios=(2, 3))
    rows = np.argsort(order)
    # Colours go by place on the page, so that neighbouring groups never share one.
    seen = list(dict.fromkeys(groups[leaf] for leaf in order))
    palette = {group: PALETTE[k % len(PALETTE)] for k, group in enumerate(seen)}
    colours = [palette.get(group, canvas.DATA) for group in groups]
    ax.add_collection(LineCollection(_brackets(merges, rows), colors=colours[n:], lw=0.8))
    ax.set(xlim=(1.02 * merges[-1, 2] or 1, 0), yticks=[])
    ax.spines["left"].set_visible(False)
    ax.set_xlabel(f"Hausdorff distance{', days' * (starts[0].dtype.kind == 'M')}")
    canvas.set_title(ax, canvas.literal(title))
    _draw_times(canvas.axes(timeline), rows, starts, ends, colours[:n])
    labels = [f"{canvas.brief(name, 40)} [{groups[leaf]}]" for leaf, name in enumerate(names)]
    timeline.set_yticks(rows if named else [], labels if named else [], fontsize=6.5)
    timeline.tick_params(axis="y", length=0)
    for label, colour in zip(timeline.get_yticklabels(), colours, strict=False):
        label.set_color(colour)
    for each in (ax, timeline):
        each.set_ylim(n - 0.5, -0.5)
    return ax


def _brackets(merges: NDArray[np.float64], rows: NDArray[np.int64]) -> list[NDArray[np.float64]]:
    places, heights, brackets = rows.tolist(), [0.0] * len(rows), []
    for left, right, height, _ in merges:
        (a, low), (b, high) = ((places[int(k)], heights[int(k)]) for k in (left, right))
        brackets.append(np.array([(low, a), (height, a), (height, b), (high, b)]))
        places.append((a + b) / 2)
        heights.append(height)
    return brackets


def _draw_times(
    ax: Axes,
    rows: NDArray[np.int64],
    starts: Sequence[NDArray[Any]],
    ends: Sequence[NDArray[Any] | None],
    colours: Sequence[str],
) -> None:
    counts = list(map(len, starts))
    x = canvas.time_axis(ax, np.concatenate(starts), sum(counts))
    y, shades = np.repeat(rows, counts), np.repeat(colours, counts).tolist()
    lasts = np.concatenate(
        [start if end is None else end for start, end in zip(starts, ends, strict=True)]
    )
    ax.hlines(y, x, lasts, colors=shades, lw=4, alpha=0.35)
    ax.vlines(x, y - 0.4, y + 0.4, colors=shades, lw=1.2)
    ax.set_xlabel("changes" if ends[0] is None else "waves, from onset to end")
    ax.tick_params(axis="x", top=True, labeltop=len(rows) > 40)
    ax.grid(axis="x", lw=0.3)
