import csv
import io

import polars as pl
import pytest

from shiftpoint.simulate import steps

NAME = "=\x1b[2J<b>$a|b$"


def test_the_gate_and_its_formats(run, tmp_path):
    columns = {NAME: steps(80, changes=[72], levels=[50, 60]), "ops": steps(80, levels=[9, 20])}
    pl.DataFrame({"build": range(80), **columns}).write_csv(tmp_path / "runs.csv")
    done = run("detect runs.csv --fail-on rise --fail-on ops=fall -o a.md --report a.html")
    assert done.returncode == 1
    assert "1 regression among 2 series" in (tmp_path / "a.md").read_text()
    assert "<b>$" not in (tmp_path / "a.html").read_text()
    done = run("detect runs.csv --fail-on rise --min-effect 30% --since 60 --format csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert (done.returncode, [row["verdict"] for row in rows]) == (0, ["small", "old"])
    assert rows[0]["series"].startswith("'=")
    assert "\x1b" not in done.stdout + done.stderr + run("detect runs.csv --fail-on any").stdout


@pytest.mark.parametrize("content", [None, "", "build,ms\n", "build,ms\n1,\n2,\n3,nan\n"])
def test_no_data_never_passes(run, tmp_path, content):
    if content is not None:
        (tmp_path / "runs.csv").write_text(content)
    done = run("detect runs.csv --fail-on rise")
    assert done.returncode == 2
    assert "passed" not in done.stdout


def test_options_of_the_gate_need_the_gate(run):
    assert "add --fail-on" in run("detect runs.csv --since last:5").stderr
