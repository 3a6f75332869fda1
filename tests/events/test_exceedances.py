import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure

import shiftpoint
from shiftpoint import InputError, events
from shiftpoint.simulate import steps

VALUES = [1, 5, 3, 3, 9, 0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [2, 5]),
        ({"threshold": 5}, [5]),
        ({"quantile": 0.1}, [1, 2, 3, 4, 5]),
        ({"band": (1, 9)}, [2, 3, 4]),
        ({"quantile": (0.1, 0.7)}, [1, 3, 4]),
        ({"threshold": 0, "cumulative": True}, [2, 5]),
    ],
)
def test_rules(options, expected):
    found = events.exceedances(VALUES, **options)
    assert list(found) == np.asarray(found).tolist() == expected


def test_missing_samples_take_no_time_and_times_are_mapped_back():
    values = steps(300, changes=[200], levels=[0, 5])
    values[40:140] = np.nan
    days = np.datetime64("2024-01-01") + np.arange(300)
    result = events.detect(events.exceedances(values, 2.5, times=days))
    (change,) = result
    assert (change.time, result.events.length) == (date(2024, 7, 19), 200)
    assert result.forecast(10, since="2024-10-17").interval[1] == 10
    ax = result.plot(Figure().add_subplot())
    assert ax.texts[0].get_text().startswith("2024-07-19")


def test_an_all_zero_series_has_no_events_and_stops_no_other():
    panel = shiftpoint.detect_many(
        {"zero": [0] * 200, "step": steps(200, levels=[0, 5]), "broken": [None] * 200},
        method=lambda series: events.detect(events.exceedances(series)),
    )
    assert (len(panel["zero"]), len(panel["step"]), list(panel.errors)) == (0, 1, ["broken"])


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (VALUES, {"threshold": 1, "band": (0, 1)}, "only one"),
        (VALUES, {"band": (2, 1)}, "high end"),
        (VALUES, {"quantile": 90}, "between 0 and 1"),
        (np.ones((5, 2)), {}, "one column"),
    ],
)
def test_bad_input(data, options, words):
    with pytest.raises(InputError, match=words):
        events.exceedances(data, **options)


def test_the_barcode_has_four_lanes():
    ax = events.exceedances(steps(100)).plot(Figure().add_subplot())
    assert len(ax.collections) == 4
    assert len(ax.collections[0].get_segments()) == 50


def test_the_case_table_matches_the_reference(public_data, case_table):
    reference = public_data.parent / "reference" / "events" / "covid.json"
    if not reference.exists():
        pytest.skip("the reference holds figures from the data, so it is kept beside them")
    table = shiftpoint.read(case_table).filter(pl.col("Province/State").is_null())
    for country, expected in json.loads(reference.read_text())["regions"].items():
        daily = np.diff(table.filter(pl.col("Country/Region") == country)["value"])[:487]
        rules = {"above_median": 0.5, "above_q3": 0.75, "between_quartiles": (0.25, 0.75)}
        for name, quantile in rules.items():
            found = events.exceedances(daily, quantile=quantile)
            assert list(found) == expected[f"days_{name}"]
        assert list(found.settings["band"]) == expected["quartiles"][::2]


def test_the_example_follows_the_article(case_table, tmp_path):
    script = Path(__file__).parents[2] / "examples" / "covid_waves.py"
    printed = subprocess.check_output([sys.executable, script, case_table, tmp_path], text=True)
    for words in ("392: 25.075", "actual: 24", "199 for the printed", "93 for the printed"):
        assert words in printed
    assert (tmp_path / "tree.png").exists()


@pytest.mark.parametrize("size", [2, 4, 8])
def test_a_clear_step_is_not_taken_for_one_long_cluster(size):
    series = (steps(150, levels=[0, size], rng=seed) for seed in range(50))
    assert all(len(events.detect(events.exceedances(values))) for values in series)
