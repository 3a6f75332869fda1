import json
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import date, timedelta
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure

import shiftpoint
from shiftpoint import Changes, InputError, detect_many
from shiftpoint.core.progress import checkpoint

DAYS = [date(2024, 1, 1) + timedelta(day) for day in range(60)]
STEPS = {"b": 20, "a": 35}
COLUMNS = {
    name: (np.random.default_rng(step).normal(size=60) + 20 * (np.arange(60) >= step)).tolist()
    for name, step in STEPS.items()
}
LONG = {
    "date": [day for day in DAYS for _ in COLUMNS],
    "store": [*COLUMNS] * 60,
    "sales": [cell for row in zip(*COLUMNS.values(), strict=True) for cell in row],
}
ACROSS = {"store": [*COLUMNS]} | {
    f"{day:%m/%d/%y}": [cells[row] for cells in COLUMNS.values()] for row, day in enumerate(DAYS)
}


def largest_jump(series):
    """A user's own method, which needs no compiling."""
    jumps = np.abs(np.diff(series.values[:, 0]))
    return Changes(series=series, indices=np.flatnonzero(jumps > 10) + 1, notes=series.notes)


@pytest.mark.parametrize(
    "data",
    [
        pl.DataFrame(LONG),
        pl.DataFrame(LONG).lazy(),
        pl.DataFrame(LONG).cast({"store": pl.Categorical}).sample(fraction=1, shuffle=True, seed=1),
        pd.DataFrame(LONG),
        pd.DataFrame(LONG).astype({"store": "category"}).set_index("date"),
        pd.DataFrame(LONG).set_index(["store", "date"]),
        pl.DataFrame({"date": DAYS, **COLUMNS}),
        pd.DataFrame(COLUMNS, index=pd.to_datetime(DAYS)),
        pl.DataFrame(ACROSS),
        pd.DataFrame(ACROSS),
        pd.DataFrame(COLUMNS, index=pd.to_datetime(DAYS)).T,
        {name: pd.Series(cells, index=pd.to_datetime(DAYS)) for name, cells in COLUMNS.items()},
    ],
)
def test_any_shape_of_table(data):
    panel = detect_many(data, method=largest_jump)
    found = {
        key: (result[0].index, result.series.label(result[0].index))
        for key, result in panel.items()
    }
    assert found == {key: (step, str(DAYS[step])) for key, step in STEPS.items()}


def test_an_array_has_a_series_in_each_column():
    panel = detect_many(np.array([*COLUMNS.values()]).T, time=DAYS, method=largest_jump)
    assert [panel[key][0].time for key in (0, 1)] == [DAYS[20], DAYS[35]]


def test_keys_and_names():
    frame = pl.DataFrame(LONG).with_columns(visits=1, area=pl.lit(None, pl.String))
    run = partial(detect_many, frame, method=largest_jump)
    assert list(run(by="store", value="sales")) == ["b", "a"]
    assert list(run(by="store"))[:2] == [("b", "sales"), ("b", "visits")]
    assert list(run(by=[])) == ["sales", "visits"]
    assert run(by="store", joint=True)["a"].series.names == ("sales", "visits")
    panel = run(by=["area", "store"])
    assert panel["a / sales"] is panel[None, "a", "sales"]


def test_the_default_method_takes_options():
    panel = detect_many(pl.DataFrame(LONG), alpha=0.01)
    assert {key: result.indices.tolist() for key, result in panel.items()} == {"b": [20], "a": [35]}
    assert panel["a"].settings["alpha"] == 0.01
    with pytest.raises(InputError, match="alfa"):
        detect_many(pl.DataFrame(LONG), alfa=0.01)


def test_a_named_method():
    panel = detect_many(COLUMNS, method=partial(shiftpoint.offline.segment, penalty=100))
    assert panel["a"].indices.tolist() == [35]


def test_bad_series_never_stop_the_rest():
    def fussy(series):
        return largest_jump(series) if len(series) > 1 else 1 / 0

    bad = {"gone": [None], "endless": [1, np.inf], "text": ["x"], "short": [1]}
    panel = detect_many(bad | COLUMNS, method=fussy)
    assert (list(panel), list(panel.errors)) == (["b", "a"], list(bad))
    assert "gone" not in panel
    assert panel.errors["short"].startswith("ZeroDivisionError")
    assert repr(panel).startswith("2 of 2 series changed, 4 failed\ngone: failed: all 1 values")
    data = json.loads(json.dumps(panel.to_dict(), allow_nan=False))
    assert data["format_version"] == 1
    assert [each["status"] for each in data["series"]] == ["error"] * 4 + ["ok"] * 2
    assert (data["series"][4]["name"], data["series"][4]["changes"][0]["index"]) == ("b", 20)
    assert panel.to_frame().select("series", "index").rows() == [("b", 20), ("a", 35)]


def test_the_answer_does_not_depend_on_the_workers():
    many = {f"s{i}": np.random.default_rng(i).normal(0, 4, 50) for i in range(600)}
    expected = detect_many(many, method=largest_jump).to_dict()
    for workers in (1, 7):
        with ThreadPoolExecutor(workers) as pool:
            assert detect_many(many, method=largest_jump, executor=pool).to_dict() == expected


def test_other_processes():
    frame = pl.DataFrame(LONG)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert dict(detect_many(frame, method=len, executor=pool)) == {"b": 60, "a": 60}


def test_progress_moves_inside_a_series_and_can_stop_its_thread():
    ended = threading.Event()

    def endless(series):
        try:
            for _ in range(3000):
                checkpoint(0.5)
                threading.Event().wait(0.01)
        finally:
            ended.set()

    def interrupt(share):
        if share == 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        detect_many({"long": [1.0]}, method=endless, progress=interrupt)
    assert ended.wait(15)


@pytest.mark.parametrize(("count", "rows"), [(1, 1), (3, 3), (200, 6)])
def test_the_plot_shows_the_notable_series(count, rows):
    many = {f"flat {i}": [1.0] * 60 for i in range(count - 1)} | {"$a^$": COLUMNS["a"]}
    figure = Figure(layout="constrained")
    detect_many(many, method=largest_jump).plot(figure.add_subplot())
    figure.draw_without_rendering()
    titles = [ax.get_title("left") for ax in figure.axes]
    assert len(titles) == rows
    assert r"\$a^\$: 1 change in 60 values" in titles
    assert any("6 most notable" in text.get_text() for text in figure.axes[0].texts) == (count > 6)


@pytest.mark.parametrize(
    "data", ["sales.csv", [1, 2], {}, pl.DataFrame(), pl.DataFrame({"a": ["x"]})]
)
def test_what_holds_no_series_is_refused(data):
    with pytest.raises(InputError):
        detect_many(data)
