"""The CUSUM, Shiryaev-Roberts, Shiryaev and EWMA charts."""

import math
from abc import abstractmethod
from bisect import bisect_left
from dataclasses import replace
from typing import Any, Literal, Unpack, get_args

from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_count,
    check_flags,
    check_number,
    check_probability,
)
from shiftpoint.online.alarm import Alarm
from shiftpoint.online.cache import remembered
from shiftpoint.online.charts import run_lengths
from shiftpoint.online.charts import state as at
from shiftpoint.online.charts.chart import Chart, Options
from shiftpoint.online.charts.run_lengths import MOST_STATES, Chain

type Limits = Literal["fixed", "exact"]

LATTICE_POINTS = 10
"""Between the mean and a count CUSUM's allowance, so that rounding moves it by at most 5%."""

FURTHEST = 1e100
"""A mean further away alarms no sooner, and its square would overflow."""

MOST_SOLVED = 1e9
"""Beyond this ARL0 the chain's equations lose their digits."""


class Solvable(Chart):
    """A chart whose run length can be worked out exactly, in the usual cases."""

    _guess = (1e-3, 4.0)

    def run_length(self, mean: float | None = None, *, steady: bool = False) -> float:
        """The mean number of values up to an alarm, if their mean is `mean` from the start.

        By default that is the baseline, which gives the ARL0 attained. With `steady` the change
        comes after a long quiet run. Without a baseline, `mean` is in deviations.
        """
        check_flags(steady=steady)
        chains = self._exact_chains(mean)
        if not steady:
            return self._run_length(self._limit, self._standard(mean))
        if len(chains) > 1:
            raise InputError("the steady-state delay of a CUSUM is known for one side only")
        return float(self._exact_chains(None)[0].settled() @ chains[0].run_lengths())

    def alarm_chance(self, within: int, mean: float | None = None) -> float:
        """The chance of an alarm in the first `within` values. Two CUSUMs count as independent."""
        steps = check_count("within", within)
        return 1 - math.prod(chain.survival(steps) for chain in self._exact_chains(mean))

    @abstractmethod
    def _chains(self, limit: float, mean: float) -> list[Chain]:
        """For independent parts of the chart, of which any may alarm. Empty if there are none."""

    @property
    def _signs(self) -> list[int]:
        return [sign for side, sign in enumerate((1, -1)) if self._chart[at.WATCHED + side]]

    def _standard(self, mean: float | None) -> float:
        if mean is None:
            return self._family.mean
        chart = self._chart if self._fixed is None else self._fixed.chart
        least = 0.0 if self._family.counts else -math.inf
        standard = (check_number("mean", mean, least=least) - chart.item(at.ORIGIN)) * chart.item(
            at.UNIT
        )
        return min(max(standard, -FURTHEST), FURTHEST)

    def _exact_chains(self, mean: float | None) -> list[Chain]:
        if not (chains := self._chains(self._limit, self._standard(mean))):
            raise InputError("this chart's run length has no exact solution; simulate it")
        return chains

    def _run_length(self, limit: float, mean: float) -> float:
        # A side that the change leads away from has a run length too long to compute.
        lengths = [chain.run_lengths()[-1] for chain in self._chains(limit, mean)]
        rate = sum(1 / length for length in lengths if length > 0)
        return float(1 / rate) if rate else math.inf

    def _calibrate(self, arl0: float) -> float:
        if not self._chains(self._guess[0], self._family.mean):
            return super()._calibrate(arl0)
        if arl0 > MOST_SOLVED:
            raise InputError(f"arl0 must be at most {MOST_SOLVED:g} for this chart; got {arl0:g}")
        key = f"solved {arl0} {self._family} {self._chart[: at.SEEN].tolist()}"
        return remembered(key, lambda: [[self._solve(arl0)]])[0][0]

    def _solve(self, arl0: float) -> float:
        return run_lengths.solve(lambda limit: self._run_length(limit, 0.0), arl0, *self._guess)


