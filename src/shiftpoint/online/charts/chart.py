"""What the control charts share: their options, their threshold, and their run lengths."""

import math
from statistics import fmean
from typing import Any, ClassVar, Literal, Self, TypedDict, get_args

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_number,
    check_positive,
)
from shiftpoint.core.progress import Progress
from shiftpoint.core.result import plain
from shiftpoint.core.series import as_values
from shiftpoint.online.alarm import Alarm
from shiftpoint.online.charts import state as at
from shiftpoint.online.charts.families import CODES, Family, check_exposures, family_of
from shiftpoint.online.charts.fixed import Fixed, is_sound
from shiftpoint.online.charts.simulation import simulated_threshold
from shiftpoint.online.charts.steps import ALARM, QUIET, push_chart, scan_chart, take
from shiftpoint.online.detector import Detector, check_arl0, check_seed, check_threshold
from shiftpoint.online.runs.run import Run
from shiftpoint.online.statistics.window import FIRST, Statistic

type Side = Literal["both", "rise", "fall"]

ON_SCORES = Statistic(push_chart, scan_chart, is_sound=lambda work, t: is_sound(work[FIRST]))

MOST_RATIO = 1000.0
"""A chart for a larger one alarms on single values."""

LEAST_SHIFT, MOST_SHIFT = 0.05, 10.0
"""In deviations. A chart for a smaller one is all but a test of the running mean."""

RAREST = 1e-6


class Options(TypedDict, total=False):
    """The keywords of every chart. `Chart` describes them."""

    baseline: float | None
    sigma: float | None
    arl0: float
    threshold: float | None
    side: Side
    shape: float
    exposure: Any
    rng: int


