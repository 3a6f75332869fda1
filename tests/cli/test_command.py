"""The command as a process: what it prints, what it writes and how it ends."""

import csv
import json
import os
import signal
import subprocess
import sys

import pytest

import shiftpoint

COMMAND = [sys.executable, "-m", "shiftpoint"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
SALES = shiftpoint.simulate.steps(60, changes=[28], levels=[1100, 850], sigma=20).round(1)
FLOWS = "year,flow\n" + "".join(f"{1871 + i},{x}\n" for i, x in enumerate(SALES))
STORES = "week,store,sales\n" + "".join(
    f"{i},=1+[b]\x07,{x}\n{i},shut,\n{i},South,{2000 - x}\n" for i, x in enumerate(SALES)
)

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and /dev")


@pytest.fixture(autouse=True)
def flows(tmp_path):
    (tmp_path / "flows.csv").write_text(FLOWS)


def test_a_file_to_a_sentence_and_a_picture(run, tmp_path):
    done = run("detect flows.csv --plot flows.PNG")
    assert done.returncode == 0
    assert "fell in 1899 from about 1,100 to 8" in done.stdout
    assert "time: year; values: flow" in done.stderr
    assert (tmp_path / "flows.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_simulated_steps_are_found(run, form):
    done = run("detect - --format json", run(f"simulate steps --n 200 --format {form}").stdout)
    (series,) = json.loads(done.stdout)["series"]
    assert (series["name"], series["status"]) == ("sales", "ok")
    assert [change["index"] for change in series["changes"]] == pytest.approx([50, 100, 150], abs=3)


def test_a_failed_series_is_an_error_and_the_rest_are_reported(run, tmp_path):
    done = run("detect - --output out.csv --jobs 2 --plot out.svg", STORES)
    assert (done.returncode, done.stdout) == (2, "")
    assert "error: shut: all 60 values are missing" in done.stderr
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert [(row["series"], row["time"]) for row in rows] == [
        ("'=1+[b]\\x07", "28"),
        ("South", "28"),
    ]


def test_names_survive_an_ascii_locale(run):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run("detect -", FLOWS.replace("flow", "débit [b]"), env=os.environ | locale)
    assert done.stdout.startswith("débit [b]: 1 change")


def test_options_reach_the_method(run):
    line = "--select store=south --alpha 0.01 --period none --independent --differences"
    (series,) = json.loads(run(f"detect - --format json {line}", STORES).stdout)["series"]
    assert series["name"] == "South"
    wanted = {"alpha": 0.01, "independent": True, "differences": True}
    assert wanted.items() <= series["settings"].items()


def test_notes_of_many_series_are_condensed(run):
    names = ",".join(f"sensor{j}" for j in range(40))
    rows = "".join(
        ",".join("NA" if i <= j % 3 else "1" for j in range(40)) + "\n" for i in range(30)
    )
    done = run("detect -", f"{names}\n{rows}")
    (line,) = [line for line in done.stderr.splitlines() if "missing" in line]
    assert "39 more series" in line


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("detect absent.csv", "cannot read absent.csv"),
        ("detect -", "empty"),
        ("detect flows.csv --value level", "choose from year, flow"),
        ("detect flows.csv --select year=1", "no row has '1'"),
        ("detect flows.csv --alpha 5", "--alpha"),
        ("detect flows.csv --period weekly", "--period"),
        ("detect flows.csv --plot out.gif", "--plot"),
        ("detect flows.csv --output absent/out.csv", "no folder"),
        ("detect flows.csv --output ./flows.csv", "overwrite"),
        ("simulate stairs", "choose from steps"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, line, words):
    done = run(line)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr
    assert (tmp_path / "flows.csv").read_text() == FLOWS


def test_bad_usage_and_our_own_faults_are_errors(run):
    assert run("detect flows.csv --colour").returncode == 2
    code = "from shiftpoint.cli.process import run; raise SystemExit(run(lambda: 1 / 0))"
    done = subprocess.run([sys.executable, "-c", code], **PIPES)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "ZeroDivisionError" in done.stderr


@pytest.mark.parametrize("line", ["--help", "--version", "detect --help"])
def test_help_loads_nothing_heavy(run, line):
    done = run(line, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert (done.returncode, "typer" in loaded, "shiftpoint" in done.stdout) == (0, True, True)
    assert not loaded & {"numpy", "numba", "polars", "matplotlib"}


def test_a_reader_that_leaves_early_is_no_error():
    with subprocess.Popen([*COMMAND, "simulate", "steps", "--n", "50000"], **PIPES) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@posix
def test_output_to_a_redirected_stream_keeps_what_is_there(run, tmp_path):
    with (tmp_path / "log").open("a") as log:
        print("before", file=log, flush=True)
        run("simulate steps --output /dev/stdout", stdout=log)
    assert (tmp_path / "log").read_text().startswith("before\ndate,sales\n")


@posix
def test_ctrl_c_while_compiling(tmp_path):
    (tmp_path / "flows.csv").write_text(FLOWS)
    (work := tmp_path / "work").mkdir()
    with subprocess.Popen(
        [*COMMAND, "detect", "../flows.csv", "--output", "out.json"],
        cwd=work,
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DISABLE_JIT": "0"},
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job ignores it
        **PIPES,
    ) as process:
        assert any("compiling" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("interrupted\n", 130)
    assert not list(work.iterdir())
