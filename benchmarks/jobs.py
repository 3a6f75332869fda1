"""What the inventory times: each public function and monitor, with its kind of data and sizes."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from io import BytesIO
from operator import methodcaller
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from matplotlib import pyplot

import shiftpoint
from benchmarks import inputs
from benchmarks.inputs import counts, curves, event_times, matrix, paths, values
from shiftpoint import bands, bayes, effects, events, metrics, models, online, topology
from shiftpoint import simulate as draw
from shiftpoint.online.statistics.registry import STATISTICS

PENALTY = 25.0


class Job(NamedTuple):
    """`call` is timed on `given(data)`. Ten times the size should take `10 ** power` as long."""

    name: str
    kind: Callable
    sizes: tuple[int, int]
    call: Callable
    power: int = 1
    given: Callable | None = None


def job(name, kind, sizes, power=1, **options):
    """A public function by its name, with options that the row shows."""
    function = shiftpoint
    for part in name.split("."):
        function = getattr(function, part)
    shown = ", ".join(f"{key}={value!r}" for key, value in options.items())
    title = f"`{name}({shown})`" if shown else f"`{name}`"
    return Job(title, kind, sizes, partial(function, **options), power)


def in_one_thread(data, **options):
    with ThreadPoolExecutor(1) as executor:
        return shiftpoint.detect_many(data, executor=executor, **options)


def picture(result):
    result.plot()
    pyplot.savefig(BytesIO())
    pyplot.close("all")


def saved(suffix):
    def write(data):
        days = np.datetime64("1990-01-01") + np.arange(len(data))
        frame, path = pl.DataFrame({"date": days, "value": data}), Path(f"series.{suffix}")
        getattr(frame, f"write_{suffix.replace('jsonl', 'ndjson')}")(path)
        return path

    return write


@cache
def predictor():
    data = draw.kuramoto_runs("ramp", runs=4, channels=inputs.CHANNELS)
    return topology.StatePredictor().fit(data.signal, data.labels, validate=False)


def fit_states(data):
    labels = np.arange(len(data)) // 50 % 2
    return topology.StatePredictor(stride=4).fit(data, labels, validate=False)


def regression(data):
    return bands.regression_interval(np.arange(len(data)), data)


def agents(waits):
    return {"tI": 10 * waits, "tR": 10 * waits + 7}


def simulator(name, sizes, call):
    return Job(f"`simulate.{name}`", values, sizes, call, given=len)


def simulation_jobs():
    for name in ("steps", "outbreaks"):
        yield simulator(name, (40, 10_000), getattr(draw, name))
    for name in ("poisson_process", "hawkes"):
        yield simulator(name, (40, 10_000), partial(getattr(draw, name), 1))
    for name, sizes in {"sir": (2, 1000), "sir_agents": (2, 50), "kuramoto": (40, 1000)}.items():
        yield simulator(name, sizes, getattr(draw, name))


def series_jobs():
    short, long = (40, 1000), (40, 10_000)
    yield job("detect", values, long)
    yield Job("`detect`, counts", counts, long, shiftpoint.detect)
    yield Job("`detect`, 5 columns", inputs.five_columns, short, shiftpoint.detect)
    for model in ("mean", "line", "meanvar", "poisson", "median", "rbf", "rank", "ar"):
        kind, power = counts if model == "poisson" else values, 1 if model == "mean" else 2
        yield job("offline.segment", kind, short, power, model=model, penalty=PENALTY)
    yield job("offline.segment", inputs.pairs, short, 2, model="regression", penalty=PENALTY)
    yield job("offline.segment", values, short, 2, n_changes=4)
    yield job("offline.binary_segmentation", values, long, penalty=PENALTY)
    yield job("offline.penalty_path", values, short)
    yield job("offline.e_divisive", values, (70, 300), 2)
    yield job("offline.e_agglomerative", values, short, 2)
    yield job("bayes.posterior", values, short)
    yield job("bayes.posterior", values, short, model="argp")
    known = models.NormalGamma()
    yield Job("`bayes.posterior`, a prior", values, short, partial(bayes.posterior, model=known))
    yield Job("`bayes.fit`", values, (40, 200), partial(bayes.fit, model=known))
    yield Job("`ChangePointModel.test`", values, short, online.ChangePointModel().test)
    yield job("online.tune", values, (200, 400), n_resamples=10)
    yield job("effects.single_change", values, short)
    yield Job("`effects.single_change`, counts", counts, short, effects.single_change)
    for name in ("impact", "interrupted_series"):
        yield Job(f"`effects.{name}`", counts, short, partial(halfway, getattr(effects, name)))
    yield job("waves", counts, long)
    yield job("events.exceedances", values, long)


def halfway(function, data):
    middle = len(data) // 2
    return function(data, start=data.index[middle] if hasattr(data, "iloc") else middle)


def event_jobs():
    sizes = 40, 10_000
    yield job("events.detect", event_times, sizes)
    yield job("events.detect", event_times, sizes, method="sequential")
    yield job("events.prefix_statistics", event_times, sizes)
    yield job("events.bootstrap", event_times, sizes)
    yield Job("`events.similarity`", event_times, sizes, lambda x: events.similarity(x, x[::2]))
    for name in ("f1", "covering", "hausdorff"):
        options = {"n": 10**9} if name == "covering" else {}
        score = partial(getattr(metrics, name), **options)
        yield Job(f"`metrics.{name}`", inputs.indices, (5, 1000), lambda x, f=score: f(x, x[::2]))


def panel_jobs():
    sizes, waves = (2, 20), partial(in_one_thread, method=shiftpoint.waves)
    yield Job("`detect_many`", inputs.fleet, sizes, in_one_thread)
    yield Job("`detect_many(method=waves)`", inputs.regions, sizes, waves)
    for name, call in {
        "`gate`": partial(shiftpoint.gate, fail_on="rise"),
        "`panel.tree`": shiftpoint.panel.tree,
        "`report.to_markdown`": shiftpoint.report.to_markdown,
    }.items():
        yield Job(name, inputs.fleet, (2, 8), call, given=in_one_thread)
    for name, call in {
        "`.to_dict`": lambda result: result.to_dict(),
        "`.to_frame`": lambda result: result.to_frame(),
        "`.plot`": picture,
        "`to_html`": shiftpoint.to_html,
    }.items():
        yield Job(f"{name} of `detect`", values, (40, 1000), call, given=shiftpoint.detect)
    for suffix in ("csv", "jsonl", "parquet"):
        yield Job(f"`read`, {suffix}", values, (40, 10_000), shiftpoint.read, given=saved(suffix))


def topology_jobs():
    yield job("topology.persistence", matrix, (5, 20), 3)
    yield job("topology.features", inputs.channels, (50, 1000))
    windows = methodcaller("reshape", -1, 25, inputs.CHANNELS)
    transform = topology.WindowFeatures().transform
    yield Job("`WindowFeatures`", inputs.channels, (50, 10_000), transform, given=windows)
    yield job("topology.detect", inputs.channels, (600, 2500))
    yield Job("`topology.detect`, one series", values, (2500, 5000), topology.detect)
    yield Job("`StatePredictor.fit`", inputs.channels, (200, 500), fit_states)
    yield Job("`StatePredictor.predict`", inputs.channels, (50, 1000), predictor().predict)


def band_jobs():
    many, few = (20, 1000), (20, 200)
    yield job("band", curves, many)
    yield job("bands.path_band", paths, few)
    yield job("bands.as_ensemble", curves, many)
    yield job("bands.modified_band_depth", curves, many)
    yield job("bands.compress", paths, many)
    yield job("bands.distances", paths, few, 2)
    yield job("bands.rank", paths, few, 2)
    for name in ("neighbour_score", "pseudo_density", "local_depth", "distance_depth"):
        yield job(f"bands.{name}", matrix, few, 3 if "depth" in name else 2)
    yield job("bands.density_region", inputs.pairs, few, 2)
    yield job("bands.walther_region", inputs.pairs, few, 2, radius=0.5)
    for name in ("ternary_xy", "unit_radius", "nearest_on_simplex"):
        yield job(f"bands.{name}", inputs.shares, many)
    yield Job("`bands.regression_interval`", values, many, regression)
    yield Job("`bands.agents_to_counts`", inputs.waits, many, bands.agents_to_counts, given=agents)
    seen, check = curves(1)[0], "`TimeBand.check`"
    yield Job(check, curves, many, lambda band: band.check(seen), given=shiftpoint.band)


def function_jobs():
    for group in (series_jobs, event_jobs, panel_jobs, topology_jobs, band_jobs, simulation_jobs):
        yield from group()


def monitor_jobs():
    sizes, known = (40, 10_000), {"baseline": 0, "sigma": 1}
    yield Job("`Monitor`", values, sizes, online.Monitor)
    yield Job("`Monitor(period=24)`", values, sizes, partial(online.Monitor, period=24))
    for name in STATISTICS:
        kind = inputs.flags if name == "fet" else inputs.waits if "exp" in name else values
        model = partial(online.ChangePointModel, name)
        yield Job(f"`ChangePointModel({name!r})`", kind, (40, 3000), model)
    for chart in (online.Cusum, online.Ewma, online.ShiryaevRoberts, online.Shiryaev, online.Focus):
        yield Job(f"`{chart.__name__}`", values, sizes, chart)
    yield Job("`Cusum`, known baseline", values, sizes, partial(online.Cusum, **known))
    yield Job("`Bocpd`", values, (40, 1000), bayes.Bocpd)
    yield Job("`Bocpd('argp')`", values, (40, 1000), partial(bayes.Bocpd, "argp"))
    yield Job("`Bocpd`, a prior", values, (40, 1000), partial(bayes.Bocpd, models.NormalGamma()))
    tipping = partial(topology.TippingMonitor, inputs.CHANNELS)
    yield Job("`TippingMonitor`", inputs.channels, (50, 1000), tipping)
    states = partial(topology.StateMonitor, predictor())
    yield Job("`StateMonitor`", inputs.channels, (50, 300), states)
    yield Job("`BandMonitor`", values, (3, 10), shiftpoint.band(curves(1000)).monitor)
