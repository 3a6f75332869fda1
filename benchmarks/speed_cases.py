"""What the speed benchmark compares. To add a case, append one to `CASES`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import changepoint_online
import fastcpd
import focus_cpt
import numpy as np
import pyspike
import Rbeast
import ruptures
import rustures
from astropy.stats import bayesian_blocks
from skchange.detectors import FPOP, PELT
from skchange.interval_scorers import PoissonCost

import shiftpoint
from shiftpoint import events
from shiftpoint.models import Rbf
from shiftpoint.offline import segment
from shiftpoint.online import Focus

FEW = 4
COLUMNS = 10
GAMMA = 0.5
LIMIT = 20.0

Workload = tuple[int, int]
"""The length of the series, and the number of changes planted in it."""

WORKLOADS = [(n, count) for n in (10**4, 10**5, 10**6) for count in (FEW, n // 1000, n // 100)]
TRAINS = [(10**3, 0), (10**6, 0)]


def same_changes(ours, theirs, planted):
    return np.array_equal(ours, theirs)


def both_find_the_steps(ours, theirs, planted, within=5):
    return all(
        len(found) and np.abs(np.subtract.outer(found, planted)).min(axis=0).max() <= within
        for found in (ours, theirs)
    )


@dataclass(frozen=True)
class Case:
    """Two functions from data to changes, and how many times faster ours has to be.

    `make(regimes, rng)` draws the data, given the number of each row's segment.
    """

    name: str
    peer: str
    target: float
    make: Callable
    ours: Callable
    theirs: Callable
    workloads: Sequence[Workload] = tuple(WORKLOADS)
    agree: Callable = same_changes


def levels(regimes, rng, columns=()):
    """Unit noise about levels that go up and down by 1.5 to 2.5."""
    count = regimes[-1] + 1
    heights = rng.uniform(0.75, 1.25, (*columns, count)) * (-1.0) ** np.arange(count)
    return heights.T[regimes] + rng.standard_normal((len(regimes), *columns))


def columns(regimes, rng):
    return levels(regimes, rng, (COLUMNS,))


def levels_and_spreads(regimes, rng):
    return levels(regimes, rng) * rng.uniform(0.5, 2.0, regimes[-1] + 1)[regimes]


def counts(regimes, rng):
    return rng.poisson(np.where(regimes % 2, 9.0, 4.0)).astype(float)


def clear_steps(regimes, rng):
    return 4.0 * (regimes % 2) + rng.standard_normal(len(regimes))


def event_times(regimes, rng):
    return np.cumsum(rng.exponential(np.where(regimes % 2, 1.0, 3.0)))


def two_trains(regimes, rng):
    """Times in (0, 1), between an event at each end, which is how PySpike gets the same index."""
    return [np.concatenate(([0], np.sort(rng.random(len(regimes))), [1])) for _ in range(2)]


def our_index(name):
    return lambda pair: getattr(events.similarity(pair[0][1:-1], pair[1][1:-1], end=1), name)


def spike_trains(pair):
    return [pyspike.SpikeTrain(times, (0, 1)) for times in pair]


def late_step(regimes, rng):
    """FOCuS reads nearly all of it before its one alarm."""
    return rng.standard_normal(len(regimes)) + 2.0 * (np.arange(len(regimes)) >= len(regimes) - 20)


def our_focus(values):
    return Focus(sigma=1, threshold=LIMIT).update_many(values)[0].index


def our_focus_by_one(values):
    update = Focus(sigma=1, threshold=LIMIT).update
    return next(row for row, x in enumerate(values.tolist()) if update(x))


def by_changepoint_online(values):
    detector = changepoint_online.Focus(changepoint_online.Gaussian())
    for row, x in enumerate(values.tolist()):
        detector.update(x)
        if detector.statistic() > LIMIT:
            return row
    return None


def by_focus_cpt(values):
    # Its statistic is twice ours.
    found = focus_cpt.focus_offline(values, 2 * LIMIT, type="univariate", family="gaussian")
    return found["detection_time"] - 1


def by_focus_cpt_by_one(values):
    detector = focus_cpt.Detector(type="univariate")
    for row, x in enumerate(values.tolist()):
        detector.update(x)
        if detector.get_statistics(family="gaussian")["stat"] > 2 * LIMIT:
            return row
    return None


def bic(data, parameters):
    """The usual penalty, for a change's place and the parameters that it brings."""
    return (parameters + 1) * math.log(len(data))


