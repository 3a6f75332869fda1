"""The searches against the stored answers of ruptures and skchange."""

import json
from pathlib import Path

import numpy as np
import pytest

from shiftpoint.models import Autoregression, Custom, Rbf
from shiftpoint.offline import binary_segmentation, penalty_path, segment
from tests.models.slow_costs import slow_cost, total

OUR_NAMES = {"l2": "mean", "l1": "median", "normal": "meanvar", "linear": "regression"}
TOLERANCE = 1e-8
"""Relative, on costs, as the files state."""


def load(name):
    return json.loads(
        (Path(__file__).parents[1] / f"reference/segmentation/{name}.json").read_text()
    )


def cases(name):
    return pytest.mark.parametrize("case", load(name)["cases"], ids=lambda case: case.get("cost"))


def our_model(case):
    if case["cost"] == "rbf":
        return Rbf(**case["params"], clip=True)
    if case["cost"] == "ar":
        return Autoregression(**case["params"])
    return OUR_NAMES.get(case["cost"], case["cost"])


def ruptures_normal(rows):
    """Unlike "meanvar", it adds 1e-6 to variances, and divides by L - 1 for several columns."""
    covariance = np.atleast_2d(rows.var() if rows.ndim == 1 else np.cov(rows.T))
    return len(rows) * np.linalg.slogdet(covariance + 1e-6 * np.eye(len(covariance)))[1]


def ruptures_answers(case):
    yield segment, {"penalty": case["penalty"]}, case["pelt"]
    for count, answer in case["dynp_by_k"].items():
        yield segment, {"n_changes": int(count)}, answer
    yield binary_segmentation, {"n_changes": 3}, case["binseg_k3"]
    yield binary_segmentation, {"penalty": case["penalty"]}, case["binseg_penalty"]


@cases("ruptures_costs_searches")
def test_the_changes_and_costs_of_ruptures(case):
    model = Custom(ruptures_normal) if case["cost"] == "normal" else our_model(case)
    for search, aim, answer in ruptures_answers(case):
        result = search(case["x"], model, min_size=case["min_size"], **aim)
        assert result.indices.tolist() == answer["change_points"], (search.__name__, aim)
        assert result.cost == pytest.approx(answer["total_cost"], rel=TOLERANCE, abs=1e-10)


@cases("ruptures_costs_searches")
def test_our_definitions_give_the_segment_costs_of_ruptures(case):
    options = case["params"] | ({"clip": True} if case["cost"] == "rbf" else {})
    cost = slow_cost(OUR_NAMES.get(case["cost"], case["cost"]), case["x"], **options)
    for start, stop, expected in case["segment_costs"]:
        rows = np.array(case["x"][start:stop])
        ours = ruptures_normal(rows) if case["cost"] == "normal" else cost(start, stop)
        assert ours == pytest.approx(expected, rel=TOLERANCE, abs=1e-10)


@pytest.mark.parametrize(
    "case", [case for case in load("ruptures_costs_searches")["cases"] if case["cost"] == "normal"]
)
def test_meanvar_agrees_with_ruptures_or_beats_it_at_our_cost(case):
    cost, n = slow_cost("meanvar", case["x"]), len(case["x"])
    for search, aim, answer in ruptures_answers(case):
        found = search(case["x"], "meanvar", min_size=case["min_size"], **aim).indices.tolist()
        if found != answer["change_points"]:
            assert np.ndim(case["x"]) == 2, "only the divisor for several columns may matter"
            assert len(found) == len(answer["change_points"])
            assert total(cost, found, n) < total(cost, answer["change_points"], n)


@cases("skchange_pelt")
def test_the_changes_of_skchange(case):
    result = segment(case["x"], our_model(case), penalty=case["penalty"], min_size=case["min_size"])
    assert result.indices.tolist() == case["change_points"]


@cases("min_size_pruning")
def test_pruning_waits_for_min_size(case):
    reference = load("min_size_pruning")
    result = segment(case["x"], penalty=reference["penalty"], min_size=reference["min_size"])
    assert result.indices.tolist() == case["optimal_from_dynp"]
    objective = result.cost + reference["penalty"] * len(result)
    assert objective == pytest.approx(case["optimal_objective"], rel=TOLERANCE)


def test_the_path_of_crops():
    crops = load("crops")
    path = penalty_path(
        crops["x"], penalty_range=crops["penalty_range"], min_size=crops["min_size"]
    )
    for step, row in zip(path, crops["path"], strict=True):
        assert step.changes.indices.tolist() == row["change_points"]
        assert step.penalty_low == pytest.approx(row["penalty_from"], rel=TOLERANCE)
        assert step.penalty_high == pytest.approx(row["penalty_to"], rel=TOLERANCE)
