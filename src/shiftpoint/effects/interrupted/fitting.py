"""One regression: the effect of the intervention under one trend."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import special

from shiftpoint.core.arrays import Floats
from shiftpoint.core.memory import correlation
from shiftpoint.effects.interrupted.correction import correct
from shiftpoint.effects.interrupted.design import ROUNDING, Design

Interval = tuple[float, float]

SPARE_VALUES = 3
"""Beyond the number of terms: the fewest from which the noise can be judged."""

MOST_ITERATIONS = 50
"""A fit that exists converges in about six."""

CONVERGED, LONGEST_STEP = 1e-8, 5.0
"""Moves of a log mean: the one that ends the fit, and the one beyond which it could overshoot."""

LEAST_NOISE = 1e-12
"""As a share of the values: what rounding leaves of a perfect fit."""


class Unfit(Exception):
    """The data cannot support this trend. The message completes "the trend ... "."""


class Diverged(Unfit):
    """A stretch of zeros drives a rate to 0, so that a ratio has no finite estimate."""


class Options(NamedTuple):
    """The family, whether to skip the corrections, and the coverage of the intervals."""

    family: str
    independent: bool
    level: float


@dataclass(frozen=True, kw_only=True)
class Term:
    """One estimate on the regression's own scale, which for counts is logarithmic.

    Attributes
    ----------
    ordinary_error
        The textbook standard error.
    error, freedom
        The one behind `interval` and `pvalue`, and its degrees of freedom. Unless the noise was
        declared independent, it allows for autocorrelation and is never below the ordinary one.
    """

    value: float
    ordinary_error: float
    error: float
    freedom: float
    interval: Interval
    pvalue: float


@dataclass(frozen=True, kw_only=True)
class TrendFit:
    """The effect of the intervention if this trend is right.

    Attributes
    ----------
    estimate, interval, pvalue
        The step at the start: a rate ratio for counts, and else a difference.
    level, slope, cumulative
        The step, the change in slope for each time step if that was fitted, and the sum of `fitted`
        less `counterfactual`.
    dispersion, deviance, freedom
        Pearson's dispersion, which for normal data is the variance; the deviance; and the residual
        degrees of freedom.
    autocorrelation, memory
        At lag 1: that of the residuals, and that of the noise which would leave them so.
    fitted, counterfactual
        The expected values with the intervention and without it.
    """

    trend: str
    estimate: float
    interval: Interval
    pvalue: float
    level: Term
    slope: Term | None
    cumulative: Term
    dispersion: float
    deviance: float
    freedom: int
    autocorrelation: float
    memory: float
    fitted: Floats = field(repr=False, compare=False)
    counterfactual: Floats = field(repr=False, compare=False)


def fit_trend(
    values: Floats, exposures: Floats, design: Design, trend: str, options: Options
) -> TrendFit:
    """A log-linear model of counts, or least squares on the values for each unit of exposure."""
    terms = design.terms
    columns = np.column_stack((design.background(trend), terms))
    (n, width), own, counts = (
        columns.shape,
        slice(-terms.shape[1], None),
        options.family != "normal",
    )
    if n < width + SPARE_VALUES:
        raise Unfit(f"needs {width + SPARE_VALUES} values with these terms")
    basis, triangle = np.linalg.qr(columns)
    if (np.abs(triangle.diagonal()[own]) < ROUNDING * np.linalg.norm(terms, axis=0)).any():
        raise Unfit("and the season leave no way to tell the intervention from them")
    if counts:
        coefficients = _log_linear(columns, values, exposures)
        fitted = exposures * np.exp(columns @ coefficients)
        unaided = fitted * np.exp(-terms @ coefficients[own])
        residuals, unit = (values - fitted) / np.sqrt(fitted), 1.0
        basis, triangle = np.linalg.qr(columns * np.sqrt(fitted)[:, None])
        gradient = (fitted - unaided) @ columns
        gradient[own] = fitted @ terms
        deviance = 2 * special.kl_div(values, fitted).sum()
        rounding = LEAST_NOISE * np.sqrt(values.max())
    else:
        rates = values / exposures
        unit = float(np.ptp(rates)) or 1.0
        scaled = (rates - rates[0]) / unit
        coefficients = np.linalg.solve(triangle, basis.T @ scaled)
        residuals = scaled - columns @ coefficients
        fitted = values - unit * exposures * residuals
        unaided = fitted - unit * exposures * (terms @ coefficients[own])
        gradient = np.append(np.zeros(width - terms.shape[1]), exposures @ terms)
        deviance = float(residuals @ residuals) * unit * unit
        rounding = LEAST_NOISE * max(np.abs(rates).max() / unit / 1000, 1)
    # Each estimate is, to first order, a weighted sum of the residuals' noise.
    wanted = np.column_stack((np.eye(width)[:, own], gradient))
    contrasts = basis @ np.linalg.solve(triangle.T, wanted)
    squares = float(residuals @ residuals)
    dispersion = max(squares / (n - width), rounding**2)
    known = options.family == "poisson"
    ordinary = np.sqrt((1 if known else dispersion) * (contrasts**2).sum(axis=0))
    errors, freedoms, memory = ordinary, np.full(len(ordinary), np.inf if known else n - width), 0.0
    if not options.independent and dispersion > rounding**2:
        variances, freedoms, memory = correct(basis, residuals, contrasts)
        errors = np.maximum(ordinary, np.sqrt(variances))
    sizes = [*(unit * coefficients[own]), (fitted - unaided).sum()]
    level, *slope, cumulative = (
        _term(options.level, *map(float, each))
        for each in zip(sizes, unit * ordinary, unit * errors, freedoms, strict=True)
    )
    with np.errstate(over="ignore"):
        headline = [level.value, *level.interval]
        estimate, low, high = np.exp(headline).tolist() if counts else headline
    return TrendFit(
        trend=trend,
        estimate=estimate,
        interval=(low, high),
        pvalue=level.pvalue,
        level=level,
        slope=slope[0] if slope else None,
        cumulative=cumulative,
        dispersion=dispersion * unit * unit,
        deviance=float(deviance),
        freedom=n - width,
        autocorrelation=float(correlation(np.array(squares), residuals[1:] @ residuals[:-1])),
        memory=memory,
        fitted=fitted,
        counterfactual=unaided,
    )


def _log_linear(columns: Floats, counts: Floats, exposures: Floats) -> Floats:
    """The Poisson maximum-likelihood coefficients, by iteratively reweighted least squares."""
    means = (counts + exposures * counts.sum() / exposures.sum()) / 2
    for _ in range(MOST_ITERATIONS if counts.any() else 0):
        roots, logs = np.sqrt(means), np.log(means / exposures)
        working = roots * logs + (counts - means) / roots
        coefficients: Floats = np.linalg.lstsq(columns * roots[:, None], working)[0]
        step = columns @ coefficients - logs
        if np.abs(step).max() < CONVERGED:
            return coefficients
        means *= np.exp(step / max(np.abs(step).max() / LONGEST_STEP, 1))
    raise Diverged("meets so long a stretch of zeros that the rate ratio has no finite estimate")


def _term(level: float, value: float, ordinary: float, error: float, freedom: float) -> Term:
    margin = float(special.stdtrit(freedom, (1 + level) / 2)) * error
    return Term(
        value=value,
        ordinary_error=ordinary,
        error=error,
        freedom=freedom,
        interval=(value - margin, value + margin),
        pvalue=2 * float(special.stdtr(freedom, -abs(value) / error)),
    )
