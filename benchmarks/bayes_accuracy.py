"""False alarms and power of the Bayesian methods when they are given no prior.

python -m benchmarks.bayes_accuracy stored|power|streams|delays [--model argp] [--runs N]
"""

import argparse
import zlib

import numpy as np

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
    covered, widths = [], []
    for rng in generators(name, runs, seed):
        values, truth = CHANGING[name](rng)
        result = posterior(values, model)
        if len(result) == len(truth):
            first, last = np.array([change.index_interval for change in result]).T
            covered += list((first <= truth) & (truth <= last))
            widths += [(np.abs(result.indices - truth).max() <= 10, np.mean(last - first + 1))]
    right, width = np.reshape(widths or [0, np.nan], (-1, 2)).T
    return right.sum() / runs, np.mean(covered or np.nan), np.median(width)


def delays(name, model, runs, seed=0):
    """The share found within 200 values of a step at 300, and the median delay."""
    found = []
    for rng in generators(name, runs, seed):
        alarms = Bocpd(model).update_many(steps_in_noises(n=500, at=300)[name](rng)[0])
        found += [alarm.index - 299 for alarm in alarms if alarm.index >= 300][:1]
    return len(found) / runs, np.median(found or np.nan)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["stored", "power", "streams", "delays"])
    parser.add_argument("names", nargs="*", help="of the rows to run")
    parser.add_argument("--model", choices=["argp"])
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--n", type=int, help="200 when stored, and 1000 in streams")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    common = options.model, options.runs, options.seed
    if options.table == "power":
        for name in options.names or CHANGING:
            row = "{:<20} found {:>4.0%}  covered {:>4.0%}  width {:.0f}"
            print(row.format(name, *power(name, *common)), flush=True)
    elif options.table == "delays":
        for name in options.names or steps_in_noises():
            print("{:<20} found {:>4.0%}  delay {:g}".format(name, *delays(name, *common)))
    else:
        stored = options.table == "stored"
        test, n = (is_false_when_stored, 200) if stored else (is_false_in_stream, 1000)
        for noise in options.names or STEADY | MOVING:
            share = false_share(test, noise, options.n or n, *common)
            print(f"{noise:<20} false {share:>6.1%}", flush=True)


if __name__ == "__main__":
    main()
