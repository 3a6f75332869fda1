"""The result of `posterior`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.bayes.recursion.stored import Filtering, Rival
from shiftpoint.core import sentences, text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.change import Change
from shiftpoint.core.changes import Changes
from shiftpoint.core.result import Settings
from shiftpoint.core.series import Series
from shiftpoint.models.priors.model import BayesianModel
from shiftpoint.offline.default.prior import MIN_SIZE, MIRRORED
from shiftpoint.offline.default.result import Detection
from shiftpoint.offline.segmentation import Segmentation
lazy from shiftpoint.bayes.picture import run_length_image
lazy from shiftpoint.draw.run_lengths import draw_run_lengths

NEGLIGIBLE = 1e-6
"""A rival with less of the evidence than this is left out of the averages."""

SURE = 0.999
"""No model deserves more nines."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Posterior(Changes):
    """The most probable changes, and the probabilities of all others, worked out on first use.

    Attributes
    ----------
    probability
        That there is any change.
    map_probability
        That the most probable segmentation is right in every position.
    log_evidence
        The log density of the data under the model; with no prior, of their scores.
    model
        The model, with any fitted parameters, or None.
    background
        With no prior, the most probable kind of noise in words.
    """

    probability: float
    map_probability: float
    log_evidence: float
    model: BayesianModel | None
    background: str | None

    # The rivals with their shares, heaviest first; where their rows are in the series; and which
    # changes of the heaviest are reported.
    _runs: Sequence[tuple[float, Filtering]]
    _positions: Ints
    _reported: Ints
    _detection: Detection | None

    @cached_property
    def change_probability(self) -> Floats:
        """For each position, that a new regime begins there. The sum is the expected number."""
        spread = np.zeros(len(self.series))
        for share, run in self._runs:
            spread[self._positions] += share * run.change_probability
        return spread.clip(0, 1)

    @cached_property
    def count_probability(self) -> Floats:
        """Entry k is the probability of exactly k changes."""
        return np.asarray(sum(share * run.count_probability() for share, run in self._runs))

    @cached_property
    def probabilities(self) -> Floats:
        """For each change, the sum of `change_probability` over its interval, up to 1."""
        sums = np.append(0.0, self.change_probability.cumsum())
        return np.asarray(
            (sums[self._intervals[:, 1] + 1] - sums[self._intervals[:, 0]]).clip(0, 1)
        )

    def lines(self) -> Iterator[str]:
        yield self._verdict()
        for change, probability in zip(self, self.probabilities.tolist(), strict=True):
            yield f"  {sentences.headline(change, self.series)}"
            intervals = sentences.certainty(change, self.series)
            yield f"    probability {_chance(probability)}; {intervals}"
        if self.background:
            yield f"  background: {self.background}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {**super().table(), "probability": self.probabilities.tolist()}

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the data, the run lengths as they were known at each time, and the probabilities."""
        rows, lengths, image, likeliest = run_length_image(self._runs[0][1])
        return draw_run_lengths(
            ax,
            super().plot,
            times=None if self.series.times is None else self.series.times.clock,
            rows=self._positions[rows],
            lengths=lengths,
            image=image,
            likeliest=likeliest,
            probabilities=self.change_probability,
        )

    @cached_property
    def _intervals(self) -> Ints:
        if not len(self):
            return np.empty((0, 2), dtype=np.int64)
        ends = self._positions[self._runs[0][1].intervals()[self._reported]]
        return np.column_stack((ends[:, 0], np.maximum(ends[:, 1], self.indices)))

    @cached_property
    def _sized(self) -> Changes:
        """The same changes in a result that knows how to measure them."""
        if self._detection is not None:
            return self._detection._measured_at(self.indices)
        assert self.model is not None
        fit = self.model.description
        return Segmentation(series=self.series, indices=self.indices, cost=math.nan, model=fit)

    def _verdict(self) -> str:
        return f"{super()._verdict()} (probability of any change {_chance(self.probability)})"

    def _describe(self) -> Iterator[Change]:
        times = self.series.times
        for change, (first, last) in zip(self._sized, self._intervals.tolist(), strict=True):
            dates = (times[first], times[last]) if times else None
            yield replace(change, pvalue=None, index_interval=(first, last), time_interval=dates)

    def _fitted(self) -> Floats:
        return self._sized._fitted()

    def _plot_extras(self) -> Mapping[str, Any]:
        return {} if self._detection is None else {"outliers": self._detection.outliers}

    def _findings(self) -> Mapping[str, Any]:
        findings = dict(super()._findings())
        for change, probability in zip(findings["changes"], self.probabilities, strict=True):
            change["probability"] = probability
        names = "probability", "map_probability", "log_evidence", "background", "change_probability"
        return findings | {name: getattr(self, name) for name in names}


def conclude(
    series: Series,
    model: BayesianModel | None,
    rivals: Sequence[Rival],
    positions: Ints,
    settings: Mapping[str, Any],
    detection: Detection | None = None,
) -> Posterior:
    """Weigh the rivals by their evidence, and report the changes of the heaviest."""
    weights, runs = np.array([rival.weight for rival in rivals]), [rival.run for rival in rivals]
    evidences = np.log(weights / weights.sum()) + [run.log_evidence for run in runs]
    whole = float(np.logaddexp.reduce(evidences))
    shares, ranking = np.exp(evidences - whole), np.argsort(-evidences)
    best = runs[ranking[0]]
    probability = max(1 - float(shares @ [run.unchanged for run in runs]), 0.0)
    rows, reported = _at_observed_rows(best)
    if detection is not None:
        testable = detection.pvalue is not None and probability > 1 - settings["alpha"]
        kept = testable & (rows <= len(positions) - (MIN_SIZE - MIRRORED))
        rows, reported = rows[kept], reported[kept]
    return Posterior(
        series=series,
        indices=positions[rows],
        notes=(series if detection is None else detection).notes,
        settings=Settings(model=model and model.to_dict(), **settings),
        probability=probability,
        map_probability=best.probability,
        log_evidence=whole,
        model=model,
        background=rivals[ranking[0]].words,
        _runs=[(shares.item(rank), runs[rank]) for rank in ranking if shares[rank] > NEGLIGIBLE],
        _positions=positions,
        _reported=reported,
        _detection=detection,
    )


def _at_observed_rows(run: Filtering) -> tuple[Ints, Ints]:
    """Each change moved on to a row with a value, and which changes those are.

    One with no value before or after it is left out, and so is the second to reach a row.
    """
    observed = np.flatnonzero(~np.isnan(run.rows[:, : run.model.required]).any(axis=1))
    following, changes = np.unique(np.searchsorted(observed, run.changes), return_index=True)
    inside = (following > 0) & (following < len(observed))
    return observed[following[inside]], changes[inside]


def _chance(probability: float) -> str:
    if probability > SURE:
        return f"over {SURE}"
    return f"{probability:.3f}" if probability > 0.99 else text.number(probability, beside=0.1)
