"""The definitions, written out with no regard for speed."""

import math
from itertools import combinations

import numpy as np


def squares(first, second):
    """Sums of squared differences between rows, added in the order of the coordinates."""
    first, second = (np.reshape(each, (len(each), -1)).astype(float) for each in (first, second))
    return sum((a[:, None] - b) ** 2 for a, b in zip(first.T, second.T, strict=True))


def depth(matrix, own, others, tau=math.inf):
    pairs = list(combinations([j for j in others if own[j] <= tau], 2))
    return np.mean([matrix[j, k] > max(own[j], own[k]) for j, k in pairs]) if pairs else 0.0


def band_depth(values):
    shares = np.full(values.shape, np.nan)
    for curve, time in np.argwhere(~np.isnan(values)):
        known = values[:, time][~np.isnan(values[:, time])]
        between = [min(p) <= values[curve, time] <= max(p) for p in combinations(known, 2)]
        shares[curve, time] = np.mean(between) if between else np.nan
    return np.nansum(shares, axis=1) / np.maximum((~np.isnan(shares)).sum(axis=1), 1)


def filament(path, count):
    path = path[~np.isnan(path).any(axis=1)]
    along = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
    return np.transpose([np.interp(np.linspace(0, along[-1], count), along, x) for x in path.T])


def band_scores(values, new):
    """The sorted scores of an ensemble, and the score of a new curve in each cell."""
    scores, cells = np.zeros(len(values)), np.full(new.shape, np.nan)

    def ratio(span, scale):
        return 0.0 if not span else span / scale if scale else math.inf

    for time, axis in np.ndindex(new.shape):
        gaps = np.diff(np.sort(values[..., axis], axis=0), axis=0)
        resolution = min(gaps[gaps > 0], default=0.0)
        rows = np.flatnonzero(~np.isnan(values[:, time, axis]))
        known, crowd = values[rows, time, axis], min(math.ceil(len(rows) ** 0.5), len(rows) - 1)
        if len(rows) < 2:
            continue
        spans = np.sort(np.abs(known - known[:, None]))[:, crowd]
        for place, row in enumerate(rows):
            scale = resolution + np.delete(spans, place).mean()
            scores[row] = max(scores[row], ratio(spans[place], scale))
        span = np.sort(np.abs(known - new[time, axis]))[crowd - 1]
        cells[time, axis] = ratio(span, resolution + spans.mean())
    return np.sort(scores), cells
