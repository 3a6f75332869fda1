"""A stream under a model whose parameters are all given."""

import numpy as np

from shiftpoint.bayes.forecast import Forecast, mix
from shiftpoint.bayes.recursion.filter import Filter
from shiftpoint.bayes.recursion.forward import FEWEST, OBSERVED, RECENT, WINDOW
from shiftpoint.bayes.rows import lead_in, with_lags
from shiftpoint.core.arrays import Floats
from shiftpoint.models.priors.model import BayesianModel
from shiftpoint.online.alarm import Alarm, alarm_at

# The engine's own state: how many values served as lags only, how many were missing if there are
# lags, the start of the current regime, and the latest values.
PASSED, MISSING, REGIME, LATEST = range(4)

CLEAR = 5.0
"""The prior takes a long gap for a change. Soon after one, a mean must move so many standard
errors, which is about what an alarm takes without a gap."""


class Textbook:
    """An engine that never restarts. After an alarm, only later starts count towards the next."""

    def __init__(self, model: BayesianModel, running: Filter, threshold: float) -> None:
        self.filter, self._model, self._threshold = running, model, threshold
        self._own, self._lead_in = np.zeros(LATEST + model.lags), lead_in(model)
        self._lags = model.lags

    @property
    def arrays(self) -> dict[str, Floats]:
        return self.filter.arrays | {"own": self._own}

    @property
    def seen(self) -> int:
        return self.filter.seen + int(self._own[PASSED])

    @property
    def missing(self) -> int:
        unread = self.filter.seen - self.filter.clock[OBSERVED]
        return int(self._own[MISSING] if self._model.lags else unread)

    @property
    def statistic(self) -> float:
        return self.filter.recent

    @property
    def log_evidence(self) -> float:
        return self.filter.log_evidence

    @property
    def work_per_value(self) -> int:
        return self.filter.work_per_row(1000)

    def feed(
        self, rows: Floats, weights: Floats | None, start: int, stop: int
    ) -> tuple[int, Alarm | None]:
        running = self.filter
        if not self._lags:
            position = running.advance(rows, start, stop)
        else:
            position = start + self._advance_with_lags(rows[start:stop, 0])
        return position, self._alarm() if running.clock[RECENT] > self._threshold else None

    def restore(self, arrays: dict[str, Floats]) -> bool:
        self._own[:] = arrays.pop("own")
        return self.filter.restore(arrays) and 0 <= self._own[PASSED] <= self._lead_in

    def forecast(self, row: Floats, level: float) -> Forecast | None:
        """`row` has 0 for the value. There is no forecast while a lag is not known."""
        row = np.append(row, self._own[LATEST:][::-1])
        if np.isnan(row).any() or self._own[PASSED] < self._lead_in:
            return None
        weights, statistics = self.filter.ahead(row)
        return mix(weights, self._model.law(statistics, row), level)

    def _advance_with_lags(self, values: Floats) -> int:
        values = values[: self.filter.recall.shape[0]]  # an alarm would waste any more
        rows = with_lags(values, self._own[LATEST:])
        passed = min(self._lead_in - int(self._own[PASSED]), len(rows))
        read = self.filter.advance(rows, passed, len(rows))
        self._own[PASSED] += passed
        self._own[MISSING] += np.isnan(values[:read]).sum()
        self._own[LATEST:] = rows[read - 1, -2::-1]
        return read

    def _alarm(self) -> Alarm | None:
        running, model = self.filter, self._model
        kept = running.kept_rows()
        if kept[-1, -1] < running.seen - 1:  # the latest row is missing
            return None
        start = running.heaviest_recent()
        split = int(np.searchsorted(kept[:, -1], start))
        first = min(int(np.searchsorted(kept[:, -1], self._own[REGIME])), split - FEWEST)
        kept, split = kept[first:], split - first
        values, positions = kept[:, : model.columns], kept[:, -1]
        if model.exposure is not None:
            values = values * model.exposure / kept[:, 1:2]
        window = int(running.clock[WINDOW])
        after_gap = np.diff(positions[-1 - window :]).max() > window
        if after_gap and _shifts(values, split).max() < CLEAR:
            return None
        alarm = alarm_at(
            values[:, _shifts(values, split).argmax() if model.columns > 1 else 0],
            split,
            "level" if model.description.name == "mean" else "both",
            index=self.seen - 1,
            change_index=int(positions[split]) + self._lead_in,
            statistic=running.recent,
            known_at=self.seen - 1,
        )
        self._own[REGIME] = positions[split]
        running.count_from(running.seen)
        return alarm


def _shifts(values: Floats, split: int) -> Floats:
    """How far each column's mean moved, in standard errors."""
    before, after = values[:split], values[split:]
    noise = before.std(axis=0) * (1 / len(before) + 1 / len(after)) ** 0.5
    return np.asarray(np.abs(after.mean(axis=0) - before.mean(axis=0)) / (noise + 1e-150))
