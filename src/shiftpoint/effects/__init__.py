"""When, by how much and because of what: one step, a planned intervention, and causal models."""

lazy from shiftpoint.effects.causal.answers import CausalEffect, Comparison, Distribution
lazy from shiftpoint.effects.causal.model import CausalModel
lazy from shiftpoint.effects.interrupted.analysis import impact, interrupted_series
lazy from shiftpoint.effects.interrupted.fitting import TrendFit
lazy from shiftpoint.effects.interrupted.result import Impact, Placebo
lazy from shiftpoint.effects.single.analysis import single_change
lazy from shiftpoint.effects.single.result import SingleChange

__all__ = [
    "CausalEffect",
    "CausalModel",
    "Comparison",
    "Distribution",
    "Impact",
    "Placebo",
    "SingleChange",
    "TrendFit",
    "impact",
    "interrupted_series",
    "single_change",
]
