"""Input that misleads other packages."""

import json
import pickle
import tracemalloc
from datetime import datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftpoint import InputError, detect
from shiftpoint.offline.default import screening
from shiftpoint.simulate import steps

CASES = json.loads((Path(__file__).parents[2] / "reference/pitfalls/cases.json").read_text())
STEP = steps(400, changes=[203], levels=[0, 8])
STEP.flags.writeable = False
DAYS = np.datetime64("2024-01-01") + np.arange(400)


def found(data, **options):
    return detect(data, **options).indices.tolist()


def noted(result, words):
    return any(words in note for note in result.notes)


def altered(**cells):
    values = STEP.copy()
    for row, value in cells.items():
        values[int(row[1:])] = value
    return values


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_pitfalls(case):
    expect = case["expect"]
    if "error" in expect:
        with pytest.raises(InputError, match=f"(?i){expect['error']}"):
            detect(case["values"], times=case.get("times"))
    else:
        indices = found(case["values"], times=case.get("times"))
        assert indices == pytest.approx(expect["changes"], abs=expect.get("tolerance", 0))


@pytest.mark.parametrize(
    "spell",
    [
        lambda x: x,
        lambda x: [None if np.isnan(each) else each for each in x],
        np.ma.masked_invalid,
        lambda x: pd.Series(x, dtype="Float64"),
        lambda x: pl.Series(x).fill_nan(None),
    ],
)
def test_missing_values_keep_their_positions_and_are_never_a_change(spell):
    result = detect(spell(altered(_0=np.nan, _50=np.nan, _203=np.nan)))
    assert result.indices.tolist() == [204]
    assert noted(result, "3 missing values")


def test_a_gap_alone_is_no_change():
    values = steps(400, changes=[])
    values[150:250] = np.nan
    assert found(values) == []


def test_a_missing_cell_does_not_void_the_row():
    other = steps(400, changes=[], rng=1)
    other[190:215] = np.nan
    assert found(np.column_stack((STEP, other))) == [203]


@pytest.mark.parametrize("slope", [0, 3])
def test_a_sparse_column_is_not_cut_until_it_fits(slope):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        values = rng.normal(size=(100, 2)) + np.outer(range(100), [slope, 0])
        values[rng.permutation(100)[12:], 1] = np.nan
        alarms += len(detect(values)) > 0
    assert alarms <= 11  # 5%, and three standard errors


def test_two_counters_are_no_staircase():
    assert found(np.outer(range(200), [1, 2])) == []


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([], "empty"),
        ([None, np.nan], "missing"),
        (altered(_17=np.inf), "position 17 is infinite"),
        ([1, 2, "three"], "position 2, 'three'"),
        ("sales.csv", "read"),
    ],
)
def test_unusable_data(data, words):
    with pytest.raises(InputError, match=words):
        detect(data)


