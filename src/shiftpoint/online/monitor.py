"""Is it changing now?"""

from typing import Any

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_count
from shiftpoint.core.progress import Progress
from shiftpoint.online.alarm import Alarm
from shiftpoint.online.detector import Detector, check_arl0, check_seed, check_threshold
from shiftpoint.online.runs.limits import in_log
from shiftpoint.online.runs.loop import MISSING
from shiftpoint.online.runs.run import Run
from shiftpoint.online.season import new_season, remove_season
from shiftpoint.online.statistics.sway import SCORES

THRESHOLDS = {22: 1, 31: 2, 54: 3, 101: 4, 212: 5, 450: 6, 1011: 7, 2355: 8, 5565: 9, 13712: 10}
"""By ARL0, on independent values: the mean of that on one long stream and on fresh ones, which are
more cautious. `python -m benchmarks.monitoring thresholds` measures them."""

LARGEST = 1e300
"""The sums behind a profile would overflow beyond this."""

LONGEST_PERIOD = 100_000
"""A day of seconds fits. Its profile takes 14 MB."""


class Monitor(Detector):
    """Watch a stream for changes of level and spread, with nothing to set but the false alarms.

    It learns the baseline, the autocorrelation and any sway from the stream, and works on ranks. So
    the false-alarm rate holds in any unit, on skewed, heavy-tailed, tied and autocorrelated noise.
    After an alarm it learns the new baseline from the next 20 values.

    Parameters
    ----------
    arl0
        The mean number of values between false alarms. The chance of one within n values is about
        1 - exp(-n / arl0).
    period
        The number of values in a cycle, if there is one. The first three cycles only teach it.
    threshold
        A log-likelihood ratio to alarm at, in place of `arl0`.
    rng
        The whole number that seeds the breaking of ties.

    Examples
    --------
    >>> from shiftpoint.simulate import steps
    >>> for alarm in Monitor().update_many(steps(200, changes=[120], levels=[50, 53])):
    ...     print(alarm)
    rose at index 120 from about 50.1 to 53.8 (+7.5%); alarm at index 121
    """

    def __init__(
        self,
        *,
        arl0: float = 1000,
        period: int | None = None,
        threshold: float | None = None,
        rng: int = 0,
    ) -> None:
        arl0, seed = check_arl0(arl0), check_seed(rng)
        self.threshold = (
            float(in_log(arl0, tuple(THRESHOLDS), np.array(list(THRESHOLDS.values()))))
            if threshold is None
            else check_threshold(threshold)
        )
        if (
            period is not None
            and (period := check_count("period", period, least=2)) > LONGEST_PERIOD
        ):
            raise InputError(
                f"period must be at most {LONGEST_PERIOD:,}; average over longer steps"
            )
        self._season = None if period is None else new_season(period)
        super().__init__(
            Run(SCORES, np.array([[0.0], [self.threshold]]), seed=seed),
            arl0=arl0,
            period=period,
            threshold=None if threshold is None else self.threshold,
            rng=seed,
        )

    def update_many(self, xs: object, *, progress: Progress = None) -> list[Alarm]:
        """Read a list, an array or a series. If any value is refused, none is read."""
        if self._season is None:
            return super().update_many(xs, progress=progress)
        values, season, seen, missing = (
            self._values(xs),
            self._season.copy(),
            self.seen,
            self.missing,
        )
        try:
            return super().update_many(values, progress=progress)
        except BaseException:
            # The profile has run ahead to the last value. Take it back to those that were read.
            read, self._season[:] = values[: self.seen - seen], season
            remove_season(self._season, seen, read, np.empty_like(read), np.empty_like(read))
            self._engine.arrays["counters"][MISSING] = missing + np.isnan(read).sum()
            raise

    def rejects(self, values: Floats) -> tuple[Any, str]:
        if self._season is None:
            return False, ""
        return np.abs(values) > LARGEST, f"with a period, values must be within {LARGEST:g}"

    def _prepare(self, values: Floats) -> tuple[Floats, Floats | None]:
        if self._season is None:
            return values, None
        self.check(values)
        adjusted, scales = np.empty((2, len(values)))
        withheld = remove_season(self._season, self.seen, values, adjusted, scales)
        self._engine.arrays["counters"][MISSING] -= withheld
        return adjusted, scales

    def _state(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        header, arrays = super()._state()
        return header, arrays if self._season is None else {**arrays, "season": self._season}

    def _restore(self, arrays: dict[str, Floats]) -> bool:
        if self._season is not None:
            self._season[:] = arrays.pop("season")
        return super()._restore(arrays)
