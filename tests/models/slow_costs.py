"""Each cost straight from its definition, and searches that try every segment."""

from functools import cache
from itertools import pairwise

import numpy as np


def residual_squares(response, regressors):
    return ((response - regressors @ np.linalg.lstsq(regressors, response)[0]) ** 2).sum()


def by_column(cost):
    """Sum `cost(values, places)` over the observed cells of each column."""

    def make(data, places):
        def whole(start, stop):
            pairs = [(column, ~np.isnan(column)) for column in data[start:stop].T]
            return sum(cost(x[seen], places[start:stop][seen]) for x, seen in pairs if seen.any())

        return whole

    return make


@by_column
def mean(x, places):
    return ((x - x.mean()) ** 2).sum()


@by_column
def line(x, places):
    return residual_squares(x, np.column_stack([np.ones(len(x)), places - places[0]]))


@by_column
def poisson(x, places):
    return -2 * x.sum() * np.log(x.mean()) if x.any() else 0.0


@by_column
def median(x, places):
    return np.abs(x - np.median(x)).sum()


def meanvar(data, places):
    data = data[:, np.ptp(data, axis=0) > 0]
    floors = [np.diff(np.unique(column)).min() ** 2 / 12 for column in data.T]

    def cost(start, stop):
        rows, total = data[start:stop], 0.0
        for j, floor in enumerate(floors):
            squares = residual_squares(rows[:, j], np.c_[np.ones(len(rows)), rows[:, :j]])
            variance = max(squares / len(rows), floor)
            total += len(rows) * (np.log(variance) - 1) + squares / variance
        return total

    return cost


def rbf(data, places, gamma=None, clip=False):
    def typical(distances):
        return np.median(distances[distances > 0]) if distances.any() else 1.0

    gaps = np.abs(data[:, None] - data[None])
    if gamma is None:
        gaps = gaps / [typical(gaps[..., j]) for j in range(data.shape[1])]
        gamma = typical(np.linalg.norm(gaps, axis=2)) ** -2
    exponents = gamma * (gaps**2).sum(axis=2)
    gram = np.exp(-(exponents.clip(0.01, 100) if clip else exponents))
    np.fill_diagonal(gram, 1)
    return lambda start, stop: stop - start - gram[start:stop, start:stop].sum() / (stop - start)


def rank(data, places):
    # A mid-rank less the middle one is half of (values below - values above).
    ranks = np.nansum(np.sign(data[:, None] - data[None]), axis=1) / 2
    inverse = np.linalg.pinv(ranks.T @ ranks / len(ranks), rcond=1e-12)

    def cost(start, stop):
        middle = ranks[start:stop].mean(axis=0)
        return -(stop - start) * middle @ inverse @ middle

    return cost


def regression(data, places):
    return lambda start, stop: residual_squares(data[start:stop, 0], data[start:stop, 1:])


def ar(data, places, order=1):
    x = data[:, 0]
    times = np.arange(len(x)).clip(order)
    rows = np.column_stack([*(x[times - lag] for lag in range(order + 1)), np.ones(len(x))])
    return regression(rows, places)


DEFINITIONS = {each.__name__: each for each in (meanvar, rbf, rank, regression, ar)} | {
    "mean": mean,
    "line": line,
    "poisson": poisson,
    "median": median,
}


def slow_cost(name, data, places=None, **options):
    rows = np.asarray(data, dtype=float).reshape(len(data), -1)
    places = np.arange(len(rows)) if places is None else places
    return cache(DEFINITIONS[name](rows, places, **options))


def total(cost, changes, n):
    return sum(cost(start, stop) for start, stop in pairwise([0, *changes, n]))


def least_by_count(cost, n, min_size):
    """The least total cost for each possible number of changes."""
    table = np.full((n + 1, n + 1), np.inf)
    for stop in range(min_size, n + 1):
        table[: stop - min_size + 1, stop] = [cost(s, stop) for s in range(stop - min_size + 1)]
    layer, totals = table[0], []
    for _ in range(n // min_size):
        totals.append(layer[n])
        layer = (layer[:, None] + table).min(axis=0)
    return np.array(totals)
