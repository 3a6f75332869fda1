"""Time the bands beside their peers on one thread, and check that the answers agree.

python -m benchmarks.band_speed [CURVES ...]

It needs scikit-fda and statsmodels. The peers' bands are not calibrated, so in those rows the
answers are not the same and only the times are compared.
"""

import resource
import sys
import time

import numpy as np
from scipy.spatial.distance import pdist, squareform
from threadpoolctl import threadpool_limits

from benchmarks.band_coverage import mixture
from shiftpoint import bands

ENOUGH_SECONDS = 0.5
"""Runs are repeated for this long, and the fastest counts."""

LONG_SECONDS = 5.0
"""Anything shorter runs three times, since fresh memory makes the first run slow."""

ROW = "{:<20} {:<26} {:>7} {:>10} {:>10} {:>6}  {}"


def fastest(function):
    seconds = []
    while sum(seconds) < (ENOUGH_SECONDS if len(seconds) > 2 else LONG_SECONDS):
        start = time.process_time()
        answer = function()
        seconds.append(time.process_time() - start)
    return 1e3 * min(seconds), answer


def beside_peers(curves):
    """Each case's name, peer, our call, their call, and the test that the answers agree."""
    from matplotlib.figure import Figure
    from skfda import FDataGrid
    from skfda.exploratory.depth import ModifiedBandDepth
    from skfda.exploratory.visualization import Boxplot
    from statsmodels.graphics.functional import banddepth, fboxplot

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

    return [
        ("band in time", "scikit-fda Boxplot", edges, lambda: Boxplot(grid), None),
        (
            "band in time",
            "statsmodels fboxplot",
            edges,
            lambda: fboxplot(one, ax=Figure().add_subplot()),
            None,
        ),
        ("band depth", "statsmodels banddepth", depth, lambda: banddepth(one), np.allclose),
        ("band depth", "scikit-fda", depth, lambda: ModifiedBandDepth()(grid), alike),
        (
            "distances",
            "SciPy pdist",
            lambda: bands.distances(points, metric="time"),
            lambda: pdist(points.reshape(len(points), -1), "sqeuclidean"),
            lambda ours, theirs: np.array_equal(ours, squareform(theirs)),
        ),
    ]


def alone(curves):
    matrix = bands.distances(curves)
    return [
        ("compression", lambda: bands.compress(curves)),
        ("distance depth", lambda: bands.distance_depth(matrix)),
        ("local depth", lambda: bands.local_depth(matrix)),
        ("pseudo-density", lambda: bands.pseudo_density(matrix)),
        ("band, 3 variables", lambda: bands.band(curves)),
        ("path band", lambda: bands.path_band(curves)),
    ]


def main(sizes):
    print("CPU milliseconds on one thread, through the public functions, best of several runs.")
    print(ROW.format("case", "peer", "curves", "ours", "peer", "ratio", ""))
    for _, ours in alone(mixture(50, np.random.default_rng(0))):
        ours()
    ensembles = [mixture(n, np.random.default_rng(n)) for n in sizes]
    # These come first, so that the peers do not count towards the peak of memory.
    for curves in ensembles:
        for name, ours in alone(curves):
            milliseconds = fastest(ours)[0]
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            cells = f"{len(curves):,}", f"{milliseconds:,.1f}", "", "", f"peak so far {peak:.2f} GB"
            print(ROW.format(name, "", *cells), flush=True)
    del ours
    for _, _, ours, theirs, _ in beside_peers(ensembles[0][:50]):
        ours(), theirs()
    for curves in ensembles:
        for name, peer, ours, theirs, agree in beside_peers(curves):
            (own, answer), (other, expected) = fastest(ours), fastest(theirs)
            verdict = "" if agree is None else "agree" if agree(answer, expected) else "DIFFER"
            cells = f"{len(curves):,}", f"{own:,.1f}", f"{other:,.1f}", f"{other / own:.1f}"
            print(ROW.format(name, peer, *cells, verdict), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main([int(size) for size in sys.argv[1:]] or [1000, 10_000])
