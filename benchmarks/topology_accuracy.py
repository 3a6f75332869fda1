"""How right `topology` is: python -m benchmarks.topology_accuracy STUDY [ROW ...] [--runs N]

The studies are states (held-out accuracy), detect (no labels), stream (no labels, as it comes)
and mocap (the motion data in $SHIFTPOINT_DATA). ROW keeps the rows whose names hold that text.
"""

import argparse
import os
from pathlib import Path

import numpy as np

import shiftpoint
from benchmarks.topology_signals import (
    AWKWARD,
    CHANGING,
    SINGLE,
    STABLE,
    WINDOW,
    into_cycle,
)
from shiftpoint import simulate, topology
from shiftpoint.simulate.oscillators import DATA_SETS

WINDOWS = 100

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


def states(wanted, runs):
    print("Balanced accuracy / macro F1 on held-out runs, from every eighth window.")
    for kind, horizon in TASKS:
        if wanted(name := f"{kind}, horizon {horizon}."):
            data, scores = simulate.kuramoto_runs(kind, runs=runs, rng=2027), {}
            for words, columns in INPUTS.items():
                predictor = topology.StatePredictor(stride=8, horizon=horizon, columns=columns)
                validation = predictor.fit(data.signal, data.labels).validation
                scores[words] = validation.model
            scores |= {
                "default without topology": validation.plain,
                "label stays": validation.stays,
            }
            print(name)
            for words, score in scores.items():
                print(
                    f"  {words:<28}{score.balanced_accuracy:.3f} / {score.macro_f1:.3f}", flush=True
                )


def draws(make, rows, runs):
    return (make(np.random.default_rng([2027, run]), rows) for run in range(runs))


def detect(wanted, runs):
    print(f"Per cent of {runs} series of {WINDOWS} windows with any change, if none was made.")
    for name, make in (STABLE | AWKWARD | SINGLE).items():
        if wanted(name):
            rows = WINDOWS * (100 if name in SINGLE else WINDOW)
            found = [len(topology.detect(data)) > 0 for data in draws(make, rows, runs)]
            print(f"  {name:<28}{100 * np.mean(found):5.1f}", flush=True)
    print("Per cent with the change found within 8 windows.")
    for name, make in (CHANGING | {"one series, into a cycle": into_cycle}).items():
        if wanted(name):
            window = WINDOW if name in CHANGING else 100
            results = map(topology.detect, draws(make, WINDOWS * window, runs))
            found = [(abs(each.indices / window - WINDOWS / 2) <= 8).any() for each in results]
            print(f"  {name:<28}{100 * np.mean(found):5.1f}", flush=True)


def stream(wanted, runs):
    def alarms(make):
        for data in draws(make, WINDOWS * WINDOW, runs):
            yield [
                each.index // WINDOW
                for each in topology.TippingMonitor(data.shape[1]).update_many(data)
            ]

    allowed = 100 * (1 - (1 - 1 / 500) ** (WINDOWS - 19))
    print(f"Per cent of {runs} stable streams with an alarm, where arl0 allows {allowed:.0f}.")
    for name, make in (STABLE | AWKWARD).items():
        if wanted(name):
            print(
                f"  {name:<28}{100 * np.mean([bool(each) for each in alarms(make)]):5.1f}",
                flush=True,
            )
    print("Per cent with an alarm after the change, and the median delay in windows.")
    for name, make in CHANGING.items():
        if wanted(name):
            later = (
                [k + 1 - WINDOWS // 2 for k in each if k >= WINDOWS // 2] for each in alarms(make)
            )
            delays = [each[0] for each in later if each]
            print(
                f"  {name:<28}{100 * len(delays) / runs:5.1f}{np.median(delays):5.0f}", flush=True
            )


def mocap(wanted, runs):
    folder = Path(os.environ.get("SHIFTPOINT_DATA", Path(__file__).parents[2] / "shared" / "data"))
    angles = shiftpoint.read(folder / "mocap" / "subject86_trial09.csv")
    print("The activities change at the rows 1020, 2160, 2830 and 3670.")
    for window in (25, 30, 40, 50, 60, 80, 100):
        print(f"  window {window:>3}: {topology.detect(angles, window=window).indices.tolist()}")


if __name__ == "__main__":
    studies = {each.__name__: each for each in (states, detect, stream, mocap)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("rows", nargs="*")
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    studies[options.study](
        lambda name: any(part in name for part in options.rows or [""]), options.runs
    )