def by_fastcpd(data, family, penalty, **options):
    # Its cost is the negative log-likelihood, half of ours.
    settings = {"beta": penalty / 2, "cost_adjustment": "BIC", "cp_only": True}
    return fastcpd.detect(data=data, family=family, **settings, **options).cp_set


def by_rbeast(data):
    trend = Rbeast.beast(data, season="none", quiet=True, print_param=False, mcmc_seed=1).trend
    return np.sort(trend.cp[trend.cpPr > 0.5])


def our_columns(data):
    return segment(data, penalty=bic(data, COLUMNS)).indices


CASES = [
    Case(
        "mean",
        "skchange FPOP",
        2,
        levels,
        lambda x: segment(x, penalty=bic(x, 1)).indices,
        lambda x: FPOP(penalty=bic(x, 1)).fit_predict(x[:, None]),
    ),
    Case(
        "columns",
        "ruptures KernelCPD",
        4,
        columns,
        our_columns,
        lambda x: ruptures.KernelCPD(min_size=1).fit_predict(x, pen=bic(x, COLUMNS))[:-1],
    ),
    Case(
        "columns",
        "fastcpd",
        2,
        columns,
        our_columns,
        lambda x: by_fastcpd(x, "mean", bic(x, COLUMNS), variance_estimation=np.eye(COLUMNS)),
    ),
    Case(
        "meanvar",
        "fastcpd",
        2,
        levels_and_spreads,
        # At the usual penalty, fastcpd cuts stretches into single values; it has no min_size.
        lambda x: segment(x, "meanvar", penalty=bic(x, 3)).indices,
        lambda x: by_fastcpd(x, "meanvariance", bic(x, 3)),
    ),
    Case(
        "poisson",
        "skchange PELT",
        20,
        counts,
        lambda x: segment(x, "poisson", penalty=bic(x, 1)).indices,
        lambda x: PELT(PoissonCost(), bic(x, 1), min_segment_length=1).fit_predict(x[:, None]),
    ),
    Case(
        "rbf",
        "rustures",
        2,
        levels,
        lambda x: segment(x, Rbf(GAMMA), penalty=bic(x, 1) / 4).indices,
        lambda x: rustures.KernelCPD(gamma=GAMMA).fit_predict(x, pen=bic(x, 1) / 4)[:-1],
        # Both sides take minutes on a million values with few changes.
        workloads=[each for each in WORKLOADS if each != (10**6, FEW)],
    ),
    Case(
        "detect",
        "Rbeast",
        10,
        clear_steps,
        lambda x: shiftpoint.detect(x).indices,
        by_rbeast,
        workloads=[(200, 2), (10**4, FEW)],
        agree=both_find_the_steps,
    ),
    Case(
        "events",
        "astropy blocks",
        100,
        event_times,
        lambda x: events.detect(x).indices,
        lambda x: np.searchsorted(x, bayesian_blocks(x, p0=0.01)[1:-1]),
        workloads=[(10**4, FEW)],
        agree=partial(both_find_the_steps, within=30),
    ),
    Case(
        "interval",
        "PySpike",
        5,
        two_trains,
        our_index("interval"),
        lambda pair: 1 - pyspike.isi_distance(*spike_trains(pair)),
        workloads=TRAINS,
        agree=lambda ours, theirs, planted: np.allclose(ours, theirs),
    ),
    Case(
        "synchrony",
        "PySpike",
        5,
        two_trains,
        our_index("synchrony"),
        lambda pair: pyspike.spike_sync(*spike_trains(pair)),
        workloads=TRAINS,
        # It counts the events at the ends too.
        agree=lambda ours, theirs, planted: np.allclose(ours, theirs, atol=0.005),
    ),
]
CASES += [
    Case(name, peer, target, late_step, ours, theirs, workloads=[(10**3, 0), (10**5, 0)])
    for name, peer, target, ours, theirs in (
        ("focus", "changepoint-online", 30, our_focus, by_changepoint_online),
        ("focus", "focus-cpt", 30, our_focus, by_focus_cpt),
        ("focus-one", "changepoint-online", 5, our_focus_by_one, by_changepoint_online),
        ("focus-one", "focus-cpt", 5, our_focus_by_one, by_focus_cpt_by_one),
    )
]
