"""Families of data, each with its segment cost."""

lazy from shiftpoint.models.cost import CostModel
lazy from shiftpoint.models.custom import Custom, op
lazy from shiftpoint.models.line import Line
lazy from shiftpoint.models.median import Median
lazy from shiftpoint.models.normal import Mean, MeanVar
lazy from shiftpoint.models.poisson import Poisson
lazy from shiftpoint.models.priors.counts import (
    BetaBernoulli,
    BetaBinomial,
    GammaGamma,
    PoissonGamma,
)
lazy from shiftpoint.models.priors.custom import CustomPrior
lazy from shiftpoint.models.priors.linear import BayesianRegression
lazy from shiftpoint.models.priors.model import BayesianModel
lazy from shiftpoint.models.priors.normal import NormalGamma, NormalInvChiSquared, NormalInvGamma
lazy from shiftpoint.models.priors.process import AutoregressiveGP
lazy from shiftpoint.models.priors.wishart import NormalInvWishart
lazy from shiftpoint.models.rank import Rank
lazy from shiftpoint.models.rbf import Rbf
lazy from shiftpoint.models.registry import COST_MODELS
lazy from shiftpoint.models.regression import Autoregression, Regression

__all__ = [
    "COST_MODELS",
    "Autoregression",
    "AutoregressiveGP",
    "BayesianModel",
    "BayesianRegression",
    "BetaBernoulli",
    "BetaBinomial",
    "CostModel",
    "Custom",
    "CustomPrior",
    "GammaGamma",
    "Line",
    "Mean",
    "MeanVar",
    "Median",
    "NormalGamma",
    "NormalInvChiSquared",
    "NormalInvGamma",
    "NormalInvWishart",
    "Poisson",
    "PoissonGamma",
    "Rank",
    "Rbf",
    "Regression",
    "op",
]
