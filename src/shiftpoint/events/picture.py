"""What the plot of changes in rate shows."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.times import Times
from shiftpoint.draw.events import draw_exceedances, draw_rates
from shiftpoint.draw.marks import Mark
from shiftpoint.events import wording
from shiftpoint.events.cells import Cut
from shiftpoint.events.rates import Stretch
from shiftpoint.events.timeline import Events

MOST_BINS = 120
"""Narrower bars would show only noise."""


def plot_rates(
    ax: Axes | None,
    events: Events,
    cuts: Sequence[Cut],
    spans: Times,
    stretches: Sequence[Stretch],
    title: str,
) -> Axes:
    """Exceedances are drawn in their series, and other events as rates."""
    marks = [
        Mark(
            cut.mark,
            f"{events.label(cut.mark)}\n{_size(cut, before, after)}",
            "rise" if cut.rise else "fall",
        )
        for cut, before, after in zip(cuts, stretches, stretches[1:], strict=False)
    ]
    time_name = text.printable(events.marks.name or "")
    if (series := events.source) is not None:
        observed = np.flatnonzero(~np.isnan(series.values[:, 0]))
        reaches = np.ravel([cut.span for cut in cuts if cut.span])
        places = np.concatenate(([1], events.clock, [events.length]))
        return draw_exceedances(
            ax,
            times=np.arange(1, len(series) + 1) if series.times is None else series.times.clock,
            time_name=time_name,
            values=series.values[:, 0] + series.origin[0],
            name=text.printable(series.names[0]),
            bounds=events.settings.get("band") or [events.settings["threshold"]],
            rows=observed[events.samples(places)],
            marks=marks,
            spans=observed[events.samples(reaches)],
            title=title,
        )
    scale = wording.scale(events)
    # Whole numbers of the resolution keep the bars from beating against the rounding.
    width = events.length / min(max(math.isqrt(4 * len(events)), 1), MOST_BINS)
    if events.resolution:
        width = math.ceil(width / events.resolution) * events.resolution
    edges = np.append(np.arange(0, max(events.length - width / 2, width / 2), width), events.length)
    counts = np.diff(events.clock.searchsorted(edges + events.resolution / 2, "right"))
    return draw_rates(
        ax,
        times=events.marks.clock,
        time_name=time_name,
        rate_name=f"events {scale.words}",
        shares=edges / events.length,
        binned=scale.length * counts / np.diff(edges),
        regimes=scale.length * np.array([(each.rate, *each.rate_interval()) for each in stretches]),
        marks=marks,
        spans=spans.clock,
        title=title,
    )


def _size(cut: Cut, before: Stretch, after: Stretch) -> str:
    if cut.interval and before.events:
        return text.percent(after.rate / before.rate)
    return "rise" if cut.rise else "fall"
