"""A stored series on a scale where its noise is close to normal.

Ranks would do that, but they hide size: a brief leap becomes a few high ranks. So `detect` goes
first. It bounds the outliers and takes out a season, and only the noise within its regimes is
ranked. A series that slopes or wanders is not ranked, since that would bend it.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from shiftpoint.bayes.default.noise import column_prior, noise_model, roughness
from shiftpoint.bayes.recursion.stored import Rival, filter_rows
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.progress import portion
from shiftpoint.core.ranks import normal_scores
from shiftpoint.core.seeds import generator
from shiftpoint.offline.default.backgrounds import WHITE_LEVEL, Background
from shiftpoint.offline.default.cleaning import Cleaned, Signal
from shiftpoint.offline.default.evidence import Evidence
from shiftpoint.offline.default.result import Detection
from shiftpoint.offline.segmentation import usable_rows

RIVALS = 3
"""So many of the best kinds of noise compete, with `detect`'s changes and again without them."""

LONG_MEMORY = 0.85
"""Noise with this coefficient wanders, as far as its ranks are concerned."""


@dataclass(frozen=True, eq=False)
class Scores:
    """Columns of mean 0 and variance 1, in the `rows` that hold a value.

    `gaps` are the steps to each next row. A rival is a background for each column, and has a
    prior weight.
    """

    rows: Ints
    values: Floats
    gaps: Floats
    rivals: dict[tuple[Background, ...], float]
    overlap: float = 1.0

    def rivals_filtered(self, chances: Floats, most: int, like: Floats | None) -> list[Rival]:
        """Rows that are missing in `like` are skipped, so that the evidences can be compared."""
        n, roughnesses = len(self.values), [roughness(x[~np.isnan(x)]) for x in self.values.T]
        rows, filtered = np.column_stack((self.gaps, self.values)), []
        if like is not None:
            rows[np.isnan(like).any(axis=1), 0] = np.nan
        for number, (noises, weight) in enumerate(self.rivals.items()):
            priors = [column_prior(*pair, n) for pair in zip(noises, roughnesses, strict=True)]
            model = noise_model([np.concatenate(priors)], overlap=self.overlap)
            with portion(number / len(self.rivals), (number + 1) / len(self.rivals)):
                run = filter_rows(model, rows, chances, most)
            filtered.append(Rival("; ".join(dict.fromkeys(map(str, noises))), weight, run))
        return filtered


def scores(detection: Detection) -> Scores:
    analysis = detection._analysis
    if analysis is None:  # too short, constant, or steps without noise
        rows = usable_rows(detection.series, whole=False)
        values = _standardised(detection.series.values[rows])
        return Scores(rows, values, np.ones(len(values)), {(WHITE_LEVEL,) * values.shape[1]: 1.0})
    fit = analysis.shifts.fit
    bounds = np.concatenate(([0], analysis.changes, [len(fit.model)]))
    columns = zip(analysis.signals, analysis.cleaned, fit.evidence, strict=True)
    values = np.column_stack([_with_normal_noise(*column, bounds) for column in columns])
    positions = fit.model.columns[0].positions
    rivals = [
        *zip(*map(_best, fit.evidence), strict=True),
        *zip(*map(_best, fit.model.unchanged), strict=True),
        (WHITE_LEVEL,) * len(fit.evidence),
    ]
    gaps = np.diff(positions, append=positions[-1] + 1)
    weights = dict(zip(fit.model.rivals.rows, fit.model.rivals.weights, strict=True))
    distinct = {rival: min(map(weights.__getitem__, rival)) for rival in rivals}
    return Scores(detection._rows, _standardised(values), gaps, distinct, fit.model.overlap)


def _best(evidence: Evidence) -> list[Background]:
    return [evidence.rivals.rows[row] for row in evidence.scores.argsort()[:RIVALS]]


def _with_normal_noise(
    signal: Signal, cleaned: Cleaned, evidence: Evidence, bounds: Ints
) -> Floats:
    values, background = evidence.column.values.copy(), evidence.best()[0]
    # The even dither of `detect` has a pattern, which a Gaussian process would learn.
    dither = signal.grain * (generator(0).random(len(signal.rows)) - 0.5)
    values[signal.rows] += (dither - signal.dither) / cleaned.unit
    slow = background.phi >= LONG_MEMORY and not background.white
    if slow or background.wanders or background.line or background.tilt:
        return values
    for start, stop in pairwise(bounds.tolist()):
        rows = start + np.flatnonzero(~np.isnan(values[start:stop]))
        if len(regime := values[rows]):
            values[rows] = regime.mean() + regime.std() * normal_scores(regime)
    return values


def _standardised(values: Floats) -> Floats:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    # By the range first, so that no square overflows.
    scaled = (values / 2 - low / 2) / np.where(high > low, high / 2 - low / 2, 1.0)
    scaled = np.ma.masked_invalid(scaled)
    deviations = scaled.std(axis=0).filled(0.0)
    centred = (scaled - scaled.mean(axis=0)).filled(np.nan)
    return np.asarray(centred / np.where(deviations > 0, deviations, 1.0))
