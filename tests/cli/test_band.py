"""The command `band`."""

import json

import pytest

HUB = "model_id,scenario_id,horizon,output_type,output_type_id,value\n" + "".join(
    f"m,{scenario},{week},sample,{run},{run + week}\n"
    for scenario, runs in (("A", 12), ("B", 3))
    for run in range(runs)
    for week in (1, 2, 3)
)


def series(done):
    return {each["name"]: each for each in json.loads(done.stdout)["series"]}


def test_a_group_with_too_few_curves_does_not_stop_the_others(run, tmp_path):
    (tmp_path / "seen.csv").write_text("horizon;cases\n1;6,5\n2;99\n")
    (tmp_path / "hub.csv").write_text(HUB)
    outputs = "--format json --plot b.svg --report b.html"
    done = run(f"band hub.csv --by scenario_id --observed seen.csv --jobs 2 {outputs}")
    found = series(done)
    assert (done.returncode, found["A"]["first_exit"], found["A"]["pvalue"]) == (2, 1, 1 / 13)
    assert "at least 9 curves" in found["B"]["error"]
    assert (tmp_path / "b.svg").stat().st_size
    assert "<h1>hub.csv</h1>" in (tmp_path / "b.html").read_text()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "more than one scenario_id (A, B)"),
        ("--select scenario_id=A --observed seen.csv", "no time in common"),
        ("--observed seen.csv -o seen.csv", "overwrite"),
        ("-o band.xlsx", "end it in .csv"),
    ],
)
def test_errors_name_their_cause(run, tmp_path, options, words):
    (tmp_path / "seen.csv").write_text("date,cases\n2024-01-06,4\n2024-01-13,5\n")
    done = run(f"band - {options}", HUB)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_hagelloch_leaves_its_band_on_day_34(run, public_data):
    model = "--curves 1000 --n 95 --beta 0.3633 --gamma 0.1263 --initial 187 1 0"
    curves = run(f"simulate sir {model}").stdout
    done = run(f"band - --observed {public_data}/hagelloch/sir.csv --format json", curves)
    (found,) = series(done).values()
    first = found["exits"][0]
    assert (first["time"], first["variable"], first["side"]) == (34, "I", "above")
    assert found["pvalue"] < 0.02


@pytest.mark.parametrize(
    ("by", "ranks", "horizons"),
    [
        ("", [8 / 201, 7 / 201, 5 / 201], [25, 25, 23]),
        ("--by model_id", [k / 101 for k in (5, 5, 4, 1, 1, 1)], [23, 21, 23, 1, 1, 1]),
    ],
)
def test_the_rsv_season(run, public_data, by, ranks, horizons):
    folder = public_data / "rsv-hub-ensemble"
    files = f"{folder}/samples.csv --observed {folder}/observed.csv"
    found = series(run(f"band {files} {by} --by scenario_id --format json")).values()
    assert [each["pvalue"] for each in found] == ranks
    assert [each["exits"][0]["time"] for each in found] == horizons
