"""What is particular to series and streams: exact steps, ties, times, and refused values."""

from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pytest

import shiftpoint
from tests.sweep.contract import answer, assert_same, attempt, every, over, refused
from tests.sweep.samples import AFTER, CHANGE, LENGTH
from tests.sweep.series import MONITORS, SERIES
from tests.sweep.subjects import WITH_DATA

STEPS = {"levels": 20.0 + 40 * AFTER, "from-zero": 60 * AFTER, "to-zero": 60 * ~AFTER}


@over(each for each in SERIES + MONITORS if "steps" in each.promises)
@every(STEPS)
def test_a_noise_free_step_is_found_exactly(subject, case):
    assert answer(subject, attempt(subject, STEPS[case])) == [CHANGE]


STRETCHES = {"idle": (60, 130, 0), "excursion": (90, 98, 200), "idle-end": (195, LENGTH, 0)}


@over(each for each in SERIES if each.name in ("detect", "detect_many", "bayes.posterior"))
@every(STRETCHES)
def test_a_stretch_that_stands_out_is_a_regime(subject, case):
    start, stop, level = STRETCHES[case]
    data = np.resize(subject.data[:CHANGE], LENGTH) + 30
    data[start:stop] = level
    assert answer(subject, attempt(subject, data)) == sorted({start, stop} - {LENGTH})


TIES = {
    "flags": AFTER,
    "mostly-tied": 5 + AFTER + np.resize([0] * 10 + [1] + [0] * 11 + [-1], LENGTH),
}


@over(each for each in SERIES + MONITORS if "ties" in each.promises)
@every(TIES)
def test_a_step_of_one_among_ties_is_found(subject, case):
    assert answer(subject, attempt(subject, TIES[case])) == [CHANGE]


@over(each for each in SERIES if "ties" in each.promises)
@every([1, 2])
def test_too_short_a_series_has_no_change_and_says_so(subject, case):
    result = attempt(subject, subject.data[:case])
    assert answer(subject, result) == [], result
    assert "short" in str(result.to_dict())


@over(
    each for each in SERIES + MONITORS if "poisson" in each.name.lower() or "inomial" in each.name
)
def test_a_named_count_model_refuses_negative_counts(subject):
    assert refused(attempt(subject, np.where(np.arange(LENGTH) == 5, -4, subject.data)))


@over(each for each in SERIES if "outlier" in each.promises)
def test_a_default_keeps_negative_counts(subject):
    result = attempt(subject, np.where(np.arange(LENGTH) == 5, -4, subject.data))
    assert_same(subject, result, attempt(subject, subject.data))


EXPOSURES = {"negative": -1.0, "infinite": np.inf, "text": "oops"}


@over(each for each in SERIES if "exposure" in each.parameters and "poisson" in each.name)
@every([*EXPOSURES, "too-few"])
def test_unusable_exposures_are_refused(subject, case):
    exposure = [10.0] * (LENGTH - 1)
    assert not refused(attempt(subject, subject.data, exposure=[*exposure, 10.0]))
    exposure += [EXPOSURES[case]] if case in EXPOSURES else []
    assert refused(attempt(subject, subject.data, exposure=exposure))


def days(n, zones=(None,)):
    first = datetime(2024, 3, 28, tzinfo=UTC)
    instants = [first + timedelta(days=day) for day in range(n)]
    return [
        each.astimezone(zone) if zone else each.replace(tzinfo=None)
        for each, zone in zip(instants, zones * n, strict=False)
    ]


EAST_AND_WEST = timezone(timedelta(hours=9)), timezone(timedelta(hours=-5))
TIMES = {
    "numbers": lambda n: np.arange(n) / 4,
    "nanoseconds": lambda n: 1_700_000_000 * 10**9 + np.arange(n),
    "days": lambda n: np.datetime64("2024-01-01") + np.arange(n),
    "iso": lambda n: np.array([each.isoformat() for each in days(n)]),
    "two-zones": lambda n: np.array(days(n, EAST_AND_WEST)),
    "summer-time": lambda n: pd.DatetimeIndex(days(n, (UTC,))).tz_convert("Europe/Berlin"),
    "polars": lambda n: pl.Series(days(n, (UTC,))).dt.convert_time_zone("Asia/Tokyo"),
}
ODD_TIMES = {
    "equal": lambda n: np.arange(n) // 2,
    "all-equal": np.zeros,
    "labels": lambda n: [f"<b>$c{-k}^$" for k in range(n)],
    "one-far": lambda n: [*range(n - 1), 10**15],
    "mistyped-year": lambda n: np.datetime64("2024-01-01") + np.array([*range(n - 1), 66_000]),
    "far-apart": lambda n: np.linspace(-1, 1, n) * 1.7e308,
    "beyond-int64": lambda n: [2**63 + 4096 * k for k in range(n)],
}
BAD_TIMES = {
    "too-few": lambda n: np.arange(n - 1),
    "missing": lambda n: [None, *range(n - 1)],
    "infinite": lambda n: [*range(n - 1), np.inf],
    "naive-and-zoned": lambda n: days(n, (UTC, None)),
    "far-future": lambda n: np.datetime64("20000-01-01") + np.arange(n),
    "table": lambda n: np.ones((n, 2)),
}

timed = over(
    each
    for each in WITH_DATA
    if "times" in each.parameters and len(each.data) >= LENGTH and "labels" not in each.options
)


def with_times(subject, times, order=slice(None)):
    """A `start` is an index without times, and else a time."""
    options = {"times": times[order]}
    if "start" in subject.options:
        options["start"] = times[min(CHANGE, len(times) - 1)]
    return attempt(subject, subject.data[order], **options)


@timed
@every(TIMES)
def test_rows_are_sorted_by_their_instants(subject, case):
    order = np.random.default_rng(0).permutation(len(subject.data))
    result = with_times(subject, TIMES[case](len(order)), order)
    assert_same(subject, result, attempt(subject, subject.data))
    assert "sorted" in str(result.notes)


@timed
@every(ODD_TIMES)
def test_odd_times_give_the_same_changes_or_a_refusal(subject, case):
    result = with_times(subject, ODD_TIMES[case](len(subject.data)))
    if isinstance(result, shiftpoint.Changes) or case in ("equal", "labels"):
        assert_same(subject, result, attempt(subject, subject.data))


@timed
@every(BAD_TIMES)
def test_unusable_times_are_refused(subject, case):
    assert refused(with_times(subject, BAD_TIMES[case](len(subject.data))))


@over(MONITORS)
def test_a_refused_value_leaves_a_monitor_untouched(subject):
    monitor, twin = (subject.target(**subject.options) for _ in range(2))
    alarms = monitor.update_many(subject.data[:100])
    for value in np.inf, -np.inf, "oops", [1, 2], 1j, 10**400, object():
        with pytest.raises(shiftpoint.InputError):
            monitor.update(value)
        with pytest.raises(shiftpoint.InputError):
            monitor.update_many([1, value])
    alarms += filter(None, map(monitor.update, subject.data[100:]))
    assert list(map(str, alarms)) == list(map(str, twin.update_many(subject.data)))
