"""A result as one HTML file that works offline."""

import base64
import hashlib
import html
import re
from collections.abc import Iterable
from contextlib import ExitStack
from importlib.metadata import version
from importlib.resources import files
from os import PathLike

from jinja2 import Environment, StrictUndefined

from shiftpoint.core import text
from shiftpoint.core.errors import check_count, check_path, check_texts
from shiftpoint.core.progress import Progress, checkpoint, reporting
from shiftpoint.core.result import Result, plain
from shiftpoint.draw.stack import thumbnail
from shiftpoint.io.paths import as_path
from shiftpoint.io.writing import check_target, write
from shiftpoint.panel.workers import cores, processes
from shiftpoint.report import sparklines
from shiftpoint.report.contents import Entry, contents

MOST_PLOTS = 300
"""Every country of the world has its plot, in a file that mail still carries."""

FEWEST_PLOTS = 50
"""Among more series, only so many are drawn unless more have findings."""

PLOTS_PER_PROCESS = 40
"""So many take twice as long as a process needs to start."""

MOST_ROWS = 20_000
"""Of the overview. A browser sorts so many within a second."""

ROWS_AT_ONCE = 200
"""The overview shows so many, and more on request."""

MOST_SENTENCES, MOST_LINES = 5, 200
"""Of the findings that open the page, and of one series."""


def to_html(
    result: Result,
    path: str | PathLike[str] | None = None,
    *,
    title: str | None = None,
    jobs: int | None = None,
    progress: Progress = None,
) -> str:
    """Make a report of any result, and write it to `path` if one is given.

    It has the findings in sentences, an overview that can be sorted and searched, each series with
    its plot, and the settings. It needs no other file and makes no request. Many plots are drawn
    on `jobs` cores, by default all.

    Examples
    --------
    >>> from shiftpoint import detect
    >>> "rose at index 9" in to_html(detect([1] * 9 + [3] * 9))
    True
    """
    check_texts(title=title)
    target = None if path is None else as_path(check_path("path", path))
    if target:
        check_target(target)
    told = contents(result)
    entries = told.entries[:MOST_ROWS]
    with reporting(progress):
        pictures = _pictures(
            entries, cores() if jobs is None else check_count("jobs", jobs, least=1)
        )
    assets = files("shiftpoint.report")
    template, style, script = (
        assets.joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals |= {"pvalue": _pvalue, "sparkline": sparklines.sparkline}
    environment.filters |= {"printable": text.printable, "whole_dates": _whole_dates}
    page = environment.from_string(template).render(
        title=text.printable(title or "What changed"),
        told=told,
        entries=entries,
        pictures=pictures,
        sentences=[each for each in entries if each.found][:MOST_SENTENCES],
        settings={name: text.printable(_spelt(plain(it))) for name, it in told.settings.items()},
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        box=f"0 0 {sparklines.WIDTH} {sparklines.HEIGHT}",
        at_once=ROWS_AT_ONCE,
        most_lines=MOST_LINES,
        most_sentences=MOST_SENTENCES,
        version=version("shiftpoint"),
    )
    if target:
        write(target, page.encode(errors="xmlcharrefreplace"))
    return page


def _pictures(entries: list[Entry], jobs: int) -> dict[int, tuple[str, int, int]]:
    """By the entry's number: its PNG as base 64, with the width and height."""
    drawable = [row for row, entry in enumerate(entries) if isinstance(entry.result, Result)]
    notable = sum(entries[row].is_notable for row in drawable)
    wanted = len(drawable) if len(drawable) <= MOST_PLOTS else max(notable, FEWEST_PLOTS)
    plots = {row: entries[row].result.plot for row in drawable[: min(wanted, MOST_PLOTS)]}
    workers, pictures = min(jobs, len(plots) // PLOTS_PER_PROCESS), {}
    with ExitStack() as stack:
        drawn: Iterable[tuple[bytes, int, int]] = map(thumbnail, plots.values())
        if workers > 1:
            pool = stack.enter_context(processes(workers))
            futures = [pool.submit(thumbnail, plot) for plot in plots.values()]
            drawn = (future.result() for future in futures)
        for row, (content, width, height) in zip(plots, drawn, strict=True):
            pictures[row] = base64.b64encode(content).decode(), width, height
            checkpoint(len(pictures) / len(plots))
    return pictures


def _whole_dates(words: str) -> str:
    """The words as HTML in which no line breaks at the hyphen of a date."""
    return re.sub(r"\b\d{4}-\d\d(-\d\d)?\b", r"<time>\g<0></time>", html.escape(words))


def _pvalue(value: float | None) -> str:
    return "" if value is None else text.pvalue(value).removeprefix("p ").removeprefix("= ")


def _spelt(setting: object) -> str:
    if isinstance(setting, dict):
        return ", ".join(f"{name} = {_spelt(value)}" for name, value in setting.items())
    if isinstance(setting, list):
        return text.listing(map(_spelt, setting), most=20) or "none"
    return "none" if setting is None else str(setting)
