"""What takes one series, stored or as a stream."""

from operator import attrgetter

import numpy as np

import shiftpoint
from shiftpoint import models, online
from shiftpoint.online.statistics.registry import STATISTICS
from tests.sweep.samples import (
    CHANGE,
    FLAGS,
    STEP,
    WAVE,
)
from tests.sweep.subject import (
    DEFAULT,
    TEXTBOOK,
    UNITS,
    Subject,
    cost,
    finder,
    first_alarm,
    indices,
    method_of,
    monitor,
    prior,
    watcher,
)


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


CHART = ("baseline", "sigma", "arl0", "threshold", "side", "shape", "exposure", "rng")
CHARTS = ("Cusum", "Ewma", "Focus", "Shiryaev", "ShiryaevRoberts")
PENALTIES = {"mean": 900, "line": 900, "median": 60, "poisson": 40, "meanvar": 60, "rbf": 5}
UNITLESS = {"meanvar": UNITS, "rbf": UNITS, "poisson": set()}

SERIES = [
    finder("detect", DEFAULT),
    finder("detect independent", DEFAULT, independent=True),
    finder("detect_many", DEFAULT, answer=of_each, via=one_of_many),
    finder("bayes.posterior", DEFAULT),
    finder("bayes.fit", {"gaps"}, model=models.NormalGamma(m=40, r=0.01)),
    finder("bayes.posterior poisson", TEXTBOOK, model=models.PoissonGamma(rate=0.02)),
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
    finder("models.Custom", {"offset"}, via=cost, cost=lambda rows: len(rows) * np.ptp(rows / 999)),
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
        "impact poisson",
        STEP,
        {"start": CHANGE, "family": "poisson"},
        lambda found: found.pvalue < 1e-3,
        True,
        {"gaps"},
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
