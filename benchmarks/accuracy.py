"""How often `detect` is right on simulated series.

python -m benchmarks.accuracy [RUNS]
"""

import sys

import numpy as np

import shiftpoint
from benchmarks.signals import CHANGING, MEASURED, STABLE, one_step

LENGTHS = (20, 50, 200, 1000)
MARGIN = 5
SEED = 2027


def false_alarms(noise, n, runs, **options):
    """The share of stable series that get any change."""
    rng = np.random.default_rng([SEED, n])
    return np.mean([len(shiftpoint.detect(noise(rng, n), **options)) > 0 for _ in range(runs)])


def power(signal, runs, **options):
    """F1 against the true changes in each run. Unlike `metrics.f1`, index 0 is no free match."""
    rng = np.random.default_rng(SEED)
    scores = []
    for _ in range(runs):
        values, truth = signal(rng)
        found = shiftpoint.detect(values, **options).indices
        unused = set(found.tolist())
        for change in truth:
            near = [index for index in unused if abs(index - change) <= MARGIN]
            unused.discard(min(near, default=None))
        scores.append(2 * (len(found) - len(unused)) / (len(found) + len(truth)))
    return np.array(scores)


def coverage(n, size, noise, runs):
    """How often the intervals for place and size hold the truth, given one reported change."""
    rng, hits = np.random.default_rng(SEED), []
    for _ in range(runs):
        values, (index,) = one_step(n, size, noise)(rng)
        if len(result := shiftpoint.detect(values)) == 1:
            (first, last), (low, high) = result[0].index_interval, result[0].difference_interval
            hits.append((first <= index <= last, low <= size <= high))
    return np.mean(hits, axis=0)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def main(runs=1000):
    table("stable noise, % with any change", *(f"n = {n:,}" for n in LENGTHS))
    for name, noise in STABLE.items():
        row(name, *(f"{100 * false_alarms(noise, n, runs):.1f}" for n in LENGTHS))
    table("signal", "F1", "standard error")
    for name, signal in CHANGING.items():
        scores = power(signal, max(runs // 50, 2) if name == "long" else runs)
        row(name, f"{scores.mean():.2f}", f"{scores.std() / len(scores) ** 0.5:.3f}")
    table("one step", "place covered, %", "size covered, %")
    for n, size, noise in MEASURED:
        shares = coverage(n, size, noise, runs)
        row(f"{size} in {n}, {noise}", *(f"{100 * share:.0f}" for share in shares))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
