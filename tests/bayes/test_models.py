"""Each model against a slow twin, its forecasts, and the values that it refuses."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from shiftpoint import InputError, models
from shiftpoint.bayes import Bocpd, Logistic, fit, posterior
from shiftpoint.bayes.default.noise import SHAPE, column_prior, noise_model
from shiftpoint.bayes.recursion.filter import Filter
from shiftpoint.core.fastmath import log_rising
from shiftpoint.offline.default import kalman
from shiftpoint.offline.default.backgrounds import Background
from tests.bayes import slow_recursion as slow

N = 14
seeds = st.integers(0, 2**32)


def agrees(model, values, log_density, **extra):
    monitor = Bocpd(model, mean_run_length=5, max_hypotheses=None)
    monitor.update_many(values, **extra)
    lengths, evidence = slow.run_lengths(len(values), log_density, 1 / 5)
    assert monitor.run_length_probabilities == pytest.approx(lengths, abs=1e-9)
    assert monitor.log_evidence == pytest.approx(evidence, abs=1e-8)


@settings(max_examples=8)
@given(seeds)
def test_counts_with_exposures(seed):
    rng = np.random.default_rng(seed)
    trials = rng.integers(1, 10 ** rng.integers(1, 4), N)
    x, (a, b) = rng.binomial(trials, rng.random()), rng.exponential(size=2)

    def poisson(s, t):
        rate = b + trials[s:t].sum()
        return stats.nbinom.logpmf(x[t], a + x[s:t].sum(), rate / (rate + trials[t]))

    def binomial(s, t):
        return stats.betabinom.logpmf(
            x[t], trials[t], a + x[s:t].sum(), b + (trials - x)[s:t].sum()
        )

    agrees(models.PoissonGamma(a, b), x, poisson, exposure=trials)
    agrees(models.BetaBinomial(a, b), x, binomial, exposure=trials)


@settings(max_examples=8)
@given(seeds)
def test_gamma(seed):
    rng = np.random.default_rng(seed)
    x, (a, b, shape) = rng.lognormal(sigma=2, size=N), rng.exponential(size=3)

    def density(s, t):
        return stats.betaprime.logpdf(x[t], shape, a + shape * (t - s), scale=b + x[s:t].sum())

    agrees(models.GammaGamma(a, b, shape), x, density)


@settings(max_examples=8)
@given(seeds, st.integers(1, 3))
def test_regression_on_columns(seed, size):
    rng = np.random.default_rng(seed)
    data, root = rng.integers(-2, 3, (N, 1 + size)), rng.normal(size=(size, size))
    prior = rng.normal(size=size), root @ root.T + np.eye(size), 1.5, 0.7

    def density(s, t):
        return slow.regression_density(data[s:t, 1:], data[s:t, 0], data[t, 1:], data[t, 0], *prior)

    agrees(models.BayesianRegression(*prior, design="columns"), data, density)


@pytest.mark.parametrize(
    "noise",
    [Background(white=1.0), Background(white=1.0, memory=0.25, phi=0.85), Background(walk=1.0)],
    ids=str,
)
def test_the_default_noises(noise):
    x, prior = np.random.default_rng(0).normal(size=N), column_prior(noise, 0.3, N)
    level, rate = prior[6 + kalman.AA // kalman.LANES], prior[3]

    def covariance(n):
        i, j = np.indices((n, n))
        memory = noise.memory * noise.phi ** np.abs(i - j) / (1 - noise.phi**2)
        return level + noise.white * (i == j) + memory + noise.walk * np.minimum(i, j)

    running = Filter(noise_model([prior]), np.array([0.2]), 128)
    running.advance(np.column_stack((np.ones(N), x)), 0, N)
    lengths, evidence = slow.run_lengths(
        N, lambda s, t: slow.autoregressive_density(x[s:t], x[t], covariance, SHAPE, rate), 0.2
    )
    assert running.run_lengths() == pytest.approx(lengths, abs=1e-9)
    assert running.log_evidence == pytest.approx(evidence, abs=1e-8)


@given(st.floats(1e-6, 1e15), st.integers(0, 30))
def test_the_rising_factorial_keeps_its_digits(a, x):
    exact = math.fsum(math.log(a + k) for k in range(x))
    assert log_rising(a, float(x)) == pytest.approx(exact, abs=1e-11)


@models.op
def geometric_density(statistics, x):
    a, b = statistics[0], statistics[1]
    ways = math.lgamma(b + x) - math.lgamma(b) + math.lgamma(a + b) - math.lgamma(a + b + x + 1)
    return math.log(a) + ways if x >= 0 else -math.inf


@models.op
def add_failures(statistics, x):
    statistics[0] += 1
    statistics[1] += x


def test_a_model_of_ones_own(tmp_path):
    model, x = models.CustomPrior([2, 3], geometric_density, add_failures), np.arange(N) ** 2 % 11

    def density(s, t):
        return stats.betanbinom.logpmf(x[t], 1, 2 + t - s, 3 + x[s:t].sum())

    agrees(model, x, density)
    with pytest.raises(InputError, match="position 1 is -4"):
        posterior([1, -4, 2], model)
    with pytest.raises(InputError, match="cannot be saved"):
        Bocpd(model).save(tmp_path / "state")


def draws(rng, n):
    shocks, line = rng.normal(size=n + 1), models.BayesianRegression([0, 0], 100 * np.eye(2))
    return {
        "default": (None, np.exp(shocks[1:] + shocks[:-1])),
        "normal": (models.NormalGamma(r=0.01, outlier_probability=0.001), 7 + shocks[1:]),
        "line": (line, np.arange(n) + shocks[1:]),
        "lags": (models.BayesianRegression([0] * 3, np.eye(3), design="ar"), shocks[1:].cumsum()),
        "process": (models.AutoregressiveGP(1, 2, 0.05), np.sin(np.arange(n)) + shocks[1:] / 9),
        "fitted": ("argp", 1e6 + 30 * np.sin(np.arange(n)) + shocks[1:]),
        "columns": (
            models.NormalInvWishart([0, 0], 1, 3, np.eye(2)),
            np.column_stack((shocks[1:], 5 * shocks[1:] + rng.normal(size=n))),
        ),
        "poisson": (models.PoissonGamma(1, 0.001), rng.poisson(900, n)),
        "binomial": (models.BetaBinomial(trials=300), rng.binomial(300, 0.3, n)),
        "gamma": (models.GammaGamma(shape=2), rng.gamma(2, 5, n)),
    }


@pytest.mark.parametrize("name", draws(np.random.default_rng(), 1))
def test_half_of_the_next_values_fall_in_the_middle_half_of_their_forecast(name):
    model, values = draws(np.random.default_rng(0), 200)[name]
    monitor, inside = Bocpd(model, max_hypotheses=32), []
    monitor.update_many(values[:100])
    for value in values[100:]:
        forecast = monitor.forecast(0.5)
        low, high = np.transpose(forecast.interval)
        assert np.all((low <= forecast.median) & (forecast.median <= high))
        inside.append((low <= value) & (value <= high))
        monitor.update(value)
    assert np.mean(inside, axis=0) == pytest.approx(0.5, abs=0.15)  # 3 standard errors
    assert "50% interval" in str(forecast)


def test_the_forecast_is_the_mixture_that_weighs_the_next_value():
    def after(*more):
        monitor = Bocpd(models.PoissonGamma(2, 0.5), hazard=Logistic(-1, 0.5, -2))
        monitor.update_many([3, 5, 2, 14, 12, *more])
        return monitor

    shares = np.exp([after(x).log_evidence - after().log_evidence for x in range(40)]).cumsum()
    forecast = after().forecast(0.9)
    expected = np.searchsorted(shares, [0.5, 0.05, 0.95]).tolist()
    assert [forecast.median, *forecast.interval] == expected


@pytest.mark.parametrize(
    ("model", "bad"),
    [
        (models.PoissonGamma(), -1),
        (models.PoissonGamma(), 0.5),
        (models.BetaBernoulli(), 2),
        (models.BetaBinomial(trials=5), 6),
        (models.GammaGamma(), 0),
        (models.NormalGamma(), 1e200),
        (models.NormalGamma(), np.inf),
    ],
)
def test_a_value_outside_the_support_is_named(model, bad):
    monitor = Bocpd(model)
    for read in (monitor.update_many, lambda values: posterior(values, model)):
        with pytest.raises(InputError, match="position 2"):
            read([1, None, bad, 1])
    with pytest.raises(InputError):
        monitor.update(float(bad))
    assert monitor.seen == 0


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: models.NormalGamma(r=0), "r must be above 0"),
        (lambda: models.NormalGamma(outlier_probability=1), "between 0 and 1"),
        (lambda: models.NormalInvWishart([0, 0], 1, 1, np.eye(2)), "df must be above 1"),
        (lambda: models.NormalInvWishart([0, 0], 1, 3, [[1, 2], [2, 1]]), "positive definite"),
        (lambda: models.NormalInvWishart([0, 0], 1, 3, np.eye(3)), "2 rows of 2"),
        (lambda: models.BayesianRegression([0], [[1]]), "needs 2 entries"),
        (lambda: Bocpd(models.NormalGamma), r"NormalGamma\(\) instead"),
        (lambda: Bocpd(models.Mean()), "a prior from"),
        (lambda: Bocpd(mean_run_length=1), "above 1"),
        (lambda: Bocpd(hazard=0.01), "its inverse"),
        (lambda: Bocpd(mean_run_length=9, hazard=Logistic()), "not both"),
        (lambda: Bocpd(max_hypotheses=None), "at most 128"),
        (lambda: Bocpd(models.AutoregressiveGP(1), max_hypotheses=10**6), "GiB"),
        (lambda: Bocpd().forecast(), "too few"),
        (lambda: posterior([1, 2], exposure=[1, 1]), "model of counts"),
        (lambda: posterior([1, 2], models.PoissonGamma(), exposure=[1, 0]), "position 1"),
        (lambda: posterior(np.ones((9, 2)), models.NormalGamma()), "takes 1 column"),
        (lambda: posterior(np.ones(10**6), models.NormalGamma(), max_hypotheses=None), "too long"),
        (lambda: fit([1, 2], models.NormalGamma(), ["q"]), "one of r, s, v, m"),
    ],
)
def test_bad_options(make, words):
    with pytest.raises(InputError, match=words):
        make()
