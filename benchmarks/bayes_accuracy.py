"""False alarms and power of the Bayesian methods when they are given no prior."""

import zlib
from functools import partial

import numpy as np

from benchmarks.harness.markdown import (
    covered,
    false_rate,
    figure,
    percent,
    precision,
    standard_error,
)
from benchmarks.harness.settings import scaled
from benchmarks.harness.workers import simulated
from benchmarks.signals import BURN_IN, STABLE, autoregression, one_step, span, staircase
from shiftpoint.bayes import Bocpd, posterior

STEADY = {
    "normal": STABLE["normal"],
    "AR 0.6": lambda rng, n: autoregression(0.6, rng.normal(size=n + BURN_IN)),
    "AR 0.9": STABLE["AR 0.9"],
    "t3": STABLE["t3"],
    "lognormal": STABLE["lognormal"],
    "negative binomial": STABLE["negative binomial"],
    "Poisson 0.3": lambda rng, n: rng.poisson(0.3, n),
    "AR 0.6, t3 shocks": lambda rng, n: autoregression(0.6, rng.standard_t(3, n + BURN_IN)),
    "AR 0.9 + noise": lambda rng, n: STABLE["AR 0.9"](rng, n) * 0.19**0.5 + rng.normal(size=n),
    "AR 0.6, rounded": lambda rng, n: (STEADY["AR 0.6"](rng, n) / 2).round(),
}

MOVING = {
    "trend": STABLE["trend"],
    "random walk": STABLE["random walk"],
    "weekly": STABLE["weekly"],
    "sine": lambda rng, n: (
        np.sin(np.arange(n) / rng.uniform(2, 20) + rng.uniform(0, 7)) + 0.1 * rng.normal(size=n)
    ),
    "smooth curve": lambda rng, n: (
        np.sin(np.outer(span(n), rng.uniform(1, 8, 3)) + rng.uniform(0, 7, 3)).sum(axis=1)
        + 0.1 * rng.normal(size=n)
    ),
}


def step_in(noise, size, deviation, n=200, at=100):
    return lambda rng: (STEADY[noise](rng, n) + size * deviation * (np.arange(n) >= at), [at])


def steps_in_noises(**place):
    return {
        f"{size} sd in {noise}": step_in(noise, size, deviation, **place)
        for noise, deviation in (("normal", 1), ("t3", 3**0.5), ("AR 0.6", 1.25))
        for size in (1, 3)
    }


CHANGING = {
    **steps_in_noises(),
    "spread x3": lambda rng: (rng.normal(size=200) * np.repeat([1, 3], 100), [100]),
    **{f"10 sd for {k}": staircase(200, 1, [100, 100 + k], [0, 10, 0]) for k in (5, 10, 20)},
    "five 2 sd steps": staircase(300, 1, range(50, 300, 50), [0, 2] * 3),
    "8 in a walk": one_step(200, 8, "random walk"),
}


def generators(name, runs, seed):
    return np.random.default_rng([seed, zlib.crc32(name.encode())]).spawn(runs)


def is_false_when_stored(values, model):
    return len(posterior(values, model)) > 0


def is_false_in_stream(values, model):
    return len(Bocpd(model).update_many(values)) > 0


def false_share(is_false, noise, n, model, runs, seed=0):
    draw = (STEADY | MOVING)[noise]
    return np.mean([is_false(draw(rng, n), model) for rng in generators(noise, runs, seed)])


def power(name, model, runs, seed=0):
    """The share with just the true changes, each within 10; their coverage; and the width."""
    held, widths = [], []
    for rng in generators(name, runs, seed):
        values, truth = CHANGING[name](rng)
        result = posterior(values, model)
        if len(result) == len(truth):
            first, last = np.array([change.index_interval for change in result]).T
            held += list((first <= truth) & (truth <= last))
            widths += [(np.abs(result.indices - truth).max() <= 10, np.mean(last - first + 1))]
    right, width = np.reshape(widths or [0, np.nan], (-1, 2)).T
    return right.sum() / runs, np.mean(held or np.nan), np.median(width)


def delays(name, model, runs, seed=0):
    """The share found within 200 values of a step at 300, and the median delay."""
    found = []
    for rng in generators(name, runs, seed):
        alarms = Bocpd(model).update_many(steps_in_noises(n=500, at=300)[name](rng)[0])
        found += [alarm.index - 299 for alarm in alarms if alarm.index >= 300][:1]
    return len(found) / runs, np.median(found or np.nan)


def false_table():
    def cell(noise, is_false, n, model, runs):
        share = false_share(is_false, noise, n, model, runs)
        return false_rate(share, runs) if is_false is is_false_when_stored else percent(share)

    columns = {
        "stored": (is_false_when_stored, 200, None, scaled(150)),
        "stream": (is_false_in_stream, 1000, None, scaled(50)),
        "argp, stored": (is_false_when_stored, 200, "argp", scaled(50)),
        "argp, stored, n = 1,000": (is_false_when_stored, 1000, "argp", scaled(10, 1)),
        "argp, stream": (is_false_in_stream, 1000, "argp", scaled(10, 1)),
    }
    rows = [
        (noise, *(partial(cell, noise, *column) for column in columns.values()))
        for noise in STEADY | MOVING
    ]
    counts = [column[-1] for column in columns.values()]
    rows.append(("runs a cell", *counts))
    rows.append(("standard error at 5%", *(percent(standard_error(0.05, n)) for n in counts)))
    return simulated(("stable series, % with any finding", *columns), rows)


def power_table():
    def default(name):
        found, held, _ = power(name, None, runs)
        return [percent(found), covered(held, found * runs)]

    def argp(name):
        return percent(power(name, "argp", few)[0])

    def stream(name):
        if name not in steps_in_noises():
            return ["", ""]
        found, delay = delays(name, None, few)
        return [percent(found), figure(delay)]

    runs, few = scaled(100), scaled(50)
    header = "found, %", "covered, %", "argp found, %", "stream found, %", "median delay"
    rows = ((name, *(partial(f, name) for f in (default, argp, stream))) for name in CHANGING)
    note = f"{precision(runs, 0.9)} The last three columns have {precision(few, 0.9)}"
    return simulated(("change", *header), rows, note)
