"""What every band can do, and its verdict on an observed curve."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.bands import conformal
from shiftpoint.bands.input.curves import Ensemble
from shiftpoint.bands.input.observed import observe
from shiftpoint.core import text
from shiftpoint.core.arrays import Bools, Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Result
from shiftpoint.core.times import Time

type Side = Literal["above", "below", "in a gap", "outside"]

PLACES = {
    "above": "above the band",
    "below": "below the band",
    "in a gap": "into a gap of the band",
    "outside": "outside the band",
}


@dataclass(frozen=True, kw_only=True)
class Exit:
    """A time at which a curve is outside a band.

    Attributes
    ----------
    index, time
        Among the times of a band in time, or the curve's own points for a path band.
    variable, value, side
        The variable that is furthest out, its value, and where it lies. A path is just "outside".
    distance
        To the nearest edge, in the units of the data or of the simplex, where it is known.
    ratio
        The score at this time over the band's limit, if that is known and positive.
    """

    index: int
    time: Time | None
    variable: str | None = None
    value: float | None = None
    side: Side = "outside"
    distance: float | None = None
    ratio: float | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Band(Result):
    """Where a whole new curve runs. `scores` are those that calibrated it, sorted, or None."""

    ensemble: Ensemble
    level: float
    scores: Floats | None

    finding = "have a band"

    @property
    def calibrated(self) -> bool:
        """Whether `level` is the chance that a whole new curve stays inside."""
        return self.scores is not None

    @cached_property
    def limit(self) -> float | None:
        """The largest score of a curve that is inside, if the band is calibrated."""
        return None if self.scores is None else conformal.limit(self.scores, self.level)

    @cached_property
    def own_coverage(self) -> float:
        """The share of the ensemble that is inside. New curves are inside less often."""
        return float(self._inside(self.ensemble).mean())

    def contains(self, curve: Any, *, times: Any = None) -> Any:
        """Whether a curve is inside throughout; or for a stack of curves, an array of that."""
        curves, lone = observe(self.ensemble, curve, times)
        inside = self._inside(curves)
        return bool(inside[0]) if lone else inside

    def check(self, curve: Any, *, times: Any = None) -> Check:
        """Whether an observed curve is consistent with the ensemble, and when it left.

        `curve` is an array, a series or a table. It is matched by the names of its variables and
        by its times where it and the ensemble have them, and else by position. For a table,
        `times` may name the column.
        """
        curves, _ = observe(self.ensemble, curve, times)
        if len(curves) > 1:
            raise InputError(
                f"check takes one curve of shape (times, variables), and got {len(curves):,} "
                "curves; contains takes several"
            )
        return self._check(curves)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the band over some of its curves."""
        return self._draw(ax, f"{self._name} of {text.count(len(self.ensemble), 'curve')}", None)

    def lines(self) -> Iterator[str]:
        yield f"{self._name} of {self.ensemble}"
        yield f"  {self._promise()}"
        if self.ensemble.groups:
            yield f"  pooled: {text.listing(dict.fromkeys(self.ensemble.groups))}"

    @property
    def _name(self) -> str:
        method = "band" if self.calibrated else f"{self.settings['method'].replace('_', ' ')} band"
        return f"{100 * self.level:.6g}% {method}"

    def _promise(self) -> str:
        if self.calibrated:
            return f"{100 * self.level:.6g}% of new curves stay inside from start to end"
        return f"not calibrated: it holds {self.own_coverage:.0%} of the curves it was made from"

    def _summary(self) -> dict[str, Any]:
        facts = {"level": self.level, "calibrated": self.calibrated, "limit": self.limit}
        return facts | {"n_curves": len(self.ensemble), "variables": self.ensemble.names}

    @abstractmethod
    def _inside(self, curves: Ensemble) -> Bools: ...

    @abstractmethod
    def _check(self, curve: Ensemble) -> Check: ...

    @abstractmethod
    def _draw(self, ax: Axes | None, title: str, check: Check | None) -> Axes: ...


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Check(Result):
    """An observed curve beside a band. Iteration gives an `Exit` for each time outside.

    Attributes
    ----------
    observed
        The curve as it was judged.
    scores
        Its score at each time, which is NaN where it was not judged.
    """

    band: Band
    observed: Ensemble
    scores: Floats
    exits: tuple[Exit, ...]

    finding = "left the band"

    def __len__(self) -> int:
        return len(self.exits)

    def __iter__(self) -> Iterator[Exit]:
        return iter(self.exits)

    def __getitem__(self, place: int) -> Exit:
        return self.exits[place]

    @property
    def inside(self) -> bool:
        return not self.exits

    @property
    def first_exit(self) -> int | None:
        """The index of the first time outside. The departure began then or earlier."""
        return self.exits[0].index if self.exits else None

    @property
    def score(self) -> float:
        """The largest score. The curve is inside a calibrated band if it is within its `limit`."""
        return float(np.nanmax(self.scores))

    @property
    def pvalues(self) -> Floats | None:
        """At each time, the p-value of the curve so far. Looking at them all costs nothing."""
        worst = np.fmax.accumulate(np.fmax(self.scores, -np.inf))
        return None if self.band.scores is None else conformal.pvalues(self.band.scores, worst)

    @property
    def pvalue(self) -> float | None:
        """The chance that a new curve strays as far, or None if the band is not calibrated."""
        return None if (running := self.pvalues) is None else float(running[-1])

    def lines(self) -> Iterator[str]:
        yield self._headline()
        judged = text.count(int((~np.isnan(self.scores)).sum()), "time")
        if self.exits:
            first = self.exits[0]
            if first.variable and first.distance is not None:
                away = f"{text.number(first.distance, beside=first.distance)} {PLACES[first.side]}"
                yield f"  {text.printable(first.variable)} was {first.value:,.8g}, {away}"
            yield f"  outside at {len(self):,} of {judged}: {text.listing(self._stretches())}"
        basis = f"from {text.count(len(self.band.ensemble), 'curve')}"
        if self.band.limit is None:
            yield f"  {self.band._promise()}"
        else:
            yield f"  score {self.score:.5g} over {judged}; limit {self.band.limit:.5g}, {basis}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        """A row for each time that was judged, with the details of `Exit` where it is outside."""
        rows = np.flatnonzero(~np.isnan(self.scores)).tolist()
        exits, running = {each.index: each for each in self.exits}, self.pvalues
        table: dict[str, Sequence[Any]] = {
            "index": rows,
            "time": [self.observed.clock.plain(row) for row in rows],
            "inside": [row not in exits for row in rows],
            "pvalue": [None] * len(rows) if running is None else running[rows].tolist(),
        }
        for name in ("variable", "value", "side", "distance", "ratio"):
            table[name] = [getattr(exits.get(row), name, None) for row in rows]
        return table

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the curve on the band, with its first exit marked."""
        return self.band._draw(ax, self._headline(), self)

    def _headline(self) -> str:
        verdict = f"stayed inside the {self.band._name}"
        if self.first_exit is not None:
            verdict = f"left the {self.band._name} {self.observed.clock.phrase(self.first_exit)}"
        if self.band.scores is None or self.pvalue is None:
            return verdict
        least = self.score > self.band.scores[-1]
        return f"{verdict} (p {'≤' if least else '='} {self.pvalue:.2g})"

    def _stretches(self) -> Iterator[str]:
        rows, clock = np.array([each.index for each in self.exits]), self.observed.clock
        for start, stop in pairwise([0, *np.flatnonzero(np.diff(rows) > 1) + 1, len(rows)]):
            yield " to ".join(map(clock.text, sorted({rows[start], rows[stop - 1]})))

    def _findings(self) -> Mapping[str, Any]:
        clock = self.observed.times
        exits = [{**vars(each), "time": clock and clock.plain(each.index)} for each in self.exits]
        score = self.score if self.band.calibrated else None
        verdict = {"inside": self.inside, "pvalue": self.pvalue, "score": score}
        return verdict | {"first_exit": self.first_exit, "exits": exits, **self.band._summary()}


def records(table: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    """Named columns as a list of rows, for JSON."""
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
