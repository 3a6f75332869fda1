"""The loop that every self-starting detector shares: store, whiten, push and scan."""

import math
from collections.abc import Callable

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import generic, op
from shiftpoint.core.keys import uniform_key
from shiftpoint.online.runs.whitening import INFLATION, LAGS, ORDER, innovation, refit
from shiftpoint.online.statistics.window import STRENGTHS, Push, Scan, strongest

# The rows of the history.
RAW, SCALES, INDICES = range(3)

SPARE = 64
"""Room in the history beyond the window, so that it is moved only now and then."""

# Of the values in the history, ARRIVED have joined the run and PUSHED have reached the statistic,
# which holds HELD. More are STORED only while a replay is under way. LENGTH is the whole run's.
SEEN, MISSING, STORED, ARRIVED, PUSHED, HELD, LENGTH, NEXT_FIT, SPLIT = range(9)
COUNTERS = 9

# The fixed options.
STARTUP, SEED, LEARNS, WHITENS, DOUBT, STEPS = range(6)

GROWTH = 8
"""The filter is fitted again whenever the window has been renewed by one part in this many."""


@generic
def run_loop(push: Push, scan: Scan) -> Callable[..., int]:
    def advance(
        counters: Floats,
        whitener: Floats,
        history: Floats,
        work: Floats,
        tables: Floats,
        limits: Floats,
        options: Floats,
        values: Floats,
        scales: Floats,
        position: int,
        stop: int,
    ) -> int:
        """Read values up to `stop` or an alarm, which sets `SPLIT`. Return the next position."""
        raw, weights, indices = history[RAW], history[SCALES], history[INDICES]
        window, seed = work.shape[1] - 1, int(options[SEED])
        counters[SPLIT], block = 0, 0
        while position < stop and not counters[SPLIT]:
            _store(counters, history, window, values[position], scales[position % len(scales)])
            position += 1
            while counters[ARRIVED] < counters[STORED] and not counters[SPLIT]:
                counters[ARRIVED] += 1
                counters[LENGTH] += 1
                arrived, length = int(counters[ARRIVED]), counters[LENGTH]
                if length < options[STARTUP]:
                    continue
                first = max(arrived - window, 0)
                if length >= counters[NEXT_FIT]:
                    learns, whitens = options[LEARNS] > 0, options[WHITENS] > 0
                    wait = max((arrived - first) // GROWTH, 1) if learns else math.inf
                    counters[NEXT_FIT] = length + wait
                    latest, steps = slice(first, arrived), options[STEPS] > 0
                    if refit(whitener, raw[latest], weights[latest], learns, whitens, steps):
                        counters[PUSHED], counters[HELD] = max(first, whitener[ORDER]), 0
                t = int(counters[HELD])
                for row in range(int(counters[PUSHED]), arrived):
                    value = innovation(whitener, raw, weights, indices, seed, row)
                    key = uniform_key(seed, int(indices[row]))
                    push(work, tables, t, value, key, t == window)
                    t = min(t + 1, window)
                counters[PUSHED], counters[HELD] = arrived, t
                while block + 1 < limits.shape[1] and length >= limits[0, block + 1]:
                    block += 1
                limit = limits[1, block] * (1 + options[DOUBT] * whitener[INFLATION])
                low, high = scan(work, tables, t, limit)
                split = strongest(work, low, high, limit)
                # In a constant only the random keys differ.
                if split and raw[first:arrived].max() > raw[first:arrived].min():
                    counters[SPLIT] = split
        return position

    return advance


@generic
def current_strength(scan: Scan) -> Callable[[Floats, Floats, int], float]:
    def strength(work: Floats, tables: Floats, t: int) -> float:
        low, high = scan(work, tables, t, -math.inf)
        value: float = work[STRENGTHS, strongest(work, low, high, -math.inf)]
        return value

    return strength


@op
def _store(counters: Floats, history: Floats, window: int, value: float, scale: float) -> None:
    counters[SEEN] += 1
    if math.isnan(value):
        counters[MISSING] += 1
        return
    stored = int(counters[STORED])
    if stored == history.shape[1]:
        dropped = int(counters[ARRIVED]) - window - LAGS
        for row in range(len(history)):
            for k in range(stored - dropped):
                history[row, k] = history[row, k + dropped]
        stored -= dropped
        counters[ARRIVED] -= dropped
        counters[PUSHED] -= dropped
    history[RAW, stored], history[SCALES, stored] = value, scale
    history[INDICES, stored], counters[STORED] = counters[SEEN] - 1, stored + 1
