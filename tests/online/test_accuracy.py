"""The claimed run lengths and delays. Each bound allows three Monte Carlo standard errors."""

import math
from functools import partial

import numpy as np
import pytest

from benchmarks.monitoring import CHARTS, model_noise, run_length, slow_under_noise
from benchmarks.streams import NOISES, RESTLESS, mean_delay, mean_gap, young_share
from shiftpoint import Monitor
from shiftpoint.online import ChangePointModel
from shiftpoint.online.statistics.registry import STATISTICS
from shiftpoint.simulate import steps

RUNS, ARL0 = 500, 200
ERROR = 3 / math.sqrt(RUNS)


@pytest.mark.parametrize("name", STATISTICS)
def test_the_models_keep_their_run_length(name):
    ratio = run_length(partial(ChangePointModel, name), model_noise(name), RUNS, ARL0)
    # The first is discrete, and the second is cautious while it is young.
    assert 1 - ERROR < ratio < {"fet": 1.5, "mood": 1.1 + ERROR}.get(name, 1 + ERROR)


@pytest.mark.parametrize("name", ["mann_whitney", "mood", "lepage"])
@pytest.mark.parametrize("noise", ["Poisson 0.2", "AR 0.5"])
def test_and_on_ties_and_autocorrelation(name, noise):
    assert run_length(partial(ChangePointModel, name), NOISES[noise], RUNS, ARL0) > 0.9 - ERROR


def test_thresholds_for_another_window_are_simulated():
    model = partial(ChangePointModel, "student", window=40, startup=12, independent=True)
    ratio = run_length(model, NOISES["normal"], RUNS, ARL0) + (20 - 12) / ARL0
    assert ratio == pytest.approx(1, abs=ERROR)


@pytest.mark.parametrize("name", CHARTS)
def test_the_charts_keep_their_run_length(name):
    ratio = run_length(*CHARTS[name], RUNS, ARL0)
    cautious = any(word in name for word in ("Poisson", "Bernoulli", "AR"))
    assert 1 - ERROR < ratio < (2.5 if cautious else 1 + ERROR)


@pytest.mark.parametrize("noise", NOISES)
def test_the_monitor_keeps_its_rate_on_any_noise(noise):
    assert mean_gap(Monitor, NOISES[noise], 300_000) >= 700
    assert young_share(Monitor, NOISES[noise], 600) <= 0.25


@pytest.mark.parametrize("noise", RESTLESS)
def test_and_once_it_has_seen_how_the_stream_sways(noise):
    assert mean_gap(Monitor, RESTLESS[noise], 300_000) >= 700


def test_slow_waves_are_learnt_from_the_alarms_that_they_raise():
    assert mean_gap(Monitor, slow_under_noise, 300_000) >= 700


def test_frequent_steps_are_not_learnt_as_sway():
    rng = np.random.default_rng(0)
    levels = np.repeat(2 * rng.choice([-1, 1], 200).cumsum(), 100)
    alarms = Monitor().update_many(levels + rng.normal(size=len(levels)))
    assert len({each.index // 100 for each in alarms if each.index % 100 < 30}) >= 190


def test_spikes_on_autocorrelated_noise_are_no_change():
    def spiky(rng, n):
        return NOISES["AR 0.5"](rng, n) + (rng.random(n) < 0.02) * rng.exponential(20, n)

    assert mean_gap(Monitor, spiky, 300_000) >= 800


def test_an_early_step_is_not_learnt_as_memory():
    streams = (steps(60, changes=[30], levels=[0, 5], rng=seed) for seed in range(100))
    found = [[each.change_index for each in Monitor().update_many(values)] for values in streams]
    assert found.count([30]) >= 85


@pytest.mark.parametrize("name", ["mann_whitney", "cvm"])
@pytest.mark.parametrize(("n", "place"), [(20, 10), (200, 5)])
def test_a_huge_step_is_not_discounted_as_memory(name, n, place):
    for seed in range(10):
        values = steps(n, changes=[place], levels=[0, 10], rng=seed)
        (change,) = ChangePointModel(name).test(values, n_resamples=99)
        assert change.index == pytest.approx(place, abs=5)


def test_the_monitor_s_run_length_and_delays():
    assert run_length(Monitor, NOISES["normal"], RUNS, 1000) == pytest.approx(1, abs=ERROR)
    assert mean_delay(Monitor, 300, shift=1) <= 20
    assert mean_delay(Monitor, 300, shift=2) <= 8


@pytest.mark.parametrize("period", [7, 288])
def test_a_cycle_is_no_change_and_hides_none(period):
    def cyclic(rng, n):
        wave = np.sin(2 * np.pi * np.arange(n) / period)
        return 10 * wave + (2 + wave) * rng.normal(size=n)

    assert mean_gap(partial(Monitor, period=period), cyclic, 200_000) >= 600
    values = cyclic(np.random.default_rng(0), 3100) + 8 * (np.arange(3100) >= 3000)
    monitor = Monitor(period=period, arl0=1e5)
    (alarm,) = monitor.update_many(values)
    assert (alarm.change_index, alarm.direction, monitor.missing) == (
        pytest.approx(3000, abs=3),
        "rise",
        0,
    )


@pytest.mark.parametrize(
    ("shift", "factor", "kind", "direction"),
    [
        (3, 1, "level", "rise"),
        (-30, 1, "level", "fall"),
        (0, 5, "spread", "rise"),
        (0, 0.2, "spread", "fall"),
    ],
)
def test_one_alarm_says_what_changed(shift, factor, kind, direction):
    right = 0
    for seed in range(100):
        values = steps(600, changes=[], rng=seed)
        values[300:] = shift + factor * values[300:]
        alarms = Monitor(arl0=1e5).update_many(values)
        right += [(each.kind, each.direction) for each in alarms] == [(kind, direction)]
    assert right >= 75


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_any_unit(scale, offset):
    values = steps(3000, autocorrelation=0.6)
    plain, moved = (Monitor().update_many(each) for each in (values, scale * values + offset))
    assert [each.index for each in moved] == [each.index for each in plain] != []


def test_a_huge_value_is_no_change_and_spoils_no_size():
    values = steps(400, changes=[300], levels=[10, 15])
    values[[5, 250]] = 1e300, -1e300
    (alarm,) = Monitor(arl0=1e5).update_many(values)
    assert (alarm.change_index, alarm.before) == (300, pytest.approx(10, abs=0.3))


def test_a_step_without_noise():
    (alarm,) = Monitor().update_many([3] * 2000 + [4] * 2000)
    assert (alarm.change_index, alarm.before, alarm.after) == (2000, 3, 4)


def test_a_rank_model_does_not_take_a_large_early_step_for_memory():
    rng, model = np.random.default_rng(48), ChangePointModel(arl0=20_000)
    streams = rng.normal(size=(40, 80)) + 6 * (np.arange(80) >= 48)
    assert sum(bool(model.fresh().update_many(each)) for each in streams) >= 36
