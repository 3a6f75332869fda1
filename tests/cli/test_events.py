"""The commands `waves`, `events` and `compare`."""

import json

import pytest

from shiftpoint.simulate import poisson_process, steps

LOG = "time,site,cost\n" + "".join(
    f"{time:.3f},{site},{row % 7}\n"
    for site, rates in (("North", [2, 2]), ("South", [2, 0]))
    for row, time in enumerate(poisson_process(rates, 200))
)
SERIES = "day,load\n" + "".join(
    f"{day},{x}\n" for day, x in enumerate(steps(200, levels=[0, 5]), 1)
)


def series(done):
    return {each["name"]: each for each in json.loads(done.stdout)["series"]}


def test_waves_and_their_tree_with_a_bad_region(run, tmp_path):
    header, *rows = run("simulate waves").stdout.splitlines()
    table = "\n".join([f"{header},Shut,Zero", *(f"{row},,0" for row in rows)])
    done = run("waves - --format json --value Ash --value Shut --value Zero --plot w.png", table)
    found = series(done)
    assert (done.returncode, found["Shut"]["status"], found["Zero"]["waves"]) == (2, "error", [])
    assert [wave["peak"] for wave in found["Ash"]["waves"]] == pytest.approx([73, 255], abs=8)
    done = run("compare - --method waves --format json --plot tree.svg", table)
    groups = {name: each.get("group") for name, each in series(done).items()}
    assert groups["Ash"] == groups["Birch"] != groups["Cedar"] == groups["Elm"]
    assert "Birch [1]" in (tmp_path / "tree.svg").read_text()


@pytest.mark.parametrize("kind", ["poisson", "hawkes"])
def test_a_list_of_times(run, kind):
    done = run("events - --forecast 10 --format json", run(f"simulate {kind}").stdout)
    found = series(done)["events"]
    (change,) = found["changes"]
    assert "2024-06-20" < change["time"] < "2024-07-12"
    assert found["forecast"]["estimate"] == pytest.approx(10 * change["after"])


def test_groups_share_the_end_of_the_log(run):
    found = series(run("events - --by site --format json", LOG))
    assert (found["North"]["changes"], found["South"]["changes"][0]["after"]) == ([], 0)
    assert list(series(run("events - --format json", LOG))) == ["events"]


@pytest.mark.parametrize("rule", ["--above median", "--above 2.5", "--between 50% 99.9%"])
def test_exceedances(run, rule):
    assert "rose at day 101" in run(f"events - {rule}", SERIES).stdout


@pytest.mark.parametrize(
    ("line", "content", "words"),
    [
        ("events -", SERIES, "give --above"),
        ("events -", "time\n", "empty"),
        ("events - --above high", SERIES, "percentiles"),
        ("events -", LOG.replace("0.490", "0.49O", 1), "'0.49O' in 'time'"),
        ("events - --cumulative", LOG, "--above"),
        ("events - --start 50", LOG, "not after start=50"),
        ("waves -", "cases\n1\n2\n", "21 days"),
        ("compare -", SERIES, "two series"),
    ],
    ids=range(8),
)
def test_bad_input(run, line, content, words):
    done = run(line, content)
    assert done.returncode == 2
    assert words in done.stderr.splitlines()[-1]


def test_a_log_with_a_missing_time_and_a_spoilt_cell_that_is_not_needed(run):
    header, *rows = LOG.splitlines()
    log = "\n".join([header, ",North,1", "9.5,North,free", *rows])
    done = run("events - --time time --format json", log)
    assert "skipped 1 row without a time, first line 2" in done.stderr
    assert series(done)["events"]["segments"][-1]["stop"] == len(rows) + 1


def test_a_group_was_watched_before_its_first_event(run):
    rows = [f"{t}.5,old" for t in range(200)] + [f"{t}.7,new" for t in range(120, 200)]
    done = run("events - --by site --format json", "\n".join(["time,site", *rows]))
    found = {each["name"]: each["changes"] for each in json.loads(done.stdout)["series"]}
    assert found["old"] == []
    assert [(each["direction"], each["time"]) for each in found["new"]] == [("rise", 120.7)]
