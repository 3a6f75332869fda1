"""A series above further plots on the same axis of time."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from shiftpoint.draw import canvas
from shiftpoint.draw.stack import one_legend


def make_room(ax: Axes, inches: float) -> bool:
    """Heighten a lone plot for its lanes, and tell if they fit. One row among many has no room."""
    canvas.heighten(ax, inches)
    return bool(ax.get_position().height * ax.figure.bbox.height / ax.figure.dpi >= inches / 2)


def share_time(lanes: Sequence[Axes]) -> None:
    """Give all the span of the first, and move its labels and every legend to the last."""
    lanes[-1].set_xlabel(lanes[0].get_xlabel())
    for lane in lanes[1:]:
        lane.set_xlim(lanes[0].get_xlim())
    for lane in lanes[:-1]:
        lane.set_xlabel("")
        lane.tick_params(labelbottom=False)
        lane.xaxis.get_offset_text().set_visible(False)
    one_legend(list(lanes))
