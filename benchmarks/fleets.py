"""Simulated fleets of benchmarks, and how often the gate trips on them."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

import shiftpoint
from benchmarks.harness import markdown
from benchmarks.harness.settings import scaled
from benchmarks.harness.workers import on_every_core
from benchmarks.signals import BURN_IN, SEED, autoregression

METRICS, COMMITS, AGE = 500, 200, 8
TRIES = 10
"""Regressions tried in each stable fleet, which is far cheaper than a fleet for each."""


def history(rng, phi=0.6, spikes=0.02, step=0.0, n=COMMITS):
    """A level of 100 with noise of 2, spikes of 15 deviations, and a step in the last commits."""
    noise = (1 - phi**2) ** 0.5 * autoregression(phi, rng.normal(size=n + BURN_IN))
    extra = (rng.random(n) < spikes) * rng.exponential(15, n)
    return 100 + 2 * (noise + extra) + step * (np.arange(n) >= n - AGE)


def table(rng, metrics=METRICS, **noise):
    """A long table of stable metrics, by commit."""
    commits = pl.Series([f"{bits:07x}" for bits in rng.choice(16**7, COMMITS, replace=False)])
    names = pl.Series([f"bench_{number}" for number in range(metrics)])
    return pl.DataFrame(
        {
            "commit": commits.gather(np.tile(np.arange(COMMITS), metrics)),
            "benchmark": names.gather(np.arange(metrics).repeat(COMMITS)),
            "ms": np.concatenate([history(rng, **noise) for _ in range(metrics)]),
        }
    )


def rates(rng, fleets, metrics=METRICS, **noise):
    """For the whole history and for the last 20 commits: false trips, and true ones."""
    false, true = [], []
    for _ in range(fleets):
        stable = {k: history(rng, **noise) for k in range(metrics)}
        with ThreadPoolExecutor(1) as executor:  # the other cores have fleets of their own
            panel = shiftpoint.detect_many(stable, executor=executor)
        false.append(trips(panel, panel.names))
        for _ in range(TRIES):
            slower = shiftpoint.detect(history(rng, step=10, **noise))
            results = {**panel, **panel.withheld, 0: slower}
            true.append(
                trips(shiftpoint.Panel(_results=results, errors={}, names=panel.names), [0])
            )
    return np.mean(false, axis=0), np.mean(true, axis=0)


def trips(panel, keys):
    gates = (shiftpoint.gate(panel, "rise", since=since) for since in (None, "last:20"))
    return [any(each.key in keys for each in gate.regressions) for gate in gates]


def trips_table():
    def one_fleet(number, phi, spikes):
        return rates(np.random.default_rng([SEED, number]), 1, metrics, phi=phi, spikes=spikes)

    metrics, rows = scaled(METRICS, 20), []
    for phi, spikes, count in ((0.6, 0.02, 40), (0.3, 0.02, 20), (0.6, 0, 10)):
        fleets = scaled(count)
        calls = [partial(one_fleet, number, phi, spikes) for number in range(fleets)]
        false, true = np.mean(on_every_core(calls), axis=0)
        error = markdown.percent(markdown.standard_error(markdown.ALPHA, fleets))
        trips = (markdown.false_rate(share, fleets) for share in false)
        rows.append((phi, f"{spikes:.0%}", fleets, error, *trips, *map(markdown.percent, true)))
    header = "autocorrelation", "spikes", "fleets", "standard error at 5%", "false trips, %"
    return markdown.table((*header, "with `--since`", "found, %", "with `--since`"), rows)
