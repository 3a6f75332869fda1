"""The page, in a real browser, and Markdown through a real parser."""

import os
import shutil
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

import shiftpoint
from shiftpoint import InputError, detect_many, gate, to_html
from shiftpoint.report import page as pages
from shiftpoint.report import to_markdown
from shiftpoint.simulate import outbreaks, poisson_process, sir, steps

NAMES = [
    "<script>alert(1)</script>",
    '"><img src=//localhost/x onerror=alert(1)>',
    r"$\frac{a$ | **b** [c](d) `e` ~~f~~ &amp; \|",
    "=1+1",
    "{{ 7 * 7 }} _under_ www.example.com",
]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def panel():
    changing = {
        name: steps(60, levels=[10, 20, 30][: 2 + number % 2], rng=number)
        for number, name in enumerate([*NAMES, "\x1b[31mred"])
    }
    return detect_many(changing | {f"flat {k}": [1.0] * 60 for k in range(12)} | {"void": [None]})


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("SHIFTPOINT_BROWSER") or shutil.which("chromium")
    if not path:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("no browser: install Debian's chromium, or set SHIFTPOINT_BROWSER to a Chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.mark.parametrize("width", [1200, 375])
def test_the_page_in_a_browser(browser, panel, tmp_path, monkeypatch, width):
    for name, value in {"ROWS_AT_ONCE": 10, "MOST_PLOTS": 8, "FEWEST_PLOTS": 2}.items():
        monkeypatch.setattr(pages, name, value)
    to_html(panel, tmp_path / "page.html", title=NAMES[0])
    page, events = browser.new_page(viewport={"width": width, "height": 700}), []
    for kind in ("console", "pageerror", "dialog", "request"):
        page.on(kind, lambda event: events.append(getattr(event, "url", event)))
    page.goto((tmp_path / "page.html").as_uri())

    def column(number):
        return page.locator(f"tbody td:nth-child({number})").all_inner_texts()

    assert page.title() == NAMES[0]
    assert "6 of 18 series changed, 1 failed" in page.inner_text("header")
    assert set(column(1)) > {*NAMES, r"\x1b[31mred", "void failed"}
    assert (len(column(1)), page.locator("img").count()) == (10, 6)
    page.click("#more")
    assert page.locator("tbody svg").count() == 18

    page.get_by_role("button", name="Found").click()
    assert column(3)[:7] == ["2", "2", "2", "1", "1", "1", ""]
    page.fill("#search", "FLAT 1")
    for order in (1, -1):
        page.get_by_role("button", name="Series").click()
        assert column(1) == ["flat 1", "flat 10", "flat 11"][::order]

    page.fill("#search", "=1")
    page.get_by_role("link", name="=1+1").click()
    assert page.inner_text(":target h2") == "=1+1"
    page.locator(":target img").scroll_into_view_if_needed()
    assert page.locator(":target img").evaluate("image => image.decode().then(() => image.width)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("section").last.get_attribute("id") == "settings"
    assert [url for url in events if not str(url).startswith("data:")] == [page.url.split("#")[0]]


def test_plots_drawn_in_other_processes_are_the_same(monkeypatch):
    panel = detect_many({k: steps(60, rng=k) for k in range(2)})
    here = to_html(panel)
    monkeypatch.setattr(pages, "PLOTS_PER_PROCESS", 1)
    monkeypatch.setattr(pages, "cores", lambda: 2)
    assert to_html(panel) == here


class Cells(HTMLParser):
    """The tags of some Markdown, and the text of its table's cells."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("conclude", [lambda panel: panel, lambda panel: gate(panel, "any")])
def test_names_stay_text_in_markdown(panel, conclude):
    markdown = to_markdown(conclude(panel))
    cells = Cells(markdown)
    assert cells.tags == {"p", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert set(cells.texts) > set(NAMES)
    assert "\x1b" not in markdown
    assert "void" in markdown


def test_markdown_fits_a_comment():
    many = detect_many({f"{k} {'x' * 3000}": [1] * 9 + [3] * 9 for k in range(60)})
    markdown = to_markdown(many)
    assert len(markdown) < 65_536
    assert "more rows" in markdown


def results():
    values = steps(120, levels=[10, 16])
    counts = {name: outbreaks(120, peaks=[peak], width=6) for name, peak in (("a", 40), ("b", 80))}
    yield shiftpoint.detect(values)
    yield gate(shiftpoint.detect(values), "rise")
    yield shiftpoint.bayes.posterior(values)
    yield shiftpoint.offline.segment(values, n_changes=1)
    yield shiftpoint.waves(counts["a"])
    yield shiftpoint.panel.tree(detect_many(counts, method=shiftpoint.waves))
    yield shiftpoint.events.detect(poisson_process([1, 3], 100))
    yield shiftpoint.impact(values, start=60)
    yield shiftpoint.band(sir(30, steps=20))


def test_every_result_has_a_page_and_markdown():
    for result in results():
        assert "data:image/png" in to_html(result)
        assert to_markdown(result).startswith("**")
    with pytest.raises(InputError, match="needs a result"):
        to_html([1, 2])
