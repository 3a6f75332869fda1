"""A change-point model's statistic on a stored series, as a test for one change."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.change import Change, effect
from shiftpoint.core.changes import Changes
from shiftpoint.core.errors import InputError, check_probability, check_resamples
from shiftpoint.core.floats import check_magnitude
from shiftpoint.core.jit import generic, kernel
from shiftpoint.core.memory import split_inflation
from shiftpoint.core.progress import checkpoint
from shiftpoint.core.ranks import midranks
from shiftpoint.core.result import Settings, TooShort
from shiftpoint.core.robust import median
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.core.series import Series
from shiftpoint.online.alarm import describe
from shiftpoint.online.runs.limits import Design
from shiftpoint.online.statistics.ranks import standard_cramer, standard_smirnov
from shiftpoint.online.statistics.registry import STATISTICS
from shiftpoint.online.statistics.window import STRENGTHS, WORK_ROWS, Push, Scan

FEWEST = 5

DWARFING = 3.5
"""In deviations. Memory seldom makes a step that large."""

MOST_WORK = 1e11
"""Steps of about a nanosecond, over all the resamples."""

type Strengths = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SplitTest(Changes):
    """At most one change.

    Attributes
    ----------
    statistics
        For each observed value, the statistic of the split after it; 0 where a side is too short.
    statistic, split
        The largest of them, and the index of the first value after it, whether or not it passed.
    """

    statistics: Floats
    statistic: float
    split: int

    def _describe(self) -> Iterator[Change]:
        values = self.series.values[:, 0]
        seen = ~np.isnan(values)
        sees = STATISTICS[self.settings["statistic"]].sees
        kind, before, after = describe(values[seen], int(seen[: self.split].sum()), sees)
        origin = self.series.origin[0] * (kind == "level")
        size = effect(self.series.names[0], before, after, origin=origin, kind=kind)
        yield self._change(self.split, [size], 0, pvalue=self.pvalue)

    def _findings(self) -> Mapping[str, Any]:
        return {**super()._findings(), "statistic": self.statistic, "split": self.split}


def split_test(
    series: Series, design: Design, independent: bool, alpha: float, n_resamples: int, rng: Seed
) -> SplitTest:
    """Compare the strongest split with those of shuffled or simulated series."""
    alpha, random = check_probability("alpha", alpha), generator(rng)
    count = check_resamples(n_resamples, least=math.ceil(1 / alpha) - 1)
    rows = np.flatnonzero(~np.isnan(series.values[:, 0]))
    values, name = series.values[rows, 0], design.statistic
    _check_size(len(values), count, name)
    check_magnitude(values)
    statistic = STATISTICS[name]
    strengths, prepared, shuffles = _method(design, values)
    short = len(values) < FEWEST
    observed = strengths(prepared) if np.ptp(values) and not short else np.zeros(len(values))
    split = int(observed.argmax()) + 1
    strongest = observed.max()
    if strongest > 0 and not independent:
        strongest /= _inflation(values, split, alpha, ranked=shuffles and statistic.data == "any")
    reached = 0
    for number in range(count if strongest > 0 else 0):
        null = (
            random.permutation(prepared) if shuffles else design.draw(random, (1, len(values)))[0]
        )
        reached += bool(strengths(null).max() >= strongest * (1 - 1e-12))
        checkpoint(number / count)
    pvalue = (1 + reached) / (count + 1) if strongest > 0 else 1.0
    statistics = statistic.value(observed)
    return SplitTest(
        series=series,
        indices=rows[[split] if pvalue <= alpha else []],
        pvalue=pvalue,
        statistics=statistics,
        statistic=statistics.item(split - 1),
        split=rows.item(min(split, len(rows) - 1)),
        notes=(
            *series.notes,
            *[TooShort(f"too short to test: a split needs {FEWEST} values")] * short,
        ),
        settings=Settings(statistic=name, alpha=alpha, n_resamples=count, independent=independent),
    )


def _inflation(values: Floats, split: int, alpha: float, *, ranked: bool) -> float:
    """Ranks hide size, so a step that dwarfs the noise is discounted less."""
    inflation = split_inflation(values, split, alpha)
    if not ranked:
        return inflation
    before, after = np.split((values - median(values)) / np.ptp(values), [split])
    noise = (len(before) * before.var() + len(after) * after.var()) / len(values)
    step = (median(after) - median(before)) ** 2 / DWARFING**2
    return max(inflation * noise / step, 1.0) if step > noise else inflation


def _check_size(n: int, count: int, name: str) -> None:
    if count * n * (n if name in ("cvm", "ks") else 20) > MOST_WORK:
        raise InputError(
            f"{count:,} resamples of {n:,} values are too many for {name!r}; "
            "lower n_resamples, or use shiftpoint.detect"
        )


def _method(design: Design, values: Floats) -> tuple[Strengths, Floats, bool]:
    """The strengths as a function of prepared values, those values, and whether to shuffle them."""
    name, n = design.statistic, len(values)
    if name in ("mann_whitney", "mood", "lepage"):
        powers = {"mann_whitney": (1,), "mood": (2,), "lepage": (1, 2)}[name]
        return lambda ranks: _score_sums(ranks, powers), midranks(values) - (n + 1) / 2, True
    if name in ("cvm", "ks"):
        _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
        return (
            lambda each: _distribution_gaps(each, sizes, name == "ks"),
            groups.astype(np.float64),
            True,
        )
    statistic = STATISTICS[name]
    # With all the data at hand, the exponential statistics also try a side of one value.
    options = design.options if name == "fet" else np.ones(1)
    tables, work = statistic.tables(n, options), np.zeros((WORK_ROWS, n + 1))
    if statistic.data == "any":
        values = values - median(values)
    sweep = _sweep(statistic.push, statistic.scan)
    return (
        lambda each: sweep(work, tables, each),
        values / (np.abs(values).max() or 1),
        name == "fet",
    )


def _score_sums(ranks: Floats, powers: tuple[int, ...]) -> Floats:
    """Each sum over its variance under shuffling, which allows for ties."""
    n = len(ranks)
    sizes, strengths = np.arange(2, n - 1), np.zeros(n)
    for power in powers:
        scores = ranks**power - (ranks**power).mean()
        if variance := scores @ scores / (n * (n - 1)):
            strengths[1:-2] += np.cumsum(scores)[1:-2] ** 2 / (variance * sizes * (n - sizes))
    return strengths


@kernel
def _distribution_gaps(groups: Floats, sizes: Ints, largest: bool) -> Floats:
    """By the largest or the summed squared gap between the two sides' distribution functions."""
    n = len(groups)
    strengths, left, upto = np.zeros(n), np.zeros(len(sizes), np.int64), np.cumsum(sizes)
    for size in range(1, n - 1):
        left[int(groups[size - 1]) :] += 1
        worst, squares = 0, 0.0
        for group in range(len(sizes) if size > 1 else 0):
            gap = n * left[group] - size * upto[group]
            worst, squares = max(worst, abs(gap)), squares + sizes[group] * float(gap) ** 2
        if size > 1:
            strengths[size - 1] = (
                standard_smirnov(worst / n, size, n)
                if largest
                else standard_cramer(squares / n**2, size, n)
            )
    return strengths


@generic
def _sweep(push: Push, scan: Scan) -> Callable[[Floats, Floats, Floats], Floats]:
    def sweep(work: Floats, tables: Floats, values: Floats) -> Floats:
        for t in range(len(values)):
            push(work, tables, t, values[t], 0.0, False)
        low, high = scan(work, tables, len(values), -math.inf)
        strengths = np.zeros(len(values))
        for split in range(low, high):
            strengths[split - 1] = max(work[STRENGTHS, split], 0.0)
        return strengths

    return sweep
