"""fastcpd's search."""

import fastcpd
import numpy as np

from benchmarks.harness.clock import best_time


def mean(x, penalty):
    return _timed(x, penalty, family="mean", variance_estimation=np.eye(x.shape[1]))


def meanvar(x, penalty):
    return _timed(x, penalty, family="meanvariance")


def _timed(x, penalty, **options):
    # Its cost is the negative log-likelihood, half of ours.
    options |= {"beta": penalty / 2, "cost_adjustment": "BIC", "cp_only": True}
    return best_time(lambda: fastcpd.detect(data=x, **options).cp_set)
