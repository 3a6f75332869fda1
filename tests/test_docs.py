"""The manual builds, and its examples print what it says. CONTRIBUTING.md has the rules."""

import doctest
import inspect
import os
import re
import runpy
import subprocess
import sys
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

import pytest
from matplotlib import pyplot

import shiftpoint

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
OUR_TABLE = re.compile(r"^\| .* \| shiftpoint \|\n.*\n((?:\|.*\n)+)", re.M)


def read(path):
    return path.read_text(encoding="utf-8")


def shell(code):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", code],
        env={**os.environ, "PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout
    return re.sub(r"^compiling .*\n", "", done.stdout, flags=re.M)


def public(module=shiftpoint):
    """Each public object, by its full name."""
    for name in module.__all__:
        if inspect.ismodule(member := getattr(module, name)):
            yield from public(member)
        else:
            yield f"{module.__name__}.{name}", member


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(read(page))], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code, shown in EXAMPLE.findall(read(page)):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        printed = shell(code) if language == "sh" else capsys.readouterr().out
        if shown:
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    for row in "".join(OUR_TABLE.findall(read(page))).splitlines():
        eval(row.split("|")[-2].strip(" `"), names)
    pyplot.close("all")


def test_the_one_liners_of_the_readme(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    days = [date(2024, 1, 1) + timedelta(day) for day in range(120)]
    values = shiftpoint.simulate.steps(120, changes=[105], levels=[1200, 1500], sigma=20).round()
    totals = accumulate(5 + 20 * max(0, 30 - abs(day - 60)) for day in range(120))
    sales = (f"{day:%d.%m.%Y};{x:.0f},50" for day, x in zip(days, values, strict=True))
    files = {
        "sales.csv": ["Umsatz", "", "Datum;Umsatz", *sales, "Summe;1"],
        "cases.csv": [f"region,{','.join(map(str, days))}", f"Ash,{','.join(map(str, totals))}"],
        "history.csv": ["commit,ms", *(f"abc{row:04},{x}" for row, x in enumerate(values))],
        "latency.jsonl": [f'{{"ms": {x}}}' for x in values],
    }
    for name, lines in files.items():
        Path(name).write_text("\n".join(lines) + "\n")

    code = re.findall(r"^```bash\n(.*?)^```", read(ROOT / "README.md"), re.M | re.S)[1]
    printed = shell("set +e\n" + code.replace("tail -f", "cat"))
    for words in ("rose on 2024-04-15", "wrote waves.html", "suspects: abc0105", "1 alarm"):
        assert words in printed
    assert "error" not in printed


def test_the_site_builds_whole_and_loads_nothing_from_outside(tmp_path):
    command = [sys.executable, "-m", "sphinx", "-qW", "-c", ROOT / "docs", ROOT, tmp_path]
    built = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert built.returncode == 0, built.stderr

    reference = "".join(map(read, tmp_path.glob("docs/api/*.html")))
    described = {id(member) for name, member in public() if f'id="{name}"' in reference}
    assert [name for name, member in public() if id(member) not in described] == []

    assert (tmp_path / "index.html").exists()
    outside = re.compile(r"""(?:<link[^>]* href=|\bsrc=|url\(|@import )["']?(?:https?:)?//""")
    files = [*tmp_path.rglob("*.html"), *tmp_path.rglob("*.css")]
    assert [path.name for path in files if outside.search(read(path))] == []


def test_every_public_name_is_described_and_every_function_has_an_example():
    def lacking(member):
        words = member.__doc__ or ""
        made_up = words.startswith(f"{member.__name__}(")  # by a dataclass that has none
        return not words or made_up or (inspect.isfunction(member) and ">>>" not in words)

    lacks = {name for name, member in public() if callable(member) and lacking(member)}
    assert not lacks


@pytest.fixture
def run_example(tmp_path, monkeypatch):
    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *arguments])
        runpy.run_path(ROOT / "examples" / script, run_name="__main__")

    monkeypatch.chdir(tmp_path)
    return run


def test_the_example_of_run_lengths(run_example, capsys):
    run_example("run_lengths.py")
    printed = capsys.readouterr().out
    assert printed.count("2 changes: 50, 80") == 4
    assert "fred.stlouisfed.org" in printed
    assert Path("run-lengths.png").exists()


def test_the_example_of_tipping_points(run_example, capsys):
    run_example("tipping_points.py", "pictures", "5")
    assert "100 rows ahead, in 550 windows of 5 held-out runs" in capsys.readouterr().out
    assert Path("pictures/states.png").exists()


@pytest.mark.parametrize(
    ("command", "source"),
    [
        ("covid_waves.py", "github.com/CSSEGISandData"),
        ("covid_waves.py absent.csv", "github.com/CSSEGISandData"),
        ("covid_waves.py other.csv", "github.com/CSSEGISandData"),
        ("run_lengths.py absent.csv", "fred.stlouisfed.org"),
    ],
)
def test_an_example_without_its_data_says_where_to_get_them(command, source, run_example, capsys):
    Path("other.csv").write_text("sales\n1\n2\n")
    with pytest.raises(SystemExit, match="2"):
        run_example(*command.split())
    assert source in capsys.readouterr().err
