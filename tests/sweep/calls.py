"""What takes no array as its first argument, and so has only its options swept."""

from functools import cache, partial
from pathlib import Path

import polars as pl

import shiftpoint
from shiftpoint import bands, bayes, effects, events, models, offline, online, topology
from tests.sweep.arrays import path_band, time_band
from tests.sweep.samples import (
    CAUSES,
    CHANNELS,
    CURVES,
    EVENTS,
    MATRIX,
    STEP,
    TOGETHER,
)
from tests.sweep.subject import Subject, function, method_of


def trained(target, data, options):
    return target(**options).fit(CHANNELS, TOGETHER, validate=False).predict(data)


def rate_changes():
    return events.detect(EVENTS)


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
