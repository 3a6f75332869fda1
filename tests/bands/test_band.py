import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.band_coverage import LEVELS, MODELS, coverage, halfway, mixture
from shiftpoint import InputError, band, bands, load
from shiftpoint.bands.timed.cells import fit_cells
from shiftpoint.simulate import sir
from tests.bands import slow_bands

NINE = np.column_stack(([0] * 9, [1, 2, 2, 3, 1, 8, 9, 9, 10], [2, 4, 3, 5, 3, 14, 15, 17, 16]))
VALUES = st.sampled_from([0.0, 1.0, 2.0, 2.5, 7.0, -4.0, np.nan])


def test_an_example_worked_by_hand():
    fitted = band(NINE, level=0.8)
    scores = [16 / 23, 8 / 19, 8 / 19, 8 / 9, 8 / 19, 12 / 11, 16 / 23, 12 / 11, 8 / 9]
    assert_allclose(fitted.scores, sorted(scores))
    assert fitted.limit == pytest.approx(12 / 11)
    assert_allclose(fitted.intervals[1][0], np.array([[-6, 50], [71, 127]]) / 11)
    assert_allclose([fitted.lower[1], fitted.upper[1]], [-6 / 11, 127 / 11])
    check = fitted.check([0, 2, 9])
    assert_allclose(check.scores, [-0.9, 3 / 7, 45 / 26])
    assert (check.first_exit, check[0].side, check.pvalue) == (2, "in a gap", 0.1)
    assert check[0].distance == pytest.approx(9 - 3 - 12 / 11 * 26 / 9)
    assert "p ≤ 0.1" in str(check)


def test_the_limits_of_the_mixture(reference):
    fitted = band(reference("sir_mixture")["curves"])
    assert (fitted.at(0.6).limit, fitted.limit) == pytest.approx((2.724771, 4.833635), abs=1e-6)


@given(
    arrays(float, st.tuples(st.integers(4, 14), st.just(3), st.just(2)), elements=VALUES),
    arrays(float, (3, 2), elements=st.floats(-9, 12).map(lambda x: round(x, 3))),
)
def test_scores_follow_their_definition_and_the_intervals_are_what_is_tested(values, new):
    values[:, 0, 0] = np.nan_to_num(values[:, 0, 0])
    fitted, (scores, cells) = band(values, level=0.6), slow_bands.band_scores(values, new)
    check = fitted.check(new)
    assert_allclose(fit_cells(values)[1], scores)  # before the allowance for gaps
    assert np.isnan(values).any() or np.allclose(fitted.scores, scores)
    assert_allclose(check.scores, np.fmax.reduce(cells, axis=1))
    drawn = [
        all(((p[:, 0] <= y) & (y <= p[:, 1])).any() for p, y in zip(row, point, strict=True))
        for row, point in zip(fitted.intervals, new, strict=True)
    ]
    assert [each.index for each in check] == np.flatnonzero(np.logical_not(drawn)).tolist()
    assert fitted.contains(new) == check.inside == (check.pvalue > 0.4 + 1e-9)


