import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.effects_speed import sparse_graph
from shiftpoint import InputError
from shiftpoint.draw.stack import picture
from shiftpoint.effects import CausalModel

REFERENCE = Path(__file__).parents[1] / "reference" / "effects" / "causal.json"
NETWORKS = {each["name"]: each for each in json.loads(REFERENCE.read_text())["networks"]}
GRAPH = {"treatment": ["sex"], "cure": ["treatment", "sex"]}
NEW = {"treatment": "new"}
COIN = {"table": [0.5, 0.5]}


def book(name, **changes):
    return CausalModel(NETWORKS[name]["nodes"] | changes)


def patients(rng, n):
    women = rng.random(n) < 0.5
    new = rng.random(n) < 0.2 + 0.6 * women
    cured = rng.random(n) < 0.5 + new * (0.4 - 0.7 * women)
    return {
        "sex": np.where(women, "f", "m"),
        "treatment": np.where(new, "new", "old"),
        "cure": cured,
    }


def by_enumeration(variables, target, do, evidence):
    sizes = {name: each["table"].shape[-1] for name, each in variables.items()}
    chances = np.zeros(sizes[target])
    for cells in itertools.product(*map(range, sizes.values())):
        world = dict(zip(sizes, cells, strict=True))
        if (do | evidence).items() <= world.items():
            chances[world[target]] += np.prod(
                [
                    each["table"][tuple(world[axis] for axis in (*each["parents"], name))]
                    for name, each in variables.items()
                    if name not in do
                ]
            )
    return chances / chances.sum()


@pytest.mark.parametrize("name", NETWORKS)
def test_pgmpy(name):
    model = book(name)
    for query in NETWORKS[name]["queries"]:
        do, evidence = (
            {each: model.states[each][state] for each, state in query[role].items()}
            for role in ("do", "given")
        )
        answer = model.query(query["target"], do=do, given=evidence)
        assert answer.probabilities == pytest.approx(query["p"], abs=1e-12)


@given(st.integers(0, 10**6), st.permutations(range(6)), st.integers(0, 2), st.integers(0, 2))
def test_against_enumeration(seed, order, actions, seen):
    variables = sparse_graph(np.random.default_rng(seed), 6)
    target, *others = (f"v{number}" for number in order)
    do, evidence = dict.fromkeys(others[:actions], 1), dict.fromkeys(others[2 : 2 + seen], 0)
    answer = CausalModel(variables).query(target, do=do, given=evidence)
    assert answer.probabilities == pytest.approx(by_enumeration(variables, target, do, evidence))


def test_the_books_trial():
    result = book("confounded").effect("cure", do=NEW, by="sex")
    whole = result.overall
    assert (whole.action, whole.baseline, whole.ratio) == pytest.approx((0.55, 0.5, 1.1))
    assert (whole.observed_action, whole.observed_baseline) == pytest.approx((0.28, 0.5))
    assert {sex: each.difference for sex, each in result.strata.items()} == pytest.approx(
        {"male": 0.5, "female": -0.4}
    )
    assert "P(cure=yes) is 0.550 against 0.500" in str(result)
    assert result.to_frame()["stratum"].to_list()[::2] == ["all", "sex=male", "sex=female"]
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["overall"]["state"] == "yes"
    assert picture(result.plot, "png")


def test_a_decision_needs_no_table_but_has_to_be_set():
    model = book("trial", treatment={"states": ["old", "new"]})
    result = model.effect("cure", do=NEW).overall
    assert (result.action, result.observed_action) == (pytest.approx(0.55), None)
    with pytest.raises(InputError, match="decision"):
        model.query("cure")


def test_numeric_outcomes_and_a_chosen_baseline():
    table = [[1, 0, 0], [0.5, 0.5, 0], [0, 0.5, 0.5]]
    cost = {"states": [0, 10, 100], "parents": ["dose"], "table": table}
    model = CausalModel({"dose": {"states": [0, 1, 2]}, "cost": cost})
    assert model.effect("cost", do={"dose": "2"}).overall.difference == 55
    assert model.effect("cost", do={"dose": 2}, against={"dose": 1}).overall.ratio == 11
    answer = model.query("cost", do={"dose": 1})
    assert (answer.mean, dict(answer), 7 in answer) == (5, {0: 0.5, 10: 0.5, 100: 0}, False)
    assert picture(answer.plot, "svg")


def test_no_effect_upstream_and_a_note_on_strata_downstream():
    model = book("mediated")
    assert model.effect("act", do={"state": 1}).overall.difference == 0
    assert (
        "the action can change state" in model.effect("outcome", do={"act": 1}, by="state").notes[0]
    )


def test_a_stratum_that_cannot_occur():
    model = book("trial", sex={"states": ["male", "female"], "table": [1, 0]})
    result = model.effect("cure", do=NEW, by="sex")
    assert result.strata["female"].difference is None
    assert "unknown" in str(result)
    assert picture(result.plot, "svg")


def test_much_evidence_does_not_underflow():
    sign = {"parents": ["cause"], "table": [[0.99, 0.01], [0.99, 0.01]]}
    signs = {f"sign {number}": sign for number in range(400)}
    model = CausalModel({"cause": {"table": [0.3, 0.7]}, **signs})
    assert model.query("cause", given=dict.fromkeys(signs, 1))[1] == pytest.approx(0.7)


