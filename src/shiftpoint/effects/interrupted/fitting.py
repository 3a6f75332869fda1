"""One regression: the effect of the intervention under one trend."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import special

from shiftpoint.core.arrays import Floats
from shiftpoint.core.memory import independent, regression_noise
from shiftpoint.core.student import Mixture, pooled
from shiftpoint.effects.interrupted.design import Design
from shiftpoint.effects.interrupted.regression import Unfit, least_squares, log_linear

type Interval = tuple[float, float]

SPARE_VALUES = 3
"""Beyond the number of terms: the fewest from which the noise can be judged."""

REJECTED = 0.01
"""The p-value of its lack of fit under which a trend has no say in the headline."""

TEMPER = 0.5
"""The power of Akaike's weights. In full, they trust a stiff trend too soon under slow noise."""


class Options(NamedTuple):
    """The family, whether to skip the corrections, and the coverage of the intervals."""

    family: str
    independent: bool
    level: float


class Joint(NamedTuple):
    """An estimate whose interval and p-value allow for doubt about the trend."""

    value: float
    interval: Interval
    pvalue: float


@dataclass(frozen=True, kw_only=True)
class Term:
    """One estimate on the regression's own scale, which for counts is logarithmic.

    Attributes
    ----------
    ordinary_error
        The textbook standard error.
    error, freedom
        Its mean over the rival kinds of noise behind `interval` and `pvalue`, and its degrees of
        freedom. It is never below the ordinary one.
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
        The factor by which autocorrelation was taken to raise the variance of the step.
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
    _mixtures: tuple[Mixture, ...] = field(repr=False, compare=False)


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
    ordinary = found.unit * np.sqrt(variance * (found.contrasts**2).sum(axis=0))
    noise = independent(np.inf if known else freedom, len(ordinary))
    if noisy and not options.independent:
        noise = regression_noise(found.basis, found.residuals, found.contrasts)
    errors = ordinary
    if known and not options.independent:
        errors = ordinary * max(dispersion, 1) ** 0.5
    figures = enumerate(zip(found.unit * found.estimates, errors, strict=True))
    mixtures = tuple(noise.errors(value, error, row) for row, (value, error) in figures)
    level, *slope, cumulative = (
        _term(*each, options.level) for each in zip(mixtures, ordinary.tolist(), strict=True)
    )
    seen = _autocorrelation(found.residuals) if noisy else 0.0
    step = as_reported(level, options.family)
    return TrendFit(
        trend=trend,
        estimate=step.value,
        interval=step.interval,
        pvalue=level.pvalue,
        level=level,
        slope=slope[0] if slope else None,
        cumulative=cumulative,
        dispersion=max(dispersion, found.rounding**2) * found.unit * found.unit,
        deviance=noisy * found.deviance * found.unit * found.unit,
        freedom=freedom,
        autocorrelation=seen,
        memory=max(seen, 0.0) if np.isnan(noise.correlation) else noise.correlation,
        inflation=noise.typical,
        fitted=found.fitted,
        counterfactual=found.unaided,
        _mixtures=mixtures,
    )


def weigh(fits: Mapping[str, TrendFit]) -> dict[str, float]:
    """The say of each trend, by Akaike's criterion.

    One that fits clearly worse than the most flexible, by an F test, is left out.
    """
    best, scores = min(fits.values(), key=lambda fit: fit.freedom), {}
    for name, fit in fits.items():
        spared, loss = fit.freedom - best.freedom, 0.0
        if 0 < best.dispersion < np.inf:
            loss = (fit.deviance - best.deviance) / best.dispersion / best.inflation
        if not spared or special.fdtrc(spared, best.freedom, max(loss, 0) / spared) >= REJECTED:
            scores[name] = TEMPER * (spared - loss / 2)
    return dict(zip(scores, special.softmax([*scores.values()]).tolist(), strict=True))


def combine(fits: Mapping[str, TrendFit], term: int, level: float) -> Joint:
    """One of the terms (level, slope, cumulative), averaged over the trends by their say."""
    weights = weigh(fits)
    mixture = pooled([fits[name]._mixtures[term] for name in weights], [*weights.values()])
    return Joint(
        float(mixture.weights @ mixture.centres), mixture.interval(level), mixture.pvalue()
    )


def as_reported(step: Term | Joint, family: str) -> Joint:
    """A step in counts as a rate ratio, and any other as it is."""
    with np.errstate(over="ignore"):
        figures = [step.value, *step.interval]
        value, low, high = figures if family == "normal" else np.exp(figures).tolist()
    return Joint(value, (low, high), step.pvalue)


def _autocorrelation(residuals: Floats) -> float:
    centred = residuals - residuals.mean()
    return float(centred[1:] @ centred[:-1] / (centred @ centred or 1))


def _term(mixture: Mixture, ordinary: float, level: float) -> Term:
    value, freedom, tail = mixture.centres.item(0), mixture.freedoms.item(0), (1 - level) / 2
    margin = -mixture._replace(centres=0 * mixture.centres).quantile(tail)
    return Term(
        value=value,
        ordinary_error=ordinary,
        error=float(mixture.weights @ mixture.scales),
        freedom=freedom,
        interval=(value - margin, value + margin),
        pvalue=mixture.pvalue(),
    )
