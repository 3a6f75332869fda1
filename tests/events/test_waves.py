import json
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import shiftpoint
from shiftpoint import InputError, waves
from shiftpoint.core.robust import running_rank
from shiftpoint.events.epidemic.turns import find_turns
from shiftpoint.simulate import outbreaks

CASES = outbreaks(365, peaks=[100, 250]).astype(float)
DAYS = np.datetime64("2024-01-01") + np.arange(365)
PLAIN = waves(CASES)


def places(result):
    return np.array([(wave.onset, wave.peak, wave.end) for wave in result])


def assert_same_waves(result, within=0):
    assert places(result) == pytest.approx(places(PLAIN), abs=within)


def test_the_case_table(case_table):
    panel = shiftpoint.detect_many(shiftpoint.read(case_table), method=waves, cumulative=True)
    expected = {
        "India": [(133, 235, 343), (426, 468, 486)],
        "United Kingdom": [(52, 88, 149), (231, 295, 309), (324, 349, 403)],
        "South Africa": [(124, 176, 216), (312, 352, 384), (449, 490, 495)],
        "US": [(59, 178, 224), (267, 352, 468)],
        "Hubei / China": [(1, 17, 41)],
    }
    for region, days in expected.items():
        assert places(panel[region]) == pytest.approx(np.array(days), abs=3)
    assert (len(panel), panel.errors) == (276, {})
    assert all(len(result) for result in panel.values() if result.series.values[-1, 0] > 600)
    assert (panel["South Africa"][-1].ongoing, panel["India"][-1].receding) == (True, True)


@given(st.lists(st.integers(0, 9), min_size=8, max_size=30), st.integers(1, 8), st.data())
def test_running_rank(values, width, data):
    values, rank = np.array(values, dtype=float), data.draw(st.integers(0, width - 1))
    windows = np.sort(np.lib.stride_tricks.sliding_window_view(values, width))
    assert np.array_equal(running_rank(values, width, rank), windows[:, rank])


@given(st.lists(st.integers(0, 20), min_size=1, max_size=40, unique=True))
def test_peaks_are_the_points_with_a_swing_on_each_side(values):
    def stands_out(value, side):
        """True if the side falls far enough before it is higher, None if it does neither."""
        verdicts = (
            other < value for other in side if other > value or value + 1 >= 2 * (other + 1)
        )
        return next(verdicts, None)

    sides = [
        {stands_out(value, values[:k][::-1]), stands_out(value, values[k + 1 :])}
        for k, value in enumerate(values)
    ]
    expected = [k for k, verdicts in enumerate(sides) if True in verdicts and False not in verdicts]
    level = np.array(values, dtype=float)
    assert find_turns(level, level, 1.0, 2.0, 0.0)[:, 2].tolist() == expected


def test_each_wave_has_its_extent_total_and_times():
    first, second = waves(CASES, times=DAYS)
    assert (first.peak, second.peak) == pytest.approx((100, 250), abs=7)
    assert (first.onset, first.end) == pytest.approx((68, 132), abs=7)
    assert first.total == CASES[first.onset : first.end].sum()
    assert first.peak_time == DAYS[first.peak].item()
    assert first.rise_interval[0] < first.rise < first.rise_interval[1]
    assert not any((first.under_way, second.ongoing, second.receding))


def test_running_totals_index_into_the_totals():
    result = waves(np.cumsum(np.append(7, CASES)), cumulative=True)
    assert places(result).tolist() == (places(PLAIN) + 1).tolist()
    assert result.total == PLAIN.total
    assert "running totals" in waves(CASES.cumsum()).notes[0]


def test_waves_that_the_data_cut_off():
    first, last = waves(CASES[100:240])
    assert (first.under_way, first.onset, first.rise) == (True, 0, None)
    assert (last.ongoing, last.end, last.end_time) == (True, 140, None)
    assert waves(CASES[:285])[-1].receding


def test_dumps_and_corrections_make_no_wave_and_stay_in_the_total():
    spoilt = CASES.copy()
    spoilt[[20, 100, 180]] += [5000, 20_000, -3000]
    result = waves(spoilt)
    assert_same_waves(result, within=5)
    assert result[0].total == spoilt[result[0].onset : result[0].end].sum()
    assert [note.split(" out")[0] for note in result.notes] == [
        "left 1 negative count",
        "left 2 dumps",
    ]


@pytest.mark.parametrize("every", [7, 10])
def test_reports_that_come_in_batches(every):
    batched = np.diff(np.repeat(CASES.cumsum()[::every], every)[:365], prepend=0)
    assert_same_waves(waves(batched), within=every)


