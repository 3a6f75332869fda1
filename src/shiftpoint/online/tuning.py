"""Which threshold costs least, given what false alarms and misses cost?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.changes import Changes
from shiftpoint.core.errors import InputError, check_count, check_number, check_resamples
from shiftpoint.core.floats import check_magnitude
from shiftpoint.core.progress import Progress, portion, reporting
from shiftpoint.core.result import Result, Settings
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.core.series import Series, as_series
from shiftpoint.offline.default.detection import detect
from shiftpoint.online.charts.classical import Solvable
from shiftpoint.online.detector import Detector
from shiftpoint.online.monitor import Monitor
from shiftpoint.online.replay import Errors, History, labelled, mean_errors, resampled
lazy from shiftpoint.draw.costs import draw_costs

GRID = np.geomspace(20, 50_000, 40).round()

MOST_RESAMPLES, BUDGET = 200, 300_000
"""By default the resamples hold about so many values together. A long history needs few."""

MOST_VALUES = 20_000_000
"""Over all the resamples. Each of the thresholds reads them all."""

FEW_CHANGES = 5

PLANTED = 20
"""Changes in a history that is made from a stated rate and size."""

NEAR = 1.1
"""A cost within this factor of the least is as good, for all that a history can tell."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tuning(Result):
    """The cost of each setting. Costs and counts are for the whole history, or for one change.

    Attributes
    ----------
    detector
        A fresh detector at the cheapest setting.
    current_cost
        At the setting of the detector that was given.
    arl0s, costs, errors
        The curve. `errors` has the false alarms, the misses and the summed delay at each setting.
    """

    detector: Detector
    arl0s: Floats
    costs: Floats
    errors: Floats
    current_cost: float

    finding: ClassVar[str] = "were tuned"

    @property
    def arl0(self) -> float:
        """The cheapest setting."""
        return float(self.detector.settings["arl0"])

    @property
    def threshold(self) -> float | None:
        """That of the cheapest setting, or None if it varies along a run."""
        return getattr(self.detector, "threshold", None)

    @property
    def cost(self) -> float:
        """At the cheapest setting."""
        return float(self.costs.min())

    @property
    def arl0_range(self) -> tuple[float, float]:
        """The settings around the cheapest that cost at most 10% more."""
        dear, best = (
            np.flatnonzero(self.costs > NEAR * self.cost),
            self.arl0s.searchsorted(self.arl0),
        )
        low, high = dear[dear < best].max(initial=-1), dear[dear > best].min(initial=len(GRID))
        return self.arl0s.item(low + 1), self.arl0s.item(high - 1)

    def lines(self) -> Iterator[str]:
        false, missed, _ = self.errors[self.arl0s.searchsorted(self.arl0)]
        threshold = "" if self.threshold is None else f" (threshold {text.number(self.threshold)})"
        low, high = self.arl0_range
        yield f"the least cost is at arl0 = {self.arl0:,.0f}{threshold}"
        yield (
            f"  cost {text.number(self.cost)}, from {false:.2f} false alarms and "
            f"{missed:.2f} misses for {text.count(self.settings['changes'], 'change')}"
        )
        yield f"  within 10% of that: arl0 from {low:,.0f} to {high:,.0f}"
        yield f"  at the current setting: cost {text.number(self.current_cost)}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        columns = (self.arl0s, self.costs, *self.errors.T)
        names = "arl0", "cost", "false_alarms", "misses", "delay"
        return {name: column.tolist() for name, column in zip(names, columns, strict=True)}

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the cost curve and its parts."""
        prices = {"false alarms": "false_alarm_cost", "misses": "miss_cost", "delay": "delay_cost"}
        parts = {
            name: self.settings[price] * counts
            for (name, price), counts in zip(prices.items(), self.errors.T, strict=True)
            if self.settings[price]
        }
        best = self.arl0, self.cost
        return draw_costs(ax, self.arl0s, parts, best, self.arl0_range, next(self.lines()))

    def _findings(self) -> Mapping[str, Any]:
        names = "arl0", "threshold", "cost", "arl0_range", "current_cost"
        return {**{name: getattr(self, name) for name in names}, "curve": self.table()}


def tune(
    history: object,
    *,
    changes: Changes | Sequence[int] | None = None,
    detector: Detector | None = None,
    false_alarm_cost: float = 1.0,
    miss_cost: float = 10.0,
    delay_cost: float = 0.0,
    deadline: int = 20,
    tolerance: int = 0,
    every: int | None = None,
    shift: float | None = None,
    n_resamples: int | None = None,
    rng: Seed = 0,
    progress: Progress = None,
) -> Tuning:
    """Choose a detector's false-alarm rate by what its errors would have cost on a history.

    Parameters
    ----------
    history
        One series. With `every` and `shift` it may be None, for a chart with exact run lengths.
    changes
        The indices of its real changes, or a result that has them. By default `detect` finds them.
    detector
        By default a `Monitor`. It is not touched.
    false_alarm_cost, miss_cost, delay_cost
        In any one unit. The last is for each value by which a caught change was late.
    deadline
        A change is missed unless it raises an alarm within so many values.
    tolerance
        An alarm up to so many values before a change counts for it, as labels can be a little off.
    every, shift
        For a history without changes: one comes in `every` values, and moves the mean by `shift`.
    n_resamples
        A history holds few changes, so the curve is the mean over copies that are resampled within
        its segments. By default up to 200; 0 takes the history as it is.

    Examples
    --------
    >>> from shiftpoint.online import Cusum
    >>> chart = Cusum(baseline=0, sigma=1, side="rise")
    >>> print(tune(None, detector=chart, every=1000, shift=1, deadline=10))
    the least cost is at arl0 = 740 (threshold 4.77)
      cost 4.93, from 1.35 false alarms and 0.36 misses for 1 change
      within 10% of that: arl0 from 405 to 1,651
      at the current setting: cost 5.02
    """
    detector = Monitor() if detector is None else detector
    if not isinstance(detector, Detector):
        raise InputError(f"detector must be a monitor, such as Monitor(); got {detector!r:.60}")
    if "arl0" not in detector.settings:
        raise InputError(f"{type(detector).__name__} has no arl0 to tune; use another monitor")
    prices = {
        "false_alarm_cost": false_alarm_cost,
        "miss_cost": miss_cost,
        "delay_cost": delay_cost,
    }
    prices = {name: check_number(name, price, least=0) for name, price in prices.items()}
    deadline, tolerance = (
        check_count("deadline", deadline, least=1),
        check_count("tolerance", tolerance),
    )
    if (every is None) != (shift is None):
        raise InputError("give every and shift together: how often a change comes, and its size")
    if every is not None:
        every, shift = check_count("every", every, least=deadline), check_number("shift", shift)
    with reporting(progress):
        with portion(0.0, 0.0):
            candidates = [*(detector.fresh(arl0=arl0) for arl0 in GRID.tolist()), detector]
        if history is None:
            errors = np.array([_expected(each, every, shift, deadline) for each in candidates])
            notes, count = [], 1
        else:
            series = as_series(history).single("tune")
            notes = list(series.notes)
            with portion(0.0, 0.0):
                known = _history(series, changes, detector, every, shift, notes)
            copies = _copies(known, n_resamples, detector, generator(rng))
            errors = mean_errors(candidates, copies, deadline, tolerance)
            count = sum(known.wanted)
    costs = errors @ np.array(list(prices.values()))
    best = len(GRID) - 1 - int(costs[-2::-1].argmin())  # of equals, the fewest alarms
    if best in (0, len(GRID) - 1):
        notes.append("the least cost is at an end of the range that was tried")
    return Tuning(
        detector=candidates[best],
        arl0s=GRID.copy(),
        costs=costs[:-1],
        errors=errors[:-1],
        current_cost=costs.item(-1),
        notes=tuple(notes),
        settings=Settings(**prices, deadline=deadline, tolerance=tolerance, changes=count),
    )


def _expected(chart: Detector, every: int | None, shift: float | None, deadline: int) -> Errors:
    """For each change, from the chart's exact run lengths."""
    if every is None or shift is None or not isinstance(chart, Solvable):
        raise InputError("without a history, give every, shift and a chart such as Cusum")
    mean = (chart.settings["baseline"] or 0.0) + shift
    caught = np.array([chart.alarm_chance(within, mean) for within in range(deadline + 1)])
    return Errors(
        every / chart.run_length(),
        1 - caught[-1],
        float(np.diff(caught) @ np.arange(1, deadline + 1)),
    )


