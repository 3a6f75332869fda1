"""Slow, obvious twins of the kernels, and the reference files."""

import json
import math
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

REFERENCE = Path(__file__).parents[1] / "reference" / "topology"


def reference(name):
    return json.loads((REFERENCE / f"{name}.json").read_text())


def square(condensed, n):
    matrix = np.zeros((n, n))
    matrix[np.triu_indices(n, 1)] = condensed
    return matrix + matrix.T


def as_bars(listed):
    return [[birth, math.inf if death is None else death] for birth, death in listed]


def persistence(matrix, max_scale=None):
    """List every simplex up to tetrahedra in order, and reduce the boundary matrix mod 2."""
    simplices = sorted(
        (max((matrix[a][b] for a, b in combinations(corners, 2)), default=0.0), size, corners)
        for size in range(1, 5)
        for corners in combinations(range(len(matrix)), size)
    )
    simplices = [each for each in simplices if max_scale is None or each[0] <= max_scale]
    number = {corners: k for k, (_, _, corners) in enumerate(simplices)}
    reduced, deaths = {}, {}
    for k, (scale, size, corners) in enumerate(simplices):
        column = {number[face] for face in combinations(corners, size - 1) if face}
        while column and max(column) in reduced:
            column ^= reduced[max(column)]
        if column:
            reduced[max(column)], deaths[max(column)] = column, scale
        else:
            deaths[k] = math.inf
    bars = [(simplices[k][1] - 1, [simplices[k][0], death]) for k, death in deaths.items()]
    return [sorted(bar for q, bar in bars if q == top and bar[1] > bar[0]) for top in range(3)]


def correlations(window, ranks=False):
    """For each pair, on the rows that both have; 0 if those are too few or one is constant."""
    if ranks:
        window = rankdata(window, axis=0, nan_policy="omit")
    found = []
    for one, other in combinations(window.T, 2):
        shared = ~np.isnan(one + other)
        enough = shared.sum() >= max(3, math.ceil(len(window) / 2))
        usable = enough and np.ptp(one[shared]) > 0 and np.ptp(other[shared]) > 0
        found.append(np.corrcoef(one[shared], other[shared])[0, 1] if usable else 0.0)
    return np.array(found)


def embedded_distances(window, embedding, delay):
    """Of the points that miss no value."""
    scaled = (window - np.nanmean(window, axis=0)) / np.nanstd(window, axis=0)
    reach = (embedding - 1) * delay + 1
    points = np.array(
        [scaled[i : i + reach : delay].ravel() for i in range(len(window) - reach + 1)]
    )
    points = points[~np.isnan(points).any(axis=1)]
    return np.sqrt(((points[:, None] - points) ** 2).mean(axis=2))
