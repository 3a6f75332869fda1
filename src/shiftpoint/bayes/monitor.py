"""Has a new regime just begun?"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from shiftpoint.bayes import hazards
from shiftpoint.bayes.default.noise import check_lanes
from shiftpoint.bayes.forecast import Forecast
from shiftpoint.bayes.hazards import Logistic
from shiftpoint.bayes.recursion.filter import RECALL, Filter
from shiftpoint.bayes.rows import (
    as_model,
    check_hypotheses,
    check_support,
    compiled,
    is_given,
    own_hazard,
    usual_hypotheses,
    with_exposure,
)
from shiftpoint.bayes.streams.learning import Learning
from shiftpoint.bayes.streams.scales import Ranks, Standardised
from shiftpoint.bayes.streams.textbook import Textbook
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_flags, check_limit, check_probability
from shiftpoint.core.progress import Progress
from shiftpoint.core.series import as_rows, as_values
from shiftpoint.models.priors.custom import CustomPrior
from shiftpoint.models.priors.model import LARGEST, BayesianModel, Predictive
from shiftpoint.models.priors.process import AutoregressiveGP
from shiftpoint.online.alarm import Alarm
from shiftpoint.online.detector import Detector, check_seed

USUAL_RUN_LENGTH = 1000.0

RIVAL_HYPOTHESES = 64
"""For each kind of noise. The weight of recent starts is then right to about 0.02."""

RECENT_SHARE, SHORTEST_WINDOW = 0.2, 20
"""A start is recent for this share of the mean run length, in which the prior alone gives 18%."""


class Bocpd(Detector):
    """Follow the probability of each run length, and alarm when a recent start is all but sure.

    With no model it needs no prior: it works on ranks, lets kinds of autocorrelation compete, and
    restarts from each change. A model that you name runs as in the textbook.

    Parameters
    ----------
    model
        None, a prior from `shiftpoint.models`, or "argp" for `AutoregressiveGP()`.
    mean_run_length, hazard
        The mean length of a segment beforehand, by default 1,000; or a `Logistic`.
    max_hypotheses
        How many starts are followed; beyond that, neighbours merge. None keeps all, and then
        memory and the time of a step grow with the stream.
    threshold
        The probability of a recent start at which it alarms. At 1 it never does.
    independent, rng
        With no model: assume noise without autocorrelation; the seed that breaks ties.

    Examples
    --------
    >>> from shiftpoint.simulate import steps
    >>> monitor, values = Bocpd(), steps(200, changes=[120], levels=[50, 55])
    >>> [alarm.change_index for alarm in monitor.update_many(values)]
    [120]
    >>> int(monitor.run_length_probabilities.argmax()) + 1
    80
    """

    _engine: Textbook | Learning

    def __init__(
        self,
        model: BayesianModel | str | None = None,
        *,
        mean_run_length: float | None = None,
        hazard: Logistic | None = None,
        max_hypotheses: int | str | None = "auto",
        threshold: float = 0.95,
        independent: bool = False,
        rng: int = 0,
    ) -> None:
        self.model = prior = as_model(model)
        hazard = Logistic(**hazard) if isinstance(hazard, Mapping) else hazard
        lengths = hazards.check_hazard(mean_run_length, hazard)
        chances = hazards.chances(lengths or own_hazard(prior) or USUAL_RUN_LENGTH)
        most = check_hypotheses(
            max_hypotheses, usual_hypotheses(prior) if prior else RIVAL_HYPOTHESES
        )
        check_flags(independent=independent)
        limit = (
            1.0
            if check_limit("threshold", threshold) == 1
            else check_probability("threshold", threshold)
        )
        seed = check_seed(rng)
        recent = RECENT_SHARE / max(float(chances.max()), 1 / RECALL**2)
        window = int(min(max(recent, SHORTEST_WINDOW), RECALL / 2))

        def make(predictive: Predictive, width: int) -> Filter:
            return Filter(predictive, chances, most, window=window, threshold=limit, width=width)

        engine: Textbook | Learning
        if prior is None:
            check_lanes(most)
            engine = Learning(Ranks(independent=independent, seed=seed), make, limit)
        elif isinstance(prior, AutoregressiveGP) and not is_given(prior):
            engine = Learning(Standardised(prior, chances), make, limit)
        else:
            width = prior.columns + prior.lags + (prior.exposure is not None)
            engine = Textbook(prior, make(compiled(prior), width), limit)
            self._width = prior.columns if prior.columns > 1 else None
        # For a model of one value, of any sign, `update` has nothing to check or to add.
        unchecked = prior is None or type(prior).rejects is BayesianModel.rejects
        self._plain = unchecked and self._width is None
        self._cell = np.empty((1, 1))
        super().__init__(
            engine,
            model=prior,
            mean_run_length=None if hazard else lengths,
            hazard=hazard,
            max_hypotheses=most,
            threshold=limit,
            independent=bool(independent),
            rng=seed,
        )

    @property
    def run_length_probabilities(self) -> Floats:
        """Entry i is the probability that the segment of the latest value is i + 1 long.

        A merged hypothesis stands for its neighbours too. With no prior, lengths count observed
        values and reach back at most to the last change.
        """
        return self._engine.filter.run_lengths()

    @property
    def log_evidence(self) -> float:
        """The log density of the values so far; with no prior, of their scores."""
        return self._engine.log_evidence

    def update(self, x: object, *, exposure: float | None = None) -> Alarm | None:
        """Read one value or row. NaN and None are missing: they take a position."""
        if self._plain and exposure is None and isinstance(x, float) and abs(x) <= LARGEST:
            self._cell[0, 0] = x
            return self._engine.feed(self._cell, None, 0, 1)[1]
        return self._engine.feed(self._rows([x], exposure), None, 0, 1)[1]

    def update_many(
        self, xs: object, *, exposure: object = None, progress: Progress = None
    ) -> list[Alarm]:
        """Read a list, an array or a series. If any value is refused, none is read."""
        return self._feed(self._rows(xs, exposure), None, progress)

    def forecast(
        self, level: float = 0.95, *, exposure: float | None = None, regressors: object = None
    ) -> Forecast:
        """The next value's median and interval, given its exposure or regressors if it has any."""
        level, values = check_probability("level", level), np.zeros((1, self._width or 1))
        if (regressors is None) == (getattr(self.model, "design", None) == "columns"):
            raise InputError("give regressors for a regression on columns, and only for that")
        if regressors is not None:
            values[:, 1:] = as_rows([regressors], values.size - 1)
        found = self._engine.forecast(self._beside(values, exposure)[0], level)
        if found is None:
            raise InputError("there are too few values yet for a forecast; read some more")
        return found

    def rejects(self, values: Floats) -> tuple[Any, str]:
        if self.model is None or not is_given(self.model):
            return False, ""
        return self.model.rejects(with_exposure(self.model, values[:, None], None))

    def _rows(self, xs: object, exposure: object) -> Floats:
        values = np.ascontiguousarray(self._values(xs)).reshape(-1, self._width or 1)
        rows = self._beside(values, exposure)
        if self.model is not None:
            check_support(self.model, rows)
        return rows

    def _beside(self, values: Floats, exposure: object) -> Floats:
        """The values with their exposures, of which one may stand for all."""
        if exposure is None:
            return with_exposure(self.model, values, None)
        given = as_values(exposure if np.iterable(exposure) else [exposure] * len(values))
        if len(given) != len(values):
            raise InputError(f"there are {len(given):,} exposures for {len(values):,} values")
        return with_exposure(self.model, values, given)

    def _state(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        if isinstance(self.model, CustomPrior):
            raise InputError(
                "a monitor with a CustomPrior cannot be saved, since a saved state holds no code; "
                "keep the values, and read them again with update_many"
            )
        header, arrays = super()._state()
        hazard = header["hazard"] and asdict(header["hazard"])
        return header | {"model": self.model and self.model.to_dict(), "hazard": hazard}, arrays
