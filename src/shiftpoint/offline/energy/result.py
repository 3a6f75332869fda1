"""The results of the energy methods."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.change import Change
from shiftpoint.core.changes import Changes
from shiftpoint.core.gaps import close_gaps
from shiftpoint.models.fits import Fit, mean_fit
from shiftpoint.offline.comparison import compare
from shiftpoint.offline.segmentation import usable_rows

EVIDENT = 3.0
"""Standard errors. If no level or spread moved this far, the change was in something else."""


@dataclass(frozen=True)
class EnergySplit:
    """One step of E-divisive.

    Attributes
    ----------
    index, statistic
        The first row after the split, and the energy statistic Q.
    pvalue
        For "there is no further change", and not for this one place. None if nothing was tested.
    n_resamples
        The shuffles that were run. Those of a rejected split stop early.
    inflation
        The factor by which autocorrelation was taken to widen the statistic.
    """

    index: int
    statistic: float
    accepted: bool
    pvalue: float | None
    n_resamples: int
    inflation: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EnergyChanges(Changes):
    """Changes in distribution, each told as one of level or of spread, whichever is the clearer."""

    def lines(self) -> Iterator[str]:
        yield from super().lines()
        subtle = [
            self.series.phrase(index)
            for index, (_, strengths) in zip(self.indices.tolist(), self._sizes, strict=True)
            if strengths.max() < EVIDENT
        ]
        if subtle and self.pvalue is not None:
            yield (
                f"  level and spread hardly moved {text.listing(subtle)}: "
                "look at the shape, or at how the columns move together"
            )

    @cached_property
    def _fits(self) -> list[Fit]:
        rows = usable_rows(self.series, whole=True)
        parts = np.split(self.series.values[rows], rows.searchsorted(self.indices))
        if not self.settings.get("independent"):  # one far value would swamp a segment's mean
            parts = [np.apply_along_axis(close_gaps, 0, part) for part in parts]
        return [mean_fit(part, spread_counts=True) for part in parts]

    @cached_property
    def _sizes(self) -> list[tuple[Any, Floats]]:
        """For each change, the effect on each column and the strength of each."""
        columns = list(enumerate(zip(self.series.names, self.series.origin, strict=True)))
        lengths, sizes = pairwise(np.diff(self._bounds).tolist()), []
        for fits, sides in zip(pairwise(self._fits), lengths, strict=True):
            pairs = [compare(fits, sides, column, *about) for column, about in columns]
            sizes.append(([each for each, _ in pairs], np.nan_to_num([each for _, each in pairs])))
        return sizes

    def _describe(self) -> Iterator[Change]:
        for index, (effects, strengths) in zip(self.indices.tolist(), self._sizes, strict=True):
            leading = int(strengths.argmax())
            took_part = [effects[leading]] + [
                effect
                for column, effect in enumerate(effects)
                if column != leading and strengths[column] >= EVIDENT
            ]
            yield self._change(index, took_part, 0)

    def _fitted(self) -> Floats:
        return np.repeat([fit.level for fit in self._fits], np.diff(self._bounds), axis=0)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Division(EnergyChanges):
    """What `e_divisive` found. A change's `pvalue` is that of the step that found it.

    Attributes
    ----------
    splits
        The steps in the order in which they were taken. The last may be the one that was rejected.
    """

    splits: tuple[EnergySplit, ...]

    def _describe(self) -> Iterator[Change]:
        pvalues = {split.index: split.pvalue for split in self.splits}
        return (replace(change, pvalue=pvalues[change.index]) for change in super()._describe())

    def _findings(self) -> Mapping[str, Any]:
        return {**super()._findings(), "splits": self.splits}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Agglomeration(EnergyChanges):
    """What `e_agglomerative` found. Nothing is tested, so there are no p-values.

    Attributes
    ----------
    fit
        The goodness of fit, less the penalty, after 0, 1, 2, ... merges.
    removed
        The boundary that each merge removed; 0 is the one between the last row and the first.
    wrapped
        Whether the first and the last segment were joined, as one regime that returns.
    """

    fit: Floats
    removed: Ints
    wrapped: bool

    @property
    def labels(self) -> Ints:
        """For each row, the number of its regime."""
        regimes = np.arange(len(self) + 1) % (len(self) + 1 - self.wrapped)
        return np.repeat(regimes, np.diff(self._bounds))

    def lines(self) -> Iterator[str]:
        yield from super().lines()
        if self.wrapped:
            yield "  the first and the last segment were merged as one"

    def _verdict(self) -> str:
        return f"{super()._verdict()} (exploratory, not tested)"

    def _findings(self) -> Mapping[str, Any]:
        return {**super()._findings(), "wrapped": self.wrapped}
