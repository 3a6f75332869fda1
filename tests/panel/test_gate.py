"""Verdicts that allow for many series, and the gate."""

import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fleets import rates
from shiftpoint import InputError, detect, detect_many, gate, impact, offline
from shiftpoint.core.fdr import adjusted_pvalues, benjamini_hochberg
from shiftpoint.simulate import steps

COMMITS = [f"c{number:03}ffee" for number in range(100)]
SERIES = {
    "slower": steps(100, changes=[90], levels=[100, 110]),
    "faster": steps(100, changes=[90], levels=[100, 90]),
    "slightly": steps(100, changes=[90], levels=[1000, 1010]),
    "long ago": steps(100, changes=[30], levels=[100, 120]),
    "reverted": steps(100, changes=[83, 91], levels=[100, 120, 100]),
    "steady": steps(100, changes=[], levels=[100]),
}


@pytest.fixture(scope="module")
def panel():
    return detect_many(SERIES, time=COMMITS)


def failing(*arguments, **options):
    return {each.name for each in gate(*arguments, **options).regressions}


def test_each_change_gets_its_verdict(panel):
    verdict = gate(panel, "rise", min_effect="5%", since="c080")
    assert [(each.name, each.verdict) for each in verdict.findings] == [
        ("slower", "regression"),
        ("faster", "improvement"),
        ("slightly", "small"),
        ("long ago", "old"),
        ("reverted", "recovered"),
        ("reverted", "improvement"),
    ]
    assert verdict.regressions[0].suspects == ("c090ffee",)
    assert "suspects: c090ffee" in str(verdict)
    assert verdict.to_frame()["verdict"].to_list() == [each.verdict for each in verdict.findings]
    assert json.loads(json.dumps(verdict.to_dict()))["gate"]["tripped"]


def test_rules_by_series(panel):
    assert failing(panel, "rise") == {"slower", "slightly", "long ago"}
    assert failing(panel, {"f*": "fall", "*": "rise", "sl?ghtly": "none"}, since="last:20") == {
        "slower",
        "faster",
    }
    assert failing(panel, {"s*": "any"}, min_effect={"slower": 15}) == {"slightly"}


def test_a_mended_regression_passes_and_a_lost_improvement_fails(panel):
    assert failing(panel, {"reverted": "rise"}) == set()
    assert failing(panel, {"reverted": "fall"}) == {"reverted"}


@pytest.mark.parametrize(
    ("times", "new", "old"),
    [
        (COMMITS, "c090ffee0123", "c091"),
        (COMMITS, "10", "9 rows"),
        (None, "last:10", "last 9"),
        (range(1000, 1100), 1090, "1091"),
        (np.datetime64("2024-01-01") + np.arange(100), date(2024, 3, 31), "2024-04-01T00:00"),
    ],
)
def test_since(times, new, old):
    result = detect(SERIES["slower"], times=times)
    assert [gate(result, "rise", since=since).tripped for since in (new, old)] == [True, False]


def test_since_a_commit_that_a_series_skipped():
    skipping = detect(np.delete(SERIES["slower"], 85), times=np.delete(COMMITS, 85))
    whole = detect(SERIES["steady"], times=COMMITS)
    both = detect_many({"a": skipping.series, "b": whole.series})
    assert failing(both, "rise", since="c085") == {"a"}


def test_a_rise_from_zero_and_a_bend_are_large():
    bend = 100 + np.maximum(np.arange(100) - 60, 0) + steps(100, changes=[])
    both = detect_many({"errors": [0] * 90 + [3] * 10, "leak": bend})
    assert failing(both, "rise", min_effect="10%") == {"errors", "leak"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fail_on": "up"}, "one of rise"),
        ({"fail_on": {"slow": "rise"}}, "no series matches 'slow'"),
        ({"fail_on": "none"}, "no series to watch"),
        ({"min_effect": "-5%"}, "such as 0.5"),
        ({"since": "deadbeef"}, "not in the data"),
        ({"since": "1234567"}, "not in the data"),
        ({"since": "last:0"}, "at least one row"),
    ],
)
def test_a_rule_that_could_never_trip_is_refused(panel, options, words):
    with pytest.raises(InputError, match=words):
        gate(panel, **{"fail_on": "rise"} | options)


def test_a_time_after_the_data_is_refused():
    with pytest.raises(InputError, match="after the last row"):
        gate(detect(SERIES["slower"], times=range(100)), "rise", since=100)


def test_short_and_failed_series_are_named():
    told = str(gate(detect_many({"new": [1, 2], "void": [None]}), "any"))
    assert "is incomplete" in told
    assert "no new value: new" in told
    assert "analysed: void" in told


def test_a_gate_that_can_judge_nothing_does_not_pass():
    for values in ([1.0], [*SERIES["steady"], *[None] * 30]):
        with pytest.raises(InputError, match="no series could be judged"):
            gate(detect(values), "rise", since="last:20")


def test_a_retired_benchmark_grows_old():
    retired = detect(SERIES["slower"], times=COMMITS).series
    live = detect([*SERIES["steady"]] * 2, times=COMMITS + [f"d{k}" for k in range(100)]).series
    verdict = gate(detect_many({"retired": retired, "live": live}), "rise", since="last:50")
    assert (verdict.tripped, verdict.untested) == (False, ("retired",))