def test_missing_absent_and_unsorted_days():
    kept = np.random.default_rng(0).random(365) < 0.9
    kept[[0, -1]] = True
    holed = waves(np.where(kept, CASES, np.nan), times=DAYS)
    absent = waves(CASES[kept][::-1], times=DAYS[kept][::-1])
    assert [each.total for each in absent] == [each.total for each in holed]
    assert_same_waves(holed, within=7)
    assert_same_waves(waves(np.where(kept, CASES.cumsum(), np.nan), cumulative=True), within=7)


def test_weekly_counts():
    result = waves(CASES[:364].reshape(-1, 7).sum(axis=1), times=DAYS[:364:7])
    assert [wave.peak for wave in result] == pytest.approx([14, 35], abs=1)
    assert "in 52 weeks" in repr(result)


def test_low_weekly_counts_beside_a_wave_add_none():
    rng, means = np.random.default_rng(0), 5 + 300 * np.exp(-(((np.arange(104) - 50) / 6) ** 2))
    found = [len(waves(rng.poisson(means), period=None)) for _ in range(200)]
    assert np.mean(np.equal(found, 1)) >= 0.95  # the standard error is under 0.02


@pytest.mark.parametrize("unit", [1e-7, 1000])
def test_any_unit(unit):
    assert_same_waves(waves(unit * CASES))


def test_a_small_sharp_outbreak_among_zeros():
    counts = np.zeros(400)
    counts[200:220] = [1, 2, 3, 5, 8, 9, 12, 10, 9, 8, 6, 6, 4, 3, 3, 2, 1, 0, 1, 1]
    (wave,) = waves(counts)
    assert wave.total >= 0.95 * counts.sum()


def test_the_floor_and_ratio_choose_what_is_material():
    counts = outbreaks(peaks=[100], height=100) + outbreaks(peaks=[250], height=100_000, baseline=0)
    assert (len(waves(counts)), len(waves(counts, floor=0)), len(waves(CASES, ratio=100))) == (
        1,
        2,
        0,
    )


@pytest.mark.parametrize("value", [0, 7.3])
def test_a_constant_has_no_wave(value):
    result = waves([value] * 100)
    assert (len(result), result.notes) == (0, ())
    assert result.plot(Figure().add_subplot()).get_title("left") == "no wave in 100 days"


@pytest.mark.parametrize(
    ("counts", "options", "words"),
    [
        ([], {}, "empty"),
        ([1] * 20, {}, "21 days; got 20"),
        ([5], {"cumulative": True}, "21 days; got 0"),
        (np.ones((30, 2)), {}, "one column"),
        (CASES, {"ratio": 1}, "ratio"),
        (CASES, {"period": "week"}, "period"),
    ],
)
def test_bad_input(counts, options, words):
    with pytest.raises(InputError, match=words):
        waves(counts, **options)


def test_every_form():
    result = waves(CASES, times=DAYS)
    first, _ = json.loads(json.dumps(result.to_dict(), allow_nan=False))["waves"]
    assert date.fromisoformat(first["onset_time"]) == result[0].onset_time
    assert result.to_frame()["total"].to_list() == [wave.total for wave in result]
    assert len(result.plot(Figure().add_subplot()).texts) == 2


runs = st.tuples(st.none() | st.integers(-5, 5) | st.floats(0, 1e12), st.integers(1, 25))


@given(st.lists(runs, max_size=20), st.booleans())
def test_any_counts_give_ordered_waves(runs, cumulative):
    counts = [0, *(value for value, length in runs for _ in range(length)), *[1] * 21]
    result = waves(counts, cumulative=cumulative)
    assert all(0 <= wave.onset <= wave.peak < wave.end <= len(counts) for wave in result)
    assert (np.diff(places(result).ravel()) >= 0).all()
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_wave_cut_off_by_missing_counts_has_not_ended():
    result = waves(np.append(CASES[:240], [np.nan] * 10), times=DAYS[:250])
    assert result[-1].end_time is None
    assert ", ongoing; " in str(result)


def test_rows_that_all_have_one_date_are_taken_in_order():
    assert_same_waves(waves(CASES, times=DAYS[:1].repeat(365)))


@pytest.mark.parametrize("unit", [1e-6, 1e30])
def test_totals_are_readable_in_any_unit(unit):
    total = str(waves(CASES * unit)).rpartition("total ")[2]
    assert float(total) == pytest.approx(PLAIN[-1].total * unit, rel=0.01)


def test_running_totals_of_parts_are_added_up():
    days = np.arange(200)
    large, small = np.round(5 + 400 * np.exp(-(((days - 80) / 20) ** 2))).cumsum(), days // 50
    (expected,) = shiftpoint.waves(large + small, cumulative=True)
    stacked = np.column_stack((large, small)).ravel()
    (found,) = shiftpoint.waves(stacked, times=days.repeat(2), cumulative=True)
    assert (found.peak_time, found.total) == (expected.peak, expected.total)
    (repeated,) = shiftpoint.waves((large + small).repeat(2), times=days.repeat(2), cumulative=True)
    assert repeated.total == expected.total
