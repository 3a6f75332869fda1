"""How the monitors fare on simulated streams.

python -m benchmarks.monitoring [monitor] [run-lengths] [thresholds]

The first shows river's detectors too, if run in the environment of `make bench`.
"""

import importlib.util
import sys
from functools import partial
from types import SimpleNamespace

import numpy as np

from benchmarks.accuracy import row, table
from benchmarks.streams import NOISES, RESTLESS, first_alarms, mean_delay, mean_gap, young_share
from shiftpoint import online
from shiftpoint.online.runs.limits import Design
from shiftpoint.online.runs.run import STARTUP
from shiftpoint.online.statistics.registry import STATISTICS

ARL0 = 500
STANDARD = {"baseline": 0, "sigma": 1}
NORMAL = NOISES["normal"]

# The chart, and its values.
CHARTS = {
    **{
        f"{kind.__name__}{words}": (partial(kind, **options), noise)
        for kind in (
            online.Cusum,
            online.Ewma,
            online.ShiryaevRoberts,
            online.Shiryaev,
            online.Focus,
        )
        for words, options, noise in (
            (", normal", STANDARD, NORMAL),
            (
                ", gamma",
                {"family": "gamma", "baseline": 2, "shape": 2},
                lambda rng, n: rng.gamma(2, size=n),
            ),
            (", Poisson", {"family": "poisson", "baseline": 3}, lambda rng, n: rng.poisson(3, n)),
            (
                ", Bernoulli",
                {"family": "bernoulli", "baseline": 0.1},
                lambda rng, n: rng.random(n) < 0.1,
            ),
            (", learnt, lognormal", {}, NOISES["lognormal"]),
            (", learnt, AR 0.5", {}, NOISES["AR 0.5"]),
        )
    },
    "Focus, unknown mean": (partial(online.Focus, sigma=1), NORMAL),
}


class River:
    def __init__(self, name):
        from river import drift

        self.detector, self.seen = getattr(drift, name)(), 0

    def update_many(self, values):
        alarms = []
        for value in np.asarray(values, dtype=float).tolist():
            self.detector.update(value)
            if self.detector.drift_detected:
                alarms.append(SimpleNamespace(index=self.seen))
            self.seen += 1
        return alarms


def run_length(make, noise, runs, arl0=ARL0):
    """On fresh streams, over the request. It counts from the end of any startup."""
    detector = make(arl0=arl0)
    learns = "counters" in detector._engine.arrays and not isinstance(detector, online.Monitor)
    lengths = first_alarms(detector.fresh, noise, runs, int(30 * arl0))
    return (lengths.mean() - learns * (STARTUP - 1)) / arl0


def model_noise(name):
    return lambda rng, n: Design(name).draw(rng, (1, n))[0]


def monitor(runs=1000):
    makers = {"Monitor": online.Monitor}
    if importlib.util.find_spec("river"):
        makers |= {name: partial(River, name) for name in ("ADWIN", "PageHinkley")}
    table("values between false alarms", *makers, "Monitor, % alarming in the first 220")
    noises = (
        NOISES | {"normal, 1,000 times larger": lambda rng, n: 1000 * NORMAL(rng, n)} | RESTLESS
    )
    for name, noise in noises.items():
        gaps = [f"{mean_gap(make, noise, 1000 * runs):,.0f}" for make in makers.values()]
        row(name, *gaps, f"{100 * young_share(online.Monitor, noise, 2 * runs):.0f}")
    table("mean delay", *makers)
    changes = {f"step of {size}": {"shift": size} for size in (1, 2, 3)} | {
        "spread x3": {"factor": 3}
    }
    for name, change in changes.items():
        row(name, *(f"{mean_delay(make, runs, **change):.1f}" for make in makers.values()))


def run_lengths(runs=2000):
    table("ARL0 over the request", "default", "independent=True", "default, AR 0.5")
    for name, statistic in STATISTICS.items():
        model = partial(online.ChangePointModel, name)
        ratios = [
            run_length(partial(model, independent=each), model_noise(name), runs)
            for each in (False, True)
        ]
        ratios += [run_length(model, NOISES["AR 0.5"], runs)] if statistic.data == "any" else []
        row(name, *(f"{ratio:.2f}" for ratio in ratios))
    table("chart", "ARL0 over the request")
    for name, (make, noise) in CHARTS.items():
        row(name, f"{run_length(make, noise, runs):.2f}")
    for arl0 in (100, 1000, 10_000):
        row(f"Monitor, arl0={arl0:,}", f"{run_length(online.Monitor, NORMAL, runs, arl0):.2f}")


def thresholds():
    """The table in `online/monitor.py`. Its errors are about 2%."""
    for threshold in (1, 2, 3, 4, 5, 6, 7, 8, 9, 10):
        make = partial(online.Monitor, threshold=threshold)
        print(
            f"{mean_gap(make, NORMAL, int(2500 * max(np.exp(threshold), 200))):.0f}: {threshold},",
            flush=True,
        )


if __name__ == "__main__":
    parts = {"monitor": monitor, "run-lengths": run_lengths, "thresholds": thresholds}
    for part in sys.argv[1:] or ["monitor", "run-lengths"]:
        parts[part]()
