"""Events in time: changes of rate, waves of counts, and how alike two stretches are."""

lazy from shiftpoint.events.crossings import exceedances
lazy from shiftpoint.events.detection import detect
lazy from shiftpoint.events.epidemic.finding import waves
lazy from shiftpoint.events.epidemic.result import Wave, Waves
lazy from shiftpoint.events.rates import Forecast
lazy from shiftpoint.events.result import RateChange, RateChanges, Regime
lazy from shiftpoint.events.sequential.prefixes import PrefixStatistics, prefix_statistics
lazy from shiftpoint.events.sequential.tails import null_tails
lazy from shiftpoint.events.timeline import Events
lazy from shiftpoint.events.trains.comparison import bootstrap, similarity
lazy from shiftpoint.events.trains.contrast import Contrast
lazy from shiftpoint.events.trains.indices import Similarity

__all__ = [
    "Contrast",
    "Events",
    "Forecast",
    "PrefixStatistics",
    "RateChange",
    "RateChanges",
    "Regime",
    "Similarity",
    "Wave",
    "Waves",
    "bootstrap",
    "detect",
    "exceedances",
    "null_tails",
    "prefix_statistics",
    "similarity",
    "waves",
]
