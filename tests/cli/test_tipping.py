import json

import polars as pl
import pytest
from distributed import LocalCluster

import shiftpoint
from tests.panel.test_cluster import LOCAL


def test_changes_without_labels(run, tmp_path):
    run("simulate kuramoto --n 200 --output channels.csv")
    done = run("tipping channels.csv --format json --window 20 --features compact --plot out.png")
    (found,) = json.loads(done.stdout)["series"]
    expected = shiftpoint.topology.detect(shiftpoint.read(tmp_path / "channels.csv"), window=20)
    assert (done.returncode, found["name"]) == (0, "20 channels")
    assert found["changes"] == expected.to_dict()["changes"]
    assert abs(found["changes"][0]["index"] - 1000) <= 150
    assert (tmp_path / "out.png").stat().st_size > 10_000


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_train_save_load_and_predict(run, tmp_path):
    run("simulate kuramoto-runs --n 500 --output runs.csv")
    done = run("tipping runs.csv --label state --stride 10 --save model --format json")
    report = json.loads(done.stdout)
    assert "groups: run" in done.stderr
    assert report["held_out"] == "10 held-out runs"
    assert report["model"]["balanced_accuracy"] > 0.7
    assert report["outlook"].startswith("run 10: at index 494")

    table = shiftpoint.read(tmp_path / "runs.csv").filter(run=2).drop("run")
    table.drop("state").with_columns(spare=1.5).write_csv(tmp_path / "new.csv")
    run("tipping new.csv --load model --output states.csv")
    expected = shiftpoint.load(tmp_path / "model").predict(table).predicted
    assert shiftpoint.read(tmp_path / "states.csv")["state"].to_list() == expected
    done = run("tipping runs.csv --load model --patience 3")
    assert " of 10 series switched\n1: " in done.stdout
    with LocalCluster(n_workers=1, processes=False, protocol="tcp://", **LOCAL) as cluster:
        remote = run(
            f"tipping runs.csv --load model --patience 3 --scheduler {cluster.scheduler_address}"
        )
    assert remote.stdout == done.stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--window 50", "shorter than one window"),
        ("--label state", "single class"),
        ("--save model", "--save needs --label"),
        ("--label state --save data.csv", "would overwrite"),
        ("--load model --window 9", "--window is fixed"),
        ("--load model --output model", "would overwrite"),
        ("--load data.csv", "not a saved state"),
    ],
)
def test_a_clear_message_and_nothing_lost(run, tmp_path, options, words):
    content = "a,b,c,state\n" + "".join(f"{k},{k % 3},{k % 7},calm\n" for k in range(40))
    (tmp_path / "data.csv").write_text(content)
    done = run(f"tipping data.csv {options}")
    assert done.returncode == 2
    assert words in done.stderr
    assert (tmp_path / "data.csv").read_text() == content


def test_a_folder_is_refused(run):
    done = run("tipping .")
    assert (done.returncode, "takes one file" in done.stderr) == (2, True)


def test_a_run_without_values_fails_alone(run, tmp_path):
    run("simulate kuramoto-runs --n 300 --output runs.csv")
    table = shiftpoint.read(tmp_path / "runs.csv").filter(pl.col("run") > 6)
    table = table.with_columns(pl.when(pl.col("run") < 10).then(pl.col("^x.*$")))
    table.write_csv(tmp_path / "runs.csv")
    done = run("tipping runs.csv --label state --stride 10 --save model")
    assert (done.returncode, "1 run without any value" in done.stderr) == (0, True)
    for options in "", "--load model":
        done = run(f"tipping runs.csv --format json {options}")
        *others, last = json.loads(done.stdout)["series"]
        assert (done.returncode, [each["status"] for each in others]) == (2, ["ok"] * 3)
        assert "missing" in str(last)
