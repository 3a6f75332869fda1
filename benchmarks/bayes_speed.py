"""Time the run-length recursion beside `changepoint` and `fast-bocpd`, on one thread.

Run it with `make bench SUITE=bayes_speed`. Both sides filter the same values under the same prior,
and the error is that of the last run-length probabilities. It exits with 1 if a target is missed.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

import changepoint
import fast_bocpd
import numpy as np

from shiftpoint import models
from shiftpoint.bayes import Bocpd

LENGTH = 250
"""The mean run length, and the distance between the steps of 2 deviations."""

CAP = 300
"""Where fast-bocpd is bounded. It is exact on these steps, and not on a quiet stream."""

EXAMPLES = Path(__file__).parents[1] / "tests/reference/bayesian/published_examples.json"

RECENT = 20
ENOUGH_SECONDS = 0.5


def steps(n, columns=()):
    rng = np.random.default_rng(n)
    return (rng.normal(size=(n, *columns)).T + 2 * (np.arange(n) // LENGTH % 2)).T.copy()


def counts(n):
    return np.random.default_rng(n).poisson(4 + 5 * (np.arange(n) // LENGTH % 2))


def curve(n):
    """The smooth curve of the `changepoint` package's article."""
    return np.array(json.loads(EXAMPLES.read_text())["cases"][1]["x"][:n])


def ours(model, most, values, *, single=False):
    own = isinstance(model, models.AutoregressiveGP)
    monitor = Bocpd(model, mean_run_length=None if own else LENGTH, max_hypotheses=most)

    def run():
        if single:
            for value in values:
                monitor.update(value)
        else:
            monitor.update_many(values)
        return lambda: monitor.run_length_probabilities[:RECENT].sum()

    return run


def by_changepoint(make, values):
    detector, values = make(), values if np.ndim(values) > 1 else np.asarray(values).tolist()
    if isinstance(detector, changepoint.Bocpd):
        detector.step(values[0])  # it ignores its first value

    def run():
        for value in values:
            row = detector.step(value)
        return lambda: sum(row[1 : RECENT + 1]) / sum(row[1:])

    return run


def by_fast_bocpd(model, cap, values, *, single=False):
    detector = fast_bocpd.BOCPD(model, fast_bocpd.ConstantHazard(LENGTH), cap)

    def run():
        if single:
            for value in values:
                detector.update(value)
        else:
            detector.batch_update(values)
        return lambda: detector.get_posterior()[:RECENT].sum()

    return run


def rows():
    """The name, the target, our side, and the peers' by name."""
    normal, poisson = models.NormalGamma(), models.PoissonGamma(1, 0.2)
    their_normal = partial(changepoint.Bocpd, changepoint.NormalGamma(), LENGTH)
    their_poisson = partial(changepoint.Bocpd, changepoint.PoissonGamma(1, 0.2), LENGTH)
    fast_normal, fast_poisson = (
        fast_bocpd.GaussianNIG(0, 1, 0.5, 0.5),
        fast_bocpd.PoissonGamma(1, 0.2),
    )

    def sides(model, most, values, make=None, fast=None, cap=CAP, **how):
        peers = {"changepoint": partial(by_changepoint, make, values)} if make else {}
        if fast:
            peers["fast-bocpd"] = partial(by_fast_bocpd, fast, cap, values, **how)
        return partial(ours, model, most, values, **how), peers

    for n, target in ((2000, 6), (10_000, 5)):
        yield (
            f"normal, exact, {n:,}",
            target,
            *sides(normal, None, steps(n), their_normal, fast_normal, n),
        )
    for n in (10_000, 100_000):
        for most, target in ((256, 6), (128, 10)):
            yield f"normal, {most}, {n:,}", target, *sides(normal, most, steps(n), fast=fast_normal)
    for n, target in ((10_000, 8), (100, 2)):
        yield (
            f"update, first {n:,}",
            target,
            *sides(normal, 128, steps(n).tolist(), their_normal, fast_normal, single=True),
        )
    yield (
        "Poisson, exact, 2,000",
        5,
        *sides(poisson, None, counts(2000), their_poisson, fast_poisson, 2000),
    )
    yield "Poisson, 256, 10,000", 5, *sides(poisson, 256, counts(10_000), fast=fast_poisson)
    prior = np.zeros(5), 1.0, 7, np.eye(5)
    make = partial(changepoint.Bocpd, changepoint.NormalInvWishart(*prior), LENGTH)
    yield (
        "5 columns, exact, 2,000",
        20,
        *sides(models.NormalInvWishart(*prior), None, steps(2000, [5]), make),
    )
    smooth = {"scale": 1.0, "noise_level": 0.1, "max_lag": 10}
    for name, target, draw, given in (("curve", 20, curve, smooth), ("steps", 3, steps, {})):
        model = models.AutoregressiveGP(**{"scale": 0.5} | given, pad="zeros")
        make = partial(changepoint.ArgpCpd, **given)
        yield f"ARGP, {name}, 1,000", target, *sides(model, None, draw(1000), make)
    for name, model, fast, values in (
        (
            "Bernoulli",
            models.BetaBernoulli(1, 1),
            fast_bocpd.BernoulliBeta(1, 1),
            counts(10_000) > 6,
        ),
        (
            "binomial",
            models.BetaBinomial(1, 1, 40),
            fast_bocpd.BinomialBeta(1, 1, 40),
            counts(10_000),
        ),
        ("gamma", models.GammaGamma(1, 1), fast_bocpd.GammaGamma(1, 1), np.exp(steps(10_000))),
    ):
        yield f"{name}, 128, 10,000", 2, *sides(model, 128, values.astype(float), fast=fast)


def best_time(prepare):
    """CPU seconds without making the detector, and the probability of a recent start."""
    seconds = []
    while sum(seconds) < ENOUGH_SECONDS and len(seconds) < 200:
        run, start = prepare(), time.process_time()
        answer = run()
        seconds.append(time.process_time() - start)
    return min(seconds), answer()


def main():
    print(f"{'work':<26} ours, ms  fastest peer        ms  ratio target  error")
    met = []
    for name, target, own, peers in rows():
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        own()()
        seconds, answer = best_time(own)
        (theirs, expected), peer = min((best_time(each), peer) for peer, each in peers.items())
        met.append(theirs / seconds >= target)
        print(
            f"{name:<26}{seconds * 1e3:>9.2f}  {peer:<13}{theirs * 1e3:>9.2f}"
            f"{theirs / seconds:>7.1f}{target:>7}  {abs(answer - expected):.0e}"
            + "  MISSED"
            * (not met[-1]),
            flush=True,
        )
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
