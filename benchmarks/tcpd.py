"""Agreement of `detect` with people's annotations of real series.

The series are from the Turing Change Point Dataset (van den Burg and Williams, 2020). Put their
JSON files and annotations.json in a folder `tcpd` under $SHIFTPOINT_DATA.
"""

import json
from functools import partial

import numpy as np

import shiftpoint
from benchmarks.harness.settings import public_data
from benchmarks.harness.workers import simulated
from shiftpoint.metrics import covering, f1


def outlined(values):
    result = shiftpoint.detect(values)
    return result.indices if result.outline is None else result.outline


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def ruptures(values):
    from ruptures import KernelCPD

    penalty = 3 * values.shape[1] * np.log(len(values))
    return KernelCPD("linear").fit(standardised(values)).predict(pen=penalty)[:-1]


def skchange(name):
    def run(values):
        from skchange import detectors

        scaled = standardised(values)
        return getattr(detectors, name)().fit(scaled).predict(scaled)

    return run


def rbeast(values):
    import Rbeast

    quiet = {"quiet": 1, "print_param": 0, "print_progress": 0, "mcmc_seed": 1}
    found = set()
    for column in standardised(values).T:
        trend = Rbeast.beast(column.copy(), start=0, season="none", **quiet).trend
        found |= set(trend.cp[trend.cpPr > 0.5].astype(int))
    return sorted(found)


METHODS = {
    "no change": lambda values: [],
    "detect, tested changes": lambda values: shiftpoint.detect(values).indices,
    "detect, outline where it wanders": outlined,
    "ruptures, l2 with 3 d ln n": ruptures,
    "skchange PELT": skchange("PELT"),
    "skchange seeded binary segmentation": skchange("SeededBinarySegmentation"),
    "Rbeast, probability over 0.5": rbeast,
}


def annotated(folder):
    """Each series' values and its annotators' changes."""
    for name, truth in json.loads((folder / "annotations.json").read_text()).items():
        columns = json.loads((folder / f"{name}.json").read_text())["series"]
        yield np.array([column["raw"] for column in columns], dtype=float).T, truth


def scores():
    def cells(method):
        found = [(method(values), truth, len(values)) for values, truth in series]
        pairs = [(f1(rows, truth), covering(rows, truth, n=n)) for rows, truth, n in found]
        return [f"{score:.3f}" for score in np.mean(pairs, axis=0)]

    series = list(annotated(public_data("tcpd")))
    rows = ((name, partial(cells, method)) for name, method in METHODS.items())
    return simulated((f"{len(series)} series", "F1", "covering"), rows)
