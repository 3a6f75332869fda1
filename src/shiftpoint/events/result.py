"""The result of `events.detect`."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, cast

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.change import Change, Segment
from shiftpoint.core.changes import Changes
from shiftpoint.core.errors import InputError, check_count
from shiftpoint.core.result import plain, split_intervals
from shiftpoint.core.seeds import Seed
from shiftpoint.core.series import Series
from shiftpoint.core.times import Times
from shiftpoint.events import wording
from shiftpoint.events.cells import Cut, as_cells
from shiftpoint.events.likelihood.search import segment_with
from shiftpoint.events.rates import Forecast, Stretch, difference_interval, ratio_interval
from shiftpoint.events.timeline import Events
from shiftpoint.events.trains.contrast import Contrast, contrast
lazy from shiftpoint.events.picture import plot_rates

LONGEST_HORIZON = 1e6
"""Times the length of the regime. Nothing can be said that far ahead."""


@dataclass(frozen=True, kw_only=True)
class RateChange(Change):
    """A change whose `before` and `after` are rates.

    `index` is that of the first event of the new regime. `time` is that event's for a rise, and
    for a fall that of the last event before it.
    """

    ratio_interval: tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Regime(Segment):
    """The events `start:stop`. `mean` and `deviation` are those of the count in a unit of time."""

    count: int
    duration: float
    rate: float
    rate_interval: tuple[float, float]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RateChanges(Changes):
    """Changes in the rate of events, as a sequence of `RateChange`.

    Rates are per day for dates, per sample for exceedances, and else per unit of the numbers.
    A silence holds no event, so its two changes share an index, which at either end is 0 or n.

    Attributes
    ----------
    events
        The events and their window. `events.plot()` draws them as a barcode.
    dispersion
        The variance of a count over its mean that the changes were tested against: 1 for Poisson
        events. None if it was not measured.
    """

    events: Events
    dispersion: float | None = None
    _cuts: Sequence[Cut]
    _pvalues: Sequence[float]
    _inner: float

    @cached_property
    def segments(self) -> tuple[Regime, ...]:
        events = self.events
        return tuple(
            Regime(
                start=opening.events + events.uncounted,
                stop=closing.events + events.uncounted,
                first_time=events.marks[opening.mark],
                last_time=events.marks[closing.mark],
                mean=stretch.rate,
                deviation=math.sqrt(stretch.rate * stretch.dispersion),
                count=int(stretch.events),
                duration=stretch.length,
                rate=stretch.rate,
                rate_interval=stretch.rate_interval(),
            )
            for (opening, closing), stretch in zip(self._edges, self._stretches, strict=True)
        )

    @property
    def times(self) -> Times:
        """The time of each change."""
        return self.events.marks.take(np.array([cut.mark for cut in self._cuts], dtype=np.int64))

    @cached_property
    def poisson_changes(self) -> int | None:
        """How many changes the textbook Poisson method finds. More may be short bursts."""
        if self.dispersion is None:
            return None
        cells = as_cells(self.events.clock, self.events.length)
        return len(segment_with(cells, self.settings["alpha"], 1.0).changes)

    def forecast(self, horizon: object, *, since: object = None) -> Forecast:
        """The number of events to expect in the next `horizon`, if the last regime goes on.

        `horizon` is in the unit of the rates, or for dates a timedelta. `since` starts the last
        regime at a time of your choice.
        """
        events = self.events
        ahead = events.axis.duration("horizon", horizon)
        recent = next(each for each in reversed(self._stretches) if each.length > 0)
        if since is not None:
            place = events.axis.edge("since", since).place - events.origin
            if not 0 <= place < events.length:
                raise InputError(f"since must lie among the {events.span()}; got {since!r}")
            count = len(events) - int(events.clock.searchsorted(place, "right"))
            recent = Stretch(count, events.length - place, self._inner)
        check_horizon(ahead, recent.length)
        whole = Stretch(len(events), events.length, self._inner)
        # A sample is one event at the most.
        most = ahead if events.axis.sampled else math.inf
        (low, high), (least, highest) = (each.count_interval(ahead) for each in (recent, whole))
        return Forecast(
            horizon=ahead,
            estimate=ahead * recent.rate,
            interval=(min(low, most), min(high, most)),
            whole_history=ahead * whole.rate,
            whole_history_interval=(min(least, most), min(highest, most)),
        )

    def contrast(self, change: int = -1, *, n_resamples: int = 199, rng: Seed = 0) -> Contrast:
        """How unlike its two sides one change made the events, by the five similarity indices."""
        if not -len(self) <= check_count("change", change, least=-len(self) - 1) < len(self):
            raise InputError(f"there is no change number {change} among {len(self)}")
        k = change % len(self)
        (before, lasting), (after, remaining) = (
            (self.events.clock[a.events : b.events] - a.boundary, b.boundary - a.boundary)
            for a, b in self._edges[k : k + 2]
        )
        return contrast(before, lasting, after, remaining, n_resamples=n_resamples, rng=rng)

    def lines(self) -> Iterator[str]:
        yield self._verdict()
        scale = wording.scale(self.events)
        alarm = self.settings["method"] == "sequential"
        spans = self.events.readable(self._spans)
        for k, (change, cut) in enumerate(zip(self, self._cuts, strict=True)):
            span = [] if alarm else [spans.text(2 * k), spans.text(2 * k + 1)]
            before, after = self._stretches[k : k + 2]
            yield f"  {wording.headline(change, self.events.phrase(cut.mark), scale, alarm=alarm)}"
            yield f"    {wording.certainty(change, before, after, span)}"
        if not len(self):
            yield f"  {wording.steady(self._stretches[0], scale)}"
        if self.dispersion is not None and self.settings["dispersion"] is None:
            yield f"  {wording.clustering(self.dispersion, self.poisson_changes, len(self))}"
        if "horizon" in self.settings:
            yield f"  {wording.outlook(self.forecast(self.settings['horizon']), self.events)}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        table = {name: cells for name, cells in super().table().items() if "slope" not in name}
        ratios = [change.ratio_interval for change in cast("Iterable[RateChange]", self)]
        return table | split_intervals({"ratio_interval": ratios})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the rate of each regime over the events, or for exceedances over their series."""
        return plot_rates(
            ax, self.events, self._cuts, self._spans, self._stretches, self._verdict()
        )

    @cached_property
    def _spans(self) -> Times:
        """The earliest and the latest time of each change in turn, if the method gives them."""
        return self.events.at(np.ravel([cut.span for cut in self._cuts if cut.span]))

    @cached_property
    def _edges(self) -> list[tuple[Cut, Cut]]:
        """Where each regime begins and ends."""
        n = len(self.events)
        end = Cut(n, self.events.length, False, n + 1)
        return list(pairwise([Cut(0, 0.0, False, 0), *self._cuts, end]))

    @cached_property
    def _stretches(self) -> list[Stretch]:
        return [
            Stretch(int(b.events - a.events), float(b.boundary - a.boundary), self._inner)
            for a, b in self._edges
        ]

    def _verdict(self) -> str:
        noun = "alarm" if self.settings["method"] == "sequential" else "change"
        found = text.count(len(self), noun) if len(self) else f"no {noun}"
        chance = "" if self.pvalue is None else f" ({wording.pvalue(self.pvalue)})"
        return f"{found} in {self.events.span()}{chance}"

    def _describe(self) -> Iterator[RateChange]:
        marks, uncounted = self.events.marks, self.events.uncounted
        for k, (cut, pvalue) in enumerate(zip(self._cuts, self._pvalues, strict=True)):
            before, after = self._stretches[k : k + 2]
            span = cut.interval
            yield RateChange(
                column="",
                direction="rise" if cut.rise else "fall",
                before=before.rate,
                after=after.rate,
                difference=after.rate - before.rate,
                difference_interval=difference_interval(before, after),
                ratio=after.rate / before.rate if before.events else None,
                ratio_interval=ratio_interval(before, after),
                index=cut.events + uncounted,
                time=marks[cut.mark],
                index_interval=span and (span[0] + uncounted, span[1] + uncounted),
                time_interval=span and (self._spans[2 * k], self._spans[2 * k + 1]),
                pvalue=pvalue,
            )

    def _findings(self) -> Mapping[str, Any]:
        time = self.events.marks.plain
        changes = [
            {
                **plain(change),
                "time": time(cut.mark),
                "time_interval": cut.span and [self._spans.plain(2 * k + end) for end in (0, 1)],
            }
            for k, (change, cut) in enumerate(zip(self, self._cuts, strict=True))
        ]
        segments = [
            {**plain(regime), "first_time": time(first.mark), "last_time": time(last.mark)}
            for regime, (first, last) in zip(self.segments, self._edges, strict=True)
        ]
        horizon = self.settings.get("horizon")
        return {
            "n": len(self.events),
            "unit": self.events.axis.unit,
            "pvalue": self.pvalue,
            "dispersion": self.dispersion,
            "poisson_changes": self.poisson_changes,
            "changes": changes,
            "segments": segments,
            **({"forecast": self.forecast(horizon)} if horizon else {}),
        }


def check_horizon(horizon: float, length: float) -> None:
    if horizon > LONGEST_HORIZON * length:
        raise InputError(f"horizon={horizon:g} is far beyond the data; check its unit")


def rate_changes(
    events: Events,
    cuts: Sequence[Cut],
    pvalues: Sequence[float],
    *,
    notes: Sequence[str] = (),
    inner: float = 1.0,
    **more: Any,
) -> RateChanges:
    """The result. `inner` is the dispersion within regimes, which widens the intervals."""
    rows = np.maximum(np.arange(1 - events.uncounted, len(events) + 1), 0)
    running = Series(rows[:, None] * 1.0, ("events",), (0.0,), 0, events.marks.take(rows), ())
    return RateChanges(
        series=running,
        indices=np.array([cut.events + events.uncounted for cut in cuts], dtype=np.int64),
        events=events,
        notes=(*events.notes, *notes),
        _cuts=cuts,
        _pvalues=pvalues,
        _inner=inner,
        **more,
    )
