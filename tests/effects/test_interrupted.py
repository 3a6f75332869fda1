import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shiftpoint
from shiftpoint import InputError, impact
from shiftpoint.draw.stack import picture
from shiftpoint.effects import interrupted_series

FOLDER = Path(__file__).parents[1] / "reference" / "effects"
SICILY, SIMULATED = (
    json.loads((FOLDER / f"its_{name}.json").read_text()) for name in ("sicily", "simulated")
)
DATA = {name: np.array(values, dtype=float) for name, values in SIMULATED["data"].items()}
MONTHS = pd.date_range("2002-01-01", periods=72, freq="MS")
STEP = np.arange(72) >= 48


@pytest.fixture(scope="module")
def sicily(public_data):
    return shiftpoint.read(public_data / "sicily" / "sicily.csv")


def check_against_r(case, y, exposure):
    fit = interrupted_series(
        y,
        exposure=exposure,
        period=12,
        slope=case["slope_change"],
        independent=True,
        **{name: case[name] for name in ("start", "family", "trend", "harmonics")},
    ).fit
    found = {
        "level": fit.level.value,
        "level_se": fit.level.error,
        "level_p": fit.pvalue,
        "slope": fit.slope and fit.slope.value,
        "slope_se": fit.slope and fit.slope.error,
        "dispersion": 1 if case["family"] == "poisson" else fit.dispersion,
        "deviance": fit.deviance,
        "df_resid": fit.freedom,
        "residual_acf1": fit.autocorrelation,
        "cumulative_effect": fit.cumulative.value,
    }
    for name, value in found.items():
        assert value == (case[name] and pytest.approx(case[name], rel=1e-6, abs=0)), name


@pytest.mark.parametrize("case", SICILY["cases"])
def test_r_on_sicily(case, sicily):
    check_against_r(case, sicily["aces"], sicily["stdpop"])


@pytest.mark.parametrize("case", SIMULATED["cases"])
def test_r_on_simulated_series(case):
    exposure = None if case["family"] == "gaussian" else DATA["exposure"]
    check_against_r(case, DATA[case["data"]], exposure)


def test_sicily_depends_on_the_trend(sicily):
    frame = sicily.select("year", "month", "aces", "stdpop")
    result = impact(frame, start="2005-01", exposure="stdpop", period="auto")
    estimates = {name: round(fit.estimate, 3) for name, fit in result.by_trend.items()}
    assert estimates == {"linear": 0.885, "quadratic": 0.884, "spline 3": 0.906, "spline 6": 0.966}
    assert "depends on the trend" in str(result)
    assert (min(result.weights.values()) > 0, sum(result.weights.values())) == (
        True,
        pytest.approx(1),
    )
    assert 0.1 < result.pvalue < result.by_trend["spline 6"].pvalue
    assert result.interval[0] < result.estimate < 1 < result.interval[1]


def test_a_true_step_and_its_report():
    options = {"exposure": DATA["exposure"], "period": 12, "placebo": True}
    result = impact(
        DATA["true_step"], times=MONTHS, start="2006-01", trend=["linear", "ns3"], **options
    )
    assert str(result).startswith("fell in 2006-01 (-14%)")
    assert "under every trend" in str(impact(DATA["true_step"] * (1 - 0.3 * STEP), start=48))
    assert np.nansum(result.fitted - result.counterfactual) == pytest.approx(
        result.cumulative.value
    )
    assert len(result.placebos) == 20
    assert max(each.index for each in result.placebos) < 48
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["time"] == "2006-01-01"
    assert result.to_frame()["trend"].to_list() == ["all", "linear", "spline 3"]
    assert picture(result.plot, "png")


def test_a_curved_trend_is_no_effect_and_hides_none():
    options = {"start": 48, "exposure": DATA["exposure"], "period": 12}
    result = impact(DATA["curved_no_effect"], **options)
    assert (len(result), "linear" in result.plausible) == (0, False)
    assert impact(DATA["curved_no_effect"] * (1 + 0.1 * STEP), **options).pvalue < 0.05


def test_the_placebo_check_exposes_a_wrong_trend():
    y = np.arange(72) ** 2 / 50 + np.random.default_rng(0).normal(size=72)
    placebos = interrupted_series(y, start=48, placebo=True, independent=True).placebos
    assert np.mean([each.pvalue < 0.05 for each in placebos]) > 0.5


@pytest.mark.parametrize("trend", [None, "linear"])
def test_the_interval_reaches_no_effect_at_the_level_of_the_pvalue(trend):
    options = {"start": 48, "trend": trend}
    y = np.random.default_rng(1).normal(size=72) + 1.5 * STEP
    assert impact(y, level=1 - impact(y, **options).pvalue, **options).interval[0] == pytest.approx(
        0, abs=1e-6
    )


