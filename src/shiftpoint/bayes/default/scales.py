"""The two ways in which a stream with no prior is scaled: by ranks, or to a unit."""

import math

import numpy as np

from shiftpoint.bayes.default.noise import OUTLIERS, column_prior, noise_model, roughness
from shiftpoint.bayes.default.process import first_guess, fit_process
from shiftpoint.bayes.recursion.filter import RECALL
from shiftpoint.bayes.rows import compiled, with_lags
from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel
from shiftpoint.core.keys import uniform_key
from shiftpoint.core.ranks import normal_scores
from shiftpoint.models.priors.model import Predictive
from shiftpoint.models.priors.process import AutoregressiveGP
from shiftpoint.offline.default.backgrounds import backgrounds
from shiftpoint.online.statistics.scores import level_score
from shiftpoint.online.statistics.window import KEYS, VALUES

FEWEST_TO_LEARN = 10
"""The roughness of fewer values is no guide."""


class Ranks:
    """Each value's normal score among those before it, under each steady kind of noise."""

    first_lesson = math.inf

    def __init__(self, *, independent: bool, seed: int) -> None:
        kinds = backgrounds(RECALL, independent=independent, trend=False).rows
        steady = (each for each in kinds if not (each.wanders or each.tail))
        # White noise as strong as the shocks differs too little from a shorter memory alone.
        self._noises = [each for each in steady if each.memory != each.white]
        # The values and keys of `level_score`, and in the last column their number.
        self._seed, self.arrays = seed, {"ranked": np.zeros((KEYS + 1, RECALL + 1))}

    def learn(self, values: Floats, indices: Floats) -> tuple[Predictive, Floats]:
        ranked, n = self.arrays["ranked"], len(values)
        keys = np.empty(n)
        _fill_keys(self._seed, indices, keys)
        ranked[VALUES, :n], ranked[KEYS, :n], ranked[0, -1] = values, keys, n
        scores = normal_scores(values, keys) if n else values
        rough = min(roughness(scores), 1.0) if n >= FEWEST_TO_LEARN else 1.0
        priors = [column_prior(noise, rough, RECALL) for noise in self._noises]
        return noise_model(priors, OUTLIERS), np.column_stack((np.ones(n), scores))

    def rows(self, values: Floats, indices: Floats) -> Floats:
        rows = np.empty((len(values), 2))
        _score(self.arrays["ranked"], self._seed, values, indices, rows)
        return rows

    def unscale(self, scaled: Floats, values: Floats) -> Floats:
        from scipy.special import ndtr

        return np.asarray(np.quantile(values, ndtr(scaled), method="weibull"))

    def next_row(self) -> Floats:
        return np.array([1.0, 0.0])

    def is_sound(self) -> bool:
        return bool(0 <= self.arrays["ranked"][0, -1] <= RECALL)


@kernel
def _fill_keys(seed: int, indices: Floats, keys: Floats) -> None:
    for row in range(len(indices)):
        keys[row] = uniform_key(seed, int(indices[row]))


@kernel
def _score(ranked: Floats, seed: int, values: Floats, indices: Floats, rows: Floats) -> None:
    for row in range(len(values)):
        held, key = int(ranked[0, -1]), uniform_key(seed, int(indices[row]))
        rows[row, 0], rows[row, 1] = (
            1.0,
            level_score(ranked, held, values[row], key, held == RECALL),
        )
        ranked[0, -1] = min(held + 1, RECALL)


class Standardised:
    """Values less their mean over their deviation, under a Gaussian process that is fitted too."""

    first_lesson = 40.0

    def __init__(self, model: AutoregressiveGP, chances: Floats) -> None:
        self._model, self._chances = model, chances
        # The origin, the unit, and the latest values in it.
        self.arrays = {"scaling": np.zeros(2 + model.max_lag)}

    def learn(self, values: Floats, indices: Floats) -> tuple[Predictive, Floats]:
        scaling, model = self.arrays["scaling"], first_guess(self._model, values[:0])
        scaling[:] = np.nan
        if len(values) >= self.first_lesson:
            scaling[:2] = values.mean(), values.std() or 1.0
            model = fit_process(self._model, (values - scaling[0]) / scaling[1], self._chances)
        return compiled(model), self.rows(values, indices)

    def rows(self, values: Floats, indices: Floats) -> Floats:
        scaling = self.arrays["scaling"]
        if not len(values):
            return np.empty((0, len(scaling) - 1))
        rows = with_lags((values - scaling[0]) / scaling[1], scaling[2:])
        scaling[2:] = rows[-1, -2::-1]
        return rows

    def unscale(self, scaled: Floats, values: Floats) -> Floats:
        origin, unit = self.arrays["scaling"][:2]
        return np.asarray(origin + unit * scaled)

    def next_row(self) -> Floats:
        return np.append(0.0, self.arrays["scaling"][:1:-1])

    def is_sound(self) -> bool:
        return True
