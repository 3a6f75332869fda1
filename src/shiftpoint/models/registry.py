"""Models by name."""

from collections.abc import Callable, Mapping

from shiftpoint.core.errors import InputError
from shiftpoint.models.cost import CostModel
from shiftpoint.models.custom import Custom
from shiftpoint.models.line import Line
from shiftpoint.models.median import Median
from shiftpoint.models.normal import Mean, MeanVar
from shiftpoint.models.poisson import Poisson
from shiftpoint.models.rank import Rank
from shiftpoint.models.rbf import Rbf
from shiftpoint.models.regression import Autoregression, Regression

type ModelLike = str | CostModel | Callable[..., float]

_DEFAULTS: tuple[CostModel, ...] = (
    Mean(),
    Line(),
    MeanVar(),
    Poisson(),
    Median(),
    Rbf(),
    Rank(),
    Autoregression(),
    Regression(),
)
COST_MODELS: Mapping[str, CostModel] = {model.name: model for model in _DEFAULTS}


def as_cost_model(model: object) -> CostModel:
    """The model that a name, a model object or a function of a segment stands for."""
    if isinstance(model, str) and model in COST_MODELS:
        return COST_MODELS[model]
    if isinstance(model, type):
        raise InputError(f"model is the class {model.__name__}; pass {model.__name__}() instead")
    if isinstance(model, CostModel):
        return model
    if callable(model):
        return Custom(model)
    raise InputError(
        f"model must be one of {', '.join(map(repr, COST_MODELS))}, an object from "
        f"shiftpoint.models, or a function that gives the cost of a segment; got {model!r:.60}"
    )