def test_the_error_of_the_cumulative_effect_against_simulation():
    """400 runs give a deviation to 3.5%."""
    rng, means = np.random.default_rng(0), np.linspace(200, 300, 72) * (1 - 0.3 * STEP)
    options = {"start": 48, "slope": True, "independent": True}
    terms = [interrupted_series(rng.poisson(means), **options).fit.cumulative for _ in range(400)]
    spread = np.std([each.value for each in terms])
    assert np.mean([each.error for each in terms]) == pytest.approx(spread, rel=0.11)


@settings(max_examples=20)
@given(st.sampled_from([1e-100, 1e-9, 3.7, 1e100]), st.sampled_from([0, -1e3, 1e7]))
def test_any_unit(scale, offset):
    series = DATA["gaussian"], scale * (DATA["gaussian"] + offset)
    plain, moved = (impact(y, start=48, family="normal", slope=True) for y in series)
    assert np.divide(moved.interval, scale) == pytest.approx(plain.interval, rel=1e-5)
    assert moved.slope.pvalue == pytest.approx(plain.slope.pvalue, rel=1e-5)


@pytest.mark.parametrize(
    ("times", "start"),
    [
        (None, "48"),
        (MONTHS, "2005-12-15"),
        (MONTHS, 2006),
        (MONTHS, MONTHS[48]),
        (MONTHS, np.datetime64("2006-01")),
        (MONTHS.tz_localize("Asia/Tokyo"), "2006-01-01"),
        (MONTHS.tz_localize("Asia/Tokyo"), "2005-12-31T15:00Z"),
        (range(1950, 2022), "1998"),
        (np.arange(72) / 4, 11.9),
        ([f"c{number}" for number in range(72)], "c48"),
    ],
)
def test_ways_to_name_the_start(times, start):
    assert impact(DATA["true_step"], times=times, start=start).index == 48


def test_absent_dates_keep_their_room():
    y = 10 + 0.5 * np.arange(72) + 3 * np.sin(np.arange(72) * np.pi / 6) + 4 * STEP
    kept = np.setdiff1d(np.arange(72), [5, 20, 21, 22, 23, 24, 60])
    result = impact(y[kept], times=MONTHS[kept], start="2006-01", period="auto")
    assert result.interval == pytest.approx((4, 4))


def test_working_days_with_a_weekly_season():
    days = pd.bdate_range("2024-01-01", periods=72)
    y = DATA["gaussian"] + 20 * (days.day_of_week == 0)
    assert (
        impact(y, times=days, start=days[48], period=7, harmonics=3).by_trend["linear"].freedom
        == 65
    )


def test_missing_values_and_one_huge_value():
    y = DATA["true_step"].copy()
    y[[3, 48]] = np.nan
    expected = impact(np.where(np.arange(72) == 60, np.nan, y), start=48)
    y[60] = 1e15
    result = impact(y, start=48)
    assert (result.index, result.estimate) == (49, expected.estimate)
    assert "left out 1 outlier: at index 60" in result.notes


@pytest.mark.parametrize("level", [0, 7, 7.3])
def test_constants(level):
    result = impact([level] * 40, start=20)
    assert (len(result), result.depends_on_trend) == (0, False)
    assert picture(result.plot, "svg")


def test_cases_that_vanish():
    y = np.random.default_rng(0).poisson(50, 72) * ~STEP
    result = impact(y, start=48)
    assert (result.scale, result.pvalue < 0.001) == ("difference", True)
    assert result.interval[0] < -50 < result.interval[1]
    with pytest.raises(InputError, match="stretch of zeros"):
        impact(y, start=48, family="poisson")


def test_a_short_series_drops_the_trends_that_it_cannot_bear():
    result = impact(DATA["gaussian"][:9], start=5)
    assert list(result.by_trend) == ["linear", "quadratic", "spline 3"]
    assert [note[:10] for note in result.notes] == ["few values", "left out t"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": 72}, "outside the data, which run from 0 to 71"),
        ({"start": -3}, "outside the data"),
        ({"start": "1999-01", "times": MONTHS}, "outside the data, which run from 2002-01"),
        ({"start": 70}, "3 values on each side"),
        ({"start": "2006-01"}, "must be an index"),
        ({"start": 48, "times": MONTHS}, "such as 2005-01-01"),
        ({"start": "2006-01-01T00:00Z", "times": MONTHS}, "time zone"),
        ({"start": "z", "times": ["a"] * 72}, "labels"),
        ({"start": 48, "trend": "wiggly"}, "trend must be"),
        ({"start": 48, "trend": []}, "trend must be"),
        ({"start": 48, "trend": "spline 50", "period": 36, "harmonics": 18}, "needs .. values"),
        ({"start": 48, "period": 999, "harmonics": 250}, "limit is 500; lower harmonics"),
        ({"start": 48, "period": 1}, "period must be at least 2"),
        ({"start": 2, "times": [1] * 36 + [2] * 36}, "no way to tell"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        impact(DATA["true_step"], **options)
