"""scikit-fda's band and depth, without making its grid."""

from skfda import FDataGrid
from skfda.exploratory.depth import ModifiedBandDepth
from skfda.exploratory.visualization import Boxplot

from benchmarks.harness.clock import best_time


def band(curves):
    grid = FDataGrid(curves)
    return best_time(lambda: Boxplot(grid).central_envelope)


def depth(curves):
    grid = FDataGrid(curves)
    return best_time(lambda: ModifiedBandDepth()(grid))
