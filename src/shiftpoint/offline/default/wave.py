"""The one sine wave, of any period, that explains most of a series' differences."""

from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints

SPARSEST = 4
"""With more positions than this for each row, too little of a wave is seen."""

PADDING = 2
SCALLOP = 0.8
"""With this much zero padding, a peak between two frequencies keeps at least this much height."""

ZOOMS = 3
"""Each parabola through the peak is ten times narrower than the one before."""


class Wave(NamedTuple):
    """A period, the share of the differences' variance explained, and the wave at each row."""

    period: float
    share: float
    values: Floats


def fit_wave(
    differences: Floats, positions: Ints, *, least_share: float, least_cycles: int
) -> Wave | None:
    """The strongest wave, if it explains enough and repeats often enough."""
    adjacent = np.diff(positions) == 1
    span = int(positions[-1] - positions[0]) + 1
    if span > SPARSEST * len(positions) or not adjacent.any():
        return None
    times, rises = positions[1:][adjacent] - positions[0], differences[adjacent]
    rises = rises - rises.mean()
    total = float((rises * rises).sum())
    size = 1 << (PADDING * span - 1).bit_length()
    heights = np.abs(np.fft.rfft(np.bincount(times, rises), size))
    peak = int(heights.argmax())
    if peak * span < least_cycles * size:
        return None
    if 2 * heights[peak] ** 2 / len(rises) <= SCALLOP * least_share * total:
        return None

    def fit(frequency: float) -> tuple[Floats, float]:
        basis = np.column_stack((np.cos(frequency * times), np.sin(frequency * times)))
        weights = np.linalg.lstsq(basis, rises)[0]
        return weights, float(((basis @ weights) * rises).sum()) / total

    frequency, step = 2 * np.pi * peak / size, np.pi / size
    for _ in range(ZOOMS):
        low, middle, high = (fit(frequency + side * step)[1] for side in (-1, 0, 1))
        if (curvature := low - 2 * middle + high) < 0:
            frequency += step * min(max((low - high) / (2 * curvature), -1.0), 1.0)
        step /= 10
    (cosine, sine), share = fit(frequency)
    if share <= least_share:
        return None
    # The wave whose differences are the fitted one.
    amplitude = (cosine - 1j * sine) / (1 - np.exp(-1j * frequency))
    values = (amplitude * np.exp(1j * frequency * (positions - positions[0]))).real
    return Wave(2 * np.pi / frequency, share, values)
