"""E-divisive beside its peers, and the time of causal queries."""

from contextlib import suppress
from functools import partial

import numpy as np

from benchmarks.harness import peers
from benchmarks.harness.markdown import figure, table
from benchmarks.harness.races import results, row
from benchmarks.harness.settings import scaled, some
from benchmarks.harness.timing import best_time
from benchmarks.signals import SEED
from shiftpoint import InputError
from shiftpoint.effects import CausalModel
from shiftpoint.offline import e_divisive

SHAPES = [(200, 1), (500, 1), (500, 5), (1000, 5)]


def divided(data, **options):
    return e_divisive(data, **options).indices


def beside(peer, ask, search, shapes):
    """With the search that gives the peer's answer, and then with our defaults."""
    same, default = [], []
    for n, width in some(shapes):
        levels = np.repeat([0, 2, -1, 1], n // 4)[:, None]
        data = np.random.default_rng([SEED, n]).normal(size=(n, width)) + levels
        size, theirs = f"{n:,} x {width}", ask(data)
        ours = best_time(partial(divided, data, search=search, independent=True))
        same.append(row(f"`e_divisive`, textbook, search {search}", size, peer, ours, theirs))
        default.append(row("`e_divisive`", size, peer, best_time(partial(divided, data)), theirs))
    return results(same + default)


def beside_ecp():
    rscript, peer = peers.rscript("ecp")
    call = "head(e.divisive(x, R = 199)$estimates[-1], -1) - 1"
    return beside(peer, partial(peers.ask_r, rscript, "ecp", call), "exact", SHAPES)


def beside_mongodb():
    name = "signal-processing-algorithms"
    ask = partial(peers.ask, name, "divisive")
    return beside(peers.named(name), ask, "end", [*SHAPES, (2000, 1)])


def sparse_graph(rng, count=200, reach=None):
    """Variables of 2 or 3 states, each with up to three parents among the `reach` before it."""
    sizes, variables = rng.integers(2, 4, count), {}
    for number in range(count):
        earlier = np.arange(number)[-reach if reach else 0 :]
        parents = rng.permutation(earlier)[: rng.integers(1, 4)]
        variables[f"v{number}"] = {
            "parents": [f"v{parent}" for parent in parents],
            "table": rng.dirichlet(np.ones(sizes[number]), tuple(sizes[parents])),
        }
    return variables


def causal_queries():
    rng, graphs, rows = np.random.default_rng(SEED), scaled(20), []
    options = {"do": {"v20": 1}, "given": {"v150": 0, "v180": 1}}
    for name, reach in {"parents among the last 8": 8, "parents anywhere": None}.items():
        spent = []
        for _ in range(graphs):
            query = partial(CausalModel(sparse_graph(rng, reach=reach)).query, "v199", **options)
            with suppress(InputError):
                spent.append(1e3 * best_time(query, 0).seconds)
        rows.append((name, figure(np.median(spent)), figure(max(spent)), graphs - len(spent)))
    title = f"{graphs} causal graphs of 200 variables, with 1 to 3 parents"
    return table((title, "median query, ms", "slowest", "refused as too large"), rows)
