"""The energy methods against R's ecp."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from shiftpoint.offline import e_agglomerative, e_divisive

FOLDER = Path(__file__).parents[2] / "reference" / "energy"
DIVISIVE = json.loads((FOLDER / "e_divisive.json").read_text())
AGGLOMERATIVE = json.loads((FOLDER / "e_agglo.json").read_text())


def divide(case, data=None, **options):
    data = DIVISIVE["data"][case["data"]] if data is None else data
    return e_divisive(
        data, min_size=case["min_size"], exponent=case["alpha"], independent=True, **options
    )


@pytest.mark.parametrize("case", DIVISIVE["fixed_k"], ids=lambda case: case["data"])
def test_a_fixed_number_of_changes(case):
    result = divide(case, n_changes=case["k"])
    assert [split.index for split in result.splits] == case["order_found"]
    tolerance = 1e-6 if case["data"] == "offset" else 1e-9
    statistics = [split.statistic for split in result.splits]
    assert statistics == pytest.approx(case["statistic"], rel=tolerance)
    assert result.pvalue is None


@pytest.mark.parametrize("case", DIVISIVE["tested"], ids=lambda case: case["data"])
def test_the_shuffles(case):
    def slack(p, count):
        return 4 * math.sqrt(2 * p * (1 - p) / count) + 2 / count

    result = divide(case, alpha=case["sig_level"], n_resamples=case["R"])
    places = [*case["order_found"], case["considered_last"]]
    for split, place, p in zip(result.splits, places, case["p_values"], strict=False):
        assert split.index == place
        assert split.pvalue == pytest.approx(p, abs=slack(p, split.n_resamples))
    if all(abs(p - case["sig_level"]) > slack(p, case["R"]) for p in case["p_values"]):
        assert result.indices.tolist() == case["changepoints"]


def test_given_shuffles():
    given = DIVISIVE["given_permutations"]
    for case in given["cases"]:
        parts = np.split(np.array(DIVISIVE["data"]["mean5"])[case["order"]], given["changepoints"])
        largest = max(divide(given, part, n_changes=1).splits[0].statistic for part in parts)
        assert largest == pytest.approx(case["statistic"], rel=1e-9)


@pytest.mark.parametrize("case", AGGLOMERATIVE["cases"], ids=lambda case: case["data"])
def test_merging(case):
    result = e_agglomerative(
        AGGLOMERATIVE["data"][case["data"]],
        block_size=case["block_sizes"],
        exponent=case["alpha"],
        penalty=case["penalty_per_boundary"],
        standardize=False,
    )
    assert result.fit == pytest.approx(case["fit"], rel=1e-9, abs=1e-9)
    assert result.removed[:-1].tolist() == case["removed_boundary"][:-1]
    assert result.indices.tolist() == case["changepoints"]
    assert (result.wrapped, result.labels.tolist()) == (case["wrapped"], case["cluster"])
