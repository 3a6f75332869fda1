"""What a monitor says when the stream changes."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from shiftpoint.core import sentences
from shiftpoint.core.arrays import Floats
from shiftpoint.core.change import Direction, effect
from shiftpoint.core.result import plain

FAR = 5.0
"""Values this many times the middle 80% away from it are bounded when a size is measured."""

LEAST_SHARE = 0.3
"""Of the old deviation. A few new values often lie closer together than that by chance."""


@dataclass(frozen=True, kw_only=True)
class Alarm:
    """A change in a stream. Positions count from 0, missing values included.

    Attributes
    ----------
    index, change_index
        The value that raised the alarm, and the estimated first value of the new regime.
    kind, direction
        "level" or "spread", and "rise" or "fall".
    before, after
        The mean on each side, or for spread the standard deviation. `after` rests on the few
        values that raised the alarm, so it tends to overstate the change.
    statistic
        The value that exceeded the threshold.
    known_at
        The last value read. It is later than `index` only in a replay.
    from_zero
        Whether the level before was within the noise of 0, in values of both signs. A percentage
        of it would mean nothing.
    """

    index: int
    change_index: int
    kind: Literal["level", "spread"] = "level"
    direction: Direction
    before: float
    after: float
    statistic: float
    known_at: int
    from_zero: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The alarm as strict JSON data."""
        fields: dict[str, Any] = plain(self)
        return fields

    def sentence(self, began: str, raised: str) -> str:
        """The alarm in words, given the two times with their prepositions."""
        verb = "spread " * (self.kind == "spread") + (
            "rose" if self.direction == "rise" else "fell"
        )
        size = effect("", self.before, self.after)
        levels = sentences.levels(replace(size, ratio=None) if self.from_zero else size)
        return f"{verb} {began} {levels}; alarm {raised}"

    def __str__(self) -> str:
        return self.sentence(f"at index {self.change_index}", f"at index {self.index}")


def alarm_at(values: Floats, split: int, sees: str, **facts: Any) -> Alarm:
    """The alarm for a change at `split` of the observed values, with the other `facts` given."""
    kind, before, after = describe(values, split, sees)
    earlier = np.sort(values[:split])
    # The middle two thirds, so that a few corrections do not count as a second sign.
    from_zero = kind == "level" and bool(earlier[split // 6] < 0 < earlier[-1 - split // 6])
    direction: Direction = "rise" if after > before else "fall"
    return Alarm(
        kind=kind, direction=direction, before=before, after=after, from_zero=from_zero, **facts
    )


def describe(
    values: Floats, split: int, sees: str
) -> tuple[Literal["level", "spread"], float, float]:
    """The kind of change at `split`, and the level or spread on each side."""
    origin = float(np.sort(values[:split])[split // 2])
    sides = [_bounded(side - origin) for side in (values[:split], values[split:])]
    unit = max(float(np.abs(side).max()) for side in sides) or 1.0
    (before, old), (after, new) = (
        (float(side.mean()), float(side.var())) for side in (each / unit for each in sides)
    )
    if sees != "level" and old + new > 0:
        # Each is a log-likelihood ratio for one new value.
        shift = (after - before) ** 2 / max(new, old)
        ratio = max(new / old, LEAST_SHARE**2) if old else 1.0
        if sees == "spread" or min(ratio - 1 - math.log(ratio), abs(math.log(ratio))) > shift:
            return "spread", unit * math.sqrt(old), unit * math.sqrt(new)
    return "level", origin + unit * before, origin + unit * after


def _bounded(values: Floats) -> Floats:
    ordered = np.sort(values)
    low, high = ordered[len(values) // 10], ordered[-1 - len(values) // 10]
    reach = FAR * (high - low)
    return values.clip(low - reach, high + reach) if reach else values
