"""Descriptions of one segment, from which a result tells what changed."""

from dataclasses import dataclass

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.moments import segment_moments


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """One segment as a model sees it, with an entry for each column; NaN where none is observed.

    Attributes
    ----------
    level
        At the start of the segment.
    deviation
        Of the values about their mean, or about their line.
    slope
        Per row, if the model has one.
    spread_counts
        Whether the model answers to a change of spread as well as of level.
    coefficients
        Those of a regression, if the model is one.
    """

    level: Floats
    deviation: Floats
    slope: Floats | None = None
    spread_counts: bool = False
    coefficients: Floats | None = None


def mean_fit(values: Floats, *, spread_counts: bool = False) -> Fit:
    means, deviations = segment_moments(values, np.array([0, len(values)]))
    return Fit(level=means[0], deviation=deviations[0], spread_counts=spread_counts)


def median_fit(values: Floats) -> Fit:
    observed = [column[~np.isnan(column)] for column in values.T]
    medians = np.array([np.median(column) if len(column) else np.nan for column in observed])
    return Fit(level=medians, deviation=mean_fit(values).deviation)
