"""How probable is it that a new regime began, and where?"""

from dataclasses import replace
from typing import Any

import numpy as np

from shiftpoint.bayes import hazards
from shiftpoint.bayes.default.noise import MOST_HYPOTHESES, check_lanes
from shiftpoint.bayes.default.process import fit_process, process_rows
from shiftpoint.bayes.default.scores import scores
from shiftpoint.bayes.hazards import Logistic
from shiftpoint.bayes.recursion.stored import Filtering, Rival, filter_rows
from shiftpoint.bayes.result import Posterior, conclude
from shiftpoint.bayes.rows import (
    FEWEST_HYPOTHESES,
    as_model,
    check_hypotheses,
    check_support,
    compiled,
    is_given,
    lead_in,
    own_hazard,
    usual_hypotheses,
    with_exposure,
    with_lags,
)
from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_flags, check_probability
from shiftpoint.core.exposure import with_exposures
from shiftpoint.core.progress import Progress, portion, reporting
from shiftpoint.core.series import Series, as_series
from shiftpoint.models.priors.model import BayesianModel
from shiftpoint.models.priors.process import AutoregressiveGP
from shiftpoint.offline.default.cleaning import Period
from shiftpoint.offline.default.detection import detect
from shiftpoint.offline.default.prior import MIN_SIZE
from shiftpoint.offline.default.screening import check_size

EXACT_UP_TO, EXACT_PROCESS_UP_TO = 5000, 1000
"""Values for which keeping every hypothesis takes about a tenth of a second."""

PROCESS_ODDS = 4.0
"""Of the fitted Gaussian process against all kinds of noise, since it is what was asked for."""

MOST_PAIRS = 2e10
"""Of a row and a hypothesis. So many take a few minutes."""


def posterior(
    data: object,
    model: BayesianModel | str | None = None,
    *,
    mean_run_length: float | None = None,
    hazard: Logistic | None = None,
    max_hypotheses: int | str | None = "auto",
    times: object = None,
    exposure: object = None,
    alpha: float = 0.05,
    period: Period = "auto",
    independent: bool = False,
    differences: bool = False,
    progress: Progress = None,
) -> Posterior:
    """Find the probability of a change at each position, and the most probable segmentation.

    With no model it needs no prior, and reports changes only if it is sure that there is one. A
    model that you name runs as in the textbook, and its most probable segmentation is reported.
    Time and memory are linear in the number of values, unless every hypothesis is kept.

    Parameters
    ----------
    data
        A list, an array, or a pandas or Polars series or frame. Missing values are skipped.
    model
        None, a prior from `shiftpoint.models`, or "argp" for `AutoregressiveGP()`.
    mean_run_length, hazard
        The mean length of a segment beforehand, by default that of the series; or a `Logistic`.
    max_hypotheses
        How many starts of a segment are followed; beyond that, neighbours merge. None keeps all,
        which "auto" does for a named model on up to 5,000 values.
    times
        A time or label for each row. A pandas date index supplies them.
    exposure
        For a model of counts: the exposures or trials, as one number, a list or a column's name.
    alpha, period, independent
        With no prior: changes are reported if the probability of none is under `alpha`. The other
        two are those of `shiftpoint.detect`.
    differences
        Analyse the increments, as a cumulative series needs.
    progress
        True for a bar, or a function to call with the share done.

    References
    ----------
    Adams and MacKay (2007), "Bayesian online changepoint detection"; Fearnhead and Liu (2007),
    "On-line inference for multiple changepoint problems".

    Examples
    --------
    >>> from shiftpoint import simulate
    >>> result = posterior(simulate.steps(200, changes=[120], levels=[50, 56]))
    >>> result.indices, result.change_probability[119:122].round(2)
    (array([120]), array([0., 1., 0.]))
    """
    prior, alpha = as_model(model), check_probability("alpha", alpha)
    check_flags(independent=independent, differences=differences)
    series = as_series(data, times)
    check_size(series)
    exposures = None
    if exposure is not None:
        series, exposures = with_exposures(series, exposure, data)
    if differences and (series := series.differenced()).missing == series.values.size:
        raise InputError("differences need two values, and the series has one")
    lengths = hazards.check_hazard(mean_run_length, hazard) or own_hazard(prior)
    lengths = lengths or max(float(len(series)), 2.0)
    settings: dict[str, Any] = {
        "hazard" if isinstance(lengths, Logistic) else "mean_run_length": lengths,
        "differences": differences,
    }
    with reporting(progress):
        if prior is not None and is_given(prior):
            rows = textbook_rows(prior, series, exposures)
            return _textbook(series, prior, rows, lengths, max_hypotheses, settings)
        with_exposure(prior, series.values, exposures)
        settings |= {"alpha": alpha, "period": period, "independent": independent}
        return _without_prior(series, prior, lengths, max_hypotheses, settings)


