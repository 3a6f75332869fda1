"""Agreement of `detect` with people's annotations of real series.

The series are from the Turing Change Point Dataset (van den Burg and Williams, 2020). Put their
JSON files and annotations.json in a folder `tcpd` under $SHIFTPOINT_DATA.
"""

import json
from functools import partial

import numpy as np

import shiftpoint
from benchmarks.harness.peers import ask_each, named
from benchmarks.harness.settings import public_data
from benchmarks.harness.workers import simulated
from shiftpoint.metrics import covering, f1


def outlined(values):
    result = shiftpoint.detect(values)
    return result.indices if result.outline is None else result.outline


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def on_each(method):
    return lambda arrays: map(method, arrays)


def by_peer(peer, function, **options):
    named(peer)  # an absent peer ends the table before any work starts

    def run(arrays):
        timings = ask_each(peer, function, map(standardised, arrays), **options)
        return [timing.answer for timing in timings]

    return run


def methods():
    return {
        "no change": on_each(lambda values: []),
        "detect, tested changes": on_each(lambda values: shiftpoint.detect(values).indices),
        "detect, outline where it wanders": on_each(outlined),
        "ruptures, l2 with 3 d ln n": by_peer("ruptures", "usual"),
        "skchange PELT": by_peer("skchange", "default", detector="PELT"),
        "skchange seeded binary segmentation": by_peer(
            "skchange", "default", detector="SeededBinarySegmentation"
        ),
        "Rbeast, probability over 0.5": by_peer("Rbeast", "likely"),
    }


def annotated(folder):
    """Each series' values and its annotators' changes."""
    for name, truth in json.loads((folder / "annotations.json").read_text()).items():
        columns = json.loads((folder / f"{name}.json").read_text())["series"]
        yield np.array([column["raw"] for column in columns], dtype=float).T, truth


def scores():
    def cells(method):
        found = zip(method(arrays), truths, map(len, arrays), strict=True)
        pairs = [(f1(rows, truth), covering(rows, truth, n=n)) for rows, truth, n in found]
        return [f"{score:.3f}" for score in np.mean(pairs, axis=0)]

    arrays, truths = zip(*annotated(public_data("tcpd")), strict=True)
    rows = ((name, partial(cells, method)) for name, method in methods().items())
    return simulated((f"{len(arrays)} series", "F1", "covering"), rows)
