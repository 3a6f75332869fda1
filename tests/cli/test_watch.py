"""The commands `watch` and `tune`."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from datetime import datetime, timedelta

import numpy as np
import pytest

import shiftpoint
from shiftpoint.simulate import steps

VALUES = steps(300, levels=[1100, 1500], sigma=20).round(2)
(EXPECTED,) = shiftpoint.Monitor().update_many(VALUES)
STAMPS = [(datetime(2024, 1, 1) + timedelta(minutes=row)).isoformat() for row in range(len(VALUES))]
NUMBERS = "".join(f"{x}\n" for x in VALUES)
ROWS = [f"{stamp},{x}\n" for stamp, x in zip(STAMPS, VALUES, strict=True)]
TABLE = "time,latency\n" + "".join(ROWS)

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def alarms(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def start(tmp_path):
    processes = []

    def command(line):
        words = [sys.executable, "-m", "shiftpoint", *line.split()]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        processes.append(subprocess.Popen(words, cwd=tmp_path, text=True, bufsize=1, **pipes))
        return processes[-1]

    yield command
    for process in processes:
        with process:
            process.kill()


@pytest.mark.parametrize(
    "content",
    [
        NUMBERS,
        NUMBERS.strip(),
        "\ufeffWert\r\n" + NUMBERS.replace(".", ",").replace("\n", "\r\n"),
        TABLE,
        "".join(ROWS),
        "Export;2024-05-01;all\n\n" + TABLE.replace(",", ";").replace(".", ","),
        "host,ms\n" + "".join(f'"a, b","{x:,}"\n' for x in VALUES),
        "".join(
            json.dumps({"ts": row, "m": {"p99": x}, "ok": True}) + "\n"
            for row, x in enumerate(VALUES)
        ),
    ],
    ids=range(8),
)
def test_any_form_gives_the_library_s_alarm(run, content):
    done = run("watch --format json", content)
    (alarm,) = alarms(done)
    assert done.returncode == 0
    assert [alarm[name] for name in ("index", "change_index", "after")] == [
        EXPECTED.index,
        150,
        EXPECTED.after,
    ]


def test_keys_times_and_bad_lines(run):
    lines = [
        f"{stamp}+02:00,{host},{x}"
        for stamp, x in zip(STAMPS, VALUES, strict=True)
        for host, x in (("=a", x), ("b", 7))
    ]
    lines[20:20] = ["garbage", f"{STAMPS[9]}+02:00,b,inf", "soon,b,1", f"{STAMPS[9]}+02:00,b,x", ""]
    done = run("watch --by host", "\n".join(["time,host,ms", *lines]))
    assert done.stdout.startswith("=a: rose at 2024-01-01T02:30:00+02:00 from about 1,100 to 1,5")
    assert "skipped line 22" in done.stderr
    assert done.stderr.endswith("4 malformed lines, 1 alarm\n")
    assert (
        "\n'=a," in run("watch --by host --format csv", "\n".join(["time,host,ms", *lines])).stdout
    )


def test_a_restart_loses_nothing_and_repeats_nothing(run, tmp_path):
    assert run("watch --state s", "time,latency\n" + "".join(ROWS[:151])).stdout == ""
    (alarm,) = alarms(run("watch --state s --format json", TABLE))
    assert (alarm["index"], alarm["change_time"]) == (EXPECTED.index, STAMPS[150])
    again = run("watch --state s", TABLE)
    assert (again.stdout, "300 old rows" in again.stderr) == ("", True)
    assert "perhaps not printed" not in again.stderr
    assert "contradict" in run("watch --state s --arl0 50", TABLE).stderr
    assert shiftpoint.load(tmp_path / "s").seen == 300


def test_a_long_log_with_a_wrong_time_is_read_once(run, tmp_path):
    rows = (f"{row + 10**7 * (row == 50)},{row % 7}\n" for row in range(2000))
    log = "time,latency\n" + "".join(rows)
    run("watch --state s", log)
    assert "2,000 old rows" in run("watch --state s", log).stderr
    assert shiftpoint.load(tmp_path / "s").seen == 2000


@pytest.mark.parametrize("spelling", ["%d.%m.%Y %H:%M", "%Y/%m/%d %H:%M", "%d %b %Y %I:%M %p"])
def test_dates_as_people_write_them(run, spelling):
    stamps = (datetime.fromisoformat(stamp).strftime(spelling) for stamp in STAMPS)
    table = "time,ms\n" + "".join(f"{t},{x}\n" for t, x in zip(stamps, VALUES, strict=True))
    (alarm,) = alarms(run("watch --state s --format json", table))
    assert alarm["change_time"] == STAMPS[150]
    assert "300 old rows" in run("watch --state s", table).stderr


def test_dates_that_could_be_two_are_not_guessed(run):
    done = run("watch", "day,x\n" + "".join(f"0{day}/01/2024,{day}\n" for day in range(1, 6)))
    assert "could be" in done.stderr


@pytest.mark.parametrize(
    ("rows", "broken"),
    [
        (ROWS, [f"{STAMPS[60]},oops\n"]),
        (ROWS, ["cut\n"]),
        (ROWS, ["restarting\n", ROWS[60]]),
        (NUMBERS.splitlines(keepends=True), ["oops\n"]),
    ],
    ids=range(4),
)
def test_a_malformed_line_keeps_the_phase(run, tmp_path, rows, broken):
    run("watch --period 7 --state s", "".join([*rows[:60], *broken, *rows[61:]]))
    assert shiftpoint.load(tmp_path / "s").seen == len(rows)


def test_a_monitor_saved_by_the_library_is_resumed(run, tmp_path):
    monitor = shiftpoint.Monitor()
    monitor.update_many(VALUES[:100])
    monitor.save(tmp_path / "s")
    done = run("watch --state s --format json", "\n".join(map(str, VALUES[100:])))
    assert alarms(done)[0]["index"] == EXPECTED.index


@pytest.mark.parametrize(
    ("line", "content", "words"),
    [
        ("watch", "", "empty"),
        ("watch absent.csv", "", "cannot read"),
        ("watch", "12,5\n13,1\n", "one number or several"),
        ("watch --by host", TABLE, "no column is named"),
        ("watch --method cusum --period 7", TABLE, "no option --period"),
        ("watch --state damaged", TABLE, "left as it is"),
        ("tune -", NUMBERS[:800], "no change"),
    ],
    ids=range(7),
)
def test_bad_input(run, tmp_path, line, content, words):
    (tmp_path / "damaged").write_text("precious")
    done = run(line, content)
    assert (done.returncode, (tmp_path / "damaged").read_text()) == (2, "precious")
    assert words in done.stderr.splitlines()[-1]


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_alarms_come_at_once_and_a_signal_saves(start, run, tmp_path, number):
    process = start("watch --state s --save-every 1000")
    process.stdin.write("".join(ROWS[:200]))
    assert process.stdout.readline().startswith("rose at 2024-01-01T02:30")
    second = run("watch --state s", TABLE)
    assert (second.returncode, "another process" in second.stderr) == (2, True)
    process.stdin.write("".join(ROWS[200:]) + "marker\n")
    while "skipped line" not in process.stderr.readline():
        assert process.poll() is None
    process.send_signal(number)
    assert process.wait() == 128 + number
    assert shiftpoint.load(tmp_path / "s").seen == 300


def test_the_state_is_saved_while_the_input_is_idle(start, tmp_path):
    process = start("watch --state s --save-every 0.1")
    process.stdin.write("1\n2\n3\n")
    while not (tmp_path / "s").exists():
        assert process.poll() is None
        time.sleep(0.05)
    assert shiftpoint.load(tmp_path / "s").seen == 3


@posix
def test_being_killed_at_any_moment(start, tmp_path):
    values, rng, told = steps(300_000, changes=[]).round(3), np.random.default_rng(0), []
    (tmp_path / "log").write_text("step,x\n" + "".join(f"{k},{x}\n" for k, x in enumerate(values)))
    recalled = []
    for kill in [True] * 6 + [False]:
        process = start("watch log --state s --format json --save-every 0.001")
        output = process.stdout.readline()
        if kill:
            time.sleep(rng.uniform(0, 0.05))
            process.kill()
        told += [
            json.loads(line)["index"] for line in (output + process.stdout.read()).split("\n")[:-1]
        ]
        recalled += map(int, re.findall(r"alarm at (\d+)", process.stderr.read()))
        process.wait()
        seen = shiftpoint.load(tmp_path / "s").seen
    assert (seen, len(told)) == (len(values), len(set(told)))
    assert {*told, *recalled} == {each.index for each in shiftpoint.Monitor().update_many(values)}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log", "s"]


def test_tune(run, tmp_path):
    history = "\n".join(map(str, steps(600, levels=[0, 2, 0, 2])))
    done = run("tune - --method cusum --baseline 0 --sigma 1 --format json --plot c.png", history)
    (found,) = json.loads(done.stdout)["series"]
    assert found["cost"] == min(found["curve"]["cost"]) <= found["current_cost"]
    assert (tmp_path / "c.png").exists()


def test_resuming_on_other_columns_is_noted(run):
    run("watch --state s", "a,b\n1,2\n")
    assert "afresh" not in run("watch --state s", "a,b\n1,2\n").stderr
    assert "afresh" in run("watch --state s --value a", "a,b\n1,2\n").stderr


@pytest.mark.parametrize("names", [3, 100])
def test_series_that_share_a_stream_are_pointed_out(run, names):
    rows = "".join(f"c{row // names},b{row % names},{x}\n" for row, x in enumerate(VALUES))
    table = "commit,benchmark,ms\n" + rows
    assert run("watch", table).stderr.count("--by benchmark keeps them apart") == 1
    assert "keeps them apart" not in run("watch --by benchmark", table).stderr


def test_ids_and_constant_labels_are_no_groups(run):
    rows = "".join(f"r{row}x,web,{line}" for row, line in enumerate(ROWS))
    assert "keeps them apart" not in run("watch", "request,host,time,latency\n" + rows).stderr


def test_the_row_numbers_of_pandas_are_not_watched(run):
    numbered = ",time,latency\n" + "".join(f"{row},{line}" for row, line in enumerate(ROWS))
    assert run("watch", numbered).stdout == run("watch", TABLE).stdout != ""
