"""The change-point models against R's cpm, SciPy and their definitions."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.special import ndtri

from benchmarks.signals import ORDINARY
from shiftpoint import InputError
from shiftpoint.core.fastmath import log, normal_quantile
from shiftpoint.online import ChangePointModel
from shiftpoint.online.runs.limits import Design
from shiftpoint.online.statistics.registry import STATISTICS
from shiftpoint.simulate import steps
from tests.online import slow_statistics as slow

FOLDER = Path(__file__).parents[1] / "reference" / "cpm"
BATCH, SCIPY, SEQUENTIAL, STREAM = (
    json.loads((FOLDER / f"{name}.json").read_text())
    for name in ("batch", "scipy_two_sample", "sequential", "stream")
)


def cases(reference):
    pairs = [(case, reference["data"][case["data"]]) for case in reference["cases"]]
    return pytest.mark.parametrize(
        ("case", "x"), pairs, ids=[case.get("statistic") for case, _ in pairs]
    )


def textbook(name, smoothing=None, threshold=np.inf, **options):
    return ChangePointModel(
        name, independent=True, smoothing=smoothing or 0.1, threshold=threshold, **options
    )


def statistics(name, x, smoothing=None):
    return textbook(name, smoothing).test(x, n_resamples=19).statistics


def told(model, x):
    return [(alarm.index + 1, alarm.change_index) for alarm in model.update_many(x)]


@cases(BATCH)
def test_batch_statistics(case, x):
    name, options = case["statistic"], {"smoothing": case["lambda"], "edge": 1}
    expected = pytest.approx(case["D"], rel=1e-6, abs=1e-9)
    assert slow.splits(name, x, peer=case["peer_variant"], **options) == expected
    if case["data"] != "tied":  # SciPy judges ties
        ours = slow.splits(name, x, **options) if case["peer_variant"] else case["D"]
        assert statistics(name, x, case["lambda"]) == pytest.approx(ours, rel=1e-6, abs=1e-9)


@cases(SCIPY)
def test_batch_statistics_with_ties(case, x):
    assert statistics("mann_whitney", x)[1:-2] == pytest.approx(
        case["mann_whitney_abs_z"], abs=1e-8
    )
    k, n = np.array(case["k"]), len(x)
    corrections = (
        statistics("ks", x)[1:-2] - case["ks_distance"] * np.sqrt(k * (n - k) / n)
    ) * np.sqrt(np.maximum(k, n - k))
    assert set(corrections.round(6)) == {0.4, 0.5, 0.666667}
    assert statistics("cvm", x) == pytest.approx(slow.splits("cvm", x))
    if "t" in case:
        scaled = np.abs(case["t"]) * np.sqrt((n - 4) / (n - 2))
        assert statistics("student", x)[1:-2] == pytest.approx(scaled)


@cases(SEQUENTIAL)
def test_the_path_and_the_first_alarm(case, x):
    name, expected = case["statistic"], case["max_D"]
    if case["peer_variant"]:
        theirs, expected = (
            [
                slow.splits(name, x[:t], peer=peer).max() * (t >= 20) if t > 4 else 0
                for t in range(1, 151)
            ]
            for peer in (True, False)
        )
        assert theirs == pytest.approx(case["max_D"], rel=1e-6)
    else:
        first = told(textbook(name, case["lambda"], case["threshold"]), x)[0]
        assert first == (case["detection_time"], case["changepoint"])
    model = textbook(name, case["lambda"])
    assert [model.update(each) or model.statistic for each in x] == pytest.approx(
        expected, rel=1e-6
    )


@cases(STREAM)
def test_streams_with_replay(case, x):
    name, threshold, startup = case["statistic"], case["threshold"], case["startup"]
    if case["peer_variant"]:
        found = slow.alarms(name, x, threshold, startup=startup, replay=True, peer=True)
    else:
        found = told(
            textbook(name, case["lambda"], threshold, startup=startup, restart="replay"), x
        )
    assert found == list(zip(case["detection_times"], case["changepoints"], strict=True))


@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize("restart", ["fresh", "replay"])
def test_windows_match_the_definition(name, restart):
    x = Design(name).draw(np.random.default_rng(len(name + restart)), (1, 330))[0]
    threshold = ChangePointModel(name, arl0=100).threshold_at(100)
    model = textbook(name, None, threshold, window=30, restart=restart)
    expected = slow.alarms(name, x, threshold, window=30, replay=restart == "replay")
    assert told(model, x) == expected != []


def test_a_long_fall_in_a_rate_does_not_underflow():
    x = np.repeat([1, 0, 1], [900, 900, 400])
    assert statistics("fet", x)[[1000, 1790, 2100]] == pytest.approx(
        slow.splits("fet", x)[[1000, 1790, 2100]], abs=1e-9
    )


@given(st.floats(1e-300, 1e300), st.floats(1e-12, 1 - 1e-12))
def test_the_fast_functions(x, share):
    assert log(x) == pytest.approx(np.log(x), rel=1e-14, abs=1e-15)
    assert normal_quantile(share) == pytest.approx(ndtri(share), abs=2e-5)


@pytest.mark.parametrize("name", ["student", "glr", "lepage"])
@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_any_unit(name, scale, offset):
    x = steps(600, autocorrelation=0.5)
    assert told(ChangePointModel(name), scale * x + offset) == told(ChangePointModel(name), x) != []


@pytest.mark.parametrize("name", STATISTICS)
def test_a_constant_never_alarms(name):
    model = ChangePointModel(name, arl0=50)
    assert (model.update_many([1] * 1000), len(model.test([1] * 50))) == ([], 0)


@pytest.mark.parametrize("name", ["student", "mann_whitney", "ks"])
def test_the_batch_test_finds_a_step(name):
    x = steps(80, changes=[50], levels=[10, 16], rng=1)
    x[[3, 50]] = np.nan
    result = ChangePointModel(name).test(x, n_resamples=199)
    assert (result.indices.tolist(), result.pvalue, result[0].direction) == ([51], 0.005, "rise")
    assert result.to_dict()["split"] == 51
    result.plot(Figure().add_subplot())


@pytest.mark.parametrize("name", ["student", "lepage"])
@pytest.mark.parametrize("noise", ["normal", "Poisson", "AR 0.5"])
def test_the_batch_test_holds_its_level(name, noise):
    rng, model = np.random.default_rng(0), ChangePointModel(name)
    found = [
        len(model.test(ORDINARY[noise](rng, 100), n_resamples=39, rng=rng)) for _ in range(300)
    ]
    assert np.mean(found) <= 0.05 + 0.038  # three standard errors


@pytest.mark.parametrize(
    ("name", "x", "words"),
    [("exponential", [1, 0], "position 1 is 0"), ("fet", [1, 0.5], "0 or 1")],
)
def test_values_of_the_wrong_kind(name, x, words):
    model = ChangePointModel(name)
    with pytest.raises(InputError, match=words):
        model.update_many(x)
    assert model.seen == 0


@pytest.mark.parametrize(
    "options",
    [{"statistic": "t"}, {"arl0": 1}, {"window": 5}, {"window": 10**6}, {"restart": "again"}],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        ChangePointModel(**options)


@pytest.mark.parametrize("side", [30, 100])
def test_a_step_without_noise_is_not_discounted_as_memory(side):
    found = ChangePointModel("mann_whitney").test(np.repeat([0, 1], side))
    assert found.indices.tolist() == [side]
