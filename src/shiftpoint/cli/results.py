"""Results to standard output or files, and their notes to standard error."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

import shiftpoint
from shiftpoint.cli.options import Format, Output
from shiftpoint.cli.process import emit, say
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Result
from shiftpoint.core.text import listing
from shiftpoint.io.paths import as_path
from shiftpoint.io.writing import check_target, csv_text, json_text, write
lazy from shiftpoint.draw.stack import picture
lazy from shiftpoint.panel.result import Panel

PICTURES = (".png", ".svg", ".pdf")
NOT_TEXT = (*PICTURES, ".xlsx", ".xls", ".parquet", ".html")

MOST_ALIKE = 3
"""Beyond this many series, messages that differ only in their figures are shown once."""

OPENING_WORDS = 3
"""Messages that open with the same words, figures and plurals aside, are alike."""


def check_output(output: Output, *sources: str | Path | None) -> None:
    """Refuse now, and not after the long work, a place that the results cannot go to."""
    if output.plot and output.plot.suffix.lower() not in PICTURES:
        raise InputError(f"--plot must end in {', '.join(PICTURES)}; got {output.plot}")
    if output.report and output.report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report must end in .html; got {output.report}")
    if output.output and not output.format and output.output.suffix.lower() in NOT_TEXT:
        raise InputError(
            f"--output writes text, which {output.output} would not open as; end it in .csv, "
            ".json, .md or .txt, or use --plot or --report"
        )
    taken = [as_path("/dev/stdin" if each == "-" else each) for each in sources if each]
    for path in filter(None, (output.output, output.plot, output.report)):
        check_target(path, keep=taken)
        taken.append(path)


def write_result(result: Result, output: Output, jobs: int | None = None) -> None:
    suffix = output.output.suffix.lower()[1:] if output.output else ""
    match output.format or suffix:
        case Format.JSON:
            content = json_text(result.to_dict())
        case Format.CSV:
            content = csv_text(result.table())
        case Format.MARKDOWN | "md":
            content = shiftpoint.report.to_markdown(result)
        case _:
            content = "".join(f"{line}\n" for line in result.lines())
    deliver(content, output.output)
    if output.plot:
        write(output.plot, picture(result.plot, output.plot.suffix.lower()[1:]))
        say(f"wrote {output.plot}")
    if output.report:
        shiftpoint.to_html(result, output.report, title=output.title, jobs=jobs, progress=True)
        say(f"wrote {output.report}")


def deliver(content: str, path: Path | None) -> None:
    """Send text to a file, or to standard output if there is none or it is "-"."""
    if path is None or path == Path("-"):
        emit(sys.stdout, content)
    else:
        write(path, content.encode(errors="backslashreplace"))
        say(f"wrote {path}")


def report_notes(panel: Panel) -> None:
    """Say each series' notes and errors, condensed where many are alike."""
    names = panel.names
    _condense("note", ((names[key], note) for key in panel for note in panel[key].notes))
    _condense("error", ((names[key], error) for key, error in panel.errors.items()))


def _condense(kind: str, messages: Iterable[tuple[str, str]]) -> None:
    alike: dict[str, list[tuple[str, str]]] = {}
    for name, message in messages:
        words = re.findall(r"\b([A-Za-z]+?)s?\b", message.partition(":")[0])
        alike.setdefault(" ".join(words[:OPENING_WORDS]), []).append((name, message))
    for (name, message), *others in alike.values():
        if len(others) < MOST_ALIKE:
            for pair in [(name, message), *others]:
                say(f"{kind}: {pair[0]}: {pair[1]}")
        else:
            names = listing((name for name, _ in others), most=MOST_ALIKE)
            say(f"{kind}: {name}: {message} (likewise {len(others):,} more series: {names})")
