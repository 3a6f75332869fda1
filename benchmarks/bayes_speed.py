"""The run-length recursion beside `changepoint` and `fast-bocpd`, under the same prior."""

import json
from functools import partial

import fast_bocpd
import numpy as np

from benchmarks.harness.clock import Timing
from benchmarks.harness.peers import ask, named
from benchmarks.harness.races import results, row
from benchmarks.harness.settings import ROOT, scaled
from benchmarks.harness.timing import best_time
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
            getattr(detector, many)(values)
        else:
            step = getattr(detector, one)
            for value in values:
                step(value)
        return detector

    seconds, detector = best_time(feed, prepare=make)
    return Timing(seconds, read(detector))


def ours(model, most, values, single):
    length = None if isinstance(model, models.AutoregressiveGP) else LENGTH
    return timed(
        partial(Bocpd, model, mean_run_length=length, max_hypotheses=most),
        *(values.tolist() if single else values, "update", None if single else "update_many"),
        lambda monitor: monitor.run_length_probabilities[:RECENT].sum(),
    )


def by_changepoint(function, **options):
    return partial(ask, "changepoint", function, recent=RECENT, **options)


def by_fast_bocpd(model, cap, values, single):
    return timed(
        partial(fast_bocpd.BOCPD, model, fast_bocpd.ConstantHazard(LENGTH), cap),
        *(values.tolist() if single else values, "update", None if single else "batch_update"),
        lambda detector: detector.get_posterior()[:RECENT].sum(),
    )


def compare(name, draw, n, most, target, model, other=None, fast=None, single=False):
    """Beside the faster of the peers that have the model."""
    values, others = draw(n := scaled(n, 100)), {}
    if other:
        others["changepoint"] = other(values)
    if fast:
        others["fast-bocpd"] = by_fast_bocpd(fast, CAP if most else n, values, single)
    peer = min(others, key=lambda name: others[name].seconds)
    work = f"`Bocpd.update{'' if single else '_many'}`, {name}, {most or 'all'} hypotheses"
    own, agree = ours(model, most, values, single), partial(np.isclose, atol=TOLERANCE)
    return row(work, n, named(peer), own, others[peer], agree, target)


def cases():
    def theirs(prior, *parameters):
        return by_changepoint("conjugate", length=LENGTH, prior=prior, parameters=parameters)

    normal, fast = models.NormalGamma(), fast_bocpd.GaussianNIG(0, 1, 0.5, 0.5)
    other = theirs("NormalGamma")
    for n, target in ((2000, 6), (10_000, 5)):
        yield "normal", steps, n, None, target, normal, other, fast
    for n, most, target in ((10_000, 256, 6), (10_000, 128, 10), (100_000, 128, 10)):
        yield "normal", steps, n, most, target, normal, None, fast
    yield "normal", steps, 100, 128, 2, normal, other, fast, True
    yield "normal", steps, 10_000, 128, 8, normal, None, fast, True
    poisson, fast = models.PoissonGamma(1, 0.2), fast_bocpd.PoissonGamma(1, 0.2)
    yield "Poisson", counts, 2000, None, 5, poisson, theirs("PoissonGamma", 1, 0.2), fast
    yield "Poisson", counts, 10_000, 256, 5, poisson, None, fast
    prior = [0.0] * 5, 1.0, 7, np.eye(5).tolist()
    sides = models.NormalInvWishart(*prior), theirs("NormalInvWishart", *prior)
    yield "5 columns", partial(steps, columns=[5]), 2000, None, 20, *sides
    smooth = {"scale": 1.0, "noise_level": 0.1, "max_lag": 10}
    for name, target, draw, given in (("a curve", 20, curve, smooth), ("steps", 3, steps, {})):
        model = models.AutoregressiveGP(**{"scale": 0.5} | given, pad="zeros")
        other = by_changepoint("gaussian_process", **given)
        yield f"Gaussian process, {name}", draw, 1000, None, target, model, other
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