def _history(
    series: Series,
    changes: Any,
    detector: Detector,
    every: int | None,
    shift: float | None,
    notes: list[str],
) -> History:
    values = series.values[:, 0] + series.origin[0]
    detector.check(values)
    check_magnitude(values)
    if changes is None:
        changes = detect(series, period=detector.settings.get("period") or "auto")
    if isinstance(changes, Changes):
        notes.append("the changes were detected; alarms on smaller ones, if any, count as false")
        changes = changes.indices
    if not np.iterable(changes):
        raise InputError(f"changes must be a list of indices; got {changes!r:.60}")
    indices = np.unique(
        np.array([check_count("a change", each, least=1) for each in changes], np.int64)
    )
    if len(indices) and indices[-1] >= len(values):
        raise InputError(f"the change at {indices[-1]} is beyond the {len(values):,} values")
    if every is not None and shift is not None:
        if len(indices):
            raise InputError("every and shift are for a history without changes; this one has some")
        _check_size(every * (PLANTED + 1))
        values = np.resize(values, every * (PLANTED + 1))
        values += shift * (np.arange(len(values)) // every % 2)
        indices = every * np.arange(1, PLANTED + 1)
        notes.append(f"planted {PLANTED} changes, up and down in turn")
    if any(np.isnan(part).all() for part in np.split(values, indices)):
        raise InputError(
            "a stretch between two changes has no value; leave one of them out, or raise every"
        )
    history = labelled(values, indices, detector)
    if not any(history.wanted):
        raise InputError(
            "the history has no change for the detector to catch; "
            "say how often one comes and how large it is, with every and shift (--every, --shift)"
        )
    if sum(history.wanted) < FEW_CHANGES:
        notes.append(f"the curve rests on only {text.count(sum(history.wanted), 'change')}")
    return history


def _copies(
    history: History, count: int | None, detector: Detector, rng: np.random.Generator
) -> list[History]:
    n = len(history.values)
    count = min(BUDGET // n, MOST_RESAMPLES) if count is None else check_resamples(count)
    _check_size(n * max(count, 1))
    return [
        resampled(history, detector.settings.get("period") or 1, rng) for _ in range(count)
    ] or [history]


def _check_size(values: int) -> None:
    if values > MOST_VALUES:
        raise InputError(
            f"that takes {values:,} values for each threshold, and the limit is {MOST_VALUES:,}; "
            "use a shorter history or fewer resamples"
        )
