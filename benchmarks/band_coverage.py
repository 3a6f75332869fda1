"""The share of whole fresh curves that each band holds, averaged over many ensembles."""

from functools import partial

import numpy as np

from benchmarks.harness.markdown import marked, percent
from benchmarks.harness.settings import scaled
from benchmarks.harness.workers import simulated
from shiftpoint import band
from shiftpoint.bands import path_band
from shiftpoint.simulate import sir

LEVELS = (0.6, 0.9)
CALIBRATED = "band", "path_band"
FRESH = 300
"""New curves for each ensemble."""


def mixture(n, rng):
    """Gallagher and LeRoy's: 70% of a slow epidemic, and 30% of a fast one."""
    fast = rng.random(n) < 0.3
    return sir(n, beta=np.where(fast, 0.15, 0.1), gamma=np.where(fast, 0.05, 0.03), rng=rng)


def halfway(n, rng):
    return sir(n, beta=0.125, gamma=0.04, rng=rng)


def sparse_counts(n, rng):
    """A wave of at most 2 cases a day, of which most days have none."""
    return rng.poisson(0.05 + 2 * np.exp(-(((np.arange(100) - 50) / 10) ** 2)), (n, 100))


def heavy_tails(n, rng):
    return np.exp(0.1 * rng.standard_t(3, (n, 100)).cumsum(axis=1))


def with_gaps(n, rng):
    curves = mixture(n, rng)
    return np.where(rng.random(curves.shape) < 0.1, np.nan, curves)


MODELS = {
    "SIR": lambda n, rng: sir(n, rng=rng),
    "mixture": mixture,
    "dying out": lambda n, rng: sir(n, beta=0.3, gamma=0.15, initial=(999, 1, 0), rng=rng),
    "mostly dying out": lambda n, rng: sir(n, beta=0.2, gamma=0.2, initial=(49, 1, 0), rng=rng),
    "sparse counts": sparse_counts,
    "rare events": lambda n, rng: rng.poisson(0.05, (n, 100)),
    "heavy tails": heavy_tails,
    "10% missing": with_gaps,
}

BANDS = {
    "band": (band, list(MODELS), 150),
    "path_band": (path_band, ["SIR", "mixture", "dying out"], 45),
    "pointwise": (partial(band, method="pointwise"), ["SIR", "mixture"], 15),
    "envelope": (partial(band, method="envelope"), ["SIR", "mixture"], 15),
    "delta_ball": (partial(path_band, method="delta_ball"), ["SIR", "mixture"], 15),
    "hull": (partial(path_band, method="hull"), ["SIR", "mixture"], 15),
}
"""How to fit each, on which models, and to how many ensembles."""


def coverage(fit, draw, n, repeats, *, draw_new=None, fresh=FRESH, seed=0):
    """For each of `LEVELS`, the mean share inside and its standard error."""
    rng, shares = np.random.default_rng([seed, n]), []
    for _ in range(repeats):
        curves, new = draw(n, rng), (draw_new or draw)(fresh, rng)
        shares.append([fit(curves, level=level).contains(new).mean() for level in LEVELS])
    return np.mean(shares, axis=0), np.std(shares, axis=0, ddof=1) / repeats**0.5


def coverage_table():
    def cells(name, draw, other, n, repeats):
        shares, errors = coverage(BANDS[name][0], draw, n, scaled(repeats), draw_new=other)
        promised = name in CALIBRATED and other is None
        texts = (
            marked(percent(share), promised * (level - share), error)
            for share, level, error in zip(shares, LEVELS, errors, strict=True)
        )
        return [" / ".join(texts), percent(errors.max())]

    rows = []
    for name, (_, models, repeats) in BANDS.items():
        cases = [(model, MODELS[model], None) for model in models]
        cases += [("halfway, in the mixture's band", mixture, halfway)] * (name in CALIBRATED)
        sizes = (100, repeats), (1000, repeats // 3)
        rows += [
            (name, model, *(partial(cells, name, *draws, *size) for size in sizes))
            for model, *draws in cases
        ]
    error = "standard error"
    return simulated(("band", "model", "100 curves", error, "1,000 curves", error), rows)