def textbook_rows(model: BayesianModel, series: Series, exposures: Floats | None) -> Floats:
    """The checked rows, less the first ones if those serve as lags only."""
    if len(series.names) != model.columns:
        raise InputError(
            f"this {type(model).__name__} takes {text.count(model.columns, 'column')}, and got "
            f"{len(series.names)}; choose the columns, or another model"
        )
    rows = with_exposure(model, series.values + series.origin, exposures)
    check_support(model, rows)
    return with_lags(rows[:, 0], np.zeros(model.lags))[lead_in(model) :] if model.lags else rows


def _textbook(
    series: Series,
    model: BayesianModel,
    rows: Floats,
    lengths: float | Logistic,
    max_hypotheses: object,
    settings: dict[str, Any],
) -> Posterior:
    n = len(rows)
    if not n:
        raise InputError(f"{model.lags} lags need more values than that; got {len(series)}")
    exact = n <= (EXACT_PROCESS_UP_TO if isinstance(model, AutoregressiveGP) else EXACT_UP_TO)
    most = check_hypotheses(max_hypotheses, None if exact else usual_hypotheses(model))
    run = _filter(model, rows, hazards.chances(lengths), most)
    if model.exposure is not None and np.fmax.reduce(rows[:, 1]) > np.fmin.reduce(rows[:, 1]):
        note = "sizes are per unit of exposure"
        series = replace(series, values=rows[:, :1] / rows[:, 1:], notes=(*series.notes, note))
    positions = np.arange(len(series) - n, len(series))
    return conclude(
        series, model, [Rival(None, 1.0, run)], positions, settings | {"max_hypotheses": most}
    )


def _filter(model: BayesianModel, rows: Floats, chances: Floats, most: int | None) -> Filtering:
    n = len(rows)
    kept = min(most or n, n)
    if n * kept * (kept / 50 if isinstance(model, AutoregressiveGP) else 1) > MOST_PAIRS:
        raise InputError(
            f"{kept:,} hypotheses for each of {n:,} values would take too long; "
            "lower max_hypotheses, or leave it out"
        )
    return filter_rows(compiled(model), rows, chances, most or max(n, FEWEST_HYPOTHESES))


def _without_prior(
    series: Series,
    model: BayesianModel | None,
    lengths: float | Logistic,
    max_hypotheses: object,
    settings: dict[str, Any],
) -> Posterior:
    most = check_hypotheses(max_hypotheses, usual_hypotheses(model))
    lanes = MOST_HYPOTHESES if model else check_lanes(most)
    if model is not None:
        series.single("the Gaussian process")
    with portion(0.0, 0.4):
        detection = detect(series, period=settings["period"], independent=settings["independent"])
    scored, chances = scores(detection), hazards.chances(lengths, MIN_SIZE)
    process, rivals = None, []
    if isinstance(model, AutoregressiveGP) and detection._analysis is not None:
        model = fit_process(model, scored.values[:, 0], chances)
        process = process_rows(model, scored.values[:, 0])
        with portion(0.4, 0.7):
            words = f"a smooth function of the last {text.count(model.lags, 'value')}, with noise"
            rivals.append(Rival(words, PROCESS_ODDS, _filter(model, process, chances, most)))
    with portion(0.4 if process is None else 0.7, 1.0):
        rivals += scored.rivals_filtered(chances, lanes, process)
    settings |= {"max_hypotheses": most}
    return conclude(series, model, rivals, scored.rows, settings, detection)
