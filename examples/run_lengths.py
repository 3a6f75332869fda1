"""The three examples of Schmidt's "Introducing The changepoint Library", under both detectors.

    python examples/run_lengths.py [CPIAUCSL.csv] [--plot run-lengths.png]

The first two series are simulated, and the third needs outside data.
"""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure

import shiftpoint
from shiftpoint.bayes import posterior
from shiftpoint.models import AutoregressiveGP, NormalGamma

SOURCE = (
    "For the third series, get the US Bureau of Labor Statistics' consumer price index from FRED, "
    "https://fred.stlouisfed.org/series/CPIAUCSL."
)
SIMULATED = Path(__file__).parents[1] / "tests/reference/bayesian/published_examples.json"


def examples(prices):
    """The name, values and times of each, with the article's mean run length and process."""
    regimes, curve, _ = (case["x"] for case in json.loads(SIMULATED.read_text())["cases"])
    yield "three regimes", regimes, None, 36, AutoregressiveGP(0.5)
    yield "smooth curve", curve, None, 10, AutoregressiveGP(1, 10, 0.1, max_lag=10)
    if prices:
        dates, index = shiftpoint.read(prices).get_columns()[:2]
        inflation = 100 * (index[12:] / index[:-12] - 1)
        process = AutoregressiveGP(3, 10, 0.01, max_lag=12, logistic_hazard_h=-2)
        yield "consumer prices", inflation.alias("% a year"), dates[12:], 36, process


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("prices", nargs="?", help=SOURCE)
    parser.add_argument("--plot", default="run-lengths.png")
    options = parser.parse_args()
    try:
        cases = list(examples(options.prices))
    except shiftpoint.InputError as error:
        parser.error(f"{error}. {SOURCE}")
    figure = Figure(figsize=(15, 6 * len(cases)), layout="constrained")
    for row, (name, values, times, length, process) in zip(
        figure.subfigures(len(cases), 2, squeeze=False), cases, strict=True
    ):
        results = {
            "NormalGamma": posterior(values, NormalGamma(), mean_run_length=length, times=times),
            "the article's process": posterior(values, process, times=times),
            "the fitted process": posterior(values, "argp", times=times),
            "no prior": posterior(values, times=times),
        }
        for method, result in results.items():
            places = ", ".join(result.series.label(index) for index in result.indices.tolist())
            print(f"{name}, {method}: {len(result)} changes", places, sep=": " * bool(places))
        for part, (method, result) in zip(row, results.items(), strict=False):
            part.suptitle(f"{name}, {method}", fontweight="bold")
            result.plot(part.add_subplot())
    figure.savefig(options.plot, dpi=80)
    if not options.prices:
        print(SOURCE)


if __name__ == "__main__":
    main()
