"""ruptures' compiled search, with the linear kernel."""

import math

from ruptures import KernelCPD

from benchmarks.harness.clock import best_time


def penalised(x, penalty):
    return best_time(lambda: KernelCPD(min_size=1).fit_predict(x, pen=penalty)[:-1])


def counted(x, changes):
    return best_time(lambda: KernelCPD(min_size=1).fit(x).predict(n_bkps=changes)[:-1])


def usual(x):
    """With the penalty 3 d ln n, since it has no default."""
    penalty = 3 * x.shape[1] * math.log(len(x))
    return best_time(lambda: KernelCPD().fit(x).predict(pen=penalty)[:-1])
