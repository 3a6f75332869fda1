import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import shiftpoint
from shiftpoint import InputError, models
from shiftpoint.draw.stack import picture
from shiftpoint.effects import single_change
from shiftpoint.effects.single.families import FAMILIES, Binomial
from shiftpoint.effects.single.testing import SIGNS, Search, _reaches

REFERENCE = Path(__file__).parents[1] / "reference" / "effects" / "single_change.json"
CASES = {case["name"]: case for case in json.loads(REFERENCE.read_text())["cases"]}
ADMISSIONS = np.array(CASES["admissions"]["y"])
LEVELS = np.array(CASES["level"]["y"]) + 2 * (np.arange(50) >= 30)


def textbook(name, **options):
    case = CASES[name]
    a, b, m, kappa = (case["prior"].get(each, 1) for each in ("a", "b", "m", "kappa"))
    priors = {
        "binomial": models.BetaBernoulli(a, b),
        "poisson": models.PoissonGamma(a, b),
        "normal": models.NormalInvGamma(m, 1 / kappa, a, b),
    }
    return single_change(
        case["y"],
        case["family"],
        exposure=case["exposure"],
        prior=priors[case["family"]],
        independent=True,
        **options,
    )


@pytest.mark.parametrize("name", CASES)
def test_r(name):
    case, result = CASES[name], textbook(name)
    found = {
        "profile_loglik": result.profile,
        "mle": result.split,
        "before": result.before,
        "after": result.after,
        "profile_weights": result.profile_weights,
        "posterior": result.posterior,
        "log_bayes_factor": result.log_bayes_factor,
    }
    for key, value in found.items():
        assert value == pytest.approx(case[key], abs=1e-6), key


@pytest.mark.parametrize("name", CASES)
def test_the_likelihood_of_no_change(name):
    """For counts the reference's `null_loglik` is not the maximum, so SciPy's stands in."""
    case = CASES[name]
    expected = case["null_loglik"]
    if case["exposure"]:
        y, e = np.array(case["y"]), np.array(case["exposure"])
        rate = y.sum() / e.sum()
        law = stats.poisson(e * rate) if case["family"] == "poisson" else stats.binom(e, rate)
        expected = law.logpmf(y).sum()
    assert textbook(name, n_resamples=19).log_likelihood == pytest.approx(expected, abs=1e-6)


def test_the_admissions_case_by_default():
    result = single_change(ADMISSIONS, "binomial", exposure=100, times=range(1, 61))
    (change,) = result
    assert (change.time, round(change.before, 2), round(change.after, 2)) == (26, 0.1, 0.2)
    assert change.difference_interval[0] < 0.1 < change.difference_interval[1]
    assert result.ratio_interval[0] < 2 < result.ratio_interval[1]
    assert result.posterior[result.credible_set - 1].sum() >= 0.95
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["split"] == 25
    assert result.to_frame()["ratio_low"].to_list() == [result.ratio_interval[0]]
    assert picture(result.plot, "png")
    assert not single_change(CASES["admissions_null"]["y"], "binomial", exposure=100)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_textbook_pvalue_against_plain_simulation(family):
    """Both are from 2,000 draws, so their difference has a standard error of up to 0.016."""
    rng, y = np.random.default_rng(5), np.array([3, 6, 4, 5, 9, 7, 8, 6.0])
    draws = {
        "binomial": lambda: rng.permutation(np.arange(160) < y.sum()).reshape(8, 20).sum(axis=1),
        "poisson": lambda: np.bincount(rng.integers(0, 8, int(y.sum())), minlength=8),
        "normal": lambda: rng.normal(size=8),
    }
    series = np.array([y, *(draws[family]() for _ in range(2000))])

    def likelihood(k):
        means = np.hstack(
            [
                side.mean(axis=1, keepdims=True) + 0 * side
                for side in np.hsplit(series, [k])
                if side.size
            ]
        )
        if family == "normal":
            return -4 * np.log(((series - means) ** 2).sum(axis=1))
        law = stats.poisson(means) if family == "poisson" else stats.binom(20, means / 20)
        return law.logpmf(series).sum(axis=1)

    ratios = np.max([likelihood(k) for k in range(1, 8)], axis=0) - likelihood(8)
    result = single_change(
        y, family, exposure=20 if family == "binomial" else None, independent=True
    )
    assert result.statistic == pytest.approx(2 * ratios[0])
    assert result.pvalue == pytest.approx(np.mean(ratios >= ratios[0] - 1e-9), abs=0.05)


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(1, 30)), min_size=4, max_size=12),
    st.sampled_from(list(FAMILIES)),
    st.builds(Search, st.sampled_from(list(SIGNS)), st.integers(1, 2)),
)
def test_the_quick_comparison_against_the_gains(rows, family, search):
    cases, others = np.array(rows, dtype=float).T
    model = FAMILIES[family](cases, cases + others)
    data = model.values, model.exposures
    top = search.gains(model, *data).max()
    for share in (0.999, 1.001) if top > 1e-6 else ():
        rule, kind = (
            (share * top, SIGNS[search.side], search.min_size),
            (family == "normal", family == "binomial"),
        )
        assert _reaches(*data, *np.sum(data, axis=1), rule, kind) == (share < 1)


