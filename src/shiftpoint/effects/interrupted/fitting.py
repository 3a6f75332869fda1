"""One regression: the effect of the intervention under one trend."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import special

from shiftpoint.core.arrays import Floats
from shiftpoint.effects.interrupted.correction import Correction, autocorrelation, correct
from shiftpoint.effects.interrupted.design import Design
from shiftpoint.effects.interrupted.regression import Unfit, least_squares, log_linear

Interval = tuple[float, float]

SPARE_VALUES = 3
"""Beyond the number of terms: the fewest from which the noise can be judged."""

REJECTED = 0.01
"""The p-value of its lack of fit under which a trend has no say in the headline."""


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
    inflation
        The factor by which autocorrelation was taken to raise the variance of a long mean.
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
    inflation: float
    fitted: Floats = field(repr=False, compare=False)
    counterfactual: Floats = field(repr=False, compare=False)


def fit_trend(
    values: Floats, exposures: Floats, design: Design, trend: str, options: Options
) -> TrendFit:
    """A log-linear model of counts, or least squares on the values for each unit of exposure."""
    terms = design.terms
    columns = np.column_stack((design.background(trend), terms))
    freedom = len(values) - columns.shape[1]
    if freedom < SPARE_VALUES:
        raise Unfit(f"needs {columns.shape[1] + SPARE_VALUES} values with these terms")
    counts = options.family != "normal"
    found = (log_linear if counts else least_squares)(columns, terms.shape[1], values, exposures)
    dispersion = float(found.residuals @ found.residuals) / freedom
    noisy, known = dispersion > found.rounding**2, options.family == "poisson"
    variance = 1.0 if known else max(dispersion, found.rounding**2)
    errors = ordinary = np.sqrt(variance * (found.contrasts**2).sum(axis=0))
    noise = Correction(ordinary**2, np.full(len(errors), np.inf if known else freedom), 0.0, 1.0)
    if noisy and not options.independent:
        noise = correct(found.basis, found.residuals, found.contrasts)
        errors = np.maximum(ordinary, np.sqrt(noise.variances))
    figures = found.unit * np.array([found.estimates, ordinary, errors])
    level, *slope, cumulative = (
        _term(options.level, *each) for each in np.vstack((figures, noise.freedoms)).T.tolist()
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
        dispersion=max(dispersion, found.rounding**2) * found.unit * found.unit,
        deviance=noisy * found.deviance * found.unit * found.unit,
        freedom=freedom,
        autocorrelation=autocorrelation(found.residuals) if noisy else 0.0,
        memory=noise.memory,
        inflation=noise.inflation,
        fitted=found.fitted,
        counterfactual=found.unaided,
    )


def plausible(fits: Mapping[str, TrendFit]) -> dict[str, TrendFit]:
    """Those that do not fit clearly worse than the most flexible, by an F test.

    A trend that is plainly wrong would veto any effect that its bias happens to oppose.
    """
    best = min(fits.values(), key=lambda fit: fit.freedom)

    def holds(fit: TrendFit) -> bool:
        if not (spared := fit.freedom - best.freedom) or not 0 < best.dispersion < np.inf:
            return True
        loss = max(fit.deviance - best.deviance, 0) / best.dispersion / best.inflation
        return bool(special.fdtrc(spared, best.freedom, loss / spared) >= REJECTED)

    return {name: fit for name, fit in fits.items() if holds(fit)}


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
