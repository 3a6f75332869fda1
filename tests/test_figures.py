"""The page of figures, and the rules by which the benchmarks write it."""

import ast
import re
import subprocess
import sys

import numpy as np
import pytest

from benchmarks import __main__ as command
from benchmarks.harness import page, peers, races, settings
from benchmarks.harness.clock import Timing
from benchmarks.harness.markdown import covered, false_rate, figure, guarded
from benchmarks.tables import TABLES, Table

BLANK = "Prose.\n\n" + "".join(
    f"<!-- table: {name} -->\nold {name}\n<!-- end -->\n\n" for name in ("worst", "a", "b")
)


def test_the_page_and_the_code_have_the_same_tables():
    assert sorted(page.names(page.PAGE.read_text())) == sorted([*TABLES, "machine", "worst"])
    for table in TABLES.values():  # read, since most modules import their peers
        module, function = table.source.split(".")
        source = (settings.ROOT / "benchmarks" / f"{module}.py").read_text()
        assert re.search(rf"^def {function}\(\)", source, re.M), table


def test_misses_are_marked_beyond_chance():
    assert [false_rate(share, 400) for share in (0.05, 0.07, 0.08)] == ["5.0", "*7.0*", "**8.0**"]
    assert [covered(share, 400) for share in (0.99, 0.94, 0.9)] == ["99.0", "*94.0*", "**90.0**"]
    assert [figure(x) for x in (0, 0.01234, 2.54, 12345.6)] == ["0", "0.012", "2.5", "12,346"]


def test_the_worst_ratios_follow_from_the_page():
    def row(work, size, seconds, answer=1):
        return races.row(work, size, "peer", Timing(1, 1), Timing(seconds, answer))

    rows = row("x", 1, 3), row("x", 2, 1.5), row("y", 1, 2000, None), row("z", 1, 2.5, answer=2)
    text = page.replaced(BLANK, "a", races.results(rows))
    assert ("old a" in text, "old b" in text, text.startswith("Prose.")) == (False, True, True)
    assert races.worst(text).splitlines()[2:7] == [
        "| x | 2 | peer | 1,000 | 1,500 | **1.5** | 2 | agree |",
        "| z | 1 | peer | 1,000 | 2,500 | 2.5 | 2 | **differ** |",
        "| y | 1 | peer | 1,000 | > 2,000,000 | > 2,000 | 2 | peer stopped |",
        "",
        "Of 4 comparisons, 1 miss their target and 1 disagree.",
    ]


@pytest.mark.parametrize(
    ("error", "well"),
    [
        (settings.Absent("no data"), True),
        (ModuleNotFoundError(name="river"), True),
        (ModuleNotFoundError(name="shiftpoint.gone"), False),
        (ValueError(), False),
    ],
)
def test_a_table_that_is_not_made_keeps_its_content(error, well, tmp_path, monkeypatch, capsys):
    def make(_):
        raise error

    monkeypatch.setattr(Table, "make", make)
    monkeypatch.setattr(settings, "OUTPUT", tmp_path)
    assert command.remake("impact") == well
    assert ("impact: kept" if well else "impact: FAILED") in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_row_that_fails_says_so(capsys):
    assert guarded("name", divmod, 1, 0) == ("name", "**failed**")
    assert "The row name FAILED" in capsys.readouterr().err


def test_the_page_names_the_python_of_each_peer():
    rows = re.findall(r"^\| `(python[\d.]+)` \| (.*) \|$", page.PAGE.read_text(), re.M)
    listed = {peer: python for python, names in rows for peer in names.split(", ")}
    assert listed == {peer: apart.python for peer, apart in peers.APART.items()}


def test_what_the_peers_run_suits_their_oldest_python():
    oldest = min(int(apart.python.split(".")[1]) for apart in peers.APART.values())
    folder = settings.ROOT / "benchmarks"
    shared = folder / "harness" / "clock.py", folder / "harness" / "settings.py"
    for path in (*shared, *folder.glob("peer_scripts/*.py")):
        ast.parse(path.read_text(), path, feature_version=(3, oldest))
    alone = "import sys; sys.modules['shiftpoint'] = None; import benchmarks.peer_scripts.__main__"
    subprocess.run([sys.executable, "-c", alone], cwd=settings.ROOT, check=True)


@pytest.fixture
def fake_peer(tmp_path, monkeypatch):
    """The real harness in a root of its own, with one more peer."""
    (scripts := tmp_path / "benchmarks" / "peer_scripts").mkdir(parents=True)
    for name in ("harness", "peer_scripts/__main__.py"):
        (tmp_path / "benchmarks" / name).symlink_to(settings.ROOT / "benchmarks" / name)
    (scripts / "a_peer.py").write_text(
        "import time\n"
        "def sums(x, times):\n"
        "    print('chatter')\n"
        "    time.sleep(600 * (len(x) > 1000))\n"
        "    return 0.5, times * x.sum(axis=0)\n"
    )
    monkeypatch.setattr(peers, "ROOT", tmp_path)


@pytest.mark.usefixtures("fake_peer")
def test_a_peer_answers_for_each_array_in_order():
    arrays = [np.full((400, 2), value) for value in range(12)]
    expected = [Timing(0.5, [1200 * value] * 2) for value in range(12)]
    assert peers.ask_each("a-peer", "sums", arrays, times=3) == expected
    assert peers.ask("a-peer", "sums", arrays[1], patience=60, times=3) == expected[1]


@pytest.mark.usefixtures("fake_peer")
def test_a_slow_peer_is_stopped_and_a_broken_one_is_an_error():
    assert peers.ask("a-peer", "sums", np.ones(2000), patience=0.1, times=3).answer is None
    with pytest.raises(subprocess.CalledProcessError):
        peers.ask("a-peer", "sums", np.ones(2), patience=60, unknown=3)


@pytest.mark.parametrize("shim", [False, True])
def test_a_peer_without_its_python_is_absent(shim, tmp_path, monkeypatch, capsys):
    if shim:
        (tmp_path / "python3.13").write_text("#!/bin/sh\nexit 127\n")
        (tmp_path / "python3.13").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(peers, "PEERS", tmp_path)
    peers.install()
    said = capsys.readouterr().err
    assert said.count("did not install") == len(peers.APART)
    assert re.search(r"ruptures .* needs python3\.13 on the PATH", said)
    with pytest.raises(settings.Absent, match=r"with python3\.13 on the PATH"):
        peers.named("ruptures")