def test_a_trend_is_judged_by_where_it_led():
    noise, ramp = steps(140, changes=[]), 2 * np.arange(40)
    shapes = {
        "dip, then leak": [*[100] * 100, *(90 + ramp)],
        "jump, then leak": [*[100] * 100, *(108 + ramp)],
        "no longer improving": [*range(200, 100, -1), *[100] * 40],
    }
    trends = detect_many({name: noise + shape for name, shape in shapes.items()})
    for least in (0, "10%"):
        assert failing(trends, "rise", min_effect=least) == {"dip, then leak", "jump, then leak"}


def test_a_rerun_of_an_old_commit_mends_nothing():
    frame = pl.DataFrame({"commit": COMMITS, "ms": SERIES["slower"]})
    rerun = pl.concat([frame, frame[20:25].with_columns(commit=pl.lit(COMMITS[20]))])
    assert failing(detect_many(rerun), "rise", since="last:20") == {"ms"}


def test_results_that_the_gate_cannot_judge():
    with pytest.raises(InputError, match="either way"):
        gate(detect(np.column_stack([SERIES["slower"], SERIES["faster"]])), "rise")
    with pytest.raises(InputError, match="no p-values"):
        gate(detect_many(SERIES, method=offline.segment, n_changes=1), "rise")


def test_a_weak_change_among_many_series_is_withheld():
    weak = next(
        values
        for seed in range(99)
        if 0.01 < detect(values := steps(60, levels=[0, 1.4], rng=seed)).pvalue < 0.05
    )
    data = {"weak": weak, "strong": SERIES["slower"], **{k: [1.0] * 20 for k in range(30)}}
    panel, own = detect_many(data), detect(weak).pvalue
    assert (len(panel["weak"]), len(panel.withheld["weak"]), len(panel["strong"])) == (0, 1, 1)
    assert panel["weak"].pvalue == own < 0.05 < panel.adjusted["weak"]
    assert "1 of 32 series changed (allowing for 32 tests)" in str(panel)
    assert "alone it would show a change" in str(panel)
    assert len(detect_many(data, adjust=False)["weak"]) == 1


def test_effects_in_many_regions_allow_for_their_number():
    regions = {k: steps(60, changes=[], rng=k) for k in range(60)}
    options = {"method": impact, "start": 30, "trend": "linear", "independent": True}
    assert sum(map(len, detect_many(regions, adjust=False, **options).values())) > 0
    assert sum(map(len, detect_many(regions, **options).values())) == 0


def test_a_test_by_resampling_gets_enough_resamples_to_pass_among_many():
    data = {k: steps(80, changes=[40], levels=[0, 4 * (k == 0)], rng=k) for k in range(30)}
    panel = detect_many(data, method=offline.e_divisive, independent=True)
    assert [key for key in panel if len(panel[key])] == [0]
    assert panel.adjusted[0] <= 0.05
    assert gate(panel, "rise").tripped


@given(st.lists(st.floats(0, 1), min_size=1, max_size=60).map(np.array))
def test_adjusted_pvalues_lie_between_the_own_and_the_usual_ones(pvalues):
    adjusted = adjusted_pvalues(pvalues, 0.05)
    assert (pvalues * (1 - 1e-12) <= adjusted).all()
    assert (adjusted <= benjamini_hochberg(pvalues)).all()


@pytest.mark.parametrize("tests", [10, 60, 500])
def test_exact_tests_find_something_in_a_stable_panel_at_the_stated_rate(tests):
    """5%, with a standard error of 0.3%."""
    panels = np.random.default_rng(tests).random((5000, tests))
    assert np.mean([adjusted_pvalues(each, 0.05, 1).min() <= 0.05 for each in panels]) <= 0.06


def test_the_gate_on_autocorrelated_and_spiky_metrics():
    """Of 5 fleets, 2 trip falsely once in 40 times. 100 regressions have an error of 3%."""
    false, true = rates(np.random.default_rng(1), 5, metrics=200)
    assert false.max() <= 1 / 5
    assert true.min() >= 0.8


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_a_table_with_dates_and_commits_names_the_commits(library):
    table = {
        "date": np.tile(np.datetime64("2024-01-01") + np.arange(100), 2)[::-1].copy(),
        "commit": (COMMITS * 2)[::-1],
        "benchmark": ["slower"] * 100 + ["long ago"] * 100,
        "ms": np.concatenate([SERIES["slower"][::-1], SERIES["long ago"][::-1]]),
    }
    panel = detect_many(__import__(library).DataFrame(table), by="benchmark")
    for since in ("c080", "2024-03-21", "last:20"):
        assert [each.suspects for each in gate(panel, "rise", since=since).regressions] == [
            ("c090ffee",)
        ]
    with pytest.raises(InputError, match="--since"):
        gate(panel, "rise", since="0badc0de")


def test_readers_get_short_commit_ids_and_programs_whole_ones():
    ids = [f"{number:02x}" * 20 for number in range(100)]
    verdict = gate(detect_many({"slower": SERIES["slower"]}, time=ids), "rise")
    assert verdict.to_dict()["gate"]["findings"][0]["suspects"] == [ids[90]]
    assert ids[90][:12] in repr(verdict)
    assert ids[90] not in repr(verdict)


def test_a_year_that_is_also_a_commit_is_refused():
    days = np.datetime64("2024-01-01") + np.arange(100)
    commits = [*COMMITS[:80], "2010123", *COMMITS[81:]]
    panel = detect_many(pl.DataFrame({"date": days, "commit": commits, "ms": SERIES["long ago"]}))
    assert not gate(panel, "rise", since="2010123").tripped
    with pytest.raises(InputError, match="both a time and a commit"):
        gate(panel, "rise", since="2010")
