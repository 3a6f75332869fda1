"""Inputs for timing: each kind of data at any size, in each shape, through each interface."""

import numpy as np

CHANNELS, TIMES, ROWS = 20, 100, 200

SHAPES = ("ties", "trend", "constant", "many changes")
"""Beside the usual one, which is noise about five levels."""


def values(n, shape="", seed=0):
    rng, rows = np.random.default_rng([n, seed]), np.arange(n)
    if shape == "constant":
        return np.ones(n)
    if shape == "trend":
        return 20 * rows / n - 10 + rng.normal(size=n)
    level = 6 * (rows // 20 % 2) if shape == "many changes" else 2 * (5 * rows // n % 2)
    noisy = level + rng.normal(size=n)
    return (noisy / 2).round() if shape == "ties" else noisy


def counts(n, shape=""):
    return ((2 if shape == "ties" else 50) * np.exp(values(n, shape) / 4)).round()


def flags(n, shape=""):
    return 1.0 * (values(n, shape) > 0.5)


def waits(n, shape=""):
    return np.exp(values(n, shape) / 2)


def event_times(n, shape=""):
    times = waits(n, shape).cumsum()
    return np.ceil(times / 5) if shape == "ties" else times


def indices(n, shape=""):
    return np.ceil(10 * waits(n, shape)).cumsum().astype(int)


def columns(width):
    return lambda n, shape="": np.column_stack([values(n, shape, k) for k in range(width)])


pairs, five_columns, channels = columns(2), columns(5), columns(CHANNELS)


def fleet(count, shape=""):
    return columns(count)(ROWS, shape)


def regions(count, shape=""):
    return (50 * np.exp(fleet(count, shape) / 4)).round()


def curves(count, shape=""):
    return columns(count)(TIMES, shape).T.copy()


def paths(count, shape=""):
    return np.dstack([curves(count, shape), curves(count, shape).cumsum(axis=1)])


def matrix(count, shape=""):
    """Distances between points, which are the rows of five columns."""
    from scipy.spatial.distance import pdist, squareform

    return squareform(pdist(five_columns(count, shape)))


def shares(n, shape=""):
    return np.exp(columns(3)(n, shape) / 4)


def as_table(kind, array):
    """Named columns, as a user's table of this kind would have them."""
    if kind in (curves, paths):
        curve, time = np.indices(array.shape[:2]).reshape(2, -1)
        variables = array.reshape(len(time), -1).T
        return {"curve": curve, "time": time} | {f"v{k}": v for k, v in enumerate(variables)}
    return {f"v{k}": each for k, each in enumerate(array.reshape(len(array), -1).T)}


def in_pandas(kind, array):
    """Series in time have an index of dates."""
    import pandas as pd

    frame = pd.DataFrame(as_table(kind, array))
    if kind in (values, counts, five_columns, channels, fleet, regions):
        frame.index = pd.date_range("1990-01-01", periods=len(frame), freq="D", unit="s")
    return frame["v0"] if array.ndim == 1 else frame


def in_polars(kind, array):
    import polars as pl

    frame = pl.DataFrame(as_table(kind, array))
    return frame["v0"] if array.ndim == 1 else frame
