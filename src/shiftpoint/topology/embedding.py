"""The delay embedding, which turns a window of one or two channels into a cloud of points."""

import math

import numpy as np

from shiftpoint.core.arrays import Bools, Floats
from shiftpoint.core.jit import kernel
from shiftpoint.topology.correlation import ROUNDING, standardise

LEARNING_WINDOWS = 5
"""The delay is fixed once, from so many windows at the start."""


def choose_delay(values: Floats, window: int, embedding: int) -> int:
    """The first lag at which the autocorrelation is down to 1/e, if that leaves half the window."""
    channels = values[: LEARNING_WINDOWS * window].T.copy()
    _standardise_each(channels)
    channels = np.nan_to_num(channels)
    whole, longest = (channels**2).sum(), max(window // (2 * (embedding - 1)), 1)
    for lag in range(1, longest):
        if (channels[:, lag:] * channels[:, :-lag]).sum() <= whole / math.e:
            return lag
    return longest


@kernel
def _standardise_each(channels: Floats) -> None:
    for channel in range(len(channels)):
        standardise(channels[channel])


@kernel
def embed(
    windows: Floats, embedding: int, delay: int, lengths: Floats, idle: Bools, void: Bools
) -> None:
    """Fill a row of `lengths` with the distances between the points of each window.

    The arguments are as for `correlate`. A point that misses a value is replaced by a copy of a
    whole one, which leaves the diagrams as they would be without it.
    """
    channels, n = windows.shape[1], windows.shape[2] - (embedding - 1) * delay
    points = np.zeros((n, channels * embedding))
    for which in range(len(windows)):
        for channel in range(channels):
            values = windows[which, channel]
            count, varies = standardise(values)
            idle[which, channel] = not varies
            for point in range(n):
                for k in range(embedding):
                    value = values[point + k * delay] * math.sqrt(count)
                    points[point, channel * embedding + k] = value
        whole = 0
        for point in range(n):
            if not math.isnan(points[point].sum()):
                for axis in range(points.shape[1]):
                    points[whole, axis] = points[point, axis]
                whole += 1
        void[which], edge = 2 * whole < n, 0
        for point in range(whole, n):
            for axis in range(points.shape[1]):
                points[point, axis] = 0.0 if void[which] else points[point - whole, axis]
        for a in range(n):
            for b in range(a + 1, n):
                squares = 0.0
                for axis in range(points.shape[1]):
                    squares += (points[a, axis] - points[b, axis]) ** 2
                length = math.sqrt(squares / points.shape[1])
                lengths[which, edge] = length if length >= ROUNDING else 0.0
                edge += 1
