import json
import pickle
from datetime import date, datetime, timedelta, timezone
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from shiftpoint import Changes, InputError, events
from shiftpoint.events.cells import Cells, as_cells
from shiftpoint.events.likelihood.excitation import hawkes_gains
from shiftpoint.events.likelihood.search import segment_with
from shiftpoint.events.rates import Stretch, ratio_interval
from shiftpoint.simulate import hawkes, poisson_process

RATES = json.loads((Path(__file__).parents[1] / "reference/events/rates.json").read_text())["cases"]
TIMES = poisson_process([1, 4], 200)
PLAIN = events.detect(TIMES)
NEW_YEAR = datetime(2024, 1, 1)


def test_coal(public_data):
    dates = np.loadtxt(public_data / "coal" / "coal.csv", skiprows=1)
    result = events.detect(dates, start=1851, end=1963)
    (change,) = result
    assert (change.index, change.direction) == (125, "fall")
    assert (change.time, *change.time_interval) == pytest.approx(
        (1890.190, 1886.754, 1899.630), abs=1e-3
    )
    assert (change.before, change.after) == pytest.approx((3.1896, 0.9065), abs=1e-4)
    assert (change.ratio, *change.ratio_interval) == pytest.approx((0.284, 0.206, 0.389), abs=1e-3)
    assert (result.dispersion, result.pvalue < 0.001) == (pytest.approx(1.578, abs=1e-3), True)


@pytest.mark.parametrize("case", RATES)
def test_intervals_match_the_reference(case):
    before, after = (Stretch(case[f"k_{side}"], case[f"w_{side}"]) for side in ("before", "after"))
    expected = case["ratio_low"], float(case["ratio_high"] or "inf")
    assert ratio_interval(before, after) == pytest.approx(expected, rel=1e-8)
    assert list(after.count_interval(30)) == case["forecast_30_interval"]


@pytest.mark.parametrize("seed", range(10))
def test_the_textbook_search_equals_unpruned_partitioning(seed):
    times = hawkes([1, 3, 1], 45, resolution=0.1, rng=seed)
    cells = as_cells(times, 45.0)
    best = [(0.0, [])]
    for stop in range(1, cells.n + 1):
        options = [(np.inf, [])]
        for start in range(stop - 4):
            count, length = (each[stop] - each[start] for each in cells)
            cost = -2 * count * np.log(count / length) + 4 + 2.4 * np.log(20)
            options.append((best[start][0] + cost, [*best[start][1], start]))
        best.append(min(options))
    assert segment_with(cells, 0.05, 1.0).changes.tolist() == best[-1][1][1:]


@given(st.integers(0, 1000), st.floats(0.1, 20))
def test_the_hawkes_likelihood_matches_its_definition(seed, delay):
    rng = np.random.default_rng(seed)
    gaps, sizes = rng.exponential(size=30), rng.integers(1, 3, 30).astype(float)
    times, bounds, share = gaps.cumsum(), np.array([0, 12, 30]), 0.6
    ages = np.subtract.outer(times, times)
    overall = sizes.sum() / times[-1]
    excitement = overall * np.exp(-times / delay)
    excitement += np.tril(np.exp(-np.abs(ages) / delay), -1) @ sizes / delay
    spent = overall * delay * (1 - np.exp(-times[-1] / delay))
    spent += sizes @ (1 - np.exp(-ages[-1] / delay))
    rates = np.repeat([sizes[a:b].sum() / gaps[a:b].sum() for a, b in pairwise(bounds)], [12, 18])
    hawkes = sizes @ np.log((1 - share) * rates + share * excitement)
    hawkes -= (1 - share) * sizes.sum() + share * spent
    poisson = sizes @ np.log(rates) - sizes.sum()
    cells = Cells(np.append(0, sizes.cumsum()), np.append(0, times))
    found = hawkes_gains(cells, Cells(*(each[bounds] for each in cells)), np.array([delay]))
    assert found[2, 0] == pytest.approx(hawkes - poisson)


def test_a_rise():
    (change,), (first, second) = PLAIN, PLAIN.segments
    assert isinstance(PLAIN, Changes)
    assert change.time == TIMES[change.index] == pytest.approx(100, abs=3)
    assert (first.start, first.stop, second.stop) == (1, change.index, len(TIMES))
    assert change.ratio_interval[0] < 4 < change.ratio_interval[1]
    assert change.difference_interval[0] < 3 < change.difference_interval[1]
    forecast = PLAIN.forecast(10)
    assert float(forecast) == pytest.approx(10 * second.rate)
    assert forecast.whole_history == pytest.approx(10 * (len(TIMES) - 1) / np.ptp(TIMES))
    assert PLAIN.forecast(10, since=150).estimate == pytest.approx(
        10 * (TIMES > 150).sum() / (TIMES[-1] - 150)
    )


def test_a_silence_is_a_regime_with_tight_ends():
    times = poisson_process([2, 0, 2, 0], 400)
    fall, rise, last = events.detect(times, start=0, end=400)
    assert (fall.index, fall.after, rise.ratio, last.index) == (rise.index, 0, None, len(times))
    for change, truth in ((fall, 100), (rise, 200), (last, 300)):
        assert truth - 15 < change.time_interval[0] <= truth <= change.time_interval[1] < truth + 15


