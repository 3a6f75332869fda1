"""Plain statistics of each segment of a series."""

import numpy as np

from shiftpoint.core.arrays import Floats, Ints


def segment_moments(values: Floats, bounds: Ints) -> tuple[Floats, Floats]:
    """The mean and standard deviation of each segment and column; NaN where none is observed."""
    starts, lengths = bounds[:-1], np.diff(bounds)
    observed = ~np.isnan(values)
    counts = np.add.reduceat(observed, starts, dtype=np.int64)
    # Working from each segment's own range keeps constants exact and squares finite in any unit.
    least = np.fmin.reduceat(values, starts)
    unit = np.fmax.reduceat(values, starts) - least
    with np.errstate(divide="ignore", invalid="ignore"):
        scaled = (values - np.repeat(least, lengths, axis=0)) / np.repeat(unit, lengths, axis=0)
        scaled = np.nan_to_num(scaled, copy=False)
        means = np.add.reduceat(scaled, starts) / counts
        residuals = np.where(observed, scaled - np.repeat(means, lengths, axis=0), 0.0)
        variances = np.add.reduceat(residuals**2, starts) / np.maximum(counts - 1, 1)
    return least + unit * means, unit * np.sqrt(variances)
