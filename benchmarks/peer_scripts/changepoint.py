"""The run-length recursions of `changepoint`, without making the detector."""

import changepoint
import numpy as np

from benchmarks.harness.clock import Timing, best_time


def conjugate(x, recent, length, prior, parameters=()):
    values = x if x.ndim > 1 else x.tolist()
    parameters = [np.array(each) if isinstance(each, list) else each for each in parameters]

    def started():
        detector = changepoint.Bocpd(getattr(changepoint, prior)(*parameters), length)
        detector.step(values[0])  # it ignores its first value
        return detector

    return _timed(started, values, recent)


def gaussian_process(x, recent, **options):
    return _timed(lambda: changepoint.ArgpCpd(**options), x.tolist(), recent)


def _timed(make, values, recent):
    """The answer is the probability of a start in the `recent` values."""

    def feed(detector):
        step = detector.step
        for value in values:
            last = step(value)
        return detector, last

    seconds, (_, last) = best_time(feed, prepare=make)
    return Timing(seconds, sum(last[1 : recent + 1]) / sum(last[1:]))
