"""The result of `impact`: the trends side by side, and what they say together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Result, plain, split_intervals
from shiftpoint.core.series import Series
from shiftpoint.core.times import Time
from shiftpoint.effects.interrupted.fitting import (
    Interval,
    Joint,
    Term,
    TrendFit,
    as_reported,
    combine,
    weigh,
)
lazy from shiftpoint.draw.effects import draw_impact


@dataclass(frozen=True)
class Placebo:
    """The headline for a start at which nothing began."""

    index: int
    time: Time | None
    estimate: float
    pvalue: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Impact(Result):
    """The step at the start of an intervention. Its length is 1 if that is significant, else 0.

    Attributes
    ----------
    index
        The first observed value from the start on.
    by_trend
        The regression under each trend, by its name.
    placebos
        The analysis at false starts, if that was asked for.
    """

    series: Series
    index: int
    by_trend: Mapping[str, TrendFit]
    placebos: tuple[Placebo, ...] | None

    finding = "changed at the start"

    def __len__(self) -> int:
        return int(self._significant(self.pvalue))

    @property
    def time(self) -> Time | None:
        """That of `index`, if there are times."""
        return self.series.time(self.index)

    @property
    def scale(self) -> str:
        """What `estimate` is: "ratio" for counts, and else "difference"."""
        return "difference" if self.settings["family"] == "normal" else "ratio"

    @cached_property
    def weights(self) -> Mapping[str, float]:
        """The say of each plausible trend in the headline. They sum to 1."""
        return weigh(self.by_trend)

    @cached_property
    def plausible(self) -> Mapping[str, TrendFit]:
        """The trends behind the headline: all but those that clearly fail to follow the data."""
        return {name: self.by_trend[name] for name in self.weights}

    @property
    def estimate(self) -> float:
        """The weighted mean over the trends; of ratios, the geometric one."""
        return self._step.value

    @property
    def interval(self) -> Interval:
        """It allows for the noise, and for how far the trends disagree."""
        return self._step.interval

    @property
    def pvalue(self) -> float:
        """For "there was no step": the weighted mean of the trends' chances, on one side."""
        return self._step.pvalue

    @property
    def depends_on_trend(self) -> bool:
        """Whether some trend shows a significant step, and yet the headline does not."""
        return not self and any(self._significant(fit.pvalue) for fit in self.by_trend.values())

    @cached_property
    def slope(self) -> Joint | None:
        """The change in slope for each time step, if it was fitted; for counts, of the log rate."""
        return combine(self.by_trend, 1, self.settings["level"]) if self.settings["slope"] else None

    @cached_property
    def cumulative(self) -> Joint:
        """The sum of the effect over the observed values from the start on."""
        return combine(self.by_trend, -1, self.settings["level"])

    @property
    def fitted(self) -> Floats:
        """For each row, the mean over the trends of its expected value; NaN if it was skipped."""
        return self._mean([fit.fitted for fit in self.plausible.values()])

    @property
    def counterfactual(self) -> Floats:
        """The same without the intervention."""
        return self._mean([fit.counterfactual for fit in self.plausible.values()])

    @property
    def fit(self) -> TrendFit:
        """The regression, if there is only one."""
        if len(self.by_trend) > 1:
            raise InputError(f"there are several fits, in by_trend: {text.listing(self.by_trend)}")
        return next(iter(self.plausible.values()))

    def lines(self) -> Iterator[str]:
        yield self._verdict()
        several, slope = len(self.by_trend) > 1, self.slope
        lead = "over the trends that fit" if several else f"with the trend {self.fit.trend}"
        what = "rate ratio" if self.scale == "ratio" else "difference"
        yield f"  {lead}: {what} {self._size(self.estimate, self.interval, self.pvalue)}"
        for name, fit in self.by_trend.items() if several else ():
            size = self._size(fit.estimate, fit.interval, fit.pvalue, named=False)
            yield f"    {name + ':':<11}{size}" + ", but fits poorly" * (name not in self.plausible)
        if slope:
            unit = "the log rate's slope" if self.scale == "ratio" else "slope"
            yield f"  change in {unit} for each time step: {self._size(*slope)}"
        yield f"  total effect since the start: {self._size(*self.cumulative[:2])}"
        if self.placebos is not None:
            yield f"  placebo check: {self._placebo_verdict(self.placebos)}"
        yield f"  model: {self._model()}"
        yield "  this describes the series; it shows a cause only if nothing else happened then"

    def table(self) -> Mapping[str, Sequence[Any]]:
        """The headline as the trend "all" if there are several, then a row for each trend."""
        rows = [
            _row(name, fit.estimate, fit.interval, fit.pvalue, fit.slope, fit.cumulative)
            for name, fit in self.by_trend.items()
        ]
        if len(rows) > 1:
            whole = self.estimate, self.interval, self.pvalue, self.slope, self.cumulative
            rows.insert(0, _row("all", *whole))
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        columns["plausible"] = [name in ("all", *self.plausible) for name in columns["trend"]]
        return split_intervals({**columns, "scale": [self.scale] * len(rows)})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the series with each trend's counterfactual, beside the estimates."""
        series, times, fits = self.series, self.series.times, self.by_trend
        return draw_impact(
            ax,
            times=None if times is None else times.clock,
            time_name="index" if times is None else times.name or "",
            values=series.values[:, 0] + series.origin[0],
            name=series.names[0],
            start=self.index,
            fitted=self.fitted,
            counterfactuals={
                name + "\n(fits poorly)" * (name not in self.plausible): fit.counterfactual
                for name, fit in fits.items()
            },
            estimates=[(fit.estimate, *fit.interval) for fit in fits.values()],
            ratio=self.scale == "ratio",
            level=self.settings["level"],
            title=self._verdict(),
        )

    @cached_property
    def _step(self) -> Joint:
        step = combine(self.by_trend, 0, self.settings["level"])
        return as_reported(step, self.settings["family"])

    def _mean(self, curves: Sequence[Floats]) -> Floats:
        return np.asarray(np.array([*self.weights.values()]) @ curves)

    def _significant(self, pvalue: float) -> bool:
        return bool(pvalue <= 1 - self.settings["level"])

    def _verdict(self) -> str:
        when = self.series.phrase(self.index)
        if self.depends_on_trend:
            return f"whether it changed {when} depends on the trend model"
        if not self:
            return f"no clear step {when}"
        rose = self.estimate > (self.scale == "ratio")
        difference = "+" * rose + text.number(self.estimate)
        size = text.percent(self.estimate) if self.scale == "ratio" else difference
        agreed = all(self._significant(fit.pvalue) for fit in self.plausible.values())
        whichever = ", under every trend that fits" * (agreed and len(self.by_trend) > 1)
        return f"{'rose' if rose else 'fell'} {when} ({size}){whichever}"

    def _size(
        self, value: float, interval: Interval, pvalue: float | None = None, *, named: bool = True
    ) -> str:
        # Three digits, or more if the interval is narrow.
        beside = min(abs(value) / 10 or np.inf, interval[1] - interval[0])
        middle, low, high = (text.number(each, beside=beside) for each in (value, *interval))
        name = f"{100 * self.settings['level']:g}% interval " * named
        chance = "" if pvalue is None else f"; {text.pvalue(pvalue)}"
        return f"{middle} ({name}{low} to {high}{chance})"

    def _placebo_verdict(self, placebos: Sequence[Placebo]) -> str:
        if not placebos:
            return "too few values before the start"
        false = sum(self._significant(each.pvalue) for each in placebos)
        smallest, largest = (
            text.number(end(each.estimate for each in placebos)) for end in (min, max)
        )
        return (
            f"a step is significant at {false} of {text.count(len(placebos), 'false start')}, "
            f"whose estimates run from {smallest} to {largest}"
        )

    def _model(self) -> str:
        periods = " and ".join(f"{each:g}" for each in self.settings["period"])
        season = f"a season of {periods} steps" if periods else "no season"
        memory = max(fit.memory for fit in self.plausible.values())
        noise = (
            "independent noise"
            if self.settings["independent"]
            else f"autocorrelation up to {memory:.2f}"
        )
        return f"{self.settings['family']}, {season}, {noise}"

    def _findings(self) -> Mapping[str, Any]:
        def summary(fit: TrendFit) -> dict[str, Any]:
            curves = ("fitted", "counterfactual", "_mixtures")
            return {name: value for name, value in vars(fit).items() if name not in curves}

        names = ("scale", "estimate", "interval", "pvalue", "depends_on_trend")
        placebos = self.placebos and [
            {**plain(each), "time": self.series.plain_time(each.index)} for each in self.placebos
        ]
        return {
            "n": len(self.series),
            "index": self.index,
            "time": self.series.plain_time(self.index),
            **{name: getattr(self, name) for name in names},
            "slope": self.slope and self.slope._asdict(),
            "cumulative": self.cumulative._asdict(),
            "plausible": list(self.plausible),
            "weights": self.weights,
            "by_trend": {name: summary(fit) for name, fit in self.by_trend.items()},
            "placebos": placebos,
            "fitted": self.fitted,
            "counterfactual": self.counterfactual,
        }


def _row(
    trend: str,
    estimate: float,
    interval: Interval,
    pvalue: float,
    slope: Term | Joint | None,
    cumulative: Term | Joint,
) -> dict[str, Any]:
    row = {"trend": trend, "estimate": estimate, "estimate_interval": interval, "pvalue": pvalue}
    for name, term in {"slope": slope, "cumulative": cumulative}.items():
        if term:
            row |= {name: term.value, f"{name}_interval": term.interval}
    return row
