"""Simulated events and counts for measuring `events.detect` and `waves`."""

import numpy as np

from benchmarks.signals import BURN_IN, autoregression
from shiftpoint.events import exceedances
from shiftpoint.events.timeline import as_events
from shiftpoint.simulate import hawkes
from shiftpoint.simulate.counts import WEEKDAYS

DAYS = 494


def process(rng, rates, end, branching=0.0, **options):
    return as_events(hawkes(rates, end, branching=branching, rng=rng, **options), 0, end)


def high_values(phi, quantile):
    def draw(rng, n):
        values = autoregression(phi, rng.normal(size=round(n / (1 - quantile)) + BURN_IN))
        return exceedances(values, quantile=quantile)

    return draw


# About n events at a constant rate.
STEADY = {
    "Poisson": lambda rng, n: process(rng, 1, n),
    "dates, 0.3 a day": lambda rng, n: process(rng, 0.3, round(n / 0.3), resolution=1),
    "dates, 3 a day": lambda rng, n: process(rng, 3, round(n / 3), resolution=1),
    "Hawkes 0.5, decay 1": lambda rng, n: process(rng, 1, n, 0.5, decay=1),
    "Hawkes 0.5, decay 10": lambda rng, n: process(rng, 1, n, 0.5, decay=10),
    "Hawkes 0.8, decay 2": lambda rng, n: process(rng, 1, n, 0.8, decay=2),
    "Hawkes 0.5, decay 0.25": lambda rng, n: process(rng, 1, n, 0.5, decay=0.25),
    "AR 0.5 above its median": high_values(0.5, 0.5),
    "AR 0.9 above its median": high_values(0.9, 0.5),
    "AR 0.8, top tenth": high_values(0.8, 0.9),
}

# One change at 100 in (0, 200]: the rates, and the branching ratio.
STEPPING = {
    "1 to 2": ((1, 2), 0.0),
    "1 to 3": ((1, 3), 0.0),
    "3 to 1": ((3, 1), 0.0),
    "1 to 3, Hawkes 0.5": ((1, 3), 0.5),
}


def counts(rng, mean, size=None):
    """Daily counts with a weekly pattern: Poisson, or with a `size` negative binomial."""
    means = mean * np.resize(WEEKDAYS, DAYS)
    return (
        rng.negative_binomial(size, size / (size + means)) if size else rng.poisson(means)
    ) * 1.0


def misreported(rng, values):
    days = rng.choice(DAYS, 5, replace=False)
    values[days] = values.mean() * np.array([30, 30, 30, -5, -5])
    return values


def weekly(values):
    reports = np.zeros(DAYS)
    reports[6::7] = np.diff(values.cumsum()[6::7], prepend=0)
    return reports


def swaying(rng, phi):
    """Factors whose logarithm is autoregressive with deviation 0.3."""
    shocks = 0.3 * np.sqrt(1 - phi**2) * rng.normal(size=DAYS + BURN_IN)
    return np.exp(autoregression(phi, shocks))


def three_waves(rng):
    bells = [(300, 90, 20), (1000, 250, 25), (500, 400, 15)]
    days = np.arange(DAYS)
    mean = 20 + sum(top * np.exp(-(((days - day) / sd) ** 2) / 2) for top, day, sd in bells)
    return misreported(rng, counts(rng, mean, 10)), [day for _, day, _ in bells]


FLAT = {
    "Poisson 0.2": lambda rng: counts(rng, 0.2),
    "Poisson 3": lambda rng: counts(rng, 3),
    "Poisson 100": lambda rng: counts(rng, 100),
    "mean 100, size 10": lambda rng: counts(rng, 100, 10),
    "mean 100, size 2": lambda rng: counts(rng, 100, 2),
    "size 10, dumps and corrections": lambda rng: misreported(rng, counts(rng, 100, 10)),
    "size 10, reported weekly": lambda rng: weekly(counts(rng, 100, 10)),
    "mean 20, size 0.5": lambda rng: counts(rng, 20, 0.5),
    "log-AR 0.5": lambda rng: counts(rng, 100 * swaying(rng, 0.5)),
    "log-AR 0.8": lambda rng: counts(rng, 100 * swaying(rng, 0.8)),
    "log-AR 0.9": lambda rng: counts(rng, 100 * swaying(rng, 0.9)),
}
