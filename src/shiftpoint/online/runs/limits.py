"""Thresholds of the change-point models, which keep the chance of a false alarm at 1 / ARL0.

Without a change each statistic has one distribution whatever the parameters of the data, so one
simulation serves every user and every ARL0. The usual cases ship in a file that this module makes:

    python -m shiftpoint.online.runs.limits
"""

import json
import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import generic
from shiftpoint.core.progress import chunks
from shiftpoint.online.cache import remembered
from shiftpoint.online.runs.run import STARTUP, WINDOW
from shiftpoint.online.statistics.registry import STATISTICS
from shiftpoint.online.statistics.window import STRENGTHS, WORK_ROWS, Push, Scan, strongest

SHIPPED = Path(__file__).with_name("limits.json")

RUN_LENGTHS = (20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000)
"""Between these the strength is linear in ln ARL0, and beyond them it is extrapolated."""

BLOCK_STARTS = (0, 1, 2, 4, 7, 11, 16, 24, 36, 52, 80, 120, 180, 280, 430, 680)
"""Values after the startup. The threshold moves most at first."""

FEWEST_ALARMS, FEWEST_ALIVE = 150, 500
"""A block is merged with the next until it expects so many alarms, of so many streams."""

STREAMS, SLOW_STREAMS, SHIPPED_FACTOR = 10_000, 4_000, 3

WINDOWS_SIMULATED = 3
"""Once the window is full the statistic is stationary."""

SEED = 2027

USUAL_SMOOTHING, EDGE = 0.1, 2


class Design(NamedTuple):
    """All that the thresholds depend on. `rate` is that of ones, for "fet"."""

    statistic: str
    window: int | None = WINDOW
    startup: int = STARTUP
    smoothing: float = USUAL_SMOOTHING
    rate: float = 0.5

    @property
    def options(self) -> Floats:
        return np.array([self.smoothing if self.statistic == "fet" else EDGE], dtype=float)

    @property
    def key(self) -> str:
        return " ".join(map(str, self if self.statistic == "fet" else self[:3]))

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
        """Values without a change."""
        data = STATISTICS[self.statistic].data
        if data == "binary":
            return np.asarray(rng.random(shape) < self.rate, dtype=float)
        return rng.exponential(size=shape) if data == "positive" else rng.standard_normal(shape)


def limits_for(design: Design, arl0: float) -> Floats:
    """The run lengths at which blocks start, above the strength that alarms in each."""
    rows = _shipped().get(design.key) or remembered(f"limits {design.key}", lambda: _table(design))
    starts, *strengths = np.array(rows)
    return np.array([starts, in_log(arl0, RUN_LENGTHS, np.array(strengths))])


def in_log(arl0: float, known: tuple[float, ...], strengths: Floats) -> Floats:
    """Interpolate rows by ln ARL0. Past the last, go on at the mean slope of the last decade."""
    logs, wanted = np.log(known), math.log(arl0)
    high = min(max(int(logs.searchsorted(wanted)), 1), len(logs) - 1)
    low = high - 1 if wanted <= logs[-1] else int(logs.searchsorted(logs[-1] - math.log(10.5)))
    slope = (strengths[high] - strengths[low]) / (logs[high] - logs[low])
    return np.asarray(strengths[high] + slope * (wanted - logs[high]))


@cache
def _shipped() -> dict[str, list[list[float]]]:
    tables: dict[str, list[list[float]]] = json.loads(SHIPPED.read_text())
    return tables


def _table(design: Design, factor: int = 1) -> list[list[float]]:
    edges = design.startup + np.array(BLOCK_STARTS)
    if (window := design.window) is not None:
        full = window + 1 + window * np.array([0, 0.25, 1, WINDOWS_SIMULATED - 1])
        edges = np.append(edges[edges <= window], full.astype(np.int64))
    streams = factor * (SLOW_STREAMS if design.statistic in ("ks", "fet") else STREAMS)
    maxima = _block_maxima(design, edges, streams)
    rows = [_quantiles(maxima, edges, arl0) for arl0 in RUN_LENGTHS]
    return [edges[:-1].tolist(), *np.round(rows, 3).tolist()]


def _quantiles(maxima: Floats, edges: Ints, arl0: float) -> Floats:
    """In each block, the strength that lets the right share of the streams still alive go on."""
    strengths, alive, first = np.empty(len(edges) - 1), np.arange(len(maxima)), 0
    for stop in range(1, len(edges)):
        survival, rest = (1 - 1 / arl0) ** (edges[[stop, -1]] - edges[[first, stop]])
        expected, later = len(alive) * (1 - survival), len(alive) * survival * (1 - rest)
        if first and len(alive) * survival < FEWEST_ALIVE:
            strengths[first:] = strengths[first - 1]
            break
        scarce = later < FEWEST_ALARMS < len(alive) * survival / 2
        if stop == len(edges) - 1 or (expected >= FEWEST_ALARMS and not scarce):
            highest = maxima[alive, first:stop].max(axis=1)
            strengths[first:stop] = np.quantile(highest, survival, method="higher")
            alive, first = alive[highest <= strengths[first]], stop
    return strengths


def _block_maxima(design: Design, edges: Ints, streams: int) -> Floats:
    statistic, length = STATISTICS[design.statistic], int(edges[-1]) - 1
    window = design.window or length
    tables, work = statistic.tables(window, design.options), np.zeros((WORK_ROWS, window + 1))
    simulate = _simulation(statistic.push, statistic.scan)
    maxima, rng = np.zeros((streams, len(edges) - 1)), np.random.default_rng(SEED)
    for start, stop in chunks(streams, length * window):
        simulate(work, tables, design.draw(rng, (stop - start, length)), edges, maxima[start:stop])
    return maxima


@generic
def _simulation(push: Push, scan: Scan) -> Callable[..., None]:
    def simulate(
        work: Floats, tables: Floats, streams: Floats, edges: Ints, maxima: Floats
    ) -> None:
        window = work.shape[1] - 1
        for stream in range(len(streams)):
            highest, block = maxima[stream], -1
            for read in range(edges[-1] - 1):
                push(work, tables, min(read, window), streams[stream, read], 0.0, read >= window)
                if read + 1 == edges[block + 1]:
                    block += 1
                if block >= 0:
                    low, high = scan(work, tables, min(read + 1, window), highest[block])
                    split = strongest(work, low, high, highest[block])
                    if split:
                        highest[block] = work[STRENGTHS, split]

    return simulate


if __name__ == "__main__":
    designs = [Design(name, window) for name in STATISTICS for window in (WINDOW, None)]
    lines = (f'"{each.key}": {json.dumps(_table(each, SHIPPED_FACTOR))}' for each in designs)
    SHIPPED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
