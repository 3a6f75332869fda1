"""The run-length recursion beside `changepoint` and `fast-bocpd`, under the same prior."""

import json
from functools import partial

import changepoint
import fast_bocpd
import numpy as np

from benchmarks.harness.peers import named
from benchmarks.harness.races import results, row
from benchmarks.harness.settings import ROOT, scaled
from benchmarks.harness.timing import Timing, best_time
from shiftpoint import models
from shiftpoint.bayes import Bocpd

LENGTH = 250
"""The mean run length, and the distance between the steps of 2 deviations."""

CAP = 300
"""Where fast-bocpd is bounded. It is exact on these steps, and not on a quiet stream."""

EXAMPLES = ROOT / "tests/reference/bayesian/published_examples.json"

RECENT, TOLERANCE = 20, 1e-4
"""The answer is the probability of a start in so many values, and has to agree this closely."""


def steps(n, columns=()):
    rng = np.random.default_rng(n)
    return (rng.normal(size=(n, *columns)).T + 2 * (np.arange(n) // LENGTH % 2)).T.copy()


def counts(n):
    return np.random.default_rng(n).poisson(4 + 5 * (np.arange(n) // LENGTH % 2))


def curve(n):
    """The smooth curve of the `changepoint` package's article."""
    return np.array(json.loads(EXAMPLES.read_text())["cases"][1]["x"][:n])


def timed(make, values, one, many, read):
    """Without making the detector. It is fed by its method `many`, or else by `one`."""

    def feed(detector):
        if many:
            return detector, getattr(detector, many)(values)
        step = getattr(detector, one)
        for value in values:
            last = step(value)
        return detector, last

    seconds, (detector, last) = best_time(feed, prepare=make)
    return Timing(seconds, read(detector, last))


def ours(model, most, values, single):
    length = None if isinstance(model, models.AutoregressiveGP) else LENGTH
    return timed(
        partial(Bocpd, model, mean_run_length=length, max_hypotheses=most),
        *(values.tolist() if single else values, "update", None if single else "update_many"),
        lambda monitor, _: monitor.run_length_probabilities[:RECENT].sum(),
    )


def by_changepoint(make, values):
    values = values if values.ndim > 1 else values.tolist()

    def started():
        if isinstance(detector := make(), changepoint.Bocpd):
            detector.step(values[0])  # it ignores its first value
        return detector

    return timed(
        started, values, "step", None, lambda _, last: sum(last[1 : RECENT + 1]) / sum(last[1:])
    )


def by_fast_bocpd(model, cap, values, single):
    return timed(
        partial(fast_bocpd.BOCPD, model, fast_bocpd.ConstantHazard(LENGTH), cap),
        *(values.tolist() if single else values, "update", None if single else "batch_update"),
        lambda detector, _: detector.get_posterior()[:RECENT].sum(),
    )


def compare(name, draw, n, most, target, model, make=None, fast=None, single=False):
    """Beside the faster of the peers that have the model."""
    values, others = draw(n := scaled(n, 100)), {}
    if make:
        others["changepoint"] = by_changepoint(make, values)
    if fast:
        others["fast-bocpd"] = by_fast_bocpd(fast, CAP if most else n, values, single)
    peer = min(others, key=others.get)
    work = f"`Bocpd.update{'' if single else '_many'}`, {name}, {most or 'all'} hypotheses"
    own, agree = ours(model, most, values, single), partial(np.isclose, atol=TOLERANCE)
    return row(work, n, named(peer), own, others[peer], agree, target)


def cases():
    def theirs(prior):
        return partial(changepoint.Bocpd, prior, LENGTH)

    normal, fast = models.NormalGamma(), fast_bocpd.GaussianNIG(0, 1, 0.5, 0.5)
    make = theirs(changepoint.NormalGamma())
    for n, target in ((2000, 6), (10_000, 5)):
        yield "normal", steps, n, None, target, normal, make, fast
    for n, most, target in ((10_000, 256, 6), (10_000, 128, 10), (100_000, 128, 10)):
        yield "normal", steps, n, most, target, normal, None, fast
    yield "normal", steps, 100, 128, 2, normal, make, fast, True
    yield "normal", steps, 10_000, 128, 8, normal, None, fast, True
    poisson, fast = models.PoissonGamma(1, 0.2), fast_bocpd.PoissonGamma(1, 0.2)
    yield "Poisson", counts, 2000, None, 5, poisson, theirs(changepoint.PoissonGamma(1, 0.2)), fast
    yield "Poisson", counts, 10_000, 256, 5, poisson, None, fast
    prior = np.zeros(5), 1.0, 7, np.eye(5)
    sides = models.NormalInvWishart(*prior), theirs(changepoint.NormalInvWishart(*prior))
    yield "5 columns", partial(steps, columns=[5]), 2000, None, 20, *sides
    smooth = {"scale": 1.0, "noise_level": 0.1, "max_lag": 10}
    for name, target, draw, given in (("a curve", 20, curve, smooth), ("steps", 3, steps, {})):
        model = models.AutoregressiveGP(**{"scale": 0.5} | given, pad="zeros")
        make = partial(changepoint.ArgpCpd, **given)
        yield f"Gaussian process, {name}", draw, 1000, None, target, model, make
    for name, draw, model, fast, prior in (
        ("Bernoulli", lambda n: 1.0 * (counts(n) > 6), "BetaBernoulli", "BernoulliBeta", (1, 1)),
        ("binomial", lambda n: 1.0 * counts(n), "BetaBinomial", "BinomialBeta", (1, 1, 40)),
        ("gamma", lambda n: np.exp(steps(n)), "GammaGamma", "GammaGamma", (1, 1)),
    ):
        sides = getattr(models, model)(*prior), None, getattr(fast_bocpd, fast)(*prior)
        yield name, draw, 10_000, 128, 2, *sides


def beside_peers():
    note = f"Answers agree if the probabilities of a recent start are within {TOLERANCE:g}."
    return results((compare(*case) for case in cases()), note)
