"""The result of `waves`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.result import Result, plain, split_intervals
from shiftpoint.core.series import Series
from shiftpoint.core.times import Time
from shiftpoint.events.epidemic.counts import Counts
from shiftpoint.events.epidemic.level import Level
from shiftpoint.events.epidemic.turns import EDGE
lazy from shiftpoint.draw.waves import draw_waves

RISE_MARGIN = 1.96 * math.sqrt(2)
"""In noise deviations, for the difference of two levels."""

_PLACES = ("onset", "peak", "end")


@dataclass(frozen=True, kw_only=True)
class Wave:
    """One rise and fall.

    Attributes
    ----------
    onset, peak, end
        Indices into the counts. `end` is the first one after the wave.
    onset_time, peak_time, end_time
        Their times, if there are any. A wave that lasts to the end of the data has no `end_time`.
    total
        The sum of the counts as they were reported, with dumps and corrections.
    peak_level, trough_level
        The smoothed count in a step, at the peak and in the trough before it.
    rise, rise_interval
        The factor between those two, with the floor added to both, and a range for its noise.
    under_way, ongoing
        Whether the wave began before the data did, and whether it has yet to fall. The first has no
        trough or rise.
    receding
        Whether it was still falling, from well above the floor, when the data ended. Its end and
        total will then move.
    """

    onset: int
    peak: int
    end: int
    total: float
    onset_time: Time | None
    peak_time: Time | None
    end_time: Time | None
    peak_level: float
    trough_level: float | None
    rise: float | None
    rise_interval: tuple[float, float] | None
    under_way: bool
    ongoing: bool
    receding: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Waves(Result):
    """A sequence of `Wave`. `swing` is the factor by which the level had to rise and fall."""

    series: Series
    swing: float
    _counts: Counts
    _level: Level
    _turns: Ints

    finding: ClassVar[str] = "had waves"

    def __len__(self) -> int:
        return len(self._turns)

    def __iter__(self) -> Iterator[Wave]:
        return iter(self.waves)

    def __getitem__(self, position: int) -> Wave:
        return self.waves[position]

    @cached_property
    def waves(self) -> tuple[Wave, ...]:
        rows = self._counts.steps.searchsorted(self._turns[:, 1:4]).tolist()
        return tuple(map(self._wave, self._turns.tolist(), rows, strict=False))

    @property
    def total(self) -> float:
        """The sum of the waves' totals."""
        return sum(wave.total for wave in self)

    @property
    def level(self) -> Floats:
        """The smoothed count at each row, and NaN where no count is known yet or any more."""
        steps, smooth = self._counts.steps, self._level.smooth
        return np.interp(steps, np.arange(len(smooth)), smooth, left=np.nan, right=np.nan)

    def lines(self) -> Iterator[str]:
        yield self._verdict()
        phrase = self.series.phrase
        for wave in self:
            onset = "under way at the start" if wave.under_way else f"began {phrase(wave.onset)}"
            height = f"about {text.number(wave.peak_level, beside=wave.peak_level)}"
            top = "highest so far" if wave.ongoing else "peaked"
            end = "ongoing" if wave.ongoing else f"ended {phrase(wave.end)}"
            end = f"still falling; {end} if it falls no further" if wave.receding else end
            yield (
                f"  {onset}, {top} {phrase(wave.peak)} ({height} a {self._counts.unit}), {end}; "
                f"total {self._total(wave)}"
            )

    def table(self) -> Mapping[str, Sequence[Any]]:
        names = (each.name for each in fields(Wave))
        return split_intervals({name: [getattr(wave, name) for wave in self] for name in names})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the counts and their level, with each wave shaded."""
        series, counts = self.series, self._counts
        inside = (counts.steps >= 0) & (counts.steps < len(counts.values))
        return draw_waves(
            ax,
            times=None if series.times is None else series.times.clock,
            time_name="index" if series.times is None else text.printable(series.times.name or ""),
            name=f"count a {counts.unit}",
            counts=np.where(inside, counts.values.take(counts.steps, mode="clip"), np.nan),
            level=self.level,
            repaired=np.isin(counts.steps, self._level.dumps),
            waves=[(wave.onset, wave.peak, min(wave.end, len(series) - 1)) for wave in self],
            tags=[f"{series.label(wave.peak)}\n{self._total(wave)} in all" for wave in self],
            title=self._verdict(),
        )

    def _verdict(self) -> str:
        found = text.count(len(self), "wave") if len(self) else "no wave"
        return f"{found} in {text.count(len(self._counts.values), self._counts.unit)}"

    def _total(self, wave: Wave) -> str:
        """Cases are told in full, and rates by their leading digits."""
        whole = self._counts.case >= 1 and abs(wave.total) < text.PLAIN_RANGE[1]
        return f"{wave.total:,.0f}" if whole else text.number(wave.total)

    def _wave(self, turns: list[int], rows: list[int]) -> Wave:
        (before, first, top, stop, after), (onset, peak, end) = turns, rows
        smooth, floor = self._level.smooth, self._level.floor
        trough = None if before < 0 else smooth.item(before)
        rise = None if trough is None else (smooth.item(top) + floor) / (trough + floor)
        margin = math.exp(RISE_MARGIN * self._level.noise)
        return Wave(
            onset=onset,
            peak=peak,
            end=end,
            total=float(self._counts.reported[first:stop].sum()),
            onset_time=self.series.time(onset),
            peak_time=self.series.time(peak),
            end_time=None if after < 0 else self.series.time(end),
            peak_level=smooth.item(top),
            trough_level=trough,
            rise=rise,
            rise_interval=None if rise is None else (rise / margin, rise * margin),
            under_way=before < 0,
            ongoing=after < 0,
            receding=bool(after == len(smooth) - 1 and smooth[after] > EDGE * smooth[top] + floor),
        )

    def _findings(self) -> Mapping[str, Any]:
        waves = [plain(wave) for wave in self]
        for wave in waves:
            for name in _PLACES:
                if wave[f"{name}_time"] is not None:
                    wave[f"{name}_time"] = self.series.plain_time(wave[name])
        return {"n": len(self.series), "swing": self.swing, "waves": waves}
