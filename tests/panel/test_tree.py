import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import shiftpoint
from shiftpoint import InputError
from shiftpoint.metrics import hausdorff
from shiftpoint.panel import tree
from shiftpoint.simulate import outbreaks, poisson_process, steps

FILE = Path(__file__).parents[1] / "reference" / "events" / "hausdorff_clustering.json"
REFERENCE = json.loads(FILE.read_text())


@pytest.mark.parametrize("linkage", REFERENCE["linkage"])
def test_the_reference(linkage):
    sets, expected = REFERENCE["sets"], REFERENCE["linkage"][linkage]
    found = tree(sets, linkage=linkage, n_groups=3)
    assert found.distances == pytest.approx(np.array(REFERENCE["distances"]), abs=1e-9)
    assert found.heights == pytest.approx(expected["heights"], abs=1e-9)
    assert list(found.groups.values()) == expected["labels_k3"]
    assert hausdorff(sets[0], sets[1]) == pytest.approx(REFERENCE["distances"][0][1])


@given(st.lists(st.lists(st.integers(0, 30), min_size=1, max_size=6), min_size=2, max_size=8))
def test_distances_and_cuts_with_ties(sets):
    found = tree(sets)
    apart = [[np.abs(np.subtract.outer(a, b)) for b in sets] for a in sets]
    expected = [[max(each.min(0).max(), each.min(1).max()) for each in row] for row in apart]
    assert found.distances.tolist() == expected
    assert [max(found.cut(k + 1).values()) - 1 for k in range(len(sets))] == list(range(len(sets)))


def test_a_panel_of_waves():
    days = np.datetime64("2024-01-01") + np.arange(365)
    cases = {
        "$early$": outbreaks(peaks=[80], height=200),
        "late": outbreaks(peaks=[250], height=5000),
        "also early": outbreaks(peaks=[90], height=800),
        "zero": [0] * 365,
        "broken": [None] * 365,
    }
    found = tree(shiftpoint.detect_many(cases, time=days, method=shiftpoint.waves))
    assert found.groups == {"$early$": 1, "late": 2, "also early": 1}
    assert list(found.ranking) == ["late", "also early", "$early$"]
    assert (found.unchanged, list(found.errors)) == (("zero",), ["broken"])
    assert found.to_frame()["rank"].to_list() == [1, 2, 3, None]
    statuses = [each["status"] for each in json.loads(json.dumps(found.to_dict()))["series"]]
    assert statuses == ["ok"] * 4 + ["error"]
    found.plot(Figure().add_subplot()).figure.draw_without_rendering()


def test_changes_of_level_and_of_rate():
    found = tree(
        {
            "level": shiftpoint.detect(steps(200, levels=[10, 30])),
            "rate": shiftpoint.events.detect(poisson_process([1, 9], 200)),
        }
    )
    assert found.heights[0] < 3
    assert found.ranking == pytest.approx({"rate": 0.4, "level": 0.25}, abs=0.03)


def test_the_names_of_hundreds_of_series_do_not_overlap():
    sets = {
        f"region {k}": times for k, times in enumerate(np.random.default_rng(0).random((276, 2)))
    }
    figure = tree(sets).plot(Figure(layout="constrained").add_subplot()).figure
    figure.draw_without_rendering()
    labels = figure.axes[1].get_yticklabels()
    middles = np.sort([label.get_window_extent().y0 for label in labels])
    assert len(labels) == 276
    assert np.diff(middles).min() >= labels[0].get_fontsize() * figure.dpi / 72


@pytest.mark.parametrize(
    ("changes", "options", "words"),
    [
        ([[1], []], {}, "two series that changed"),
        ([[1], [2]], {"n_groups": 3}, "fewer"),
        ([[1], [2]], {"linkage": "ward"}, "linkage"),
        ([[1], ["2024-01-01"]], {}, "same kind"),
        ("file.csv", {}, "several series"),
    ],
)
def test_bad_input(changes, options, words):
    with pytest.raises(InputError, match=words):
        tree(changes, **options)


def test_series_with_the_same_changes_share_a_group_by_default():
    assert tree({"a": [5, 9], "b": [5, 9], "c": [5, 9]}).groups == {"a": 1, "b": 1, "c": 1}


def test_a_pandas_series_of_lists_keeps_its_labels():
    assert tree(pd.Series({"a": [5], "b": [9]})).keys == ("a", "b")
