"""`Focus` beside other programs for its method, and `Monitor` beside river's detectors."""

from functools import partial

import changepoint_online
import focus_cpt
import numpy as np
from river import drift

from benchmarks.harness.peers import named
from benchmarks.harness.races import race, results
from benchmarks.harness.settings import some
from shiftpoint.online import Focus, Monitor

LIMIT = 20.0


def late_step(n):
    """FOCuS reads nearly all of it before its one alarm."""
    return np.random.default_rng([n, 0]).standard_normal(n) + 2.0 * (np.arange(n) >= n - 20)


def our_focus(values):
    return Focus(sigma=1, threshold=LIMIT).update_many(values)[0].index


def our_focus_by_one(values):
    update = Focus(sigma=1, threshold=LIMIT).update
    return next(row for row, x in enumerate(values.tolist()) if update(x))


def by_changepoint_online(values):
    detector = changepoint_online.Focus(changepoint_online.Gaussian())
    for row, x in enumerate(values.tolist()):
        detector.update(x)
        if detector.statistic() > LIMIT:
            return row
    return -1


def by_focus_cpt(values):
    # Its statistic is twice ours.
    found = focus_cpt.focus_offline(values, 2 * LIMIT, type="univariate", family="gaussian")
    return found["detection_time"] - 1


def by_focus_cpt_by_one(values):
    detector = focus_cpt.Detector(type="univariate")
    for row, x in enumerate(values.tolist()):
        detector.update(x)
        if detector.get_statistics(family="gaussian")["stat"] > 2 * LIMIT:
            return row
    return -1


def our_monitor(values):
    return len(Monitor().update_many(values))


def our_monitor_by_one(values):
    return sum(alarm is not None for alarm in map(Monitor().update, values.tolist()))


def by_river(name, values):
    detector, alarms = getattr(drift, name)(), 0
    for x in values.tolist():
        detector.update(x)
        alarms += detector.drift_detected
    return alarms


def beside_peers():
    online, cpt = named("changepoint-online"), named("focus-cpt")
    cases = [
        ("`Focus.update_many`", online, our_focus, by_changepoint_online, np.array_equal, 30),
        ("`Focus.update_many`", cpt, our_focus, by_focus_cpt, np.array_equal, 30),
        ("`Focus.update`", online, our_focus_by_one, by_changepoint_online, np.array_equal, 5),
        ("`Focus.update`", cpt, our_focus_by_one, by_focus_cpt_by_one, np.array_equal, 5),
    ]
    cases += [
        (work, f"{named('river')} {name}", own, partial(by_river, name), "another method", None)
        for work, own in (
            ("`Monitor.update_many`", our_monitor),
            ("`Monitor.update`", our_monitor_by_one),
        )
        for name in ("ADWIN", "PageHinkley")
    ]
    return results(
        race(work, n, peer, partial(own, late_step(n)), partial(other, late_step(n)), *rules)
        for work, peer, own, other, *rules in cases
        for n in some([10**3, 10**5])
    )
