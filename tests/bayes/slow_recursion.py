"""The recursion and its models as the textbooks write them, one hypothesis at a time."""

import math

import numpy as np
from scipy import stats
from scipy.special import logsumexp


def regression_density(design, seen, regressors, x, m0, v0, a0, b0):
    """The log density of `x` after the values `seen`, by the normal equations."""
    design = np.reshape(design, (len(seen), len(m0)))
    precision = np.linalg.inv(v0) + design.T @ design
    mean = np.linalg.solve(precision, np.linalg.solve(v0, m0) + design.T @ seen)
    misfit = ((seen - design @ mean) ** 2).sum() + (mean - m0) @ np.linalg.solve(v0, mean - m0)
    shape, rate = a0 + len(seen) / 2, b0 + misfit / 2
    variance = rate / shape * (1 + regressors @ np.linalg.solve(precision, regressors))
    return stats.t.logpdf(x, 2 * shape, regressors @ mean, math.sqrt(variance))


def autoregressive_density(seen, x, covariance, a0, b0):
    """The same for values of mean 0 whose covariance, up to the variance, is `covariance(n)`."""

    def joint(values):
        shape = b0 / a0 * covariance(len(values))
        return stats.multivariate_t.logpdf(values, shape=shape, df=2 * a0) if len(values) else 0.0

    return joint([*seen, x]) - joint(seen)


def run_lengths(n, log_density, chance):
    """The last run-length probabilities and the log evidence, given `log_density(start, t)`."""
    logs = np.zeros(0)
    for t in range(n):
        opened = logsumexp(logs) + math.log(chance) if t else 0.0
        logs = np.append(logs + math.log1p(-chance), opened)
        logs += [log_density(start, t) for start in range(t + 1)]
    return np.exp(logs - logsumexp(logs))[::-1], logsumexp(logs)
