"""Merging, the way back, awkward input, and what the default finds."""

import json
import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

import shiftpoint
from benchmarks.bayes_accuracy import (
    STEADY,
    false_share,
    is_false_in_stream,
    is_false_when_stored,
    power,
)
from shiftpoint import InputError, models
from shiftpoint.bayes import Bocpd, fit, posterior
from shiftpoint.bayes.recursion import backward
from shiftpoint.online import Streams
from shiftpoint.simulate import steps

NORMAL = models.NormalGamma(r=0.1)
LINE = models.BayesianRegression([0, 0], np.eye(2))
LAGS = models.BayesianRegression([0] * 3, np.eye(3), design="ar")
STEP = steps(200, changes=[120], levels=[0, 6])


@pytest.mark.parametrize("size", [0, 0.7, 3])
def test_merging_stays_close_to_the_exact_answer(size):
    values = steps(2000, levels=[0, size] * 3)
    exact, merged = (
        posterior(values, NORMAL, mean_run_length=250, max_hypotheses=most) for most in (None, 128)
    )
    assert merged.indices.tolist() == exact.indices.tolist()
    assert merged.change_probability == pytest.approx(exact.change_probability, abs=0.02)
    assert merged.count_probability == pytest.approx(exact.count_probability, abs=0.03)
    assert merged.log_evidence == pytest.approx(exact.log_evidence, abs=0.15)
    for close, change in zip(merged, exact, strict=True):
        first, last = change.index_interval
        assert close.index_interval == pytest.approx((first, last), abs=0.15 * (last - first))


@settings(max_examples=25)
@given(st.lists(st.none() | st.integers(-3, 3), max_size=80), st.integers(8, 20))
def test_the_probabilities_agree_with_each_other(values, most):
    result = posterior([0, *values], NORMAL, mean_run_length=3, max_hypotheses=most)
    law = result.count_probability
    assert law.sum() == pytest.approx(1)
    assert law @ np.arange(len(law)) == pytest.approx(result.change_probability.sum())
    assert all(values[index - 1] is not None for index in result.indices)
    assert all(low <= each.index <= high for each in result for low, high in [each.index_interval])


def test_stretches_filtered_again_give_the_same_answer(monkeypatch):
    whole = posterior(STEP, NORMAL, max_hypotheses=16).change_probability
    monkeypatch.setattr(backward, "CHEAP_CELLS", 1)
    assert np.array_equal(posterior(STEP, NORMAL, max_hypotheses=16).change_probability, whole)


def test_the_interval_is_that_of_the_only_change():
    values = steps(60, levels=[0, 1.5])
    result = posterior(values, NORMAL)

    def evidence(part):
        return posterior(part, NORMAL, mean_run_length=1e300).log_evidence

    shares = np.exp([evidence(values[:k]) + evidence(values[k:]) for k in range(1, 60)]).cumsum()
    expected = 1 + np.searchsorted(shares / shares[-1], [0.025, 0.975])
    assert [change.index_interval for change in result] == [tuple(expected)]


def test_a_process_that_forgets_invents_no_change():
    values = np.sin(np.arange(1500) / 3) + 0.2 * np.random.default_rng(0).normal(size=1500)
    result = posterior(values, models.AutoregressiveGP(1, 2, 0.1), max_hypotheses=64)
    assert len(result) == 0


def test_the_process_finds_a_change_of_rhythm():
    phases = np.cumsum(np.repeat([0.4, 1.1], 150))
    result = posterior(np.sin(phases) + steps(300, changes=[], sigma=0.05), "argp", period=None)
    assert result.indices == pytest.approx([150], abs=3)
    assert "smooth function" in result.background


