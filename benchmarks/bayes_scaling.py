"""Time and peak memory of the Bayesian methods, each case in a process of its own.

python -m benchmarks.bayes_scaling
"""

import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.scaling import peak_megabytes, stepped
from shiftpoint.bayes import Bocpd, posterior
from shiftpoint.models import NormalGamma

CHUNK = 10_000


def stored(model, n):
    """With every probability, size and interval."""
    posterior(stepped(np.random.default_rng(n), n, max(n // 100, 50)), model).to_dict()


def stream(model, n):
    monitor, rng = Bocpd(model), np.random.default_rng(n)
    for _ in range(0, n, CHUNK):
        monitor.update_many(rng.normal(size=min(n, CHUNK)))


CASES = [
    *((stored, model, n) for model in (NormalGamma(), None, "argp") for n in (200, 10**5)),
    *((stream, NormalGamma(), n) for n in (10**5, 10**7)),
    *((stream, None, n) for n in (10**4, 10**6)),
    (stream, "argp", 10**4),
]


def run(work, model, n):
    work(model, 300)  # loads the kernels
    start = time.process_time()
    work(model, n)
    return time.process_time() - start, peak_megabytes()


def main():
    print("| | model | n | CPU seconds | peak MB |\n|---|---|---|---|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for work, model, n in CASES:
            seconds, peak = pool.submit(run, work, model, n).result()
            name = "NormalGamma" if isinstance(model, NormalGamma) else model or "none"
            print(f"| {work.__name__} | {name} | {n:,} | {seconds:.2g} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
