"""How often `events.detect` and `waves` are right on simulated data.

python -m benchmarks.event_accuracy [RUNS]
"""

import sys

import numpy as np

import shiftpoint
from benchmarks.accuracy import SEED, row, table
from benchmarks.event_signals import FLAT, STEADY, STEPPING, process, three_waves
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


def main(runs=2000):
    table("steady events, % with any change", *(f"{n:,} events" for n in SIZES), "textbook, 200")
    for name, draw in STEADY.items():
        shares = [false_alarms(draw, n, runs if n < SIZES[-1] else runs // 5) for n in SIZES]
        shares.append(false_alarms(draw, 200, runs, dispersion=1))
        row(name, *(f"{100 * share:.1f}" for share in shares))
    names = "exactly one, %", "median error", "90% error", "place, %", "ratio, %", "forecast, %"
    table("rates", *names)
    for name, (rates, branching) in STEPPING.items():
        share, errors, covered = one_change(rates, branching, runs)
        row(
            name,
            f"{100 * share:.0f}",
            *(f"{e:.2g}" for e in errors),
            *(f"{100 * c:.0f}" for c in covered),
        )
    table("silence at rate 1", "found, %")
    for length, final in ((100, False), (30, False), (30, True)):
        row(f"{length}{', at the end' * final}", f"{100 * silences(length, runs, final=final):.0f}")
    table("flat counts", "% with a wave")
    for name, draw in FLAT.items():
        row(name, f"{100 * false_waves(draw, runs):.1f}")
    share, error = true_waves(runs)
    print(f"\nthree waves: exactly three in {share:.1%}, median error of a peak {error:g} days")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