AWKWARD = {
    "offset": STEP + 1e9,
    "huge": STEP * 1e90,
    "tiny": STEP * 1e-200,
    "constant": np.full(200, 0.1),
    "large constant": np.full(200, 1e9),
    "gap": np.concatenate((STEP[:50], np.full(5000, np.nan), STEP[50:100])),
    "spike": np.where(np.arange(120) == 70, 1e15, STEP[:120]),
    "four": STEP[:4],
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize(
    "model",
    [None, "argp", NORMAL, LINE, LAGS, models.AutoregressiveGP(1), "counts", "rows"],
    ids=["default", "argp", "normal", "line", "lags", "process", "counts", "rows"],
)
def test_no_input_yields_nan(model, name):
    values = AWKWARD[name]
    if model == "counts":
        model, values = models.PoissonGamma(), np.abs(values).round()
    if model == "rows":
        model, values = models.NormalInvWishart([0, 0], 1, 2, np.eye(2)), np.c_[values, values]
    result, monitor = posterior(values, model, max_hypotheses=64), Bocpd(model, max_hypotheses=64)
    alarms = monitor.update_many(values)
    numbers = [result.log_evidence, result.probability, monitor.log_evidence, monitor.statistic]
    sizes = [size for each in (*result, *alarms) for size in (each.before, each.after)]
    assert np.isfinite([*numbers, *sizes, *result.change_probability]).all()
    assert monitor.run_length_probabilities.sum() == pytest.approx(1)
    json.dumps(result.to_dict(), allow_nan=False)
    if model in (None, "argp"):
        expected = [120] if name in ("offset", "huge", "tiny") else []
        assert result.indices.tolist() == expected
        assert [alarm.change_index for alarm in alarms] == pytest.approx(expected, abs=2)


@pytest.mark.parametrize("shift", [0, 6])
def test_a_gap_alone_raises_no_alarm(shift):
    values = np.concatenate((STEP[:60], np.full(3000, np.nan), STEP[60:120] + shift))
    alarms = Bocpd(NORMAL, mean_run_length=100).update_many(values)
    assert [alarm.change_index for alarm in alarms] == [3060] * (shift > 0)


def test_a_gap_that_the_prior_takes_for_a_change_raises_no_alarm():
    for seed in range(20):
        values = np.insert(steps(200, changes=[], rng=seed), 100, np.full(3000, np.nan))
        assert Bocpd(models.NormalGamma()).update_many(values) == []


def test_short_series_and_steps_without_noise():
    assert [len(posterior([3.0] * n + [9.0] * n)) for n in (1, 2, 4)] == [0, 0, 0]
    assert "too short" in posterior([1.0]).notes[0]
    assert posterior([False] * 30 + [True] * 5 + [False] * 30).indices.tolist() == [30, 35]


def test_several_columns_with_missing_cells():
    values = np.column_stack([steps(200, changes=[80], levels=[0, 1], rng=k) for k in range(5)])
    values[::7, 0] = np.nan
    assert posterior(values * [1, 1e6, 1, 1, 1e-6]).indices == pytest.approx([80], abs=3)


def test_kinds_and_sizes():
    noise = np.random.default_rng(0).normal(size=300)
    result = posterior(20 + noise * np.repeat([1, 1, 4], 100) + np.repeat([0, 5, 5], 100))
    assert [(each.kind, each.direction) for each in result] == [
        ("level", "rise"),
        ("spread", "rise"),
    ]
    assert [each.difference for each in result] == pytest.approx([5, 3], abs=0.6)
    assert result.to_frame()["probability"].min() > 0.9
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_exposures_follow_their_rows_when_those_are_sorted():
    exposure = np.tile([1.0, 50.0], 30)
    counts = np.random.default_rng(0).poisson(exposure * np.repeat([2, 6], 30))
    frame = pl.DataFrame({"week": range(60), "cases": counts}).reverse()
    (change,) = posterior(frame, models.PoissonGamma(), exposure=exposure[::-1])
    assert (change.index, change.ratio) == pytest.approx((30, 3), abs=1)


def test_fitting_raises_the_evidence():
    values = steps(300, levels=[100, 130, 110], sigma=5)
    fitted = fit(values, models.NormalGamma(), ["m", "r", "s"])
    assert fitted.log_evidence > posterior(values, models.NormalGamma()).log_evidence + 10
    assert fitted.model.m == pytest.approx(113, abs=3)
    assert fitted.indices.tolist() == [100, 200]


def test_the_plot_has_three_parts_unless_it_is_one_of_many():
    assert len(posterior(STEP).plot().figure.axes) == 3
    many = shiftpoint.detect_many({"a": STEP, "b": -STEP}, method=posterior)
    assert len(many.plot().figure.axes) == 2
    pyplot.close("all")


def test_streams_of_bayesian_monitors(tmp_path):
    streams = Streams(Bocpd(NORMAL))
    streams.update_many(STEP[:100])
    streams.save(tmp_path / "state")
    (alarm,) = shiftpoint.load(tmp_path / "state").update_many(STEP[100:])
    assert alarm.change_index == 120
    with pytest.raises(InputError, match="max_hypotheses"):
        Streams(Bocpd(NORMAL, max_hypotheses=None))


def test_a_monitor_that_keeps_every_hypothesis_is_restored():
    monitor = Bocpd(models.AutoregressiveGP(1, cutoff=0), max_hypotheses=None)
    monitor.update_many(STEP[:150])
    restored = pickle.loads(pickle.dumps(monitor))
    assert restored.update_many(STEP) == monitor.update_many(STEP)
    assert restored.log_evidence == monitor.log_evidence


def test_false_findings_when_stored():
    """5% of 600 series, with a standard error of 0.9%."""
    noises = [*STEADY, "trend", "random walk"]
    assert np.mean([false_share(is_false_when_stored, x, 200, None, 50) for x in noises]) <= 0.05


def test_false_findings_of_the_fitted_process():
    """5% of 60 series, with a standard error of 2.8%."""
    noises = "AR 0.6", "AR 0.9", "sine", "smooth curve"
    assert np.mean([false_share(is_false_when_stored, x, 200, "argp", 15) for x in noises]) <= 0.05


def test_false_alarms_in_streams():
    """10% of 100 streams, with a standard error of 3%."""
    assert np.mean([false_share(is_false_in_stream, x, 1000, None, 10) for x in STEADY]) <= 0.1


@pytest.mark.parametrize("noise", ["trend", "random walk", "sine", "smooth curve"])
def test_steady_movement_is_no_change_in_a_stream(noise):
    """At 5%, more than 2 of 8 has a chance under 1%."""
    assert false_share(is_false_in_stream, noise, 600, None, 8) <= 0.25


@pytest.mark.parametrize("name", ["3 sd in t3", "spread x3", "10 sd for 5"])
def test_power_and_coverage(name):
    """About 97% of 40 series, with a standard error of 2.7%."""
    found, covered, _ = power(name, None, 40)
    assert min(found, covered) >= 0.88
