"""The charts against R's spc, changepoint-online and their definitions."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import brentq

from shiftpoint import InputError
from shiftpoint.online import Cusum, Ewma, Focus, Shiryaev, ShiryaevRoberts

FOLDER = Path(__file__).parents[1] / "reference" / "sequential"
ARL, FOCUS = (json.loads((FOLDER / f"{name}.json").read_text()) for name in ("arl", "focus"))
SIDES = {"one": "rise", "two": "both", "up": "rise", "down": "fall", "both": "both"}
STANDARD = {"baseline": 0, "sigma": 1}


def path(chart, values, **more):
    return [chart.update(x, **more) or chart.statistic for x in values]


def assert_run_lengths(chart, case, tolerance=1e-5, means=None):
    found = list(map(chart.run_length, means or case["mu"]))
    assert found == pytest.approx(case["arl"], rel=tolerance)


def test_cusum_run_lengths():
    for case in ARL["cusum"]:
        chart = Cusum(
            **STANDARD, shift=2 * case["k"], threshold=case["h"], side=SIDES[case["sided"]]
        )
        assert_run_lengths(chart, case)
        if steady := case["steady_state_delay_at_mu_1"]:
            assert chart.run_length(1, steady=True) == pytest.approx(steady, rel=1e-5)
    for case in ARL["cusum_threshold"]:
        chart = Cusum(**STANDARD, shift=2 * case["k"], arl0=case["arl0"], side=SIDES[case["sided"]])
        assert chart.threshold == pytest.approx(case["h"], rel=1e-4)


def test_ewma_run_lengths():
    for case in ARL["ewma"]:
        chart = Ewma(
            **STANDARD, smoothing=case["lambda"], threshold=case["L"], limits=case["limits"]
        )
        assert_run_lengths(chart, case, 1e-4)
    for case in ARL["ewma_threshold"]:
        chart = Ewma(**STANDARD, smoothing=case["lambda"], arl0=case["arl0"], limits=case["limits"])
        assert chart.threshold == pytest.approx(case["L"], rel=1e-4)


def test_shiryaev_roberts_run_lengths():
    for case in ARL["shiryaev_roberts"]:
        assert_run_lengths(
            ShiryaevRoberts(**STANDARD, shift=case["delta"], threshold=case["A"], side="rise"), case
        )
    for case in ARL["shiryaev_roberts_threshold"]:
        chart = ShiryaevRoberts(**STANDARD, shift=case["delta"], arl0=case["arl0"], side="rise")
        assert chart.threshold == pytest.approx(case["A"], rel=1e-4)
    assert Shiryaev(**STANDARD, side="rise").threshold == pytest.approx(0.752, abs=5e-4)


def test_published_tables():
    table = ARL["published"]["lucas_saccucci_1990_table3"]
    for case in table["cases"]:
        chart = Ewma(**STANDARD, smoothing=case["lambda"], threshold=case["L"])
        assert_run_lengths(chart, case, 0.02, table["mu"])
    case = ARL["published"]["knoth_2006_table2_shiryaev_roberts"]
    assert_run_lengths(ShiryaevRoberts(**STANDARD, threshold=case["A"], side="rise"), case, 0.02)


@pytest.mark.parametrize("case", ARL["poisson_cusum"])
def test_poisson_cusum_run_lengths(case):
    mean = case["mean"][0]
    ratio = brentq(lambda ratio: mean * (ratio - 1) / math.log(ratio) - case["k"], 1.001, 20)
    options = {"baseline": mean, "shift": ratio, "side": "rise"}
    assert_run_lengths(Cusum("poisson", **options, threshold=case["h"]), case, means=case["mean"])
    assert Cusum("poisson", **options, arl0=case["arl"][0] - 0.01).threshold == case["h"]


@pytest.mark.parametrize("case", FOCUS["cases"], ids=lambda case: case["family"])
def test_focus_matches_the_reference(case):
    options = {
        "family": case["family"].replace("gaussian", "normal"),
        "baseline": case["pre_change_mean"],
        "sigma": 1 if case["family"] == "gaussian" else None,
        "shape": case["shape"] or 1,
        "side": SIDES[case["side"]],
    }
    values, chart = FOCUS["data"][case["family"]], Focus(**options, threshold=math.inf)
    assert path(chart, values) == pytest.approx(case["statistic"], abs=1e-6)
    if case["statistic"][-1]:
        assert chart._fixed.alarm().change_index == case["final_changepoint"]


@given(st.integers(0, 10**6), st.booleans())
def test_focus_with_exposures_matches_every_split(seed, known):
    rng = np.random.default_rng(seed)
    exposures = rng.uniform(0.1, 3, 25)
    counts = rng.poisson(exposures)

    def fit(part, rate=None):
        means = exposures[part] * (
            counts[part].sum() / exposures[part].sum() if rate is None else rate
        )
        return stats.poisson.logpmf(counts[part], means).sum()

    if known:
        gains = [fit(slice(k, None)) - fit(slice(k, None), 1.0) for k in range(25)]
    else:
        gains = [fit(slice(k)) + fit(slice(k, None)) - fit(slice(None)) for k in range(1, 25)]
    chart = Focus("poisson", baseline=1.0 if known else None, threshold=math.inf)
    chart.update_many(counts, exposure=exposures)
    assert chart.statistic == pytest.approx(max(gains), abs=1e-9)


def test_focus_stays_close_on_a_smooth_curve_that_overflows_its_hull():
    values, chart = np.linspace(0, 1, 3000) ** 2, Focus(**STANDARD, threshold=math.inf)
    chart.update_many(values)
    exact = (values[::-1].cumsum() ** 2 / np.arange(1, 3001) / 2).max()
    assert 0.99 * exact <= chart.statistic <= exact * (1 + 1e-9)


LIKELIHOODS = {
    "normal": ({"baseline": 5, "sigma": 2}, 1.5, stats.norm(5, 2), stats.norm(8, 2)),
    "poisson": ({"baseline": 2, "exposure": 3}, 1.5, stats.poisson(6), stats.poisson(9)),
    "binomial": ({"baseline": 0.2, "exposure": 10}, 4, stats.binom(10, 0.2), stats.binom(10, 0.5)),
    "gamma": ({"baseline": 6, "shape": 2}, 1.5, stats.gamma(2, scale=3), stats.gamma(2, scale=4.5)),
}


@pytest.mark.parametrize("family", LIKELIHOODS)
def test_the_charts_follow_their_definitions(family):
    options, shift, before, after = LIKELIHOODS[family]
    values = before.rvs(40, random_state=0)
    density = "logpmf" if family in ("poisson", "binomial") else "logpdf"
    ratios = np.exp(getattr(after, density)(values) - getattr(before, density)(values))
    roberts, odds, average, expected = 0.0, 0.0, 0.0, []
    for x, ratio in zip(values, ratios, strict=True):
        roberts, odds = (1 + roberts) * ratio, (0.01 + odds) * ratio / 0.99
        average = 0.9 * average + 0.1 * (x - before.mean()) / before.std()
        expected.append((roberts, odds / (1 + odds), abs(average) * math.sqrt(19)))
    options = {**options, "threshold": math.inf}
    charts = [
        ShiryaevRoberts(family, shift=shift, side="rise", **options),
        Shiryaev(family, shift=shift, side="rise", **options),
        Ewma(family, **options),
    ]
    assert np.transpose([path(chart, values) for chart in charts]) == pytest.approx(
        np.array(expected)
    )


@pytest.mark.parametrize("kind", [Cusum, Ewma, ShiryaevRoberts, Shiryaev, Focus])
def test_an_alarm_says_when_which_way_and_how_much(kind):
    alarm = kind(baseline=100, sigma=5).update_many([100, None] * 20 + [90] * 20)[0]
    assert (alarm.change_index, alarm.direction, alarm.before, alarm.after) == (40, "fall", 100, 90)


@pytest.mark.parametrize(
    ("family", "options", "x"),
    [
        ("poisson", {}, -1.0),
        ("bernoulli", {}, 2.0),
        ("gamma", {}, 0.0),
        ("binomial", {"exposure": 5}, 6.0),
    ],
)
def test_values_outside_the_family_are_refused(family, options, x):
    chart = Cusum(family, baseline=0.5, threshold=5, **options)
    with pytest.raises(InputError, match="position 0"):
        chart.update(x)
    assert chart.seen == 0


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Cusum(baseline=3), "together"),
        (lambda: Cusum(baseline=3, sigma=0), "sigma"),
        (lambda: Cusum("poisson", baseline=3, shift=0.5), "ratio above 1"),
        (lambda: Cusum("bernoulli", baseline=3), "between 0 and 1"),
        (lambda: Focus(arl0=1e7), "too long"),
        (lambda: Shiryaev(**STANDARD, hazard=0.9), "prior alone"),
        (lambda: ShiryaevRoberts(**STANDARD, threshold=9).run_length(), "no exact"),
        (lambda: Cusum(**STANDARD).update(1, exposure=2), "counts"),
    ],
)
def test_bad_options(make, words):
    with pytest.raises(InputError, match=words):
        make()
