"""`events.detect` and the indices of similarity beside their peers."""

from functools import partial

import numpy as np
import pyspike
from astropy.stats import bayesian_blocks

from benchmarks.harness.peers import named
from benchmarks.harness.races import race, results
from benchmarks.harness.settings import some
from benchmarks.offline_speed import FEW, both_find, planted
from shiftpoint import events


def event_times(regimes, rng):
    return np.cumsum(rng.exponential(np.where(regimes % 2, 1.0, 3.0)))


def rates(n, count, target):
    times, changes, size = planted(event_times, n, count)
    return race(
        *("`events.detect`", size, named("astropy")),
        lambda: events.detect(times).indices,
        lambda: np.searchsorted(times, bayesian_blocks(times, p0=0.01)[1:-1]),
        *(partial(both_find, changes, 30), target),
    )


def index(name, theirs, n):
    """PySpike gets the same index given an event at each end, which its synchrony also counts."""
    x, y = np.sort(np.random.default_rng(n).random((2, n)))
    closed = [np.concatenate(([0], times, [1])) for times in (x, y)]
    return race(
        *(f"{name} index", n, named("pyspike")),
        lambda: getattr(events.similarity(x, y, end=1), name),
        lambda: theirs(*(pyspike.SpikeTrain(times, (0, 1)) for times in closed)),
        *(partial(np.allclose, atol=5 / n if name == "synchrony" else 1e-8), 5),
    )


def beside_peers():
    indices = {
        "interval": lambda x, y: 1 - pyspike.isi_distance(x, y),
        "synchrony": pyspike.spike_sync,
    }
    rows = [rates(*case) for case in some([(200, 1, 2), (10**4, FEW, 100)])]
    rows += [index(*pair, n) for pair in indices.items() for n in some([10**3, 10**6])]
    return results(rows)
