"""One change, its size, and the segments on either side."""

from dataclasses import dataclass, field, replace
from typing import Literal

from shiftpoint.core.times import Time

type Kind = Literal["level", "trend", "spread"]
type Direction = Literal["rise", "fall"]

CLEAR_JUMP = 1.5
"""In half-widths of its interval. A bend that is placed a little off shows a small jump too."""


@dataclass(frozen=True, kw_only=True)
class Effect:
    """What a change did to one column.

    Attributes
    ----------
    kind
        What changed: the level, the trend (the slope, with or without a jump) or the spread.
    direction
        Of the level or spread; for a trend that bends without a jump, of the slope.
    before, after
        The level on each side of the change, or for a change of spread the noise deviation.
    difference, difference_interval
        `after - before`, and its 95% interval if the method has an honest one.
    ratio
        `after / before`, or None if the two differ in sign or `before` cannot be told from 0.
    slope_before, slope_after
        The trend on each side, per time step, or None if the segments are flat.
    """

    column: str
    kind: Kind = "level"
    direction: Direction
    before: float
    after: float
    difference: float
    difference_interval: tuple[float, float] | None = None
    ratio: float | None
    slope_before: float | None = None
    slope_after: float | None = None

    @property
    def bends(self) -> bool:
        """Whether only the slope changed, with no clear jump."""
        low, high = self.difference_interval or (self.difference, self.difference)
        return self.kind == "trend" and abs(self.difference) <= CLEAR_JUMP * (high - low) / 2


@dataclass(frozen=True, kw_only=True)
class Change(Effect):
    """When a series changed, how sure that is, and the effect on the column that changed most.

    Attributes
    ----------
    index, time
        The first sample of the new regime, counted from 0 in time order, and its time if known.
    index_interval, time_interval
        The earliest and latest plausible place (95%, both included), if the method gives one.
    effects
        For a series of several columns, the effect on each column that took part.
    """

    index: int
    time: Time | None
    index_interval: tuple[int, int] | None = None
    time_interval: tuple[Time, Time] | None = None
    pvalue: float | None = None
    effects: tuple[Effect, ...] = field(default=(), repr=False)


@dataclass(frozen=True, kw_only=True)
class Segment:
    """The rows `start` up to, not including, `stop`, with the plain mean and standard deviation.

    The statistics are numbers for one column, and tuples for several.
    """

    start: int
    stop: int
    first_time: Time | None
    last_time: Time | None
    mean: float | tuple[float, ...]
    deviation: float | tuple[float, ...]


def effect(
    column: str,
    before: float,
    after: float,
    *,
    origin: float = 0.0,
    kind: Kind = "level",
    margin: float | None = None,
    slopes: tuple[float, float] | None = None,
) -> Effect:
    """An effect from levels measured from `origin`, and half the width of its interval."""
    difference = float(after - before)
    before, after = float(before + origin), float(after + origin)
    size = Effect(
        column=column,
        kind=kind,
        direction="rise" if difference > 0 else "fall",
        before=before,
        after=after,
        difference=difference,
        difference_interval=None if margin is None else (difference - margin, difference + margin),
        ratio=after / before if before and after / before >= 0 else None,
        slope_before=slopes and slopes[0],
        slope_after=slopes and slopes[1],
    )
    if slopes and size.bends:
        return replace(size, direction="rise" if slopes[1] > slopes[0] else "fall")
    return size
