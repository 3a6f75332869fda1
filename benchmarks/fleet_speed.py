"""Fleets of series through the command: the gate beside Apache Otava, cores, and pages."""

import shutil
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import fleets
from benchmarks.commands import USAGE, shiftpoint, usage_cells
from benchmarks.harness import peers
from benchmarks.harness.clock import Timing
from benchmarks.harness.markdown import figure, table
from benchmarks.harness.races import results, row
from benchmarks.harness.settings import Absent, public_data, scaled, some
from benchmarks.harness.timing import run

GATE = "--fail-on rise"
PART_ROWS = 200_000


def fleet(count):
    return fleets.table(np.random.default_rng(0), count)


def beside_otava():
    otava, rows = peers.program("apache-otava", "otava"), []
    for count in some([20, fleets.METRICS]):
        wide = fleet(count).pivot("benchmark", index="commit", values="ms")
        days = pl.Series("time", np.datetime64("today") - np.arange(fleets.COMMITS)[::-1])
        wide.insert_column(0, days).write_csv("runs.csv")
        Path("otava.yaml").write_text(
            "tests:\n  runs:\n    type: csv\n    file: runs.csv\n    time_column: time\n"
            f"    attributes: [commit]\n    metrics: [{', '.join(wide.columns[2:])}]\n"
        )
        words = otava, "analyze", "runs", "--config-file", "otava.yaml"
        usages = [(shiftpoint(f"detect runs.csv {GATE}"), run(*words)) for _ in range(2)]
        ours, theirs = (Timing(min(side).wall, "a report") for side in zip(*usages, strict=True))
        work, size = "the gate, as a command", f"{count} metrics"
        rows.append(row(work, size, peers.named("apache-otava"), ours, theirs, "not compared"))
    return results(rows)


def cores():
    fleet(count := scaled(4000)).write_parquet("runs.parquet")
    one, two = (shiftpoint(f"detect runs.parquet --jobs {jobs}") for jobs in (1, 2))
    rows = ("`--jobs 1`", *usage_cells(one)), ("`--jobs 2`", *usage_cells(two))
    note = f"Two jobs are {one.wall / two.wall:.1f} times as fast as one."
    return table((f"{count:,} series", *USAGE), rows, note)


def large():
    frame = fleet(count := scaled(100_000))
    frame.write_parquet("runs.parquet")
    Path("parts").mkdir()
    for number, part in enumerate(frame.iter_slices(PART_ROWS)):
        part.write_parquet(f"parts/{number}.parquet")
    sources = {"a folder of Parquet parts": "parts", "one Parquet file": "runs.parquet"}
    rows = (
        (name, *usage_cells(shiftpoint(f"detect {source} {GATE}")))
        for name, source in sources.items()
    )
    return table((f"the gate on {count:,} series", *USAGE), rows)


def pages():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        raise Absent("chromium is not on the PATH")
    shutil.copy(public_data("jhu-covid/time_series_covid19_confirmed_global.csv"), "cases.csv")
    fleet(count := scaled(2000)).write_parquet("runs.parquet")
    jobs = {
        f"{count:,} series": "detect runs.parquet",
        "the waves of each region in the Johns Hopkins counts": "waves cases.csv --cumulative",
    }
    rows, path = [], Path("page.html").resolve()
    for name, line in some(jobs.items()):
        usage = shiftpoint(f"{line} --report {path.name}")
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium).new_page()
            start = time.perf_counter()
            page.goto(path.as_uri())
            opened = time.perf_counter()
            page.get_by_role("button", name="Series").click()
            spent = path.stat().st_size / 1e6, opened - start, time.perf_counter() - opened
        rows.append((name, *usage_cells(usage), *map(figure, spent)))
    return table(("the page of", *USAGE, "its MB", "opens in, s", "sorts in, s"), rows)
