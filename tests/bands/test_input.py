from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from shiftpoint import InputError, band, bands, read
from shiftpoint.bands import agents_to_counts, as_ensemble
from shiftpoint.simulate import sir

CURVES = sir(12, steps=5)
COUNTS = dict(zip("SIR", CURVES.reshape(-1, 3).T, strict=True))
LONG = pl.DataFrame({"run": np.arange(60) // 5, "t": np.arange(60) % 5, **COUNTS})
OBSERVED = LONG.filter(run=0).drop("run").with_columns(I=pl.col("I") + 99 * (pl.col("t") > 2))
HUB = LONG.select(
    model_id=(pl.col("run") // 6).cast(pl.String),
    location=pl.lit("06"),
    horizon="t",
    target_end_date=pl.lit(date(2024, 1, 6)) + pl.col("t") * timedelta(days=7),
    output_type=pl.lit("sample"),
    output_type_id=(pl.col("run") % 6).cast(pl.String),
    value="I",
)


def in_order(ensemble):
    return ensemble.values[np.argsort([int(name.removeprefix("no")) for name in ensemble.ids])]


@pytest.mark.parametrize(
    "table",
    [
        LONG,
        LONG.sample(fraction=1, shuffle=True, seed=0),
        LONG.unpivot(index=["run", "t"]),
        LONG.rename({"run": "whichever"}),
        LONG.rename({"run": "Sim ID", "t": "Day"}),
        LONG.with_columns(pl.format("no{}", "run").alias("run"), t=pl.format("2024-01-1{}", "t")),
        LONG.with_columns(N=1000, beta=pl.col("run") / 100),
        pd.DataFrame(LONG.to_dict(as_series=False)).set_index(["run", "t"]),
    ],
)
def test_long_tables_give_the_array(table):
    ensemble = as_ensemble(table)
    assert ensemble.variables == ("S", "I", "R")
    assert_array_equal(in_order(ensemble), CURVES)


def test_a_column_or_a_row_for_each_curve():
    infective = CURVES[..., 1]
    columns = pl.DataFrame({"day": range(5)} | {f"sim{k}": row for k, row in enumerate(infective)})
    dated = pd.DataFrame(infective.T, index=pd.date_range("2024-01-01", periods=5))
    long = pd.DataFrame(LONG.to_dict(as_series=False))
    pivots = (long.pivot(index=a, columns=b, values="I") for a, b in [("run", "t"), ("t", "run")])
    named = pd.DataFrame(infective, [f"no {k}" for k in range(12)], dated.index)
    for table in (columns, dated, pd.DataFrame(infective), named, *pivots):
        assert_array_equal(as_ensemble(table).values[..., 0], infective)


def test_each_group_of_columns_is_checked_against_its_own_observed_rows():
    sites = pl.DataFrame({"site": ["A", "A", "B", "B"], "day": [0, 1] * 2})
    table = sites.with_columns(**{f"sim{k}": pl.Series([k, k + 1, 99 + k, 99]) for k in range(12)})
    seen = sites.with_columns(cases=5)
    found = bands.ensembles(table, by="site")
    assert [band(found[site]).contains(seen) for site in "AB"] == [True, False]


def test_absent_rows_are_missing_and_empty_curves_are_left_out():
    assert np.isnan(as_ensemble(LONG[1:]).values).sum() == 3
    ensemble = as_ensemble([[1, 2], [None, None], [3]], groups=["a", "b", "c"])
    assert_array_equal(ensemble.values[..., 0], [[1, 2], [3, np.nan]])
    assert (ensemble.groups, ensemble.notes) == (("a", "c"), ("left out 1 empty curve",))


def test_a_count_that_stays_zero_is_still_judged():
    check = band(LONG.with_columns(deaths=0)).check(OBSERVED.with_columns(deaths="t"))
    assert (check.first_exit, check[0].variable) == (1, "deaths")


def test_curves_with_times_of_their_own_have_paths_but_no_band_in_time():
    table = LONG.with_columns(t=pl.col("t") + pl.col("run") / 100)
    assert_array_equal(bands.compress(table), bands.compress(CURVES))
    with pytest.raises(InputError, match="has its own"):
        band(table)


def test_pooling_is_told_and_groups_keep_curves_apart():
    table = LONG.with_columns(model=pl.format("m{}", pl.col("run") // 6))
    assert "pooled curves that differ in model" in band(table).notes[-1]
    assert "pooled: m0, m1" in str(band(table))
    assert_array_equal(bands.ensembles(table, by="model")["m1"].values, CURVES[6:])


@pytest.mark.parametrize(
    "observed",
    [
        OBSERVED,
        OBSERVED.reverse().select("R", "t", pl.col("I").alias("i"), "S"),
        OBSERVED.select(day=pl.col("t").cast(float), I="I")[2:],
        OBSERVED.unpivot(index="t"),
        OBSERVED.with_columns(run=77, deaths=5),
        OBSERVED.drop("t").to_numpy(),
        pd.DataFrame(OBSERVED.to_dict(as_series=False)).set_index("t"),
    ],
)
def test_an_observed_curve_is_matched_by_time_and_name(observed):
    check = band(LONG.unpivot(index=["run", "t"])).check(observed)
    assert [(each.index, each.variable, each.side) for each in check] == [
        (time, "I", "above") for time in (3, 4)
    ]


def test_times_beyond_the_ensemble_are_not_judged():
    check = band(LONG).check(pl.concat([OBSERVED[:2], OBSERVED.with_columns(t=pl.col("t") + 7)]))
    assert check.inside
    assert "did not judge 5 times not in the ensemble, first 7" in check.notes


def test_a_monitor_takes_the_columns_of_a_table_by_name():
    (alarm,) = band(LONG).monitor().update_many(OBSERVED.select("R", "I", "t", "S"))
    assert (alarm.index, alarm.variable) == (3, "I")


def test_a_hub_file_with_other_outputs_and_its_observations(tmp_path):
    samples = HUB.with_columns(
        run_grouping=1, stochastic_run="output_type_id", output_type_id=pl.lit("NA")
    )
    peak = samples[:1].with_columns(
        output_type=pl.lit("quantile"), horizon=None, target_end_date=None
    )
    elsewhere = samples.with_columns(location=pl.lit("US"), value=pl.col("value") * 50)
    pl.concat([samples, peak, elsewhere[:30]]).write_csv(tmp_path / "hub.csv")
    found = bands.ensembles(read(tmp_path / "hub.csv"), by="location")
    assert_array_equal(found["06"].values, CURVES[..., 1:2])
    assert "left out 1 row of other output types" in found["06"].notes
    seen = pl.DataFrame(
        {"date": ["2024-01-13"] * 2, "location": ["US", "6"], "observation": [0, CURVES[0, 1, 1]]}
    )
    assert band(found["06"]).contains(seen)
    with pytest.raises(InputError, match=r"location '06'.*US"):
        band(found["06"]).check(seen[:1])
    joint = as_ensemble(read(tmp_path / "hub.csv"), variable="location")
    assert joint.variables == ("06", "US")


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (pl.concat([LONG, LONG[7]]), "run 1, t 2 has 2 identical rows"),
        (pl.concat([LONG.with_columns(plan=k) for k in (1, 2)]), "differ in plan.*--by"),
        (HUB.with_columns(output_type=pl.lit("quantile")), "quantile.*not curves"),
        (HUB.with_columns(output_type=pl.lit("Quantile")).rename(str.upper), "not curves"),
        (HUB.with_columns(scenario_id=pl.col("model_id")), r"more than one scenario_id \(0, 1\)"),
        (HUB.with_columns(output_type_id=pl.int_range(60)), "just one row"),
        (LONG.drop("t"), "found no time"),
        (LONG.drop("run"), "--curve"),
        (LONG.with_columns(t=pl.col("t").replace(3, None)), "no 't'"),
        (LONG.with_columns(I=pl.col("I") / pl.col("t")), "'I' is infinite"),
        (LONG.clear(), "empty"),
        ([LONG, LONG], "list of tables"),
    ],
)
def test_a_table_that_cannot_be_used_is_named(table, words):
    with pytest.raises(InputError, match=words):
        band(table)


@pytest.mark.parametrize(
    ("observed", "words"),
    [
        (OBSERVED.with_columns(t=pl.col("t") + 10), r"\(t 10 to 14\) has no time in common"),
        (pl.concat([OBSERVED, OBSERVED[1]]), "identical rows"),
        (OBSERVED.rename({"S": "a", "I": "b", "R": "c"}), "same names"),
    ],
)
def test_an_observed_table_that_does_not_fit_is_named(observed, words):
    with pytest.raises(InputError, match=words):
        band(LONG).check(observed)


@pytest.mark.parametrize("number", range(6))
def test_counts_of_agents_match_the_peer(reference, number):
    case = reference("aggregate")["cases"][number]
    options = dict(case["options"]) | {key: case[key] for key in ("states", "t_min", "t_max")}
    changes_only = not options.pop("integer_time_expansion", True)
    found = agents_to_counts(case["agents"], changes_only=changes_only, **options)
    if case["name"].startswith("PEER FAULT"):
        assert found.select("X1", "X2").rows() == [(0, 0), (2, 0), (2, 0), (1, 1), (0, 2), (0, 2)]
    else:
        assert found.to_dict(as_series=False) == case["counts"]


def test_agents_out_of_order_or_beyond_memory_are_refused(reference):
    with pytest.raises(InputError, match="row 0 has tR = 2"):
        agents_to_counts(reference("aggregate")["cases"][6]["agents"])
    with pytest.raises(InputError, match="memory limit"):
        agents_to_counts([[0, 1.7e9]])


def test_groups_of_agents_share_their_times():
    agents = {"town": ["b", "a", "b"], "tI": [0, 1, None], "tR": [1, 2.5, None]}
    found = agents_to_counts(agents, by="town", names=["S", "I", "R"])
    assert found["town"].to_list() == ["b"] * 4 + ["a"] * 4
    assert found["I"].to_list() == [1, 0, 0, 0, 0, 1, 1, 0]


def test_the_children_of_hagelloch_give_its_counts(public_data):
    agents, counts = (read(public_data / "hagelloch" / name) for name in ("agents.csv", "sir.csv"))
    assert agents_to_counts(agents, names=["S", "I", "R"], t_max=94).equals(counts)