def test_a_chain_of_200_variables():
    step = np.array([[0.999, 0.001], [0.002, 0.998]])
    chain = {f"v{k}": {"parents": [f"v{k - 1}"], "table": step} for k in range(1, 200)}
    answer = CausalModel({"v0": COIN, **chain}).query("v199", do={"v9": 1})
    assert answer.probabilities == pytest.approx(np.linalg.matrix_power(step, 190)[1])


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_from_data_is_the_adjustment_formula(frame):
    cases = patients(np.random.default_rng(0), 500)
    table = pd.DataFrame(cases)
    rates = table[table.treatment == "new"].groupby("sex").cure.mean()
    expected = (rates * table.sex.value_counts(normalize=True)).sum()
    result = CausalModel.from_data(GRAPH, frame(cases)).effect("cure", do=NEW).overall
    assert result.action == pytest.approx(expected)
    assert result.observed_action == pytest.approx(table[table.treatment == "new"].cure.mean())


def test_intervals_cover():
    """200 runs, so a standard error of 1.5 points."""
    rng = np.random.default_rng(1)
    models = (CausalModel.from_data(GRAPH, pl.DataFrame(patients(rng, 300))) for _ in range(200))
    ends = np.array([each.effect("cure", do=NEW).overall.difference_interval for each in models])
    assert 0.905 <= np.mean((ends[:, 0] <= 0.05) & (ends[:, 1] >= 0.05)) < 1


def test_a_combination_that_the_data_lack_is_not_made_up():
    rows = [("m", "old", 0), ("m", "new", 1), ("f", "old", 1), ("f", "old", None)]
    frame = pl.DataFrame(rows, schema=["sex", "treatment", "cure"], orient="row")
    model = CausalModel.from_data(GRAPH, frame)
    with pytest.raises(InputError, match="no case of 'cure' with treatment=new, sex=f"):
        model.query("cure", do=NEW)
    answer = model.query("cure", do=NEW, given={"sex": "m"})
    assert (answer[1], "cure is missing in 1 row" in answer.notes[0]) == (1, True)
    smoothed = CausalModel.from_data(GRAPH, frame, pseudocount=1)
    assert smoothed.query("cure", do=NEW)[1] == pytest.approx((2 / 3 + 1 / 2) / 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_toml(tmp_path, encoding):
    lines = '["größe"]', 'states = ["groß", "klein"]', "table = [0.25, 0.75]"
    (tmp_path / "m.toml").write_bytes("\r\n".join(lines).encode(encoding))
    assert CausalModel.from_toml(tmp_path / "m.toml").query("größe")["groß"] == 0.25


def test_broken_toml(tmp_path):
    (tmp_path / "m.toml").write_text("[a]\ntable = [0.5, 0.5]\nstates = [x, y]\n")
    with pytest.raises(InputError, match=r"not valid TOML.*line 3"):
        CausalModel.from_toml(tmp_path / "m.toml")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"a": {"parents": ["b"]}, "b": {"parents": ["a"]}}, "cycle, a -> b -> a"),
        ({"a": {"parents": "a"}}, "cycle, a -> a"),
        ({"a": COIN, "b": {"parents": ["a"], "table": [[1, 0], [0.5, 0.4]]}}, "a=1 sums to 0.9"),
        ({"a": {"table": [1.5, -0.5]}}, "from 0 to 1"),
        ({"a": {"table": [np.nan, 1]}}, "from 0 to 1"),
        ({"a": {"table": [[1], [0.5, 0.5]]}}, "equally long"),
        ({"a": COIN, "b": {"parents": ["a"], **COIN}}, r"shape \(2, 2\)"),
        ({"a": {"parents": ["c"], **COIN}}, "unknown parent 'c'"),
        ({"a": {"parent": [], **COIN}}, "unknown key 'parent'"),
        ({"a": {"states": ["x", "x"], **COIN}}, "distinct"),
        ({"a": {}}, "no table"),
        ({"title": "trial"}, "must be a variable"),
        ({}, "empty"),
    ],
)
def test_bad_models(variables, message):
    with pytest.raises(InputError, match=message):
        CausalModel(variables)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("cured", {"do": NEW}, "no variable 'cured'; choose from treatment, sex, cure"),
        ("cure", {"do": {"treatment": "best"}}, "no state 'best'; choose from old, new"),
        ("cure", {"do": NEW, "given": NEW}, "only one of"),
        ("cure", {"do": NEW, "by": "cure"}, "only one of"),
        ("cure", {"do": NEW, "against": {"sex": "male"}}, "do does not set"),
        ("cure", {"do": {}}, "needs an action"),
        ("cure", {"do": "treatment=new"}, "must map"),
    ],
)
def test_bad_questions(target, options, message):
    with pytest.raises(InputError, match=message):
        book("trial").effect(target, **options)


def test_impossible_evidence():
    with pytest.raises(InputError, match="sex=male, cure=no is impossible"):
        book("trial", other=COIN).query("other", do=NEW, given={"sex": "male", "cure": "no"})


def test_a_query_too_large_for_memory():
    roots = {f"r{k}": COIN for k in range(32)}
    pairs = {
        f"{a} {b}": {"parents": [a, b], "table": np.full((2, 2, 2), 0.5)}
        for a, b in itertools.combinations(roots, 2)
    }
    with pytest.raises(InputError, match="too large for memory"):
        CausalModel(roots | pairs).query("r0", given=dict.fromkeys(pairs, 0))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pl.DataFrame({"b": [1]}), "no column is named 'a'"),
        (pl.DataFrame({"a": np.arange(2000) / 7}), "a few classes"),
        (pl.DataFrame({"a": [np.nan]}), "missing"),
        ([1, 2], "data frame"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(InputError, match=message):
        CausalModel.from_data({"a": []}, data)
