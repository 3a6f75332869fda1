"""Simulated streams, and how monitors fare on them."""

import numpy as np

from benchmarks.signals import BURN_IN, ORDINARY, SEED, STABLE, autoregression

NOISES = {
    "normal": ORDINARY["normal"],
    "lognormal": STABLE["lognormal"],
    "t3": ORDINARY["t3"],
    "spikes": STABLE["spikes"],
    "rounded": lambda rng, n: rng.normal(size=n).round(),
    "Poisson 0.2": lambda rng, n: rng.poisson(0.2, n),
    "AR 0.5": ORDINARY["AR 0.5"],
    "AR 0.9": ORDINARY["AR 0.9"],
    "AR 0.7, skewed": lambda rng, n: autoregression(0.7, rng.exponential(size=n + BURN_IN)),
    "AR 0.9 + noise": lambda rng, n: 0.5 * ORDINARY["AR 0.9"](rng, n) + rng.normal(size=n),
}

# The spread of these really does change, again and again.
RESTLESS = {
    "counts, swaying rate": lambda rng, n: rng.poisson(
        3 * np.exp(0.25 * ORDINARY["AR 0.9"](rng, n))
    ),
    "bursts of spread": lambda rng, n: (
        np.exp(0.2 * ORDINARY["AR 0.9"](rng, n)) * rng.normal(size=n)
    ),
}

YOUNG, QUIET, PATIENCE = 220, 300, 300


def mean_gap(make, noise, n):
    """The mean number of values between false alarms on one long stream."""
    return n / max(len(make().update_many(noise(np.random.default_rng(SEED), n))), 1)


def first_alarms(make, noise, runs, n):
    """The number of values up to the first alarm on fresh streams, or infinity after `n`."""
    rng, lengths = np.random.default_rng(SEED), np.full(runs, np.inf)
    for run in range(runs):
        detector, values = make(), noise(rng, n)
        for chunk in np.split(values, range(n // 60 + 1, n, n // 60 + 1) if n > 1000 else 1):
            if alarms := detector.update_many(chunk):
                lengths[run] = alarms[0].index + 1
                break
    return lengths


def young_share(make, noise, runs):
    return np.isfinite(first_alarms(make, noise, runs, YOUNG)).mean()


def mean_delay(make, runs, *, shift=0.0, factor=1.0):
    """Values from a change up to its alarm, where none came before. A miss counts as `PATIENCE`."""

    def stream(rng, n):
        values = rng.normal(size=n)
        values[QUIET:] = shift + factor * values[QUIET:]
        return values

    lengths = first_alarms(make, stream, runs, QUIET + PATIENCE)
    return np.minimum(lengths[lengths > QUIET] - QUIET, PATIENCE).mean()
