"""A series in the space of a word."""

from typing import Any, NamedTuple

import numpy as np

WIDTH, HEIGHT = 120, 24
"""Of the SVG's view box."""

POINTS = 60

MOST_MARKS = 20
"""More rules would hide the line."""


class Sparkline(NamedTuple):
    """The SVG paths of the values, and of a rule at each change."""

    line: str
    marks: str


def sparkline(result: Any) -> Sparkline | None:
    """Of the first column, if the result is about a series."""
    series = getattr(result, "series", None)
    if series is None or len(series) < 2:
        return None
    # A result that has a level of its own, as waves have of running totals, shows that.
    values = getattr(result, "level", None)
    values = values if isinstance(values, np.ndarray) else series.values[:, 0]
    seen, last = np.flatnonzero(~np.isnan(values)), len(values) - 1
    if not len(seen):
        return None
    # The middle value of each stretch, so that one spike does not flatten the rest.
    picks = seen[
        np.linspace(0, len(seen) - 1, POINTS * (len(seen) // POINTS | 1)).round().astype(int)
    ]
    stretches = np.sort(values[picks].reshape(POINTS, -1), axis=1)
    middles = stretches[:, stretches.shape[1] // 2] / 2
    span = np.ptp(middles)
    heights = (middles.max() - middles) / span if span else np.full(POINTS, 0.5)
    x = picks.reshape(POINTS, -1).mean(axis=1) * WIDTH / last
    points = np.column_stack((x, 2 + heights * (HEIGHT - 4))).round().astype(int)
    rows = np.asarray(getattr(result, "indices", ()))[:MOST_MARKS]
    return Sparkline(
        "M" + " ".join(map(str, points.ravel().tolist())),
        "".join(f"M{round(row * WIDTH / last)} 0v{HEIGHT}" for row in rows.tolist()),
    )