class Chart(Detector):
    """A control chart. It alarms when its statistic is strictly above `threshold`.

    With a `baseline` the model is yours, and the chart goes on alarming for as long as the stream
    is away from it. Without one, it charts the normal scores of whitened values, ranked within the
    current run. That holds its rate on any distribution, and learns anew after an alarm.

    Parameters
    ----------
    family
        "normal", "poisson", "binomial", "bernoulli" or "gamma".
    baseline
        The mean without a change: for counts per unit of exposure, and for the binomial per trial.
    sigma
        The standard deviation of normal values.
    arl0
        The mean number of values up to a false alarm. Counts get at least that.
    threshold
        In place of `arl0`.
    side
        Which changes to watch for: "both", "rise" or "fall".
    shape
        Of gamma values; 1 is exponential.
    exposure
        Of each count, or its number of trials. If it varies, give a list of typical ones here, and
        each value's own to `update`.
    rng
        The whole number that seeds the breaking of ties, without a baseline.
    """

    _kind: ClassVar[int]

    def __init__(
        self,
        family: str,
        own: dict[str, Any],
        *,
        baseline: float | None = None,
        sigma: float | None = None,
        arl0: float = 500,
        threshold: float | None = None,
        side: Side = "both",
        shape: float = 1.0,
        exposure: Any = 1.0,
        rng: int = 0,
    ) -> None:
        check_choice("side", side, get_args(Side.__value__))
        self._code = CODES[check_choice("family", family, CODES)]
        mean = self._planned_mean(baseline, sigma, threshold, own)
        if mean is None:
            check_positive("shape", shape)
            check_exposures(exposure)
        self._family = (
            Family(at.NORMAL, 0.0) if mean is None else family_of(family, mean, shape, exposure)
        )
        self._chart = self._blank(side, known=baseline is not None or mean is None)
        self._configure(**own)
        arl0, seed = check_arl0(arl0), check_seed(rng)
        threshold = None if threshold is None else check_threshold(threshold)
        self._limit = self._calibrate(arl0) if threshold is None else self._to_limit(threshold)
        self._fixed = None if mean is None else self._in_units(baseline, sigma)
        limits = np.array([[0.0], [self._limit]])
        exposures = self._family.exposures
        super().__init__(
            self._fixed or Run(ON_SCORES, limits, options=self._chart, seed=seed),
            family=family,
            baseline=None if baseline is None else float(baseline),
            sigma=None if sigma is None else float(sigma),
            arl0=arl0,
            threshold=threshold,
            side=side,
            **plain(own),
            **({"shape": self._family.shape} if self._code == at.GAMMA else {}),
            **({"exposure": list(exposures)} if exposures != (1.0,) else {}),
            rng=seed,
        )

    @property
    def threshold(self) -> float:
        """What the statistic has to exceed."""
        return self._from_limit(self._limit)

    @property
    def statistic(self) -> float:
        return self._from_limit(self._engine.statistic)

    def update(self, x: object, *, exposure: float | None = None) -> Alarm | None:
        """Read one value. NaN and None are missing: they take a position and are counted."""
        if isinstance(x, float) and exposure is None and (fixed := self._fixed) is not None:
            status = take(fixed.chart, x)
            if status == QUIET:
                return None
            if status == ALARM:
                return self._reported(fixed.alarm())
        if exposure is None and self._fixed is None:
            alarm = super().update(x)
            return alarm and self._reported(alarm)
        alarms = self.update_many([x], exposure=None if exposure is None else [exposure])
        return alarms[0] if alarms else None

    def update_many(
        self, xs: object, *, exposure: object = None, progress: Progress = None
    ) -> list[Alarm]:
        """Read a list, an array or a series. If any value is refused, none is read."""
        values, exposures = as_values(xs), None if exposure is None else as_values(exposure)
        if exposures is None:
            self.check(values)
        elif not self._family.counts:
            raise InputError("an exposure needs a chart of counts, with a baseline")
        elif len(exposures) != len(values) or not ((exposures > 0) | np.isnan(values)).all():
            raise InputError("give one exposure above 0 for each value")
        else:
            self.check(values * self._chart[at.EXPOSURE] / exposures)
        return list(map(self._reported, self._feed(values, exposures, progress)))

    def rebased(self, baseline: float) -> Self:
        """A fresh chart with the same threshold about another mean."""
        if self._family.counts:  # a stretch may have no event at all
            most = 1 - RAREST if self._code == at.BINOMIAL else math.inf
            baseline = min(max(baseline / self._chart[at.EXPOSURE], RAREST), most)
        return self.fresh(baseline=baseline, threshold=self.threshold)

    def rejects(self, values: Floats) -> tuple[Any, str]:
        if self._fixed is None or self._code == at.NORMAL:
            return False, ""
        if self._code == at.GAMMA:
            return values <= 0, "gamma values are above 0"
        most = self._chart[at.EXPOSURE] if self._code == at.BINOMIAL else math.inf
        return (values < 0) | (values > most), "a count is at least 0, and at most its trials"

    def _planned_mean(
        self,
        baseline: float | None,
        sigma: float | None,
        threshold: float | None,
        own: dict[str, Any],
    ) -> float | None:
        """The mean that the chart is designed for, or None if it charts normal scores."""
        if (sigma is not None) != (self._code == at.NORMAL and baseline is not None):
            raise InputError(
                "give baseline and sigma together for normal values, or neither to learn them; "
                "other families take no sigma"
            )
        return baseline

    def _blank(self, side: Side, *, known: bool) -> Floats:
        """The chart in standard units."""
        chart, family = np.zeros(at.SIZE), self._family
        chart[at.UNIT] = chart[at.LATTICE] = chart[at.GROWTH] = 1.0
        chart[at.KIND], chart[at.FAMILY], chart[at.SHAPE] = self._kind, family.code, family.shape
        chart[at.MEAN], chart[at.VARIANCE] = family.mean if known else math.nan, family.variance
        chart[at.EXPOSURE] = fmean(family.exposures)
        chart[at.WATCHED : at.WATCHED + 2] = side != "fall", side != "rise"
        return chart

    def _in_units(self, baseline: float | None, sigma: float | None) -> Fixed:
        chart = self._chart.copy()
        chart[at.LIMIT] = self._limit
        if self._code == at.NORMAL:
            chart[at.ORIGIN], chart[at.UNIT] = baseline or 0.0, 1 / check_positive("sigma", sigma)
        elif self._code == at.GAMMA:
            chart[at.UNIT] = 1 / (baseline or 1.0)
        return Fixed(chart)

    def _aim(self, shift: float | None) -> float:
        """Score each side by the log-likelihood ratio of `shift`, and return the shift."""
        family = self._family
        size = family.usual_shift if shift is None else check_number("shift", shift)
        if family.code == at.NORMAL and not LEAST_SHIFT <= size <= MOST_SHIFT:
            raise InputError(
                f"shift must be from {LEAST_SHIFT} to {MOST_SHIFT:g} deviations; got {shift!r}"
            )
        if family.code != at.NORMAL and not 1 < size <= MOST_RATIO:
            raise InputError(
                f"shift is a ratio above 1 and up to {MOST_RATIO:g}, also for a fall; got {shift!r}"
            )
        for side, sign in enumerate((1, -1)):
            self._chart[[at.SLOPES + side, at.OFFSETS + side]] = family.scores(size, sign)
        return size

    def _configure(self, **own: Any) -> None:
        """Fill in what is particular to the kind of chart."""

    def _calibrate(self, arl0: float) -> float:
        return simulated_threshold(self._chart, self._family, arl0)

    def _to_limit(self, threshold: float) -> float:
        return threshold

    def _from_limit(self, limit: float) -> float:
        return limit

    def _reported(self, alarm: Alarm) -> Alarm:
        return alarm
