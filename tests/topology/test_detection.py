import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import shiftpoint
from benchmarks.topology_signals import AWKWARD, CHANGING, STABLE, into_cycle, with_factor
from shiftpoint import InputError
from shiftpoint.topology import TippingMonitor, detect


def channels(n=2000, width=10, seed=0, change=1200):
    shocks = np.random.default_rng(seed).normal(size=(n, width + 1))
    return with_factor(shocks, np.where(np.arange(n) < change, 0.3, 0.8))


def draws(make, rows, runs):
    return (make(np.random.default_rng([7, run]), rows) for run in range(runs))


@pytest.mark.parametrize("name", [*STABLE, "a channel dies", "gaps rise to 20%"])
def test_stable_series_rarely_get_a_change(name):
    """At a true rate of 5%, more than 3 in 20 has a chance of 1.6%."""
    assert sum(len(detect(data)) > 0 for data in draws((STABLE | AWKWARD)[name], 1250, 20)) <= 3


@pytest.mark.parametrize("name", CHANGING)
def test_changes_are_found(name):
    for data in draws(CHANGING[name], 2500, 2):
        assert (abs(detect(data).indices - 1250) <= 200).any()


def test_the_motion_data(public_data):
    angles = shiftpoint.read(public_data / "mocap" / "subject86_trial09.csv")
    found = detect(angles, window=60).indices
    assert all(abs(found - change).min() <= 120 for change in (2160, 3670))


def test_one_series_that_turns_into_a_cycle():
    result = detect(into_cycle(np.random.default_rng(0), 6000))
    assert abs(result.indices - 3000).max() <= 200
    assert result.features.names == ("amplitude_0", "entropy_0", "amplitude_1")
    assert "delay embedding" in result.notes[0]


def test_the_result_speaks_in_rows_and_times():
    frame = pd.DataFrame(channels(2010), index=pd.date_range("2024-01-01", periods=2010, freq="h"))
    result = detect(frame)
    (change,) = result
    assert (change.index, change.time) == (1200, frame.index[1200])
    assert change.index_interval[0] <= 1175
    assert change.index_interval[1] >= 1225
    assert [(each.start, each.stop) for each in result.segments] == [(0, 1200), (1200, 2010)]
    assert result.segments[0].mean == pytest.approx(result.features.values[:48].mean(axis=0))
    assert [each.mean[0] for each in result.segments] == pytest.approx([0.3, 0.8], abs=0.04)
    assert repr(result).startswith("1 change in 80 windows of 25 rows")
    assert json.loads(json.dumps(result.to_dict()))["changes"][0]["time"] == "2024-02-20T00:00:00"
    assert result.to_frame()["index"].to_list() == [1200]
    assert len(result.plot(Figure().add_subplot()).get_yticklabels()) == 5
    assert detect(frame, columns="mean_correlation", stride=50)[0].column == "mean_correlation"


def test_constant_and_empty_channels_are_left_out():
    plain = detect(channels())
    result = detect(np.column_stack((channels(), np.full(2000, 7.3), np.full(2000, np.nan))))
    assert result.changes == plain.changes
    assert "left out as constant or empty: column 10, column 11" in result.notes


@pytest.mark.parametrize(
    "data",
    [
        np.full((1500, 5), 7.3),
        channels(1500)[:, [0] * 5] * [1, 2, 3, 0.1, 7],
        np.sin(2 * np.pi * np.arange(1500)[:, None] / 25 + np.arange(6)),
    ],
    ids=["constant", "copies", "noise-free"],
)
def test_rounding_is_no_change(data):
    assert len(detect(data)) == 0


def test_duplicates_and_scattered_gaps_hide_no_change():
    data = channels()[:, [*range(10), 0, 0]]
    data[np.random.default_rng(1).random(data.shape) < 0.1] = np.nan
    assert detect(data).indices.tolist() == [1200]


@pytest.mark.parametrize(
    ("gap", "note"),
    [
        (np.s_[500:, 3], "left out as too often missing: column 3"),
        (np.s_[500:600, 3], "skipped 4 windows"),
        (np.s_[500:800], "skipped 12 windows"),
    ],
)
def test_a_gap_is_no_change_and_hides_none(gap, note):
    data = channels()
    data[gap] = np.nan
    result = detect(data)
    assert result.indices.tolist() == [1200]
    assert any(each.startswith(note) for each in result.notes)


def test_a_change_that_comes_with_more_gaps_is_only_noted():
    data = np.random.default_rng(0).normal(size=(2000, 30))
    data[1000::4] = np.nan
    result = detect(data)
    assert (len(result), result.pvalue) == (0, None)
    assert result.notes[-1].startswith("passed over a change at index 1000")


