"""Seconds through each interface that users call: functions, tables and the command.

python -m benchmarks.interfaces [library] [monitors] [commands]
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

import shiftpoint
from benchmarks.accuracy import row, table
from shiftpoint import events
from shiftpoint.events.trains.indices import INDICES
from shiftpoint.online import ChangePointModel
from shiftpoint.online.runs.limits import Design
from shiftpoint.online.statistics.registry import STATISTICS
from shiftpoint.simulate import hawkes, outbreaks, poisson_process

ENOUGH_SECONDS = 2.0
REGIONS, DAYS = 289, 1142


def best(work):
    seconds = []
    while sum(seconds) < ENOUGH_SECONDS or len(seconds) < 2:
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def case_table():
    rng = np.random.default_rng(0)
    days = np.datetime64("2020-01-22") + np.arange(DAYS)
    draw = partial(outbreaks, DAYS, rng=rng)
    return pl.DataFrame(
        {"date": days} | {f"r{k}": draw(peaks=rng.uniform(0, DAYS, 4)) for k in range(REGIONS)}
    )


def library():
    for n in (10**5, 10**6):
        trains = {
            "no change": poisson_process(1, n),
            "4 changes": poisson_process([1, 2, 1, 2, 1], n / 1.4),
            "clustered, a change every 1,000": hawkes([1, 3] * (n // 2000), n / 2),
        }
        for name, times in trains.items():
            yield f"`events.detect`, {n:,} events, {name}", lambda x=times: list(events.detect(x))
    x, y = (poisson_process(1, 10**6, rng=seed) for seed in (0, 1))
    yield "one sequential pass, 1,000,000 events", lambda: events.prefix_statistics(x).pvalues()
    for name in INDICES:
        yield (
            f"{name} index, 1,000,000 events",
            lambda name=name: getattr(events.similarity(x, y), name),
        )
    frame = case_table()
    methods = {
        "`waves`": shiftpoint.waves,
        "exceedances, default": lambda series: events.detect(events.exceedances(series)),
        "exceedances, sequential": lambda series: events.detect(
            events.exceedances(series), method="sequential"
        ),
        "`detect`": shiftpoint.detect,
    }
    for name, method in methods.items():
        work = partial(shiftpoint.detect_many, frame, method=method, executor=ThreadPoolExecutor(1))
        yield f"{REGIONS} regions of {DAYS:,} days, {name}", work


def monitors():
    values, few = np.random.default_rng(0).normal(size=10**6), 10**5
    yield (
        "`Monitor.update_many`, 1,000,000 values",
        lambda: shiftpoint.Monitor().update_many(values),
    )
    yield "the same with `period=24`", lambda: shiftpoint.Monitor(period=24).update_many(values)
    yield (
        "`Monitor.update`, 100,000 values",
        lambda: list(map(shiftpoint.Monitor().update, values[:few])),
    )
    for name in STATISTICS:
        model = ChangePointModel(name, independent=True)
        stream = Design(name).draw(np.random.default_rng(0), (1, few))[0]
        yield (
            f"`{name}`, 100,000 values",
            lambda model=model, x=stream: model.fresh().update_many(x),
        )


def commands(folder):
    def command(line, cache="kernels"):
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        words = [sys.executable, "-m", "shiftpoint", *line.split()]
        subprocess.run(words, cwd=folder, env=environment, check=True, capture_output=True)

    command("simulate steps -o sales.csv")
    command("simulate hawkes -o incidents.csv")
    command("simulate poisson --n 500000 -o million.csv")
    command("simulate steps --n 1000000 -o stream.csv")
    command("simulate steps --n 1000000 -o stream.jsonl")
    case_table().write_csv(f"{folder}/cases.csv")
    yield (
        "`detect sales.csv`, first run ever",
        lambda: command("detect sales.csv", os.urandom(4).hex()),
    )
    for line in (
        *("--help", "detect sales.csv", "detect sales.csv --plot sales.png"),
        *("events incidents.csv", "events million.csv", "waves cases.csv"),
        "compare cases.csv --method waves --plot tree.png",
        *("watch stream.csv", "watch stream.jsonl", "tune sales.csv"),
    ):
        yield f"`{line}`", partial(command, line)


def main():
    with tempfile.TemporaryDirectory() as folder:
        parts = {"library": library(), "monitors": monitors(), "commands": commands(folder)}
        for title in sys.argv[1:] or parts:
            table(title, "seconds")
            for name, work in parts[title]:
                row(name, f"{best(work):.2g}")


if __name__ == "__main__":
    main()
