"""`segment`, the other searches and `detect` beside their peers."""

import math
from functools import partial

import numpy as np

import shiftpoint
from benchmarks.harness import peers
from benchmarks.harness.races import TARGET, patience, results, row
from benchmarks.harness.settings import some
from benchmarks.harness.timing import best_time
from shiftpoint.models import Rbf
from shiftpoint.offline import binary_segmentation, penalty_path, segment

FEW, COLUMNS, GAMMA = 4, 10, 0.5

# The length of a series, and the number of changes planted in it.
SHORT = [(100, 1), (10**4, FEW), (10**4, 100)]
QUADRATIC = [*SHORT, (10**5, 1000)]
"""For searches whose time grows with the square of a segment's length."""
ALL = [*SHORT, (10**5, FEW), (10**5, 1000), (10**6, 10**4)]


def planted(make, n, count):
    """The data, the changes, which are about evenly spaced, and the size in words."""
    rng = np.random.default_rng([n, count])
    changes = ((np.arange(1, count + 1) + rng.uniform(-0.2, 0.2, count)) * n / (count + 1)).round()
    data = make(np.searchsorted(changes, np.arange(n), "right"), rng)
    return data, changes, f"{n:,}, {count:,} change{'s' * (count > 1)}"


def both_find(changes, within, ours, theirs):
    return all(
        len(found) and np.abs(np.subtract.outer(found, changes)).min(axis=0).max() <= within
        for found in (ours, theirs)
    )


def levels(regimes, rng, columns=()):
    """Unit noise about levels that go up and down by 1.5 to 2.5."""
    count = regimes[-1] + 1
    heights = rng.uniform(0.75, 1.25, (*columns, count)) * (-1.0) ** np.arange(count)
    return heights.T[regimes] + rng.standard_normal((len(regimes), *columns))


def columns(regimes, rng):
    return levels(regimes, rng, (COLUMNS,))


def spreads(regimes, rng):
    return levels(regimes, rng) * rng.uniform(0.5, 2.0, regimes[-1] + 1)[regimes]


def counts(regimes, rng):
    return rng.poisson(np.where(regimes % 2, 9.0, 4.0)).astype(float)


def clear_steps(regimes, rng):
    return 4.0 * (regimes % 2) + rng.standard_normal(len(regimes))


def bic(data, parameters):
    """The usual penalty, for a change's place and the parameters that it brings."""
    return (parameters + 1) * math.log(len(data))


def ours(model, parameters, **options):
    return lambda x: segment(x, model, penalty=bic(x, parameters), **options).indices


def segments():
    def theirs(peer, function, parameters, share=1, **options):
        def ask(x, seconds):
            penalty = share * bic(x, parameters)
            return peers.ask(peer, function, x, seconds, penalty=penalty, **options)

        return peers.named(peer), ask

    def our_rbf(x):
        return segment(x, Rbf(GAMMA), penalty=bic(x, 1) / 4).indices

    def our_counted(x):
        return segment(x, n_changes=FEW).indices

    wide, our_wide = f"mean, {COLUMNS} columns", ours("mean", COLUMNS)
    by_count = peers.named("ruptures"), partial(peers.ask, "ruptures", "counted", changes=FEW)
    by_rbf = theirs("rustures", "rbf", 1, share=1 / 4, gamma=GAMMA)
    cases = (
        ("mean", 2, levels, ours("mean", 1), theirs("skchange", "mean", 1), [*ALL, (10**6, FEW)]),
        ("mean, `n_changes`", 2, levels, our_counted, by_count, [(100, FEW), (10**4, FEW)]),
        (wide, 4, columns, our_wide, theirs("ruptures", "penalised", COLUMNS), ALL),
        (wide, 2, columns, our_wide, theirs("fastcpd", "mean", COLUMNS), ALL),
        # fastcpd has no min_size, and cuts out single values at the usual penalty or on 100 values.
        ("meanvar", 2, spreads, ours("meanvar", 3), theirs("fastcpd", "meanvar", 3), ALL[1:]),
        ("poisson", 20, counts, ours("poisson", 1), theirs("skchange", "poisson", 1), QUADRATIC),
        ("rbf", 2, levels, our_rbf, by_rbf, QUADRATIC),
    )
    rows = []
    for name, target, make, call, (peer, ask), workloads in cases:
        for workload in some(workloads):
            data, _, size = planted(make, *workload)
            aim = TARGET if workload == SHORT[0] else target  # higher ones are for long series
            own = best_time(partial(call, data))
            other = ask(data, patience(own, aim))
            rows.append(row(f"`segment`, {name}", size, peer, own, other, _same, aim))
    return results(rows)


def _same(ours, theirs):
    return np.array_equal(ours, np.ravel(theirs))


def beside_r():
    rscript, peer = peers.rscript("changepoint")

    def pelt(function, parameters, more):
        penalty = f"penalty='Manual', pen.value={parameters + 1}*log(length(x))"
        return f"head({function}(x, {penalty}, method='PELT', class=FALSE, {more}), -1)"

    def binary(x):
        return binary_segmentation(x, n_changes=FEW, min_size=2).indices

    def path(x):
        return [len(step.changes) for step in penalty_path(x, penalty_range=(8, 1000)).steps]

    def same_counts(ours, theirs):
        return sorted(ours) == sorted(theirs)

    mean = pelt("cpt.mean", 1, "minseglen=1")
    meanvar = pelt("cpt.meanvar", 3, "minseglen=5")
    poisson = pelt("cpt.meanvar", 1, "minseglen=2, test.stat='Poisson'")
    halving = f"cpts(cpt.mean(x, 'None', method='BinSeg', Q={FEW}, minseglen=2))"
    crops = "rowSums(!is.na(cpts.full(cpt.mean(x, 'CROPS', c(8, 1000), 'PELT'))))"
    few = [(100, FEW), (10**4, FEW), (10**5, FEW)]  # R overflows its stack on a million
    cases = (
        ("`segment`, mean", levels, ours("mean", 1), mean, [*QUADRATIC, ALL[-1]], _same),
        ("`segment`, meanvar", spreads, ours("meanvar", 3, min_size=5), meanvar, QUADRATIC, _same),
        ("`segment`, poisson", counts, ours("poisson", 1, min_size=2), poisson, QUADRATIC, _same),
        ("`binary_segmentation`", levels, binary, halving, few, _same),
        ("`penalty_path`", levels, path, crops, [(100, FEW), (2000, FEW)], same_counts),
    )
    rows = []
    for name, make, own, expression, workloads, agree in cases:
        for workload in some(workloads):
            data, _, size = planted(make, *workload)
            theirs = peers.ask_r(rscript, "changepoint", expression, data)
            rows.append(row(name, size, peer, best_time(partial(own, data)), theirs, agree))
    return results(rows)


def defaults():
    def detected(x):
        return shiftpoint.detect(x).indices

    rows, peer = [], peers.named("Rbeast")
    for workload in some([(200, 2), (40, 1), (10**4, FEW)]):
        data, changes, size = planted(clear_steps, *workload)
        timings = best_time(partial(detected, data)), peers.ask("Rbeast", "likely", data)
        rows.append(row("`detect`", size, peer, *timings, partial(both_find, changes, 5), 10))
    return results(rows)
