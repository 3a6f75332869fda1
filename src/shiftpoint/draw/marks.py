"""Changes as rules across a plot, with their intervals and captions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from numpy.typing import NDArray

from shiftpoint.draw import canvas

MOST_TAGS = 12
"""More captions than this would crowd each other out."""

TAG_WIDTH = 0.11
"""The share of the axis that a caption covers."""

COLOURS = {"change": canvas.ALERT, "rise": canvas.ALERT, "fall": canvas.ASIDE}


class Mark(NamedTuple):
    """A change: its row, its caption, and its name in the legend."""

    row: int
    tag: str
    kind: str = "change"


def draw_marks(ax: Axes, x: NDArray[Any], marks: Sequence[Mark], spans: Sequence[Any]) -> None:
    """`x` is the place of each row, and `spans` are pairs of places: the changes' intervals."""
    for kind, colour in COLOURS.items():
        if rows := [mark.row for mark in marks if mark.kind == kind]:
            draw_rules(ax, x[rows], color=colour, label=kind)
    if spans := [(first, last) for first, last in spans if first < last]:
        canvas.shade(ax, spans, canvas.ALERT, "95% interval of its place")
    colours = [COLOURS[mark.kind] for mark in marks]
    draw_tags(ax, x, [mark.row for mark in marks], [mark.tag for mark in marks], colours)


def draw_rules(ax: Axes, x: NDArray[Any], **style: Any) -> None:
    width = 1.1 if len(x) <= MOST_TAGS else 0.4
    ax.vlines(x, 0, 1, transform=ax.get_xaxis_transform(), lw=width, **style)


def draw_tags(
    ax: Axes, x: NDArray[Any], rows: Sequence[int], tags: Sequence[str], colours: Sequence[str]
) -> None:
    """Captions above the plot, leaving out those that would overlap."""
    free_from = -1.0
    for row, tag, colour in zip(rows, tags, colours, strict=True) if len(rows) <= MOST_TAGS else ():
        place = (x[row] - x[0]) / (x[-1] - x[0]) if x[-1] > x[0] else 0.0
        if place >= free_from:
            free_from = place + TAG_WIDTH
            ax.annotate(
                "\n".join(canvas.brief(line, 25) for line in tag.split("\n")),
                (x[row], 1.01),
                xycoords=("data", "axes fraction"),
                ha="center",
                va="bottom",
                fontsize="x-small",
                color=colour,
            )
