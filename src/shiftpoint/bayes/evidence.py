"""The parameters under which the data are most probable."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
lazy from scipy.optimize import minimize

from shiftpoint.core.arrays import Floats
from shiftpoint.models.priors.model import BayesianModel

REACH = 25.0
"""A parameter moves by at most this in its logarithm. Constant data would drive a variance to 0."""

SETTLED = 1e-6
"""The search stops when a round gains less than this share of the log evidence."""


def maximise[Model: BayesianModel](
    model: Model,
    names: Sequence[str],
    log_evidence: Callable[[Model], float],
    *,
    unit: float = 1.0,
    settled: float = SETTLED,
) -> Model:
    """Fit parameters by L-BFGS: positive ones by their logarithms, and others in this `unit`."""
    start = np.array([getattr(model, name) for name in names])
    positive = np.array([name in model.positive for name in names])

    def moved(steps: Floats) -> Model:
        values = np.where(positive, start * np.exp(steps * positive), start + unit * steps)
        return replace(model, **dict(zip(names, values.tolist(), strict=True)))

    found = minimize(
        lambda steps: -log_evidence(moved(steps)),
        np.zeros(len(names)),
        method="L-BFGS-B",
        bounds=[(-REACH, REACH) if each else (None, None) for each in positive],
        options={"ftol": settled, "eps": 1e-5},
    )
    return moved(found.x)
