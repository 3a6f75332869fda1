"""Are the channels beginning to move differently together? `detect` for a stream."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_count
from shiftpoint.core.memory import split_noise
from shiftpoint.core.result import plain
from shiftpoint.offline.default.screening import FEWEST
from shiftpoint.online.alarm import Alarm
from shiftpoint.online.detector import LEAST_ARL0, MOST_ARL0, check_arl0
from shiftpoint.online.models import ChangePointModel
from shiftpoint.online.runs.loop import RAW
from shiftpoint.online.runs.run import WINDOW
from shiftpoint.online.statistics.registry import STATISTICS
from shiftpoint.topology import gaps
from shiftpoint.topology.embedding import LEARNING_WINDOWS
from shiftpoint.topology.recipe import DECIMALS, Recipe
from shiftpoint.topology.stream import WindowEngine, WindowMonitor

MOST_COLUMNS = 1000
"""Each has a chart of 50 kB."""

WANDERS, CAUTION = 4.5, 5
"""Simulated: from that inflation on, charts need so many times the `arl0` to come near it."""


@dataclass(frozen=True, kw_only=True)
class TippingAlarm(Alarm):
    """An `Alarm` on the feature that `column` names."""

    column: str

    def sentence(self, began: str, raised: str) -> str:
        return f"{self.column} {super().sentence(began, raised)}"


class TippingMonitor(WindowMonitor):
    """Watch rows of channels for a change in how they move together. It needs no labels.

    Each feature of disjoint windows has a self-starting Mann-Whitney chart, which learns its level
    and autocorrelation. The first to alarm is named, and all then begin again. The first 20 windows
    of a run only teach.

    Parameters
    ----------
    channels
        The number of values in a row.
    arl0
        The mean number of windows, not rows, between false alarms.
    window, columns, **options
        As for `features`. An embedding without a `delay` first learns it from five windows.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> rows = rng.normal(size=(3500, 12))
    >>> rows[2500:] += rng.normal(size=(1000, 1))
    >>> alarm = TippingMonitor(12).update_many(rows)[0]
    >>> 2500 < alarm.index < 2700
    True
    """

    def __init__(
        self,
        channels: int,
        *,
        arl0: float = 500,
        window: int | None = None,
        columns: str | Sequence[str] = "compact",
        **options: Any,
    ) -> None:
        self._width, arl0 = check_count("channels", channels, least=1), check_arl0(arl0)
        recipe = Recipe.of(window=window, columns=columns, **options).for_channels(self._width)
        if len(recipe.chosen.names) > MOST_COLUMNS:
            raise InputError(f"a monitor takes at most {MOST_COLUMNS:,} columns; choose fewer")
        engine = _Charts(recipe, self._width, arl0)
        super().__init__(engine, channels=self._width, arl0=arl0, **plain(recipe.options))

    def _state(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        assert isinstance(self._engine, _Charts)
        header, arrays = super()._state()
        for number, chart in enumerate(self._engine.charts):
            arrays |= {f"{number}/{name}": array for name, array in chart._state()[1].items()}
        return header, arrays

    def _restore(self, arrays: dict[str, Floats]) -> bool:
        assert isinstance(self._engine, _Charts)
        return all(
            chart._restore({name: arrays.pop(f"{number}/{name}") for name in chart._state()[1]})
            for number, chart in enumerate(self._engine.charts)
        ) and super()._restore(arrays)


class _FeatureChart(ChangePointModel):
    """A feature leaps when a drifting state passes a bend, so a leap does count as memory."""

    _statistics = frozendict(mann_whitney=replace(STATISTICS["mann_whitney"], steps=False))


class _Charts(WindowEngine):
    """The first chart is on the gaps. It is the quickest to alarm, and restarts all in silence."""

    def __init__(self, recipe: Recipe, channels: int, arl0: float) -> None:
        learns = recipe.embeds and not recipe.delay
        super().__init__(
            recipe, recipe.rows, channels, recipe.rows * (LEARNING_WINDOWS if learns else 1)
        )
        columns = len(recipe.chosen.names)
        on_gaps, shared = max(arl0 / 2, LEAST_ARL0), min(arl0 * columns, MOST_ARL0)
        self._cautious = min(shared * CAUTION, MOST_ARL0)
        self.charts = [_FeatureChart(arl0=each) for each in [on_gaps, *[shared] * columns]]
        self._first = tuple(self.charts)
        # A chart counts the windows that it was given, and remembers `WINDOW` of them.
        self.arrays |= {"first_rows": np.zeros(WINDOW), "delay": np.array([recipe.delay or 0.0])}

    @property
    def statistic(self) -> float:
        return max(chart.statistic for chart in self.charts[1:])

    def restore(self, arrays: dict[str, Floats]) -> bool:
        if not super().restore(arrays) or not np.isfinite(arrays["first_rows"]).all():
            return False
        self.recipe = self.recipe.but(delay=int(arrays["delay"][0]) or None)
        return True

    def judge(self, rows: Floats, windows: Floats, ends: Ints) -> Iterator[Alarm]:
        if self.recipe.embeds and not self.recipe.delay:
            kept = len(self.arrays["recent"])
            if ends[-1] + 1 < kept:
                return
            self.recipe = self.recipe.for_values(rows[kept - self.seen :])
            self.arrays["delay"][0] = self.recipe.delay
            windows, ends = windows[ends + 1 >= kept], ends[ends + 1 >= kept]
        values = self.recipe.measure(windows).values.round(DECIMALS)
        lacking = np.isnan(windows).mean(axis=(1, 2)) + gaps.absent(windows).sum(axis=1)
        observed = np.asarray(~np.isnan(windows).all(axis=2))
        firsts = ends + 1 - self.stride + observed.argmax(axis=1)
        lasts = ends - observed[:, ::-1].argmax(axis=1)
        for k in np.flatnonzero(~np.isnan(values[:, 0])):
            self.arrays["first_rows"][self.charts[0].seen % WINDOW] = firsts[k]
            if alarm := self._chart([float(lacking[k]), *values[k].tolist()], lasts[k], ends[k]):
                yield alarm

    def _chart(self, values: list[float], last_row: int, end: int) -> Alarm | None:
        """Give each chart its value of one window."""
        seen = self.charts[0].seen
        earlier = [each._engine.arrays["history"][RAW, :seen].copy() for each in self.charts[1:]]
        on_gaps, *alarms = (chart.update(x) for chart, x in zip(self.charts, values, strict=True))
        if any(alarms) and not on_gaps and seen < WINDOW:  # a longer run has learnt its noise
            alarms = self._reconsider(np.column_stack((earlier, values[1:])), alarms)
        named = [pair for pair in zip(alarms, self.recipe.chosen.names, strict=True) if pair[0]]
        if on_gaps or named:
            self.charts = [chart.fresh() for chart in self._first]
        if on_gaps or not named:
            return None
        alarm, column = max(named, key=lambda pair: pair[0].statistic if pair[0] else 0)
        assert alarm
        began = int(self.arrays["first_rows"][alarm.change_index % WINDOW])
        rows: dict[str, Any] = {"index": int(last_row), "change_index": began, "known_at": int(end)}
        return TippingAlarm(**vars(alarm) | rows, column=column)

    def _reconsider(self, run: Floats, alarms: list[Alarm | None]) -> list[Alarm | None]:
        """If any feature wandered before, cautious charts read the run again, and take over.

        A chart sees only its own feature, which may lie still until the drifting state passes a
        bend. `run` has a row for each feature.
        """
        split = next(alarm.change_index for alarm in alarms if alarm)
        if split < FEWEST or all(
            split_noise(each[:split], split // 2).typical < WANDERS for each in run
        ):
            return alarms
        self.charts[1:] = [_FeatureChart(arl0=self._cautious) for _ in run]
        again = (chart.update_many(each) for chart, each in zip(self.charts[1:], run, strict=True))
        return [found[0] if found else None for found in again]
