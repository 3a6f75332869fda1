"""Time and memory on inputs far larger than usual."""

from functools import partial

import numpy as np

import shiftpoint
from benchmarks import inputs
from benchmarks.band_coverage import mixture
from benchmarks.harness.markdown import figure, guarded, table
from benchmarks.harness.settings import scaled
from benchmarks.harness.timing import best_time, with_memory
from benchmarks.inventory import whole
from benchmarks.jobs import halfway
from benchmarks.topology_speed import nine_features
from shiftpoint import bands, bayes, effects, events, offline, simulate
from shiftpoint.models import NormalGamma

CHUNK = 10_000


def stepped(n):
    rng = np.random.default_rng(n)
    return np.repeat(rng.normal(0, 3, n // 100 + 1), 100)[:n] + rng.normal(size=n)


def walk(n):
    return np.random.default_rng(n).standard_t(3, n).cumsum()


def clustered(n):
    return simulate.hawkes([1, 3] * max(n // 2000, 1), n / 2)


def ensemble(n):
    return mixture(n, np.random.default_rng(n))


def distances(n):
    return bands.distances(ensemble(n))


def runs(n):
    return simulate.kuramoto_runs(runs=n).signal


def streamed(make, values):
    monitor = make()
    for start in range(0, len(values), CHUNK):
        monitor.update_many(values[start : start + CHUNK])


def cases():
    """The work, its data, their size, and the call."""
    values, prior = inputs.values, NormalGamma()
    yield "`detect`, 4 changes", values, 10**6, shiftpoint.detect
    yield "`detect`, a change every 100", stepped, 10**6, shiftpoint.detect
    yield "`detect`, a walk with t3 steps", walk, 10**5, shiftpoint.detect
    yield "`events.detect`, clustered, a change every 1,000", clustered, 10**6, events.detect
    yield "`Monitor`", values, 10**6, partial(streamed, shiftpoint.Monitor)
    models = ("a prior", prior, 10**6), ("no prior", None, 10**5), ("argp", "argp", 10**4)
    for name, model, n in models:
        make = partial(bayes.Bocpd, model)
        yield f"`posterior`, {name}", stepped, 10**5, partial(bayes.posterior, model=model)
        yield f"`Bocpd`, {name}", values, n, partial(streamed, make)
    for search in ("end", "grid"):
        divide = partial(offline.e_divisive, search=search)
        yield f"`e_divisive`, search {search}", thirds, 20_000, divide
    yield "`single_change`, counts", inputs.counts, 10**5, effects.single_change
    yield "`impact`, counts", inputs.counts, 10**5, partial(halfway, shiftpoint.impact)
    yield "`path_band`", ensemble, 10_000, bands.path_band
    for name in ("pseudo_density", "local_depth", "distance_depth"):
        yield f"`{name}`", distances, 5000, getattr(bands, name)
    yield "the article's nine features, from runs of 976 windows", runs, 200, nine_features


def thirds(n):
    return np.random.default_rng(0).normal(size=n) + 3 * np.arange(n) // n


def measured(draw, n, call):
    small, work = 2 if draw is runs else 200, whole(call)
    work(draw(small))  # imports, and loads the kernels
    data = draw(n := scaled(n, small))
    timing, megabytes = with_memory(partial(best_time, partial(work, data), 0))
    return f"{n:,}", figure(timing.seconds), f"{megabytes:,.0f}"


def large_inputs():
    rows = (guarded(name, measured, *case) for name, *case in cases())
    return table(("work", "size", "CPU, s", "added MB"), rows)
