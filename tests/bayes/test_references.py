"""Against the `changepoint` and `fast-bocpd` packages, and against brute force."""

import json
from pathlib import Path

import numpy as np
import pytest

import shiftpoint
from shiftpoint import models
from shiftpoint.bayes import Bocpd, Logistic, fit, posterior

FOLDER = Path(__file__).parents[1] / "reference" / "bayesian"


def cases(name):
    return json.loads((FOLDER / f"{name}.json").read_text())["cases"]


def model_of(case):
    parameters = dict(case["params"], outlier_probability=case.get("outlier_probability", 0))
    if case["prior"] == "Regression":
        design = "line" if "start" in parameters.pop("design") else "ar"
        return models.BayesianRegression(**parameters, design=design)
    if case["prior"] == "ARGP":
        return models.AutoregressiveGP(**parameters, cutoff=0)
    return getattr(models, case["prior"])(**parameters)


def hazard_of(case):
    hazard = case.get("hazard", case)
    return {"mean_run_length": hazard["lam"]} if "lam" in hazard else {"hazard": Logistic(**hazard)}


def follow(values, model, skipped=0, **options):
    """The run-length probabilities and the log evidence after each value."""
    monitor, rows, evidences = Bocpd(model, max_hypotheses=None, **options), [], []
    for value in values:
        monitor.update(value)
        rows.append(monitor.run_length_probabilities)
        evidences.append(monitor.log_evidence)
    return rows[skipped:], evidences[skipped:]


def greedy(rows):
    changes = [len(rows)]
    while changes[-1]:
        changes.append(changes[-1] - 1 - int(rows[changes[-1] - 1].argmax()))
    return changes[-2:0:-1]


def check(expected, values, model, tolerance, skipped=0, **options):
    rows, evidences = follow(values, model, skipped, **options)
    result = posterior(values, model, **options)

    def near(value):
        return pytest.approx(value, abs=tolerance, rel=0)

    final = np.ndim(expected["log_evidence"]) == 0
    assert (evidences[-1] if final else evidences) == near(expected["log_evidence"])
    assert result.log_evidence == near(evidences[-1])
    assert result.change_probability[skipped:] == near(expected["change_probability"])
    assert result.map_probability == near(expected["map_probability"])
    assert result.map_probability == pytest.approx(expected["map_probability"], rel=1e-5)
    for t, row in expected.get("q", {}).items():
        assert rows[int(t) - 1] == near(row)
    if "count_probability" in expected:
        assert result.count_probability == near(expected["count_probability"])
        assert result.probability == near(1 - expected["count_probability"][0])
    if None not in list(values):  # across a gap, segmentations tie
        assert (result.indices - skipped).tolist() == expected["map_changepoints"]
        assert greedy(rows) == expected["greedy_changepoints"]
    return rows


@pytest.mark.parametrize("case", cases("enumeration"), ids=lambda case: case["prior"])
def test_every_segmentation_enumerated(case):
    note = case.get("note", "")
    tolerance = float(note.rpartition(" ")[2]) if "tolerance" in note else 1e-10
    check(case, case["x"], model_of(case), tolerance, 2 * ("lags" in note), **hazard_of(case))


@pytest.mark.parametrize("case", cases("bocpd_changepoint"), ids=lambda case: case["prior"])
def test_changepoint(case):
    rows = check(case["brute_force"], case["x"], model_of(case), 1e-9, **hazard_of(case))
    for t, peer in case["peer_r"].items():
        assert rows[int(t) - 1] * (1 - 1 / case["lam"]) == pytest.approx(peer[1:], abs=1e-9)
    assert greedy(rows) == case["peer_map_raw"][1:]


@pytest.mark.parametrize("case", cases("bocpd_fast_bocpd"), ids=lambda case: case["prior"])
def test_fast_bocpd(case):
    rows, _ = follow(case["x"], model_of(case), **hazard_of(case))
    for t, peer in case["peer_r"].items():
        assert rows[int(t) - 1] == pytest.approx([*peer[:-2], sum(peer[-2:])], abs=1e-9)


@pytest.mark.parametrize("case", cases("argp_changepoint"))
def test_the_gaussian_process_of_changepoint(case):
    model = models.AutoregressiveGP(**case["params"], pad="zeros", cutoff=0)
    rows = check(case["brute_force"], case["x"], model, 1e-6)
    chances = Logistic(*(case["params"][f"logistic_hazard_{name}"] for name in "hab")).chances()
    for t, peer in case["peer_r"].items():
        row = rows[int(t) - 1]
        ending = row * chances.take(range(len(row)), mode="clip")
        padded = np.pad(peer, (0, len(row) + 1 - len(peer)))
        assert [ending.sum(), *(row - ending)] == pytest.approx(padded, abs=1e-6)


@pytest.fixture(scope="module")
def prices(public_data):
    return shiftpoint.read(public_data / "cpi" / "cpi_yoy.csv")


@pytest.mark.parametrize("case", cases("published_examples"), ids=lambda case: case["name"])
def test_the_published_examples(case, request):
    values = case["x"]
    if isinstance(values, str):
        values = request.getfixturevalue("prices")["yoy_percent"].to_list()
    plain, process = case["bocpd"], case["argp"]
    check(plain["brute_force"], values, model_of(plain), 1e-7, **hazard_of(plain))
    parameters = {"scale": 0.5} | process["params_other_than_defaults"]
    model = models.AutoregressiveGP(**parameters, pad="zeros", cutoff=0)
    check(process["brute_force"], values, model, 1e-7)
    pruned = posterior(values, models.AutoregressiveGP(**parameters, pad="zeros"))
    assert pruned.indices.tolist() == process["brute_force"]["map_changepoints"]


def test_the_examples_with_no_prior():
    regimes, curve, _ = cases("published_examples")
    assert posterior(regimes["x"]).indices.tolist() == [50, 80]
    assert posterior(regimes["x"], "argp").indices.tolist() == [50, 80]
    given = models.AutoregressiveGP(**curve["argp"]["params_other_than_defaults"])
    assert [len(posterior(curve["x"], model)) for model in (None, "argp", given)] == [0, 0, 0]


def test_consumer_prices(prices):
    result = posterior(prices, models.NormalGamma(), mean_run_length=36)
    assert {"2001-10", "2008-11", "2020-04"} <= {f"{change.time:%Y-%m}" for change in result}
    fitted = fit(prices, models.NormalGamma(), mean_run_length=36)
    assert fitted.settings["mean_run_length"] == pytest.approx(24.4, rel=0.01)
    assert fitted.log_evidence == pytest.approx(-1278.30, abs=0.01)
