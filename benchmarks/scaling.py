"""Time and peak memory of `detect` as series grow, each case in a process of its own.

python -m benchmarks.scaling
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import shiftpoint

LENGTHS = (200, 10_000, 100_000, 1_000_000)
SECONDS_PER_CASE = 0.5


def stepped(rng, n, every):
    return np.repeat(rng.normal(0, 3, n // every + 1), every)[:n] + rng.normal(size=n)


WORKLOADS = {
    "noise": lambda rng, n: rng.normal(size=n),
    "4 changes": lambda rng, n: stepped(rng, n, n // 5),
    "a change every 100": lambda rng, n: stepped(rng, n, 100),
    "random walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "walk, t3 steps": lambda rng, n: rng.standard_t(3, n).cumsum(),
    "counts that step": lambda rng, n: rng.poisson(np.repeat(rng.gamma(2, 20, n // 100), 100)),
}


def run(name, n):
    """The best time, with every change's size and interval worked out, and the peak memory."""
    rng = np.random.default_rng(n)
    list(shiftpoint.detect(stepped(rng, 200, 50)))  # loads the kernels
    values, times = WORKLOADS[name](rng, n), []
    while sum(times) < SECONDS_PER_CASE:
        start = time.perf_counter()
        list(shiftpoint.detect(values))
        times.append(time.perf_counter() - start)
    return min(times), peak_megabytes()


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    print("| ms | " + " | ".join(f"n = {n:,}" for n in LENGTHS) + " | peak MB |")
    print("|---" * (len(LENGTHS) + 2) + "|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name in WORKLOADS:
            results = [pool.submit(run, name, n).result() for n in LENGTHS]
            cells = " | ".join(
                f"{1e3 * seconds:,.{int(seconds < 0.01)}f}" for seconds, _ in results
            )
            print(f"| {name} | {cells} | {results[-1][1]:.0f} |", flush=True)


if __name__ == "__main__":
    main()
