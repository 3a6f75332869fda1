"""skchange's searches."""

from skchange import detectors
from skchange.detectors import FPOP, PELT
from skchange.interval_scorers import PoissonCost

from benchmarks.harness.clock import best_time


def mean(x, penalty):
    return best_time(lambda: FPOP(penalty=penalty).fit_predict(x[:, None]))


def poisson(x, penalty):
    return best_time(
        lambda: PELT(PoissonCost(), penalty, min_segment_length=1).fit_predict(x[:, None])
    )


def default(x, detector):
    return best_time(lambda: getattr(detectors, detector)().fit(x).predict(x))
