"""How often `detect` is right on simulated series."""

from functools import partial

import numpy as np

import shiftpoint
from benchmarks.harness.markdown import covered, false_rate, precision
from benchmarks.harness.settings import scaled
from benchmarks.harness.workers import simulated
from benchmarks.signals import CHANGING, MEASURED, SEED, STABLE, one_step

LENGTHS = (20, 50, 200, 1000)
MARGIN = 5


def false_alarms(noise, n, runs, **options):
    """The share of stable series that get any change."""
    rng = np.random.default_rng([SEED, n])
    return np.mean([len(shiftpoint.detect(noise(rng, n), **options)) > 0 for _ in range(runs)])


def power(signal, runs, **options):
    """F1 against the true changes in each run. Unlike `metrics.f1`, index 0 is no free match."""
    rng = np.random.default_rng(SEED)
    scores = []
    for _ in range(runs):
        values, truth = signal(rng)
        found = shiftpoint.detect(values, **options).indices
        unused = set(found.tolist())
        for change in truth:
            near = [index for index in unused if abs(index - change) <= MARGIN]
            unused.discard(min(near, default=None))
        scores.append(2 * (len(found) - len(unused)) / (len(found) + len(truth)))
    return np.array(scores)


def coverage(n, size, noise, runs):
    """How often the intervals for place and size hold the truth, given one reported change."""
    return np.mean(_hits(n, size, noise, runs), axis=0)


def _hits(n, size, noise, runs):
    rng, hits = np.random.default_rng(SEED), []
    for _ in range(runs):
        values, (index,) = one_step(n, size, noise)(rng)
        if len(result := shiftpoint.detect(values)) == 1:
            (first, last), (low, high) = result[0].index_interval, result[0].difference_interval
            hits.append((first <= index <= last, low <= size <= high))
    return hits


def false_table():
    def cell(noise, n):
        return false_rate(false_alarms(noise, n, runs), runs)

    runs = scaled(400)
    header = "stable noise, % with any change", *(f"n = {n:,}" for n in LENGTHS)
    rows = ((name, *(partial(cell, noise, n) for n in LENGTHS)) for name, noise in STABLE.items())
    return simulated(header, rows, precision(runs))


def power_table():
    def cells(name):
        count = scaled(20) if name == "long" else scaled(300)
        scores = power(CHANGING[name], count)
        return [count, f"{scores.mean():.2f}", f"{scores.std() / count**0.5:.3f}"]

    rows = ((name, partial(cells, name)) for name in CHANGING)
    return simulated(("signal", "runs", "F1", "standard error"), rows)


def coverage_table():
    def cells(*case):
        hits = _hits(*case, runs)
        return [covered(share, len(hits)) for share in np.mean(hits or [(np.nan,) * 2], axis=0)]

    runs = scaled(400)
    rows = (
        (f"{size} in {n}, {noise}", partial(cells, n, size, noise)) for n, size, noise in MEASURED
    )
    return simulated(("one step", "place covered, %", "size covered, %"), rows, precision(runs))
