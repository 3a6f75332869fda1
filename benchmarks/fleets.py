"""Simulated fleets of benchmarks, and how often the gate trips on them.

python -m benchmarks.fleets [FLEETS]
"""

import sys

import numpy as np
import polars as pl

import shiftpoint
from benchmarks.signals import BURN_IN, autoregression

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
        panel = shiftpoint.detect_many({k: history(rng, **noise) for k in range(metrics)})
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


def main(fleets=120):
    print("| autocorrelation | spikes | false, % | with `--since` | found, % | with `--since` |")
    for phi, spikes, count in (
        (0.6, 0.02, fleets),
        (0.3, 0.02, fleets // 3),
        (0.6, 0, fleets // 3),
    ):
        false, true = rates(np.random.default_rng(7), count, phi=phi, spikes=spikes)
        cells = " | ".join(f"{100 * share:.1f}" for share in (*false, *true))
        print(f"| {phi} | {spikes:.0%} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
