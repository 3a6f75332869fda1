"""Agreement of `detect` with people's annotations of real series.

The series are from the Turing Change Point Dataset (van den Burg and Williams, 2020). Put their
JSON files and annotations.json in a folder `tcpd` under $SHIFTPOINT_DATA, and run

    python -m benchmarks.tcpd

Peers that are installed are scored too; `make bench` makes an environment that has them all.
"""

import importlib.util
import json
import os
import sys
from pathlib import Path

import numpy as np

import shiftpoint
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
    "no change": ("shiftpoint", lambda values: []),
    "detect, tested changes": ("shiftpoint", lambda values: shiftpoint.detect(values).indices),
    "detect, outline where it wanders": ("shiftpoint", outlined),
    "ruptures, l2 with 3 d ln n": ("ruptures", ruptures),
    "skchange PELT": ("skchange", skchange("PELT")),
    "skchange seeded binary segmentation": ("skchange", skchange("SeededBinarySegmentation")),
    "Rbeast, probability over 0.5": ("Rbeast", rbeast),
}


def annotated(folder):
    """Each series' values and its annotators' changes."""
    for name, truth in json.loads((folder / "annotations.json").read_text()).items():
        columns = json.loads((folder / f"{name}.json").read_text())["series"]
        yield np.array([column["raw"] for column in columns], dtype=float).T, truth


def main():
    folder = Path(os.environ.get("SHIFTPOINT_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "tcpd").is_dir():
        sys.exit("skipped: set SHIFTPOINT_DATA to a folder that holds tcpd/")
    series = list(annotated(folder / "tcpd"))
    print(f"| {len(series)} series | F1 | covering |\n|---|---|---|")
    for name, (package, method) in METHODS.items():
        if importlib.util.find_spec(package):
            found = [(method(values), truth, len(values)) for values, truth in series]
            scores = [(f1(rows, truth), covering(rows, truth, n=n)) for rows, truth, n in found]
            print("| {} | {:.3f} | {:.3f} |".format(name, *np.mean(scores, axis=0)))


if __name__ == "__main__":
    main()
