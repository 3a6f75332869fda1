"""Time E-divisive beside its peers, measure its memory, and time the methods of `effects`.

python -m benchmarks.effects_speed [peers] [memory] [effects]

The peers run in processes of their own, since one needs R and the other NumPy 1. $RSCRIPT names an
Rscript that has ecp, and $MONGO_PYTHON a Python that has signal-processing-algorithms. A peer that
is not named is left out. Times are CPU times on one thread, without start-up. Memory needs Linux.
"""

import io
import os
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np

from benchmarks.accuracy import SEED, row, table
from shiftpoint import InputError, impact
from shiftpoint.effects import CausalModel, single_change
from shiftpoint.offline import e_divisive

SHAPES = ((500, 1), (500, 5), (2000, 1), (1000, 5))

ENOUGH_SECONDS = 0.3
"""Our runs are repeated for this long, and the fastest counts."""

ECP = """
x <- as.matrix(read.table(file("stdin"))); set.seed(1); suppressMessages(library(ecp))
spent <- system.time(found <- e.divisive(x, R = 199)$estimates)
cat(spent[1] + spent[2], found[-c(1, length(found))] - 1)
"""

MONGO = """
import sys, time, numpy as np
from signal_processing_algorithms.energy_statistics.energy_statistics import e_divisive
x = np.loadtxt(sys.stdin); np.random.seed(1); start = time.process_time()
found = e_divisive(x, permutations=199)
print(time.process_time() - start, *sorted(found))
"""

# The variable that names the program, its arguments, and our search that gives the same answer.
PEERS = {
    "ecp": ("RSCRIPT", ["-e", ECP], "exact"),
    "MongoDB": ("MONGO_PYTHON", ["-c", MONGO], "end"),
}

MEMORY = """
import re, time, numpy as np
from shiftpoint.offline import e_divisive
used = lambda key: int(re.search(key + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1024
x = np.random.default_rng(0).normal(size=20_000) + np.arange(20_000) // 7000
e_divisive(x[:200], search="{search}")
before, start = used("VmRSS"), time.process_time()
found = e_divisive(x, search="{search}", n_resamples={shuffles})
print(used("VmHWM") - before, time.process_time() - start, len(found))
"""


def best_time(function, *arguments, **options):
    function(*arguments, **options)
    seconds = []
    while sum(seconds) < ENOUGH_SECONDS:
        start = time.process_time()
        result = function(*arguments, **options)
        seconds.append(time.process_time() - start)
    return min(seconds), result


def output(command, text=""):
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return [float(word) for word in done.stdout.split()]


def report_peers():
    table("rows x columns", "peer", "peer, s", "ours, s", "ratio", "changes", "our default, ratio")
    for n, width in SHAPES:
        levels = np.repeat([0, 2, -1, 1], n // 4)[:, None]
        data = np.random.default_rng([SEED, n]).normal(size=(n, width)) + levels
        np.savetxt(text := io.StringIO(), data)
        default, _ = best_time(e_divisive, data)
        for name, (variable, arguments, search) in PEERS.items():
            if variable in os.environ:
                theirs, *found = output([os.environ[variable], *arguments], text.getvalue())
                ours, result = best_time(e_divisive, data, search=search, independent=True)
                same = "same" if result.indices.tolist() == found else f"{result.indices} {found}"
                figures = f"{theirs:.2f}", f"{ours:.3f}", f"{theirs / ours:.0f}"
                row(f"{n:,} x {width}", name, *figures, same, f"{theirs / default:.0f}")


def report_memory():
    table("20,000 rows", "shuffles", "added MB", "seconds", "changes")
    for search, shuffles in ("exact", 19), ("grid", 199), ("end", 199):
        code = MEMORY.format(search=search, shuffles=shuffles)
        added, seconds, changes = output([sys.executable, "-c", code])
        row(search, shuffles, f"{added:.1f}", f"{seconds:.1f}", int(changes))


def sparse_graph(rng, count=200, reach=None):
    """Variables of 2 or 3 states, each with up to three parents among the `reach` before it."""
    sizes, variables = rng.integers(2, 4, count), {}
    for number in range(count):
        earlier = np.arange(number)[-reach if reach else 0 :]
        parents = rng.permutation(earlier)[: rng.integers(1, 4)]
        variables[f"v{number}"] = {
            "parents": [f"v{parent}" for parent in parents],
            "table": rng.dirichlet(np.ones(sizes[number]), tuple(sizes[parents])),
        }
    return variables


def report_effects():
    rng = np.random.default_rng(SEED)
    table("200 variables, 20 graphs", "median query, ms", "slowest", "refused as too large")
    for name, reach in {"parents among the last 8": 8, "parents anywhere": None}.items():
        spent, options = [], {"do": {"v20": 1}, "given": {"v150": 0, "v180": 1}}
        for _ in range(20):
            model = CausalModel(sparse_graph(rng, reach=reach))
            with suppress(InputError):
                spent.append(1000 * best_time(model.query, "v199", **options)[0])
        row(name, f"{np.median(spent):.1f}", f"{max(spent):.1f}", 20 - len(spent))
    table("counts", "single_change, ms", "impact, ms")
    for n in 60, 1000, 100_000:
        counts = rng.negative_binomial(10, 10 / np.where(np.arange(n) < n // 2, 30, 40))
        spent = best_time(single_change, counts), best_time(impact, counts, start=n // 2, period=12)
        row(f"{n:,}", *(f"{1000 * seconds:,.1f}" for seconds, _ in spent))


REPORTS = {"peers": report_peers, "memory": report_memory, "effects": report_effects}

if __name__ == "__main__":
    for name in sys.argv[1:] or REPORTS:
        REPORTS[name]()