class Cusum(Solvable):
    """Page's cumulative sum, the quickest chart for a shift of known size.

    For normal values it is S = max(0, S + z - shift / 2) on each side, and for counts the same in
    counts. `Chart` describes the other options.

    Parameters
    ----------
    shift
        The change to aim at: in deviations for normal values, and else a ratio above 1 (of odds,
        for the binomial). By default about one deviation.

    Examples
    --------
    >>> chart = Cusum(baseline=10, sigma=2, arl0=500)
    >>> round(chart.threshold, 4), round(chart.run_length(12), 1)
    (5.0707, 10.5)
    """

    _kind = at.CUSUM

    def __init__(
        self, family: str = "normal", *, shift: float | None = None, **options: Unpack[Options]
    ) -> None:
        super().__init__(family, {"shift": shift}, **options)

    def _configure(self, **own: Any) -> None:
        self._aim(own["shift"])
        chart, family = self._chart, self._family
        slopes, offsets = chart[at.SLOPES : at.SLOPES + 2], chart[at.OFFSETS : at.OFFSETS + 2]
        self._reach = 1 / abs(slopes[0])
        if family.code != at.GAMMA:
            offsets *= self._reach
            slopes[:] = 1, -1
        self._on_lattice = False
        if family.counts and len(family.exposures) == 1:
            (exposure,) = family.exposures
            lattice = math.ceil(
                LATTICE_POINTS / (exposure * abs(offsets - slopes * family.mean).min()) - 1e-9
            )
            lattice = 20 * math.ceil(lattice / 20) if lattice > 2 else lattice  # holds 0.1 and 0.25
            # The usual thresholds are under a log-likelihood ratio of 10.
            if 10 * self._reach * lattice <= MOST_STATES:
                self._on_lattice, chart[at.LATTICE] = True, lattice
                slopes *= lattice
                offsets[:] = (offsets * exposure * lattice).round() / exposure

    def _chains(self, limit: float, mean: float) -> list[Chain]:
        chart, family = self._chart, self._family
        if family.code == at.NORMAL:
            return [
                run_lengths.cusum_chain(chart[at.OFFSETS], limit, sign * mean)
                for sign in self._signs
            ]
        if not self._on_lattice or limit * chart[at.LATTICE] > 3 * MOST_STATES:
            return []
        top, sides = int(limit * chart[at.LATTICE] + 1e-9), [sign < 0 for sign in self._signs]
        offsets = (chart[at.OFFSETS : at.OFFSETS + 2] * chart[at.EXPOSURE]).round()
        return [
            run_lengths.lattice_chain(
                family, chart[at.SLOPES + side], offsets[int(side)], top, mean
            )
            for side in sides
        ]

    def _solve(self, arl0: float) -> float:
        if not self._on_lattice:
            return super()._solve(arl0)
        lattice, mean = self._chart.item(at.LATTICE), self._family.mean
        # A log-likelihood ratio of ln(2 ARL0) is always enough.
        tops = range(int((math.log(2 * arl0) + 1) * self._reach * lattice) + 1)
        return (
            bisect_left(tops, arl0, key=lambda top: self._run_length(top / lattice, mean)) / lattice
        )


class ShiryaevRoberts(Solvable):
    """The sum of the likelihood ratios of a change at each earlier time, averaged over the sides.

    It has the least mean delay for a change that comes late. The options are those of `Cusum`.

    Examples
    --------
    >>> round(ShiryaevRoberts(baseline=0, sigma=1, side="rise").threshold, 2)
    279.74
    """

    _kind = at.ROBERTS
    _guess = (1e-3, 1000.0)

    def __init__(
        self, family: str = "normal", *, shift: float | None = None, **options: Unpack[Options]
    ) -> None:
        super().__init__(family, {"shift": shift}, **options)

    def _configure(self, **own: Any) -> None:
        self._shift = self._aim(own["shift"])

    def _chains(self, limit: float, mean: float) -> list[Chain]:
        if self._family.code != at.NORMAL or len(self._signs) > 1:
            return []
        growth = self._chart[at.GROWTH]
        return [run_lengths.roberts_chain(self._shift, growth, limit, self._signs[0] * mean)]

    def _solve(self, arl0: float) -> float:
        def run_length(log_limit: float) -> float:
            return self._run_length(math.exp(log_limit), 0.0)

        return math.exp(run_lengths.solve(run_length, arl0, -5.0, math.log(arl0)))


