"""Are the channels beginning to move differently together? `detect` for a stream."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist, geometric_mean
from typing import Any

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_count
from shiftpoint.core.memory import split_noise
from shiftpoint.core.result import plain
from shiftpoint.online.alarm import Alarm, sharpened
from shiftpoint.online.detector import LEAST_ARL0, MOST_ARL0, check_arl0
from shiftpoint.online.runs.limits import Design, limits_for
from shiftpoint.online.runs.run import WINDOW, Run
from shiftpoint.online.statistics.registry import STATISTICS
from shiftpoint.topology import gaps
from shiftpoint.topology.embedding import LEARNING_WINDOWS
from shiftpoint.topology.recipe import DECIMALS, Recipe
from shiftpoint.topology.stream import WindowEngine, WindowMonitor

MOST_COLUMNS = 1000
"""Each has a chart of 50 kB."""

CHART = Design("mann_whitney")

BENDING = 4
"""The power of the features' typical inflation that discounts a step. At 1 it would allow for their
memory alone; simulated oscillators near their threshold need this much to keep the `arl0`."""

SETTLING = 4
"""Windows that a transition may take. They would pass for wandering, and delay its alarm."""


@dataclass(frozen=True, kw_only=True)
class TippingAlarm(Alarm):
    """An `Alarm` on the feature that `column` names."""

    column: str

    def sentence(self, began: str, raised: str) -> str:
        return f"{self.column} {super().sentence(began, raised)}"


class TippingMonitor(WindowMonitor):
    """Watch rows of channels for a change in how they move together. It needs no labels.

    Each feature of disjoint windows has a self-starting Mann-Whitney chart, which learns its level
    and autocorrelation. The first to alarm is named, if the step stands out from the wandering of
    all features, and all then begin again. The first 20 windows of a run only teach.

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
            arrays |= {f"{number}/{name}": array for name, array in chart.arrays.items()}
        return header, arrays

    def _restore(self, arrays: dict[str, Floats]) -> bool:
        assert isinstance(self._engine, _Charts)
        return all(
            chart.restore({name: arrays.pop(f"{number}/{name}") for name in chart.arrays})
            for number, chart in enumerate(self._engine.charts)
        ) and super()._restore(arrays)


class _Charts(WindowEngine):
    """The first chart is on the gaps. It is the quickest to alarm, and restarts all in silence."""

    def __init__(self, recipe: Recipe, channels: int, arl0: float) -> None:
        learns = recipe.embeds and not recipe.delay
        super().__init__(
            recipe, recipe.rows, channels, recipe.rows * (LEARNING_WINDOWS if learns else 1)
        )
        columns = len(recipe.chosen.names)
        on_gaps, shared = max(arl0 / 2, LEAST_ARL0), min(arl0 * columns, MOST_ARL0)
        self._limits = [limits_for(CHART, on_gaps), *[limits_for(CHART, shared)] * columns]
        self._least_step = -NormalDist().inv_cdf(0.5 / shared)
        self._restart()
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
            if alarm := self._chart(np.append(lacking[k], values[k]), lasts[k], ends[k]):
                yield alarm

    def _restart(self) -> None:
        statistic = STATISTICS[CHART.statistic]
        self.charts = [Run(statistic, each, options=CHART.options) for each in self._limits]

    def _chart(self, values: Floats, last_row: int, end: int) -> Alarm | None:
        """Give each chart its value of one window."""
        for number, chart in enumerate(self.charts):
            chart.advance(values, None, number, number + 1)
        on_gaps, *charts = self.charts
        if on_gaps.suspected:
            self._restart()
            return None
        names = self.recipe.chosen.names
        named = [pair for pair in zip(charts, names, strict=True) if pair[0].suspected]
        if not named:
            return None
        chart, column = max(named, key=lambda pair: pair[0].statistic)
        split = sharpened(chart.latest, len(chart.latest) - chart.suspected)
        if not _stands_out(np.array([each.latest for each in charts]), split, self._least_step):
            return None
        alarm = chart.close()
        self._restart()
        began = int(self.arrays["first_rows"][alarm.change_index % WINDOW])
        rows: dict[str, Any] = {"index": int(last_row), "change_index": began, "known_at": int(end)}
        return TippingAlarm(**vars(alarm) | rows, column=column)


def _stands_out(run: Floats, split: int, least: float) -> bool:
    """Whether any feature's step is over `least` errors, allowing for the wandering of them all.

    A chart sees only its own feature, which may lie still until a drifting state passes a bend,
    and then leap. `run` has a row for each feature.
    """
    before, after = run[:, :split], run[:, split + min(SETTLING, (run.shape[1] - split) // 3) :]
    early, late = before.shape[1], after.shape[1]
    first, second = before.var(axis=1), after.var(axis=1)
    # A leap often brings more noise, which a pooled variance would understate.
    pooled = (early * first + late * second) / (early + late - 2) * (1 / early + 1 / late)
    variances = np.maximum(pooled, first / early + second / max(late - 1, 1))
    inflation = geometric_mean(
        split_noise(each, split).typical for each in np.hstack((before, after))
    )
    steps = after.mean(axis=1) - before.mean(axis=1)
    return bool((steps**2 > least**2 * inflation**BENDING * variances).any())
