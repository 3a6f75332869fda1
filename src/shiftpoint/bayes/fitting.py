"""A prior and a mean run length from the data themselves."""

from collections.abc import Sequence

import numpy as np

from shiftpoint.bayes.evidence import maximise
from shiftpoint.bayes.hindsight import posterior
from shiftpoint.bayes.result import Posterior
from shiftpoint.bayes.rows import as_model, is_given
from shiftpoint.core.errors import InputError, check_choice, check_list
from shiftpoint.core.series import as_series
from shiftpoint.models.priors.model import BayesianModel

SETTLED = 0.01
"""The mean run length is fitted until it moves by less than this share."""

MOST_ROUNDS = 50
"""It usually takes under five."""

SHORTEST = 1.5
"""At 1 every value would be a segment, and the hazard no probability."""


def fit(
    data: object,
    model: BayesianModel,
    parameters: Sequence[str] = (),
    *,
    mean_run_length: float | None = None,
    times: object = None,
    exposure: object = None,
) -> Posterior:
    """The posterior at the mean run length, and the named parameters, that have the most evidence.

    The search starts from the model's values and from `mean_run_length`. The result has the fitted
    ones as `.model` and `.settings["mean_run_length"]`. If the model's noise is wrong, as it is for
    autocorrelated data, the evidence rewards false changes.

    Examples
    --------
    >>> from shiftpoint import models, simulate
    >>> values = simulate.steps(300, levels=[0, 5, 0, 5])
    >>> result = fit(values, models.NormalGamma(r=0.1), ["m"], mean_run_length=10)
    >>> len(result), round(result.settings["mean_run_length"], -2)
    (3, 100.0)
    """
    prior, series = as_model(model), as_series(data, times)
    if prior is None or not is_given(prior):
        raise InputError("fit needs a model with parameters to start from, such as NormalGamma()")
    known = [name for name in (*prior.positive, "m") if getattr(prior, name, None) is not None]
    unit = float(np.nanmax(np.abs(series.values)))
    names = [parameters] if isinstance(parameters, str) else check_list("parameters", parameters)
    for name in names:
        check_choice("a parameter", name, known)
    longest = max(float(len(series)), SHORTEST)
    length = longest**0.5 if mean_run_length is None else mean_run_length

    def under(candidate: BayesianModel) -> Posterior:
        return posterior(series, candidate, mean_run_length=length, exposure=exposure)

    for _ in range(MOST_ROUNDS):
        if names:
            prior = maximise(
                prior, names, lambda candidate: under(candidate).log_evidence, unit=unit
            )
        result = under(prior)
        changes = max(float(result.change_probability.sum()), 1 / longest)
        length, before = min(max((longest - 1) / changes, SHORTEST), longest), length
        if abs(length / before - 1) < SETTLED:
            break
    return result
