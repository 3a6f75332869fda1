"""Every detector with a stream that suits it. A new one adds a line here, and a saved state:

python -m tests.online.detectors NAME

That never replaces a state: later versions must open them all.
"""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np

from shiftpoint import band, bayes, models, online, topology
from shiftpoint.online.statistics.registry import STATISTICS
from shiftpoint.online.storage import FORMAT_VERSION

STATES = Path(__file__).with_name("states")
SAVED_AT = 700


def stream(kind, n=1500, seed=0):
    """Values with two changes and some gaps."""
    rng, high = np.random.default_rng(seed), (np.arange(n) % 1500 + 100) // 450 == 2
    shocks = rng.normal(size=n + 1)
    values = {
        "any": lambda: (shocks[1:] + 0.6 * shocks[:-1]) * (1 + high) + 3 * high,
        "weekly": lambda: shocks[1:] + 3 * high + np.resize([0, 0, 0, 0, 0, 9, 9], n),
        "counts": lambda: rng.poisson(4 + 5 * high),
        "positive": lambda: 0.001 + rng.exponential(1 + 5 * high),
        "binary": lambda: rng.random(n) < 0.2 + 0.6 * high,
        "rows": lambda: rng.normal(size=(n, 3)) + 3 * high[:, None],
        "channels": lambda: rng.normal(size=(n, 6)) + 3 * (high * shocks[1:])[:, None],
    }[kind]()
    return np.where(rng.random(n) < 0.02, np.nan, values.T).T


def model(name, **options):
    return lambda: online.ChangePointModel(name, **options), STATISTICS[name].data


def band_monitor():
    return band(np.random.default_rng(1).normal(size=(9, 1500, 3)).round(1)).monitor()


@cache
def predictor():
    labels = (np.arange(1500) + 100) // 450 == 2
    return topology.StatePredictor(stride=3).fit(stream("channels", seed=9), labels, validate=False)


NORMAL = {"baseline": 0, "sigma": 1.2}
AUTOREGRESSION = models.BayesianRegression([0, 0], np.eye(2), design="ar", outlier_probability=0.01)
WISHART = models.NormalInvWishart([0, 0, 0], 0.1, 5, np.eye(3))

DETECTORS = {
    "monitor": (online.Monitor, "any"),
    "monitor-period": (lambda: online.Monitor(period=7), "weekly"),
    **{name: model(name) for name in STATISTICS},
    "replay": model("mann_whitney", restart="replay", threshold=2.9, window=60),
    "unbounded": model("student", window=None, arl0=20_000),
    "cusum": (lambda: online.Cusum(**NORMAL), "any"),
    "cusum-poisson": (lambda: online.Cusum("poisson", baseline=4), "counts"),
    "cusum-learnt": (online.Cusum, "any"),
    "ewma": (lambda: online.Ewma(**NORMAL, limits="exact"), "any"),
    "shiryaev-roberts": (lambda: online.ShiryaevRoberts("gamma", baseline=1), "positive"),
    "shiryaev": (lambda: online.Shiryaev(**NORMAL, side="rise"), "any"),
    "focus": (lambda: online.Focus(sigma=1.2), "any"),
    "focus-bernoulli": (lambda: online.Focus("bernoulli", baseline=0.2), "binary"),
    "focus-learnt": (online.Focus, "any"),
    "bocpd": (bayes.Bocpd, "any"),
    "bocpd-normal": (lambda: bayes.Bocpd(models.NormalGamma(), max_hypotheses=32), "any"),
    "bocpd-poisson": (
        lambda: bayes.Bocpd(models.PoissonGamma(), hazard=bayes.Logistic(), max_hypotheses=32),
        "counts",
    ),
    "bocpd-lags": (lambda: bayes.Bocpd(AUTOREGRESSION, max_hypotheses=32), "any"),
    "bocpd-rows": (lambda: bayes.Bocpd(WISHART, max_hypotheses=32), "rows"),
    "bocpd-process": (lambda: bayes.Bocpd("argp"), "any"),
    "band": (band_monitor, "rows"),
    "states": (lambda: topology.StateMonitor(predictor()), "channels"),
    "tipping": (lambda: topology.TippingMonitor(6, window=8), "channels"),
    "streams": (online.Streams, "any"),
}


def save_states(names):
    folder = STATES / f"version-{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    for name in names:
        make, kind = DETECTORS[name]
        if not (folder / f"{name}.state").exists():
            detector, values = make(), stream(kind).round(3)
            detector.update_many(values[:SAVED_AT])
            detector.save(folder / f"{name}.state")
            rest = values[SAVED_AT : SAVED_AT + 300]
            alarms = [(each.index, each.change_index) for each in detector.update_many(rest)]
            given = [None if np.isnan(x).all() else x.tolist() for x in rest]
            then = {"values": given, "alarms": alarms}
            (folder / f"{name}.json").write_text(json.dumps(then) + "\n")


if __name__ == "__main__":
    save_states(sys.argv[1:])
