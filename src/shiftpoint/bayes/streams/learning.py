"""A stream with no prior. What is learnt value by value is checked on them all before an alarm."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from shiftpoint.bayes.forecast import Forecast, mix
from shiftpoint.bayes.recursion.filter import RECALL, Filter
from shiftpoint.bayes.recursion.forward import THRESHOLD
from shiftpoint.core.arrays import Floats
from shiftpoint.models.priors.model import Predictive
from shiftpoint.models.priors.student import student_law
from shiftpoint.online.alarm import Alarm, alarm_at, sharpened
from shiftpoint.online.storage import are_counts

# The counters. The filter's own clock skips missing values, and begins anew with each replay.
# A change that was DENIED is looked at again with the next lesson, and not before.
SEEN, MISSING, NEXT_LESSON, PAST_EVIDENCE, EARLIEST, DENIED, COUNTERS = range(7)

AHEAD = 256
"""Values that are scaled at once. Those after an alarm have to be scaled again."""


class Scale(Protocol):
    """Turns values into the rows of a model. Both are learnt from the stream."""

    arrays: dict[str, Floats]
    first_lesson: float
    """After so many values, and whenever they have doubled, everything is learnt again."""

    def learn(self, values: Floats, indices: Floats) -> tuple[Predictive, Floats]:
        """Start from these values, of which there may be none. Return the model and their rows."""

    def rows(self, values: Floats, indices: Floats) -> Floats:
        """The rows of the next values, which are then among those that were read."""

    def upholds(self, values: Floats, split: int) -> bool:
        """Whether a change that the filter is sure of should raise an alarm."""

    def unscale(self, scaled: Floats, values: Floats) -> Floats:
        """The reverse, given the latest values."""

    def next_row(self) -> Floats:
        """That of a value whose scaled size is 0."""

    def is_sound(self) -> bool: ...


class Learning:
    """An engine that restarts from each change."""

    def __init__(
        self, scale: Scale, make: Callable[[Predictive, int], Filter], threshold: float
    ) -> None:
        self._scale, self._make, self._threshold = scale, make, threshold
        # The history is a ring of values above their indices, by the filter's clock.
        self._counters, self._history = np.zeros(COUNTERS), np.zeros((2, RECALL))
        self._replay(np.empty(0), np.empty(0))

    @property
    def arrays(self) -> dict[str, Floats]:
        return self.filter.arrays | self._own_arrays()

    @property
    def seen(self) -> int:
        return int(self._counters[SEEN])

    @property
    def missing(self) -> int:
        return int(self._counters[MISSING])

    @property
    def statistic(self) -> float:
        return self.filter.recent

    @property
    def log_evidence(self) -> float:
        return float(self._counters[PAST_EVIDENCE]) + self.filter.log_evidence

    @property
    def work_per_value(self) -> int:
        return self.filter.work_per_row(0)

    def feed(
        self, values: Floats, weights: Floats | None, start: int, stop: int
    ) -> tuple[int, Alarm | None]:
        running, counters = self.filter, self._counters
        due = counters[NEXT_LESSON] - running.seen
        values = values[start : min(stop, start + int(max(min(AHEAD, due), 1))), 0]
        places = np.flatnonzero(values == values)
        known, indices = values[places], places + counters[SEEN]
        slots = np.arange(running.seen, running.seen + len(known)) % RECALL
        running.clock[THRESHOLD] = threshold = np.inf if counters[DENIED] else self._threshold
        read = running.advance(self._scale.rows(known, indices), 0, len(known))
        self._history[:, slots[:read]] = known[:read], indices[:read]
        doubted = read and (running.recent > threshold or read >= due)
        passed = int(places[read - 1]) + 1 if doubted else len(values)
        counters[SEEN] += passed
        counters[MISSING] += passed - read
        return start + passed, self._confirm() if doubted else None

    def restore(self, arrays: dict[str, Floats]) -> bool:
        for name, own in self._own_arrays().items():
            own[:] = arrays.pop(name)
        counters, history = self._counters, self._history
        counted = are_counts(counters[[SEEN, MISSING, EARLIEST]], history[1])
        known = np.isfinite(history).all() and not np.isnan(counters).any()
        return bool(counted and known) and self.filter.restore(arrays) and self._scale.is_sound()

    def forecast(self, row: Floats, level: float) -> Forecast | None:
        values, row = self._latest()[0], self._scale.next_row()
        if not len(values) or np.isnan(row).any():
            return None
        weights, statistics = self.filter.ahead(row)
        laws = [student_law(statistics)]
        return mix(weights, laws, level, lambda scaled: self._scale.unscale(scaled, values))

    def _own_arrays(self) -> dict[str, Floats]:
        return self._scale.arrays | {"own": self._counters, "history": self._history}

    def _latest(self) -> Floats:
        seen = self.filter.seen
        return self._history.take(np.arange(max(seen - RECALL, 0), seen) % RECALL, axis=1)

    def _confirm(self) -> Alarm | None:
        """Alarm if the change stays once all is learnt from the latest values, and is upheld."""
        values, indices = self._latest()
        if self._scale.first_lesson < np.inf:
            self._replay(values, indices)
        else:
            self._scale.learn(values, indices)  # it has run ahead of the filter
            self._counters[NEXT_LESSON], self._counters[DENIED] = np.inf, False
        if self.filter.recent <= self._threshold:
            return None
        split = self.filter.heaviest_recent() - (self.filter.seen - len(values))
        if not self._scale.upholds(values, split):
            self._counters[NEXT_LESSON] = self.filter.seen + (len(values) - split) // 2
            self._counters[DENIED] = True
            return None
        split, last = sharpened(values, split), int(indices[-1])
        facts = {"index": last, "known_at": last, "statistic": self.filter.recent}
        alarm = alarm_at(values, split, "both", change_index=int(indices[split]), **facts)
        self._counters[EARLIEST] = last + 1
        self._replay(values[split:], indices[split:])
        # In a constant only the random keys differ.
        return alarm if alarm.before != alarm.after else None

    def _replay(self, values: Floats, indices: Floats) -> None:
        evidence = self.log_evidence if len(values) else 0.0
        model, rows = self._scale.learn(values, indices)
        self._history[:, : len(values)] = values, indices
        self.filter, read = self._make(model, rows.shape[1]), 0
        self.filter.count_from(int(np.searchsorted(indices, self._counters[EARLIEST])))
        while read < len(rows):
            read = self.filter.advance(rows, read, len(rows))
        lesson = max(self._scale.first_lesson, 2 * len(values))
        self._counters[NEXT_LESSON] = lesson if lesson < 2 * RECALL else np.inf
        self._counters[DENIED] = False
        self._counters[PAST_EVIDENCE] = evidence - self.filter.log_evidence
