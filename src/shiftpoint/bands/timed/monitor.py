"""Is the curve leaving its band now?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from shiftpoint.bands import conformal
from shiftpoint.bands.result import Side
from shiftpoint.bands.timed.cells import LEAST_SCORE, Cells
from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.native import as_frame
from shiftpoint.core.series import as_values
from shiftpoint.online.alarm import Alarm
from shiftpoint.online.detector import Detector
lazy from shiftpoint.bands.timed.result import TimeBand

SEEN, MISSING, WORST = range(3)
"""The places in the array `progress`."""

START = (0.0, 0.0, LEAST_SCORE)


@dataclass(frozen=True, kw_only=True)
class BandAlarm(Alarm):
    """The first time outside. `before` is the nearest edge of the band, and `after` the value."""

    variable: str
    side: Side
    pvalue: float

    def sentence(self, began: str, raised: str) -> str:
        value, edge = (
            text.number(each, beside=self.after - self.before) for each in (self.after, self.before)
        )
        return (
            f"{text.printable(self.variable)} left the band {raised}: it was {value}, {self.side}, "
            f"with the nearest edge at {edge}"
        )


class _Engine:
    """A band's cells and scores, how far the curve has come, and its worst score so far."""

    def __init__(self, cells: Cells, scores: Floats, level: float, names: list[str]) -> None:
        self.cells, self.scores, self.names = cells, scores, names
        self.limit, self.work_per_value = conformal.limit(scores, level), 10 * len(names)
        self.arrays: dict[str, Floats] = {
            "ordered": cells.ordered,
            "crowds": cells.crowds.astype(np.float64),
            "scales": cells.scales,
            "scores": scores,
            "progress": np.array(START),
        }

    @property
    def seen(self) -> int:
        return int(self.arrays["progress"][SEEN])

    @property
    def missing(self) -> int:
        return int(self.arrays["progress"][MISSING])

    @property
    def statistic(self) -> float:
        return float(self.arrays["progress"][WORST])

    def feed(
        self, values: Floats, weights: Floats | None, start: int, stop: int
    ) -> tuple[int, Alarm | None]:
        width, progress, alarm = len(self.names), self.arrays["progress"], None
        flat, first = values[start:stop].ravel(), self.seen * width
        scores = self.cells.score(flat[None], first)[0]
        worst = np.fmax.reduce(scores, initial=self.statistic)
        if self.statistic <= self.limit < worst:
            row = int((scores > self.limit).argmax()) // width
            place = row * width + int(np.nanargmax(scores.reshape(-1, width)[row]))
            alarm = self._alarm(first + place, float(flat[place]), float(scores[place]))
        progress[:] = self.seen + stop - start, self.missing + np.isnan(flat).sum(), worst
        return stop, alarm

    def restore(self, arrays: dict[str, Floats]) -> bool:
        progress, cells = arrays["progress"], self.cells
        count = len(cells.ordered)
        self.arrays["progress"] = progress
        return bool(
            cells.ordered.ndim == 2
            and cells.crowds.shape == cells.scales.shape == (count,)
            and cells.ordered.shape[1:] == self.scores.shape
            and ((cells.crowds >= 0) & (cells.crowds <= cells.counts)).all()
            and progress.shape == (3,)
            and (progress >= START).all()
            and progress[SEEN] * len(self.names) <= count
        )

    def _alarm(self, cell: int, value: float, score: float) -> BandAlarm:
        index, axis = divmod(cell, len(self.names))
        side, edge = self.cells.locate(cell, self.limit, value)
        return BandAlarm(
            index=index,
            change_index=index,
            known_at=index,
            direction="rise" if value > edge else "fall",
            before=edge,
            after=value,
            statistic=score,
            variable=self.names[axis],
            side=side,
            pvalue=float(conformal.pvalues(self.scores, score)),
        )


class BandMonitor(Detector):
    """Reads a curve time by time, and alarms once, when it first leaves a calibrated band.

    The chance that it ever alarms on a curve like those of the ensemble is 1 - `level`. It takes
    a number for each time, or a row if there are several variables. It is saved with its band.

    Examples
    --------
    >>> import shiftpoint
    >>> monitor = shiftpoint.band([[start, start + 1] for start in range(20)]).monitor()
    >>> monitor.update(9), monitor.update(50).side
    (None, 'above')
    """

    _engine: _Engine

    def __init__(self, band: TimeBand) -> None:
        if getattr(band, "scores", None) is None or not hasattr(band, "cells"):
            raise InputError("a monitor needs the default band in time, which is calibrated")
        assert band.scores is not None
        self._start(band.cells, band.scores, band.level, list(band.ensemble.names))

    @property
    def horizon(self) -> int:
        """The number of times that the band covers. Reading more is an error."""
        return len(self._engine.cells.ordered) // len(self._engine.names)

    @property
    def pvalue(self) -> float:
        """Of the curve so far."""
        return float(conformal.pvalues(self._engine.scores, self.statistic))

    def fresh(self, **changes: Any) -> Self:
        header, arrays = self._state()
        if unknown := changes.keys() - {"level"}:
            raise InputError(f"a band's monitor can change its level, but not {min(unknown)}")
        return self._from_state(header | changes, arrays | {"progress": np.array(START)})

    def _start(self, cells: Cells, scores: Floats, level: float, variables: list[str]) -> None:
        conformal.check_enough(level := conformal.check_level(level), len(scores))
        super().__init__(_Engine(cells, scores, level, variables), level=level, variables=variables)
        self._width = len(variables) if len(variables) > 1 else None

    def _values(self, xs: object) -> Floats:
        frame, names = as_frame(xs), self._engine.names
        if frame is not None and set(names) <= set(frame.columns):
            return np.column_stack([as_values(frame[name].to_native()) for name in names])
        return super()._values(xs)

    def _prepare(self, values: Floats) -> tuple[Floats, Floats | None]:
        if self.seen + len(values) > self.horizon:
            raise InputError(
                f"the band covers {text.count(self.horizon, 'time')}, and this would make "
                f"{self.seen + len(values):,}; fit a band to longer curves"
            )
        return values, None

    @classmethod
    def _from_state(cls, header: Mapping[str, Any], arrays: dict[str, Floats]) -> Self:
        monitor = cls.__new__(cls)
        cells = Cells(arrays["ordered"], arrays["crowds"].astype(np.int64), arrays["scales"])
        monitor._start(cells, arrays["scores"], header["level"], list(header["variables"]))
        if not monitor._restore(arrays):
            raise ValueError("the arrays do not fit the band")
        return monitor
