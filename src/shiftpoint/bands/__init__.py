"""Ensembles of curves: where a new one will run, and whether an observed one belongs."""

lazy from shiftpoint.bands.input.agents import agents_to_counts
lazy from shiftpoint.bands.input.curves import Ensemble
lazy from shiftpoint.bands.input.entry import as_ensemble, ensembles
lazy from shiftpoint.bands.paths.density import density_region, walther_region
lazy from shiftpoint.bands.paths.fitting import path_band
lazy from shiftpoint.bands.paths.regions import Region
lazy from shiftpoint.bands.paths.result import PathBand
lazy from shiftpoint.bands.ranking.density import neighbour_score, pseudo_density
lazy from shiftpoint.bands.ranking.depths import distance_depth, local_depth
lazy from shiftpoint.bands.ranking.filaments import compress
lazy from shiftpoint.bands.ranking.metric import distances
lazy from shiftpoint.bands.ranking.modified import modified_band_depth
lazy from shiftpoint.bands.ranking.result import Ranking, rank
lazy from shiftpoint.bands.regression import Prediction, regression_interval
lazy from shiftpoint.bands.result import Check, Exit
lazy from shiftpoint.bands.simplex import (
    nearest_on_simplex,
    simplex_corners,
    ternary_xy,
    unit_radius,
)
lazy from shiftpoint.bands.timed.fitting import band
lazy from shiftpoint.bands.timed.monitor import BandMonitor
lazy from shiftpoint.bands.timed.result import TimeBand

__all__ = [
    "BandMonitor",
    "Check",
    "Ensemble",
    "Exit",
    "PathBand",
    "Prediction",
    "Ranking",
    "Region",
    "TimeBand",
    "agents_to_counts",
    "as_ensemble",
    "band",
    "compress",
    "density_region",
    "distance_depth",
    "distances",
    "ensembles",
    "local_depth",
    "modified_band_depth",
    "nearest_on_simplex",
    "neighbour_score",
    "path_band",
    "pseudo_density",
    "rank",
    "regression_interval",
    "simplex_corners",
    "ternary_xy",
    "unit_radius",
    "walther_region",
]