@pytest.mark.parametrize("name", ["admissions_null", "bernoulli", "counts", "level"])
def test_the_two_one_sided_forms_average_to_the_two_sided(name):
    def evidence(side):
        result = textbook(name, side=side, n_resamples=19)
        return result.posterior * np.exp(result.log_bayes_factor)

    assert (evidence("rise") + evidence("fall")) / 2 == pytest.approx(evidence("both"), rel=1e-5)


@pytest.mark.parametrize(
    "parameters", [(1, 23, 14, 11), (300, 2700, 2, 8), (2, 8, 300, 2700), (3e3, 9e3, 3.1e3, 9e3)]
)
def test_the_chance_that_one_beta_exceeds_another(parameters):
    first, second = stats.beta(*parameters[:2]), stats.beta(*parameters[2:])
    expected = integrate.quad(lambda share: second.sf(first.ppf(share)), 0, 1)[0]
    posterior = np.reshape(parameters, (2, 2)).T[..., None].astype(float)
    assert Binomial.chance_of_rise(posterior)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("family", "y"), [("poisson", ADMISSIONS), ("normal", LEVELS)])
def test_only_the_chosen_way_counts(family, y):
    rise, fall = single_change(y, family, side="rise"), single_change(y[::-1], family, side="rise")
    assert rise[0].difference_interval[0] > 0
    assert rise.posterior.argmax() + 1 == rise.split
    assert not fall
    assert fall.log_bayes_factor < 1
    assert single_change(y[::-1], family, side="fall").indices == [len(y) - rise.split]


@settings(max_examples=20)
@given(st.sampled_from([1e-200, 1e-9, 3.7, 1e200]), st.sampled_from([0, -1e3, 1e7]))
def test_any_unit(scale, offset):
    plain, moved = (
        single_change(y, "normal", n_resamples=99) for y in (LEVELS, scale * (LEVELS + offset))
    )
    assert (moved.pvalue, moved.split) == (plain.pvalue, plain.split)
    assert moved.posterior == pytest.approx(plain.posterior, abs=1e-6)
    assert np.divide(moved[0].difference_interval, scale) == pytest.approx(
        plain[0].difference_interval
    )


def test_rounded_measurements_are_not_taken_for_counts():
    result = single_change(np.rint(1000 + 2 * LEVELS))
    assert (result.settings["family"], result[0].difference_interval[0] > 4) == ("normal", True)
    assert single_change(ADMISSIONS).settings["family"] == "poisson"


def test_a_large_step_does_not_widen_its_own_interval():
    low, high = single_change(LEVELS + 1000 * (np.arange(50) >= 30))[0].difference_interval
    assert high - low < 2


def test_gaps_keep_their_places():
    y, exposure = ADMISSIONS.astype(float), np.full(60, 100.0)
    y[[3, 25]], y[26], exposure[26], exposure[40] = np.nan, 0, 0, np.nan
    result = single_change(y, "binomial", exposure=exposure)
    assert result.indices == [27]
    assert (len(result.posterior), *result.posterior[[2, 24, 25, 39]]) == (59, 0, 0, 0, 0)
    assert "skipped 2 rows with no exposure" in result.notes


@pytest.mark.parametrize("row", [10, 49])
def test_one_huge_value_is_no_change(row):
    y = LEVELS.copy()
    y[row] = 1e15
    result = single_change(y)
    assert (result.indices.tolist(), round(result[0].difference)) == ([30], 3)
    assert f"left out 1 outlier: at index {row}" in result.notes
    assert not single_change(np.append(y[11:30], 1e15))


