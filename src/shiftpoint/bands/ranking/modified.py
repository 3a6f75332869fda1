"""Modified band depth."""

import math
from typing import Any

import numpy as np

from shiftpoint.bands.input.entry import as_ensemble
from shiftpoint.bands.ordering import WORK_PER_VALUE, sort_rows
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import kernel
from shiftpoint.core.progress import chunks, portion


def modified_band_depth(curves: Any) -> Floats:
    """For each curve, the share of pairs of curves that it lies between, averaged over time.

    This is the depth of López-Pintado and Romo (2009), behind the functional boxplot. Several
    variables are averaged too, and missing values are skipped.

    Examples
    --------
    >>> modified_band_depth([[0, 0], [1, 2], [2, 1], [3, 3]]).round(2).tolist()
    [0.5, 0.83, 0.83, 0.5]
    """
    values = as_ensemble(curves).on_grid("modified band depth")
    if len(values) < 2:
        raise InputError(f"this ranking needs at least 2 curves; got {len(values)}")
    cells, totals = values.reshape(len(values), -1).T, np.zeros((len(values), 2))
    for start, stop in chunks(len(cells), WORK_PER_VALUE * len(values)):
        with portion(0, 0):
            _add_shares(*sort_rows(cells[start:stop]), totals)
    return np.asarray(totals[:, 0] / np.maximum(totals[:, 1], 1))


@kernel
def _add_shares(ordered: Floats, order: Ints, totals: Floats) -> None:
    """`totals` has each curve's sum of shares, and its number of cells."""
    for cell in range(len(ordered)):
        values, count = ordered[cell], ordered.shape[1]
        while count and math.isnan(values[count - 1]):
            count -= 1
        below, end, unit = 0, 0, 1 / (count * (count - 1))
        for place in range(count if count > 1 else 0):
            if place == end:
                below = place
                while end < count and values[end] == values[place]:
                    end += 1
            above, curve = count - end, order[cell, place]
            totals[curve, 0] += 1 - (above * (above - 1) + below * (below - 1)) * unit
            totals[curve, 1] += 1
