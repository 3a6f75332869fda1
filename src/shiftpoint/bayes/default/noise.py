"""The kinds of noise of `detect` as models for the recursion, with a Kalman lane a hypothesis.

Unlike there, each segment has a variance of its own, and proper priors. A row is the number of
steps to the next row, and then a value for each column, of which some may be missing.
"""

import math
from collections.abc import Sequence

import numpy as np
lazy from scipy.special import stdtrit

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import op
from shiftpoint.core.robust import NORMAL_QUANTILE, SCALE_QUANTILE, noise_scale
from shiftpoint.models.priors.model import Predictive
from shiftpoint.models.priors.student import (
    ERROR,
    STUDENT_ROWS,
    VARIANCE,
    learn_variance,
    student_density,
    student_prior,
)
from shiftpoint.offline.default import kalman
from shiftpoint.offline.default.backgrounds import Background, alone

# Each column has Student's rows, its own log densities, and then the fields of a lane.
OWN_DENSITY, LANE = STUDENT_ROWS, STUDENT_ROWS + 1
BLOCK = LANE + kalman.SIZE // kalman.LANES

MOST_HYPOTHESES = kalman.LANES - kalman.VECTOR
"""The last vector of lanes holds the prior."""

SHAPE = 3.0
"""The prior on a segment's variance is worth twice so many values."""

OUTLIERS = 0.01
"""The chance of a shock that the variance of its segment does not explain."""

STEEPEST = 8.0
"""A slope may be one deviation of the noise a step, and this many of the series in all."""

QUIETEST = 1e-12
"""The least variance of noise, beside that of the series. A lane has no digits for less."""


@op
def _predict(shared: Floats, statistics: Floats, count: int, row: Floats, out: Floats) -> None:
    out[:count] = 0.0
    for column in range(len(statistics) // BLOCK):
        own, value = statistics[column * BLOCK :], row[1 + column]
        if math.isnan(value):
            continue
        lanes, errors, variances = own[LANE:].ravel(), own[ERROR], own[VARIANCE]
        for j in range(count):
            _, _, _, variance, errors[j] = kalman.surprise(lanes, j, value, 1.0)
            variances[j] = max(variance, QUIETEST)
        densities, share = own[OWN_DENSITY], shared[0, 0]
        student_density(own, count, densities)
        for j in range(count):
            out[j] += share * densities[j]


@op
def _absorb(shared: Floats, statistics: Floats, count: int, row: Floats, taken: Floats) -> None:
    """An outlier stays out of the variance. The lane takes it all the same, as a shock may echo."""
    for column in range(len(statistics) // BLOCK):
        own, value = statistics[column * BLOCK :], row[1 + column]
        lanes = own[LANE:].ravel()
        # A variance that is never learnt keeps the shocks Student's t.
        if not (math.isnan(value) or lanes[kalman.TAIL]):
            learn_variance(own, count, taken)
        kalman.observe(lanes, count, value, 1.0, 0.0)
        kalman.predict(lanes, count, row[0], 1.0)


def column_prior(background: Background, roughness: float, n: int) -> Floats:
    """For `n` values of mean 0 and variance 1, whose differences have twice that `roughness`."""
    usual = background.white + background.memory / (1 + background.phi) + background.walk / 2
    lanes = alone(background).lanes.copy()
    kalman.restart(lanes, 0, 1.0)
    # The noise cannot vary more than the series does.
    variance = max(
        roughness / max(usual, roughness * (background.white + lanes[kalman.UU])), QUIETEST
    )
    lanes[kalman.UNFIXED], lanes[kalman.AA] = 0.0, 1 / variance
    lanes[kalman.BB] += background.line * (1 + (STEEPEST / n) ** 2 / variance)
    lanes[kalman.TAIL], shape = background.tail, background.tail / 2 or SHAPE
    if background.tail:
        variance *= (NORMAL_QUANTILE / stdtrit(background.tail, (1 + SCALE_QUANTILE) / 2)) ** 2
    return np.array([*student_prior(shape, shape * variance), 0.0, *lanes[:: kalman.LANES]])


def roughness(values: Floats) -> float:
    """Half the variance of the differences. A few huge steps do not count."""
    return noise_scale(values) ** 2 if len(values) > 2 else 1.0


def noise_model(priors: Sequence[Floats], overlap: float = 1.0) -> Predictive:
    """Columns that move together count 1 / `overlap` each."""
    return Predictive(
        predict=_predict,
        absorb=_absorb,
        prior=np.array(priors),
        shared=np.array([[1 / overlap]]),
        lanes=kalman.LANES,
    )


def check_lanes(most: int | None) -> int:
    if most is None or most > MOST_HYPOTHESES:
        raise InputError(
            f"with no model, max_hypotheses is at most {MOST_HYPOTHESES}; "
            "to keep more, name one such as NormalGamma()"
        )
    return most
