"""False findings, power and coverage of `e_divisive`, `single_change` and `impact`.

A case draws a series with a step of a given size at an index, and tells the options that it needs
and the true effect. Sizes are in deviations of the noise, or for counts ratios of the rate less 1.
"""

from functools import partial

import numpy as np

from benchmarks.harness.markdown import covered, false_rate, percent, precision
from benchmarks.harness.settings import scaled
from benchmarks.harness.workers import simulated
from benchmarks.signals import BURN_IN, SEED, autoregression
from shiftpoint import impact
from shiftpoint.effects import single_change
from shiftpoint.offline import e_divisive

MARGIN = 10
"""A change this near the true one has found it."""


def noise(rng, n, phi=0.0):
    return autoregression(phi, rng.normal(size=n + BURN_IN)) * (1 - phi**2) ** 0.5


def levels(draw):
    def case(rng, after, size):
        return draw(rng, len(after)) + size * after, {}, (size, size)

    return case


def columns(width, phi, remembering):
    """So many columns, of which the first steps and some are autocorrelated."""

    def case(rng, after, size):
        values = np.column_stack(
            [noise(rng, len(after), phi * (j < remembering)) for j in range(width)]
        )
        values[:, 0] += size * after
        return values, {}, (size, size)

    return case


def counts(mean, shape=None, phi=0.0, growth=1.0, bend=0.0):
    """Poisson counts whose mean varies as a gamma of this `shape`, and sways if `phi` is given."""

    def case(rng, after, size):
        n = len(after)
        exposure = np.geomspace(1, growth, n)
        means = mean * exposure * (1 + size * after) * np.exp(bend * curve(n))
        means *= rng.gamma(shape, 1 / shape, n) if shape else 1
        means *= np.exp(0.2 * noise(rng, n, phi) - 0.02) if phi else 1
        return rng.poisson(means), {"exposure": exposure}, (mean * size, 1 + size)

    return case


def trials(concentration=None):
    def case(rng, after, size):
        rates = 0.1 * (1 + size * after)
        if concentration:
            rates = rng.beta(concentration * rates, concentration * (1 - rates))
        return rng.binomial(100, rates), {"family": "binomial", "exposure": 100}, (0.1 * size, None)

    return case


def curve(n):
    """A rise that levels off, and is none of the fitted trends."""
    return 1 - np.exp(-3 * np.linspace(0, 1, n))


LEVELS = {
    "normal": levels(noise),
    "AR 0.5": levels(partial(noise, phi=0.5)),
    "AR 0.8": levels(partial(noise, phi=0.8)),
    "AR 0.9 and equal noise": levels(lambda rng, n: (noise(rng, n, 0.9) + noise(rng, n)) / 2**0.5),
    "t3": levels(lambda rng, n: rng.standard_t(3, n) / 3**0.5),
}
COUNTS = {
    "Poisson 20": counts(20),
    "mean 20, dispersion 3": counts(20, 10),
    "mean 20, dispersion 11": counts(20, 2),
    "mean 50, log-AR 0.5": counts(50, phi=0.5),
    "overdispersed, exposure grows 10 times": counts(20, 10, growth=10),
}
DIVISIVE = LEVELS | {
    "AR 0.5, rounded": levels(lambda rng, n: noise(rng, n, 0.5).round()),
    "5 columns": columns(5, 0, 0),
    "5 columns, one AR 0.8": columns(5, 0.8, 1),
    "20 columns of AR 0.5": columns(20, 0.5, 20),
}
SINGLE = LEVELS | COUNTS | {"binomial": trials(), "binomial, dispersion 3": trials(50)}
IMPACT = (
    LEVELS
    | COUNTS
    | {
        "curved trend": levels(lambda rng, n: 10 * curve(n) + noise(rng, n)),
        "curved trend, AR 0.5": levels(lambda rng, n: 10 * curve(n) + noise(rng, n, 0.5)),
        "curved trend, counts": counts(200, 200, bend=1),
        "noise that triples": levels(
            lambda rng, n: noise(rng, n) * np.where(np.arange(n) < 0.6 * n, 0.5, 1.5)
        ),
    }
)


