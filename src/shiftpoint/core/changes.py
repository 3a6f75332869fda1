"""The result of every method that finds changes in a stored series."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import sentences, text
from shiftpoint.core.arrays import Bools, Floats, Ints
from shiftpoint.core.change import Change, Effect, Segment, effect
from shiftpoint.core.moments import segment_moments
from shiftpoint.core.result import Result, plain, split_intervals
from shiftpoint.core.series import Series
lazy from shiftpoint.draw.changes import draw_changes
lazy from shiftpoint.draw.marks import Mark

_COLUMNS = (
    *("index", "time", "kind", "direction", "before", "after", "difference", "ratio", "pvalue"),
    *("index_interval", "time_interval", "difference_interval", "slope_before", "slope_after"),
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Changes(Result):
    """The changes in a series, as a sequence of `Change`. Sizes are worked out on first use.

    A subclass that knows more than the segments' means overrides `_describe` and `_fitted`.

    Attributes
    ----------
    indices
        The first sample of each new regime, ascending. Neither 0 nor n is listed.
    pvalue
        For "the series did not change", or None where no honest one exists.
    """

    series: Series
    indices: Ints
    pvalue: float | None = None

    def __post_init__(self) -> None:
        self.indices.flags.writeable = False

    def __len__(self) -> int:
        return len(self.indices)

    def __iter__(self) -> Iterator[Change]:
        return iter(self.changes)

    def __getitem__(self, position: int) -> Change:
        return self.changes[position]

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        """Each change, with its place and size."""
        return tuple(self._describe()) if len(self) else ()

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """The stretches between the changes, each with its mean and deviation."""
        means, deviations = self._moments
        columns = slice(None) if len(self.series.names) > 1 else 0
        means, deviations = (means + self.series.origin)[:, columns], deviations[:, columns]
        return tuple(
            Segment(
                start=start,
                stop=stop,
                first_time=self.series.time(start),
                last_time=self.series.time(stop - 1),
                mean=tuple(mean) if isinstance(mean, list) else mean,
                deviation=tuple(deviation) if isinstance(deviation, list) else deviation,
            )
            for (start, stop), mean, deviation in zip(
                pairwise(self._bounds.tolist()), means.tolist(), deviations.tolist(), strict=True
            )
        )

    def lines(self) -> Iterator[str]:
        yield self._verdict()
        for change in self:
            yield f"  {sentences.headline(change, self.series)}"
            if certainty := sentences.certainty(change, self.series):
                yield f"    {certainty}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        names = _COLUMNS + ("column",) * (len(self.series.names) > 1)
        return split_intervals({name: [getattr(each, name) for each in self] for name in names})

    def plot(self, ax: Axes | None = None) -> Axes:
        series, times = self.series, self.series.times
        return draw_changes(
            ax,
            times=None if times is None else times.clock,
            time_name="index" if times is None else text.printable(times.name or ""),
            values=series.values + series.origin,
            names=[text.printable(name) for name in series.names],
            fitted=self._fitted() + series.origin,
            marks=[Mark(change.index, sentences.tag(change, series)) for change in self],
            intervals=[change.index_interval for change in self if change.index_interval],
            title=self._verdict(),
            **self._plot_extras(),
        )

    @property
    def _bounds(self) -> Ints:
        return np.concatenate(([0], self.indices, [len(self.series)]))

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        return segment_moments(self.series.values, self._bounds)

    def _verdict(self) -> str:
        found = text.count(len(self), "change") if len(self) else "no change"
        chance = "" if self.pvalue is None else f" ({text.pvalue(self.pvalue)})"
        return f"{found} in {text.count(len(self.series), 'value')}{chance}"

    def _describe(self) -> Iterator[Change]:
        means, deviations = self._moments
        shifts = np.abs(np.diff(means, axis=0))
        with np.errstate(divide="ignore", invalid="ignore"):
            strengths = np.nan_to_num(shifts / np.hypot(deviations[:-1], deviations[1:]))
        for k, index in enumerate(self.indices.tolist()):
            effects = [
                effect(name, before, after, origin=origin)
                for name, origin, before, after in zip(
                    self.series.names, self.series.origin, *means[k : k + 2].tolist(), strict=True
                )
            ]
            yield self._change(index, effects, int(strengths[k].argmax()))

    def _change(
        self,
        index: int,
        effects: Sequence[Effect],
        leading: int,
        *,
        interval: tuple[int, int] | None = None,
        pvalue: float | None = None,
    ) -> Change:
        """A change at `index` whose own size is that of `effects[leading]`."""
        times = self.series.times
        effects = [self._with_honest_ratio(index, each) for each in effects]
        return Change(
            **vars(effects[leading]),
            index=index,
            time=self.series.time(index),
            index_interval=interval,
            time_interval=(times[interval[0]], times[interval[1]]) if times and interval else None,
            pvalue=pvalue,
            effects=tuple(effects) if len(self.series.names) > 1 else (),
        )

    def _with_honest_ratio(self, index: int, size: Effect) -> Effect:
        """A level that cannot be told from 0, in data of both signs, is no base for a ratio."""
        column = self.series.names.index(size.column)
        if size.kind == "spread" or not self._of_both_signs[column]:
            return size
        if size.difference_interval:
            doubt = size.difference_interval[1] - size.difference
        else:
            doubt = self._moments[1].item(int(np.searchsorted(self.indices, index)), column)
        return replace(size, ratio=None) if abs(size.before) <= doubt else size

    @cached_property
    def _of_both_signs(self) -> Bools:
        values = self.series.values + self.series.origin
        return np.asarray((np.fmin.reduce(values) < 0) & (np.fmax.reduce(values) > 0))

    def _fitted(self) -> Floats:
        """The signal to draw through the values, in their shape and from the same origin."""
        return np.repeat(self._moments[0], np.diff(self._bounds), axis=0)

    def _plot_extras(self) -> Mapping[str, Any]:
        """Further keywords for `draw_changes`."""
        return {}

    def _findings(self) -> Mapping[str, Any]:
        time = self.series.plain_time
        changes = [
            {
                "index": change.index,
                "time": None,
                **plain(change),
                "time_interval": change.time_interval
                and [time(row) for row in change.index_interval or ()],
            }
            | {"time": time(change.index)}
            for change in self
        ]
        segments = [
            {**plain(each), "first_time": time(each.start), "last_time": time(each.stop - 1)}
            for each in self.segments
        ]
        return {
            "n": len(self.series),
            "pvalue": self.pvalue,
            "changes": changes,
            "segments": segments,
        }
