"""Time a fleet through the command: the gate beside Apache Otava, many series, and pages.

python -m benchmarks.fleet_speed gate OTAVA | cores | large | pages [JOHNS_HOPKINS.csv]

OTAVA is the `otava` command of an environment with apache-otava 0.8.0.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

import numpy as np
import polars as pl
import psutil

import shiftpoint
from benchmarks.fleets import COMMITS, table

OURS = [sys.executable, "-m", "shiftpoint"]


def timed(name, *command):
    """Wall seconds, and the peak memory of the process with its children."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        except psutil.Error:
            pass  # one of them has just ended
        time.sleep(0.05)
    seconds = time.perf_counter() - start
    print(
        f"{name}: {seconds:.1f} s, {peak / 2**20:,.0f} MB, status {process.returncode}", flush=True
    )
    return seconds


def gate(otava):
    wide = table(np.random.default_rng(0)).pivot("benchmark", index="commit", values="ms")
    days = pl.Series("time", np.datetime64("today") - np.arange(COMMITS)[::-1])
    wide.insert_column(0, days).write_csv("runs.csv")
    metrics = ", ".join(wide.columns[2:])
    Path("otava.yaml").write_text(
        "tests:\n  runs:\n    type: csv\n    file: runs.csv\n    time_column: time\n"
        f"    attributes: [commit]\n    metrics: [{metrics}]\n"
    )
    command = [*OURS, "detect", "runs.csv", "--fail-on", "rise"]
    ours = min(timed("shiftpoint", *command) for _ in range(3))
    theirs = timed("Otava", otava, "analyze", "runs", "--config-file", "otava.yaml")
    print(f"ratio {theirs / ours:.1f}")


def cores():
    rng = np.random.default_rng(0)
    for count, n in ((1000, COMMITS), (60, 10_000), (12, 100_000)):
        data, seconds = rng.normal(size=(n, count)), []
        shiftpoint.detect(data[:, 0])
        for threads in (1, 2):
            with ThreadPoolExecutor(threads) as executor:
                start = time.perf_counter()
                shiftpoint.detect_many(data, executor=executor)
                seconds.append(time.perf_counter() - start)
        print(f"{count:,} series of {n:,}: two threads give {seconds[0] / seconds[1]:.2f}x")
    table(rng, 10_000).write_parquet("runs.parquet")
    one, two = (timed(f"--jobs {k}", *OURS, "detect", "runs.parquet", "--jobs", k) for k in "12")
    print(f"10,000 series of {COMMITS}: --jobs 2 gives {one / two:.2f}x")


def large():
    frame = table(np.random.default_rng(0), 100_000)
    frame.write_parquet("runs.parquet")
    Path("parts").mkdir()
    for number, part in enumerate(frame.iter_slices(200_000)):
        part.write_parquet(f"parts/{number}.parquet")
    del frame
    for source in ("runs.parquet", "parts"):
        timed(f"100,000 series, {source}", *OURS, "detect", source, "--fail-on", "rise")


def pages(regions=None):
    from playwright.sync_api import sync_playwright

    table(np.random.default_rng(0), 10_000).write_parquet("runs.parquet")
    jobs = {"10,000 series": ["detect", "runs.parquet"]}
    jobs |= {"regions": ["waves", regions, "--cumulative"]} if regions else {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, command in jobs.items():
            timed(name, *OURS, *command, "--report", "page.html")
            page, start = browser.new_page(), time.perf_counter()
            page.goto(Path("page.html").resolve().as_uri())
            opened = time.perf_counter()
            page.get_by_role("button", name="Series").click()
            sorting, size = time.perf_counter() - opened, Path("page.html").stat().st_size / 1e6
            print(f"  {size:.1f} MB; opens in {opened - start:.1f} s, sorts in {sorting:.1f} s")


if __name__ == "__main__":
    paths = [str(Path(each).absolute()) for each in sys.argv[2:]]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        {each.__name__: each for each in (gate, cores, large, pages)}[sys.argv[1]](*paths)
