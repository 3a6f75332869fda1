"""From a user's model and values to what the recursion reads."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shiftpoint import models
from shiftpoint.bayes.hazards import Logistic
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_count
from shiftpoint.models.priors.model import LARGEST, BayesianModel, Predictive
from shiftpoint.models.priors.process import AutoregressiveGP

USUAL_HYPOTHESES = 128
"""Merging then moves a probability by about 0.01 at the most."""

PROCESS_HYPOTHESES = 256
"""A step costs the square of this. A longer segment learns from its latest values only."""

FEWEST_HYPOTHESES = 8
"""With fewer, merging would free no room."""


def as_model(model: object) -> BayesianModel | None:
    """The model that an object, "argp" or a saved `to_dict` stands for. None is the default."""
    if isinstance(model, str) and model == "argp":
        return AutoregressiveGP()
    if isinstance(model, Mapping) and model.get("name") in dir(models):
        kind = getattr(models, model["name"])
        if isinstance(kind, type) and issubclass(kind, BayesianModel):
            return kind(**{name: value for name, value in model.items() if name != "name"})
    if isinstance(model, type):
        raise InputError(f"model is the class {model.__name__}; pass {model.__name__}() instead")
    if not isinstance(model, BayesianModel | None):
        raise InputError(
            "model must be None, 'argp', or a prior from shiftpoint.models such as NormalGamma(); "
            f"got {model!r:.60}"
        )
    return model


def is_given(model: BayesianModel | None) -> bool:
    """Whether the model is the user's to the last parameter, so that it runs as in the textbook."""
    return model is not None and not (isinstance(model, AutoregressiveGP) and model.learns)


def compiled(model: BayesianModel) -> Predictive:
    return replace(model.predictive(), outlier_probability=model.outlier_probability)


def own_hazard(model: BayesianModel | None) -> Logistic | None:
    if isinstance(model, AutoregressiveGP) and not model.learns:
        return Logistic(model.logistic_hazard_h, model.logistic_hazard_a, model.logistic_hazard_b)
    return None


def lead_in(model: BayesianModel) -> int:
    """How many of the first values serve as lags only."""
    return 0 if getattr(model, "pad", None) else model.lags


def usual_hypotheses(model: BayesianModel | None) -> int:
    return PROCESS_HYPOTHESES if isinstance(model, AutoregressiveGP) else USUAL_HYPOTHESES


def check_hypotheses(most: object, auto: int | None) -> int | None:
    if isinstance(most, str) and most == "auto":
        return auto
    return None if most is None else check_count("max_hypotheses", most, least=FEWEST_HYPOTHESES)


def with_exposure(model: BayesianModel | None, values: Floats, given: Floats | None) -> Floats:
    """The (n, d) values, and beside counts their exposure or number of trials."""
    if model is None or model.exposure is None:
        if given is not None:
            raise InputError("an exposure needs a model of counts, such as PoissonGamma()")
        return values
    rows = np.empty((len(values), 2))
    rows[:, :1], rows[:, 1] = values, model.exposure
    if given is not None:
        # Nothing can be seen in no exposure, so such a row is missing.
        rows[:, 1] = np.where((given == 0) & ~(np.abs(rows[:, 0]) > 0), np.nan, given)
        if (unusable := (rows[:, 1] < 1 / LARGEST) | (rows[:, 1] > LARGEST)).any():
            position = int(unusable.argmax())
            raise InputError(
                f"the exposure at position {position} is {given[position]:g}, and must be above 0; "
                "correct it, or mark it as missing"
            )
    return rows


def check_support(model: BayesianModel, rows: Floats) -> None:
    refused, needed = model.rejects(rows)
    if refused.any():
        position = int(refused.argmax())
        shown = ", ".join(f"{cell:g}" for cell in rows[position, : model.columns])
        raise InputError(
            f"the value at position {position} is {shown}, and {needed}; "
            "correct it, mark it as missing, or choose another model"
        )


def with_lags(values: Floats, earlier: Floats) -> Floats:
    """Each value followed by those before it, latest first. `earlier` precede the first."""
    windows = sliding_window_view(np.concatenate((earlier, values)), len(earlier) + 1)
    return np.array(windows[:, ::-1], order="C")
