import json

import numpy as np
import polars as pl
import pytest

MODEL = """
[act]
states = ["wait", "fix"]

[failure]
states = [false, true]
parents = ["act"]
table = [[0.6, 0.4], [0.9, 0.1]]
"""


@pytest.fixture
def _regions(tmp_path):
    """Newest first. Only the people double in A, and only the rate in B."""
    after, rng = np.arange(60) >= 30, np.random.default_rng(0)
    parts = [
        {"week": range(60), "region": name, "cases": rng.poisson(200 + 200 * after), "people": size}
        for name, size in {"A": 1000 + 1000 * after, "B": 1000}.items()
    ]
    frames = (pl.DataFrame(part).cast({"people": int}) for part in parts)
    pl.concat(frames).reverse().write_csv(tmp_path / "regions.csv")


@pytest.mark.usefixtures("_regions")
def test_impact_with_groups_and_an_exposure(run, tmp_path):
    done = run("impact regions.csv --start 30 --exposure people --format json --plot p.png")
    series = {each["name"]: each for each in json.loads(done.stdout)["series"]}
    assert {name: round(each["estimate"]) for name, each in series.items()} == {"A": 1, "B": 2}
    assert (tmp_path / "p.png").stat().st_size
    done = run("impact regions.csv --start 99 --value cases")
    assert (done.returncode, "outside the data" in done.stderr) == (2, True)


@pytest.mark.usefixtures("_regions")
def test_the_methods_of_detect(run):
    done = run("detect regions.csv --method single_change --value cases --exposure people")
    assert "A: no change" in done.stdout
    assert "rose at week 30" in done.stdout
    done = run("detect regions.csv --method e_agglomerative --joint --n-changes 1")
    assert done.stdout.count("rose at week 30") == 2


def test_causal(run, tmp_path):
    (tmp_path / "m.toml").write_text(MODEL)
    done = run("causal m.toml --do act=Fix --target failure --format json")
    assert json.loads(done.stdout)["series"][0]["overall"]["ratio"] == 0.25
    done = run("causal m.toml --data - --target act --given failure=true", "act,failure\nfix,1\n")
    assert "P(act=fix) is 1.00" in done.stdout
    titled = "Export\n\nact,failure,remark\nfix,true,late\nwait,true,none\n"
    assert "P(act=fix) is 0.500" in run("causal m.toml --data - --target act", titled).stdout
    for wrong, message in {"--do act": "VARIABLE=STATE", "-o m.toml": "overwrite"}.items():
        done = run(f"causal m.toml --target failure {wrong}")
        assert (done.returncode, message in done.stderr) == (2, True)
