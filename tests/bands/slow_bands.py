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
    scores, cells = np.full(len(values), -1.0), np.full(new.shape, np.nan)
    for cell, (time, axis) in enumerate(np.ndindex(new.shape)):
        gaps = np.diff(np.sort(values[..., axis], axis=0), axis=0)
        resolution, key = min(gaps[gaps > 0], default=0.0), cell * (5**0.5 - 1) / 2 % 1
        rows = np.flatnonzero(~np.isnan(values[:, time, axis]))
        known, crowd = values[rows, time, axis], min(math.ceil(len(rows) ** 0.5), len(rows) - 1)
        if len(rows) < 2:
            continue
        spans = np.sort(np.abs(known - known[:, None]))[:, crowd]
        sparse = np.mean(spans == 0) > 0.5
        for place, value in enumerate([*known, new[time, axis]]):
            others = np.arange(len(known)) != place
            span = np.sort(np.abs(known[others] - value))[crowd - 1]
            mean = (spans * others).mean() if sparse else spans[others].mean()
            with np.errstate(divide="ignore", invalid="ignore"):
                score = span / ((resolution + mean) * (1 + 1e-7 * key * sparse))
            if span == 0:
                score = -((known[others] == value).sum() + key) / (len(known) + 1)
            if place < len(known):
                scores[rows[place]] = max(scores[rows[place]], score)
            else:
                cells[time, axis] = score
    return np.sort(scores), cells
