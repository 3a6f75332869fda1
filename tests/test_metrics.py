import json
import math
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftpoint import Changes, InputError
from shiftpoint.core.series import as_series
from shiftpoint.metrics import covering, f1, hausdorff

PUBLISHED = Path(__file__).parent / "reference" / "segmentation" / "tcpd_zero_scores.json"
N = 40
changes = st.lists(st.integers(1, N - 1), max_size=8)
annotations = st.lists(changes, min_size=1, max_size=3)


def slow_matches(true, found, margin):
    unused = set(found)
    for change in sorted(true):
        close = sorted((abs(each - change), each) for each in unused)
        if close and close[0][0] <= margin:
            unused.remove(close[0][1])
    return len(found) - len(unused)


def segment_sets(changes):
    return [set(range(*ends)) for ends in pairwise(sorted({0, N, *changes}))]


@given(changes, annotations, st.integers(0, 6))
def test_f1_equals_its_definition(predicted, marked, margin):
    found, sets = {0, *predicted}, [{0, *each} for each in marked]
    precision = slow_matches(set().union(*sets), found, margin) / len(found)
    recall = np.mean([slow_matches(each, found, margin) / len(each) for each in sets])
    expected = 2 * precision * recall / (precision + recall)
    assert f1(predicted, marked, margin=margin) == pytest.approx(expected)


@given(changes, annotations)
def test_covering_equals_its_definition(predicted, marked):
    overlaps = [
        len(true) * max(len(true & found) / len(true | found) for found in segment_sets(predicted))
        for each in marked
        for true in segment_sets(each)
    ]
    assert covering(predicted, marked, N) == pytest.approx(sum(overlaps) / N / len(marked))


@given(changes.filter(len), changes.filter(len))
def test_hausdorff_equals_its_definition(first, second):
    gaps = np.abs(np.subtract.outer(first, second))
    assert hausdorff(first, second) == max(gaps.min(axis=0).max(), gaps.min(axis=1).max())


def test_hausdorff_of_no_change():
    assert hausdorff([], []) == 0
    assert hausdorff([], [5]) == hausdorff([5], []) == math.inf


def test_published_scores_of_reporting_no_change(public_data):
    marked = json.loads((public_data / "tcpd" / "annotations.json").read_text())
    for name, scores in json.loads(PUBLISHED.read_text())["zero"].items():
        n = json.loads((public_data / "tcpd" / f"{name}.json").read_text())["n_obs"]
        assert f1([], marked[name]) == pytest.approx(scores["f1"], abs=1e-9)
        assert covering([], marked[name], n) == pytest.approx(scores["cover"], abs=1e-9)
    assert f1([28], marked["nile"]) == 1
    assert covering([28], marked["nile"], 100) == pytest.approx(0.888, abs=5e-4)


def test_a_result_stands_for_its_indices_and_length():
    result = Changes(series=as_series(np.arange(100.0)), indices=np.array([40]))
    assert covering(result, [50]) == covering([40], np.array([50]), n=100) < 1
    assert f1(result, result) == f1([40], [result, result]) == 1


@pytest.mark.parametrize(
    ("call", "word"),
    [
        (lambda: covering([5], [5]), "length"),
        (lambda: covering([50], [5], n=20), "beyond"),
        (lambda: f1([1.5], [5]), "whole number"),
        (lambda: f1([-1], [5]), "at least 0"),
        (lambda: f1([5], 5), "list"),
        (lambda: f1([5], [[5], 6]), "list"),
        (lambda: f1([5], {}), "annotator"),
        (lambda: f1([5], [5], margin=-1), "margin"),
    ],
)
def test_bad_input_is_refused(call, word):
    with pytest.raises(InputError, match=word):
        call()
