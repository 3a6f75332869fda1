"""A band in time."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.bands.conformal import check_enough, check_level
from shiftpoint.bands.input.curves import Ensemble
from shiftpoint.bands.input.observed import align, shared_places
from shiftpoint.bands.result import Band, Check, Exit, records
from shiftpoint.bands.timed.cells import Cells
from shiftpoint.core import text
from shiftpoint.core.arrays import Bools, Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Settings
lazy from shiftpoint.bands.timed.monitor import BandMonitor
lazy from shiftpoint.draw.bands import Variable, draw_band

NARROW_GAP = 0.05
"""Of a band's width. Chance leaves narrower gaps near the edges, which are no sign of modes."""

MOST_PANELS = 6
"""As many variables as stay readable in one picture."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TimeBand(Band):
    """For each time and variable, the intervals in which a new curve runs."""

    cells: Cells

    @cached_property
    def intervals(self) -> list[list[Floats]]:
        """By time and then variable, rows of (low, high). What is not judged is unbounded."""
        length, width = self.ensemble.values.shape[1:]
        return [
            [self.cells.intervals(time * width + axis, self._reach) for axis in range(width)]
            for time in range(length)
        ]

    @property
    def lower(self) -> Floats:
        """The lowest edge: for each time, or of shape (times, variables) if there are several."""
        return self._edge(0)

    @property
    def upper(self) -> Floats:
        """The highest edge, like `lower`. The band may have gaps between the two."""
        return self._edge(-1)

    def at(self, level: float) -> Self:
        """The band at another level, from the same fit. Such bands are nested."""
        if not self.calibrated:
            raise InputError("only the default band serves every level; call band again")
        check_enough(level := check_level(level), len(self.ensemble))
        return replace(self, level=level, settings=Settings(**{**self.settings, "level": level}))

    def monitor(self) -> BandMonitor:
        """A monitor that reads a curve from its first time on, and alarms when it leaves."""
        return BandMonitor(self)

    def overlap(self, other: TimeBand) -> dict[str, float]:
        """For each variable, the total length that is in both bands over that in either."""
        if not isinstance(other, TimeBand) or other.ensemble.names != self.ensemble.names:
            raise InputError("overlap compares two bands in time, with the same variables")
        places = shared_places(self.ensemble, other.ensemble)
        both, either = np.zeros((2, len(self.ensemble.names)))
        for time in np.flatnonzero(places < len(self.intervals)):
            for axis, theirs in enumerate(other.intervals[time]):
                own = self.intervals[places[time]][axis]
                if math.isfinite(total := np.diff(own).sum() + np.diff(theirs).sum()):
                    lows = np.maximum.outer(own[:, 0], theirs[:, 0])
                    common = (np.minimum.outer(own[:, 1], theirs[:, 1]) - lows).clip(0).sum()
                    both[axis] += common
                    either[axis] += total - common
        shares = both / np.where(either > 0, either, np.nan)
        return dict(zip(self.ensemble.names, shares.tolist(), strict=True))

    def lines(self) -> Iterator[str]:
        yield from super().lines()
        if self._reach == math.inf:
            yield "  it holds everything, since too many curves stand alone where all others agree"
            return
        for axis, name in enumerate(self.ensemble.names):
            times = np.unique(self._bars(axis)[:, 0]).astype(int).tolist()
            if outlines := {time: _outline(self.intervals[time][axis]) for time in times}:
                widest = max(outlines, key=lambda time: np.ptp(outlines[time]))
                pairs = outlines[widest].clip(min=self._floor(axis))
                ranges = (
                    " to ".join(text.number(end, beside=np.ptp(pairs) / 10) for end in pair)
                    for pair in pairs
                )
                split = sum(len(each) > 1 for each in outlines.values())
                yield (
                    f"  {text.printable(name)}: widest {self.ensemble.clock.phrase(widest)}, "
                    + text.listing(ranges)
                    + f"; divided at {split:,} of {text.count(len(times), 'time')}" * bool(split)
                )

    def table(self) -> Mapping[str, Sequence[Any]]:
        """A row for each interval of each variable at each time that is judged."""
        table: dict[str, list[Any]] = {"variable": [], "time": [], "lower": [], "upper": []}
        clock = self.ensemble.clock
        for axis, name in enumerate(self.ensemble.names):
            times, lows, highs = self._bars(axis).T.tolist()
            table["variable"] += [name] * len(times)
            table["time"] += [clock.plain(int(time)) for time in times]
            table["lower"] += lows
            table["upper"] += highs
        return table

    @property
    def _reach(self) -> float:
        return 1.0 if self.limit is None else self.limit

    def _edge(self, end: int) -> Floats:
        edges = np.array(
            [[pairs[end, end] if len(pairs) else np.nan for pairs in row] for row in self.intervals]
        )
        return edges if edges.shape[1] > 1 else edges[:, 0]

    def _bars(self, axis: int) -> Floats:
        """Rows of (time's index, low, high) where one variable is judged."""
        judged = np.flatnonzero(self.cells.crowds[axis :: len(self.ensemble.names)])
        bars = [(time, *pair) for time in judged for pair in self.intervals[time][axis]]
        return np.array(bars).reshape(-1, 3)

    def _floor(self, axis: int) -> float:
        """Words and pictures stop at 0 for a variable that is never negative."""
        return -math.inf if (self.ensemble.values[..., axis] < 0).any() else 0.0

    def _score(self, values: Floats) -> Floats:
        scores = self.cells.score(values.reshape(len(values), -1)).reshape(values.shape)
        if (blind := np.isnan(scores).all(axis=(1, 2))).any():
            which = "the observed curve" if len(values) == 1 else f"curve {blind.argmax()}"
            raise InputError(
                f"{which} has no value at a time in common with the band; check its times and "
                "its missing values"
            )
        return scores

    def _inside(self, curves: Ensemble) -> Bools:
        scores = self._score(align(self.ensemble, curves)[0])
        return np.asarray(~(scores > self._reach).any(axis=(1, 2)))

    def _check(self, curve: Ensemble) -> Check:
        model, (values, notes) = self.ensemble, align(self.ensemble, curve)
        scores, exits = self._score(values)[0], []
        worst = np.fmax.reduce(scores, axis=1)
        for time in np.flatnonzero(worst > self._reach).tolist():
            axis = int(np.nanargmax(scores[time]))
            value = float(values[0, time, axis])
            side, edge = self.cells.locate(time * len(model.names) + axis, self._reach, value)
            leaving = Exit(
                index=time,
                time=model.time(time),
                variable=model.names[axis],
                value=value,
                side=side,
                distance=abs(value - edge),
                ratio=float(worst[time] / self.limit) if self.limit and self.limit > 0 else None,
            )
            exits.append(leaving)
        if unseen := int((np.isnan(scores) & (self.cells.crowds > 0).reshape(scores.shape)).sum()):
            notes.append(
                f"the band covers {text.count(unseen, 'value')} that the observed curve lacks, "
                "so the verdict is cautious; a window fits the band to fewer times"
            )
        return Check(
            band=self,
            observed=Ensemble(values, model.times, model.variables),
            scores=worst,
            exits=tuple(exits),
            notes=(*self.notes, *notes),
            settings=self.settings,
        )

    def _draw(self, ax: Axes | None, title: str, check: Check | None) -> Axes:
        model, seen = self.ensemble, None if check is None else check.observed.values
        outside = np.zeros(model.values.shape[1:], dtype=bool)
        if seen is not None:
            outside = self._score(seen)[0] > self._reach
        # If there are too many variables, those that leave first are shown.
        leaving = np.where(outside.any(axis=0), outside.argmax(axis=0), len(outside))
        shown = np.sort(np.argsort(leaving, kind="stable")[:MOST_PANELS]).tolist()
        panels = [
            Variable(
                name=model.names[axis],
                curves=model.values[..., axis],
                bars=self._bars(axis),
                floor=self._floor(axis),
                observed=None if seen is None else seen[0, :, axis],
                exits=np.flatnonzero(outside[:, axis]).tolist(),
            )
            for axis in shown
        ]
        if len(shown) < len(model.names):
            title += f"; {len(shown)} of the variables"
        return draw_band(ax, model.clock.clock, model.clock.name or "", panels, self._name, title)

    def _findings(self) -> Mapping[str, Any]:
        return self._summary() | {"intervals": records(self.table())}


def _outline(pairs: Floats) -> Floats:
    """The intervals, joined across the gaps that are too narrow to speak of."""
    wide = np.flatnonzero(pairs[1:, 0] - pairs[:-1, 1] > NARROW_GAP * np.ptp(pairs))
    return np.column_stack((pairs[[0, *wide + 1], 0], pairs[[*wide, -1], 1]))