def test_a_slow_drift_into_step_shows_in_the_background():
    shocks = np.random.default_rng(0).normal(size=(2500, 11))
    result = detect(with_factor(shocks, np.linspace(0.1, 0.6, 2500)), columns="mean_correlation")
    assert len(result) == 0
    assert "steady level" not in result.background
    assert result.background in repr(result)


def test_few_windows():
    assert "too short to test: 4 windows" in detect(channels(100)).notes[0]
    assert detect(channels(100)).pvalue is None
    assert "only a very large change" in detect(channels(500)).notes[0]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: detect(channels(20)), "shorter than one window of 25"),
        (lambda: detect(channels(90, 2)), "shorter than one window of 100"),
        (lambda: detect(channels(), stride=5), "overlap"),
        (lambda: detect(channels(), alpha=5), "alpha"),
        (
            lambda: detect(np.where(np.arange(2000)[:, None] % 3, np.nan, channels())),
            "every window",
        ),
        (lambda: TippingMonitor(0), "channels"),
        (lambda: TippingMonitor(5).update([1, 2, 3]), "rows of 5"),
        (lambda: TippingMonitor(5, window=10**9), "GB"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_a_stream_names_the_feature_and_places_the_change():
    (alarm,) = TippingMonitor(10).update_many(channels())
    assert abs(alarm.change_index - 1200) <= 75
    assert 1200 < alarm.index < 1500
    assert str(alarm).startswith(alarm.column)


@pytest.mark.parametrize(
    "name", ["white", "AR 0.9, common factor", "a channel dies", "gaps rise to 20%"]
)
def test_stable_streams_keep_their_rate(name):
    """15% should alarm in 100 windows; more than 7 in 20 then has a chance of 0.6%."""
    streams = draws((STABLE | AWKWARD)[name], 2500, 20)
    assert sum(bool(TippingMonitor(20).update_many(rows)) for rows in streams) <= 7


def test_a_stream_of_one_channel_learns_its_delay_however_it_is_cut(tmp_path):
    values = into_cycle(np.random.default_rng(0), 10_000)
    monitor, alarms = TippingMonitor(1), []
    for chunk in np.split(values, [3, 450, 499, 500, 3333]):
        alarms += monitor.update_many(chunk)
        monitor.save(tmp_path / "state")
        monitor = shiftpoint.load(tmp_path / "state")
    assert alarms == TippingMonitor(1).update_many(values)
    assert 5000 < alarms[-1].index < 6000


@pytest.fixture(scope="module")
def runs():
    draw = AWKWARD["alike oscillators"]
    return [draw(np.random.default_rng([7, run]), 2500) for run in range(16)]


def test_chance_slips_of_alike_oscillators_are_no_change(runs, monkeypatch):
    """Without the check by ranks about 14% get one. The benchmark has the rate."""
    with monkeypatch.context() as patch:
        patch.setattr("shiftpoint.topology.detection.SWAYING", np.inf)
        fooled = [rows for rows in runs if detect(rows)]
    assert fooled
    assert all(not result and result.pvalue > 0.05 for result in map(detect, fooled))


def test_chance_slips_raise_few_alarms_and_survive_a_restart(runs, tmp_path, monkeypatch):
    """15% should alarm; more than 6 in 16 then has a chance of 0.6%."""
    found = [TippingMonitor(20).update_many(rows) for rows in runs]
    assert sum(map(bool, found)) <= 6
    for rows, expected in zip(runs, found, strict=True):
        first = TippingMonitor(20)
        alarms = first.update_many(rows[:1610])
        first.save(tmp_path / "state")
        assert alarms + shiftpoint.load(tmp_path / "state").update_many(rows[1610:]) == expected
    monkeypatch.setattr("shiftpoint.topology.monitor.BENDING", 0)
    assert sum(map(len, found)) < sum(len(TippingMonitor(20).update_many(rows)) for rows in runs)


def test_a_transition_of_some_windows_does_not_delay_its_alarm():
    streams = draws(CHANGING["coupling 0.5 to 5"], 2500, 10)
    firsts = [
        min(each.index for each in TippingMonitor(20).update_many(rows) if each.index >= 1250)
        for rows in streams
    ]
    assert np.median(firsts) <= 1250 + 12 * 25


def test_a_clear_early_change_is_found_at_a_strict_rate():
    for rows in draws(CHANGING["two pairs lock"], 3000, 10):
        alarms = TippingMonitor(20, arl0=5000).update_many(rows[750:])
        assert any(750 <= each.index < 1500 for each in alarms)
