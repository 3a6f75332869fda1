"""A result as GitHub's Markdown, short enough for a comment on a pull request."""

import html
import re
from collections.abc import Iterator, Sequence

from shiftpoint.core import text
from shiftpoint.core.result import Result
from shiftpoint.panel.findings import chances
from shiftpoint.report.contents import Contents, contents

MOST_ROWS, MOST_CHARACTERS = 50, 60_000
"""More rows are not read. GitHub refuses a comment of over 65,536 characters."""

# What could begin emphasis, code, a link, a table cell, mathematics, an emoji or a bare address.
_SPECIAL = re.compile(r"[\\`*_\[\]|~$#@]|:(?=\S)(?!\d)|(?<=www)\.")


def to_markdown(result: Result) -> str:
    """The verdict and a table of the findings. Series without any are only counted.

    Examples
    --------
    >>> from shiftpoint import detect_many
    >>> print(to_markdown(detect_many({"a|b": [1] * 9 + [3] * 9})))
    **a\\|b: 1 change in 18 values (p &lt; 0.0001)**
    <BLANKLINE>
    | Series | Finding | p-value |
    |---|---|---|
    | a\\|b | rose at index 9 from about 1.0 to 3.0 (+200%) | p &lt; 0.0001 |
    <BLANKLINE>
    """
    told = contents(result)
    verdict, *rest = map(literal, told.summary)
    if len(told.entries) == 1 and not (told.gate or told.entries[0].findings):
        rest = [
            "\n".join(f"- {literal(line.strip())}" for line in told.entries[0].lines[1:MOST_ROWS])
        ]
        return "\n\n".join([f"**{verdict}**", *filter(None, rest)]) + "\n"
    header, *rows = map(_row, _table(told))
    kept, room = [], MOST_CHARACTERS - len(verdict) - sum(map(len, rest))
    for row in rows[:MOST_ROWS]:
        if (room := room - len(row) - 1) > 0:
            kept.append(row)
    if len(kept) < len(rows):
        rest.append(f"{text.count(len(rows) - len(kept), 'more row')} in the JSON or the report")
    table = ["\n".join([header, "|---" * (header.count("|") - 1) + "|", *kept])] * bool(kept)
    return "\n\n".join([f"**{verdict}**", *table, *rest]) + "\n"


def literal(words: str) -> str:
    """Users' text, safe from being read as markup."""
    escaped = _SPECIAL.sub(lambda match: f"\\{match[0]}", text.printable(words))
    return html.escape(escaped, quote=False)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(literal, cells))} |"


def _table(told: Contents) -> Iterator[Sequence[str]]:
    """The header, and then the rows."""
    if told.gate:
        yield "Verdict", "Series", "Change", "Suspects", "p-value"
        for each in told.gate.told:
            yield each.verdict, each.name, each.sentence, each.suspects_in_words, chances(each)
        return
    yield "Series", "Finding", "p-value"
    for entry in told.entries:
        chance = "" if entry.pvalue is None else text.pvalue(entry.pvalue)
        for finding in (entry.findings or entry.lines[:1]) if entry.is_notable else ():
            yield entry.name, finding, chance
