"""Several plots, one under another, and pictures as the bytes of a file."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter
from PIL import Image

from shiftpoint.draw import canvas
from shiftpoint.draw.fonts import fit_fonts

type Plot = Callable[[Axes], object]

ROW_HEIGHT = 2.2
"""Inches for one plot of a stack, with its title and captions."""

DOTS_PER_INCH = 200
"""Sharp in print and on dense screens."""

PAGE_DOTS_PER_INCH, PAGE_COLOURS = 120, 64
"""Still easy to read, at about 15 kB a plot."""

PLAIN_PLACE = 0.11, 0.2, 0.85, 0.64
"""Left, bottom, width and height. It leaves room for the title, captions, labels and legend."""


def draw_stack(ax: Axes | None, plots: Sequence[tuple[str, Plot]], title: str) -> Axes:
    """Draw each named plot in a row of the place that `ax` took, and return the first row."""
    ax = canvas.axes(ax)
    others = [each for each in ax.figure.axes if each is not ax]
    rows = _rows(ax, len(plots))
    for row, (name, plot) in zip(rows, plots, strict=True):
        plot(row)
        canvas.set_title(row, f"{canvas.brief(name, 60)}: {row.get_title('left')}")
        if row is not rows[-1]:
            row.set_xlabel("")
    if len(rows) > 1:
        # A row may have divided itself into panels, or be a triangle without axes.
        panels = [each for each in ax.figure.axes if each not in others]
        one_legend(sorted(panels, key=lambda panel: -panel.get_position().y0))
        if isinstance(ax.figure, Figure) and not others:
            heights = {each.get_position().y0: ROW_HEIGHT * (2 - each.axison) for each in panels}
            ax.figure.set_figheight(max(ax.figure.get_figheight(), sum(heights.values())))
    if title:
        rows[0].annotate(
            canvas.literal(title),
            (0, 1),
            xycoords="axes fraction",
            xytext=(0, 22 + canvas.CAPTION_ROOM * bool(rows[0].texts)),
            textcoords="offset points",
            fontweight="bold",
        )
    return rows[0]


def picture(plot: Plot, kind: str) -> bytes:
    """What `plot` draws, as a "png", "svg" or "pdf" file. It needs no window or pyplot."""
    buffer = io.BytesIO()
    with _drawn(plot, DOTS_PER_INCH) as figure:
        figure.savefig(buffer, format=kind, dpi=DOTS_PER_INCH)
    return buffer.getvalue()


def thumbnail(plot: Plot) -> tuple[bytes, int, int]:
    """The same as a small PNG for a page that holds hundreds, with its width and height."""
    with _drawn(plot, PAGE_DOTS_PER_INCH) as figure:
        if _is_plain(figure):
            figure.set_layout_engine("none")  # fitting the margins takes as long as all the rest
            figure.axes[0].set_position(PLAIN_PLACE)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    image, buffer = Image.frombytes("RGBA", size, pixels).convert("RGB"), io.BytesIO()
    image.quantize(PAGE_COLOURS, Image.Quantize.FASTOCTREE).save(buffer, "png")
    return buffer.getvalue(), image.width, image.height


def _is_plain(figure: Figure) -> bool:
    """Whether it is one plot of the usual size, with numbers up its side and no long title."""
    ax, *others = figure.axes
    return (
        not (others or ax.child_axes)
        and figure.get_figheight() == canvas.FIGURE_SIZE[1]
        and isinstance(ax.yaxis.get_major_formatter(), ScalarFormatter)
        and ax.get_aspect() == "auto"
        and "\n" not in ax.get_title("left")
    )


@contextmanager
def _drawn(plot: Plot, dots: int) -> Iterator[Figure]:
    figure = Figure(figsize=canvas.FIGURE_SIZE, dpi=dots, layout="constrained")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # no installed font has it
        plot(figure.add_subplot())
        for ax in figure.axes:
            fit_fonts(ax)
        yield figure


def _rows(ax: Axes, count: int) -> list[Axes]:
    if count == 1:
        return [ax]
    canvas.heighten(ax, count * ROW_HEIGHT)
    return canvas.divide(ax, count, 1)


def one_legend(rows: list[Axes]) -> None:
    entries: dict[str, Artist] = {}
    for row in rows:
        entries |= {
            label: handle for handle, label in zip(*row.get_legend_handles_labels(), strict=True)
        }
        if legend := row.get_legend():
            legend.remove()
    canvas.legend(rows[-1], entries.values(), entries)
