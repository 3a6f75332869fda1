"""Events, their rates and their statistics."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from shiftpoint.draw import canvas
from shiftpoint.draw.marks import Mark, draw_marks

type Floats = NDArray[np.float64]

MOST_BARS = 2000
"""More events than this merge into a solid block, so only every so many are drawn."""


def draw_rates(
    ax: Axes | None,
    *,
    times: NDArray[Any],
    time_name: str,
    rate_name: str,
    shares: Floats,
    binned: Floats,
    regimes: Floats,
    marks: Sequence[Mark],
    spans: NDArray[Any],
    title: str,
) -> Axes:
    """Draw rates in bins, which end at `shares` of the window, and each regime's rate and limits.

    `times` are the start of the window, the events and its end. `spans` are the earliest and
    the latest time of each change in turn.
    """
    ax = canvas.axes(ax)
    times = times.astype("datetime64[us]") if times.dtype.kind == "M" else times
    x = canvas.time_axis(ax, times, len(times))
    bins = x[0] + shares * (x[-1] - x[0])
    style: dict[str, Any] = {"step": "post", "lw": 0, "alpha": 0.3}
    ax.fill_between(bins, np.append(binned, 0), color=canvas.DATA, label="observed", **style)
    edges = x[[0, *(mark.row for mark in marks), -1]]
    rate, low, high = np.vstack((regimes, regimes[-1:])).T
    ax.step(edges, rate, where="post", color=canvas.SIGNAL, label="rate")
    ax.fill_between(edges, low, high, color=canvas.SIGNAL, label="95% interval", **style)
    if 0 < len(x) - 2 <= MOST_BARS:
        ax.vlines(x[1:-1], 0, 0.04, "k", transform=ax.get_xaxis_transform(), lw=0.4)
    draw_marks(ax, x, marks, list(spans.reshape(-1, 2)))
    ax.set_ylim(bottom=0)
    return canvas.finish(ax, title, time_name, rate_name)


def draw_exceedances(
    ax: Axes | None,
    *,
    times: NDArray[Any],
    time_name: str,
    values: Floats,
    name: str,
    bounds: Sequence[float],
    rows: NDArray[np.int64],
    marks: Sequence[Mark],
    spans: NDArray[Any],
    title: str,
) -> Axes:
    """Draw a series with its thresholds.

    `rows` are the first row, the events and the last row. `spans` are rows too.
    """
    ax = canvas.axes(ax)
    x = canvas.time_axis(ax, times, len(values))
    ax.plot(x, values, color=canvas.DATA, lw=0.6)
    ax.plot(x[rows[1:-1]], values[rows[1:-1]], ".", color=canvas.SIGNAL, ms=2.5, label="event")
    across = ax.get_yaxis_transform()
    ax.hlines(bounds, 0, 1, "k", "dashed", transform=across, lw=0.7, label="threshold")
    draw_marks(ax, x[rows], marks, list(x[spans].reshape(-1, 2)))
    return canvas.finish(ax, title, time_name, name)


def draw_barcodes(
    ax: Axes | None, trains: Mapping[str, Floats], length: float, time_name: str, title: str
) -> Axes:
    """A lane for each train, with a bar of height i at event i. The tops trace the count."""
    ax = canvas.axes(ax)
    most = max(1, *map(len, trains.values()))
    stride = -(-most // MOST_BARS)
    for lane, times in enumerate(trains.values()):
        heights = 0.9 * np.arange(1, len(times) + 1)[::stride] / most
        colour = canvas.DATA if lane else canvas.SIGNAL
        ax.vlines(times[::stride], -lane, heights - lane, color=colour, lw=min(100 / most + 0.2, 1))
    labels = [f"{name}\n({len(times):,})" for name, times in trains.items()]
    ax.set_yticks(0.45 - np.arange(len(trains)), labels)
    ax.set(xlim=(0, length), ylim=(0.95 - len(trains), 1))
    return canvas.finish(ax, title, time_name, "")


def draw_prefixes(
    ax: Axes | None, counts: NDArray[np.int64], curves: Mapping[str, Floats], title: str
) -> Axes:
    """Standardised statistics against the number of events."""
    ax = canvas.axes(ax)
    for (name, curve), colour in zip(curves.items(), (canvas.SIGNAL, canvas.ALERT), strict=True):
        ax.plot(counts, curve, color=colour, label=name)
    ax.axhspan(-2, 2, color=canvas.DATA, alpha=0.15, lw=0, label="usual at a constant rate")
    return canvas.finish(ax, title, "events", "standard deviations from the mean")


def draw_scores(ax: Axes | None, title: str, **table: Sequence[Any]) -> Axes:
    """For each `index` its `median` between `low` and `high`, beside its value if `unchanged`."""
    ax = canvas.axes(ax)
    rows = -np.arange(len(table["index"]))
    ax.hlines(rows, table["low"], table["high"], color=canvas.ALERT, label="5% to 95%")
    ax.plot(table["median"], rows, "o", color=canvas.ALERT, label="across the change")
    ax.plot(table["unchanged"], rows, "D", color=canvas.DATA, label="with no change")
    ax.set_yticks(rows, table["index"])
    ax.set_xlim(0, 1)
    return canvas.finish(ax, title, "similarity", "")