@pytest.mark.parametrize(
    "options",
    [{"alpha": 5}, {"period": 1}, {"period": "weekly"}, {"period": 300}, {"progress": 3}],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        detect(STEP, **options)


@pytest.mark.parametrize("n", [1, 2, 9])
def test_too_short(n):
    result = detect(np.arange(n))
    assert (len(result), result.pvalue) == (0, None)
    assert noted(result, "too short")


def test_a_constant():
    result = detect([7.3] * 400)
    assert (len(result), result.background) == (0, "constant")


@pytest.mark.parametrize("levels", [(0.1, 0.3, 0.1), (False, True, False), (5, 6, 7)])
def test_steps_without_noise(levels):
    result = detect(np.repeat(levels, [30, 7, 40]))
    assert result.indices.tolist() == [30, 37]
    assert (result[0].before, result[0].after) == levels[:2]


@pytest.mark.parametrize(
    "data",
    [
        (10 * STEP + 100).astype(np.uint8),
        (1e9 * STEP + 4e10).astype(np.int64),
        (10 * STEP).astype(np.int64) + 2**62,
        [int(10 * each) + 10**30 for each in STEP],
        (STEP + 1e4).astype(np.float32),
    ],
)
def test_any_number_type(data):
    untouched = np.array(data)
    assert found(data) == [203]
    assert np.array_equal(data, untouched)


@given(st.integers(0, 1000), st.integers(-200, 200), st.sampled_from([0, -40, 1e6]))
def test_any_unit_and_origin(seed, exponent, offset):
    values, scale = steps(120, sigma=1, levels=[0, 3, 1], rng=seed), 10.0**exponent
    plain, moved = detect(values), detect(scale * (values + offset))
    assert moved.indices.tolist() == plain.indices.tolist()
    assert moved.pvalue == pytest.approx(plain.pvalue, rel=1e-3)
    assert [each.difference / scale for each in moved] == pytest.approx(
        [each.difference for each in plain], rel=1e-5
    )


def test_mostly_ties():
    rare = np.random.default_rng(0).random(400) < 0.08
    assert found(rare) == []
    assert found(rare + (np.arange(400) >= 203)) == [203]


def test_an_idle_stretch_is_a_regime():
    values = steps(300, changes=[], levels=[20])
    values[100:160] = 0
    result = detect(values)
    assert result.indices.tolist() == [100, 160]
    assert (result[0].after, result[1].before, result[1].ratio) == (0, 0, None)


@pytest.mark.parametrize("row", [0, 77, 399])
@pytest.mark.parametrize("size", [1e6, -1e15, 1.7e308])
def test_one_huge_value_is_an_outlier(row, size):
    result = detect(altered(**{f"_{row}": size}))
    assert (result.indices.tolist(), result.outliers.tolist()) == ([203], [row])
    assert noted(result, "outlier")
    assert result[0].difference == pytest.approx(8, abs=0.5)


@pytest.mark.parametrize("changes", [[100, 105], [195]])
def test_a_short_excursion(changes):
    assert found(steps(200, changes=changes, levels=[0, 12, 0][: len(changes) + 1])) == changes


def test_counts_whose_spread_grows_with_their_level():
    means = np.repeat([20, 200], 150)
    counts = np.random.default_rng(0).negative_binomial(10, 10 / (10 + means))
    assert found(counts) == [150]


def test_negative_counts_are_kept():
    counts = steps(200, changes=[120], levels=[30, 80], noise="poisson")
    counts[[40, 170]] = -25
    result = detect(counts)
    assert result.indices.tolist() == [120]
    assert noted(result, "2 negative counts")


def test_a_running_total_is_pointed_out_but_not_differenced():
    totals = steps(200, changes=[120], levels=[30, 80], noise="poisson").cumsum()
    result = detect(totals)
    assert noted(result, "differences=True")
    assert result.series.values[-1, 0] == totals[-1]
    (change,) = detect(totals, differences=True)
    assert (change.index, change.after) == (120, pytest.approx(80, abs=3))


def test_columns_in_different_units_constant_or_repeated():
    loud = 1e9 * steps(400, changes=[], rng=1)
    frame = pl.DataFrame({"a": loud, "b": 1e-9 * STEP, "c": [3.0] * 400, "d": 1e-9 * STEP})
    result = detect(frame)
    assert result.indices.tolist() == [203]
    assert {effect.column for effect in result[0].effects} == {"b", "d"}
    assert noted(result, "constant: c")


def test_unsorted_times():
    order = np.random.default_rng(0).permutation(400)
    result = detect(STEP[order], times=DAYS[order])
    assert result.to_dict()["changes"] == detect(STEP, times=DAYS).to_dict()["changes"]
    assert noted(result, "sorted")


def test_equal_times_keep_their_order():
    result = detect(STEP, times=np.arange(400) // 4)
    assert (result[0].index, result[0].time) == (203, 50)
    assert noted(result, "repeated time")


def test_time_zones():
    start = datetime(2024, 3, 1, tzinfo=timezone(timedelta(hours=9)))
    stamps = [start + timedelta(hours=hour) for hour in range(400)]
    assert detect(STEP, times=stamps).to_dict()["changes"][0]["time"] == stamps[203].isoformat()
    with pytest.raises(InputError, match="zone"):
        detect(STEP, times=[stamps[0].replace(tzinfo=None), *stamps[1:]])


def test_a_week_is_found_on_the_calendar_despite_absent_dates():
    kept = np.random.default_rng(0).random(400) < 0.85
    kept[203] = True
    result = detect((STEP + np.resize([9, 9, 9, 9, 9, 0, 0], 400))[kept], times=DAYS[kept])
    assert (result.period, [change.index for change in result]) == (7, [kept[:203].sum()])


@pytest.mark.parametrize("levels", [[0, 8], [-4, 4]])
def test_no_ratio_from_zero_or_across_it(levels):
    (change,) = detect(steps(200, levels=levels))
    assert (change.ratio, change.difference) == (None, pytest.approx(8, abs=0.5))


def test_memory_is_linear():
    def peak(n):
        values = steps(n, levels=[0, 3] * (n // 200))
        tracemalloc.start()
        list(detect(values))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(400)  # compiles
    assert peak(200_000) < 500 * 200_000


def test_too_many_values_are_refused(monkeypatch):
    monkeypatch.setattr(screening, "MOST_VALUES", 399)
    with pytest.raises(InputError, match="limit of 399"):
        detect(STEP)


def test_long_work_returns_to_python_often_and_can_be_stopped():
    values, shares = steps(200_000), []
    detect(values, progress=shares.append)
    assert len(shares) > 20
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def interrupt(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        detect(values, progress=interrupt)


def test_the_same_answer_every_time_and_after_pickling():
    result = detect(STEP, times=DAYS)
    assert pickle.loads(pickle.dumps(result)).to_dict() == detect(STEP, times=DAYS).to_dict()


@pytest.mark.parametrize("gap", [3000, 70_000, 1e15])
@pytest.mark.parametrize("row", [1, 2, 60, 199])
def test_one_mistyped_time_adds_no_change(gap, row):
    for seed in range(4):
        values = np.random.default_rng(seed).normal(size=200) + 5 * (np.arange(200) >= 120)
        times = np.arange(200) + gap * (np.arange(200) >= row)
        assert detect(values, times=times).indices.tolist() == [120]


@pytest.mark.parametrize(("step", "changes"), [(10, [100]), (0, [])])
def test_an_outlier_after_a_long_gap(step, changes):
    for seed in range(5):
        values = np.random.default_rng(seed).normal(size=280) + step * (np.arange(280) >= 100)
        values[200:-1], values[-1] = np.nan, 9999
        result = detect(values)
        assert (result.indices.tolist(), result.outliers.tolist()) == (changes, [279])
        assert "a long gap cuts them off: the values at index 279" in result.notes[-1]


@pytest.mark.parametrize("unit", [1e-9, 1.0])
def test_stand_ins_for_infinity_among_zeros_and_in_a_cycle(unit):
    sparse = unit * np.array([0, 1.4, 0, 1, 0, 0, 3.1, 0, 0, 0, 2.3, 0] * 2)
    weekly = unit * (np.resize([5, 6, 5, 4, 5, 1, 1], 140) + np.random.default_rng(0).random(140))
    for values in (sparse, weekly):
        values[[4, 17]] = -1e305
        assert len(detect(values)) == 0
