"""True and predicted states."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from numpy.typing import NDArray

from shiftpoint.draw import canvas

type Ints = NDArray[np.int64]

COLOURS = (canvas.SIGNAL, "#e69f00", canvas.ALERT, canvas.ASIDE, "#cc79a7", "#56b4e9", "#f0e442")

MOST_CHANNELS = 20
"""More lines than this hide one another."""

STRIP = 0.08
"""The share of the height that the predictions take."""

MOST_WRITTEN = 8
"""With more states, the cells of a confusion matrix are too small for their counts."""


def draw_states(
    ax: Axes | None,
    times: NDArray[Any],
    time_name: str,
    *,
    channels: NDArray[np.float64],
    truth: Ints,
    predicted: Ints,
    states: Sequence[str],
    title: str,
) -> Axes:
    """`truth`, which may be empty, and `predicted` hold the number of each row's state, or -1."""
    ax = canvas.axes(ax)
    x, shown = canvas.time_axis(ax, times, len(channels)), channels[:, :MOST_CHANNELS] / 2
    low, high = np.fmin.reduce(shown), np.fmax.reduce(shown)
    ax.plot(x, (shown - low) / np.where(high > low, high - low, 1.0), "k", lw=0.4, alpha=0.4)
    for number, state in enumerate(states):
        style: dict[str, Any] = {"facecolor": _colour(number, len(states)), "lw": 0}
        ax.broken_barh(_stretches(x, truth == number), (0, 1), alpha=0.25, **style)
        strip, label = _stretches(x, predicted == number), f"state {canvas.brief(state, 20)}"
        ax.broken_barh(strip, (-1.4 * STRIP, STRIP), label=label, **style)
    name = f"{MOST_CHANNELS} of " * (shown.size < channels.size) + f"{channels.shape[1]:,} channels"
    name += "\nover the true state" * bool(len(truth))
    ax.set_yticks([-0.9 * STRIP, 0.5], ["predicted", name])
    ax.set_ylim(-1.5 * STRIP, 1.02)
    return canvas.finish(ax, title, time_name, "")


def draw_confusion(ax: Axes | None, counts: Ints, states: Sequence[str], title: str) -> Axes:
    """Each cell is tinted by its share of the true state's windows."""
    ax, names = canvas.axes(ax), [canvas.brief(state, 16) for state in states]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in np.ndindex(counts.shape) if len(states) <= MOST_WRITTEN else ():
        words, ink = (
            f"{counts[row, column]:,} ({shares[row, column]:.0%})",
            "wk"[int(shares[row, column] < 0.5)],
        )
        ax.text(column, row, words, ha="center", va="center", color=ink, fontsize="small")
    ax.set_xticks(range(len(names)), names, rotation=90 * (len(states) > MOST_WRITTEN))
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="predicted state", ylabel="true state")
    ax.set_title(canvas.literal(title), loc="left", fontsize="medium")
    return ax


def _colour(number: int, states: int) -> Any:
    return COLOURS[number] if states <= len(COLOURS) else colormaps["turbo"](number / (states - 1))


def _stretches(x: NDArray[Any], chosen: NDArray[np.bool_]) -> list[tuple[Any, Any]]:
    """The start and the width of each stretch of chosen rows."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).clip(max=len(x) - 1)
    return [(first, last - first) for first, last in x[edges].reshape(-1, 2)]
