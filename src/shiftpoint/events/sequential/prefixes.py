"""Is the rate rising or falling, going by the first n events?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from scipy.special import gammainc, gammaincc
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_choice, check_count
from shiftpoint.core.progress import Progress, reporting
from shiftpoint.core.result import Result, Settings
from shiftpoint.events.sequential.sums import prefix_sums, untied
from shiftpoint.events.sequential.tails import null_tails
from shiftpoint.events.timeline import as_events
lazy from shiftpoint.draw.events import draw_prefixes

type Statistic = Literal["R", "L", "Z", "Z_B"]
STATISTICS = get_args(Statistic.__value__)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PrefixStatistics(Result):
    """Trend statistics for each number of events in `n`. A rising rate makes `z` small.

    At a constant Poisson rate, `z` and `z_backward` are chi-square with 2 (n - 1) degrees of
    freedom. `r` is the larger of the two and `l` the smaller.
    """

    n: Ints
    z: Floats
    z_backward: Floats

    @property
    def r(self) -> Floats:
        """The larger of `z` and `z_backward`."""
        return np.maximum(self.z, self.z_backward)

    @property
    def l(self) -> Floats:  # noqa: E743
        """The smaller of the two."""
        return np.minimum(self.z, self.z_backward)

    def pvalues(self, statistic: Statistic = "R") -> Floats:
        """For each prefix. Those of R and L are upper bounds, within 0.06% up to p = 0.05."""
        m, half = self.n - 1, self._values(statistic) / 2
        if statistic in ("R", "L"):
            tail = (gammaincc if statistic == "R" else gammainc)(m, half)
        else:
            tail = np.minimum(gammainc(m, half), gammaincc(m, half))
        return np.asarray(np.minimum(2 * tail, 1.0))

    def pvalue(self, statistic: Statistic = "R") -> float:
        """For all the events, and exact also for R and L."""
        if check_choice("statistic", statistic, STATISTICS) not in ("R", "L"):
            return self.pvalues(statistic).item(-1)
        value = max(self._values(statistic).item(-1), 0.0)  # rounding may take it under
        return null_tails(self.n.item(-1) - 1, value)[statistic == "L"]

    def lines(self) -> Iterator[str]:
        leaning = "rising" if self.z_backward[-1] > self.z[-1] else "falling"
        yield f"{text.count(self.n.item(-1), 'event')}, leaning to a {leaning} rate"
        for name in STATISTICS:
            value = text.number(self._values(name).item(-1))
            yield f"  {name} = {value} ({text.pvalue(self.pvalue(name))})"

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {name: getattr(self, name).tolist() for name in ("n", "z", "z_backward", "r", "l")}

    def plot(self, ax: Axes | None = None) -> Axes:
        mean = 2 * (self.n - 1)
        curves = {name: (self._values(name) - mean) / np.sqrt(2 * mean) for name in ("Z", "Z_B")}
        return draw_prefixes(ax, self.n, curves, next(self.lines()))

    def _findings(self) -> Mapping[str, Any]:
        return self.table()

    def _values(self, statistic: str) -> Floats:
        name = check_choice("statistic", statistic, STATISTICS)
        values: Floats = getattr(self, "z_backward" if name == "Z_B" else name.lower())
        return values


def prefix_statistics(
    times: object,
    *,
    start: object = 0,
    first: int = 3,
    resolution: object = None,
    progress: Progress = None,
) -> PrefixStatistics:
    """Compute Bhaduri's Z, Z_B, R and L for every prefix of the events, in linear time.

    They assume independent (Poisson) events. Equal times are spread over their resolution first.

    Parameters
    ----------
    times, resolution, progress
        As for `detect`.
    start
        The origin. With None it is the first event, or for exceedances the start of the series.
    first
        The length of the shortest prefix, at least 2.

    Examples
    --------
    >>> found = prefix_statistics([2, 5, 6, 6.5, 7])
    >>> found.z.round(3), found.z_backward.round(3)
    (array([2.562, 3.042, 3.635]), array([ 4.394,  8.798, 12.348]))
    """
    first = check_count("first", first, least=2)
    events = as_events(times, start, None, resolution)
    if len(events) < first:
        raise InputError(f"first={first} needs that many events; got {len(events)}")
    with reporting(progress):
        clock = untied(events.clock, events.resolution)
        return of_clock(clock, first, notes=events.notes, settings=Settings(first=first))


def of_clock(clock: Floats, first: int, **more: Any) -> PrefixStatistics:
    """The statistics of distinct times that count from their origin."""
    z, z_backward = (each[first - 1 :] for each in prefix_sums(clock))
    return PrefixStatistics(n=np.arange(first, len(clock) + 1), z=z, z_backward=z_backward, **more)
