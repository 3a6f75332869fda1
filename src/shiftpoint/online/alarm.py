"""What a monitor says when the stream changes."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from shiftpoint.core import sentences
from shiftpoint.core.arrays import Floats
from shiftpoint.core.change import Direction, effect
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.result import plain
from shiftpoint.core.robust import select

FAR = 5.0
"""Values this many times the middle 80% away from it are bounded when a size is measured."""

LEAST_SHARE = 0.3
"""Of the old deviation. A few new values often lie closer together than that by chance."""

TAIL = 0.05
"""A leap is further from the middle of the old values than they range, less so many each side."""

ROOM = 4.0
"""Values are divided by this, so that the difference of the largest floats is finite."""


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
    direction: Direction = "rise" if after > before else "fall"
    from_zero = kind == "level" and _has_both_signs(np.array(values[:split]))
    return Alarm(
        kind=kind, direction=direction, before=before, after=after, from_zero=from_zero, **facts
    )


def describe(
    values: Floats, split: int, sees: str
) -> tuple[Literal["level", "spread"], float, float]:
    """The kind of change at `split`, and the level or spread on each side."""
    origin, unit, before, old, after, new = _moments(values / ROOM, split)
    if sees != "level" and old + new > 0:
        # Each is a log-likelihood ratio for one new value.
        shift = (after - before) ** 2 / max(new, old)
        ratio = max(new / old, LEAST_SHARE**2) if old else 1.0
        if sees == "spread" or min(ratio - 1 - math.log(ratio), abs(math.log(ratio))) > shift:
            return "spread", unit * math.sqrt(old) * ROOM, unit * math.sqrt(new) * ROOM
    return "level", (origin + unit * before) * ROOM, (origin + unit * after) * ROOM


@kernel
def sharpened(values: Floats, split: int) -> int:
    """Ranks hide size, so they date a leap too early. Move on past values that are still old."""
    earlier, n = values[:split].copy(), len(values)
    low, usual, high = select(earlier, TAIL), select(earlier, 0.5), select(earlier, 1 - TAIL)
    # One value may be an outlier, unless there is no noise at all.
    last, other = values[n - 1], values[n - 1 - (high > low)]
    new = last if abs(last - usual) < abs(other - usual) else other
    middle = low / 2 + high / 2
    while split < n - 1 and abs(values[split] - middle) <= high - low < abs(new - middle):
        if abs(values[split] - new) < abs(values[split] - usual):
            break
        split += 1
    return split


@kernel
def _has_both_signs(values: Floats) -> bool:
    """In the middle two thirds, so that a few corrections do not count as a second sign."""
    return _ranked(values, len(values) // 6) < 0 < _ranked(values, -1 - len(values) // 6)


@kernel
def _moments(values: Floats, split: int) -> tuple[float, float, float, float, float, float]:
    """An origin and a unit, and in those the mean and variance of each side. It moves `values`."""
    origin, unit = _ranked(values[:split], split // 2), 0.0
    for side in (values[:split], values[split:]):
        low, high = _ranked(side, len(side) // 10), _ranked(side, -1 - len(side) // 10)
        reach = FAR * (high - low) if high > low else math.inf
        for row in range(len(side)):
            side[row] = min(max(side[row], low - reach), high + reach) - origin
            unit = max(unit, abs(side[row]))
    before, old = _mean_and_variance(values[:split], unit or 1.0)
    after, new = _mean_and_variance(values[split:], unit or 1.0)
    return origin, unit, before, old, after, new


@op
def _mean_and_variance(values: Floats, unit: float) -> tuple[float, float]:
    total = squares = 0.0
    for value in values:
        total += value / unit
    for value in values:
        squares += (value / unit - total / len(values)) ** 2
    return total / len(values), squares / len(values)


@op
def _ranked(values: Floats, rank: int) -> float:
    return select(values, rank % len(values) / max(len(values) - 1, 1))
