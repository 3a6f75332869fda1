"""The two ways in which a stream with no prior is scaled: by ranks, or to a unit."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
lazy from scipy.special import ndtr

from shiftpoint.bayes.default.noise import OUTLIERS, column_prior, noise_model, roughness
from shiftpoint.bayes.default.process import first_guess, fit_process
from shiftpoint.bayes.hindsight import posterior
from shiftpoint.bayes.recursion.filter import RECALL
from shiftpoint.bayes.rows import compiled, with_lags
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel
from shiftpoint.core.keys import uniform_key
from shiftpoint.core.moments import segment_moments
from shiftpoint.core.ranks import normal_scores
from shiftpoint.models.priors.model import LARGEST, Predictive
from shiftpoint.models.priors.process import USUAL, AutoregressiveGP
from shiftpoint.offline.default.backgrounds import backgrounds
from shiftpoint.offline.default.detection import detect
from shiftpoint.online.statistics.scores import level_score
from shiftpoint.online.statistics.window import KEYS, VALUES

# The state of `Standardised`: after these come the process's parameters and the latest values.
ORIGIN, UNIT, FITTED_ON, PARAMETERS = range(4)
LATEST = PARAMETERS + len(USUAL)

WHITE_ODDS = 4.0
"""Against each kind with memory. More raises false alarms before the memory is learnt."""

REPEATED_ALPHA = 0.005
"""A stream asks about ten times for each change that it suspects."""

SUSPECTED_ALPHA = 0.05
"""On ranks, steady noise is seldom suspected in the first place."""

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
        weights = np.array([1.0 if each.memory else WHITE_ODDS for each in self._noises])
        self._odds, self._independent = weights / weights.mean(), independent
        # The values and keys of `level_score`, and in the last column their number.
        self._seed = seed % 2**63
        self.arrays = {"ranked": np.zeros((KEYS + 1, RECALL + 1))}

    def learn(self, values: Floats, indices: Floats) -> tuple[Predictive, Floats]:
        ranked, n = self.arrays["ranked"], len(values)
        keys = np.empty(n)
        _fill_keys(self._seed, indices, keys)
        ranked[VALUES, :n], ranked[KEYS, :n], ranked[0, -1] = values, keys, n
        scores = normal_scores(values, keys) if n else values
        rough = min(roughness(scores), 1.0) if n >= FEWEST_TO_LEARN else 1.0
        priors = [column_prior(noise, rough, RECALL) for noise in self._noises]
        model = replace(noise_model(priors), odds=self._odds, outlier_probability=OUTLIERS)
        return model, np.column_stack((np.ones(n), scores))

    def rows(self, values: Floats, indices: Floats) -> Floats:
        rows = np.empty((len(values), 2))
        _score(self.arrays["ranked"], self._seed, values, indices, rows)
        return rows

    def upholds(self, values: Floats, split: int) -> bool:
        """Ranks take a trend, a slow curve or a walk for changes. `detect` knows those."""
        found = detect(values, alpha=SUSPECTED_ALPHA, period=None, independent=self._independent)
        return _any_near(found.indices, split, len(values))

    def unscale(self, scaled: Floats, values: Floats) -> Floats:
        return np.asarray(np.quantile(values, ndtr(scaled), method="weibull"))

    def next_row(self) -> Floats:
        return np.array([1.0, 0.0])

    def is_sound(self) -> bool:
        return bool(0 <= self.arrays["ranked"][0, -1] <= RECALL)


def _any_near(changes: Ints, split: int, n: int) -> bool:
    return bool((changes >= split - (n - split)).any())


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
        self._state = np.full(LATEST + model.max_lag, np.nan)
        self.arrays = {"scaling": self._state}

    def learn(self, values: Floats, indices: Floats) -> tuple[Predictive, Floats]:
        state, model = self._state, first_guess(self._model, values[:0])
        if len(values) < self.first_lesson:
            state[:] = np.nan
            return compiled(model), self.rows(values, indices)
        if not state[FITTED_ON] <= len(values) < 2 * state[FITTED_ON]:
            means, deviations = segment_moments(values[:, None], np.array([0, len(values)]))
            state[:PARAMETERS] = means.item(), deviations.item() or 1.0, len(values)
            model = fit_process(self._model, (values - state[ORIGIN]) / state[UNIT], self._chances)
            state[PARAMETERS:LATEST] = [getattr(model, name) for name in USUAL]
        state[LATEST:] = np.nan
        fitted: dict[str, Any] = dict(zip(USUAL, state[PARAMETERS:LATEST].tolist(), strict=True))
        return compiled(replace(model, **fitted)), self.rows(values, indices)

    def rows(self, values: Floats, indices: Floats) -> Floats:
        if not len(values):
            return np.empty((0, 1 + self._model.max_lag))
        scaled = ((values - self._state[ORIGIN]) / self._state[UNIT]).clip(-LARGEST, LARGEST)
        rows = with_lags(scaled, self._state[LATEST:])
        self._state[LATEST:] = rows[-1, -2::-1]
        return rows

    def upholds(self, values: Floats, split: int) -> bool:
        """Alone, the process takes ties, heavy tails and slow curves for changes."""
        changes = posterior(values, self._model, alpha=REPEATED_ALPHA).indices
        return _any_near(changes, split, len(values))

    def unscale(self, scaled: Floats, values: Floats) -> Floats:
        return np.asarray(self._state[ORIGIN] + self._state[UNIT] * scaled)

    def next_row(self) -> Floats:
        return np.append(0.0, self._state[LATEST:][::-1])

    def is_sound(self) -> bool:
        return not (self._state[PARAMETERS:LATEST] <= 0).any()
