"""Time `topology` on one thread: python -m benchmarks.topology_speed CASE ...

ripser      `persistence` beside ripser.py, a call for each matrix
giotto      `features` beside giotto-tda, whose environment's interpreter --python names
article     the article's 195,200 windows, and the peak memory
interfaces  the other ways in

The exit status is 1 if answers differ or a target is missed.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from shiftpoint import simulate, topology

WINDOW = 25


def timed(function, repeats=3):
    """The least CPU seconds, and the answer."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        answer = function()
        seconds.append(time.process_time() - start)
    return min(seconds), answer


def report(name, count, ours, theirs, agree, target):
    verdict = ("agree" if agree else "DIFFER") + (
        ", met" if theirs >= target * ours else ", MISSED"
    )
    times = f"{1e3 * ours / count:8.3f} ms against {1e3 * theirs / count:8.3f} ms"
    print(f"{name:<26}{times}: {theirs / ours:5.1f} times, target {target}; {verdict}", flush=True)
    return agree and theirs >= target * ours


def matrices(kind, n, count):
    """Rounded to float32, in which ripser.py works, so that the answers can be equal."""
    rng = np.random.default_rng(n)
    windows = rng.normal(size=(count, WINDOW, n))
    if kind == "article":
        runs = simulate.kuramoto_runs(runs=count, channels=n, rng=rng).signal
        starts = rng.integers(0, runs.shape[1] - WINDOW, count)
        windows = [run[start : start + WINDOW] for run, start in zip(runs, starts, strict=True)]
    halves = (np.triu(1 - np.corrcoef(window.T), 1).astype(np.float32) / 2 for window in windows)
    return [(half + half.T).astype(np.float64) for half in halves]


def ripser(options):
    from ripser import ripser as peer

    def compare(kind, n, count):
        inputs = matrices(kind, n, count)
        ours, mine = timed(lambda: [topology.persistence(each) for each in inputs])
        theirs, its = timed(
            lambda: [peer(each, 2, distance_matrix=True)["dgms"] for each in inputs]
        )
        agree = all(
            one.tolist() == sorted(other.tolist())
            for pair in zip(mine, its, strict=True)
            for one, other in zip(*pair, strict=True)
        )
        return report(f"{n} points, {kind}", count, ours, theirs, agree, 10)

    sizes = (20, 400), (50, 60), (100, 12)
    passed = [compare(kind, *size) for size in sizes for kind in ("article", "white noise")]
    return all(passed)


def nine_features(runs):
    return np.concatenate([topology.features(run, columns="article").values for run in runs])


def giotto(options):
    runs = simulate.kuramoto_runs(runs=20).signal[:, 480:554]
    ours, mine = timed(lambda: nine_features(runs))
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "runs.npy"), Path(folder, "features.npy")
        np.save(files[0], runs)
        script = Path(__file__).with_name("topology_giotto.py")
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        theirs = float(subprocess.check_output([options.python, script, *files], env=one_thread))
        its = np.load(files[1])
    # Its amplitudes are on a grid fitted to the whole batch, so only the rest can be compared.
    agree = np.allclose(mine[:, 3:], its[:, 3:], atol=1e-3)
    return report("window of 50 channels", len(mine), ours, theirs, agree, 20)


def article(options):
    runs = simulate.kuramoto_runs().signal
    nine_features(runs[:1])
    seconds, table = timed(lambda: nine_features(runs), repeats=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"{len(table):,} windows to {table.shape[1]} features: {seconds:.1f} s, {peak:.2f} GB")
    return seconds <= 30 and peak < 1


def interfaces(options):
    import polars as pl

    data = simulate.kuramoto_runs(runs=10)
    predictor = topology.StatePredictor(stride=1).fit(data.signal, data.labels, validate=False)
    rows = np.concatenate(data.signal)
    frame, windows = pl.DataFrame(rows), topology.labelled_windows(data.signal, data.labels)[0]

    def one_by_one(monitor):
        return [monitor.update(row) for row in rows[:2000]]

    cases = {
        "features, array": lambda: topology.features(rows),
        "features, data frame": lambda: topology.features(frame),
        "WindowFeatures": lambda: topology.WindowFeatures().transform(windows),
        "predict": lambda: predictor.predict(rows),
        "StateMonitor.update_many": lambda: topology.StateMonitor(predictor).update_many(rows),
        "StateMonitor.update": lambda: one_by_one(topology.StateMonitor(predictor)),
        "detect": lambda: topology.detect(rows),
        "TippingMonitor.update_many": lambda: topology.TippingMonitor(50).update_many(rows),
        "TippingMonitor.update": lambda: one_by_one(topology.TippingMonitor(50)),
    }
    for name, case in cases.items():
        count = 2000 if name.endswith("update") else len(rows)
        print(
            f"{name:<28}{1e6 * timed(case, 2)[0] / count:7.1f} µs a row of 50 channels", flush=True
        )
    return True


if __name__ == "__main__":
    cases = {each.__name__: each for each in (ripser, giotto, article, interfaces)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("cases", nargs="+", choices=cases)
    parser.add_argument("--python", default=".venv-giotto/bin/python")
    options = parser.parse_args()
    with threadpool_limits(1):
        passed = [cases[name](options) for name in options.cases]
    sys.exit(int(not all(passed)))
