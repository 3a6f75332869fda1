"""How right `topology` is: with labels, without, in a stream, and on real motion."""

from functools import partial

import numpy as np

import shiftpoint
from benchmarks.harness.markdown import false_rate, percent, precision, standard_error, table
from benchmarks.harness.settings import public_data, scaled, some
from benchmarks.harness.workers import on_every_core, simulated
from benchmarks.signals import SEED
from benchmarks.topology_signals import (
    AWKWARD,
    CHANGING,
    SINGLE,
    STABLE,
    WINDOW,
    into_cycle,
)
from shiftpoint import simulate, topology
from shiftpoint.online.runs.run import STARTUP
from shiftpoint.simulate.oscillators import DATA_SETS

WINDOWS, LONG_WINDOW, ARL0 = 100, 100, 500

TASKS = [(kind, 1) for kind in DATA_SETS] + [("article", 100), ("ramp", 100)]

INPUTS = {
    "article's nine": "article",
    "mean correlation": ["mean_correlation"],
    "mean, spread, eigenvalues": [
        "mean_correlation",
        "correlation_spread",
        "eigenvalue_1",
        "eigenvalue_2",
    ],
    "default": "default",
}


def states():
    def column(kind, horizon):
        data, scores = simulate.kuramoto_runs(kind, runs=runs, rng=SEED), []
        for columns in INPUTS.values():
            predictor = topology.StatePredictor(stride=8, horizon=horizon, columns=columns)
            validation = predictor.fit(data.signal, data.labels).validation
            scores.append(validation.model)
        scores += validation.plain, validation.stays
        return [f"{score.balanced_accuracy:.3f} / {score.macro_f1:.3f}" for score in scores]

    runs = scaled(60, 6)
    columns = on_every_core([partial(column, *task) for task in some(TASKS)])
    header = (kind + f", {horizon} ahead" * (horizon > 1) for kind, horizon in some(TASKS))
    rows = zip((*INPUTS, "default without topology", "the label stays"), *columns, strict=True)
    return table(("inputs", *header), rows, f"{runs} runs of each kind.")


def draws(make, window, runs):
    return (make(np.random.default_rng([SEED, run]), WINDOWS * window) for run in range(runs))


def alarms(data):
    """The windows that raise one."""
    monitor = topology.TippingMonitor(data.shape[1], arl0=ARL0)
    return [each.index // WINDOW for each in monitor.update_many(data)]


def false_table():
    def cells(name, make):
        stored, streamed = np.mean(
            [
                (len(topology.detect(data)) > 0, name not in SINGLE and bool(alarms(data)))
                for data in draws(make, LONG_WINDOW if name in SINGLE else WINDOW, runs)
            ],
            axis=0,
        )
        stream = "" if name in SINGLE else false_rate(streamed, runs, allowed)
        return [false_rate(stored, runs), stream]

    runs, allowed = scaled(100), 1 - (1 - 1 / ARL0) ** (WINDOWS - STARTUP + 1)
    rows = (
        (name, partial(cells, name, make)) for name, make in (STABLE | AWKWARD | SINGLE).items()
    )
    note = (
        f"{precision(runs)} In a stream `arl0={ARL0}` allows {allowed:.0%}, where the standard "
        f"error is {percent(standard_error(allowed, runs))} points."
    )
    return simulated(("stable series, % with any finding", "`detect`", "stream"), rows, note)


def power_table():
    def cells(make):
        window, found, delays = LONG_WINDOW if make is into_cycle else WINDOW, [], []
        for data in draws(make, window, runs):
            found.append((abs(topology.detect(data).indices / window - half) <= 8).any())
            delays += [k + 1 - half for k in alarms(data) if k >= half][:1] if data.ndim > 1 else []
        stream = percent(len(delays) / runs), f"{np.median(delays or np.nan):.0f}"
        return [percent(np.mean(found)), *(("", "") if make is into_cycle else stream)]

    runs, half = scaled(100), WINDOWS // 2
    changes = CHANGING | {"one series turns into a cycle": into_cycle}
    header = "`detect`, % within 8 windows", "stream, % with an alarm after it", "delay, windows"
    rows = ((name, partial(cells, make)) for name, make in changes.items())
    note = f"{precision(runs, 0.9)} The delay is the median."
    return simulated(("change halfway", *header), rows, note)


def mocap():
    def cell(window):
        found = topology.detect(shiftpoint.read(path), window=window).indices
        return ", ".join(map(str, found)) or "none"

    path, windows = public_data("mocap/subject86_trial09.csv"), (25, 30, 40, 50, 60, 80, 100)
    return simulated(("window", *windows), [("changes", *(partial(cell, w) for w in windows))])
