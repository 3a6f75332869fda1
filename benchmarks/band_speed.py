"""Bands, depths and distances beside their peers."""

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist, squareform
from skfda import FDataGrid
from skfda.exploratory.depth import ModifiedBandDepth
from skfda.exploratory.visualization import Boxplot
from statsmodels.graphics.functional import banddepth, fboxplot

from benchmarks.band_coverage import mixture
from benchmarks.harness.peers import named
from benchmarks.harness.races import results, row
from benchmarks.harness.settings import some
from benchmarks.harness.timing import best_time
from shiftpoint import bands

UNCALIBRATED = "its band is not calibrated"


def cases(curves):
    """Each case's work, peer, our call, their call, and the test that the answers agree."""
    # Without ties, which the peers break as the order falls.
    one = curves[..., 1] + np.random.default_rng(0).random(curves.shape[:2])
    grid, points = FDataGrid(one), bands.compress(curves)

    def edges():
        fitted = bands.band(one)
        return fitted.lower, fitted.upper

    def depth():
        return bands.modified_band_depth(one)

    def alike(ours, theirs):  # scikit-fda weights the times by Simpson's rule
        return np.corrcoef(ours, theirs)[0, 1] > 0.999

    band, modified = "`band` with its edges", "`modified_band_depth`"
    yield band, "scikit-fda", edges, lambda: Boxplot(grid), UNCALIBRATED
    yield band, "statsmodels", edges, lambda: fboxplot(one, ax=Figure().subplots()), UNCALIBRATED
    yield modified, "statsmodels", depth, lambda: banddepth(one), np.allclose
    yield modified, "scikit-fda", depth, lambda: ModifiedBandDepth()(grid), alike
    yield (
        *("`distances` of 60 coordinates", "scipy"),
        lambda: bands.distances(points, metric="time"),
        lambda: pdist(points.reshape(len(points), -1), "sqeuclidean"),
        lambda ours, theirs: np.array_equal(ours, squareform(theirs)),
    )


def beside_peers():
    rows = [
        row(work, f"{n:,} curves", named(peer), best_time(ours), best_time(theirs), agree)
        for n in some([100, 1000, 10_000])
        for work, peer, ours, theirs, agree in cases(mixture(n, np.random.default_rng(n)))
    ]
    return results(sorted(rows, key=lambda cells: (cells[0], cells[2])))
