"""Every public callable, with ordinary arguments and what it promises of awkward ones."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from operator import attrgetter
from pathlib import Path

import numpy as np
import polars as pl

import shiftpoint
from shiftpoint import bands, bayes, effects, events, models, offline, online, topology
from shiftpoint.online.statistics.registry import STATISTICS
from tests.sweep.samples import (
    CAUSES,
    CHANGE,
    CHANNELS,
    CURVES,
    EVENTS,
    FLAGS,
    MATRIX,
    PAIR,
    PARTS,
    PATHS,
    POINTS,
    STEP,
    TOGETHER,
    WAVE,
)

UNITS = {"offset", "scale"}
TEXTBOOK = {"gaps", "flat", "steps"}
DEFAULT = UNITS | TEXTBOOK | {"outlier", "ties"}


def function(target, data, options):
    return target(**options) if data is None else target(data, **options)


def monitor(target, data, options):
    return target(**options).update_many(data)


def cost(target, data, options):
    return offline.segment(data, target(**options), n_changes=1)


def prior(target, data, options):
    return bayes.posterior(data, target(**options))


def method_of(owner, *, fresh=False):
    """Call a method on what `owner` makes."""
    owner = owner if fresh else cache(owner)
    return lambda target, data, options: function(partial(target, owner()), data, options)


@dataclass(frozen=True)
class Subject:
    """A public callable, named as users import it, and a word if it stands here twice.

    `data` is its first argument, and `answer` takes from a result the numbers to compare, which
    are `truth` if that is known. `promises` names the kinds of awkward data under which the answer
    has to be right. Under the others, a whole result or a refusal will do.
    """

    name: str
    data: object = None
    options: dict = field(default_factory=dict)
    answer: Callable = np.asarray
    truth: object = None
    promises: set = field(default_factory=set)
    via: Callable = function
    forwards: tuple = ()

    def __call__(self, data, /, **options):
        return self.via(self.target, data, self.options | options)

    def __str__(self):
        return self.name.replace(" ", ":")

    @property
    def target(self):
        return attrgetter(self.name.split()[0])(shiftpoint)

    @property
    def parameters(self):
        """The default of each option, with those that it `forwards` to another callable."""
        own = list(inspect.signature(self.target).parameters.values())
        own = [each for each in own if each.name != "self"]
        is_first = self.data is not None and self.via not in (monitor, cost, prior)
        named = {
            each.name: each.default for each in own[is_first:] if each.kind != each.VAR_KEYWORD
        }
        return dict.fromkeys(self.forwards) | named


def indices(result):
    return result.indices.tolist()


def first_alarm(alarms):
    return [alarm.change_index for alarm in alarms[:1]]


def shares(values):
    """Numbers without their unit."""
    values = np.asarray(values, dtype=float)
    return values / (np.abs(values).max(initial=0) or 1)


def finder(name, promises, data=STEP, answer=indices, via=function, forwards=(), **options):
    return Subject(name, data, options, answer, [CHANGE], promises, via, forwards)


def watcher(name, promises, data=STEP, forwards=(), **options):
    return finder(name, promises, data, first_alarm, monitor, forwards, **options)


def of_each(panel):
    if panel.errors:
        raise shiftpoint.InputError(str(next(iter(panel.errors.values()))))
    return indices(next(iter(panel.values())))


def one_of_many(target, data, options):
    panel = target({"only": data}, **options)
    of_each(panel)
    return panel


@models.op
def log_density(statistics, x):
    return -(((x - statistics[1] / statistics[0]) / 10) ** 2) / 2


@models.op
def absorb(statistics, x):
    statistics[0] += 1
    statistics[1] += x


@cache
def predictor():
    return topology.StatePredictor(stride=10).fit(CHANNELS, TOGETHER, validate=False)


def trained(target, data, options):
    return target(**options).fit(CHANNELS, TOGETHER, validate=False).predict(data)


def transformed(target, data, options):
    return target(**options).fit_transform(data)


CHART = ("baseline", "sigma", "arl0", "threshold", "side", "shape", "exposure", "rng")
CHARTS = ("Cusum", "Ewma", "Focus", "Shiryaev", "ShiryaevRoberts")
RECIPE = ("delay", "embedding", "max_scale", "bins", "layers", "power", "grid", "max_memory")
PENALTIES = {"mean": 900, "line": 900, "median": 60, "poisson": 40, "meanvar": 60, "rbf": 5}
UNITLESS = {"meanvar": UNITS, "rbf": UNITS, "poisson": set()}

SERIES = [
    finder("detect", DEFAULT),
    finder("detect independent", DEFAULT, independent=True),
    finder("detect_many", DEFAULT, answer=of_each, via=one_of_many),
    finder("bayes.posterior", DEFAULT),
    finder("bayes.fit", {"gaps"}, model=models.NormalGamma(m=40, r=0.01)),
    finder("effects.single_change", DEFAULT),
    finder("effects.single_change normal", UNITS | TEXTBOOK, family="normal"),
    finder("effects.single_change poisson", TEXTBOOK, family="poisson"),
    finder("effects.single_change binomial", TEXTBOOK, family="binomial", exposure=100),
    finder("offline.e_divisive", DEFAULT),
    finder("offline.e_agglomerative", UNITS | {"flat", "steps"}, block_size=20),
    finder("offline.segment rank", DEFAULT, model="rank", penalty=40),
    *(
        finder(
            f"offline.segment {name}",
            TEXTBOOK | UNITLESS.get(name, {"offset"}),
            model=name,
            penalty=price,
        )
        for name, price in PENALTIES.items()
    ),
    finder("offline.binary_segmentation", TEXTBOOK | {"offset"}, penalty=900),
    finder(
        "offline.penalty_path",
        UNITS | TEXTBOOK,
        answer=lambda path: indices(path[min(len(path) - 1, 1)].changes),
        max_changes=2,
    ),
    finder(
        "online.ChangePointModel.test",
        DEFAULT,
        via=method_of(online.ChangePointModel),
        n_resamples=99,
    ),
    *(
        finder(f"models.{name}", {"gaps"} | UNITS, via=cost)
        for name in ("Mean", "Line", "MeanVar", "Median", "Rank", "Rbf")
    ),
    finder("models.Poisson", {"gaps", "scale"}, via=cost),
    Subject("models.Autoregression", STEP, answer=indices, promises=UNITS, via=cost),
    finder("models.Custom", {"offset"}, via=cost, cost=lambda rows: len(rows) * np.ptp(rows / 2)),
    finder("models.NormalGamma", {"gaps", "flat"}, via=prior, m=40, r=0.01),
    finder("models.NormalInvGamma", {"gaps", "flat"}, via=prior, m=40, v=100),
    finder("models.NormalInvChiSquared", {"gaps", "flat"}, via=prior, m=40, k=0.01),
    finder("models.PoissonGamma", TEXTBOOK, via=prior, rate=0.02),
    finder("models.GammaGamma", {"gaps"}, via=prior, shape=50),
    finder("models.BetaBinomial", TEXTBOOK, via=prior, trials=100),
    finder("models.BetaBernoulli", {"gaps"}, FLAGS, via=prior),
    finder("models.BayesianRegression", {"gaps"}, via=prior, m0=[40, 0], V0=[[100, 0], [0, 1]]),
    finder(
        "models.CustomPrior",
        {"gaps"},
        via=prior,
        prior=[0.01, 0.4],
        log_density=log_density,
        absorb=absorb,
    ),
    Subject("models.AutoregressiveGP", STEP[90:150], answer=indices, via=prior),
    Subject(
        "impact", STEP, {"start": CHANGE}, lambda found: found.pvalue < 1e-3, True, UNITS | {"gaps"}
    ),
    Subject(
        "effects.interrupted_series",
        STEP,
        {"start": CHANGE},
        lambda found: found.pvalue < 1e-3,
        True,
        UNITS | {"gaps"},
    ),
    Subject(
        "waves",
        WAVE,
        answer=lambda found: [round(w.peak, -1) for w in found],
        truth=[80],
        promises={"gaps", "flat", "outlier"},
    ),
    Subject("events.exceedances", STEP, answer=len, promises=UNITS),
    Subject(
        "online.tune",
        STEP,
        {"changes": [CHANGE], "detector": online.Cusum(baseline=20, sigma=3), "n_resamples": 2},
        attrgetter("costs"),
    ),
]

MONITORS = [
    watcher("Monitor", DEFAULT),
    watcher("Monitor weekly", DEFAULT, period=7),
    watcher("bayes.Bocpd", DEFAULT),
    watcher("bayes.Bocpd normal", {"gaps", "flat"}, model=models.NormalGamma(m=40, r=0.01)),
    watcher("online.Streams", DEFAULT),
    *(
        Subject(
            f"online.ChangePointModel {name}",
            FLAGS if statistic.data == "binary" else STEP,
            {"statistic": name},
            first_alarm,
            promises={"flat", "scale", "offset"} if statistic.data == "any" else set(),
            via=monitor,
        )
        for name, statistic in STATISTICS.items()
    ),
    *(
        Subject(f"online.{name}", STEP, {}, first_alarm, None, UNITS | {"flat"}, monitor, CHART)
        for name in CHARTS
    ),
    *(
        Subject(
            f"online.{name} poisson",
            STEP,
            {"family": "poisson", "baseline": 20, **more},
            first_alarm,
            None,
            {"gaps"},
            monitor,
            CHART,
        )
        for name, more in {"Cusum": {}, "Focus": {"threshold": 9}}.items()
    ),
]


def time_band():
    return shiftpoint.band(CURVES)


def path_band():
    return bands.path_band(PATHS)


def rate_changes():
    return events.detect(EVENTS)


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


def cusum():
    return online.Cusum(baseline=0, sigma=1)


def panel():
    return shiftpoint.detect_many({"a": STEP, "b": STEP[::-1], "c": STEP + 1})


def with_made(**makers):
    """Call with arguments that take work to make."""
    made = cache(lambda: {name: make() for name, make in makers.items()})
    return lambda target, data, options: target(**(made() | options))


def call(name, via=function, forwards=(), /, **options):
    return Subject(name, options=options, via=via, forwards=forwards)


RUNS = pl.DataFrame({"plan": list("AABB"), "run": 1, "day": [0, 1] * 2, "y": [3, 5, 2, 7]})
TRIAL = pl.DataFrame({"treatment": ["old", "new"] * 20, "cure": ["no", "yes", "yes", "no"] * 10})
TABLE = Path(__file__).with_name("table.csv")
READING = tuple(shiftpoint.io.ReadOptions.__annotations__)
CAUSAL = method_of(partial(effects.CausalModel, CAUSES))
SIMILAR = method_of(lambda: events.similarity(EVENTS, EVENTS + 1))

OTHERS = [
    call("gate", with_made(results=panel), fail_on="rise"),
    call("panel.tree", with_made(changes=panel)),
    call("panel.Tree.cut", method_of(lambda: shiftpoint.panel.tree(panel())), n_groups=2),
    call("to_html", with_made(result=lambda: shiftpoint.detect_many({"none": [None]}))),
    call("report.to_markdown", with_made(result=panel)),
    call("read", function, READING, path=TABLE),
    call("io.read_table", path=TABLE),
    call("load", path=Path(__file__).parents[1] / "online/states/version-1/cusum.state"),
    call("offline.PenaltyPath.at", method_of(lambda: offline.penalty_path(STEP)), penalty=900),
    call("online.Cusum.run_length", method_of(cusum)),
    call("online.Cusum.alarm_chance", method_of(cusum), within=10),
    call("online.Cusum.rebased", method_of(cusum), baseline=1),
    call("online.Cusum.update", method_of(lambda: online.Cusum("poisson", baseline=2)), x=1),
    call("online.Streams.update", method_of(online.Streams, fresh=True), x=1),
    call("online.Streams.update_many", method_of(online.Streams, fresh=True), xs=[1, 2]),
    call("online.ChangePointModel.threshold_at", method_of(online.ChangePointModel), length=50),
    call("bayes.Bocpd.forecast", method_of(lambda: bayes.Bocpd(models.NormalGamma()))),
    call(
        "bayes.Logistic", lambda target, _, options: bayes.posterior(STEP, hazard=target(**options))
    ),
    call("events.null_tails", m=4, value=12.0),
    call("events.RateChanges.forecast", method_of(rate_changes), horizon=10),
    call("events.RateChanges.contrast", method_of(rate_changes), n_resamples=19),
    call("events.PrefixStatistics.pvalue", method_of(lambda: events.prefix_statistics(EVENTS))),
    call("events.Similarity.score", SIMILAR, index="filter"),
    call("events.Similarity.distance", SIMILAR, index="filter"),
    call("effects.CausalModel", variables=CAUSES),
    call(
        "effects.CausalModel.from_data", graph={"treatment": [], "cure": ["treatment"]}, data=TRIAL
    ),
    call("effects.CausalModel.query", CAUSAL, target="cure"),
    call("effects.CausalModel.effect", CAUSAL, target="cure", do={"treatment": "new"}),
    call(
        "topology.StatePredictor",
        lambda target, _, options: trained(target, CHANNELS, options),
        stride=10,
    ),
    call(
        "topology.Diagrams.features",
        method_of(lambda: topology.persistence(MATRIX)),
        columns="article",
    ),
    call("bands.TimeBand.at", method_of(time_band), level=0.5),
    call("bands.TimeBand.overlap", with_made(self=time_band, other=time_band)),
    call("bands.PathBand.separation", with_made(self=path_band, other=path_band)),
    call("bands.Ranking.central", method_of(lambda: bands.rank(CURVES)), level=0.5),
    call("bands.agents_to_counts", agents={"tI": [0, 0.5, None], "tR": [2, None, None]}),
    call("bands.ensembles", table=RUNS, by="plan"),
    call("bands.simplex_corners", p=3),
    call("simulate.steps"),
    call("simulate.outbreaks"),
    call("simulate.poisson_process"),
    call("simulate.hawkes"),
    call("simulate.kuramoto", n=10, channels=4),
    call("simulate.kuramoto_runs", n=10, channels=4, runs=2),
    call("simulate.sir", n=3),
    call("simulate.sir_agents", steps=5),
]

WITH_DATA = SERIES + MONITORS + ARRAYS
SUBJECTS = WITH_DATA + OTHERS
