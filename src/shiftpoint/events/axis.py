"""From the user's times to a clock of plain numbers, on which rates are measured."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Floats
from shiftpoint.core.columns import time_word
from shiftpoint.core.errors import InputError, check_positive
from shiftpoint.core.native import EXACT_INTEGERS
from shiftpoint.core.times import Times, as_times

DAY = np.timedelta64(1, "D")


class Edge(NamedTuple):
    """A bound of a window: its place on the clock, and its time as a `Times` of one row."""

    place: float
    time: Times


@dataclass(frozen=True, eq=False)
class Axis:
    """A clock that counts days for dates, and for numbers their own unit.

    `times` are sorted, and set the kind, the zone and the zero of the clock. If they are those of
    a `sampled` series the clock counts its samples instead, so that missing ones take no time.
    """

    times: Times
    sampled: bool = False

    @property
    def unit(self) -> str | None:
        if self.sampled or self.times.are_dates:
            return "step" if self.sampled else "day"
        word = time_word(self.times.name or "")
        return word if word in ("year", "quarter", "month", "week", "day") else None

    def places(self) -> Floats:
        """Of the axis's own times."""
        if self.sampled:
            return np.arange(1.0, len(self.times) + 1)
        return self._elapsed(self._ticks)

    def resolution(self) -> float:
        """The length of time that each of them stands for."""
        if self.sampled:
            return 1.0
        gaps = np.diff(self._ticks)
        steps = gaps.astype(np.int64) if self.times.are_dates else gaps
        if not steps.any():
            return float(self.times.unit is not None)
        if self.times.unit not in ("M", "Y") and _are_whole(steps):
            grain = np.gcd.reduce(steps.astype(np.int64))
        else:
            grain = 0 if steps.all() else steps[steps > 0].min()
        return float(np.timedelta64(grain, "us") / DAY if self.times.are_dates else grain)

    def edge(self, name: str, time: object, *, closing: bool = False) -> Edge:
        """An option as a bound. A plain date opens at its start and closes at its end."""
        bound = self._parsed(name, time)
        if bound.are_labels:
            rows = np.flatnonzero(self.times.values == bound.values[0])
            if not len(rows):
                raise InputError(f"{name}={time!r} is none of the series' labels; give one of them")
            return Edge(float(rows[-1] + 1), bound)
        tick = bound.values
        if bound.are_dates:
            tick = tick.astype("datetime64[us]")
            tick = tick + DAY * (closing and bound.values.dtype == "datetime64[D]")
            if not (self.sampled or self.times.unit):  # among instants, the bound is one too
                bound = replace(bound, values=tick)
            if self.times.offsets is not None and bound.offsets is None:
                offset = self.times.offsets[[-1 if closing else 0]]
                tick, bound = tick - offset, Times(bound.values - offset, offset)
        place = self._ticks.searchsorted(tick, "right") if self.sampled else self._elapsed(tick)
        return Edge(float(place[0]), bound)

    def duration(self, name: str, length: object) -> float:
        """A positive length of time in the clock's unit. Dates also take a timedelta."""
        if self.unit == "day" and isinstance(length, timedelta | np.timedelta64):
            length = float(np.timedelta64(length) / DAY)
        return check_positive(name, length)

    @property
    def _ticks(self) -> NDArray[Any]:
        """An event on a plain date has happened by the end of that day."""
        if not self.times.are_dates:
            return self.times.values
        instants = self.times.values.astype("datetime64[us]")
        return instants + DAY if self.times.unit else instants

    def _elapsed(self, ticks: NDArray[Any]) -> Floats:
        if self.times.are_dates:
            return np.asarray((ticks - self.times.values[0]) / DAY)
        # Subtracting first keeps huge whole numbers, such as nanoseconds since 1970, exact.
        zero = (
            self.times.values[0] if ticks.dtype.kind == "i" == self.times.values.dtype.kind else 0
        )
        return np.asarray(ticks - zero, dtype=np.float64) - float(self.times.values[0] - zero)

    def _parsed(self, name: str, time: object) -> Times:
        try:
            bound = as_times([time])
        except InputError:
            bound = None
        if bound is None or _kind(bound) != _kind(self.times):
            raise InputError(
                f"{name} must be a time like the events', such as {self.times.plain(0)}; "
                f"got {time!r:.60}"
            )
        if bound.offsets is not None and self.times.offsets is None:
            raise InputError(f"{name} has a time zone and the events have none; leave it out")
        return bound


def _kind(times: Times) -> tuple[bool, bool]:
    return times.are_dates, times.are_labels


def _are_whole(numbers: NDArray[Any]) -> bool:
    if numbers.dtype.kind == "i":
        return True
    return bool(numbers.max() < EXACT_INTEGERS and (numbers == np.rint(numbers)).all())
