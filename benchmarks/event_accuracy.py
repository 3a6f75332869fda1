"""How often `events.detect` and `waves` are right on simulated data."""

from functools import partial

import numpy as np

import shiftpoint
from benchmarks.event_signals import FLAT, STEADY, STEPPING, process, three_waves
from benchmarks.harness.markdown import covered, false_rate, figure, percent, precision
from benchmarks.harness.settings import scaled
from benchmarks.harness.workers import simulated
from benchmarks.signals import SEED
from shiftpoint import events
from shiftpoint.simulate import hawkes

SIZES = (50, 200, 1000, 10_000)
HORIZON = 30


def false_alarms(draw, n, runs, **options):
    """The share of runs at a constant rate that get any change."""
    rng = np.random.default_rng([SEED, n])
    return np.mean([len(events.detect(draw(rng, n), **options)) > 0 for _ in range(runs)])


def one_change(rates, branching, runs):
    """The share of runs with exactly one change; of those, the errors, and three coverages."""
    rng, errors, hits = np.random.default_rng(SEED), [], []
    for _ in range(runs):
        times = hawkes(rates, 200 + HORIZON, changes=[100], branching=branching, decay=2, rng=rng)
        result = events.detect(times[times <= 200], start=0, end=200)
        if len(result) == 1:
            intervals = result[0].time_interval, result[0].ratio_interval
            intervals += (result.forecast(HORIZON).interval,)
            truths = 100, rates[1] / rates[0], (times > 200).sum()
            hits.append(
                [low <= x <= high for (low, high), x in zip(intervals, truths, strict=True)]
            )
            errors.append(abs(result[0].time - 100))
    return len(errors) / runs, np.quantile(errors, [0.5, 0.9]), np.mean(hits, axis=0)


def silences(length, runs, *, final=False):
    """The share of runs at rate 1 in which a silence of that length is found."""
    rng = np.random.default_rng(SEED)
    rates, changes = ([1, 0], [200]) if final else ([1, 0, 1], [100, 100 + length])
    trains = (process(rng, rates, 200 + length, changes=changes) for _ in range(runs))
    return np.mean([len(events.detect(train)) == len(changes) for train in trains])


def false_waves(draw, runs):
    rng = np.random.default_rng(SEED)
    return np.mean([len(shiftpoint.waves(draw(rng))) > 0 for _ in range(runs)])


def true_waves(runs):
    """The share of runs with exactly the three waves, and the median error of their peaks."""
    rng, errors = np.random.default_rng(SEED), []
    for _ in range(runs):
        counts, peaks = three_waves(rng)
        if len(found := shiftpoint.waves(counts)) == len(peaks):
            errors.append(np.abs(np.subtract([wave.peak for wave in found], peaks)))
    return len(errors) / runs, np.median(errors)


def false_table():
    def cell(draw, n):
        count = runs if n < SIZES[-1] else few
        return false_rate(false_alarms(draw, n, count), count)

    def textbook(draw):
        return percent(false_alarms(draw, 200, few, dispersion=1))

    runs, few = scaled(1000), scaled(200)
    header = "steady events, % with any change", *(f"{n:,} events" for n in SIZES), "textbook, 200"
    rows = (
        (name, *(partial(cell, draw, n) for n in SIZES), partial(textbook, draw))
        for name, draw in STEADY.items()
    )
    return simulated(header, rows, f"{precision(runs)} The last two columns have {precision(few)}")


def power_table():
    def cells(rates, branching):
        share, errors, hits = one_change(rates, branching, runs)
        return [percent(share), *map(figure, errors), *(covered(x, share * runs) for x in hits)]

    def silence(length, final):
        return percent(silences(length, runs, final=final))

    runs = scaled(1000)
    header = "exactly one, %", "median error", "90% error", "place, %", "ratio, %", "forecast, %"
    steps = ((name, partial(cells, *case)) for name, case in STEPPING.items())
    gaps = (
        (f"{length}{', at the end' * final}", partial(silence, length, final))
        for length, final in ((100, False), (30, False), (30, True))
    )
    second = simulated(("silence at rate 1", "found, %"), gaps, precision(runs))
    return simulated(("rates", *header), steps, second)


def waves_table():
    def cell(draw):
        return false_rate(false_waves(draw, runs), runs)

    runs = scaled(1000)
    share, error = true_waves(runs)
    note = (
        f"{precision(runs)} Three bell-shaped waves with overdispersion, dumps and corrections "
        f"gave exactly three in {share:.1%} of runs, with a median error of {error:g} days in the "
        "peak."
    )
    rows = ((name, partial(cell, draw)) for name, draw in FLAT.items())
    return simulated(("flat counts", "% with a wave"), rows, note)
