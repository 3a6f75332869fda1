"""rustures' search with the Gaussian kernel."""

from rustures import KernelCPD

from benchmarks.harness.clock import best_time


def rbf(x, penalty, gamma):
    return best_time(lambda: KernelCPD(gamma=gamma).fit_predict(x, pen=penalty)[:-1])
