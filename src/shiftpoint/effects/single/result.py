"""The result of `single_change`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.change import Change, effect
from shiftpoint.core.changes import Changes
from shiftpoint.core.result import Settings, TooShort, split_intervals
from shiftpoint.effects.observations import Observations
from shiftpoint.effects.single.families import Family
lazy from shiftpoint.draw.effects import draw_places

LEVEL = 0.95

DRAWS = 20_000
"""From the posterior. They place the end of an interval to 0.5% of its width."""


class Levels(NamedTuple):
    """The two fitted `rates`, and what it takes to draw them from the posterior."""

    family: Family
    rates: Floats
    parameters: Floats
    weights: Floats
    sign: int
    seed: int

    def draws(self) -> Floats:
        """A place by its two-sided weight, then the levels, kept if they go the way that counts."""
        rng = np.random.default_rng(self.seed)
        splits = rng.choice(len(self.weights), DRAWS, p=self.weights)
        levels = self.family.draw(rng, self.parameters, splits)
        kept = self.sign * (levels[1] - levels[0]) >= 0
        return self.family.unit * (levels[:, kept] if kept.any() else levels)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SingleChange(Changes):
    """At most one change. Levels are rates for each unit of exposure.

    The arrays have an entry for a change at each index from 1 to n - 1. They take for granted that
    there is a change: `pvalue` tells whether there is.

    Attributes
    ----------
    split
        The most likely index, whether or not the change is significant.
    profile, log_likelihood
        The log-likelihood of each index with the best two rates, and that of no change.
    statistic
        Twice the log-likelihood ratio of `split` against no change.
    posterior, log_bayes_factor
        The probability of each index, and the evidence for a change, which depends on the prior.
    dispersion
        For counts, their variance about the two rates over what the family expects.
    inflation
        The factor by which autocorrelation was taken to raise the variance of a mean.
    """

    split: int
    statistic: float
    log_likelihood: float
    profile: Floats
    posterior: Floats
    log_bayes_factor: float
    dispersion: float | None
    inflation: float
    _data: Observations
    _levels: Levels

    @property
    def before(self) -> float:
        """The rate or level before `split`."""
        return self._origin + self._levels.family.unit * self._levels.rates.item(0)

    @property
    def after(self) -> float:
        """The rate or level from `split` on."""
        return self._origin + self._levels.family.unit * self._levels.rates.item(1)

    @cached_property
    def profile_weights(self) -> Floats:
        """The likelihood of each index, scaled to sum to 1, as the book plots it."""
        return np.asarray(softmax(self.profile)) if self.posterior.any() else self.posterior

    @cached_property
    def credible_set(self) -> Ints:
        """The fewest indices that hold 95% of the posterior, ascending. It may have gaps."""
        order = np.argsort(-self.posterior, kind="stable")[: np.count_nonzero(self.posterior)]
        return np.sort(order[: self.posterior[order].cumsum().searchsorted(LEVEL) + 1]) + 1

    @cached_property
    def ratio_interval(self) -> tuple[float, float] | None:
        """For a change, the 95% interval of `after / before`, if that ratio means something."""
        if not len(self) or self[0].ratio is None:
            return None
        before, after = self._draws + self._origin
        return (
            _interval(after / before)
            if (np.sign(before) == np.sign(self.before)).mean() > LEVEL
            else None
        )

    def lines(self) -> Iterator[str]:
        yield from super().lines()
        if len(self):
            chance = f"probability {self.posterior[self.split - 1]:.2f}"
            ends = " to ".join(text.number(end, beside=0.1) for end in self.ratio_interval or ())
            yield (
                f"    this very place has {chance}"
                + f"; 95% interval of the ratio: {ends}" * bool(ends)
            )
        if not self.settings["independent"] and self.pvalue is not None:
            dispersion = f"dispersion {max(self.dispersion, 1):.1f} and " if self.dispersion else ""
            yield (
                f"  allowed for {dispersion}autocorrelation that multiplies the variance by "
                f"{self.inflation:.1f}"
            )

    def table(self) -> Mapping[str, Sequence[Any]]:
        ratios = split_intervals({"ratio_interval": [self.ratio_interval] * len(self)})
        return {**super().table(), **ratios}

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the values above the probability of each place, and return the upper axes."""
        return draw_places(
            ax,
            super().plot,
            times=None if self.series.times is None else self.series.times.clock,
            posterior=self.posterior,
            weights=self.profile_weights,
        )

    @property
    def _origin(self) -> float:
        return self._levels.family.centre + self.series.origin[0]

    @cached_property
    def _draws(self) -> Floats:
        return self._levels.draws()

    def _describe(self) -> Iterator[Change]:
        levels = self._levels.family.unit * self._levels.rates
        size = effect(self.series.names[0], *levels, origin=self._origin)
        size = replace(size, difference_interval=_interval(self._draws[1] - self._draws[0]))
        places = [self.split, *self.credible_set[[0, -1]].tolist()]
        interval = min(places), max(places)
        yield self._change(self.split, [size], 0, interval=interval, pvalue=self.pvalue)

    def _fitted(self) -> Floats:
        family, data = self._levels.family, self._data
        rates = self._levels.rates[(data.rows >= self.split) * 1] if len(self) else family.rate
        expected = family.centre + family.unit * rates * data.exposures
        return data.spread_out(expected)[:, None]

    def _plot_extras(self) -> Mapping[str, Any]:
        seen = np.flatnonzero(np.abs(self.series.values[:, 0]) > 0)
        return {"outliers": np.setdiff1d(seen, self._data.rows)}

    def _findings(self) -> Mapping[str, Any]:
        names = (
            *("split", "before", "after", "ratio_interval", "statistic", "log_bayes_factor"),
            *("dispersion", "inflation", "credible_set", "profile_weights", "posterior"),
        )
        return {**super()._findings(), **{name: getattr(self, name) for name in names}}


def too_short(data: Observations, family: Family, needed: int, settings: Settings) -> SingleChange:
    """No change, and no weight on any place."""
    nowhere = np.zeros(len(data.series) - 1)
    return SingleChange(
        series=data.series,
        indices=data.rows[:0],
        pvalue=None,
        split=data.rows.item(-1),
        statistic=0.0,
        log_likelihood=float(family.log_likelihood(np.zeros(()))),
        profile=nowhere - np.inf,
        posterior=nowhere,
        log_bayes_factor=0.0,
        dispersion=None,
        inflation=1.0,
        notes=(
            *data.notes,
            TooShort(f"too short to split: a step needs {needed:,} observed values"),
        ),
        settings=settings,
        _data=data,
        _levels=Levels(family, np.full(2, family.rate), nowhere, nowhere, 0, 0),
    )


def _interval(draws: Floats) -> tuple[float, float]:
    low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], method="nearest").tolist()
    return low, high
