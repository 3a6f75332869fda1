"""Each command as a user runs it: start-up, the first run's compiling, and large files."""

import compileall
from pathlib import Path

import numpy as np
import polars as pl

import shiftpoint as package
from benchmarks.harness.markdown import figure, guarded, table
from benchmarks.harness.settings import QUICK, scaled, some
from benchmarks.harness.timing import SHIFTPOINT, run

SIZES = 120, 365, 3650
REGIONS, DAYS = 289, 1142
USAGE = "wall, s", "CPU, s", "peak MB"

MODEL = """
[sex]
states = ["male", "female"]
table = [0.5, 0.5]
[treatment]
states = ["old", "new"]
parents = ["sex"]
table = [[0.8, 0.2], [0.2, 0.8]]
[cure]
states = ["no", "yes"]
parents = ["treatment", "sex"]
table = [[0.5, 0.5], [0.5, 0.5], [0.0, 1.0], [0.9, 0.1]]
"""

# A file is named after the kind that `simulate` writes. The lines of a group share their kernels.
GROUPS = (
    ("--help",),
    ("detect steps.csv", "detect steps.csv --plot a.png", "detect steps.csv --report a.html"),
    ("detect steps.csv --method bayes",),
    ("detect steps.csv --method e-divisive",),
    ("waves waves.csv", "compare waves.csv --method waves"),
    ("events hawkes.csv",),
    ("watch steps.csv", "tune steps.csv"),
    ("impact ban.csv --start 2024-02-10 --exposure people",),
    ("causal model.toml --do treatment=new --target cure",),
    ("tipping kuramoto.csv",),
    ("band sir.csv",),
)


def shiftpoint(line, **settings):
    """A gate that trips has done its job too."""
    statuses = (0, 1) if "--fail-on" in line else (0,)
    return run(*SHIFTPOINT, *line.split(), statuses=statuses, **settings)


def usage_cells(usage):
    return figure(usage.wall), figure(usage.cpu), f"{usage.megabytes:,.0f}"


def at_three_sizes():
    compileall.compile_dir(Path(package.__file__).parent, quiet=2)  # as installing does
    Path("model.toml").write_text(MODEL)
    written = []
    for n in some(SIZES):
        for kind in ("waves", "hawkes", "ban", "kuramoto", "sir"):
            size = f"--n 100 --curves {n}" if kind == "sir" else f"--n {n}"
            shiftpoint(f"simulate {kind} {size} -o {kind}{n}.csv")
        written.append(shiftpoint(f"simulate steps --n {n} -o steps{n}.csv"))
    rows = [("`simulate steps`", "", *_cells(written))]
    for number, lines in enumerate(GROUPS):
        cache = {} if QUICK else {"NUMBA_CACHE_DIR": str(Path(f"kernels{number}").resolve())}
        rows += [guarded(f"`{line}`", _timed, line, line == lines[0], cache) for line in lines]
    sizes = (f"n = {n:,}" for n in some(SIZES))
    return table(("wall seconds", "first run ever", *sizes, "its CPU, s", "its MB"), rows)


def _timed(line, first, cache):
    sized = [line.replace(".csv", f"{n}.csv") for n in some(SIZES)]
    cold = shiftpoint(sized[len(sized) // 2], **cache)  # a later line may compile a little too
    return figure(cold.wall) * first, *_cells([shiftpoint(each, **cache) for each in sized])


def _cells(usages):
    return *(figure(each.wall) for each in usages), *usage_cells(usages[-1])[1:]


def regions(count):
    rng, days = np.random.default_rng(0), np.datetime64("2020-01-22") + np.arange(DAYS)
    draws = (
        package.simulate.outbreaks(DAYS, peaks=rng.uniform(0, DAYS, 4), rng=rng)
        for _ in range(count)
    )
    return pl.DataFrame({"date": days} | {f"r{k}": each for k, each in enumerate(draws)})


def large_files():
    n, count = scaled(10**6), scaled(REGIONS)
    shiftpoint(f"simulate poisson --n {n // 2} -o times.csv")
    shiftpoint(f"simulate steps --n {n} -o stream.csv")
    pl.read_csv("stream.csv").write_ndjson("stream.jsonl")
    regions(count).write_csv("cases.csv")
    rows, wide = f"{n:,} rows", f"{count} regions of {DAYS:,} days"
    lines = {
        "events times.csv": rows,
        "watch stream.csv": rows,
        "watch stream.jsonl": rows,
        "waves cases.csv": wide,
        "detect cases.csv": wide,
        "compare cases.csv --method waves --plot tree.png": wide,
    }
    cells = ((f"`{line}`", size, *usage_cells(shiftpoint(line))) for line, size in lines.items())
    return table(("command", "size", *USAGE), cells)
