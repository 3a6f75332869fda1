import json


def test_detect_and_watch(run, tmp_path):
    run("simulate steps --output sales.csv")
    for method in ("bayes", "argp"):
        done = run(f"detect sales.csv --method {method} --format json --plot sales.png")
        (series,) = json.loads(done.stdout)["series"]
        assert [change["index"] for change in series["changes"]] == [91, 182, 273]
        assert series["probability"] > 0.99
    assert (tmp_path / "sales.png").stat().st_size > 10_000
    done = run("watch sales.csv --method bayes --mean-run-length 300 --state saved")
    assert "rose at 2024-04-01" in done.stdout
    assert "contradict" in run("watch sales.csv --method argp --state saved").stderr


def test_options_of_another_method_are_refused(run):
    run("simulate steps --output sales.csv")
    assert "no option --mean-run-length" in run("detect sales.csv --mean-run-length 9").stderr
    assert "no option --arl0" in run("watch sales.csv --method bayes --arl0 400").stderr
    assert "no arl0 to tune" in run("tune sales.csv --method bayes").stderr
