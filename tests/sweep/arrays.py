"""What takes several columns, events, curves, points or a matrix."""

from functools import cache, partial
from operator import attrgetter

import numpy as np

import shiftpoint
from shiftpoint import bands, topology
from tests.sweep.samples import (
    CHANNELS,
    CURVES,
    EVENTS,
    MATRIX,
    PAIR,
    PARTS,
    PATHS,
    POINTS,
    TOGETHER,
    WAVE,
)
from tests.sweep.subject import (
    DEFAULT,
    UNITS,
    Subject,
    cost,
    finder,
    first_alarm,
    indices,
    method_of,
    monitor,
    prior,
    shares,
)

RECIPE = ("delay", "embedding", "max_scale", "bins", "layers", "power", "grid", "max_memory")


@cache
def predictor():
    return topology.StatePredictor(stride=10).fit(CHANNELS, TOGETHER, validate=False)


def transformed(target, data, options):
    return target(**options).fit_transform(data)


def time_band():
    return shiftpoint.band(CURVES)


def path_band():
    return bands.path_band(PATHS)


ARRAYS = [
    finder("detect columns", DEFAULT - {"steps", "ties"} | {"columns"}, PAIR),
    finder("offline.e_divisive columns", UNITS | {"gaps", "flat", "columns"}, PAIR),
    finder("bayes.posterior columns", UNITS | {"gaps", "flat", "columns"}, PAIR),
    finder(
        "offline.segment columns",
        UNITS | {"gaps", "flat", "columns"},
        PAIR,
        model="meanvar",
        penalty=90,
    ),
    finder("models.Regression", {"gaps", "scale"}, PAIR, via=cost),
    finder(
        "models.NormalInvWishart",
        {"gaps"},
        PAIR,
        via=prior,
        mu=[40, 30],
        k=0.01,
        df=4,
        scale=9 * np.eye(2),
    ),
    Subject("events.detect", EVENTS, answer=indices, promises=UNITS),
    Subject("events.detect sequential", EVENTS, {"method": "sequential"}, indices, promises=UNITS),
    Subject("events.prefix_statistics", EVENTS, answer=attrgetter("z"), promises={"scale"}),
    Subject("events.similarity", EVENTS, {"y": EVENTS[::2] + 1}, attrgetter("synchrony")),
    Subject("events.bootstrap", EVENTS, answer=shares, promises={"scale"}),
    Subject("topology.detect", CHANNELS, answer=indices, promises=UNITS | {"flat"}),
    Subject(
        "topology.features",
        CHANNELS[:60],
        {"stride": 10},
        attrgetter("values"),
        promises=UNITS,
        forwards=RECIPE,
    ),
    Subject(
        "topology.features delay",
        WAVE,
        {"stride": 50, "window": 40, "dissimilarity": "delay"},
        attrgetter("values"),
        promises=UNITS,
        forwards=RECIPE,
    ),
    Subject(
        "topology.labelled_windows",
        CHANNELS,
        {"labels": TOGETHER, "stride": 50},
        lambda parts: parts[1],
    ),
    Subject(
        "topology.persistence", MATRIX, answer=lambda bars: shares(bars[0][:-1]), promises={"scale"}
    ),
    Subject(
        "topology.WindowFeatures", CHANNELS[:75].reshape(3, 25, 6), promises=UNITS, via=transformed
    ),
    Subject(
        "topology.TippingMonitor",
        CHANNELS,
        {"channels": 6, "window": 8},
        first_alarm,
        None,
        UNITS | {"flat"},
        monitor,
    ),
    Subject(
        "topology.StateMonitor",
        CHANNELS[250:400],
        {},
        first_alarm,
        None,
        UNITS,
        lambda target, data, options: monitor(target, data, {"predictor": predictor()} | options),
    ),
    Subject(
        "topology.StatePredictor.predict",
        CHANNELS,
        answer=attrgetter("states"),
        promises=UNITS,
        via=method_of(predictor),
    ),
    Subject(
        "topology.StatePredictor.fit",
        CHANNELS,
        {"labels": TOGETHER, "validate": False},
        lambda fitted: fitted.predict(CHANNELS).states,
        promises=UNITS,
        via=method_of(partial(topology.StatePredictor, stride=10), fresh=True),
    ),
    Subject("band", CURVES, answer=lambda band: band.scores, promises=UNITS),
    Subject("bands.path_band", PATHS, answer=lambda band: shares(band.scores), promises=UNITS),
    Subject("bands.rank", CURVES, answer=lambda ranks: shares(ranks.scores), promises=UNITS),
    *(
        Subject(
            f"band {name}",
            CURVES,
            {"method": name},
            lambda band: len(band.to_frame()),
            promises=UNITS,
        )
        for name in ("envelope", "pointwise")
    ),
    *(
        Subject(
            f"bands.path_band {name}",
            PATHS[:20, ::3],
            {"method": name},
            lambda band: band.contains(band.ensemble.values),
            promises={"scale"},
        )
        for name in ("delta_ball", "hull", "kde", "ellipsoids")
    ),
    *(
        Subject(f"bands.distances {name}", CURVES, {"metric": name}, shares, promises=UNITS)
        for name in ("time", "hausdorff")
    ),
    Subject("bands.as_ensemble", CURVES, answer=attrgetter("values")),
    Subject("bands.compress", CURVES, answer=shares, promises={"scale"}),
    Subject("bands.distances", CURVES, answer=shares, promises=UNITS),
    Subject("bands.modified_band_depth", CURVES, promises=UNITS),
    Subject(
        "bands.TimeBand.check", CURVES[0], answer=attrgetter("pvalue"), via=method_of(time_band)
    ),
    Subject("bands.TimeBand.contains", CURVES[0], via=method_of(time_band)),
    Subject(
        "bands.PathBand.check", PATHS[0], answer=attrgetter("pvalue"), via=method_of(path_band)
    ),
    Subject(
        "bands.BandMonitor",
        CURVES[0],
        {},
        len,
        via=lambda target, data, options: monitor(target, data, {"band": time_band()} | options),
    ),
    *(
        Subject(f"bands.{name}", MATRIX, answer=shares, promises={"scale"})
        for name in ("distance_depth", "local_depth", "neighbour_score", "pseudo_density")
    ),
    Subject(
        "bands.density_region",
        POINTS,
        answer=lambda region: region.contains(region.points),
        promises=UNITS,
    ),
    Subject(
        "bands.walther_region",
        POINTS,
        {"radius": 10},
        lambda region: len(region.points),
        promises={"offset"},
    ),
    Subject("bands.Region.contains", POINTS, via=method_of(lambda: bands.density_region(POINTS))),
    Subject(
        "bands.regression_interval",
        POINTS[:, 0],
        {"y": POINTS[:, 1]},
        attrgetter("upper"),
        promises=UNITS,
    ),
    Subject("bands.nearest_on_simplex", PARTS, promises={"offset", "any shape"}),
    Subject("bands.ternary_xy", PARTS, promises={"scale", "any shape"}),
    Subject("bands.unit_radius", PARTS, promises={"scale", "any shape"}),
    *(
        Subject(f"metrics.{name}", EVENTS[:9], {"true": EVENTS[:5].astype(int).tolist(), **more})
        for name, more in {"f1": {}, "covering": {"n": 10_000}, "hausdorff": {}}.items()
    ),
]
