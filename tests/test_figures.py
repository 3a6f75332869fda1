"""The page of figures, and the rules by which the benchmarks write it."""

import re

import pytest

from benchmarks import __main__ as command
from benchmarks.harness import page, races, settings
from benchmarks.harness.markdown import covered, false_rate, figure, guarded
from benchmarks.harness.timing import Timing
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