class Shiryaev(ShiryaevRoberts):
    """The Bayesian chart, whose statistic and `threshold` are the probability of a change so far.

    If the model holds, at most a share of 1 - `threshold` of the alarms are early.

    Parameters
    ----------
    hazard
        The probability of a change at each value. The other options are those of `Cusum`.

    Examples
    --------
    >>> round(Shiryaev(baseline=0, sigma=1, side="rise", threshold=0.95).run_length(), 1)
    3015.7
    """

    def __init__(
        self,
        family: str = "normal",
        *,
        shift: float | None = None,
        hazard: float = 0.01,
        **options: Unpack[Options],
    ) -> None:
        self._hazard = check_probability("hazard", hazard)
        Chart.__init__(self, family, {"shift": shift, "hazard": hazard}, **options)

    def _configure(self, **own: Any) -> None:
        super()._configure(**own)
        self._chart[at.GROWTH] = 1 / (1 - self._hazard)
        if -math.log1p(-self._hazard) >= self._family.divergence(self._shift) * 0.9:
            raise InputError(
                f"at hazard={self._hazard:g} the prior alone would raise alarms, since each value "
                "says so little; lower hazard, or raise shift"
            )

    def _to_limit(self, threshold: float) -> float:
        if threshold == math.inf:
            return threshold
        return check_probability("threshold", threshold) / (self._hazard * (1 - threshold))

    def _from_limit(self, limit: float) -> float:
        return 1 - 1 / (1 + self._hazard * limit)

    def _reported(self, alarm: Alarm) -> Alarm:
        return replace(alarm, statistic=self._from_limit(alarm.statistic))


class Ewma(Solvable):
    """The exponentially weighted moving average, in its own standard deviations.

    Parameters
    ----------
    smoothing
        The weight of the newest value.
    limits
        "fixed", or "exact" limits that are narrower at the start of a run. `Chart` describes the
        other options.

    Examples
    --------
    >>> round(Ewma(baseline=0, sigma=1).threshold, 4)
    2.8143
    """

    _kind = at.EWMA
    _guess = (1e-3, 3.0)

    def __init__(
        self,
        family: str = "normal",
        *,
        smoothing: float = 0.1,
        limits: Limits = "fixed",
        **options: Unpack[Options],
    ) -> None:
        super().__init__(family, {"smoothing": smoothing, "limits": limits}, **options)

    def _configure(self, **own: Any) -> None:
        smoothing = check_probability("smoothing", own["smoothing"])
        check_number("smoothing", smoothing, least=0.001)
        self._chart[at.SMOOTHING] = smoothing
        self._chart[at.EXACT] = (
            check_choice("limits", own["limits"], get_args(Limits.__value__)) == "exact"
        )
        # The CUSUM that dates the change aims at the size to which the average is most alert.
        size = min(2 * math.sqrt(smoothing), 1.0)
        self._aim(size if self._family.code == at.NORMAL else self._family.usual_shift**size)

    def _chains(self, limit: float, mean: float) -> list[Chain]:
        if self._family.code != at.NORMAL or len(self._signs) < 2:
            return []
        return [run_lengths.ewma_chain(self._chart[at.SMOOTHING], limit, mean)]

    def _run_length(self, limit: float, mean: float) -> float:
        if self._chart[at.EXACT]:
            return run_lengths.exact_ewma_run_length(self._chart[at.SMOOTHING], limit, mean)
        return super()._run_length(limit, mean)
