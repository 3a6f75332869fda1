"""Least squares and Poisson regression, with each estimate as a weighted sum of the noise."""

from typing import NamedTuple

import numpy as np
from scipy import special

from shiftpoint.core.arrays import Floats
from shiftpoint.effects.interrupted.design import ROUNDING

MOST_ITERATIONS = 50
"""A fit that exists converges in about six."""

CONVERGED, LONGEST_STEP = 1e-8, 5.0
"""Moves of a log mean: the one that ends the fit, and the one beyond which it could overshoot."""

LARGEST_EFFECT = 36.0
"""The log of a ratio beyond any that exact counts can show."""

LEAST_NOISE = 1e-13
"""As a share of the values: what rounding leaves of a perfect fit."""


class Unfit(Exception):
    """The data cannot support a trend. The message completes "the trend ..."."""


class Diverged(Unfit):
    """A rate is driven to 0."""

    def __str__(self) -> str:
        return "meets so long a stretch of zeros that a rate ratio has no finite estimate"


class Solution(NamedTuple):
    """A fit whose last columns are the intervention's. All but the two curves are in `unit`.

    `estimates` are the coefficients of those columns, and then the sum of `fitted - unaided`. To
    first order, the error of each is its column of `contrasts` times the noise. `residuals` are
    Pearson's, and `basis` is an orthonormal one of the design, weighted as they are.
    """

    fitted: Floats
    unaided: Floats
    estimates: Floats
    contrasts: Floats
    basis: Floats
    residuals: Floats
    deviance: float
    rounding: float
    unit: float = 1.0


def least_squares(columns: Floats, terms: int, values: Floats, exposures: Floats) -> Solution:
    """On the values for each unit of exposure."""
    basis, triangle = _decompose(columns, terms)
    rates = values / exposures
    unit = float(np.ptp(rates) or abs(rates[0]) or 1)
    scaled = (rates - rates[0]) / unit
    own = np.linalg.solve(triangle, basis.T @ scaled)[-terms:]
    residuals = scaled - basis @ (basis.T @ scaled)
    fitted, effects = values - unit * exposures * residuals, columns[:, -terms:] @ own
    gradient = np.append(np.zeros(len(triangle) - terms), exposures @ columns[:, -terms:])
    return Solution(
        fitted,
        fitted - unit * exposures * effects,
        np.append(own, exposures @ effects),
        _contrasts(basis, triangle, terms, gradient),
        basis,
        residuals,
        float(residuals @ residuals),
        LEAST_NOISE * max(float(np.abs(rates).max()) / unit, 1),
        unit,
    )


def log_linear(columns: Floats, terms: int, counts: Floats, exposures: Floats) -> Solution:
    """Poisson regression, by iteratively reweighted least squares."""
    _decompose(columns, terms)
    fitted = (counts + exposures * counts.sum() / exposures.sum()) / 2
    for _ in range(MOST_ITERATIONS if counts.any() else 0):
        roots, logs = np.sqrt(fitted), np.log(fitted / exposures)
        working = roots * logs + (counts - fitted) / roots
        coefficients = np.linalg.lstsq(columns * roots[:, None], working)[0]
        step = columns @ coefficients - logs
        longest = np.abs(step).max()
        fitted *= np.exp(step / max(longest / LONGEST_STEP, 1))
        if longest < CONVERGED:
            break
    else:
        raise Diverged
    effects = columns[:, -terms:] @ coefficients[-terms:]
    if np.abs(effects).max() > LARGEST_EFFECT:
        raise Diverged
    unaided = fitted * np.exp(-effects)
    basis, triangle = np.linalg.qr(columns * np.sqrt(fitted)[:, None])
    gradient = np.append((fitted - unaided) @ columns[:, :-terms], fitted @ columns[:, -terms:])
    return Solution(
        fitted,
        unaided,
        np.append(coefficients[-terms:], (fitted - unaided).sum()),
        _contrasts(basis, triangle, terms, gradient),
        basis,
        (counts - fitted) / np.sqrt(fitted),
        2 * float(special.kl_div(counts, fitted).sum()),
        CONVERGED * float(counts.max()) ** 0.5,
    )


def _decompose(columns: Floats, terms: int) -> tuple[Floats, Floats]:
    basis, triangle = np.linalg.qr(columns)
    own = np.abs(triangle.diagonal()[-terms:]) / np.linalg.norm(columns[:, -terms:], axis=0)
    if not (own > ROUNDING).all():
        raise Unfit("and the season leave no way to tell the intervention from them")
    return basis, triangle


def _contrasts(basis: Floats, triangle: Floats, terms: int, gradient: Floats) -> Floats:
    wanted = np.column_stack((np.eye(len(triangle))[:, -terms:], gradient))
    return np.asarray(basis @ np.linalg.solve(triangle.T, wanted))
