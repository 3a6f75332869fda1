"""What the monitors of windows share: the latest rows, and the windows that new rows complete."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.native import EXACT_INTEGERS
from shiftpoint.core.progress import Progress, chunks, portion, reporting
from shiftpoint.online.alarm import Alarm
from shiftpoint.online.detector import Detector
from shiftpoint.topology.recipe import Recipe

SEEN, MISSING = range(2)


class WindowEngine(ABC):
    """Windows start at row 0 and every `stride` rows on, however the stream is cut into calls."""

    def __init__(self, recipe: Recipe, stride: int, channels: int, kept: int) -> None:
        self.recipe, self.stride = recipe, stride
        self.work_per_value = recipe.work(recipe.rows, channels) // stride + channels
        recipe.check_room(kept * channels, "the rows that the monitor keeps")
        self.arrays = {"counters": np.zeros(2), "recent": np.full((kept, channels), np.nan)}

    @property
    def seen(self) -> int:
        return int(self.arrays["counters"][SEEN])

    @property
    def missing(self) -> int:
        """The rows without any value."""
        return int(self.arrays["counters"][MISSING])

    @property
    @abstractmethod
    def statistic(self) -> float: ...

    @abstractmethod
    def judge(self, rows: Floats, windows: Floats, ends: Ints) -> Iterator[Alarm]:
        """Take in the new windows, which end at the indices `ends`, and are views of `rows`."""

    def read(self, values: Floats) -> list[Alarm]:
        recent, seen, window = self.arrays["recent"], self.seen, self.recipe.rows
        rows = np.concatenate((recent, values))
        end = max(seen + (window - 1 - seen) % self.stride, window - 1)
        alarms = []
        if end < seen + len(values):
            ends = np.arange(end, seen + len(values), self.stride)
            windows = self.recipe.windows(
                rows[len(recent) + end - seen - window + 1 :], self.stride
            )
            alarms = list(self.judge(rows, windows, ends))
        recent[:] = rows[len(values) :]
        self.arrays["counters"][SEEN] += len(values)
        if np.count_nonzero(absent := np.isnan(values)):
            self.arrays["counters"][MISSING] += absent.all(axis=1).sum()
        return alarms

    def feed(
        self, values: Floats, weights: Floats | None, start: int, stop: int
    ) -> tuple[int, Alarm | None]:
        return start + 1, next(iter(self.read(values[start : start + 1])), None)

    def restore(self, arrays: dict[str, Floats]) -> bool:
        if any(arrays[name].shape != own.shape for name, own in self.arrays.items()):
            return False
        self.arrays = arrays
        return (
            0 <= self.missing <= self.seen <= EXACT_INTEGERS
            and not np.isinf(arrays["recent"]).any()
        )


class WindowMonitor(Detector):
    """A detector that reads rows, and works out the windows of a whole chunk at once."""

    _engine: WindowEngine

    def _feed(self, values: Floats, weights: Floats | None, progress: Progress) -> list[Alarm]:
        alarms = []
        with reporting(progress):
            for start, stop in chunks(len(values), self._engine.work_per_value):
                with portion(start / len(values), stop / len(values)):
                    alarms += self._engine.read(values[start:stop])
        return alarms
