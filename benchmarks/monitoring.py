"""How the monitors fare on simulated streams.

`python -m benchmarks.monitoring thresholds` prints the table that `online/monitor.py` holds.
"""

from functools import partial
from types import SimpleNamespace

import numpy as np

from benchmarks.harness.markdown import false_rate, marked, precision
from benchmarks.harness.peers import named
from benchmarks.harness.settings import scaled
from benchmarks.harness.workers import simulated
from benchmarks.signals import BURN_IN, autoregression
from benchmarks.streams import (
    NOISES,
    RESTLESS,
    YOUNG,
    first_alarms,
    mean_delay,
    mean_gap,
    young_share,
)
from shiftpoint import online
from shiftpoint.online.runs.limits import Design
from shiftpoint.online.runs.run import STARTUP
from shiftpoint.online.statistics.registry import STATISTICS

ARL0, DEFAULT = 500, 1000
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


def makers():
    rivals = {name: partial(River, name) for name in ("ADWIN", "PageHinkley")}
    return {"Monitor": online.Monitor} | rivals


def spiky(rng, n):
    values = autoregression(0.6, rng.normal(size=n + BURN_IN))
    return values + (rng.random(n) < 0.02) * rng.exponential(15, n)


def slow_under_noise(rng, n):
    slow = autoregression(0.98, rng.normal(size=n + BURN_IN)) * (1 - 0.98**2) ** 0.5
    return 0.5 * slow + rng.normal(size=n)


def false_table():
    def gap(make, noise):
        mean = mean_gap(make, noise, n)
        text = "at most one alarm" if mean == n else f"{mean:,.0f}"
        return marked(text, 1 - mean / DEFAULT, error) if make is online.Monitor else text

    def young(noise):
        return false_rate(young_share(online.Monitor, noise, runs), runs, exact)

    n, runs = scaled(10**6), scaled(1000)
    error, exact = (DEFAULT / n) ** 0.5, 1 - (1 - 1 / DEFAULT) ** (YOUNG - STARTUP)
    hard = {"AR 0.6 + spikes": spiky, "AR 0.98 + noise": slow_under_noise}
    larger = {"normal, 1,000 times larger": lambda rng, n: 1000 * NORMAL(rng, n)}
    rows = (
        (name, *(partial(gap, make, noise) for make in makers().values()), partial(young, noise))
        for name, noise in (NOISES | larger | hard | RESTLESS).items()
    )
    header = "values between false alarms", *makers(), f"Monitor, % alarming in the first {YOUNG}"
    note = (
        f"{named('river')}. One stream of {n:,} values a cell, so a standard error of {error:.0%} "
        f"at {DEFAULT:,}. In the last column an exact monitor would give {exact:.0%}; it has "
        f"{precision(runs, exact)}"
    )
    return simulated(header, rows, note)


def delay_table():
    def cell(make, change):
        return f"{mean_delay(make, runs, **change):.1f}"

    runs = scaled(500, 10)
    changes = {f"step of {size}": {"shift": size} for size in (1, 2, 3)}
    rows = (
        (name, *(partial(cell, make, change) for make in makers().values()))
        for name, change in (changes | {"spread x3": {"factor": 3}}).items()
    )
    return simulated(("mean delay", *makers()), rows, f"{runs:,} runs a cell.")


def run_length_table():
    def ratio(make, noise, arl0):
        found = run_length(make, noise, runs, arl0)
        return marked(f"{found:.2f}", 1 - round(found, 2), runs**-0.5)

    def cell(make, noise, arl0=ARL0):
        return partial(ratio, make, noise, arl0)

    def model_row(name):
        model, noise = partial(online.ChangePointModel, name), model_noise(name)
        last = cell(model, NOISES["AR 0.5"]) if STATISTICS[name].data == "any" else ""
        return name, cell(model, noise), cell(partial(model, independent=True), noise), last

    runs, title = scaled(600), "ARL0 over the request"
    cases = [name.removeprefix("Cusum, ") for name in CHARTS if name.startswith("Cusum")]
    kinds = dict.fromkeys(name.split(",")[0] for name in CHARTS)
    charts = ((kind, *(cell(*CHARTS[f"{kind}, {case}"]) for case in cases)) for kind in kinds)
    others = [("Focus, unknown mean", cell(*CHARTS["Focus, unknown mean"]))]
    others += [
        (f"Monitor, arl0={x:,}", cell(online.Monitor, NORMAL, x)) for x in (100, 1000, 10**4)
    ]
    header = title, "default", "independent=True", "default, AR 0.5"
    parts = (
        simulated(header, map(model_row, STATISTICS)),
        simulated((title, *cases), charts),
        simulated((title, "normal"), others),
        f"{runs:,} streams a cell, so a standard error of {runs**-0.5:.2f}.",
    )
    return "\n\n".join(parts)


def thresholds():
    """The table in `online/monitor.py`. A mean of long and fresh streams, good to about 2%."""
    for threshold in range(1, 11):
        make, n = partial(online.Monitor, threshold=threshold), max(np.exp(threshold), 200)
        gap = mean_gap(make, NORMAL, int(2500 * n))
        fresh = first_alarms(make, NORMAL, 1500, int(max(30 * gap, 1001))).mean()
        print(f"{(gap + fresh) / 2:.0f}: {threshold},", flush=True)


if __name__ == "__main__":
    thresholds()
