"""The self-starting change-point models of Hawkins, Qiu and Kang, and of Ross."""

from typing import Any, Literal, get_args

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_count,
    check_flags,
    check_probability,
)
from shiftpoint.core.progress import Progress, reporting
from shiftpoint.core.seeds import Seed
from shiftpoint.core.series import as_series
from shiftpoint.online.batch import SplitTest, split_test
from shiftpoint.online.detector import Detector, check_arl0, check_seed, check_threshold
from shiftpoint.online.runs.limits import USUAL_SMOOTHING, Design, limits_for
from shiftpoint.online.runs.run import STARTUP, WINDOW, Run
from shiftpoint.online.statistics.registry import STATISTICS

type Restart = Literal["fresh", "replay"]

SHORTEST_STARTUP = 10

LONGEST_WINDOW = 2000
"""Simulating the thresholds takes time in proportion to its square: a few minutes at this size."""


class ChangePointModel(Detector):
    """Compare the two sides of every split of the latest values, and alarm at the strongest.

    Nothing need be known of the baseline. A value costs time in proportion to the window.

    Parameters
    ----------
    statistic
        For any distribution: "mann_whitney" (level), "mood" (spread), "lepage" (both), "cvm" or
        "ks" (anything). For normal values: "student", "bartlett", "glr" or "glr_adjusted". For
        waiting times: "exponential" or "exponential_adjusted". For a rise in a 0/1 rate: "fet".
    arl0
        The mean number of values from the end of the startup to a false alarm.
    threshold
        A constant threshold for the statistic, in place of `arl0`.
    startup
        The number of values in a run at which testing begins.
    restart
        After an alarm: "fresh" begins with the next value. "replay" reads again from the change,
        which places close changes better and nearly doubles the false alarms.
    window
        How many of the latest values count. None is all of the run, in growing memory and time.
    independent
        Take the values to be independent, as the textbook method does.
    smoothing, rate
        For "fet": the weight of each split in its moving average, and the rate of ones at which the
        thresholds are exact. At the default, 0.5, they are cautious for any other.
    rng
        The whole number that seeds the breaking of ties.

    Examples
    --------
    >>> from shiftpoint.simulate import steps
    >>> model = ChangePointModel("mann_whitney")
    >>> print(model.update_many(steps(150, changes=[120], levels=[50, 53]))[0])
    rose at index 120 from about 50.1 to 53.6 (+7.0%); alarm at index 122
    """

    def __init__(
        self,
        statistic: str = "mann_whitney",
        *,
        arl0: float = 500,
        threshold: float | None = None,
        startup: int = STARTUP,
        restart: Restart = "fresh",
        window: int | None = WINDOW,
        independent: bool = False,
        smoothing: float = USUAL_SMOOTHING,
        rate: float = 0.5,
        rng: int = 0,
    ) -> None:
        self._statistic = STATISTICS[check_choice("statistic", statistic, STATISTICS)]
        check_flags(independent=independent)
        check_choice("restart", restart, get_args(Restart.__value__))
        startup = check_count("startup", startup, least=SHORTEST_STARTUP)
        window = None if window is None else check_count("window", window, least=startup)
        if (window or startup) > LONGEST_WINDOW:
            raise InputError(
                f"window and startup must be at most {LONGEST_WINDOW:,}, or window None"
            )
        smoothing, rate = check_probability("smoothing", smoothing), check_probability("rate", rate)
        self._design = Design(statistic, window, startup, smoothing, rate)
        arl0, seed = check_arl0(arl0), check_seed(rng)
        if threshold is None:
            limits = limits_for(self._design, arl0)
        else:
            threshold = check_threshold(threshold)
            limits = np.array([[0.0], self._statistic.strength(np.array([threshold]))])
        run = Run(
            self._statistic,
            limits,
            options=self._design.options,
            window=window,
            startup=startup,
            independent=bool(independent),
            replay=restart == "replay",
            seed=seed,
        )
        options = {"threshold": threshold, "restart": restart, "independent": bool(independent)}
        super().__init__(run, **self._design._asdict(), arl0=arl0, **options, rng=seed)

    def threshold_at(self, length: int) -> float:
        """The threshold for the statistic in a run of so many values."""
        starts, strengths = self._engine.arrays["limits"]
        block = max(int(starts.searchsorted(check_count("length", length), "right")) - 1, 0)
        return float(self._statistic.value(strengths[block]))

    def test(
        self,
        data: object,
        *,
        times: object = None,
        alpha: float = 0.05,
        n_resamples: int = 1999,
        rng: Seed = 0,
        progress: Progress = None,
    ) -> SplitTest:
        """Test a stored series for one change with the same statistic. The stream is not touched.

        The p-value is from shuffles for the rank statistics and "fet", and else from simulation.
        """
        series = as_series(data, times).single("a change-point model")
        self.check(series.values[:, 0])
        with reporting(progress):
            return split_test(
                series, self._design, self.settings["independent"], alpha, n_resamples, rng
            )

    def rejects(self, values: Floats) -> tuple[Any, str]:
        name = self._design.statistic
        if self._statistic.data == "positive":
            return values <= 0, f"{name!r} needs values above 0"
        if self._statistic.data == "binary":
            return (np.abs(values) > 0) & (values != 1), f"{name!r} needs 0 or 1"
        return False, ""