@pytest.mark.parametrize("side", ["both", "rise"])
@pytest.mark.parametrize(
    ("y", "family"), [(0, "poisson"), (0, "binomial"), (1, "binomial"), (7.3, "normal")]
)
def test_constants(y, family, side):
    result = single_change([y] * 20, family, side=side)
    assert (len(result), result.pvalue, result.posterior.sum()) == (0, 1, pytest.approx(1))
    assert picture(result.plot, "svg")


@pytest.mark.parametrize("independent", [False, True])
def test_a_step_without_noise(independent):
    result = single_change([0.1] * 12 + [0.7] * 9, independent=independent)
    assert (result.indices.tolist(), result.profile_weights[11]) == ([12], 1)
    assert result[0].difference_interval == pytest.approx((0.6, 0.6), abs=1e-6)


def test_a_second_change_is_pointed_out():
    y = np.random.default_rng(0).normal(size=150) + np.repeat([0, 8, 0], 50)
    assert "more than once" in single_change(y).notes[-1]


def test_a_long_series_is_still_placed_to_the_value():
    y = np.random.default_rng(0).normal(size=50_000) + 9 * (np.arange(50_000) >= 12_345)
    assert single_change(y, n_resamples=99).indices == [12_345]


@pytest.mark.parametrize("y", [[3], [3.5, 1, 4], [None, 2.5]])
def test_too_short_is_no_change(y):
    result = single_change(y)
    assert (len(result), len(result.credible_set), "too short" in result.notes[-1]) == (0, 0, True)
    assert json.dumps(result.to_dict(), allow_nan=False)
    assert picture(result.plot, "svg")


def test_limits_on_the_place():
    assert single_change(ADMISSIONS, min_size=28).split == 28
    result = single_change(ADMISSIONS, place_prior=np.arange(1, 60) == 24)
    assert result.credible_set.tolist() == [24]


def test_exposures_follow_their_rows():
    people, weeks = (
        np.arange(60) % 7 * 30.0 + 100,
        pd.date_range("2024-01-01", periods=60, freq="W"),
    )
    expected = single_change(ADMISSIONS, exposure=people).posterior
    order = np.random.default_rng(0).permutation(60)
    frame = pd.DataFrame({"week": weeks, "cases": ADMISSIONS, "people": people}).iloc[order]
    dated = frame.set_index("week")
    results = (
        single_change(ADMISSIONS[order], exposure=people[order], times=weeks[order]),
        single_change(frame, exposure="people"),
        single_change(frame[["week", "cases"]], exposure=frame.people),
        single_change(dated.cases, exposure=dated.people),
        shiftpoint.detect_many(
            pl.DataFrame(frame.to_dict("list")), method=single_change, exposure="people"
        )["cases"],
    )
    for result in results:
        assert result.posterior == pytest.approx(expected)
    with pytest.raises(InputError, match="another index"):
        single_change(dated.cases, exposure=dated.people.sort_index())


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([3, 12, 4], {"family": "binomial", "exposure": 10}, "index 1 .* more cases than trials"),
        ([3, 2, 4], {"family": "binomial"}, "give the number of trials"),
        ([3, 2, 4], {"family": "binomial", "exposure": 9.5}, "9.5 trials"),
        ([3, -1, 4], {"family": "poisson"}, "the value is -1; a poisson count"),
        ([3, 1.5, 4], {"family": "poisson"}, "whole number"),
        ([3, 1, 4], {"exposure": [1, 0, 1]}, "exposure of 0"),
        ([3, 1, 4], {"exposure": [1, -2, 1]}, "cannot be negative"),
        ([3, 1, 4], {"exposure": [1, 2]}, "2 exposures for 3 values"),
        ([3, 1, 4], {"exposure": [1, np.inf, 2]}, "in the exposure.*infinite"),
        ([3, 1, 4], {"exposure": "people"}, "must be a frame"),
        ([3, 1, 4, 1], {"family": "normal", "exposure": 2}, "exposure is for counts"),
        ([3, 1, 4], {"prior": models.BetaBernoulli()}, "suits the family"),
        ([3, 1, 4], {"place_prior": [1]}, "2 weights"),
        ([3, 1, 4], {"family": "gamma"}, "family must be"),
        ([[1, 2], [3, 4]], {}, "one column"),
    ],
)
def test_bad_input(y, options, message):
    with pytest.raises(InputError, match=message):
        single_change(y, **options)