def series(case, n, index, size, runs):
    rng = np.random.default_rng([SEED, n, round(100 * size)])
    return (case(rng, np.arange(n) >= index, size) for _ in range(runs))


def divisive(case, n, size, runs, **options):
    """The share with any change; or if there is a step, the share that finds it."""
    found = (e_divisive(y, **options).indices for y, _, _ in series(case, n, n // 2, size, runs))
    return np.mean([(np.abs(each - n // 2) <= (MARGIN if size else n)).any() for each in found])


def single(case, n, size, runs, **options):
    """The share with a change, and of those the shares whose intervals hold the place and size."""
    index, hits = 5 * n // 12, []
    for y, needs, (truth, _) in series(case, n, index, size, runs):
        for change in single_change(y, **needs, **options):
            (first, last), (low, high) = change.index_interval, change.difference_interval
            hits.append((first <= index <= last, low <= truth <= high))
    return len(hits) / runs, *np.mean(hits or [(np.nan, np.nan)], axis=0)


def interrupted(case, n, size, runs):
    """For the headline and then the linear trend, the shares significant and covered."""
    index, hits = 3 * n // 5, []
    for y, needs, (_, truth) in series(case, n, index, size, runs):
        result = impact(y, start=index, **needs)
        fits = result, result.by_trend["linear"]
        hits.append(
            [(fit.pvalue <= 0.05, fit.interval[0] <= truth <= fit.interval[1]) for fit in fits]
        )
    return np.mean(hits, axis=0)


def step_for(name, deviations, share):
    return share if name in COUNTS or "binomial" in name or "counts" in name else deviations


def divisive_table():
    def false(case, n):
        return false_rate(divisive(case, n, 0, runs), runs)

    def others(case):
        textbook = divisive(case, 200, 0, few, independent=True)
        return [percent(textbook), *(percent(divisive(case, 200, size, few)) for size in (1, 2))]

    runs, few = scaled(400), scaled(50)
    header = "false, n = 80", "false, n = 200", "textbook, false", "finds 1", "finds 2"
    rows = (
        (name, *(partial(false, case, n) for n in (80, 200)), partial(others, case))
        for name, case in DIVISIVE.items()
    )
    note = f"{precision(runs)} The last three columns have 200 rows, and {precision(few, 0.9)}"
    return simulated(("e_divisive, %", *header), rows, note)


def single_table():
    def cells(name):
        share = partial(single, SINGLE[name], runs=runs, n_resamples=199)
        false = [false_rate(share(n, 0)[0], runs) for n in (60, 200)]
        textbook = share(60, 0, independent=True)[0]
        power, *held = share(60, step_for(name, 2, 0.5))
        return [
            *false,
            percent(textbook),
            percent(power),
            *(covered(x, power * runs) for x in held),
        ]

    runs = scaled(400)
    header = "false, n = 60", "false, n = 200", "textbook, false", "power"
    rows = ((name, partial(cells, name)) for name in SINGLE)
    header += "place covered", "size covered"
    return simulated(("single_change, %", *header), rows, precision(runs))


def impact_table():
    def cells(name):
        short, long = (interrupted(IMPACT[name], n, 0, runs)[:, 0] for n in (60, 200))
        (power, held), linear = interrupted(IMPACT[name], 60, step_for(name, 3, 0.5), runs)
        false = false_rate(short[0], runs), false_rate(long[0], runs)
        return [*false, percent(power), covered(held, runs), *map(percent, (short[1], *linear))]

    runs = scaled(300)
    header = "false, n = 60", "false, n = 200", "power", "covered"
    header += "linear: false", "linear: power", "linear: covered"
    rows = ((name, partial(cells, name)) for name in IMPACT)
    return simulated(("impact, %", *header), rows, precision(runs))
