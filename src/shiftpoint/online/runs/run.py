"""The state of a self-starting detector."""

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.online.alarm import Alarm, alarm_at, sharpened
from shiftpoint.online.runs import loop
from shiftpoint.online.runs.loop import ARRIVED, HELD, INDICES, PUSHED, RAW, SEEN, SPLIT, STORED
from shiftpoint.online.runs.whitening import FILTER_SIZE, LAGS, ORDER, close_run
from shiftpoint.online.statistics.window import STRENGTHS, WORK_ROWS, Statistic
from shiftpoint.online.storage import are_counts

WINDOW = 500
"""Enough to show a shift of a third of a deviation, at a cost that does not grow."""

STARTUP = 20

_UNIT_SCALE = np.ones(1)


class Run:
    """A statistic on the innovations of the values since the last alarm.

    `limits` has the run lengths at which blocks start, above the strength that alarms in each.
    With no `window`, the arrays grow with the run.
    """

    def __init__(
        self,
        statistic: Statistic,
        limits: Floats,
        *,
        options: Floats | None = None,
        window: int | None = WINDOW,
        startup: int = STARTUP,
        independent: bool = False,
        replay: bool = False,
        seed: int = 0,
    ) -> None:
        self._statistic, self._replay, self._grows = statistic, replay, window is None
        self._extras = np.empty(0) if options is None else options
        whitens = statistic.data == "any"
        doubt = statistic.doubt if whitens else 1.0
        self._options = np.array(
            [startup, seed, not independent, whitens, doubt, statistic.steps], float
        )
        self._advance = loop.run_loop(statistic.push, statistic.scan)
        size = window or max(WINDOW, startup)
        self.arrays = {
            "counters": np.zeros(loop.COUNTERS),
            "whitener": np.zeros(FILTER_SIZE),
            "history": np.zeros((3, size + LAGS + loop.SPARE)),
            "work": np.zeros((WORK_ROWS, size + 1)),
            "limits": limits,
        }
        self._bind()

    @property
    def seen(self) -> int:
        return int(self._counters[SEEN])

    @property
    def missing(self) -> int:
        return int(self._counters[loop.MISSING])

    @property
    def work_per_value(self) -> int:
        return self._window

    @property
    def statistic(self) -> float:
        if not self._counters[HELD]:
            return 0.0
        scan = loop.current_strength(self._statistic.scan)
        return self._value(
            scan(self.arrays["work"].copy(), self._tables, int(self._counters[HELD]))
        )

    @property
    def suspected(self) -> int:
        """The number of values since a change that has just passed the limit, or 0."""
        split = self._counters[SPLIT]
        return int(self._counters[HELD] - split) if split else 0

    @property
    def latest(self) -> Floats:
        """The values of the run that are within the window."""
        return self.arrays["history"][RAW, : int(self._counters[ARRIVED])][-self._window :]

    def feed(
        self, values: Floats, scales: Floats | None, start: int, stop: int
    ) -> tuple[int, Alarm | None]:
        position = self.advance(values, scales, start, stop)
        return position, self.close() if self._counters[SPLIT] else None

    def advance(self, values: Floats, scales: Floats | None, start: int, stop: int) -> int:
        """Read up to a `suspected` change. The run goes on unless it is then closed."""
        if self._grows:
            if self._counters[STORED] == self._window:
                self._resize(2 * self._window)
            stop = min(stop, start + self._window - int(self._counters[STORED]))
        scales = _UNIT_SCALE if scales is None else scales
        return self._advance(*self._bound, values, scales, start, stop)

    def close(self) -> Alarm:
        """Describe the change, and begin the next run."""
        counters, history = self._counters, self.arrays["history"]
        arrived, split = int(counters[ARRIVED]), int(counters[SPLIT])
        first = arrived - int(counters[HELD])
        strength = self.arrays["work"].item(STRENGTHS, split)
        if self._statistic.close:
            self._statistic.close(self.arrays["work"], split, int(counters[HELD]))
        if self._options[loop.LEARNS] and self._statistic.sees != "spread":
            split = sharpened(history[RAW, first:arrived], split)
        change = first + split
        alarm = alarm_at(
            history[RAW, first:arrived],
            split,
            self._statistic.sees,
            index=int(history[INDICES, arrived - 1]),
            change_index=int(history[INDICES, change]),
            statistic=self._value(strength),
            known_at=self.seen - 1,
        )
        kept = history[:, change if self._replay else arrived : int(counters[STORED])].copy()
        history[:, : kept.shape[1]] = kept
        counters[STORED], counters[ARRIVED:] = kept.shape[1], 0
        close_run(self.arrays["whitener"])
        return alarm

    def restore(self, arrays: dict[str, Floats]) -> bool:
        if self._grows and arrays["work"].ndim == 2 and arrays["work"].shape[1] > self._window:
            self._resize(arrays["work"].shape[1] - 1)
        limits = arrays["limits"]
        if limits.ndim != 2 or len(limits) != 2 or not limits.size:
            return False
        if any(
            arrays[name].shape != own.shape for name, own in self.arrays.items() if name != "limits"
        ):
            return False
        self.arrays = arrays
        self._bind()
        counters, order = self._counters, arrays["whitener"][ORDER]
        sums = arrays["work"][:STRENGTHS]
        return bool(
            are_counts(np.delete(counters, loop.NEXT_FIT), arrays["history"][INDICES], order)
            and all(np.isfinite(each).all() for each in (arrays["whitener"], arrays["history"]))
            and not any(np.isnan(each).any() for each in (limits, counters, sums))
            and counters[HELD] <= min(counters[PUSHED], self._window)
            and counters[PUSHED] <= counters[ARRIVED] <= counters[STORED]
            and counters[STORED]
            <= min(arrays["history"].shape[1], counters[ARRIVED] + self._window)
            and order <= min(LAGS, counters[PUSHED])
            and (arrays["history"][loop.SCALES, : int(counters[STORED])] > 0).all()
            and self._statistic.is_sound(arrays["work"], int(counters[HELD]))
        )

    @property
    def _window(self) -> int:
        return int(self.arrays["work"].shape[1]) - 1

    def _bind(self) -> None:
        counters, whitener, history, work, limits = (
            self.arrays[name] for name in ("counters", "whitener", "history", "work", "limits")
        )
        self._counters, self._tables = counters, self._statistic.tables(self._window, self._extras)
        self._bound = counters, whitener, history, work, self._tables, limits, self._options

    def _resize(self, window: int) -> None:
        more = ((0, 0), (0, window - self._window))
        self.arrays |= {name: np.pad(self.arrays[name], more) for name in ("history", "work")}
        self._bind()

    def _value(self, strength: float) -> float:
        return float(self._statistic.value(np.asarray(strength)))
