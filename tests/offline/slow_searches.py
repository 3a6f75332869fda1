"""Series that tempt a search to prune wrongly, and obvious searches that never prune."""

from itertools import pairwise

import numpy as np

from shiftpoint.core.jit import generic
from shiftpoint.core.series import as_series
from shiftpoint.models import COST_MODELS
from shiftpoint.models.cost import SweptCost
from shiftpoint.offline.exact.swept import swept_sides
from shiftpoint.offline.segmentation import usable_rows

STYLES = "steps", "faint", "ties", "flat", "curve", "walk", "spikes", "gappy"


def generate(name, style, seed, n, width=1):
    """Values of at least 0, in a shape that the model takes."""
    rng = np.random.default_rng(seed)
    shape = n, {"ar": 1, "regression": width + 1}.get(name, width)
    regimes = np.cumsum(rng.random(n) < rng.choice([2 / n, 0.01, 0.1]))
    levels, noise = rng.integers(0, 4, (n + 1, shape[1]))[regimes], rng.standard_normal(shape)
    data = {
        "steps": levels + noise,
        "faint": levels / 8 + noise,
        "ties": (levels + noise / 2).round(),
        "flat": levels + (noise * (regimes % 3 == 2)[:, None]).round(1),
        "curve": np.linspace(0, 3, n)[:, None] ** 2 + noise / 100,
        "walk": noise.cumsum(axis=0) / 4,
        "spikes": levels + rng.standard_t(2, shape),
        "gappy": np.where(rng.random(shape) < 0.1, np.nan, levels + noise),
    }[style]
    return data - np.nanmin(data)


def cost_table(name, data):
    """The usable rows, the least size, and the cost of each segment at [stop, start].

    The costs are the model's own, since their definitions are too slow for long series.
    """
    model = COST_MODELS[name]
    places = usable_rows(as_series(data), whole=model.whole_rows)
    cost = model.segment_cost(data[places], places)
    table = np.full((cost.n + 1, cost.n + 1), np.inf)
    if isinstance(cost, SweptCost):
        for stop in range(1, cost.n + 1):
            table[stop, :stop] = swept_sides(cost, 0, stop)[1][:stop]
    else:
        _fill_table(cost.evaluate)(cost.tables, table)
    return places, cost.least_size, np.ldexp(table, cost.exponent)


@generic
def _fill_table(evaluate):
    def fill(tables, table):
        for stop in range(len(table)):
            for start in range(stop):
                table[stop, start] = evaluate(tables, start, stop)

    return fill


def least_openings(costs_to, n, penalty, min_size=1):
    """The price of starting a segment at each row. `costs_to(stop)[start]` is a segment's cost."""
    opening = np.full(n + 1, np.inf)
    opening[0] = 0.0
    for stop in range(min_size, n + 1):
        starts = slice(stop - min_size + 1)
        opening[stop] = (opening[starts] + costs_to(stop)[starts]).min() + penalty
    return opening


def least_objective(costs_to, n, penalty, min_size=1):
    return least_openings(costs_to, n, penalty, min_size)[n] - penalty


def least_with_count(table, count, min_size):
    table = np.where(np.tri(len(table), k=-min_size, dtype=bool), table, np.inf)
    layer = table[:, 0]
    for _ in range(count):
        layer = (layer + table).min(axis=1)
    return layer[-1]


def greedy_changes(cost, n, min_size, penalty=-np.inf, count=np.inf):
    changes = []
    while len(changes) < count:
        falls = {
            row: cost(start, stop) - cost(start, row) - cost(row, stop)
            for start, stop in pairwise([0, *sorted(changes), n])
            for row in range(start + min_size, stop - min_size + 1)
        }
        if not falls or max(falls.values()) <= penalty:
            break
        changes.append(max(falls, key=falls.get))
    return sorted(changes)