@pytest.mark.parametrize("model", ["SIR", "mixture", "dying out", "sparse counts", "10% missing"])
@pytest.mark.parametrize(("n", "repeats"), [(100, 80), (1000, 12)])
def test_whole_fresh_curves_are_inside_as_often_as_stated(model, n, repeats):
    shares, errors = coverage(band, MODELS[model], n, repeats, fresh=20_000 // repeats // 2)
    assert errors.max() < 0.01
    assert_allclose(shares, LEVELS, atol=0.03)


@pytest.mark.parametrize(("model", "n"), [("rare events", 100), ("mostly dying out", 1000)])
def test_tied_scores_do_not_move_the_coverage(model, n):
    shares, errors = coverage(band, MODELS[model], n, 20_000 // n, fresh=200)
    assert errors.max() < 0.01
    assert_allclose(shares, LEVELS, atol=0.03)


def test_a_band_of_single_values_holds_the_commonest():
    fitted = band([[0]] * 70 + [[1]] * 18 + [[2]] * 12, level=0.8)
    assert fitted.intervals[0][0].tolist() == [[0, 0], [1, 1]]
    assert fitted.contains([[0], [1], [2]]).tolist() == [True, True, False]
    (alarm,) = fitted.monitor().update_many([2])
    assert (alarm.side, alarm.before, alarm.pvalue) == ("above", 1, 13 / 101)


def test_modes_stay_apart():
    shares, _ = coverage(band, mixture, 100, 10, draw_new=halfway)
    assert shares.max() < 0.05


@pytest.mark.parametrize(("unit", "origin"), [(1e-3, 0), (1e-12, 0), (1e9, 0), (1, 1e10), (-1, 0)])
def test_the_unit_does_not_matter(unit, origin):
    counts = np.random.default_rng(0).poisson(np.linspace(0, 0.3, 20), (600, 20))
    expected = band(counts[:100], level=0.6).contains(counts[100:])
    moved = counts * unit + origin
    assert_array_equal(band(moved[:100], level=0.6).contains(moved[100:]), expected)


def test_bands_nest_and_overlap():
    wide = band(sir(200))
    narrow = wide.at(0.5)
    assert (wide.lower < narrow.lower).all()
    assert (narrow.upper < wide.upper).all()
    assert wide.overlap(wide) == pytest.approx(dict.fromkeys(wide.ensemble.names, 1))
    first, second = (band([[low], [low + 4]], method="pointwise", level=0.5) for low in (0, 1))
    assert first.overlap(second) == {"value": 1 / 3}


def test_the_usual_recipes_say_that_they_are_not_calibrated():
    curves = sir(200)[..., 1]
    pointwise, envelope = band(curves, method="pointwise"), band(curves, method="envelope")
    assert_allclose([pointwise.lower, pointwise.upper], np.quantile(curves, [0.05, 0.95], axis=0))
    kept = curves[bands.rank(curves, "modified_band_depth").central(0.9)]
    assert_array_equal([envelope.lower, envelope.upper], [kept.min(axis=0), kept.max(axis=0)])
    assert envelope.contains(kept).all()
    assert pointwise.own_coverage < 0.5
    for fitted in (pointwise, envelope):
        check = fitted.check(curves[0] + 500)
        assert (check.pvalue, check[0].side, fitted.calibrated) == (None, "above", False)
        assert all("not calibrated" in str(each) for each in (fitted, check))
        with pytest.raises(InputError, match="calibrated"):
            fitted.monitor()


def test_a_window_keeps_the_positions_and_judges_nothing_else():
    curves, strange = sir(100), sir(1, rng=5)[0]
    strange[:20] += 300
    fitted = band(curves, window=(20, 49))
    assert fitted.limit == band(curves[:, 20:50]).limit
    assert fitted.contains(strange)
    strange[45:] += 300
    assert [each.index for each in fitted.check(strange)] == [45, 46, 47, 48, 49]
    assert set(fitted.table()["time"]) == set(range(20, 50))


def test_a_bare_curve_is_in_the_order_that_the_ensemble_came_in():
    fitted = band(NINE[:, [2, 0, 1]], level=0.8, times=[30, 10, 20])
    assert [each.time for each in fitted.check([9, 0, 2])] == [30]
    assert fitted.contains([0, 2, 4], times=[10, 20, 30])


def test_a_window_of_plain_dates_includes_its_last_day():
    hours = ["2024-01-01T23:00", "2024-01-02T23:00", "2024-01-03T00:00"]
    fitted = band(NINE, times=hours, window=("2024-01-02", "2024-01-02"))
    assert set(fitted.table()["time"]) == {"2024-01-02T23:00:00"}


def test_curves_that_all_agree_admit_only_their_like():
    fitted = band(np.full((20, 3), 7.3))
    assert (fitted.contains([7.3] * 3), fitted.check([7.3, 7.4, 7.3]).first_exit) == (True, 1)


@pytest.mark.parametrize("variables", [1, slice(None)])
def test_the_monitor_agrees_with_the_check_and_alarms_once(variables, tmp_path):
    fitted, curve = band(sir(300)[..., variables]), sir(1, beta=0.12)[0][..., variables]
    check, monitor = fitted.check(curve), fitted.monitor()
    alarms, pvalues = [], []
    for time, value in enumerate(curve):
        alarms += filter(None, [monitor.update(value)])
        pvalues.append(monitor.pvalue)
        if time % 30 == 0:
            monitor.save(tmp_path / "state")
            monitor = load(tmp_path / "state")
    (alarm,) = alarms
    assert (alarm.index, alarm.variable) == (check.first_exit, check[0].variable)
    assert abs(alarm.after - alarm.before) == check[0].distance
    assert_array_equal(pvalues, check.pvalues)
    assert monitor.fresh().update_many(curve) == alarms
    with pytest.raises(InputError, match="covers 100 times"):
        monitor.update(curve[0])


@pytest.mark.parametrize(
    ("name", "array"),
    [("crowds", [9e9] * 3), ("scales", [1.0]), ("progress", [4.0, 0, 0]), ("ordered", [1.0] * 3)],
)
def test_a_monitor_whose_arrays_do_not_fit_is_refused(name, array):
    monitor = band(NINE).monitor()
    monitor._engine.arrays[name] = np.array(array)
    with pytest.raises(InputError, match="damaged"):
        pickle.loads(pickle.dumps(monitor))


def test_results_become_json_tables_and_plots_with_their_gaps():
    days = np.datetime64("2024-03-01") + np.arange(3)
    fitted = band(NINE, level=0.8, times=days)
    check = fitted.check([9, 2], times=["2024-03-03", "2024-03-02"])
    found = json.loads(json.dumps(check.to_dict(), allow_nan=False))
    assert (found["first_exit"], found["exits"][0]["time"]) == (2, "2024-03-03")
    assert check.to_frame()["inside"].to_list() == [True, False]
    assert len(fitted.to_frame()) == len(fitted.to_dict()["intervals"]) == 5
    ax = check.plot()
    bars = [path.vertices[:, 1] for path in ax.collections[0].get_paths()]
    assert (len(bars), min(map(min, bars))) == (5, 0)
    assert ax.lines[-1].get_ydata() == [9]
    assert len(band(sir(20)).plot().figure.axes) == 3


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: band(NINE[:8]), "at least 9 curves; got 8"),
        (lambda: band(NINE).at(0.99), "at least 99 curves"),
        (lambda: band(NINE, level=90), "such as 0.9"),
        (lambda: band(NINE[0]), "shape"),
        (lambda: band([]), "empty"),
        (lambda: band("curves.csv"), "read"),
        (lambda: band([[1, "a"], [2, 3]]), "'a', is not a number"),
        (lambda: band([[1, 2], [np.inf, 3]]), r"\[1, 0\].*infinite"),
        (lambda: band(NINE * np.nan), "missing"),
        (lambda: band(np.where(np.eye(9), 1, np.nan)), "same time"),
        (lambda: band(np.broadcast_to(0.0, (10**6, 1000))), "memory limit"),
        (lambda: band(NINE, times=[1, 2]), "2 times"),
        (lambda: band(NINE, times=[1, 2, 2]), "2 is repeated"),
        (lambda: band(NINE, window=(5, 9)), "index 0 to 2"),
        (lambda: band(NINE, ranking="neighbour"), "no option 'ranking'"),
        (lambda: band(NINE, times=[1, 2, 3]).check([1], times=[7]), "no time in common"),
        (lambda: band(NINE).contains([None] * 3), "missing"),
        (lambda: band(NINE).check(NINE), "one curve"),
        (lambda: band(sir(9)).check(np.ones(100)), "3 variables"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(InputError, match=words):
        call()


@pytest.mark.parametrize("smooth", [False, True])
def test_gaps_in_the_ensemble_do_not_narrow_the_band_for_whole_curves(smooth):
    rng, shares = np.random.default_rng(5), []
    for _ in range(100):  # a standard error of 0.003; without the correction 0.84 and 0.87
        curves = rng.normal(size=(500, 40))
        curves = curves.cumsum(axis=1) if smooth else curves
        gapped = np.where(rng.random((200, 40)) < 0.4, np.nan, curves[:200])
        shares.append(band(gapped).contains(curves[200:]).mean())
    assert np.mean(shares) == pytest.approx(0.9, abs=0.015)


def test_a_window_is_on_the_clock_of_the_curves():
    times = [f"2024-05-13T{hour:02}:00+09:00" for hour in range(12)]
    curves = np.random.default_rng(0).normal(size=(20, 12))
    fitted = band(curves, times=times, window=("2024-05-13T02:00", "2024-05-13T04:00"))
    assert np.flatnonzero(np.isfinite(fitted.upper)).tolist() == [2, 3, 4]
