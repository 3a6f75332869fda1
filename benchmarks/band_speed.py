"""Bands, depths and distances beside their peers."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist, squareform
from statsmodels.graphics.functional import banddepth, fboxplot

from benchmarks.band_coverage import mixture
from benchmarks.harness.peers import ask, named
from benchmarks.harness.races import results, row
from benchmarks.harness.settings import some
from benchmarks.harness.timing import best_time
from shiftpoint import bands

UNCALIBRATED = "its band is not calibrated"


def cases(curves):
    """Each case's work, peer, our call, their measurement, and the test that the answers agree."""
    # Without ties, which the peers break as the order falls.
    one = curves[..., 1] + np.random.default_rng(0).random(curves.shape[:2])
    points = bands.compress(curves)

    def edges():
        fitted = bands.band(one)
        return fitted.lower, fitted.upper

    def depth():
        return bands.modified_band_depth(one)

    def alike(ours, theirs):  # scikit-fda weights the times by Simpson's rule
        return np.corrcoef(ours, theirs)[0, 1] > 0.999

    band, modified = "`band` with its edges", "`modified_band_depth`"
    boxplot = partial(best_time, lambda: fboxplot(one, ax=Figure().subplots()))
    yield band, "scikit-fda", edges, partial(ask, "scikit-fda", "band", one), UNCALIBRATED
    yield band, "statsmodels", edges, boxplot, UNCALIBRATED
    yield modified, "statsmodels", depth, partial(best_time, lambda: banddepth(one)), np.allclose
    yield modified, "scikit-fda", depth, partial(ask, "scikit-fda", "depth", one), alike
    yield (
        *("`distances` of 60 coordinates", "scipy"),
        lambda: bands.distances(points, metric="time"),
        partial(best_time, lambda: pdist(points.reshape(len(points), -1), "sqeuclidean")),
        lambda ours, theirs: np.array_equal(ours, squareform(theirs)),
    )


def beside_peers():
    rows = [
        row(work, f"{n:,} curves", named(peer), best_time(ours), theirs(), agree)
        for n in some([100, 1000, 10_000])
        for work, peer, ours, theirs, agree in cases(mixture(n, np.random.default_rng(n)))
    ]
    return results(sorted(rows, key=lambda cells: (cells[0], cells[2])))
