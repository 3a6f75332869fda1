"""`persistence` beside ripser.py, and `features` beside giotto-tda."""

import numpy as np

from benchmarks.harness import peers
from benchmarks.harness.races import results, row
from benchmarks.harness.settings import scaled, some
from benchmarks.harness.timing import best_time
from shiftpoint import simulate, topology

WINDOW = 25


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


def same_bars(ours, theirs):
    return all(
        one.tolist() == sorted(other.tolist())
        for pair in zip(ours, theirs, strict=True)
        for one, other in zip(*pair, strict=True)
    )


def beside_ripser():
    from ripser import ripser

    def compare(kind, n, count):
        inputs = matrices(kind, n, count)
        ours = best_time(lambda: [topology.persistence(each) for each in inputs])
        theirs = best_time(lambda: [ripser(x, 2, distance_matrix=True)["dgms"] for x in inputs])
        work, size = f"`persistence`, {kind}", f"{count} matrices of {n} points"
        return row(work, size, peers.named("ripser"), ours, theirs, same_bars, 10)

    sizes = some([(20, 200), (50, 40), (100, 8)])
    return results(compare(kind, *size) for kind in ("article", "white noise") for size in sizes)


def nine_features(runs):
    return np.concatenate([topology.features(run, columns="article").values for run in runs])


def beside_giotto():
    def agree(ours, theirs):
        # Its amplitudes are on a grid fitted to the whole batch, so only the rest are compared.
        return np.allclose(ours[:, 3:], np.array(theirs)[:, 3:], atol=1e-3)

    peer = peers.named("giotto-tda")
    runs = simulate.kuramoto_runs(runs=scaled(20)).signal[:, 480:554]
    ours = best_time(lambda: nine_features(runs))
    theirs = peers.ask("giotto-tda", "features", runs)
    work, size = "`features`, the article's nine", f"{len(ours.answer):,} windows of 50 channels"
    return results([row(work, size, peer, ours, theirs, agree, 20)])
