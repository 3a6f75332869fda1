"""Several plots, one under another, and pictures as the bytes of a file."""

import io
import warnings
from collections.abc import Callable, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shiftpoint.draw import canvas

Plot = Callable[[Axes], object]

ROW_HEIGHT = 2.2
"""Inches for one plot of a stack, with its title and captions."""

CAPTION_ROOM = 28
"""Points between a plot and its title, for two lines of captions."""

DOTS_PER_INCH = 200
"""Sharp in print and on dense screens."""


def draw_stack(ax: Axes | None, plots: Sequence[tuple[str, Plot]], title: str) -> Axes:
    """Draw each named plot in a row of the place that `ax` took, and return the first row."""
    rows = _rows(canvas.axes(ax), len(plots))
    for row, (name, plot) in zip(rows, plots, strict=True):
        plot(row)
        row.set_title(
            f"{canvas.brief(name, 60)}: {row.get_title('left')}",
            loc="left",
            fontsize="medium",
            pad=CAPTION_ROOM if row.texts else None,
        )
        if row is not rows[-1]:
            row.set_xlabel("")
    if len(rows) > 1:
        _one_legend(rows)
    if title:
        rows[0].annotate(
            canvas.literal(title),
            (0, 1),
            xycoords="axes fraction",
            xytext=(0, 22 + CAPTION_ROOM * bool(rows[0].texts)),
            textcoords="offset points",
            fontweight="bold",
        )
    return rows[0]


def picture(plot: Plot, kind: str) -> bytes:
    """What `plot` draws, as a "png", "svg" or "pdf" file. It needs no window or pyplot."""
    figure = Figure(figsize=canvas.FIGURE_SIZE, layout="constrained")
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # drawn as a box, for all to see
        plot(figure.add_subplot())
        figure.savefig(buffer, format=kind, dpi=DOTS_PER_INCH)
    return buffer.getvalue()


def _rows(ax: Axes, count: int) -> list[Axes]:
    figure, place = ax.figure, ax.get_subplotspec()
    if count == 1:
        return [ax]
    if place is None:
        raise ValueError("several series need axes that are part of a grid, as from subplots()")
    if isinstance(figure, Figure) and figure.axes == [ax]:
        figure.set_figheight(max(figure.get_figheight(), count * ROW_HEIGHT))
    grid = place.subgridspec(count, 1)
    ax.set_subplotspec(grid[0])
    return [ax, *(figure.add_subplot(grid[row]) for row in range(1, count))]


def _one_legend(rows: list[Axes]) -> None:
    entries: dict[str, Artist] = {}
    for row in rows:
        entries |= {
            label: handle for handle, label in zip(*row.get_legend_handles_labels(), strict=True)
        }
        if legend := row.get_legend():
            legend.remove()
    rows[-1].legend(
        entries.values(),
        entries,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=4.8,
        ncols=max(len(entries), 1),
        frameon=False,
        fontsize="x-small",
    )