def test_regular_events_show_a_small_change():
    gaps = np.random.default_rng(0).gamma(50, np.repeat([1 / 50, 1 / 60], 300))
    assert events.detect(gaps.cumsum()).indices == pytest.approx([300], abs=10)


@pytest.mark.parametrize(
    "spell",
    [
        lambda x: np.random.default_rng(0).permutation(x),
        lambda x: [None, *x[::-1], np.nan],
        lambda x: pd.Series([*x, None]),
        lambda x: pl.DataFrame({"when": [*x, np.nan, None]}),
        iter,
        lambda x: 1e-200 * x,
        lambda x: (1e9 * x).astype(np.int64) + 1_700_000_000 * 10**9,
        lambda x: [NEW_YEAR + timedelta(days=each) for each in x],
        lambda x: [(NEW_YEAR + timedelta(hours=each)).isoformat() + "+05:30" for each in x],
        lambda x: pd.to_datetime([*x, None], unit="D", utc=True).tz_convert("Europe/Paris"),
    ],
)
def test_any_spelling_order_or_unit(spell):
    result = events.detect(spell(TIMES))
    assert result.indices.tolist() == PLAIN.indices.tolist()
    assert result[0].ratio == pytest.approx(PLAIN[0].ratio, rel=1e-5)
    assert result[0].time_interval[0] <= result[0].time <= result[0].time_interval[1]
    json.dumps(result.to_dict(), allow_nan=False)
    result.plot(Figure().add_subplot()).figure.draw_without_rendering()


def test_times_keep_their_zone_and_a_plain_date_is_a_day_there():
    opening = NEW_YEAR.replace(tzinfo=timezone(timedelta(hours=-8)))
    stamps = [opening + timedelta(days=each) for each in TIMES]
    result = events.detect(stamps, start="2024-01-01", end=date(2024, 7, 18))
    assert result.events.length == 200
    assert result[0].time.isoformat() == stamps[result[0].index].isoformat()
    assert result.forecast(timedelta(weeks=1)) == result.forecast(7)


def test_dates_include_the_first_and_last_day():
    days = np.datetime64("2024-01-01") + np.repeat(np.arange(60), [2] * 30 + [9] * 30)
    result = events.detect(days, start="2024-01-01", end="2024-02-29")
    assert (result[0].time, result[0].before, result[0].after) == (date(2024, 1, 31), 2, 9)
    assert "rose on 2024-01-31 from about 2.0 to 9.0 a day" in repr(result)


@pytest.mark.parametrize("times", [[], [3], [1, 1, 1, 9]])
def test_few_events_in_a_window_get_their_rate(times):
    result = events.detect(times, start=0, end=10)
    assert (len(result), result.pvalue, result.segments[0].rate) == (0, None, len(times) / 10)
    assert "too few events" in result.notes[0]
    assert result.forecast(10).interval[1] > len(times)
    result.plot(Figure().add_subplot())


@pytest.mark.parametrize(
    ("times", "options", "words"),
    [
        ([], {}, "empty"),
        ([None, np.nan], {}, "all 2 times are missing"),
        ([4, 4], {}, "no length"),
        ([None, 1.0, np.inf], {}, "position 2 is infinite"),
        (["a", "b"], {}, "neither a number nor a date"),
        ([5, 1, 9], {"start": 2}, "position 1, 1, is not after start=2"),
        ([5, 1, 9], {"end": 8}, "position 2, 9, is after end=8"),
        (["2024-01-01T00:00", "2024-01-02T00:00Z"], {}, "zone"),
        (["2024-01-01", "2024-02-01"], {"start": 0}, "start must be a time like"),
        (pl.DataFrame({"a": [1], "b": [2]}), {}, "column of event times"),
        (TIMES, {"method": "bayes"}, "method must be one of"),
        (TIMES, {"dispersion": 0}, "dispersion"),
        (TIMES, {"horizon": -1}, "horizon"),
    ],
)
def test_bad_input(times, options, words):
    with pytest.raises(InputError, match=words):
        events.detect(times, **options)


bursts = st.lists(
    st.tuples(st.sampled_from([0, 1e-3, 1, 2, 50]), st.integers(1, 30)), min_size=1, max_size=8
)


@given(bursts, st.sampled_from([{}, {"dispersion": 1}, {"method": "sequential"}]))
def test_any_events_give_a_consistent_result(runs, options):
    times = 1 + np.cumsum(np.repeat(*zip(*runs, strict=True)))
    result = events.detect(times, start=0, end=times[-1] + 3, **options)
    assert sum(regime.count for regime in result.segments) == len(times)
    assert sum(regime.duration for regime in result.segments) == pytest.approx(times[-1] + 3)
    assert all(regime.duration > 0 for regime in result.segments)
    assert result.pvalue is None or (result.pvalue <= 0.05) == bool(len(result))
    assert len(result.to_frame()) == len(result)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert repr(result)


def test_masked_times_are_missing():
    result = events.detect(np.ma.masked_greater(TIMES, 150))
    assert list(result.events) == TIMES[TIMES <= 150][1:].tolist()


def test_a_plain_end_date_among_instants_is_the_next_midnight():
    stamps = [NEW_YEAR + timedelta(days=day) for day in TIMES]
    by_date, by_instant = (
        events.detect(stamps, end=end) for end in ("2024-12-30", "2024-12-31T00:00")
    )
    assert by_date[-1].after == 0
    assert by_date[-1].time_interval == by_instant[-1].time_interval
