"""The same answers on threads, in processes and on a real local Dask cluster."""

import os
import pickle
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster

import shiftpoint
from benchmarks.fleets import table
from shiftpoint import InputError, detect_many
from shiftpoint.draw.stack import picture
from shiftpoint.panel import parts, workers
from tests.cli.conftest import run as run

pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs={"allowed_failures": 1}, **LOCAL
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def frame():
    rows = pl.int_range(pl.len())
    values = pl.col("ms") + 20 * (rows // 100 % 20 == 3)
    return table(np.random.default_rng(0), 60).with_columns(
        pl.when(rows // 200 != 7).then(values).alias("ms")
    )


@pytest.fixture(scope="module")
def serial(frame):
    with ThreadPoolExecutor(1) as executor:
        panel = detect_many(frame, executor=executor)
    assert list(panel.errors) == ["bench_7"]
    assert sum(map(len, panel.values())) >= 6
    return panel


def by_name(panel):
    return {each["name"]: each for each in panel.to_dict()["series"]}


def test_every_executor_gives_the_same_answer(client, frame, serial, monkeypatch):
    monkeypatch.setattr(workers, "SERIES_PER_PROCESS", 1)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    with ThreadPoolExecutor(2) as threads:
        for executor in (threads, None, client, client.get_executor()):
            panel = detect_many(frame, executor=executor)
            assert (panel.to_dict(), str(panel)) == (serial.to_dict(), str(serial))
    assert picture(panel["bench_1"].plot, "png") == picture(serial["bench_1"].plot, "png")


def test_killing_a_worker_loses_nothing(client, frame, serial, tmp_path):
    def fatal_once(series, alpha=0.05):
        if series.values[0, 0] == first and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os._exit(1)
        return shiftpoint.detect(series, alpha=alpha)

    first = frame["ms"][200 * 30]
    assert detect_many(frame, method=fatal_once, executor=client).to_dict() == serial.to_dict()
    assert (tmp_path / "killed").exists()


def test_a_series_that_kills_every_worker_fails_alone(client):
    panel = detect_many(
        {"fine": [1], "fatal": [1, 2]},
        method=lambda series: len(series) == 1 or os._exit(1),
        executor=client,
    )
    assert dict(panel) == {"fine": True}
    assert "ended every worker" in panel.errors["fatal"]


def write_parts(frame, folder, layout):
    if layout == "named":
        return frame.write_parquet(folder, partition_by="benchmark")
    if layout == "by time":
        frame = frame.sort(pl.int_range(pl.len()) % 200, maintain_order=True)
    for number, part in enumerate(frame.iter_slices(1100)):
        part.write_parquet(folder / f"part.{number}.parquet")
    return (folder / "_SUCCESS").touch()


@pytest.mark.parametrize("layout", ["by series", "by time", "named"])
def test_workers_read_and_join_the_parts(client, frame, serial, tmp_path, monkeypatch, layout):
    write_parts(frame, tmp_path, layout)
    with monkeypatch.context() as patch:
        patch.setattr(parts, "read_table", None)  # the client must not read
        panel = detect_many(tmp_path, executor=client)
        assert by_name(panel) == by_name(serial)
        assert shiftpoint.gate(panel, "rise").tripped
    assert frame["ms"][200:204].to_numpy().tobytes() not in pickle.dumps(panel["bench_1"])
    assert picture(panel["bench_1"].plot, "png") == picture(serial["bench_1"].plot, "png")


@pytest.mark.parametrize("keys", [["bench", "year"], ["year", "bench"]])
def test_a_key_that_names_the_series_is_found_beside_another(tmp_path, keys):
    days = pl.Series(np.datetime64("2023-12-01") + np.tile(np.arange(60), 3))
    rows = pl.DataFrame(
        {"bench": np.repeat([*"abc"], 60), "date": days, "ms": np.arange(180) // 30}
    )
    rows.with_columns(year=days.dt.year()).write_parquet(tmp_path, partition_by=keys)
    found = {key: each.indices.tolist() for key, each in detect_many(tmp_path).items()}
    assert found == {name: [30] for name in "abc"}


def test_parts_in_no_known_order_are_refused(frame, tmp_path):
    frame.head(20).write_parquet(tmp_path, partition_by="commit")
    with pytest.raises(InputError, match="give an order"):
        detect_many(tmp_path)


def test_a_cluster_that_loses_its_last_worker(monkeypatch):
    monkeypatch.setattr(workers, "DESERTED_SECONDS", 0.5)
    with (
        LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOCAL) as lone,
        workers.cluster(lone.scheduler_address) as executor,
    ):
        lone.scale(0)
        while lone.scheduler.workers:
            time.sleep(0.05)
        with pytest.raises(InputError, match="workers failed"):
            detect_many({"a": [1.0]}, executor=executor)


def test_folders_that_cannot_be_used(tmp_path):
    with pytest.raises(InputError, match=r"no \.parquet file"):
        detect_many(tmp_path)
    pl.DataFrame({"a": [1.0, 2.0]}).write_parquet(tmp_path / "1.parquet")
    pl.DataFrame({"a": [1.0], "b": [2.0]}).write_parquet(tmp_path / "2.parquet")
    with pytest.raises(InputError, match="same columns"):
        detect_many(tmp_path)
    (tmp_path / "2.parquet").write_bytes(b"PAR1 cut")
    with pytest.raises(InputError, match=r"2\.parquet: the Parquet file is damaged"):
        detect_many(tmp_path)


def test_the_command_on_a_cluster(client, frame, run, tmp_path):
    (tmp_path / "parts").mkdir()
    write_parts(frame, tmp_path / "parts", "by series")
    detect = partial("detect parts --select benchmark=bench_{} --fail-on rise {}".format)
    remote = run(detect(11, f"--scheduler {client.scheduler.address}"))
    assert (remote.returncode, remote.stdout) == (1, run(detect(11, "")).stdout)


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and never listened on
        address, start = f"tcp://127.0.0.1:{ours.getsockname()[1]}", time.monotonic()
        with pytest.raises(InputError, match="no Dask scheduler answers"), workers.cluster(address):
            pass
    assert time.monotonic() - start < 15
